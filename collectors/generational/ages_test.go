package generational

import "testing"

func TestThresholdIsTheFirstAgeAboveTheDesiredBytes(t *testing.T) {
	for _, c := range []struct {
		ages ageTable
		want int
	}{
		{ageTable{}, maxAge},
		{ageTable{1: 100}, maxAge},
		{ageTable{1: 101}, 1},
		{ageTable{1: 60, 2: 40, 5: 1, 6: 900}, 5},
	} {
		if got := c.ages.threshold(100); got != c.want {
			t.Errorf("%v: got %d, want %d", c.ages, got, c.want)
		}
	}
}
