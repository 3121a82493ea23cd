package report

// The figures in this file span workloads.

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/plot/vg"

	"github.com/gcsim-project/gcsim/report/internal/chart"
)

// mostRows bounds the height of a figure with a row for each workload.
const mostRows = 36

// commonHeap returns a setting of each plain variant, all at one heap: that at
// which most cells are ranked, and of those the one that is typical most often.
func (s *study) commonHeap() []*setting {
	type tally struct {
		settings        []*setting
		ranked, typical int
	}
	var tallies []*tally
	byHeap := map[string]*tally{}
	for _, v := range s.variants {
		if first := s.variants[0]; v.snapshot || v.ignored != first.ignored || v.flipped != first.flipped {
			continue
		}
		typical := mostTypical(v.settings)
		for _, at := range v.settings {
			if byHeap[at.heap] == nil {
				byHeap[at.heap] = &tally{}
				tallies = append(tallies, byHeap[at.heap])
			}
			t := byHeap[at.heap]
			t.settings, t.ranked = append(t.settings, at), t.ranked+len(at.ranked())
			if at == typical {
				t.typical++
			}
		}
	}
	if len(tallies) == 0 {
		return nil
	}
	return slices.MaxFunc(tallies, func(a, b *tally) int { return cmp.Or(a.ranked-b.ranked, a.typical-b.typical) }).settings
}

// ratio divides one cell by another, seed by seed, and gives the geometric mean.
func ratio(c, base *cell, m measure) estimate {
	floor := c.setting.variant.floor(m)
	logs, bases := c.values(m), base.values(m)
	for i := range logs {
		logs[i] = math.Log(max(logs[i], floor) / max(bases[i], floor))
	}
	e := estimateOf(logs)
	mean := math.Exp(e.mean)
	return estimate{mean, mean * math.Expm1(e.margin), e.seeds}
}

// normalised returns a collector's figure over the best in each setting, and their
// geometric mean. That has no figure unless all settings do.
func normalised(settings []*setting, by *collector, m measure) (each []estimate, mean estimate) {
	var ratios []float64
	for _, at := range settings {
		var e estimate
		if c := at.cell(by); c != nil && c.ranked() {
			e = ratio(c, at.rank(m).cells[0], m)
			ratios = append(ratios, e.mean)
		}
		each = append(each, e)
	}
	if len(ratios) == len(settings) {
		mean = estimate{mean: stat.GeometricMean(ratios, nil), seeds: 1}
	}
	return each, mean
}

var normalisedMeasures = []measure{elapsed, gcTime, longestPause}

// contested keeps the settings that have a best collector, which the others can be set against.
func contested(settings []*setting) []*setting {
	return keep(settings, func(at *setting) bool { return len(at.ranked()) > 0 })
}

func acrossWorkloads(s *study) *chart.Figure {
	settings := contested(s.commonHeap())
	collectors := rivals(settings)
	if len(settings) < 2 || len(collectors) < 2 {
		return nil
	}
	var rows []string
	for _, at := range settings[:min(len(settings), mostRows)] {
		rows = append(rows, at.variant.brief)
	}
	rows = append(rows, "geometric mean")
	f := dotPlot(rows, collectors, normalisedMeasures, " over the best", func(by *collector, m measure) []estimate {
		each, mean := normalised(settings, by, m)
		return append(each[:len(rows)-1], mean)
	})
	f.Subtitle = count(len(settings), "workload") + " at heap " + settings[0].heap + sharedConditions(settings) + "; " + basis(settings...) + floorNote(settings...)
	return f
}

// normalisedTable gives the geometric means of acrossWorkloads.
func (s *study) normalisedTable() table {
	settings := contested(s.commonHeap())
	if len(settings) < 2 || len(rivals(settings)) < 2 {
		return table{}
	}
	t := table{
		title:   "Geometric mean over " + count(len(settings), "workload") + " at heap " + settings[0].heap + sharedConditions(settings) + ", each relative to its best collector",
		columns: []column{{title: "collector"}},
	}
	measures := normalisedMeasures
	if !slices.ContainsFunc(settings, (*setting).lacksKinds) { // which have no CPU time either
		measures = slices.Insert(slices.Clone(measures), 1, cpuTime)
	}
	for _, m := range measures {
		t.columns = append(t.columns, column{title: m.title, numeric: true})
	}
	for _, by := range rivals(settings) {
		row := []entry{by.entry()}
		for _, m := range measures {
			_, mean := normalised(settings, by, m)
			e := entry{text: fmt.Sprintf("%.2f×", mean.mean), order: mean.mean, ordered: mean.seeds > 0}
			if !e.ordered {
				e.text = "-"
				t.notes = []string{"A collector that is not ranked on every workload has no mean."}
			}
			row = append(row, e)
		}
		t.rows = append(t.rows, row)
	}
	t.title += floorNote(settings...)
	return t
}

