package chart

// A canvas of gonum's does not clip, so layers keep within an axis's limits themselves.

import (
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

func within(c draw.Canvas, points []vg.Point) []vg.Point {
	return slices.DeleteFunc(slices.Clone(points), func(at vg.Point) bool { return !c.Contains(at) })
}

func clamp(c draw.Canvas, at vg.Point) vg.Point {
	return vg.Point{X: min(max(at.X, c.Min.X), c.Max.X), Y: min(max(at.Y, c.Min.Y), c.Max.Y)}
}

// pointUp draws an arrowhead at the top of the panel for each point above it.
func (s Style) pointUp(c draw.Canvas, points []vg.Point) {
	var path vg.Path
	for _, at := range points {
		if c.ContainsX(at.X) && !c.ContainsY(at.Y) && at.Y > c.Max.Y {
			foot := c.Max.Y - 1.4*markerSize
			path = append(path, polyline([]vg.Point{{X: at.X - markerSize, Y: foot}, {X: at.X, Y: c.Max.Y}, {X: at.X + markerSize, Y: foot}})...)
		}
	}
	Style{Color: s.Color}.stroke(c, path, lineWidth)
}
