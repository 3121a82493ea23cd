package chart

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"
	"gonum.org/v1/plot/font"
)

// inFont reports whether a PNG can show a letter.
func inFont(r rune) bool {
	glyph, err := font.DefaultCache.Lookup(face(textSize), textSize).Face.GlyphIndex(nil, r)
	return err == nil && glyph != 0
}

// inPDF reports whether a PDF can, whose font is embedded in Windows-1252.
func inPDF(r rune) bool {
	_, ok := charmap.Windows1252.EncodeRune(r)
	return ok
}

// spelled returns a copy of the figure in which each letter that cannot be shown
// is written as its code, such as \u65e5. Names that differ thus still do.
func (f *Figure) spelled(shown func(rune) bool) *Figure {
	spell := func(text *string) {
		var b strings.Builder
		for _, r := range norm.NFC.String(*text) {
			switch {
			case r < ' ' || shown(r): // shorten spells out control characters
				b.WriteRune(r)
			case r <= 0xffff:
				fmt.Fprintf(&b, `\u%04x`, r)
			default:
				fmt.Fprintf(&b, `\U%08x`, r)
			}
		}
		*text = b.String()
	}
	out := *f
	out.Legend, out.Panels = slices.Clone(f.Legend), slices.Clone(f.Panels)
	spell(&out.Title)
	spell(&out.Subtitle)
	for i := range out.Legend {
		spell(&out.Legend[i].Label)
	}
	for i := range out.Panels {
		panel := &out.Panels[i]
		spell(&panel.Title)
		for _, axis := range []*Axis{&panel.X, &panel.Y} {
			axis.Rows, axis.Ticks = slices.Clone(axis.Rows), slices.Clone(axis.Ticks)
			spell(&axis.Label)
			for j := range axis.Rows {
				spell(&axis.Rows[j])
			}
			for j := range axis.Ticks {
				spell(&axis.Ticks[j].Label)
			}
		}
	}
	return &out
}
