package report

// The figures in this file draw the curves of one seed of a setting.

import (
	"fmt"
	"math"
	"slices"

	gonumplot "gonum.org/v1/plot"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/report/internal/chart"
	"github.com/gcsim-project/gcsim/sim"
)

var timeAxis = chart.Axis{Label: "time", Unit: chart.Nanos}

// A recording is a run that has curves.
type recording struct {
	*cell
	run *experiment.Run
}

// recordings takes the lowest seed that has curves, the same for all collectors.
func (at *setting) recordings() []recording {
	var all []recording
	for _, c := range firstFew(at.cells) {
		i := slices.IndexFunc(c.runs, func(r *experiment.Run) bool { return r.Series != nil })
		switch {
		case i < 0:
		case len(all) == 0 || c.runs[i].Seed == all[0].run.Seed:
			all = append(all, recording{c, c.runs[i]})
		case c.runs[i].Seed < all[0].run.Seed:
			all = []recording{{c, c.runs[i]}}
		}
	}
	return all
}

func oneSeed(recordings []recording) *chart.Figure {
	return &chart.Figure{Subtitle: fmt.Sprint("seed ", recordings[0].run.Seed)}
}

// endOf is when a run ended, counted from its start as samples and pauses are. Its elapsed time may count from a label.
func endOf(run *experiment.Run) float64 {
	end := elapsed.read(run)
	if samples := run.Series.Samples; len(samples) > 0 {
		end = max(end, float64(samples[len(samples)-1].Time))
	}
	return end
}

// panelEach draws a panel for each collector, on shared axes. A run that stopped early is drawn up to there.
func panelEach(recordings []recording, panel func(recording) chart.Panel) *chart.Figure {
	if len(recordings) == 0 {
		return nil
	}
	f := oneSeed(recordings)
	if f.Shared, f.Columns = true, 3; len(recordings) == 4 {
		f.Columns = 2
	}
	f.Height, f.Timeline = 80, true
	labelled := false
	for _, r := range recordings {
		p := panel(r)
		p.Title, p.Of = r.label(), r.collector.id()
		if r.run.From != "" {
			p.Layers, labelled = append(p.Layers, chart.Rule(endOf(r.run)-elapsed.read(r.run))), true
		}
		f.Panels = append(f.Panels, p)
	}
	if labelled {
		f.Subtitle += "; time counts from the start, and the upright line marks the label"
	}
	latest := func(recordings []recording) float64 {
		return slices.Max(append(each(recordings, func(r recording) float64 { return endOf(r.run) }), 0))
	}
	end, x := latest(recordings), timeAxis
	x.Include = []float64{0, end}
	// A run that thrashed may have taken so long that it would flatten the rest.
	if finish := latest(keep(recordings, func(r recording) bool { return !stopped(r.run) })); finish > 0 && end > 2*finish {
		x.High = new(1.04 * finish)
		f.Cut = "a run that stopped went on past the axis"
	}
	for i := range f.Panels {
		f.Panels[i].X = x
	}
	return f
}

// An overlay is a panel with a line for each collector that finished.
type overlay struct {
	chart.Panel
	points func(*experiment.Run) []chart.Point
}

func overlays(at *setting, none string, panels ...overlay) *chart.Figure {
	recordings := at.recordings()
	if len(recordings) == 0 || len(panels) == 0 {
		return nil
	}
	f := oneSeed(recordings)
	f.Columns = 2
	for i := range panels {
		panels[i].Empty = "no run finished"
	}
	for _, r := range recordings {
		if stopped(r.run) {
			f.Legend = append(f.Legend, r.absentKey())
			continue
		}
		key := chart.Key{Label: r.label() + " (" + none + ")", Style: r.collector.style, Line: true}
		for i := range panels {
			panels[i].Empty = none
			if points := panels[i].points(r.run); len(points) > 0 {
				key.Label = r.label()
				panels[i].Layers = append(panels[i].Layers, chart.Line{Style: r.collector.style, Points: points})
			}
		}
		f.Legend = append(f.Legend, key)
	}
	for _, p := range panels {
		f.Panels = append(f.Panels, p.Panel)
	}
	return f
}

