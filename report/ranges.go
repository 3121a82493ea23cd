package report

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/report/internal/chart"
)

// An axisRange is the ends that a user gave to some axes.
type axisRange struct {
	text, side string // side is x or y
	figure     string // empty for all
	low, high  *float64
	units      []chart.Unit // of the axes that it fits
}

func parseRanges(xs, ys []string) ([]axisRange, error) {
	var ranges []axisRange
	for i, text := range slices.Concat(xs, ys) {
		r := axisRange{text: text, side: "x"}
		if i >= len(xs) {
			r.side = "y"
		}
		if err := r.parse(); err != nil {
			return nil, r.blame(err)
		}
		ranges = append(ranges, r)
	}
	return ranges, nil
}

func (r *axisRange) blame(err error) error {
	return fmt.Errorf("the %s range %q: %w", r.side, r.text, err)
}

func (r *axisRange) parse() error {
	const form = "write [FIGURE=]LOW..HIGH, such as elapsed-by-heap=1x..2x, 0..10ms or ..64MiB"
	ends := r.text
	if figure, rest, named := strings.Cut(r.text, "="); named {
		r.figure, ends = strings.ToLower(strings.TrimSpace(figure)), rest
	}
	low, high, isRange := strings.Cut(ends, "..")
	if !isRange || strings.TrimSpace(low+high) == "" {
		return errors.New(form)
	}
	r.units = []chart.Unit{chart.Plain, chart.Nanos, chart.Bytes, chart.Share, chart.Factor}
	var values [2]*float64
	for i, text := range []string{strings.TrimSpace(low), strings.TrimSpace(high)} {
		if text == "" {
			continue
		}
		value, units := parseEnd(text)
		if units == nil {
			return fmt.Errorf("%q is no number, time, size, share or factor; %s", text, form)
		}
		if values[i] = &value; value != 0 { // 0 is the same in every unit
			r.units = keep(r.units, func(u chart.Unit) bool { return slices.Contains(units, u) })
		}
	}
	switch r.low, r.high = values[0], values[1]; {
	case r.units == nil:
		return errors.New("its ends have different units")
	case r.high != nil && (*r.high == 0 || r.low != nil && *r.high <= *r.low*(1+1e-6)):
		return errors.New("it must go from less to more")
	}
	return nil
}

// parseEnd returns no units for what it cannot read.
func parseEnd(text string) (float64, []chart.Unit) {
	if n, err := strconv.ParseFloat(text, 64); err == nil && (n == 0 || n >= 1e-9 && n < math.MaxInt64) {
		return n, []chart.Unit{chart.Plain, chart.Factor}
	} else if t, err := object.ParseNanos(text); err == nil {
		return float64(t), []chart.Unit{chart.Nanos}
	} else if b, err := object.ParseBytes(text); err == nil {
		return float64(b), []chart.Unit{chart.Bytes}
	} else if share, err := experiment.ParseShare(text); err == nil && strings.HasSuffix(text, "%") && share < 1e9 {
		return share, []chart.Unit{chart.Share}
	} else if heaps, err := experiment.ParseHeaps(text); err == nil && len(heaps) == 1 && heaps[0].Multiple != 0 {
		return heaps[0].Multiple, []chart.Unit{chart.Factor}
	}
	return 0, nil
}

// apply refuses a range that changes nothing, as it is a mistake.
func (r *axisRange) apply(drawings []*drawing) error {
	var kinds []string
	named, fitted := r.figure == "", false
	for _, d := range drawings {
		kind := d.name[strings.LastIndex(d.name, "_")+1:]
		if !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
		if r.figure != "" && r.figure != kind && r.figure != d.name {
			continue
		}
		named = true
		for i := range d.figure.Panels {
			axis := &d.figure.Panels[i].X
			if r.side == "y" {
				axis = &d.figure.Panels[i].Y
			}
			if axis.Rows == nil && axis.Ticks == nil && slices.Contains(r.units, axis.Unit) {
				axis.Low, axis.High, fitted = r.low, r.high, true
				d.figure.Cut = ""
			}
		}
	}
	switch {
	case !named:
		return r.blame(input.Unknown("figure", r.figure, kinds))
	case !fitted:
		return r.blame(fmt.Errorf("no %s axis has that unit", r.side))
	}
	return nil
}
