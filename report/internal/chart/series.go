package chart

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Point is a datum, with half of its interval on each axis, if it has one.
// One whose Y is NaN breaks a line.
type Point struct {
	X, Y, XMargin, YMargin float64
	// Note is what the page says of the point beside its values.
	Note string
}

// A Series is points in one style. Its four forms are layers.
type Series struct {
	// Label, if set, is what the page calls its values, in place of the axis's label.
	Label  string
	Style  Style
	Points []Point
	// Ratios makes intervals on X reach as many times below their point as above.
	Ratios bool
}

func (s Series) lowestX(p Point) float64 {
	if s.Ratios {
		return p.X * p.X / (p.X + p.XMargin)
	}
	return p.X - p.XMargin
}

type (
	// A Line joins points that are in the order of X. If they are many, only a few have markers.
	Line Series
	// Dots are points that are not joined.
	Dots Series
	// Stems rise from the foot of the panel. Of those that would overlap, the tallest is drawn.
	Stems Series
	// An Area is filled from the foot of the panel up to its points.
	Area Series
)

// fewPoints is the most points of a line that all get a marker.
const fewPoints = 16

func (l Line) extend(x, y *extent)  { Series(l).extend(x, y) }
func (d Dots) extend(x, y *extent)  { Series(d).extend(x, y) }
func (s Stems) extend(x, y *extent) { Series(s).extend(x, y) }
func (a Area) extend(x, y *extent)  { Series(a).extend(x, y) }

// extend holds intervals only from half to twice their figure. Wider ones
// would crush the rest, and are drawn as far as the axis goes.
func (s Series) extend(x, y *extent) {
	for _, p := range s.Points {
		x.add(p.X, max(s.lowestX(p), min(p.X, p.X/2)), p.X+min(p.XMargin, math.Abs(p.X)))
		y.add(p.Y, max(p.Y-p.YMargin, min(p.Y, p.Y/2)), p.Y+min(p.YMargin, math.Abs(p.Y)))
	}
}

// stretches returns the unbroken runs of points that the axes can show.
func (s Series) stretches(c draw.Canvas, p *plot.Plot) [][]vg.Point {
	x, y := p.Transforms(&c)
	stretches := [][]vg.Point{nil}
	for _, point := range s.Points {
		last := len(stretches) - 1
		if at := (vg.Point{X: x(point.X), Y: y(point.Y)}); finite(at.X + at.Y) {
			stretches[last] = append(stretches[last], at)
		} else if stretches[last] != nil {
			stretches = append(stretches, nil)
		}
	}
	return stretches
}

func finite(v vg.Length) bool { return !math.IsNaN(float64(v)) && !math.IsInf(float64(v), 0) }

func (s Series) drawIntervals(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	var path vg.Path
	bar := func(from, to, tip vg.Point) {
		if gap := to.Sub(from); gap.X+gap.Y > 2*markerSize {
			for _, ends := range [][]vg.Point{{from, to}, {from.Sub(tip), from.Add(tip)}, {to.Sub(tip), to.Add(tip)}} {
				path = append(path, polyline(ends)...)
			}
		}
	}
	for _, at := range s.Points {
		if at.XMargin+at.YMargin > 0 && c.Contains(vg.Point{X: x(at.X), Y: y(at.Y)}) {
			bar(vg.Point{X: x(max(s.lowestX(at), p.X.Min)), Y: y(at.Y)}, vg.Point{X: x(min(at.X+at.XMargin, p.X.Max)), Y: y(at.Y)}, vg.Point{Y: 1.3})
			bar(vg.Point{X: x(at.X), Y: y(max(at.Y-at.YMargin, p.Y.Min))}, vg.Point{X: x(at.X), Y: y(min(at.Y+at.YMargin, p.Y.Max))}, vg.Point{X: 1.3})
		}
	}
	Style{Color: s.Style.Color}.stroke(c, path, 0.6)
}

// Plot implements plot.Plotter.
func (l Line) Plot(c draw.Canvas, p *plot.Plot) {
	var path vg.Path
	stretches := Series(l).stretches(c, p)
	for _, stretch := range c.ClipLinesXY(stretches...) {
		if len(stretch) > 1 {
			path = append(path, polyline(thin(stretch))...)
		}
	}
	l.Style.stroke(c, path, lineWidth)
	Series(l).drawIntervals(c, p)
	marked := slices.Concat(stretches...)
	if len(marked) <= fewPoints {
		l.Style.pointUp(c, marked)
	} else {
		// Each shape starts elsewhere, so that lines that coincide still show their markers.
		marked = spaced(marked, 60, 9*vg.Length(l.Style.Marker))
	}
	l.Style.mark(c, within(c, marked), 0.9*markerSize)
}

// Plot implements plot.Plotter.
func (d Dots) Plot(c draw.Canvas, p *plot.Plot) {
	Series(d).drawIntervals(c, p)
	seen := map[[2]int]bool{}
	points := slices.DeleteFunc(slices.Concat(Series(d).stretches(c, p)...), func(at vg.Point) bool {
		spot := [2]int{int(at.X), int(at.Y)}
		hidden := seen[spot]
		seen[spot] = true
		return hidden
	})
	d.Style.pointUp(c, points)
	d.Style.mark(c, within(c, points), markerSize)
}

// Plot implements plot.Plotter.
func (s Stems) Plot(c draw.Canvas, p *plot.Plot) {
	tallest := map[int]vg.Point{}
	for _, stretch := range Series(s).stretches(c, p) {
		for _, at := range stretch {
			if other, ok := tallest[int(at.X)]; c.ContainsX(at.X) && (!ok || at.Y > other.Y) {
				tallest[int(at.X)] = at
			}
		}
	}
	var path vg.Path
	var tips []vg.Point
	for _, column := range slices.Sorted(maps.Keys(tallest)) {
		tips = append(tips, tallest[column])
		path = append(path, polyline([]vg.Point{{X: tallest[column].X, Y: c.Min.Y}, clamp(c, tallest[column])})...)
	}
	Style{Color: s.Style.Color}.stroke(c, path, 0.6)
	if vg.Length(len(tips)) < c.Size().X/4 {
		s.Style.mark(c, within(c, tips), 0.75*markerSize)
	}
}

// Plot implements plot.Plotter.
func (a Area) Plot(c draw.Canvas, p *plot.Plot) {
	if top := thin(slices.Concat(Series(a).stretches(c, p)...)); len(top) > 1 {
		path := polyline(c.ClipPolygonXY(append(top, vg.Point{X: top[len(top)-1].X, Y: c.Min.Y}, vg.Point{X: top[0].X, Y: c.Min.Y})))
		if len(path) > 0 {
			path.Close()
		}
		fill(c, path, a.Style.Color)
	}
}