func points[T any, X, Y ~int64 | ~float64](all []T, place func(T) (X, Y)) []chart.Point {
	out := make([]chart.Point, len(all))
	for i, one := range all {
		x, y := place(one)
		out[i] = chart.Point{X: float64(x), Y: float64(y)}
	}
	return out
}

func stems[Y ~int64](at *setting, y chart.Axis, height func(sim.Pause) Y) *chart.Figure {
	f := panelEach(at.recordings(), func(r recording) chart.Panel {
		tips := points(r.run.Series.Pauses, func(p sim.Pause) (object.Nanos, Y) { return p.Start, height(p) })
		return chart.Panel{Y: y, Empty: "no pauses", Layers: []chart.Layer{chart.Stems{Style: r.collector.style, Points: tips}}}
	})
	if slices.ContainsFunc(at.recordings(), func(r recording) bool { return !hasEveryPause(r.run) }) {
		f.Subtitle += "; where pauses are very many, only the longest in each stretch of time"
	}
	return f
}

func pauseTimeline(at *setting) *chart.Figure {
	f := stems(at, axisOf(sim.Nanos, "pause", chart.Auto), func(p sim.Pause) object.Nanos { return p.Duration })
	for i, r := range at.recordings() {
		if longest := r.longestPause(); longest >= 0 {
			p := r.run.Series.Pauses[longest]
			note := fmt.Sprintf("%s, %s", p.Duration, p.Kind)
			f.Panels[i].Layers = slices.Insert(f.Panels[i].Layers, 1, chart.Layer(chart.Callout{X: float64(p.Start), Y: float64(p.Duration), Note: note}))
		}
	}
	return f
}

func freedPerPause(at *setting) *chart.Figure {
	return stems(at, axisOf(sim.Bytes, "freed", chart.FromZero), func(p sim.Pause) object.Bytes { return p.Freed })
}

func heapUse(at *setting) *chart.Figure {
	recordings := at.recordings()
	live, used := chart.Style{Color: chart.RGB(0xd4d4d4), Marker: chart.Square}, chart.Style{Color: chart.RGB(0x333333)}
	// A limit far above what is used would flatten the curves.
	withLimit := slices.ContainsFunc(recordings, func(r recording) bool { return 4*peakHeap.read(r.run) > float64(r.run.HeapBytes) })
	f := panelEach(recordings, func(r recording) chart.Panel {
		samples := r.run.Series.Samples
		p := chart.Panel{Y: axisOf(sim.Bytes, "heap", chart.FromZero), Empty: "no samples", Layers: []chart.Layer{
			chart.Area{Label: "live", Style: live, Points: points(samples, func(s sim.Sample) (object.Nanos, object.Bytes) { return s.Time, s.Live })},
			chart.Line{Label: "in use", Style: chart.Style{Color: r.collector.style.Color}, Points: points(samples, func(s sim.Sample) (object.Nanos, object.Bytes) { return s.Time, s.Used })},
		}}
		if limit := float64(r.run.HeapBytes); withLimit && len(samples) > 0 {
			p.Layers = append(p.Layers, chart.Line{Label: "heap limit", Style: guide, Points: []chart.Point{{Y: limit}, {X: endOf(r.run), Y: limit}}})
		}
		return p
	})
	if f != nil {
		f.Legend = []chart.Key{{Label: "in use, in the collector's colour", Style: used, Line: true}, {Label: "live", Style: live}}
		if withLimit {
			f.Legend = append(f.Legend, chart.Key{Label: "heap limit", Style: guide, Line: true})
		}
	}
	return f
}

func freedSoFar(at *setting) *chart.Figure {
	f := overlays(at, "no samples", overlay{
		chart.Panel{X: timeAxis, Y: axisOf(sim.Bytes, "freed", chart.FromZero)},
		func(run *experiment.Run) []chart.Point {
			return points(run.Series.Samples, func(s sim.Sample) (object.Nanos, object.Bytes) { return s.Time, s.Freed })
		},
	})
	if f == nil {
		return nil
	}
	for _, r := range at.recordings() {
		if x := &f.Panels[0].X; !stopped(r.run) {
			x.Include = []float64{0, slices.Max(append(x.Include, endOf(r.run)))}
		}
	}
	if f.Timeline = true; at.variant.from != "" {
		f.Subtitle += "; this figure covers the whole run"
	}
	return f
}

