package chart

import (
	"bytes"
	"testing"
)

func TestLettersThatAFontLacksAreSpelledOut(t *testing.T) {
	render := func(format, name string) []byte {
		f := &Figure{Title: name, Legend: []Key{{Label: name}}, Panels: []Panel{{Title: name, Y: Axis{Rows: []string{name}}, Layers: []Layer{Dots{Points: []Point{{X: 1}}}}}}}
		data, err := f.Render(format, 300)
		if err != nil || f.Panels[0].Y.Rows[0] != name {
			t.Fatalf("%v, and the row is now %q", err, f.Panels[0].Y.Rows[0])
		}
		return data
	}
	for _, c := range []struct {
		format, name, code string
		spelled            bool
	}{
		{"png", "木", `\u6728`, true}, {"pdf", "木", `\u6728`, true}, {"svg", "木", `\u6728`, false},
		{"png", "я", `\u044f`, false}, {"pdf", "я", `\u044f`, true}, {"pdf", "é", `\u00e9`, false},
	} {
		if same := bytes.Equal(render(c.format, c.name), render(c.format, c.code)); same != c.spelled {
			t.Errorf("%s in a %s is drawn as its code: %v", c.name, c.format, same)
		}
	}
}
