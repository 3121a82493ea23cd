package report

import (
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"

	"github.com/gcsim-project/gcsim/report/internal/chart"
)

// palette holds colours from the sets that Okabe and Ito, and Paul Tol, made for
// colour-blind readers. Each also has its own marker and dashes, for print in
// grey. A stock collector has the same style in every report.
var palette = []struct {
	owner string
	style chart.Style
}{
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

// assignStyles gives a stock collector's style to its plain name or, failing that,
// to its first use with options. The rest take the styles that are left, and
// then the colours again with other markers.
func assignStyles(collectors []*collector) {
	var free []chart.Style
	styled := map[*collector]bool{}
	for _, p := range palette {
		i := slices.IndexFunc(collectors, func(c *collector) bool { return strings.EqualFold(c.name, p.owner) })
		if i < 0 {
			i = slices.IndexFunc(collectors, func(c *collector) bool { return strings.HasPrefix(strings.ToLower(c.name), p.owner+":") })
		}
		if i < 0 {
			free = append(free, p.style)
		} else {
			collectors[i].style, styled[collectors[i]] = p.style, true
		}
	}
	for i, c := range keep(collectors, func(c *collector) bool { return !styled[c] }) {
		if i < len(free) {
			c.style = free[i]
			continue
		}
		n := i - len(free)
		c.style = varied(palette[n%len(palette)].style, 1+n/len(palette))
	}
}

// varied keeps the colour, and gives the nth of ten markers: each shape, filled and hollow.
func varied(style chart.Style, n int) chart.Style {
	const shapes = int(chart.Wedge)
	style.Marker = chart.Circle + chart.Marker((int(style.Marker-chart.Circle)+n)%shapes)
	style.Hollow = style.Hollow != (n%2 == 1)
	return style
}
