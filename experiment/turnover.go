package experiment

import (
	"slices"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

// A Turnover says how garbage came and went in the measured part of a run. It
// goes by bytes, not by collections, so it means the same under every collector.
type Turnover struct {
	// Made is the garbage that the program made, and Held the most that lay unfreed at once.
	Made, Held object.Bytes
	// Freed leaves out what was freed after the last allocation, as by a closing collection.
	Freed object.Bytes
	// Piled is the growth, over the run, of garbage that no collection reached, as in an
	// old generation that never filled. It is 0 if a collection in the second half did.
	Piled object.Bytes
}

func garbage(s sim.Sample) object.Bytes { return max(s.Used-s.Live, 0) }

func newTurnover(r *sim.Result) Turnover {
	if len(r.Samples) == 0 {
		return Turnover{}
	}
	last := r.Samples[len(r.Samples)-1]
	from := last.Time - object.Nanos(r.Metrics["total_ns"].Int())
	samples := r.Samples[slices.IndexFunc(r.Samples, func(s sim.Sample) bool { return s.Time >= from }):]
	first := samples[0]
	if r.From == "" {
		first = sim.Sample{}
	}

	// Allocation is the clock, as idle time and pauses make no garbage.
	clock := make([]object.Bytes, len(samples))
	before := first
	var t Turnover
	var now object.Bytes
	for i, s := range samples {
		now += max(s.Used+s.Freed-before.Used-before.Freed, 0)
		clock[i], before, t.Held = now, s, max(t.Held, garbage(s))
	}
	// A sample's garbage includes headers and rounding, which the metrics leave out.
	exact := object.Bytes(r.Metrics["floating_bytes_max"].Int())
	t.Held = min(t.Held, exact)
	t.Made = last.Freed - first.Freed + object.Bytes(r.Metrics["floating_bytes_end"].Int()) - min(garbage(first), exact)

	closing, _ := slices.BinarySearch(clock, now-now/100)
	if closing == 0 {
		return t
	}
	t.Freed = samples[closing-1].Freed - first.Freed
	// floor is the least garbage from the end of a quarter of the run on.
	floor := func(quarter object.Bytes) object.Bytes {
		i, _ := slices.BinarySearch(clock, now/4*quarter)
		least := garbage(samples[closing-1])
		for ; i < closing; i++ {
			least = min(least, garbage(samples[i]))
		}
		return least
	}
	t.Piled = min(4*min(floor(2)-floor(1), floor(3)-floor(2)), exact)
	return t
}
