package chart

import (
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Style tells one series from another, in colour and without it.
type Style struct {
	Color  color.RGBA
	Dashes []vg.Length
	Marker Marker
	Hollow bool
	// Of names the series, so that a reader of the page can hide it. What has no name always shows.
	Of string
}

// All is the name of what holds only while every series shows, such as a Pareto front.
const All = "*"

// A Marker is the shape of a point.
type Marker uint8

// The markers.
const (
	NoMarker Marker = iota
	Circle
	Square
	Triangle
	Diamond
	Wedge // a triangle on its tip
	Cross
)

const (
	lineWidth  vg.Length = 1.1
	markerSize vg.Length = 2.3
)

// RGB makes a colour of 0xRRGGBB.
func RGB(hex uint32) color.RGBA {
	return color.RGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 0xff}
}

// corners are scaled to look equally heavy.
var corners = map[Marker][]vg.Point{
	Square:   {{X: -0.88, Y: -0.88}, {X: 0.88, Y: -0.88}, {X: 0.88, Y: 0.88}, {X: -0.88, Y: 0.88}},
	Triangle: {{X: -1.15, Y: -0.8}, {X: 1.15, Y: -0.8}, {Y: 1.2}},
	Diamond:  {{Y: -1.25}, {X: 1.1}, {Y: 1.25}, {X: -1.1}},
	Wedge:    {{X: 1.15, Y: 0.8}, {X: -1.15, Y: 0.8}, {Y: -1.2}},
}

// mark draws all the markers as one path, which keeps an SVG small.
func (s Style) mark(c draw.Canvas, points []vg.Point, size vg.Length) {
	var path vg.Path
	for _, at := range points {
		switch s.Marker {
		case NoMarker:
		case Circle:
			path = append(path, circle(at, size)...)
		case Cross:
			for _, arm := range []vg.Point{{X: size, Y: size}, {X: size, Y: -size}} {
				path = append(path, polyline([]vg.Point{at.Sub(arm.Scale(0.85)), at.Add(arm.Scale(0.85))})...)
			}
		default:
			var outline []vg.Point
			for _, corner := range corners[s.Marker] {
				outline = append(outline, at.Add(corner.Scale(size)))
			}
			path = append(path, polyline(outline)...)
			path.Close()
		}
	}
	solid := Style{Color: s.Color}
	switch {
	case s.Marker == Cross:
		solid.stroke(c, path, lineWidth)
	case s.Hollow:
		fill(c, path, color.White)
		solid.stroke(c, path, 0.8)
	default:
		fill(c, path, s.Color)
	}
}

// circle uses four curves, as gonum's PDF canvas cannot put several arcs in one path.
func circle(centre vg.Point, radius vg.Length) vg.Path {
	const handle = 4 * (math.Sqrt2 - 1) / 3
	from := vg.Point{X: radius}
	var path vg.Path
	path.Move(centre.Add(from))
	for range 4 {
		to := vg.Point{X: -from.Y, Y: from.X}
		path.CubeTo(centre.Add(from).Add(to.Scale(handle)), centre.Add(to).Add(from.Scale(handle)), centre.Add(to))
		from = to
	}
	path.Close()
	return path
}

func (s Style) stroke(c draw.Canvas, path vg.Path, width vg.Length) {
	if len(path) > 0 {
		c.SetLineStyle(draw.LineStyle{Color: s.Color, Width: width, Dashes: s.Dashes})
		c.Stroke(path)
	}
}

func fill(c draw.Canvas, path vg.Path, with color.Color) {
	if len(path) > 0 {
		c.SetColor(with)
		c.Fill(path)
	}
}

func polyline(points []vg.Point) vg.Path {
	var path vg.Path
	for i, p := range points {
		if i == 0 {
			path.Move(p)
		} else {
			path.Line(p)
		}
	}
	return path
}
