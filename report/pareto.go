package report

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gcsim-project/gcsim/internal/lazy"
	"github.com/gcsim-project/gcsim/report/internal/chart"
	"github.com/gcsim-project/gcsim/sim"
)

// A Point is one candidate in a Pareto plot.
type Point struct {
	// Label names it in the legend, if it is on the front. One that starts
	// with a collector's name is drawn in that collector's colour.
	Label string
	X, Y  float64
	// Missed marks a candidate that broke a limit. It is never on the front.
	Missed bool
}

// mostNamed bounds the legend of a long front.
const mostNamed = 10

var collectorName = lazy.Regexp(`^(?:-c )?([^:, ]*)`)

// Pareto draws points on two metrics, and names those that no other beats on
// both. The format is that of the path's extension; of options, Width counts.
func Pareto(path string, x, y sim.Metric, candidates []Point, options Options) error {
	place := func(p Point) (float64, float64) { return p.X, p.Y }
	met, missed := keep(candidates, func(p Point) bool { return !p.Missed }), keep(candidates, func(p Point) bool { return p.Missed })
	all := points(met, place)
	front := paretoFront(all, x.Better, y.Better)
	f := &chart.Figure{Title: capital(plainName(y)) + " against " + plainName(x), Subtitle: count(len(candidates), "candidate")}
	panel := chart.Panel{Empty: "no candidates"}
	panel.X = fittedAxis(x, candidates, func(p Point) float64 { return p.X })
	panel.Y = fittedAxis(y, candidates, func(p Point) float64 { return p.Y })

	named := make([]Point, min(len(front), mostNamed))
	for i := range named {
		named[i] = met[front[i*(len(front)-1)/max(len(named)-1, 1)]]
	}
	grey := chart.RGB(0xb5b5b5)
	add := func(label string, style chart.Style, points ...chart.Point) {
		if len(points) > 0 {
			f.Legend = append(f.Legend, chart.Key{Label: label, Style: style})
			panel.Layers = append(panel.Layers, chart.Dots{Style: style, Points: points})
		}
	}
	add("misses a limit", chart.Style{Color: grey, Marker: chart.Cross}, points(missed, place)...)
	others := keep(met, func(p Point) bool { return !slices.Contains(named, p) })
	add("others", chart.Style{Color: grey, Marker: chart.Circle}, points(others, place)...)
	for i, style := range stylesOf(named) {
		add(named[i].Label, style, chart.Point{X: named[i].X, Y: named[i].Y})
	}
	f.Panels, f.Height = []chart.Panel{panel}, 190
	addFront(f, all, front)
	return save(path, f, options)
}

// plainName leaves out the unit that ends a metric's name, as an axis picks its own.
func plainName(m sim.Metric) string {
	if i := slices.IndexFunc(contests, func(c measure) bool { return c.Name == m.Name }); i >= 0 {
		return contests[i].title
	}
	return strings.NewReplacer("heap_bytes", "heap size", "work.", "", "phase.", "phase ", "_", " ").Replace(strings.TrimSuffix(m.Name, "_ns"))
}

// stylesOf gives each point its collector's colour, and a marker that no other of that colour has.
func stylesOf(named []Point) []chart.Style {
	var collectors []*collector
	uses := map[string][]int{}
	for i, p := range named {
		name := collectorName().FindStringSubmatch(p.Label)[1]
		if uses[name] == nil {
			collectors = append(collectors, &collector{name: name})
		}
		uses[name] = append(uses[name], i)
	}
	assignStyles(collectors)
	styles := make([]chart.Style, len(named))
	for _, c := range collectors {
		for n, i := range uses[c.name] {
			styles[i] = varied(c.style, n)
		}
	}
	return styles
}

// fittedAxis is logarithmic only if no candidate is lost by that.
func fittedAxis(m sim.Metric, candidates []Point, value func(Point) float64) chart.Axis {
	axis := axisOf(m.Unit, plainName(m), chart.Linear)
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
	line.Style.Of = chart.All
	for n, i := range front {
		if n > 0 {
			line.Points = append(line.Points, chart.Point{X: points[i].X, Y: points[front[n-1]].Y})
		}
		line.Points = append(line.Points, chart.Point{X: points[i].X, Y: points[i].Y})
	}
	f.Panels[0].Layers = slices.Insert(f.Panels[0].Layers, 0, chart.Layer(line))
	f.Legend = append(f.Legend, chart.Key{Label: "Pareto front", Style: line.Style, Line: true})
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
