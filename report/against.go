package report

import (
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/report/internal/chart"
	"github.com/gcsim-project/gcsim/sim"
)

// A Course is how a run went: the bytes in use, and the pauses' nanoseconds.
type Course struct{ Heap, Pauses []Reading }

// A Reading is a figure at the time when so much had been allocated.
type Reading struct {
	Allocated object.Bytes
	Value     float64
}

// Against draws a replay over the real run that a GC log shows. The format is
// that of the path's extension; of options, Width counts.
func Against(path, title, subtitle string, logged, predicted Course, options Options) error {
	x := axisOf(sim.Bytes, "allocated", chart.FromZero)
	heap := chart.Panel{X: x, Y: axisOf(sim.Bytes, "heap in use", chart.FromZero), Empty: "no collections"}
	pauses := chart.Panel{X: x, Y: axisOf(sim.Nanos, "pause", chart.Log), Empty: "no pauses"}
	f := &chart.Figure{Title: title, Subtitle: subtitle, Columns: 1, Height: 120}
	add := func(name string, course Course, style chart.Style) {
		heap.Layers = append(heap.Layers, chart.Line{Style: chart.Style{Color: style.Color, Dashes: style.Dashes}, Points: pointsOfReadings(course.Heap)})
		pauses.Layers = append(pauses.Layers, chart.Dots{Style: style, Points: pointsOfReadings(course.Pauses)})
		f.Legend = append(f.Legend, chart.Key{Label: name, Style: style, Line: true})
	}
	add("logged", logged, chart.Style{Color: chart.RGB(0x0072b2), Marker: chart.Circle})
	add("predicted", predicted, chart.Style{Color: chart.RGB(0xe69f00), Marker: chart.Square, Hollow: true, Dashes: guide.Dashes})
	f.Panels = []chart.Panel{heap, pauses}
	return save(path, f, options)
}

func pointsOfReadings(readings []Reading) (points []chart.Point) {
	for _, r := range readings {
		points = append(points, chart.Point{X: float64(r.Allocated), Y: r.Value})
	}
	return points
}
