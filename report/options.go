package report

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"

	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/report/internal/chart"
)

// Options say what Write puts in its folder. The zero value gives report.html and SVG plots.
type Options struct {
	// Formats lists the formats of the files in plots/, from Formats.
	Formats []string
	// Width is the width of those figures, such as 8.5cm, 85mm, 3.3in or 240pt.
	// Their text keeps its size, so that they go into a paper unscaled. By default
	// a figure is one or both columns of a two-column paper wide: 3.5in or 7in.
	Width string
	// Plots lists metrics that get a figure of their own, as a plug-in's counters do unasked.
	Plots []string
	// Exports lists further files to write, from Exports.
	Exports []string
	// XRanges and YRanges set the ends of axes, each as [FIGURE=]LOW..HIGH. One applies to every axis
	// of its unit, in the figures of that name or else in all. An end that is left out fits the data.
	XRanges, YRanges []string
	// NoTitles leaves titles and subtitles out of the files in plots/, as a paper has captions.
	NoTitles bool
	// Inputs lists the files that the runs name, workloads first, so that the page's commands work from any folder.
	Inputs []Input
	// Jobs is how many figures are drawn at once; 0 is one for each core.
	Jobs int
}

const (
	leastWidth = 2 * vg.Inch
	mostWidth  = 20 * vg.Inch
)

// Formats lists the formats that figures are drawn in.
func Formats() []string { return chart.Formats() }

// Exports lists the names of the files that Write can add.
func Exports() []string {
	var names []string
	for _, e := range exports {
		names = append(names, e.name)
	}
	return names
}

// Files names what Write puts beside plots/.
func (o Options) Files() []string {
	chosen, _ := choose("export", o.Exports, Exports())
	names := []string{pageName}
	for _, e := range exports {
		if slices.Contains(chosen, e.name) {
			names = append(names, e.file)
		}
	}
	return names
}

// Check refuses options that Write would refuse, so that a caller can learn of it before any run.
func (o Options) Check() error {
	_, err := o.parse()
	return err
}

type choices struct {
	formats, exports []string
	width            vg.Length // 0 leaves it to each figure
	jobs             int
	ranges           []axisRange
	noTitles         bool
}

func (o Options) parse() (c choices, err error) {
	c = choices{jobs: runtime.GOMAXPROCS(0), noTitles: o.NoTitles}
	if c.ranges, err = parseRanges(o.XRanges, o.YRanges); err != nil {
		return c, err
	}
	if o.Jobs > 0 {
		c.jobs = o.Jobs
	}
	if c.formats, err = choose("plot format", o.Formats, Formats()); err != nil {
		return c, err
	}
	if len(c.formats) == 0 {
		c.formats = Formats()[:1]
	}
	if c.exports, err = choose("export", o.Exports, Exports()); err != nil || o.Width == "" {
		return c, err
	}
	c.width, err = font.ParseLength(strings.ToLower(strings.Join(strings.Fields(o.Width), "")))
	if err != nil || !(c.width >= leastWidth && c.width <= mostWidth) {
		return c, fmt.Errorf("%q is not a figure width from 2in to 20in (write 8.5cm, 85mm, 3.3in or 240pt)", o.Width)
	}
	return c, nil
}

// choose returns the known names that were asked for, once each and in their own order.
func choose(what string, asked, known []string) ([]string, error) {
	var chosen []string
	for _, name := range asked {
		word := strings.ToLower(strings.TrimSpace(name))
		if !slices.Contains(known, word) {
			return nil, input.Unknown(what, name, known)
		}
		chosen = append(chosen, word)
	}
	return keep(known, func(name string) bool { return slices.Contains(chosen, name) }), nil
}
