package report

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gcsim-project/gcsim/report/internal/chart"
	"github.com/gcsim-project/gcsim/sim"
)

// A Point is one candidate in a Pareto plot.
type Point struct {
	// Label names it in the legend, if it is on the front. One that starts
	// with a collector and its options is drawn in that collector's style.
	Label string
	X, Y  float64
	// Missed marks a candidate that broke a limit. It is never on the front.
	Missed bool
}

// mostNamed bounds the legend of a long front.
const mostNamed = 10

// Pareto draws points on two metrics, and names those that no other beats on
// both. The format is that of the path's extension; of options, Width counts.
func Pareto(path string, x, y sim.Metric, candidates []Point, options Options) error {
	place := func(p Point) (float64, float64) { return p.X, p.Y }
	met, missed := keep(candidates, func(p Point) bool { return !p.Missed }), keep(candidates, func(p Point) bool { return p.Missed })
	all := points(met, place)
	front := paretoFront(all, x.Better, y.Better)
	f := &chart.Figure{Title: y.Name + " against " + x.Name, Subtitle: count(len(candidates), "candidate")}
	panel := chart.Panel{Empty: "no candidates"}
	panel.X = fittedAxis(x, candidates, func(p Point) float64 { return p.X })
	panel.Y = fittedAxis(y, candidates, func(p Point) float64 { return p.Y })

	named := make([]*collector, min(len(front), mostNamed))
	picked := func(i int) int { return front[i*(len(front)-1)/max(len(named)-1, 1)] }
	for i := range named {
		name, _, _ := strings.Cut(strings.TrimPrefix(met[picked(i)].Label, "-c "), " ")
		named[i] = &collector{name: name}
	}
	assignStyles(named)
	grey := chart.RGB(0xb5b5b5)
	add := func(label string, style chart.Style, points ...chart.Point) {
		if len(points) > 0 {
			f.Legend = append(f.Legend, chart.Key{Label: label, Style: style})
			panel.Layers = append(panel.Layers, chart.Dots{Style: style, Points: points})
		}
	}
	add("misses a limit", chart.Style{Color: grey, Marker: chart.Cross}, points(missed, place)...)
	others := slices.Clone(all)
	for i := range named {
		others = slices.DeleteFunc(others, func(p chart.Point) bool { return p == all[picked(i)] })
	}
	add("others", chart.Style{Color: grey, Marker: chart.Circle}, others...)
	for i, c := range named {
		add(met[picked(i)].Label, c.style, all[picked(i)])
	}
	f.Panels, f.Height = []chart.Panel{panel}, 190
	addFront(f, all, front)
	return save(path, f, options)
}

// fittedAxis is logarithmic only if no candidate is lost by that.
func fittedAxis(m sim.Metric, candidates []Point, value func(Point) float64) chart.Axis {
	axis := axisOf(m.Unit, m.Name, chart.Linear)
	if m.Unit != sim.Ratio && !slices.ContainsFunc(candidates, func(p Point) bool { return value(p) <= 0 }) {
		axis.Scale = chart.Log
	}
	return axis
}

// paretoFront returns the indexes of the points that no other beats, best on
// x first. Of equal points it keeps the first. Where neither direction is better, lower is.
func paretoFront(points []chart.Point, x, y sim.Direction) []int {
	worse := func(better sim.Direction, a, b float64) int {
		return -int(cmp.Or(better, sim.Lower)) * cmp.Compare(a, b)
	}
	order := make([]int, len(points))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(worse(x, points[a].X, points[b].X), worse(y, points[a].Y, points[b].Y))
	})
	var front []int
	for _, i := range order {
		if len(front) == 0 || worse(y, points[i].Y, points[front[len(front)-1]].Y) < 0 {
			front = append(front, i)
		}
	}
	return front
}

// addFront draws the front as steps, under the points of the figure's one panel: what lies between two points was not measured.
func addFront(f *chart.Figure, points []chart.Point, front []int) {
	if len(front) < 2 {
		return
	}
	line := chart.Line{Style: guide}
	for n, i := range front {
		if n > 0 {
			line.Points = append(line.Points, chart.Point{X: points[i].X, Y: points[front[n-1]].Y})
		}
		line.Points = append(line.Points, chart.Point{X: points[i].X, Y: points[i].Y})
	}
	f.Panels[0].Layers = slices.Insert(f.Panels[0].Layers, 0, chart.Layer(line))
	f.Legend = append(f.Legend, chart.Key{Label: "Pareto front", Style: guide, Line: true})
}

// save writes a figure that stands alone.
func save(path string, f *chart.Figure, options Options) error {
	options.Formats = []string{strings.TrimPrefix(filepath.Ext(path), ".")}
	chosen, err := options.parse()
	if err != nil {
		return err
	}
	data, err := f.Render(chosen.formats[0], cmp.Or(chosen.width, 1.5*oneColumn))
	if err != nil {
		return err
	}
	return file{filepath.Base(path), data}.write(filepath.Dir(path))
}
