package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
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
			if twin := without.at(at.heap); twin != nil {
				trials = append(trials, trial{hint, at, twin})
			}
		}
	}
	return trials
}

func (s *study) detailedTrials() []trial {
	return keep(s.trials(), func(t trial) bool { return t.with.detailed })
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

var trialMeasures = []measure{gcTime, longestPause, peakHeap, elapsed}

func (t trial) table() table {
	out := table{name: "hint-change", title: fmt.Sprintf("Change from %s on %s", t.hint, t.where()), columns: []column{{title: "collector"}}}
	for _, m := range trialMeasures {
		out.columns = append(out.columns, column{title: m.title, numeric: true, unit: "relative change"})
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
	e := entry{text: relative(figure, base), value: figure/max(base, 1) - 1, valued: true}
	if !differ(with.values(m), without.values(m)) {
		e.text, e.value = "no clear change", 0
	}
	return e
}

// A change is what a hint did to one measure under one collector.
type change struct {
	entry
	where string
}

// changes lists those of the trials, greatest fall first.
func changes(trials []trial, m measure) []change {
	var all []change
	for _, t := range trials {
		for _, c := range t.with.cells {
			if with, without, ok := t.pair(c.collector); ok {
				all = append(all, change{changeEntry(with, without, m), c.collector.name + " on " + t.where()})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b change) int { return cmp.Compare(a.value, b.value) })
	return all
}

// hintFindings says, for each hint, what it rescues, where it gains the most, and what it costs.
func (s *study) hintFindings() []string {
	var hints, findings []string
	byHint := map[string][]trial{}
	for _, t := range s.trials() {
		if byHint[t.hint] == nil {
			hints = append(hints, t.hint)
		}
		byHint[t.hint] = append(byHint[t.hint], t)
	}
	for _, hint := range hints {
		trials := byHint[hint]
		findings = append(findings, outcomeFinding(hint, trials, false), outcomeFinding(hint, trials, true), gainFinding(hint, trials), costFinding(hint, trials))
	}
	return keep(findings, func(finding string) bool { return finding != "" })
}

// outcomeFinding names the runs that finish only with the hint or, if reversed, only without it.
func outcomeFinding(hint string, trials []trial, reversed bool) string {
	side, other := "with", "without"
	if reversed {
		side, other = other, side
	}
	var who remarks
	for _, t := range trials {
		for _, c := range t.with.cells {
			good, bad, _ := t.pair(c.collector)
			if reversed {
				good, bad = bad, good
			}
			if good != nil && bad != nil && !c.collector.baseline && good.sound() && !bad.finished() {
				who.add(c.collector.name, fmt.Sprintf(" on %s (%s %s)", t.where(), bad.status(), other))
			}
		}
	}
	if who.order == nil {
		return ""
	}
	return fmt.Sprintf("Only %s %s do these finish: %s.", side, hint, who.clause())
}

func gainFinding(hint string, trials []trial) string {
	all := changes(trials, gcTime)
	gains, costs := keep(all, func(c change) bool { return c.value < 0 }), keep(all, func(c change) bool { return c.value > 0 })
	switch {
	case len(all) == 0:
		return ""
	case len(gains)+len(costs) == 0:
		return fmt.Sprintf("With %s, GC time does not clearly change in %s.", hint, count(len(all), "comparison"))
	}
	text := fmt.Sprintf("With %s, GC time falls in %d of %s and rises in %d.", hint, len(gains), count(len(all), "comparison"), len(costs))
	if len(gains) > 0 {
		text += fmt.Sprintf(" At best it is %s, under %s.", gains[0].text, gains[0].where)
	}
	return text
}

// costFinding gives the worst rise of each measure.
func costFinding(hint string, trials []trial) string {
	var costs []string
	for _, m := range trialMeasures {
		if all := changes(trials, m); len(all) > 0 && all[len(all)-1].value > 0 {
			worst := all[len(all)-1]
			costs = append(costs, fmt.Sprintf("%s %s (%s)", m.title, worst.text, worst.where))
		}
	}
	if costs == nil {
		return ""
	}
	return fmt.Sprintf("The cost of %s, at worst: %s.", hint, strings.Join(costs, "; "))
}
