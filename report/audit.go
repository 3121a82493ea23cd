package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/sim"
)

// audit adds up the audits of all seeds, so that a hint that is wrong in only
// one of them shows. The wrong come first, then the largest.
func (v *variant) audit() []experiment.Audit {
	var sums []experiment.Audit
	places := map[[3]string]int{}
	for _, trace := range v.traces {
		for _, a := range trace.Audit {
			key := [3]string{a.Hint, a.Class, a.Site}
			if _, ok := places[key]; !ok {
				places[key] = len(sums)
				sums = append(sums, experiment.Audit{Hint: a.Hint, Class: a.Class, Site: a.Site})
			}
			sum := &sums[places[key]]
			sum.Objects += a.Objects
			sum.Bytes += a.Bytes
			sum.Wrong += a.Wrong
			sum.WrongBytes += a.WrongBytes
			if sum.Detail == "" && a.Detail != "" && len(v.traces) > 1 {
				a.Detail = fmt.Sprintf("seed %d: %s", trace.Seed, a.Detail)
			}
			sum.Detail = cmp.Or(sum.Detail, a.Detail)
		}
	}
	slices.SortStableFunc(sums, func(a, b experiment.Audit) int {
		return cmp.Or(cmp.Compare(min(b.Wrong, 1), min(a.Wrong, 1)), cmp.Compare(b.Bytes, a.Bytes))
	})
	return sums
}

// auditTable says, for at most limit pairs of hint and site, what the hint touched and whether it was true.
func (v *variant) auditTable(limit int) table {
	t := table{name: "hint-audit", title: "Hint audit", columns: []column{
		{title: "site"}, {title: "class"}, {title: "hint"},
		{title: "objects", numeric: true}, {title: "bytes", numeric: true}, {title: "verdict"},
	}}
	if len(v.traces) > 1 {
		t.title += fmt.Sprintf(", summed over %d seeds", len(v.traces))
	}
	audit := v.audit()
	for _, a := range audit[:min(limit, len(audit))] {
		verdict := entry{text: "true"}
		if a.Wrong > 0 {
			verdict = entry{text: fmt.Sprintf("%d wrong", a.Wrong), bad: true}
			note := fmt.Sprintf("%s at %s is wrong for %s (%s)", a.Hint, cmp.Or(a.Site, a.Class), count(int(a.Wrong), "object"), a.WrongBytes)
			if a.Detail != "" {
				note += ": " + a.Detail
			}
			t.notes = append(t.notes, note)
		}
		t.rows = append(t.rows, []entry{
			{text: cmp.Or(a.Site, "-")}, {text: a.Class}, {text: a.Hint},
			exactly(sim.Count, a.Objects), exactly(sim.Bytes, a.Bytes), verdict,
		})
	}
	if len(audit) > limit {
		t.notes = append(t.notes, fmt.Sprintf("These are %d of %d rows, wrong hints first; the JSON results have all.", limit, len(audit)))
	}
	return t
}

// notes lists, once each, what the import of the variant's traces had to supply.
func (v *variant) notes() []string {
	var notes []string
	for _, trace := range v.traces {
		notes = append(notes, keep(trace.Notes, func(note string) bool { return !slices.Contains(notes, note) })...)
	}
	return notes
}
