package chart

import (
	"image"
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Box is a filled rectangle: one part of a bar.
type Box struct {
	Color          color.RGBA
	X0, X1, Y0, Y1 float64
	// Note, if set, is what the page says of the box.
	Note string
}

func (b Box) extend(x, y *extent) {
	x.add(b.X0, b.X1)
	y.add(b.Y0, b.Y1)
}

func (b Box) rectangle(c draw.Canvas, p *plot.Plot) vg.Rectangle {
	x, y := p.Transforms(&c)
	return vg.Rectangle{Min: clamp(c, vg.Point{X: x(b.X0), Y: y(b.Y0)}), Max: clamp(c, vg.Point{X: x(b.X1), Y: y(b.Y1)})}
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
	column := func(x float64) int { return int(math.Round((x - r.X0) / (r.X1 - r.X0) * float64(r.Image.Rect.Dx()))) }
	shown := r.Image.SubImage(image.Rect(column(max(p.X.Min, r.X0)), 0, column(min(p.X.Max, r.X1)), r.Image.Rect.Dy())).(*image.Paletted)
	if shown.Rect = shown.Rect.Sub(shown.Rect.Min); shown.Rect.Empty() {
		return
	}
	c.DrawImage(r.rectangle(c, p), shown)
	Style{Color: r.Color}.stroke(c, r.rectangle(c, p).Path(), 0.4)
}

// A Rule is an upright line across the panel, at this X.
type Rule float64

func (r Rule) extend(x, _ *extent) { x.add(float64(r)) }

// Plot implements plot.Plotter.
func (r Rule) Plot(c draw.Canvas, p *plot.Plot) {
	if x := c.X(p.X.Norm(float64(r))); c.ContainsX(x) {
		Style{Color: faintInk}.stroke(c, polyline([]vg.Point{{X: x, Y: c.Min.Y}, {X: x, Y: c.Max.Y}}), 0.6)
	}
}

// A Callout rings a point, and writes its note on the side that has more room.
type Callout Point

func (Callout) extend(_, _ *extent) {}

// Plot implements plot.Plotter.
func (o Callout) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	at := vg.Point{X: x(o.X), Y: y(o.Y)}
	if !c.Contains(at) {
		return
	}
	Style{Color: ink}.stroke(c, circle(at, 1.5*markerSize), 0.6)
	note := shorten(o.Note, max(at.X-c.Min.X, c.Max.X-at.X)-2*markerSize, tickSize)
	start := vg.Point{X: at.X + 2*markerSize, Y: at.Y + tickSize}
	if at.X > c.Center().X {
		start.X = at.X - 2*markerSize - widthOf(note, tickSize)
	}
	c.FillText(flushLeft(tickSize, ink), start, note)
}

// GlyphBoxes implements plot.GlyphBoxer, to make room for a note above the highest point.
func (Callout) GlyphBoxes(*plot.Plot) []plot.GlyphBox {
	return []plot.GlyphBox{{X: 0.5, Y: 1, Rectangle: vg.Rectangle{Max: vg.Point{X: 1, Y: tickSize}}}}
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
			if x := c.X(p.X.Norm(at.X)); c.ContainsX(x) {
				points = append(points, vg.Point{X: x, Y: c.Max.Y + absenceRow*(vg.Length(len(a)-row)+0.3)})
			}
		}
		Style{Color: s.Style.Color, Marker: Cross}.mark(c, points, 0.9*markerSize)
	}
}

// stripes shade every second one of so many rows.
type stripes int

func (s stripes) Plot(c draw.Canvas, p *plot.Plot) {
	for row := 1.0; row < float64(s); row += 2 {
		Box{Color: RGB(0xf4f4f4), X0: p.X.Min, X1: p.X.Max, Y0: -row - 0.5, Y1: -row + 0.5}.Plot(c, p)
	}
}

// A remark stands in the middle of a panel that has no data.
type remark string

func (r remark) Plot(c draw.Canvas, _ *plot.Plot) {
	c.FillText(centred(textSize, faintInk), c.Center(), string(r))
}
