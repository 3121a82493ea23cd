package chart

import (
	"image"
	"image/color"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Box is a filled rectangle: one part of a bar.
type Box struct {
	Color          color.RGBA
	X0, X1, Y0, Y1 float64
}

func (b Box) extend(x, y *extent) {
	x.add(b.X0, b.X1)
	y.add(b.Y0, b.Y1)
}

func (b Box) rectangle(c draw.Canvas, p *plot.Plot) vg.Rectangle {
	x, y := p.Transforms(&c)
	return vg.Rectangle{Min: vg.Point{X: x(b.X0), Y: y(b.Y0)}, Max: vg.Point{X: x(b.X1), Y: y(b.Y1)}}
}

// Plot implements plot.Plotter.
func (b Box) Plot(c draw.Canvas, p *plot.Plot) { fill(c, b.rectangle(c, p).Path(), b.Color) }

// A Raster is an image stretched over a box, whose colour frames it.
type Raster struct {
	Box
	Image *image.Paletted
}

// Plot implements plot.Plotter.
func (r Raster) Plot(c draw.Canvas, p *plot.Plot) {
	c.DrawImage(r.rectangle(c, p), r.Image)
	Style{Color: r.Color}.stroke(c, r.rectangle(c, p).Path(), 0.4)
}

// A Rule is an upright line across the panel, at this X.
type Rule float64

func (r Rule) extend(x, _ *extent) { x.add(float64(r)) }

// Plot implements plot.Plotter.
func (r Rule) Plot(c draw.Canvas, p *plot.Plot) {
	x := c.X(p.X.Norm(float64(r)))
	Style{Color: faintInk}.stroke(c, polyline([]vg.Point{{X: x, Y: c.Min.Y}, {X: x, Y: c.Max.Y}}), 0.6)
}

// Absences marks with crosses, in a strip above the data, each X at which a
// series has no value. Every series gets a row.
type Absences []Series

const absenceRow vg.Length = 5

func (a Absences) extend(x, _ *extent) {
	for _, s := range a {
		s.extend(x, &extent{})
	}
}

// GlyphBoxes implements plot.GlyphBoxer, to make room for the strip.
func (a Absences) GlyphBoxes(*plot.Plot) []plot.GlyphBox {
	if len(a) == 0 {
		return nil
	}
	return []plot.GlyphBox{{X: 0.5, Y: 1, Rectangle: vg.Rectangle{Max: vg.Point{X: 1, Y: absenceRow * vg.Length(len(a)+1)}}}}
}

// Plot implements plot.Plotter.
func (a Absences) Plot(c draw.Canvas, p *plot.Plot) {
	for row, s := range a {
		var points []vg.Point
		for _, at := range s.Points {
			points = append(points, vg.Point{X: c.X(p.X.Norm(at.X)), Y: c.Max.Y + absenceRow*(vg.Length(len(a)-row)+0.3)})
		}
		Style{Color: s.Style.Color, Marker: Cross}.mark(c, points, 0.9*markerSize)
	}
}

// stripes shade every second one of so many rows.
type stripes int

func (s stripes) Plot(c draw.Canvas, p *plot.Plot) {
	for row := 1.0; row < float64(s); row += 2 {
		Box{RGB(0xf4f4f4), p.X.Min, p.X.Max, -row - 0.5, -row + 0.5}.Plot(c, p)
	}
}

// A remark stands in the middle of a panel that has no data.
type remark string

func (r remark) Plot(c draw.Canvas, _ *plot.Plot) {
	c.FillText(centred(textSize, faintInk), c.Center(), string(r))
}