// dotPlot has a panel for each measure, and in each row a dot for each collector, at its ratio.
func dotPlot(rows []string, collectors []*collector, measures []measure, over string, ratios func(*collector, measure) []estimate) *chart.Figure {
	rowHeight := 14 + 2*vg.Length(len(collectors))
	f := &chart.Figure{Columns: len(measures), Height: max(rowHeight*vg.Length(len(rows)), 50)}
	for _, by := range collectors {
		f.Legend = append(f.Legend, chart.Key{Label: by.name, Style: by.style})
	}
	for _, m := range measures {
		panel := chart.Panel{
			X: chart.Axis{Label: m.title + over, Unit: chart.Factor, Scale: chart.Log}, Y: chart.Axis{Rows: rows},
			Layers: []chart.Layer{chart.Rule(1)}, Empty: "nothing is ranked",
		}
		for i, by := range collectors {
			dots := chart.Dots{Style: by.style, Ratios: true}
			offset := 0.8 * ((float64(i)+0.5)/float64(len(collectors)) - 0.5)
			for row, e := range ratios(by, m) {
				if e.seeds > 0 {
					dots.Points = append(dots.Points, chart.Point{X: e.mean, XMargin: e.margin, Y: -float64(row) - offset})
				}
			}
			panel.Layers = append(panel.Layers, dots)
		}
		f.Panels = append(f.Panels, panel)
	}
	return f
}

func hintEffects(s *study) *chart.Figure {
	trials := s.trials()
	if len(trials) == 0 {
		return nil
	}
	subtitle := ""
	if len(trials) > mostRows {
		subtitle, trials = "; the first "+count(mostRows, "trial"), trials[:mostRows]
	}
	var rows []string
	var settings []*setting
	for _, t := range trials {
		rows, settings = append(rows, t.hint+": "+t.where()), append(settings, t.with, t.without)
	}
	f := dotPlot(rows, rivals(settings), []measure{gcTime, longestPause}, ", with over without", func(by *collector, m measure) []estimate {
		ratios := make([]estimate, len(trials))
		for i, t := range trials {
			if with, without, ok := t.pair(by); ok {
				ratios[i] = ratio(with, without, m)
			}
		}
		return ratios
	})
	f.Subtitle = basis(settings...) + floorNote(settings...) + subtitle
	return f
}

func wrongHints(s *study) *chart.Figure {
	families := map[variantKey][]*variant{}
	var keys []variantKey
	for _, v := range s.variants {
		key := v.variantKey
		if key.flipped = 0; families[key] == nil {
			keys = append(keys, key)
		}
		families[key] = append(families[key], v)
	}
	f := &chart.Figure{Columns: 3}
	var all []*setting
	for _, key := range firstFew(keep(keys, func(k variantKey) bool { return len(families[k]) > 1 })) {
		family := slices.SortedFunc(slices.Values(families[key]), func(a, b *variant) int { return cmp.Compare(a.flipped, b.flipped) })
		first := mostTypical(family[0].settings)
		var settings []*setting
		var shares []float64
		for _, v := range family {
			if at := v.at(first.heap); at != nil {
				settings, shares = append(settings, at), append(shares, v.flipped)
			}
		}
		panel := trend(settings, shares, gcTime.read)
		panel.Title = key.describe(len(s.results.Costs) > 1) + " at " + first.heapLabel()
		panel.X, panel.Y = chart.Axis{Label: "wrong hints", Unit: chart.Share}, axisOf(gcTime.Unit, gcTime.title, chart.Auto)
		f.Panels, all = append(f.Panels, panel), append(all, settings...)
	}
	if len(all) == 0 {
		return nil
	}
	f.Subtitle, f.Legend = basis(all...), trendLegend(all)
	return f
}
