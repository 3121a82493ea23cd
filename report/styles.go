package report

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot/vg"

	"github.com/gcsim-project/gcsim/report/internal/chart"
)

type owned struct {
	owner string
	style chart.Style
}

// palette holds colours from the sets that Okabe and Ito, and Paul Tol, made for
// colour-blind readers. Each also has its own marker and dashes, for print in
// grey. A stock collector has the same style in every report.
var palette = []owned{
	{"marksweep", chart.Style{Color: chart.RGB(0x0072b2), Marker: chart.Circle}},
	{"copying", chart.Style{Color: chart.RGB(0xe69f00), Marker: chart.Square, Dashes: []vg.Length{5, 1.5}}},
	{"generational", chart.Style{Color: chart.RGB(0x009e73), Marker: chart.Triangle}},
	{"refcount", chart.Style{Color: chart.RGB(0xcc79a7), Marker: chart.Diamond, Dashes: []vg.Length{2.5, 1.5}}},
	{"markcompact", chart.Style{Color: chart.RGB(0xd55e00), Marker: chart.Wedge, Dashes: []vg.Length{6, 1.5, 1.2, 1.5}}},
	{"immix", chart.Style{Color: chart.RGB(0x56b4e9), Marker: chart.Square, Hollow: true}},
	{"concurrent", chart.Style{Color: chart.RGB(0x332288), Marker: chart.Triangle, Hollow: true, Dashes: []vg.Length{5, 1.5}}},
	{"regional", chart.Style{Color: chart.RGB(0x882255), Marker: chart.Circle, Hollow: true}},
	{"serial", chart.Style{Color: chart.RGB(0x999933), Marker: chart.Diamond, Hollow: true, Dashes: []vg.Length{2.5, 1.5}}},
	{"parallel", chart.Style{Color: chart.RGB(0x664411), Marker: chart.Wedge, Hollow: true, Dashes: []vg.Length{6, 1.5, 1.2, 1.5}}},
	{"g1", chart.Style{Color: chart.RGB(0xaa4499), Marker: chart.Square, Dashes: []vg.Length{2.5, 1.5}}},
	{"go", chart.Style{Color: chart.RGB(0x44aa99), Marker: chart.Circle, Dashes: []vg.Length{6, 1.5, 1.2, 1.5}}},
	{"lxr", chart.Style{Color: chart.RGB(0x117733), Marker: chart.Diamond, Dashes: []vg.Length{5, 1.5}}},
	{"shenandoah", chart.Style{Color: chart.RGB(0xcc6677), Marker: chart.Triangle, Dashes: []vg.Length{2.5, 1.5}}},
	{"zgc", chart.Style{Color: chart.RGB(0x6699cc), Marker: chart.Wedge, Hollow: true}},
	{"nogc", chart.Style{Color: chart.RGB(0x999999), Marker: chart.Wedge, Dashes: []vg.Length{1.2, 1.5}}},
	{"ideal", chart.Style{Color: chart.RGB(0x000000), Marker: chart.Diamond, Dashes: []vg.Length{1.2, 1.5}}},
}

// guide is for lines and points that belong to no collector.
var guide = chart.Style{Color: chart.RGB(0x777777), Dashes: []vg.Length{3, 2}}

// spare colours are for collectors that are not stock. No stock one has them.
var spare = []uint32{0xee3377, 0x33bbee, 0xee7733, 0x225555, 0xbbaa00, 0x7744dd, 0x66aa22, 0x994455, 0x445566}

// assignStyles gives a stock collector's style to its plain name or, failing that, to its first use with
// options. Its other variants get shades of its colour, with other markers and dashes.
func assignStyles(collectors []*collector) {
	families := map[string][]*collector{}
	var order []string
	for _, c := range collectors {
		family, _, hasOptions := strings.Cut(strings.ToLower(cmp.Or(c.spec, c.name)), ":")
		if families[family] == nil {
			order = append(order, family)
		}
		place := 0
		if hasOptions {
			place = len(families[family])
		}
		families[family] = slices.Insert(families[family], place, c)
	}
	strangers := 0
	for _, family := range order {
		style := palette[strangers%len(palette)].style
		if i := slices.IndexFunc(palette, func(p owned) bool { return p.owner == family }); i >= 0 {
			style = palette[i].style
		} else {
			style.Color = chart.RGB(spare[strangers%len(spare)])
			strangers++
		}
		for n, c := range families[family] {
			c.style = shaded(varied(style, n), n)
			c.style.Of = c.id()
		}
	}
}

// id names the collector within the page.
func (c *collector) id() string { return strconv.Itoa(c.index) }

// shaded gives the nth of a family its colour, darker or lighter, and its dashes.
func shaded(style chart.Style, n int) chart.Style {
	if n == 0 {
		return style
	}
	shades := []float64{-0.4, 0.35, -0.2, 0.18, -0.58, 0.5, 0.08}
	by := shades[(n-1)%len(shades)]
	for _, part := range []*uint8{&style.Color.R, &style.Color.G, &style.Color.B} {
		*part = uint8(float64(*part)*(1-math.Abs(by)) + 255*max(by, 0))
	}
	style.Dashes = [][]vg.Length{{3.5, 1.2}, {1.2, 1.2}, {8, 2}}[(n-1)%3]
	return style
}

// varied keeps the colour, and gives the nth of ten markers: each shape, filled and hollow.
func varied(style chart.Style, n int) chart.Style {
	const shapes = int(chart.Wedge)
	style.Marker = chart.Circle + chart.Marker((int(style.Marker-chart.Circle)+n)%shapes)
	style.Hollow = style.Hollow != (n%2 == 1)
	return style
}
