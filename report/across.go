package report

// The figures in this file span workloads.

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/plot/vg"

	"github.com/gcsim-project/gcsim/report/internal/chart"
)

// mostRows bounds the height of a figure with a row for each workload.
const mostRows = 36

// A heapSize is the settings, of plain variants, whose heaps were asked for in the same words.
type heapSize []*setting

// heapSizes lists them, smallest first. A plain variant has the hints of the first, and a program that runs.
func (s *study) heapSizes() []heapSize {
	return byHeapSize(keep(s.settings, func(at *setting) bool {
		v, first := at.variant, s.variants[0]
		return !v.snapshot && v.ignored == first.ignored && v.flipped == first.flipped
	}))
}

func byHeapSize(settings []*setting) []heapSize {
	var sizes []heapSize
	places := map[string]int{}
	for _, at := range settings {
		if _, known := places[at.heap]; !known {
			places[at.heap], sizes = len(sizes), append(sizes, nil)
		}
		sizes[places[at.heap]] = append(sizes[places[at.heap]], at)
	}
	slices.SortStableFunc(sizes, func(a, b heapSize) int { return cmp.Compare(a[0].heapEntry().value, b[0].heapEntry().value) })
	return sizes
}

// label is the size that all the settings have, or else the words that they share.
func (h heapSize) label() string {
	if len(h) > 1 && h[0].asked().Bytes == 0 {
		return h[0].heap
	}
	return h[0].heapLabel()
}

// commonHeap returns the size at which most cells are ranked, and of those the one that is typical most often.
func (s *study) commonHeap() heapSize {
	typical := map[*setting]int{}
	for _, v := range s.variants {
		typical[mostTypical(v.settings)] = 1
	}
	var best heapSize
	var most [2]int
	for _, size := range s.heapSizes() {
		var score [2]int
		for _, at := range size {
			score[0], score[1] = score[0]+len(at.ranked()), score[1]+typical[at]
		}
		if best == nil || slices.Compare(score[:], most[:]) > 0 {
			best, most = size, score
		}
	}
	return best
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
func normalised(settings []*setting, by *collector, m measure) (all []estimate, mean estimate) {
	var ratios []float64
	for _, at := range settings {
		var e estimate
		if c := at.cell(by); c != nil && c.ranked() {
			e = ratio(c, at.rank(m).cells[0], m)
			ratios = append(ratios, e.mean)
		}
		all = append(all, e)
	}
	if len(ratios) == len(settings) {
		mean = estimate{mean: stat.GeometricMean(ratios, nil), seeds: 1}
	}
	return all, mean
}

var normalisedMeasures = []measure{elapsed, gcTime, longestPause}

// contested keeps the settings that have a best collector, which the others can be set against.
func contested(settings []*setting) []*setting {
	return keep(settings, func(at *setting) bool { return len(at.ranked()) > 0 })
}

func acrossWorkloads(size heapSize) *chart.Figure {
	settings := contested(size)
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
		all, mean := normalised(settings, by, m)
		return append(all[:len(rows)-1], mean)
	})
	f.Subtitle = count(len(settings), "workload") + " at heap " + settings[0].heap + sharedConditions(settings) + "; " + basis(settings...) + floorNote(settings...)
	return f
}

const noMeanNote = "A collector that is not ranked on every workload has no mean."

// normalisedTable gives the geometric means of acrossWorkloads.
func normalisedTable(size heapSize) table {
	settings := contested(size)
	if len(settings) < 2 || len(rivals(settings)) < 2 {
		return table{}
	}
	t := table{
		name:    "geometric-means",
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
			if row = append(row, ratioEntry(mean)); mean.seeds == 0 {
				t.notes = []string{noMeanNote}
			}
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
	trials := s.detailedTrials()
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
	f := dotPlot(rows, rivals(settings), []measure{gcTime, longestPause, peakHeap}, ", with/without", func(by *collector, m measure) []estimate {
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
