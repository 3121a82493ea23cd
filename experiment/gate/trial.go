package gate

import (
	"fmt"
	"math"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/sim"
)

// A trial holds a changed workload to the baseline's band, for one group.
type trial struct {
	group   group
	band    *Band
	budgets []Budget
	// runs[i] is in the band's ith heap. It has no status until it is made.
	runs []experiment.Run
	// verdict is on the runs so far.
	verdict Case
}

// onBand reports that a budget is judged by a trial, where there is one.
func (b Budget) onBand() bool { return b.Kind == WorseBy && !b.onHeap() }

// judge sets the verdict, and reports whether more runs would be unlikely to change it.
func (t *trial) judge() (plain bool) {
	var before, now []*experiment.Run
	made := 0
	for i := range t.runs {
		if t.runs[i].Status != "" {
			made++
		}
		if finished(&t.runs[i]) {
			before, now = append(before, t.band.run(i)), append(now, &t.runs[i])
		}
	}
	t.verdict = Case{}
	if lost := made - len(now); lost > flukes && 4*lost > made || len(now) < fewestPairs {
		t.verdict.Problem = fmt.Sprintf("newly fails: %d of %d runs with nearby heaps and other seeds no longer finish", lost, made)
		return false
	}
	plain = true
	meanBefore, meanNow := meanRun(before), meanRun(now)
	for _, b := range t.budgets {
		m, sure := t.compare(b, before, now)
		if plain = plain && sure; m.Failed || m.Before.String() != m.Now.String() {
			t.verdict.Moves = append(t.verdict.Moves, m)
		}
	}
	if t.verdict.Moves != nil {
		t.verdict.Note = fmt.Sprintf("means of %d runs, in heaps of %s to %s", len(now), now[0].HeapBytes, now[len(now)-1].HeapBytes)
		if why := explain(meanBefore, meanNow); why != "" {
			t.verdict.Note += "; " + why
		}
	}
	return plain
}

// compare fails a mean that is both over budget and beyond the noise.
func (t *trial) compare(b Budget, before, now []*experiment.Run) (m Move, sure bool) {
	var heaps, was, is []float64
	for i := range before {
		x, y := figure(before[i], b.Metric), figure(now[i], b.Metric)
		// The longest of no pauses is 0, but a scope that was not entered has no latency.
		if (x.IsNull() || y.IsNull()) && (experiment.IsScope(b.Metric.Name) || b.Metric.Better == sim.Higher) {
			continue
		}
		heaps, was, is = append(heaps, float64(before[i].HeapBytes)), append(was, x.Float()), append(is, y.Float())
	}
	if len(was) < fewestPairs {
		return Move{Budget: b}, false
	}
	s, level := measureShift(b.Metric, heaps, was, is), mean(was)
	m = Move{Budget: b, Before: sim.Fraction(level), Now: sim.Fraction(mean(is)), OverBand: true}
	if level != 0 {
		m.Noise = s.noise / level
	} else {
		// No nearby run of the baseline had any, so the study's own runs have no spread to plead.
		for _, r := range t.group {
			if own := figure(r, b.Metric); worsening(b.Metric, m.Before, own) > 0 {
				return Move{Budget: b, Before: sim.Whole(0), Now: own, Failed: true}, true
			}
		}
	}
	budget := b.Limit.Float() * level * rounding
	bound := max(budget, s.noise)
	if m.Failed = s.worse > bound; m.Failed {
		return m, s.worse-s.chance > bound
	}
	return m, s.worse <= budget/2 && s.worse+s.chance <= max(budget, steepest*level)
}

// meanRun averages the metrics, for explain.
func meanRun(runs []*experiment.Run) *experiment.Run {
	sums := map[string]float64{}
	for _, r := range runs {
		for name, v := range r.Metrics {
			sums[name] += v.Float()
		}
	}
	m := &experiment.Run{Metrics: sim.Metrics{}}
	for name, sum := range sums {
		m.Metrics[name] = sim.Whole(int64(math.Round(sum / float64(len(runs)))))
	}
	return m
}
