// Package gate compares results with a pinned baseline, within budgets, for CI.
//
// Every run gets the heap, in bytes, that it had in the baseline. While the
// workload is the same, runs are compared one by one, exactly. Any edit to it
// moves the collections, and one more in three is +33%, so then the means over
// a Band of nearby heaps and seeds are compared, and noise is allowed for.
//
// The baseline moves only when it is told to, so small regressions add up.
package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

// A Gate pins and checks the results of one grid.
type Gate struct {
	// Runner makes the further runs. It must have no Progress, as it runs several grids at once.
	Runner *experiment.Runner
	Grid   *experiment.Grid
	// Budgets, if empty, are the default ones.
	Budgets []Budget
	// Progress, if set, hears of each run in a nearby heap.
	Progress func(done, total int)
	// Broken gathers the runs in nearby heaps whose collector broke the rules.
	Broken []experiment.Run
}

// Pin makes a baseline of the grid's results, and runs each setting's Band for it.
func (g *Gate) Pin(ctx context.Context, results *experiment.Results) (b *Baseline, err error) {
	if err := g.checkReach(results.Runs); err != nil {
		return nil, err
	}
	b = newBaseline(results)
	b.Bands, err = g.drawBands(ctx, groups(results.Runs))
	return b, err
}

func (g *Gate) checkReach(runs []experiment.Run) error {
	for _, b := range g.Budgets {
		if err := b.checkReach(runs); err != nil {
			return err
		}
	}
	return nil
}

