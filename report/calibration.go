package report

import (
	"slices"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/report/internal/chart"
	"github.com/gcsim-project/gcsim/sim"
)

// A Prediction pairs a simulated time with the one that a real runtime took.
type Prediction struct {
	// Series groups predictions under one colour and name: a workload, say.
	Series              string
	Measured, Predicted object.Nanos
}

// Calibration draws predicted against measured times on equal logarithmic axes.
// The format is that of the path's extension; of options, Width counts.
func Calibration(path, title string, predictions []Prediction, options Options) error {
	shown := keep(predictions, func(p Prediction) bool { return p.Measured > 0 && p.Predicted > 0 })
	f := &chart.Figure{Title: title, Subtitle: count(len(shown), "point"), Height: 250}
	if hidden := len(predictions) - len(shown); hidden > 0 {
		f.Subtitle += "; " + count(hidden, "point") + " of zero time cannot be shown"
	}
	panel := chart.Panel{X: axisOf(sim.Nanos, "measured", chart.Log), Y: axisOf(sim.Nanos, "predicted", chart.Log), Empty: "no points"}
	var series []*collector
	var times []float64
	groups := map[string][]chart.Point{}
	for _, p := range shown {
		if groups[p.Series] == nil {
			series = append(series, &collector{name: p.Series})
		}
		groups[p.Series] = append(groups[p.Series], chart.Point{X: float64(p.Measured), Y: float64(p.Predicted)})
		times = append(times, float64(p.Measured), float64(p.Predicted))
	}
	if len(times) > 0 {
		// The margin has room for the lines at half and double.
		low, high := slices.Min(times)/1.5, slices.Max(times)*1.5
		exact, twofold := chart.Style{Color: guide.Color}, chart.Style{Color: chart.RGB(0xb5b5b5), Dashes: guide.Dashes}
		panel.Layers = []chart.Layer{
			chart.Line{Style: exact, Points: []chart.Point{{X: low, Y: low}, {X: high, Y: high}}},
			chart.Line{Style: twofold, Points: []chart.Point{{X: low, Y: 2 * low}, {X: high / 2, Y: high}}},
			chart.Line{Style: twofold, Points: []chart.Point{{X: 2 * low, Y: low}, {X: high, Y: high / 2}}},
		}
		f.Legend = []chart.Key{{Label: "exact", Style: exact, Line: true}, {Label: "half or double", Style: twofold, Line: true}}
	}
	assignStyles(series)
	for _, s := range series {
		panel.Layers = append(panel.Layers, chart.Dots{Style: s.style, Points: groups[s.name]})
	}
	for _, s := range firstFew(series) {
		f.Legend = append(f.Legend, chart.Key{Label: s.name, Style: s.style})
	}
	f.Panels = []chart.Panel{panel}
	return save(path, f, options)
}
