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

var throughputAxis = chart.Axis{Label: "throughput", Unit: chart.Share, Scale: chart.Linear, Most: 1}

// overhead is GC time over the program's own time.
func overhead(run *experiment.Run) float64 {
	return gcTime.read(run) / max(run.Metrics["mutator_ns"].Float(), 1)
}

func byHeap(y chart.Axis, read func(*experiment.Run) float64) func(*variant) *chart.Figure {
	return func(v *variant) *chart.Figure {
		if len(v.settings) < 2 || len(rivals(v.settings)) == 0 {
			return nil
		}
		x := chart.Axis{Label: "heap over peak live bytes", Unit: chart.Factor}
		ofMin := v.settings[0].asked().OfMin
		if ofMin {
			x.Label = "heap over the least heap"
		}
		var places []float64
		for _, at := range v.settings {
			if h := at.asked(); h.Multiple != 0 && h.OfMin == ofMin {
				places = append(places, h.Multiple)
			}
		}
		if len(places) < len(v.settings) {
			x, places = axisOf(sim.Bytes, "heap", chart.Linear), nil
			for _, at := range v.settings {
				places = append(places, float64(at.heapBytes()))
			}
		}
		if x.Scale = chart.Linear; slices.Max(places) >= 8*slices.Min(places) {
			x.Scale = chart.Log
		}
		panel := trend(v.settings, places, read)
		panel.X, panel.Y = x, y
		return &chart.Figure{Subtitle: basis(v.settings...), Legend: trendLegend(v.settings), Panels: []chart.Panel{panel}}
	}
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
	panel := chart.Panel{Empty: "no run is ranked"}
	var absences chart.Absences
	for _, by := range rivals(settings) {
		line, absent := chart.Line{Style: by.style}, chart.Series{Style: by.style}
		for i, at := range settings {
			switch c := at.cell(by); {
			case c == nil:
			case c.ranked():
				e := estimateOf(c.sample(read))
				line.Points = append(line.Points, chart.Point{X: places[i], Y: e.mean, YMargin: e.margin})
			default:
				line.Points = append(line.Points, chart.Point{X: places[i], Y: math.NaN()})
				absent.Points = append(absent.Points, chart.Point{X: places[i]})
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
		panel.Y.Rows = append(panel.Y.Rows, c.label())
		if c.finished() {
			panel.Layers = append(panel.Layers, bar(c, -float64(row))...)
		}
	}
	return &chart.Figure{Subtitle: at.seeds(), Panels: []chart.Panel{panel}, Height: max(rowHeight*vg.Length(len(panel.Y.Rows)), 28*vg.Length(min(len(panel.Y.Rows), 4)))}
}

const halfBar = 0.32

func throughputBars(at *setting) *chart.Figure {
	return meanBars(at, chart.Axis{Label: "throughput", Unit: chart.Share, Include: []float64{1}, Most: 1}, throughput)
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
			layers = append(layers, chart.Box{Color: chart.RGB(phaseColors[i%len(phaseColors)]), X0: left, X1: left + time, Y0: y - halfBar, Y1: y + halfBar})
			left, seen[i] = left+time, seen[i] || time > 0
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
			return "; no pause counts as " + object.Nanos(at.variant.floor(longestPause)).String()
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