func pauseDistribution(at *setting) *chart.Figure {
	return overlays(at, "no pauses", overlay{
		chart.Panel{X: axisOf(sim.Nanos, "pause", chart.Log), Y: chart.Axis{Label: "pauses no longer than this", Unit: chart.Share, Most: 1}},
		cumulative,
	})
}

func hasEveryPause(run *experiment.Run) bool {
	return int64(len(run.Series.Pauses)) >= run.Metrics["pauses"].Int()
}

// cumulative takes a step at each pause or, if only some were kept, joins the percentiles.
func cumulative(run *experiment.Run) []chart.Point {
	if !hasEveryPause(run) {
		return points(run.Series.Percentiles, func(p experiment.Percentile) (object.Nanos, float64) { return p.Time, p.Percent / 100 })
	}
	durations := make([]float64, len(run.Series.Pauses))
	for i, p := range run.Series.Pauses {
		durations[i] = float64(p.Duration)
	}
	slices.Sort(durations)
	n := float64(len(durations))
	steps := make([]chart.Point, 0, 2*len(durations))
	for i, d := range durations {
		steps = append(steps, chart.Point{X: d, Y: float64(i) / n}, chart.Point{X: d, Y: float64(i+1) / n})
	}
	return steps
}

// nines spaces percentiles by their count of nines, with the maximum one step past p99.99.
func nines(percent float64) float64 { return min(-math.Log10(1-percent/100), 5) }

var percentileAxis = chart.Axis{Label: "percentile", Include: []float64{0, 5.1}, Ticks: []gonumplot.Tick{
	{Value: nines(50), Label: "50"}, {Value: 1, Label: "90"}, {Value: 2, Label: "99"},
	{Value: 3, Label: "99.9"}, {Value: 4, Label: "99.99"}, {Value: 5, Label: "max"},
}}

func tail(percentiles []experiment.Percentile) []chart.Point {
	return each(percentiles, func(p experiment.Percentile) chart.Point {
		return chart.Point{X: nines(p.Percent), Y: float64(p.Time), Note: fmt.Sprint("percentile ", p.Percent)}
	})
}

func pausePercentiles(at *setting) *chart.Figure {
	return overlays(at, "no pauses", overlay{
		chart.Panel{X: percentileAxis, Y: axisOf(sim.Nanos, "pause", chart.Auto)},
		func(run *experiment.Run) []chart.Point { return tail(run.Series.Percentiles) },
	})
}

func scopeLatency(at *setting) *chart.Figure {
	const mostPanels = 4
	var panels []overlay
	scopes := at.varyingScopes()
	if scopes == nil {
		scopes = at.scopes()
	}
	for _, name := range scopes[:min(len(scopes), mostPanels)] {
		panels = append(panels, overlay{
			chart.Panel{Title: name, X: percentileAxis, Y: axisOf(sim.Nanos, "latency", chart.Auto)},
			func(run *experiment.Run) []chart.Point { return tail(run.Series.Scopes[name]) },
		})
	}
	return overlays(at, "no visits", panels...)
}

func utilization(at *setting) *chart.Figure {
	curve := func(label string, share func(experiment.Utilization) float64) overlay {
		return overlay{
			chart.Panel{X: axisOf(sim.Nanos, "window", chart.Log), Y: chart.Axis{Label: label, Include: []float64{1}, Most: 1}},
			func(run *experiment.Run) []chart.Point {
				return points(run.Series.Utilization, func(u experiment.Utilization) (object.Nanos, float64) { return u.Window, share(u) })
			},
		}
	}
	return overlays(at, "no time passed",
		curve("MMU", func(u experiment.Utilization) float64 { return u.MMU }),
		curve("BMU", func(u experiment.Utilization) float64 { return u.BMU }))
}
