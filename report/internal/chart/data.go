package chart

// This file writes a figure as JSON, from which the page's script draws it at the reader's width and zoom.

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image/color"
	"image/png"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"

	"github.com/gcsim-project/gcsim/object"
)

type figureData struct {
	Title    string      `json:"title"`
	Subtitle string      `json:"subtitle"`
	Cut      string      `json:"cut,omitempty"`
	Legend   []keyData   `json:"legend,omitempty"`
	Panels   []panelData `json:"panels"`
	Columns  int         `json:"columns,omitempty"`
	Height   vg.Length   `json:"height,omitempty"`
	Shared   bool        `json:"shared,omitempty"`
	Timeline bool        `json:"timeline,omitempty"`
}

type keyData struct {
	Label string `json:"label"`
	Style Style  `json:"style"`
	Line  bool   `json:"line,omitempty"`
}

type panelData struct {
	Title  string      `json:"title,omitempty"`
	Empty  string      `json:"empty"`
	Of     string      `json:"of,omitempty"`
	X      axisData    `json:"x"`
	Y      axisData    `json:"y"`
	Layers []layerData `json:"layers"`
}

type axisData struct {
	Label   string      `json:"label"`
	Unit    string      `json:"unit"`
	Scale   string      `json:"scale"`
	Include []float64   `json:"include,omitempty"`
	Most    float64     `json:"most,omitempty"`
	Rows    []string    `json:"rows,omitempty"`
	RowsOf  []string    `json:"rowsOf,omitempty"`
	Low     *float64    `json:"low,omitempty"`
	High    *float64    `json:"high,omitempty"`
	Ticks   []plot.Tick `json:"ticks,omitempty"`
}

// layerData holds points in columns, which compress far better than rows.
type layerData struct {
	Kind   string      `json:"kind"`
	Label  string      `json:"label,omitempty"`
	Style  Style       `json:"style"`
	X      numbers     `json:"-"`
	Y      numbers     `json:"-"`
	Places [2]int      `json:"places"` // of X and Y in Data.Columns
	DX     numbers     `json:"dx,omitempty"`
	DY     numbers     `json:"dy,omitempty"`
	Notes  []string    `json:"notes,omitempty"`
	Ratios bool        `json:"ratios,omitempty"`
	PNG    []byte      `json:"png,omitempty"`
	Rows   []layerData `json:"rows,omitzero"`
}

// Data is some figures, ready to be written as JSON.
type Data struct {
	Figures []figureData `json:"figures"`
	// Columns holds each list of coordinates once, as figures of one run share their times.
	Columns []json.RawMessage `json:"columns"`
	places  map[string]int
}

// Add appends a figure.
func (d *Data) Add(f *Figure) {
	figure := figureData{Title: f.Title, Subtitle: f.Subtitle, Cut: f.Cut, Panels: []panelData{}, Columns: f.Columns, Height: f.Height, Shared: f.Shared, Timeline: f.Timeline}
	for _, key := range f.Legend {
		figure.Legend = append(figure.Legend, keyData(key))
	}
	for _, p := range f.Panels {
		panel := panelData{p.Title, p.Empty, p.Of, p.X.data(), p.Y.data(), []layerData{}}
		for _, layer := range p.Layers {
			panel.Layers = append(panel.Layers, d.pooled(layer.data(p.Y.Unit)))
		}
		figure.Panels = append(figure.Panels, panel)
	}
	d.Figures = append(d.Figures, figure)
}

func (d *Data) pooled(layer layerData) layerData {
	place := func(column numbers) int {
		text, _ := column.MarshalJSON() // it cannot fail
		if d.places == nil {
			d.places = map[string]int{}
		}
		if _, known := d.places[string(text)]; !known {
			d.places[string(text)], d.Columns = len(d.Columns), append(d.Columns, text)
		}
		return d.places[string(text)]
	}
	layer.Places = [2]int{place(layer.X), place(layer.Y)}
	for i, row := range layer.Rows {
		layer.Rows[i] = d.pooled(row)
	}
	return layer
}

func (a Axis) data() axisData {
	unit := [...]string{Plain: "plain", Nanos: "nanos", Bytes: "bytes", Share: "share", Factor: "factor"}[a.Unit]
	scale := [...]string{FromZero: "zero", Linear: "linear", Log: "log", Auto: "auto"}[a.Scale]
	return axisData{a.Label, unit, scale, a.Include, a.Most, a.Rows, a.RowsOf, a.Low, a.High, a.Ticks}
}

