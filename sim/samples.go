package sim

import (
	"cmp"
	"slices"
)

// A trace is cut into stretches of events. Of each, a run keeps the samples
// with the least and the most in use, and the last, so the saw-tooth survives.
const stretches = 320

type samples struct {
	kept        []Sample
	least, most Sample
	open        bool // least and most are of the current stretch
}

func (s *samples) add(x Sample) {
	if !s.open || x.Used < s.least.Used {
		s.least = x
	}
	if !s.open || x.Used > s.most.Used {
		s.most = x
	}
	s.open = true
}

// closing returns the samples that would end the current stretch with this one.
func (s *samples) closing(last Sample) []Sample {
	if !s.open {
		return []Sample{last}
	}
	three := []Sample{s.most, s.least, last}
	slices.SortStableFunc(three, func(a, b Sample) int { return cmp.Compare(a.Time, b.Time) })
	return slices.Compact(three)
}
