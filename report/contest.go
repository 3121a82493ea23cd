package report

// This file says what a setting can show, and so what is ranked in it.

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gcsim-project/gcsim/experiment"
)

// contests are the measures on which winners are named. Peak heap is not one:
// it leaves out copy reserve, and most collectors fill what they are given.
var contests = []measure{throughput, longestPause, gcTime}

// shows reports whether the variant can be ranked by a measure. In a bare snapshot
// no program runs: its time is that of rebuilding the heap, and only a pause means anything.
func (v *variant) shows(m measure) bool { return !v.snapshot || m.Name == longestPause.Name }

// contestedOn keeps the settings in which two or more collectors are ranked by a measure.
func contestedOn(m measure, settings []*setting) []*setting {
	lacks := func(c *cell) bool { return experiment.IsScope(m.Name) && c.estimate(m).seeds < len(c.runs) }
	return keep(settings, func(at *setting) bool {
		return at.variant.shows(m) && len(at.ranked()) > 1 && !slices.ContainsFunc(at.ranked(), lacks)
	})
}

// idleness gives a word and a reason if a run's figures are low only for work that it has not done.
func (v *variant) idleness(run *experiment.Run) (word, reason string) {
	m := run.Metrics
	switch {
	case run.Baseline:
	case v.snapshot && 2*m["marked_objects"].Int() < m["live_objects_end"].Int():
		return "heap not traced", fmt.Sprintf("it traced %d of the snapshot's %d live objects", m["marked_objects"].Int(), m["live_objects_end"].Int())
	case m["collections"].IsNull() || m["collections"].Int() > 0:
	// Reference counts free most garbage without a collection. A lazy sweep after the label frees some too, but releases none one at a time.
	case m["work.released_objects"].Int() == 0 || m["freed_bytes"].Int() < m["floating_bytes_end"].Int():
		return "never collected", "the run is too short to need a collection in this heap; make it longer, or the heap smaller"
	}
	return "", ""
}

func (c *cell) idle(run *experiment.Run) bool {
	word, _ := c.setting.variant.idleness(run)
	return word != ""
}

// cheaperRival returns the ranked cell that takes the least CPU time, if that is clearly less than c takes.
func (c *cell) cheaperRival() *cell {
	known := keep(c.setting.ranked(), func(rival *cell) bool { return rival.estimate(cpuTime).seeds == len(rival.runs) })
	if !slices.Contains(known, c) || !c.setting.variant.shows(cpuTime) {
		return nil
	}
	least := slices.MinFunc(known, func(a, b *cell) int { return cmp.Compare(a.estimate(cpuTime).mean, b.estimate(cpuTime).mean) })
	if !apart(c, least, cpuTime) {
		return nil
	}
	return least
}

// cpuCost says, as the end of a clause, what a winner pays in CPU time, if anything.
func (c *cell) cpuCost() string {
	rival := c.cheaperRival()
	if rival == nil {
		return ""
	}
	cost, than := relative(c.estimate(cpuTime).mean, rival.estimate(cpuTime).mean), "than"
	if c.estimate(cpuTime).mean >= 2*rival.estimate(cpuTime).mean {
		than = "as"
	}
	return fmt.Sprintf(", but takes %s CPU time %s %s", cost, than, rival.collector.name)
}

// paced reports that the collectors end together though their throughputs differ, as they do where the program waits for its work.
func (at *setting) paced() bool {
	const alike, unlike = 1.02, 1.05
	spread := func(m measure) float64 {
		means := each(at.ranked(), func(c *cell) float64 { return c.estimate(m).mean })
		return slices.Max(means) / slices.Min(means)
	}
	return spread(elapsed) < alike && spread(throughput) > unlike
}

// paceFindings keeps a reader from taking a lead in throughput for more work done in a second.
func (s *study) paceFindings() []string {
	paced := keep(contestedOn(throughput, s.settings), (*setting).paced)
	if paced == nil {
		return nil
	}
	names := distinct(each(paced, func(at *setting) string { return at.variant.workload }))
	return []string{"On " + list(names, "and") + " the program waits for work, so collectors that keep up take the same elapsed time: compare their latency. " +
		"Throughput is the program's share of the time in which it is not idle."}
}

// snapshotFindings says why less is ranked on bare snapshots.
func (s *study) snapshotFindings() []string {
	var names []string
	for _, v := range s.variants {
		if v.snapshot && !slices.Contains(names, v.workload) {
			names = append(names, v.workload)
		}
	}
	if names == nil {
		return nil
	}
	return []string{"No program runs on a bare heap snapshot (" + list(names, "and") +
		"), so only the pause that collects it is ranked. For throughput and GC time, start a scenario from it."}
}
