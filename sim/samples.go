package sim

import (
	"cmp"
	"slices"

	"github.com/gcsim-project/gcsim/object"
)

// A trace is cut into stretches of events. Of each, a run keeps the samples
// with the least and the most in use, and the last, so the saw-tooth survives.
const stretches = 320

type samples struct {
	kept             []Sample
	least, most      Sample
	open             bool // least and most are of the current stretch
	nextSample, step int64
	mapper           *mapper
	mapLarge         object.Bytes // above this, the mapper must hear of a new object
}

func (s *Replay) openSamples() {
	s.step, s.mapLarge = s.trace.Events/stretches+1, object.MaxSize
	if s.config.HeapMap {
		s.mapper = newMapper(s)
	}
}

func (s *Replay) current() Sample { return Sample{s.Now(), s.heap.Used(), s.liveBytes(), s.freedBytes} }

func (s *Replay) sample() { s.addSample(s.current()) }

func (s *samples) addSample(x Sample) {
	if !s.open || x.Used < s.least.Used {
		s.least = x
	}
	if !s.open || x.Used > s.most.Used {
		s.most = x
	}
	s.open = true
}

// closing returns the samples that would end the current stretch now.
func (s *Replay) closing() []Sample {
	if !s.open {
		return []Sample{s.current()}
	}
	three := []Sample{s.most, s.least, s.current()}
	slices.SortStableFunc(three, func(a, b Sample) int { return cmp.Compare(a.Time, b.Time) })
	return slices.Compact(three)
}

func (s *Replay) sampleOnSchedule() {
	s.kept, s.open = append(s.kept, s.closing()...), false
	s.tablesMax = max(s.tablesMax, s.heap.TableBytes())
	if s.mapper != nil {
		s.mapper.look()
	}
	s.nextSample = s.event + s.step
}
