package report

// This file makes the figure that papers use: time over the best, across workloads, against heap size.

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gcsim-project/gcsim/report/internal/chart"
)

const timeCaption = "Each time over the workload's best, which is that of any collector in any heap, as a geometric mean across workloads. " +
	"A cross above the panel marks a collector that is not ranked on every workload at that size."

// A timeCurve holds what the figure and the table of one measure are made from.
type timeCurve struct {
	measure
	sizes []heapSize
	// best is each workload's least mean. One on which nothing is ranked has none, and is left out.
	best map[*variant]*cell
}

// timeCurve returns nil unless several sizes can go on one axis.
func (s *study) timeCurve(m measure) *timeCurve {
	t := &timeCurve{measure: m, best: map[*variant]*cell{}}
	sizes := s.heapSizes()
	for _, at := range slices.Concat(sizes...) {
		for _, c := range at.ranked() {
			if best := t.best[at.variant]; c.mean(m.Name) > 0 && (best == nil || c.mean(m.Name) < best.mean(m.Name)) {
				t.best[at.variant] = c
			}
		}
	}
	for _, size := range sizes {
		size = keep(size, func(at *setting) bool { return t.best[at.variant] != nil })
		if variants := slices.Compact(each(size, func(at *setting) *variant { return at.variant })); len(size) > 0 && len(variants) == len(t.best) {
			t.sizes = append(t.sizes, size)
		}
	}
	// A multiple is other bytes for each workload, so it shares an axis only with multiples of its kind.
	if len(t.best) > 1 && t.sizes != nil {
		first := t.sizes[0][0].asked()
		t.sizes = keep(t.sizes, func(size heapSize) bool {
			h := size[0].asked()
			return !h.IsDefault() && h.OfMin == first.OfMin && (h.Bytes == 0) == (first.Bytes == 0)
		})
	}
	if len(t.sizes) < 2 {
		return nil
	}
	if len(t.best) == 1 {
		slices.SortStableFunc(t.sizes, func(a, b heapSize) int { return int(a[0].heapBytes() - b[0].heapBytes()) })
	}
	return t
}

// at gives a collector's geometric mean at one size, or else why it has none.
func (t *timeCurve) at(by *collector, size int) (e estimate, trouble string) {
	var ratios []float64
	for _, at := range t.sizes[size] {
		c := at.cell(by)
		if c == nil {
			return estimate{}, "not run on " + at.variant.brief
		} else if !c.ranked() {
			return estimate{}, c.status() + " on " + at.variant.brief
		}
		ratios = append(ratios, c.mean(t.Name)/t.best[at.variant].mean(t.Name))
	}
	return estimate{mean: stat.GeometricMean(ratios, nil), seeds: 1}, ""
}

func (t *timeCurve) scope() string {
	if len(t.best) == 1 {
		return t.sizes[0][0].variant.title()
	}
	return "geometric mean over " + count(len(t.best), "workload") + sharedConditions(t.sizes[0])
}

func timeByHeap(m measure) func(*study) *chart.Figure {
	return func(s *study) *chart.Figure {
		t := s.timeCurve(m)
		if t == nil {
			return nil
		}
		settings := slices.Concat(t.sizes...)
		x, places := heapAxis(each(t.sizes, func(size heapSize) *setting { return size[0] }))
		var means []float64
		panel := lines(rivals(settings), places, func(by *collector, size int) (estimate, string) {
			e, trouble := t.at(by, size)
			if trouble == "" {
				means = append(means, e.mean)
			}
			return e, trouble
		})
		panel.X, panel.Y = x, chart.Axis{Label: m.title + " over the best", Unit: chart.Factor, Scale: chart.Linear, Include: []float64{1}}
		f := &chart.Figure{Subtitle: t.scope(), Legend: trendLegend(settings)}
		if top, above := fence(means); above > 0 {
			panel.Y.High = &top
			f.Cut = fmt.Sprintf("arrowheads mark %s off the top, up to %s", count(above, "point"), factor(slices.Max(means)))
		}
		f.Panels = []chart.Panel{panel}
		return f
	}
}

// fence gives the end of an axis from 1× that leaves the better half of the ratios
// a fifth of its height, and how many lie above it. An axis to 2× has room for all.
func fence(ratios []float64) (top float64, above int) {
	if len(ratios) == 0 {
		return 0, 0
	}
	sorted := slices.Sorted(slices.Values(ratios))
	limit := math.Max(1+5*(sorted[(len(sorted)-1)/2]-1), 2)
	within := keep(sorted, func(ratio float64) bool { return ratio <= limit })
	if top = 1 + 1.15*max(within[len(within)-1]-1, 0.1); sorted[len(sorted)-1]-1 < 2*(top-1) {
		return 0, 0 // hiding them would not even double the room of the rest
	}
	return top, len(sorted) - len(within)
}

// timeTables give the points of those figures.
func (s *study) timeTables() []table {
	var tables []table
	for _, m := range []measure{elapsed, cpuTime} {
		t := s.timeCurve(m)
		if t == nil {
			continue
		}
		out := table{name: slug(m.title) + "-by-heap", title: capital(m.title) + " over the best, by heap size: " + t.scope(), columns: []column{{title: "collector"}}}
		for _, size := range t.sizes {
			out.columns = append(out.columns, column{title: size.label(), numeric: true})
		}
		for _, by := range rivals(slices.Concat(t.sizes...)) {
			row := []entry{by.entry()}
			for i := range t.sizes {
				e, trouble := t.at(by, i)
				if row = append(row, ratioEntry(e)); trouble != "" {
					out.notes = []string{noMeanNote}
				}
			}
			out.rows = append(out.rows, row)
		}
		tables = append(tables, out)
	}
	return tables
}