// Check judges the grid's results. It first replaces, in results, each run whose
// heap is not the baseline's. A budget that applies to no run is an error.
func (g *Gate) Check(ctx context.Context, base *Baseline, results *experiment.Results) (*Verdict, error) {
	if err := g.checkReach(slices.Concat(results.Runs, base.Runs)); err != nil {
		return nil, err
	}
	c := &comparison{
		base: base, now: newBaseline(results), budgets: g.Budgets, partners: pair(base.Runs, results.Runs),
		asked: map[*experiment.Run]object.Bytes{}, trials: map[*experiment.Run]*trial{},
	}
	if len(c.budgets) == 0 {
		c.budgets = defaultBudgets()
	}
	for run := range c.partners {
		c.asked[run] = run.HeapBytes
	}
	if err := g.repin(ctx, results.Runs, c.partners); err != nil {
		return nil, err
	}
	if err := g.runTrials(ctx, c.planTrials(results.Runs)); err != nil {
		return nil, err
	}
	v := &Verdict{Changes: c.changes(), Idle: c.idle(results.Runs, len(g.Budgets) == 0)}
	paired := map[*experiment.Run]bool{}
	for i := range results.Runs {
		run := &results.Runs[i]
		v.Cases, paired[c.partners[run]] = append(v.Cases, c.judge(run)), true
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

// A comparison is one call of Check. Its maps are by the runs of now.
type comparison struct {
	base, now *Baseline
	budgets   []Budget
	partners  map[*experiment.Run]*experiment.Run
	asked     map[*experiment.Run]object.Bytes // the heap that the study would give today
	trials    map[*experiment.Run]*trial
}

// changed reports that a paired run replays another trace than its partner did.
func (c *comparison) changed(run *experiment.Run) bool {
	return c.base.Workloads[run.Workload] != c.now.Workloads[run.Workload] || c.partners[run].Subject.Label() != run.Subject.Label()
}

// comparable reports that a run's figures can be set against its partner's.
func (c *comparison) comparable(run *experiment.Run) bool {
	before := c.partners[run]
	return before != nil && finished(before) && finished(run) && before.From == run.From
}

// planTrials gives a trial to each group whose workload changed.
func (c *comparison) planTrials(runs []experiment.Run) (trials []*trial) {
	bands := map[string]*Band{}
	for _, b := range c.base.Bands {
		bands[b.Setting] = b
	}
	for _, g := range groups(runs) {
		g = slices.DeleteFunc(g, func(r *experiment.Run) bool { return !c.comparable(r) || !c.changed(r) })
		if len(g) == 0 {
			continue
		}
		before := c.partners[g[0]]
		budgets := slices.DeleteFunc(budgetsFor(g[0], c.budgets), func(b Budget) bool { return !b.onBand() || lacks(before, g[0], b.Metric) })
		if band := bands[settingOf(*before)]; band != nil && len(band.Draws) >= fewestPairs && len(budgets) > 0 {
			t := &trial{group: g, band: band, budgets: budgets, runs: make([]experiment.Run, len(band.Draws))}
			trials = append(trials, t)
			for _, run := range g {
				c.trials[run] = t
			}
		}
	}
	return trials
}

func (c *comparison) judge(now *experiment.Run) Case {
	before := c.partners[now]
	v := Case{Workload: now.Workload, Run: now.Label()}
	switch {
	case before == nil:
		v.Problem = "missing from the baseline; --update adds it"
	case now.Status == sim.Failed || !finished(now) && now.Status != before.Status:
		v.Problem = fmt.Sprintf("newly fails: %s in %s, was %s: %s", now.Status, now.HeapBytes, before.Status, now.Detail)
	case !finished(now):
		v.Note = fmt.Sprintf("%s, as in the baseline, so its figures are not judged", now.Status)
	case now.Unsound && !before.Unsound:
		v.Problem = "newly unsound: a keystone's claim is false (false_keystones)"
	case !finished(before):
		v.Note = fmt.Sprintf("now finishes, was %s; --update pins that", before.Status)
	case now.From != before.From:
		v.Problem = fmt.Sprintf("measured from %q, but the baseline from %q, so they cannot be compared; --update pins the new figures",
			cmp.Or(now.From, sim.FromStart), cmp.Or(before.From, sim.FromStart))
	}
	if before == nil || !finished(now) {
		return v
	}
	t := c.trials[now]
	for _, b := range budgetsFor(now, c.budgets) {
		m := Move{Budget: b, Before: figure(before, b.Metric), Now: figure(now, b.Metric)}
		if b.onHeap() {
			m.Now = sim.Whole(c.asked[now])
		}
		if !c.comparable(now) {
			m.Before = m.Now // only a limit can fail
		} else if b.Kind == WorseBy && lacks(before, now, b.Metric) {
			v.Problem = cmp.Or(v.Problem, fmt.Sprintf("the baseline is from a gcsim that had no %s; --update adds it", b.Metric.Name))
			continue
		}
		// A band has no pairs for a scope that only one side enters.
		oneSided := experiment.IsScope(b.Metric.Name) && m.Now.IsNull() != m.Before.IsNull()
		if t != nil && b.onBand() && !oneSided {
			continue
		}
		m.Failed = oneSided && m.Now.IsNull() || !b.allows(m.Before, m.Now)
		if m.Failed || t == nil && m.Before.String() != m.Now.String() {
			v.Moves = append(v.Moves, m)
		}
	}
	switch {
	case t != nil && now == t.group[0]:
		v.Problem, v.Moves, v.Note = cmp.Or(v.Problem, t.verdict.Problem), append(v.Moves, t.verdict.Moves...), t.verdict.Note
	case t != nil && t.verdict.Failed():
		v.Problem = cmp.Or(v.Problem, fmt.Sprintf("fails with seed %d, as a changed workload's seeds are judged together", t.group[0].Seed))
	case t == nil && c.comparable(now) && v.Moves != nil:
		v.Note = explain(before, now)
	}
	return v
}

// idle words the budgets that judged no run.
func (c *comparison) idle(runs []experiment.Run, defaults bool) (idle []string) {
	for _, b := range c.budgets {
		judged := false
		for i := range runs {
			run := &runs[i]
			entered := !experiment.IsScope(b.Metric.Name) || !run.Figure(b.Metric).IsNull()
			judged = judged || b.covers(run) && finished(run) && entered && (b.Kind != WorseBy || c.comparable(run))
		}
		why := "none that it covers finishes with that figure"
		if b.Kind == WorseBy {
			why = "none that it covers finishes with that figure, both now and in the baseline"
		}
		switch {
		case judged:
		case defaults:
			return []string{"The default budgets judge no run: none finishes and can be compared with the baseline."}
		default:
			idle = append(idle, fmt.Sprintf("The budget for %s (%s:%d: %s) judges no run: %s.", b.Metric.Name, b.At.File, b.At.Line, b, why))
		}
	}
	return idle
}
