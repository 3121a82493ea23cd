package report

// This file tells of single pauses.

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gcsim-project/gcsim/sim"
)

// longestPause returns its place among the recording's pauses, or -1.
func (r recording) longestPause() int {
	longest := -1
	for i, p := range r.run.Series.Pauses {
		if longest < 0 || p.Duration > r.run.Series.Pauses[longest].Duration {
			longest = i
		}
	}
	return longest
}

// pauseFacts are what the table of longest pauses and the page's card say of a pause.
var pauseFacts = []struct {
	column
	of func(sim.Pause) entry
}{
	{column{title: "length", numeric: true, unit: "ns"}, func(p sim.Pause) entry { return exactly(sim.Nanos, p.Duration) }},
	{column{title: "at", numeric: true, unit: "ns"}, func(p sim.Pause) entry { return exactly(sim.Nanos, p.Start) }},
	{column{title: "event", numeric: true}, func(p sim.Pause) entry { return exactly(sim.Count, p.Event) }},
	{column{title: "kind"}, func(p sim.Pause) entry { return entry{text: string(p.Kind)} }},
	{column{title: "cause"}, func(p sim.Pause) entry { return entry{text: cmp.Or(string(p.Cause), "-")} }},
	{column{title: "freed", numeric: true, unit: "bytes"}, func(p sim.Pause) entry { return exactly(sim.Bytes, p.Freed) }},
	{column{title: "copied", numeric: true, unit: "bytes"}, func(p sim.Pause) entry { return exactly(sim.Bytes, p.Copied) }},
	{column{title: "promoted", numeric: true, unit: "bytes"}, func(p sim.Pause) entry { return exactly(sim.Bytes, p.Promoted) }},
	{column{title: "phases", prose: true}, func(p sim.Pause) entry { return entry{text: phaseWords(p)} }},
}

// phaseWords lists where a pause's time went, most first.
func phaseWords(p sim.Pause) string {
	times := p.Phases
	if p.Kind == "inline" {
		return "inline work has none"
	}
	names := slices.SortedFunc(maps.Keys(times), func(a, b string) int { return cmp.Or(cmp.Compare(times[b], times[a]), cmp.Compare(a, b)) })
	parts := each(names, func(name string) string { return fmt.Sprint(name, " ", times[name]) })
	return cmp.Or(strings.Join(parts, ", "), "not recorded")
}

func (at *setting) longestPauses() table {
	t := table{name: "longest-pauses", columns: []column{{title: "collector"}}}
	for _, fact := range pauseFacts {
		t.columns = append(t.columns, fact.column)
	}
	for _, r := range at.recordings() {
		if i := r.longestPause(); i >= 0 {
			t.title = fmt.Sprintf("Each collector's longest pause at %s, on seed %d", at.heapLabel(), r.run.Seed)
			row := []entry{{text: r.label(), collector: r.collector}}
			for _, fact := range pauseFacts {
				row = append(row, fact.of(r.run.Series.Pauses[i]))
			}
			t.rows = append(t.rows, row)
		}
	}
	return t
}

// pauseData has a run's pauses for the page's script, in the order of a timeline's stems.
type pauseData struct {
	Inspect string `json:"inspect"`
	Longest int    `json:"longest"`
	// Facts has a column of texts for each of pauseFacts, which compresses far better than rows.
	Facts [][]string `json:"facts"`
}

// pauseData gives it for each collector, by id.
func (at *setting) pauseData(inputs []Input) map[string]pauseData {
	all := map[string]pauseData{}
	for _, r := range at.recordings() {
		d := pauseData{Inspect: relocate(r.run.Inspect(), inputs), Longest: r.longestPause()}
		for _, fact := range pauseFacts {
			d.Facts = append(d.Facts, each(r.run.Series.Pauses, func(p sim.Pause) string { return fact.of(p).text }))
		}
		all[r.collector.id()] = d
	}
	return all
}
