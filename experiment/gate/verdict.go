package gate

import (
	"slices"

	"github.com/gcsim-project/gcsim/sim"
)

// A Verdict is the outcome of a check.
type Verdict struct {
	// Changes says what differs from the baseline besides the figures: gcsim, the costs, a workload.
	Changes []string
	Cases   []Case
	// Idle has a sentence for each budget that judged no run. Each fails the gate.
	Idle []string
}

// A Case is the verdict on one run.
type Case struct {
	Workload, Run string
	// Problem is why the run fails as a whole, such as being missing.
	Problem string
	// Moves lists the budgeted metrics that changed or are over budget.
	Moves []Move
	// Note says which phase's work explains the moves, or why there are none to show.
	Note string
}

// A Move is one metric of one run, judged by one budget.
type Move struct {
	Budget      Budget
	Before, Now sim.Value
	Failed      bool
	// OverBand marks figures that are means over a Band. They fail only if they
	// are also worse by more than Noise, a share of Before.
	OverBand bool
	Noise    float64
}

// Failed reports whether the run fails the gate.
func (c Case) Failed() bool {
	return c.Problem != "" || slices.ContainsFunc(c.Moves, func(m Move) bool { return m.Failed })
}

// Failures counts the runs that fail the gate.
func (v *Verdict) Failures() int {
	n := 0
	for _, c := range v.Cases {
		if c.Failed() {
			n++
		}
	}
	return n
}

// Passed reports that no run fails, and that every budget judged one.
func (v *Verdict) Passed() bool { return v.Failures() == 0 && len(v.Idle) == 0 }

func (c Case) moved() bool {
	return slices.ContainsFunc(c.Moves, func(m Move) bool { return m.Before.String() != m.Now.String() })
}
