package report

// The figures in this file compare means over seeds, on one workload.

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/report/internal/chart"
	"github.com/gcsim-project/gcsim/sim"
)

var throughputAxis = chart.Axis{Label: "throughput", Scale: chart.Linear, Most: 1}

// overhead is GC time over the program's own time.
func overhead(run *experiment.Run) float64 {
	return gcTime.read(run) / max(run.Metrics["mutator_ns"].Float(), 1)
}

func byHeap(y chart.Axis, read func(*experiment.Run) float64) func(*variant) *chart.Figure {
	return func(v *variant) *chart.Figure {
		if len(v.settings) < 2 || len(rivals(v.settings)) == 0 {
			return nil
		}
		x, places := heapAxis(v.settings)
		panel := trend(v.settings, places, read)
		panel.X, panel.Y = x, y
		return &chart.Figure{Subtitle: basis(v.settings...), Legend: trendLegend(v.settings), Panels: []chart.Panel{panel}}
	}
}

// heapAxis places settings by their multiples, if all have one of the same kind, and otherwise by their bytes.
func heapAxis(settings []*setting) (x chart.Axis, places []float64) {
	x = chart.Axis{Label: "heap over peak live bytes", Unit: chart.Factor}
	ofMin := settings[0].asked().OfMin
	if ofMin {
		x.Label = "heap over the least heap"
	}
	for _, at := range settings {
		if h := at.asked(); h.Multiple != 0 && h.OfMin == ofMin {
			places = append(places, h.Multiple)
		}
	}
	if len(places) < len(settings) {
		x, places = axisOf(sim.Bytes, "heap", chart.Linear), each(settings, func(at *setting) float64 { return float64(at.heapBytes()) })
	}
	if x.Scale = chart.Linear; slices.Max(places) >= 8*slices.Min(places) {
		x.Scale = chart.Log
	}
	return x, places
}

func longestPauseByHeap(v *variant) *chart.Figure {
	f := byHeap(axisOf(sim.Nanos, longestPause.title, chart.Auto), func(run *experiment.Run) float64 {
		return cmp.Or(longestPause.read(run), v.floor(longestPause))
	})(v)
	if f != nil {
		f.Subtitle += floorNote(v.settings...)
	}
	return f
}

// trend draws a line for each collector through settings, each at its place.
func trend(settings []*setting, places []float64, read func(*experiment.Run) float64) chart.Panel {
	return lines(rivals(settings), places, func(by *collector, i int) (estimate, string) {
		switch c := settings[i].cell(by); {
		case c == nil:
			return estimate{}, ""
		case c.ranked():
			return estimateOf(c.sample(read)), ""
		default:
			return estimate{}, c.status()
		}
	})
}

// lines draws each collector's figure at each place. Where it has a trouble in place of one, a cross goes above the panel.
func lines(collectors []*collector, places []float64, figureAt func(by *collector, place int) (e estimate, trouble string)) chart.Panel {
	panel := chart.Panel{Empty: "no run is ranked"}
	var absences chart.Absences
	for _, by := range collectors {
		line, absent := chart.Line{Style: by.style}, chart.Series{Style: by.style}
		for i, x := range places {
			if e, trouble := figureAt(by, i); trouble != "" {
				line.Points = append(line.Points, chart.Point{X: x, Y: math.NaN()})
				absent.Points = append(absent.Points, chart.Point{X: x, Note: trouble})
			} else if e.seeds > 0 {
				line.Points = append(line.Points, chart.Point{X: x, Y: e.mean, YMargin: e.margin})
			}
		}
		if panel.Layers = append(panel.Layers, line); absent.Points != nil {
			absences = append(absences, absent)
		}
	}
	panel.Layers = append(panel.Layers, absences)
	return panel
}

func trendLegend(settings []*setting) []chart.Key {
	var legend []chart.Key
	for _, by := range rivals(settings) {
		legend = append(legend, chart.Key{Label: by.name, Style: by.style, Line: true})
	}
	if words := troubles(settings); len(words) > 0 {
		legend = append(legend, chart.Key{Label: list(words, "or"), Style: chart.Style{Color: guide.Color, Marker: chart.Cross}})
	}
	return legend
}

// troubles lists the words for what keeps cells of these settings from being ranked.
func troubles(settings []*setting) []string {
	var words []string
	for _, at := range settings {
		for _, c := range at.cells {
			if word, _ := c.trouble(); word != "" && !slices.Contains(words, word) {
				words = append(words, word)
			}
		}
	}
	return words
}

// bars draws a row for each cell; bar returns the layers of one that finished.
func bars(at *setting, x chart.Axis, bar func(c *cell, y float64) []chart.Layer) *chart.Figure {
	const rowHeight vg.Length = 13
	panel := chart.Panel{X: x, Empty: "no run finished"}
	for row, c := range firstFew(at.cells) {
		panel.Y.Rows, panel.Y.RowsOf = append(panel.Y.Rows, c.label()), append(panel.Y.RowsOf, c.collector.id())
		if c.finished() {
			panel.Layers = append(panel.Layers, bar(c, -float64(row))...)
		}
	}
	return &chart.Figure{Subtitle: at.seeds(), Panels: []chart.Panel{panel}, Height: max(rowHeight*vg.Length(len(panel.Y.Rows)), 28*vg.Length(min(len(panel.Y.Rows), 4)))}
}

