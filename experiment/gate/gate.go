// Package gate compares results with a pinned baseline, within budgets, for CI.
//
// Runs are exact, so the comparison is run by run, with no statistics. The
// baseline moves only when it is told to, so small regressions add up.
package gate

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

// A Verdict is the outcome of a check.
type Verdict struct {
	// Changes says what differs from the baseline besides the figures: gcsim, the costs, a workload.
	Changes []string
	Cases   []Case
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

// Compare judges the results of one grid. Without budgets it uses the default ones. Its error is
// for a budget that applies to no run.
func Compare(base *Baseline, results *experiment.Results, budgets []Budget) (*Verdict, error) {
	known := slices.Concat(results.Runs, base.Runs)
	for _, b := range budgets {
		if err := b.checkReach(known); err != nil {
			return nil, err
		}
	}
	if len(budgets) == 0 {
		budgets = defaultBudgets()
	}
	now := NewBaseline(results)
	partners := pair(base.Runs, now.Runs)
	v := &Verdict{Changes: changes(base, now, partners)}
	paired := map[*experiment.Run]bool{}
	for i := range now.Runs {
		run := &now.Runs[i]
		v.Cases, paired[partners[run]] = append(v.Cases, judge(partners[run], run, budgetsFor(run, budgets))), true
	}
	for i := range base.Runs {
		if run := &base.Runs[i]; !paired[run] {
			v.Cases = append(v.Cases, Case{Workload: run.Workload, Run: run.Label(), Problem: "missing: it is in the baseline, but the study no longer runs it"})
		}
	}
	if v.Changes == nil && slices.ContainsFunc(v.Cases, Case.moved) {
		v.Changes = []string{"The workloads, the costs and gcsim's version are the same, so the baseline is from another build, or was edited."}
	}
	return v, nil
}

func (c Case) moved() bool {
	return slices.ContainsFunc(c.Moves, func(m Move) bool { return m.Before.String() != m.Now.String() })
}

// pair finds the baseline's run for each of now. Where only parameters or the
// hints file differ, and there is no doubt, that is a change to the workload,
// which the gate is there to measure.
func pair(base, now []experiment.Run) map[*experiment.Run]*experiment.Run {
	partners := map[*experiment.Run]*experiment.Run{}
	loosely := func(r *experiment.Run) string {
		bare := *r
		bare.Params, bare.Hints = nil, ""
		return bare.Label()
	}
	for _, label := range []func(*experiment.Run) string{loosely, (*experiment.Run).Label} {
		var sides [2]map[string][]*experiment.Run
		for side, runs := range [][]experiment.Run{base, now} {
			sides[side] = map[string][]*experiment.Run{}
			for i := range runs {
				key := label(&runs[i])
				sides[side][key] = append(sides[side][key], &runs[i])
			}
		}
		for key, runs := range sides[1] {
			if len(runs) == 1 && len(sides[0][key]) == 1 {
				partners[runs[0]] = sides[0][key][0]
			}
		}
	}
	return partners
}

func judge(before, now *experiment.Run, budgets []Budget) Case {
	c := Case{Workload: now.Workload, Run: now.Label()}
	switch {
	case before == nil:
		c.Problem = "missing from the baseline; --update adds it"
	case now.Status == sim.Failed || now.Status != sim.OK && now.Status != before.Status:
		c.Problem = fmt.Sprintf("newly fails: %s, was %s: %s", now.Status, before.Status, now.Detail)
	case now.Status != sim.OK:
		c.Note = fmt.Sprintf("%s, as in the baseline, so its figures are not judged", now.Status)
	case now.Unsound && !before.Unsound:
		c.Problem = "newly unsound: a keystone's claim is false (false_keystones)"
	}
	if before == nil || now.Status != sim.OK {
		return c
	}
	for _, b := range budgets {
		m := Move{Budget: b, Before: figure(before, b.Metric), Now: figure(now, b.Metric)}
		if before.Status != sim.OK {
			m.Before = m.Now // the baseline's figures stop part of the way
		}
		vanished := experiment.IsScope(b.Metric.Name) && m.Now.IsNull() && !m.Before.IsNull()
		if m.Failed = vanished || !b.allows(m.Before, m.Now); m.Failed || m.Before.String() != m.Now.String() {
			c.Moves = append(c.Moves, m)
		}
	}
	if before.Status != sim.OK {
		c.Note = fmt.Sprintf("now finishes, was %s; --update pins that", before.Status)
	} else if len(c.Moves) > 0 {
		c.Note = explain(before, now)
	}
	return c
}

// explain names the phase whose time moved most, and the counts of its work.
func explain(before, now *experiment.Run) string {
	delta := func(metric string) int64 { return now.Metrics[metric].Int() - before.Metrics[metric].Int() }
	phase, most := "", 0.0
	for _, p := range sim.Phases() {
		if d := math.Abs(float64(delta("phase." + p + "_ns"))); d > most {
			phase, most = p, d
		}
	}
	var parts []string
	if phase != "" {
		var counts []string
		for _, w := range heap.Works {
			if name := "work." + w.Name; w.Phase == phase && delta(name) != 0 {
				counts = append(counts, fmt.Sprintf("%s %d -> %d", name, before.Metrics[name].Int(), now.Metrics[name].Int()))
			}
		}
		if counts == nil {
			counts = []string{"the same work, at another cost"}
		}
		parts = append(parts, fmt.Sprintf("GC time %s; the phase %q moved most, %s: %s",
			signed(delta("gc_total_ns")), phase, signed(delta("phase."+phase+"_ns")), strings.Join(counts, ", ")))
	}
	if d := delta("mutator_ns"); d != 0 {
		parts = append(parts, "the program's own time "+signed(d))
	}
	if before.HeapBytes != now.HeapBytes {
		parts = append(parts, fmt.Sprintf("the heap %s -> %s", before.HeapBytes, now.HeapBytes))
	}
	return strings.Join(parts, "; ")
}

func signed(nanos int64) string {
	if nanos < 0 {
		return object.Nanos(nanos).String()
	}
	return "+" + object.Nanos(nanos).String()
}

func changes(base, now *Baseline, partners map[*experiment.Run]*experiment.Run) []string {
	changed := map[string]bool{}
	for run, before := range partners {
		if base.Workloads[run.Workload] != now.Workloads[run.Workload] || before.Subject.Label() != run.Subject.Label() {
			changed[run.Workload] = true
		}
	}
	var notes []string
	if base.Version != now.Version {
		notes = append(notes, fmt.Sprintf("gcsim's version changed, from %s to %s.", base.Version, now.Version))
	}
	if names := changedCosts(base.Costs, now.Costs); names != nil {
		notes = append(notes, fmt.Sprintf("The cost profile changed: %s.", strings.Join(names, ", ")))
	}
	switch {
	case len(changed) > 0:
		notes = append(notes, fmt.Sprintf("The workload changed, in content, parameters or hints: %s.", strings.Join(slices.Sorted(maps.Keys(changed)), ", ")))
	case notes != nil:
		notes = append(notes, "The workloads are the same.")
	}
	return notes
}

func changedCosts(base, now experiment.Costs) (names []string) {
	for _, name := range slices.Sorted(maps.Keys(now.Prices)) {
		if was, is := base.Prices[name].Nanos, now.Prices[name].Nanos; was != is {
			names = append(names, fmt.Sprintf("%s %v -> %v ns", name, was, is))
		}
	}
	if was, is := base.PauseThreshold, now.PauseThreshold; was != is {
		names = append(names, fmt.Sprintf("pause_threshold %s -> %s", was, is))
	}
	return names
}
