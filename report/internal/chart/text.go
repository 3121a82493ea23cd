package chart

import (
	"image/color"
	"sort"
	"strings"
	"sync"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gcsim-project/gcsim/internal/texttable"
)

const (
	titleSize vg.Length = 10
	textSize  vg.Length = 8
	tickSize  vg.Length = 7
)

var (
	ink       = RGB(0x1a1a1a)
	faintInk  = RGB(0x666666)
	gridColor = RGB(0xe2e2e2)
)

// measured remembers the size of each text, which gonum/plot asks for many times over.
type measured struct {
	text.Plain
	boxes sync.Map
}

var lettering = &measured{Plain: text.Plain{Fonts: font.DefaultCache}}

func (m *measured) Box(s string, f font.Font) (width, height, depth vg.Length) {
	type key struct {
		text string
		size vg.Length
	}
	box, ok := m.boxes.Load(key{s, f.Size})
	if !ok {
		width, height, depth = m.Plain.Box(s, f)
		box = [3]vg.Length{width, height, depth}
		m.boxes.Store(key{s, f.Size}, box)
	}
	sizes := box.([3]vg.Length)
	return sizes[0], sizes[1], sizes[2]
}

func face(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

func flushLeft(size vg.Length, c color.Color) text.Style {
	return text.Style{Color: c, Font: face(size), YAlign: draw.YCenter, Handler: lettering}
}

func centred(size vg.Length, c color.Color) text.Style {
	style := flushLeft(size, c)
	style.XAlign = draw.XCenter
	return style
}

func widthOf(s string, size vg.Length) vg.Length {
	width, _, _ := lettering.Box(s, face(size))
	return width
}

// shorten makes any text safe to draw, and cuts out its middle if it has no
// room: names that differ mostly do so at an end.
func shorten(s string, room, size vg.Length) string {
	if s = texttable.Clean(s); widthOf(s, size) <= room {
		return s
	}
	runes := []rune(s)
	cut := func(kept int) string { return string(runes[:kept/2]) + "…" + string(runes[len(runes)-(kept+1)/2:]) }
	tooMany := sort.Search(len(runes), func(kept int) bool { return widthOf(cut(kept), size) > room })
	return cut(max(tooMany-1, 0))
}

// wrap breaks a text into at most three lines.
func wrap(s string, room, size vg.Length) []string {
	var lines []string
	for _, word := range strings.Fields(texttable.Clean(s)) {
		if last := len(lines) - 1; last == 2 || last >= 0 && widthOf(lines[last]+" "+word, size) <= room {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	for i := range lines {
		lines[i] = shorten(lines[i], room, size)
	}
	return lines
}
