package generational

import "github.com/gcsim-project/gcsim/object"

// paddedAverage predicts how much a young collection will promote: a decaying
// average, plus three deviations. It is in 32-bit floats, as HotSpot's is. The
// conversions keep a compiler from fusing operations, which would round otherwise.
type paddedAverage struct {
	samples            int
	average, deviation float32
}

func (p *paddedAverage) add(promoted object.Bytes) {
	p.samples++
	weight, sample := float32(max(10, 100/p.samples))/100, float32(promoted)
	p.average = float32((1-weight)*p.average) + float32(weight*sample)
	if promoted != 0 {
		p.deviation = float32((1-weight)*p.deviation) + float32(weight*max(sample-p.average, p.average-sample))
	}
}

func (p *paddedAverage) padded() object.Bytes {
	return object.Bytes(p.average + float32(3*p.deviation))
}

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
