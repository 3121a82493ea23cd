package calibrate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace"
)

// An observation is one run's simulated work beside its real times.
type observation struct {
	// pauses and elapsed are to be predicted, and groups to be fitted.
	pauses, elapsed []sample
	groups          [][]sample
	pooled          []string
}

// pair matches real pauses with simulated ones, in order within each kind. If
// their numbers differ a little, it cannot say which is which, and compares sums.
// If they differ much, the simulated collector is not the real one.
func (r *Run) pair(counted []countedPause, final *countedPause) (observation, error) {
	var o observation
	if len(counted) == 0 {
		return o, r.At.Errorf("the real run has %d pauses and the simulated one none; check its collector, options and heap", len(r.Pauses))
	}
	if !slices.ContainsFunc(r.Pauses, func(p Pause) bool { return p.Time > r.Overhead[p.Kind] }) {
		return o, r.At.Errorf("the overhead is as long as every pause, and leaves nothing to fit")
	}
	// Kinds help only if both sides have the same ones.
	simulated, measured := r.group(counted, func(kind string) string { return kind })
	if !maps.EqualFunc(simulated, measured, func(a, b []sample) bool { return !r.Logged || similar(len(a), len(b)) }) {
		simulated, measured = r.group(counted, func(string) string { return "" })
	}
	for _, kind := range slices.Sorted(maps.Keys(measured)) {
		group, twins := measured[kind], simulated[kind]
		perSample := 1
		if len(group) != len(twins) {
			mismatch := fmt.Sprintf("the real run has %d %s and the simulated one %d", len(group), strings.TrimSpace(kind+" pauses"), len(twins))
			if !similar(len(group), len(twins)) {
				return o, r.At.Errorf("%s; make its collector, options and heap those of the real run, and choose its rows with where, skip and join", mismatch)
			}
			perSample, group, twins, o.pooled = len(group), pool(group), pool(twins), append(o.pooled, mismatch)
		}
		for i := range group {
			group[i].work = twins[i].work
		}
		o.pauses = append(o.pauses, group...)
		if perSample > 1 && kind != inline {
			group[0].work[heap.Pauses] = float64(perSample) // the real time holds a fixed cost for each real pause
		}
		// A clock too coarse to see a pause says nothing of its relative error.
		if timed := slices.DeleteFunc(group, func(s sample) bool { return s.time == 0 }); len(timed) > 0 {
			o.groups = append(o.groups, timed)
		}
	}
	if final != nil && r.Final.Time > 0 {
		o.groups = append(o.groups, []sample{{final.work, r.Final.Time, r.Overhead[r.Final.Kind]}})
	}
	return o, nil
}

// similar reports whether two counts of pauses differ by at most a quarter, plus one.
func similar(a, b int) bool { return max(a, b) <= min(a, b)+1+min(a, b)/4 }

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

// addTotals sets the run's elapsed time, and its total pause time, beside the work that they are made of.
func (o *observation) addTotals(r *Run, t *trace.Trace, result *sim.Result) error {
	elapsed := sample{time: r.Elapsed, overhead: t.Work + object.Nanos(result.Metrics["finalizer_ns"].Int())}
	paused := sample{time: r.PauseTotal}
	for w := range machine.Counters() {
		elapsed.work[w], paused.work[w] = float64(result.Work.Elapsed[w]), float64(result.Work.Paused[w])
	}
	elapsed.work[event], elapsed.work[access] = float64(result.Work.Events), float64(result.Work.Accesses)
	if r.Elapsed > 0 {
		if elapsed.overhead >= r.Elapsed {
			return r.At.Errorf("elapsed: the trace's own work takes %s, which leaves nothing to fit", elapsed.overhead)
		}
		elapsed.overhead += object.Nanos(result.Metrics["paced_ns"].Int()) // no price explains a pacer's sleep
		o.elapsed = []sample{elapsed}
		o.groups = append(o.groups, o.elapsed)
	}
	if r.PauseTotal > 0 {
		if paused.work[heap.Pauses]+paused.work[heap.BriefPauses] == 0 {
			return r.At.Errorf("the real run has pauses and the simulated one none; check its collector, options and heap")
		}
		o.pauses = []sample{paused}
		o.groups = append(o.groups, o.pauses)
	}
	return nil
}