// MarshalJSON implements json.Marshaler.
func (s Style) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Color  string      `json:"color"`
		Dashes []vg.Length `json:"dashes,omitempty"`
		Marker string      `json:"marker,omitempty"`
		Hollow bool        `json:"hollow,omitempty"`
		Of     string      `json:"of,omitempty"`
	}{
		Hex(s.Color), s.Dashes,
		[...]string{Circle: "circle", Square: "square", Triangle: "triangle", Diamond: "diamond", Wedge: "wedge", Cross: "cross"}[s.Marker],
		s.Hollow, s.Of,
	})
}

// Hex writes a colour as CSS does.
func Hex(c color.RGBA) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }

func (l Line) data(y Unit) layerData  { return Series(l).columns("line", y) }
func (d Dots) data(y Unit) layerData  { return Series(d).columns("dots", y) }
func (s Stems) data(y Unit) layerData { return Series(s).columns("stems", y) }
func (a Area) data(y Unit) layerData  { return Series(a).columns("area", y) }

func (r Rule) data(Unit) layerData {
	return layerData{Kind: "rule", X: numbers{float64(r)}}
}

func (o Callout) data(y Unit) layerData {
	return Series{Points: []Point{Point(o)}}.columns("callout", y)
}

func (b Box) data(Unit) layerData {
	return layerData{Kind: "box", Style: Style{Color: b.Color}, X: numbers{b.X0, b.X1}, Y: numbers{b.Y0, b.Y1}, Notes: []string{b.Note}}
}

func (r Raster) data(y Unit) layerData {
	d := r.Box.data(y)
	var encoded bytes.Buffer
	_ = png.Encode(&encoded, r.Image) // it fails only for an empty image, which then is not shown
	d.Kind, d.PNG = "raster", encoded.Bytes()
	return d
}

func (a Absences) data(y Unit) layerData {
	d := layerData{Kind: "absences", Rows: []layerData{}}
	for _, s := range a {
		d.Rows = append(d.Rows, s.columns("dots", y))
	}
	return d
}

func (s Series) columns(kind string, y Unit) layerData {
	d := layerData{Kind: kind, Label: s.Label, Style: s.Style, Ratios: s.Ratios}
	for _, p := range s.Points {
		if len(s.Points) > fewPoints {
			p.Y = y.briefest(p.Y)
		}
		d.X, d.Y, d.DX, d.DY = append(d.X, p.X), append(d.Y, p.Y), append(d.DX, p.XMargin), append(d.DY, p.YMargin)
		d.Notes = append(d.Notes, p.Note)
	}
	d.DX, d.DY, d.Notes = unlessZero(d.DX), unlessZero(d.DY), unlessZero(d.Notes)
	return d
}

func unlessZero[S ~[]T, T comparable](column S) S {
	var zero T
	if slices.ContainsFunc(column, func(v T) bool { return v != zero }) {
		return column
	}
	return nil
}

// briefest rounds a point of a long curve to as few digits as still read the same. That halves a large page.
func (u Unit) briefest(v float64) float64 {
	read := func(v float64) string { return object.Nanos(v).String() }
	switch u {
	case Nanos:
	case Bytes:
		read = func(v float64) string { return object.Bytes(v).String() }
	default:
		read = func(v float64) string { return strconv.FormatFloat(v, 'f', 5, 64) }
	}
	for digits, want := 3, read(v); digits < 8; digits++ {
		if brief, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'e', digits-1, 64), 64); read(brief) == want {
			return brief
		}
	}
	return v
}

// numbers have null for a gap.
type numbers []float64

func (n numbers) MarshalJSON() ([]byte, error) {
	out := []byte{'['}
	for i, v := range n {
		if i > 0 {
			out = append(out, ',')
		}
		switch {
		case math.IsNaN(v) || math.IsInf(v, 0):
			out = append(out, "null"...)
		case v == math.Trunc(v):
			out = strconv.AppendFloat(out, v, 'f', -1, 64)
		default:
			out = strconv.AppendFloat(out, v, 'g', 9, 64)
		}
	}
	return append(out, ']'), nil
}