const halfBar = 0.32

func throughputBars(at *setting) *chart.Figure {
	return meanBars(at, chart.Axis{Label: "throughput", Include: []float64{1}, Most: 1}, throughput)
}

func meanBars(at *setting, x chart.Axis, m measure) *chart.Figure {
	f := bars(at, x, func(c *cell, y float64) []chart.Layer {
		e := c.estimate(m)
		if e.seeds == 0 {
			return nil
		}
		return []chart.Layer{
			chart.Box{Color: c.collector.style.Color, X1: e.mean, Y0: y - halfBar, Y1: y + halfBar},
			chart.Dots{Style: chart.Style{Color: chart.RGB(0x333333)}, Points: []chart.Point{{X: e.mean, XMargin: e.margin, Y: y}}},
		}
	})
	if f.Subtitle = basis(at); slices.ContainsFunc(at.cells, (*cell).finished) {
		f.Panels[0].Empty = "no run has this figure"
	}
	return f
}

// phaseColors are Paul Tol's light set and a few more, so that no phase is taken for a collector.
var phaseColors = []uint32{0x77aadd, 0xeedd88, 0xffaabb, 0x44bb99, 0xee8866, 0x99ddff, 0xaaaa00, 0x8866aa, 0x555555, 0xcccccc, 0xbbcc33, 0x664422, 0x225555, 0xddccff}

func phases(at *setting) *chart.Figure {
	var parts []measure
	for _, m := range keep(at.variant.metrics, func(m sim.Metric) bool { return m.Group == "phases" }) {
		parts = append(parts, measure{m, phaseName(m.Name)})
	}
	seen := make([]bool, len(parts))
	f := bars(at, axisOf(sim.Nanos, "GC time", chart.FromZero), func(c *cell, y float64) (layers []chart.Layer) {
		left := 0.0
		for i, part := range parts {
			time := c.estimate(part).mean
			if time == 0 {
				continue
			}
			layers = append(layers, chart.Box{Color: chart.RGB(phaseColors[i%len(phaseColors)]), X0: left, X1: left + time, Y0: y - halfBar, Y1: y + halfBar, Note: part.title})
			left, seen[i] = left+time, true
		}
		return layers
	})
	for i, part := range parts {
		if seen[i] {
			f.Legend = append(f.Legend, chart.Key{Label: part.title, Style: chart.Style{Color: chart.RGB(phaseColors[i%len(phaseColors)]), Marker: chart.Square}})
		}
	}
	return f
}

// floor is the least that a measure counts as in a ratio or on a logarithmic
// axis. A run without pauses may still stop for just under the threshold.
func (v *variant) floor(m measure) float64 {
	if m.Name == longestPause.Name {
		return max(float64(v.profile.PauseThreshold), 1)
	}
	return 1
}

// floorNote keeps a figure honest, away from its caption, where it uses the floor.
func floorNote(settings ...*setting) string {
	for _, at := range settings {
		if slices.ContainsFunc(at.ranked(), func(c *cell) bool { return slices.Contains(c.values(longestPause), 0) }) {
			return "; a run that never pauses is given the pause threshold, " + object.Nanos(at.variant.floor(longestPause)).String()
		}
	}
	return ""
}

func tradeOff(at *setting) *chart.Figure {
	f := &chart.Figure{Subtitle: basis(at) + floorNote(at)}
	panel := chart.Panel{X: axisOf(sim.Nanos, "longest pause", chart.Auto), Y: throughputAxis, Empty: "no run is ranked"}
	var candidates []chart.Point
	for _, c := range keep(firstFew(at.cells), func(c *cell) bool { return !c.collector.baseline }) {
		if !c.ranked() {
			f.Legend = append(f.Legend, c.absentKey())
			continue
		}
		pause, share := c.estimate(longestPause), c.estimate(throughput)
		point := chart.Point{X: cmp.Or(pause.mean, at.variant.floor(longestPause)), XMargin: pause.margin, Y: share.mean, YMargin: share.margin}
		key := chart.Key{Label: c.label(), Style: c.collector.style}
		if pause.seeds == 0 {
			key.Label += " (no pauses)"
		}
		f.Legend = append(f.Legend, key)
		panel.Layers = append(panel.Layers, chart.Dots{Style: c.collector.style, Points: []chart.Point{point}})
		candidates = append(candidates, point)
	}
	f.Panels = []chart.Panel{panel}
	front := paretoFront(candidates, sim.Lower, sim.Higher)
	if len(front) == 1 && len(candidates) > 1 {
		f.Subtitle += "; the Pareto front is one point"
	}
	addFront(f, candidates, front)
	return f
}
