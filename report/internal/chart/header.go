package chart

import (
	"strings"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Key is one entry of a legend.
type Key struct {
	Label string
	Style Style
	// Line draws the style's line through its marker.
	Line bool
}

// A header is the title, subtitle and legend, each placed down from the top left corner.
type header struct {
	items  []item
	height vg.Length
}

type item struct {
	at    vg.Point
	text  string
	style text.Style
	key   *Key
}

const (
	leading = 1.35
	// swatch is the room before a key's label.
	swatch vg.Length = 18
)

func newHeader(f *Figure, width vg.Length) header {
	var h header
	paragraph := func(s string, style text.Style) {
		size := style.Font.Size
		for _, line := range wrap(s, width, size) {
			h.items = append(h.items, item{at: vg.Point{Y: -h.height - size/2}, text: line, style: style})
			h.height += leading * size
		}
	}
	paragraph(f.Title, flushLeft(titleSize, ink))
	paragraph(strings.Trim(f.Subtitle+"; "+f.Cut, "; "), flushLeft(textSize, faintInk))
	h.height += 2
	x := width
	for i, key := range f.Legend {
		label, room := shorten(key.Label, width-swatch, textSize), swatch
		if !key.Line {
			room = 10
		}
		if x+room+widthOf(label, textSize) > width {
			x = 0
			h.height += leading * textSize
		}
		h.items = append(h.items, item{vg.Point{X: x + room, Y: -h.height + textSize/2}, label, flushLeft(textSize, ink), &f.Legend[i]})
		x += room + widthOf(label, textSize) + 7
	}
	h.height += 6
	return h
}

func (h header) draw(c draw.Canvas) {
	for _, it := range h.items {
		at := it.at.Add(vg.Point{X: c.Min.X, Y: c.Max.Y})
		// Centring goes by the ascent alone, which sets the letters low.
		c.FillText(it.style, at.Add(vg.Point{Y: it.style.Font.Size / 5}), it.text)
		switch {
		case it.key == nil:
		case it.key.Line:
			it.key.Style.stroke(c, polyline([]vg.Point{{X: at.X - swatch, Y: at.Y}, {X: at.X - 3, Y: at.Y}}), lineWidth)
			it.key.Style.mark(c, []vg.Point{{X: at.X - swatch/2 - 1.5, Y: at.Y}}, markerSize)
		default:
			it.key.Style.mark(c, []vg.Point{{X: at.X - 6, Y: at.Y}}, 1.25*markerSize)
		}
	}
}
