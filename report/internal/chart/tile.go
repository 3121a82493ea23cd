package chart

import (
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A tile is a panel, ready to draw. It writes its own title and labels, centred
// on the data: gonum/plot takes a label on a logarithmic axis to lie off centre,
// and shrinks the data to make room for it.
type tile struct {
	plot                  *plot.Plot
	title, xLabel, yLabel string
	// before is the room that the axes take to the left of and below the data, and after to the right and above.
	before, after vg.Point
	// data is measured from the figure's top left corner.
	data vg.Rectangle
}

const labelRoom = 1.5 * textSize

// tile prepares a panel whose data will have about this size.
func (panel Panel) tile(x, y extent, size vg.Point, nameRoom vg.Length) *tile {
	p := plot.New()
	p.BackgroundColor = nil
	t := &tile{plot: p, title: panel.Title}
	t.xLabel = panel.X.apply(&p.X, x, int(size.X/30), size.X)
	t.yLabel = panel.Y.apply(&p.Y, y, int(size.Y/15), nameRoom)

	grid := plotter.NewGrid()
	grid.Vertical = draw.LineStyle{Color: gridColor, Width: 0.4}
	grid.Horizontal = grid.Vertical
	if panel.Y.Rows != nil || panel.Y.Ticks != nil {
		grid.Horizontal.Color = nil
	}
	p.Add(stripes(len(panel.Y.Rows)))
	var seenX, seenY extent
	for _, layer := range panel.Layers {
		layer.extend(&seenX, &seenY)
	}
	if seenX.seen && seenY.seen {
		p.Add(grid)
	} else {
		p.Add(remark(panel.Empty))
	}
	for _, layer := range panel.Layers {
		p.Add(layer)
	}
	return t
}

// surround measures the axes, and returns their room with that of the labels.
func (t *tile) surround() (before, after vg.Point) {
	roomy := draw.NewCanvas(nil, 40*vg.Inch, 40*vg.Inch)
	data := t.plot.DataCanvas(roomy)
	t.before, t.after = data.Min, roomy.Max.Sub(data.Max)
	room := func(label string) vg.Length { return labelRoom * vg.Length(min(len(label), 1)) }
	// The last number of an axis may stand out past its end.
	after = vg.Point{X: max(t.after.X, tickSize/2), Y: max(t.after.Y, tickSize/2) + room(t.title)}
	return t.before.Add(vg.Point{X: room(t.yLabel), Y: room(t.xLabel)}), after
}

func (t *tile) draw(data draw.Canvas) {
	c := draw.Crop(data, -t.before.X, t.after.X, -t.before.Y, t.after.Y)
	t.plot.Draw(c)
	middle, style := data.Center(), centred(textSize, ink)
	width := data.Size().X + 2*panelGap
	c.FillText(style, vg.Point{X: middle.X, Y: c.Max.Y + 0.7*labelRoom}, shorten(t.title, width, textSize))
	c.FillText(style, vg.Point{X: middle.X, Y: c.Min.Y - 0.4*labelRoom}, shorten(t.xLabel, width, textSize))
	style.Rotation = math.Pi / 2
	c.FillText(style, vg.Point{X: c.Min.X - 0.75*labelRoom, Y: middle.Y}, shorten(t.yLabel, data.Size().Y+axisRoom, textSize))
}
