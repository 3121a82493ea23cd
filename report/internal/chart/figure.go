// Package chart lays out figures with gonum/plot: a grid of panels under a
// title and a legend, neither of which ever covers data. It knows nothing of
// collectors. Any data gives a figure: none at all, one point, zeros on a
// logarithmic axis, or millions of points, which are thinned to what can be seen.
package chart

import (
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Figure is one picture.
type Figure struct {
	Title, Subtitle string
	Legend          []Key
	Panels          []Panel
	// Columns is the most panels in a row; a narrow figure has fewer.
	Columns int
	// Shared gives all panels the same scales, and labels only the outer ones.
	Shared bool
	// Height is that of a panel's data; 0 is in proportion to its width.
	Height vg.Length
}

// A Panel is one pair of axes.
type Panel struct {
	Title  string
	X, Y   Axis
	Layers []Layer
	// Empty is said in place of the data, if there is none.
	Empty string
}

// A Layer is something drawn in a panel.
type Layer interface {
	plot.Plotter
	// extend tells the axes of every value that they must hold.
	extend(x, y *extent)
}

const (
	margin         vg.Length = 5
	panelGap       vg.Length = 11
	narrowestPanel vg.Length = 150
	// axisRoom is about what an axis takes, with its ticks and label.
	axisRoom vg.Length = 34
)

// layout is a figure fitted to a width.
type layout struct {
	width, height vg.Length
	header        header
	plots         [][]*plot.Plot
}

func (f *Figure) layout(width vg.Length) layout {
	l := layout{width: width, header: newHeader(f, width-2*margin)}
	fit := int(width / narrowestPanel)
	if slices.ContainsFunc(f.Panels, func(p Panel) bool { return len(p.Y.Ticks) > 0 }) {
		fit = int(width / narrowestPanel * 0.9)
	}
	columns := max(1, min(f.Columns, len(f.Panels), fit))
	panelWidth := (width-2*margin)/vg.Length(columns) - axisRoom
	height := f.Height
	if height == 0 {
		height = min(max(0.6*panelWidth, 85), max(150, width/4))
	}
	xs, ys := f.extents()
	for i, panel := range f.Panels {
		if i%columns == 0 {
			l.plots = append(l.plots, make([]*plot.Plot, columns))
			l.height += height + axisRoom + panelGap
		}
		p := panel.plot(xs[i], ys[i], panelWidth, height, width/3)
		if f.Shared && i+columns < len(f.Panels) {
			p.X.Label.Text = ""
		}
		if f.Shared && i%columns > 0 {
			p.Y.Label.Text = ""
		}
		if i%columns > 0 && panel.Y.Rows != nil && slices.Equal(panel.Y.Rows, f.Panels[i-1].Y.Rows) {
			p.Y.Tick.Marker = plot.ConstantTicks{}
		}
		l.plots[i/columns][i%columns] = p
	}
	l.height += l.header.height + 2*margin
	return l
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

func (panel Panel) plot(x, y extent, width, height, nameRoom vg.Length) *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	p.TextHandler = lettering
	p.Title.TextStyle = centred(textSize, ink)
	p.Title.TextStyle.YAlign = draw.YTop
	p.Title.Text = shorten(panel.Title, width, textSize)
	p.Title.Padding = 3
	panel.X.apply(&p.X, x, int(width/38), width, width)
	panel.Y.apply(&p.Y, y, int(height/18), height+axisRoom, nameRoom)

	grid := plotter.NewGrid()
	grid.Vertical = draw.LineStyle{Color: gridColor, Width: 0.4}
	grid.Horizontal = grid.Vertical
	if panel.Y.Rows != nil {
		grid.Horizontal.Color = nil
		p.Add(stripes(len(panel.Y.Rows)))
	}
	var seenX, seenY extent
	for _, layer := range panel.Layers {
		layer.extend(&seenX, &seenY)
	}
	if seenX.any && seenY.any {
		p.Add(grid)
	} else {
		p.Add(remark(shorten(panel.Empty, width, textSize)))
	}
	for _, layer := range panel.Layers {
		p.Add(layer)
	}
	return p
}

func (l layout) draw(canvas vg.Canvas) {
	c := draw.NewCanvas(canvas, l.width, l.height)
	c.SetColor(color.White)
	c.Fill(c.Rectangle.Path())
	c = draw.Crop(c, margin, -margin, margin, -margin)
	l.header.draw(c)
	if len(l.plots) == 0 {
		return
	}
	tiles := draw.Tiles{Rows: len(l.plots), Cols: len(l.plots[0]), PadX: panelGap, PadY: panelGap * 0.7, PadTop: l.header.height, PadRight: 2}
	for row, canvases := range plot.Align(l.plots, tiles, c) {
		for column, tile := range canvases {
			if p := l.plots[row][column]; p != nil {
				p.Draw(tile)
			}
		}
	}
}
