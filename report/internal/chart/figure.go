// Package chart lays out figures with gonum/plot: a grid of panels under a
// title and a legend, neither of which ever covers data. It knows nothing of
// collectors. Any data gives a figure: none at all, one point, zeros on a
// logarithmic axis, or millions of points, which are thinned to what can be seen.
package chart

import (
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Figure is one picture.
type Figure struct {
	Title, Subtitle string
	// Cut ends the subtitle, to say what the axes' limits leave out.
	Cut    string
	Legend []Key
	Panels []Panel
	// Columns is the most panels in a row; a narrow figure has fewer.
	Columns int
	// Shared gives all panels the same scales, and labels only the outer ones.
	Shared bool
	// Height is that of a panel's data; 0 is in proportion to its width.
	Height vg.Length
	// Timeline marks a figure whose X is the time since the start of a run.
	Timeline bool
}

// A Panel is one pair of axes.
type Panel struct {
	Title  string
	X, Y   Axis
	Layers []Layer
	// Empty is said in place of the data, if there is none.
	Empty string
	// Of names the series that the panel is for, if it is for one.
	Of string
}

// A Layer is something drawn in a panel.
type Layer interface {
	plot.Plotter
	// extend tells the axes of every value that they must hold.
	extend(x, y *extent)
	// data describes the layer for the page.
	data(y Unit) layerData
}

const (
	margin         vg.Length = 5
	panelGap       vg.Length = 8
	narrowestPanel vg.Length = 115
	// axisRoom is about what an axis takes, with its ticks and label.
	axisRoom vg.Length = 34
)

// layout is a figure fitted to a width.
type layout struct {
	width, height vg.Length
	header        header
	tiles         []*tile
}

func (f *Figure) layout(width vg.Length) layout {
	l := layout{width: width, header: newHeader(f, width-2*margin)}
	nameRoom, names, narrowest := 0.4*width, vg.Length(0), narrowestPanel
	for _, panel := range f.Panels {
		for _, name := range panel.Y.Rows {
			names = min(max(names, widthOf(name, tickSize)), nameRoom)
		}
		for _, tick := range panel.X.Ticks {
			narrowest = max(narrowest, axisRoom+vg.Length(len(panel.X.Ticks))*(widthOf(tick.Label, tickSize)+2))
		}
		for _, tick := range panel.Y.Ticks {
			narrowest = max(narrowest, narrowestPanel+min(widthOf(tick.Label, tickSize), nameRoom))
		}
	}
	columns := max(1, min(f.Columns, len(f.Panels), int((width-names)/narrowest)))
	size := vg.Point{X: (width-2*margin)/vg.Length(columns) - axisRoom, Y: f.Height}
	if names > 0 {
		size.X = (width-2*margin-names)/vg.Length(columns) - panelGap
	}
	if size.Y == 0 {
		size.Y = min(max(0.62*size.X, 85), max(150, width/4))
	}
	xs, ys := f.extents()
	for i, panel := range f.Panels {
		t := panel.tile(xs[i], ys[i], size, nameRoom)
		if f.Shared && i+columns < len(f.Panels) {
			t.xLabel = ""
		}
		if f.Shared && i%columns > 0 {
			t.yLabel = ""
		}
		if i%columns > 0 && panel.Y.Rows != nil && slices.Equal(panel.Y.Rows, f.Panels[i-1].Y.Rows) {
			t.plot.Y.Tick.Marker = plot.ConstantTicks{}
		}
		l.tiles = append(l.tiles, t)
	}
	l.place(columns, size.Y)
	return l
}

// place gives all tiles data areas of one size, in line with each other.
// plot.Align cannot: it needs the figure's height first, and measures in equal
// tiles, where a column of long names leaves no room.
func (l *layout) place(columns int, height vg.Length) {
	rows := (len(l.tiles) + columns - 1) / columns
	left, right := make([]vg.Length, columns), make([]vg.Length, columns)
	below, above := make([]vg.Length, rows), make([]vg.Length, rows)
	for i, t := range l.tiles {
		before, after := t.surround()
		row, column := i/columns, i%columns
		left[column], right[column] = max(left[column], before.X), max(right[column], after.X)
		below[row], above[row] = max(below[row], before.Y), max(above[row], after.Y)
	}
	width := l.width - 2*margin + panelGap
	for column := range columns {
		width -= left[column] + right[column] + panelGap
	}
	width = max(width/vg.Length(columns), axisRoom)
	l.height = margin + l.header.height
	for row := range rows {
		x := margin
		l.height += above[row] + height
		for i := row * columns; i < min((row+1)*columns, len(l.tiles)); i++ {
			corner := vg.Point{X: x + left[i%columns], Y: -l.height}
			l.tiles[i].data = vg.Rectangle{Min: corner, Max: corner.Add(vg.Point{X: width, Y: height})}
			x = corner.X + width + right[i%columns] + panelGap
		}
		l.height += below[row] + panelGap
	}
}

func (f *Figure) extents() (xs, ys []extent) {
	xs, ys = make([]extent, len(f.Panels)), make([]extent, len(f.Panels))
	for i, panel := range f.Panels {
		if f.Shared {
			i = 0
		}
		for _, layer := range panel.Layers {
			layer.extend(&xs[i], &ys[i])
		}
	}
	if f.Shared && len(xs) > 0 {
		return slices.Repeat(xs[:1], len(xs)), slices.Repeat(ys[:1], len(ys))
	}
	return xs, ys
}

func (l layout) draw(canvas vg.Canvas) {
	c := draw.NewCanvas(canvas, l.width, l.height)
	c.SetColor(color.White)
	c.Fill(c.Path())
	l.header.draw(draw.Crop(c, margin, -margin, margin, -margin))
	for _, t := range l.tiles {
		t.draw(draw.Canvas{Canvas: canvas, Rectangle: t.data.Add(vg.Point{Y: l.height})})
	}
}
