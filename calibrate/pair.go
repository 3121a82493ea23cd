package calibrate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/gcsim-project/gcsim/heap"
)

// An observation is one run's simulated work beside its real times.
type observation struct {
	samples []sample
	moments *moments
	pooled  []string
}

// pair matches real pauses with simulated ones, in order within each kind. If
// their numbers differ a little, it cannot say which is which, and compares sums.
// If they differ much, the simulated collector is not the real one.
func (r *Run) pair(counted []countedPause, final *countedPause) (observation, error) {
	o := observation{moments: newMoments()}
	if len(counted) == 0 {
		return o, r.At.Errorf("the real run has %d pauses and the simulated one none; check its collector, options and heap", len(r.Pauses))
	}
	if !slices.ContainsFunc(r.Pauses, func(p Pause) bool { return p.Time > r.Overhead[p.Kind] }) {
		return o, r.At.Errorf("the overhead is as long as every pause, and leaves nothing to fit")
	}
	// Kinds help only if both sides have the same ones.
	simulated, measured := r.group(counted, func(kind string) string { return kind })
	if !maps.EqualFunc(simulated, measured, func(_, _ []sample) bool { return true }) {
		simulated, measured = r.group(counted, func(string) string { return "" })
	}
	for _, kind := range slices.Sorted(maps.Keys(measured)) {
		group, twins := measured[kind], simulated[kind]
		perSample := 1
		if len(group) != len(twins) {
			mismatch := fmt.Sprintf("the real run has %d %s and the simulated one %d", len(group), strings.TrimSpace(kind+" pauses"), len(twins))
			if most, least := max(len(group), len(twins)), min(len(group), len(twins)); most > least+1+least/4 {
				return o, r.At.Errorf("%s; make its collector, options and heap those of the real run, and choose its rows with where, skip and join", mismatch)
			}
			perSample, group, twins, o.pooled = len(group), pool(group), pool(twins), append(o.pooled, mismatch)
		}
		for i := range group {
			group[i].work = twins[i].work
		}
		o.samples = append(o.samples, group...)
		group[0].work[heap.Pauses] = float64(perSample) // the real time holds a fixed cost for each real pause
		// A clock too coarse to see a pause says nothing of its relative error.
		if timed := slices.DeleteFunc(group, func(s sample) bool { return s.time == 0 }); len(timed) > 0 {
			o.moments.addGroup(timed)
		}
	}
	if final != nil && r.Final.Time > 0 {
		o.moments.addGroup([]sample{{final.work, r.Final.Time, r.Overhead[r.Final.Kind]}})
	}
	return o, nil
}

func (r *Run) group(counted []countedPause, key func(kind string) string) (simulated, measured map[string][]sample) {
	simulated, measured = map[string][]sample{}, map[string][]sample{}
	for _, p := range counted {
		simulated[key(string(p.Kind))] = append(simulated[key(string(p.Kind))], sample{work: p.work})
	}
	for _, p := range r.Pauses {
		measured[key(p.Kind)] = append(measured[key(p.Kind)], sample{time: p.Time, overhead: r.Overhead[p.Kind]})
	}
	return simulated, measured
}

func pool(samples []sample) []sample {
	var sum sample
	for _, s := range samples {
		floats.Add(sum.work[:], s.work[:])
		sum.time, sum.overhead = sum.time+s.time, sum.overhead+s.overhead
	}
	return []sample{sum}
}
