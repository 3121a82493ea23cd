package generational

import "github.com/gcsim-project/gcsim/object"

// ageTable holds the bytes of each age in a survivor space.
type ageTable [maxAge + 1]object.Bytes

// threshold returns the least age at which survivors take more than the desired bytes.
func (t *ageTable) threshold(desired object.Bytes) int {
	var sum object.Bytes
	for age := 1; age <= maxAge; age++ {
		if sum += t[age]; sum > desired {
			return age
		}
	}
	return maxAge
}
