package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// A trial is two settings that differ only in a hint, or in a file of hints.
type trial struct {
	hint          string
	with, without *setting
}

func (s *study) trials() []trial {
	var trials []trial
	for _, v := range s.variants {
		hint, other := hintWords(v.ignored), v.variantKey
		other.ignored = ""
		with, without := s.byKey[other], v
		if v.ignored == "" {
			other.hints = ""
			hint, with, without = v.hints, v, s.byKey[other]
		}
		if with == nil || without == nil || with == without {
			continue
		}
		for _, at := range with.settings {
			if twin := without.at(at.heap); twin != nil && at.detailed {
				trials = append(trials, trial{hint, at, twin})
			}
		}
	}
	return trials
}

// at returns the variant's setting at a heap, or nil.
func (v *variant) at(heap string) *setting {
	if i := slices.IndexFunc(v.settings, func(at *setting) bool { return at.heap == heap }); i >= 0 {
		return v.settings[i]
	}
	return nil
}

// where names the setting apart from the hints on trial.
func (t trial) where() string {
	if t.without.variant.ignored == "" {
		return t.without.name()
	}
	return t.with.name()
}

// alike is false where the hint changed the size of the heap, as it can change the live bytes.
func (t trial) alike() bool { return maps.Equal(t.with.bytes, t.without.bytes) }

// pair returns a collector's two cells, and whether they can be compared. One that
// never collected can: a hint may be what spared it that.
func (t trial) pair(by *collector) (with, without *cell, ok bool) {
	with, without = t.with.cell(by), t.without.cell(by)
	return with, without, with != nil && without != nil && !by.baseline && with.sound() && without.sound() && t.alike()
}

var trialMeasures = []measure{gcTime, longestPause, peakHeap}

func (t trial) table() table {
	out := table{title: fmt.Sprintf("Change from %s on %s", t.hint, t.where()), columns: []column{{title: "collector"}}}
	for _, m := range trialMeasures {
		out.columns = append(out.columns, column{title: m.title, numeric: true})
	}
	if !t.alike() {
		out.notes = []string{"The two differ in heap size or seeds, so they are not compared. Give the heap in bytes."}
	}
	var statuses remarks
	for _, c := range t.with.cells {
		with, without, ok := t.pair(c.collector)
		if without == nil || c.collector.baseline {
			continue
		}
		if !with.sound() || !without.sound() {
			statuses.add(c.collector.name, fmt.Sprintf(": %s with, %s without.", with.status(), without.status()))
		}
		if ok {
			row := []entry{c.collector.entry()}
			for _, m := range trialMeasures {
				row = append(row, changeEntry(with, without, m))
			}
			out.rows = append(out.rows, row)
		}
	}
	out.notes = append(out.notes, statuses.phrases()...)
	return out
}

func (c *cell) status() string {
	word, _ := c.trouble()
	return cmp.Or(word, "ok")
}

func changeEntry(with, without *cell, m measure) entry {
	figure, base := with.estimate(m).mean, without.estimate(m).mean
	e := entry{text: relative(figure, base), order: figure/max(base, 1) - 1, ordered: true}
	if !differ(with.values(m), without.values(m)) {
		e.text, e.order = "no clear change", 0
	}
	return e
}

// hintFindings says, for each hint, what it rescues, and where it gains and costs the most.
func (s *study) hintFindings() []string {
	var hints []string
	byHint := map[string][]trial{}
	for _, t := range s.trials() {
		if byHint[t.hint] == nil {
			hints = append(hints, t.hint)
		}
		byHint[t.hint] = append(byHint[t.hint], t)
	}
	var findings []string
	for _, hint := range hints {
		type change struct {
			entry
			where string
		}
		var changes []change
		var rescued remarks
		for _, t := range byHint[hint] {
			for _, c := range t.with.cells {
				where := c.collector.name + " on " + t.where()
				if with, without, ok := t.pair(c.collector); ok {
					changes = append(changes, change{changeEntry(with, without, gcTime), where})
				} else if without != nil && !c.collector.baseline && with.sound() && !without.finished() {
					rescued.add(c.collector.name, fmt.Sprintf(" on %s (%s without)", t.where(), without.status()))
				}
			}
		}
		if who := rescued.clause(); who != "" {
			findings = append(findings, fmt.Sprintf("Only with %s do these finish: %s.", hint, who))
		}
		if len(changes) == 0 {
			continue
		}
		slices.SortStableFunc(changes, func(a, b change) int { return cmp.Compare(a.order, b.order) })
		gains, costs := keep(changes, func(c change) bool { return c.order < 0 }), keep(changes, func(c change) bool { return c.order > 0 })
		text := fmt.Sprintf("With %s, GC time falls in %d of %s and rises in %d.", hint, len(gains), count(len(changes), "comparison"), len(costs))
		if len(gains)+len(costs) == 0 {
			text = fmt.Sprintf("With %s, GC time does not clearly change in %s.", hint, count(len(changes), "comparison"))
		}
		if len(gains) > 0 {
			text += fmt.Sprintf(" At best it is %s, under %s.", gains[0].text, gains[0].where)
		}
		if last := len(costs) - 1; last >= 0 {
			text += fmt.Sprintf(" At worst it is %s, under %s.", costs[last].text, costs[last].where)
		}
		findings = append(findings, text)
	}
	return findings
}
