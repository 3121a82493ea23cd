package gate

// This file says how far a band's mean may move without the change being to blame.

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gcsim-project/gcsim/sim"
)

const (
	// falseAlarm is for one metric of one setting. A study has dozens, and any of them fails the gate.
	falseAlarm = 0.001
	// flukes is how many runs may have a rare event, such as a full stop, that the baseline's happened to miss.
	flukes = 3
	// nudge is the share by which an edit of 1% to both sizes and counts moves the live bytes.
	nudge = 0.02
	// steepest bounds what a nudge may excuse, as a share of the figure, however tight the heap.
	steepest = 0.10
	// promised is the growth of the total pause that the default budgets must catch.
	promised = 0.15
	// wantedResolution leaves room between the noise and promised.
	wantedResolution = 0.08
)

func mean(x []float64) float64 {
	if len(x) == 0 {
		return 0
	}
	return stat.Mean(x, nil)
}

// margin bounds the error of the mean of figures in the order of their heaps.
// The variance is von Neumann's, from the differences of neighbours: it sees
// the seeds' scatter and the steps where a collection is gained, but not the
// trend, which is the same on both sides. It has 2/3 of the usual degrees of freedom.
func margin(x []float64) float64 {
	n, squares := float64(len(x)), 0.0
	for i := 1; i < len(x); i++ {
		squares += (x[i] - x[i-1]) * (x[i] - x[i-1])
	}
	t := distuv.StudentsT{Sigma: 1, Nu: 2 * (n - 1) / 3}.Quantile(1 - falseAlarm)
	return t * math.Sqrt(squares/(2*(n-1))/n)
}

// A shift is how much worse a metric's mean over a band has become, in its own unit.
type shift struct {
	worse float64
	// chance is what the seeds, and where collections fall, can account for.
	chance float64
	// noise is chance, with what a nudge to the workload does.
	noise float64
}

// measureShift compares at least fewestPairs pairs, given from the smallest heap up.
func measureShift(m sim.Metric, heaps, before, now []float64) shift {
	sign := 1.0
	if m.Better == sim.Higher {
		sign = -1
	}
	var worse, logHeaps []float64
	for i := range before {
		worse, logHeaps = append(worse, sign*(now[i]-before[i])), append(logHeaps, math.Log(heaps[i]))
	}
	// The pairs' own scatter is the closer bound, but a change that makes the
	// runs erratic must not excuse itself: the baseline's scatter is the limit.
	s := shift{worse: mean(worse)}
	usual := slices.Sorted(slices.Values(worse))[:len(worse)-flukes]
	s.chance = min(margin(worse), math.Sqrt2*margin(before)+s.worse-mean(usual))

	// A workload that grows by a nudge is like a heap that shrinks by one.
	level, drift := mean(before), 0.0
	if _, slope := stat.LinearRegression(logHeaps, before, nil, false); sign*slope < 0 {
		drift = nudge * math.Abs(slope)
	}
	s.noise = max(s.chance, min(s.chance+drift, steepest*level))
	if m.Unit == sim.Ratio && m.Better == sim.Higher {
		// It is the lost share that scales: 1% on a pause of 9 ms takes 9% off the MMU at 10 ms.
		s.noise += nudge * max(1-level, 0)
	}
	return s
}
