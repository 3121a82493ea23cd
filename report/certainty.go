package report

// This file says how large a win is, and how sure.

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

const flipNote = "† The winner would lose if assumed prices were halved or doubled."

// leadOver is how many times better a cell is than one behind it. It is infinite if its own figure is 0.
func (c *cell) leadOver(behind *cell, m measure) float64 {
	a, b := c.estimate(m).mean, behind.estimate(m).mean
	return max(a, b) / min(a, b)
}

// lead is the winner's over the runner-up.
func (r ranking) lead() float64 { return r.cells[0].leadOver(r.cells[1], r.by) }

// narrowOver reports a lead that twice the measured error would undo. The margin is only the median error.
func (c *cell) narrowOver(behind *cell, m measure) bool {
	return c.leadOver(behind, m) < math.Pow(margin(m, c, behind), 2)
}

// assumedTimes gives the mean GC time spent at each price that was not measured, in the order of their names.
func (c *cell) assumedTimes() []float64 {
	prices := c.setting.variant.profile.Prices
	var times []float64
	for _, name := range slices.Sorted(maps.Keys(prices)) {
		if price := prices[name]; !price.Measured {
			times = append(times, price.Nanos*c.mean("work."+name))
		}
	}
	return times
}

func (c *cell) mean(metric string) (mean float64) {
	for _, run := range c.runs {
		mean += run.Metrics[metric].Float() / float64(len(c.runs))
	}
	return mean
}

// exposure gives the time that ranks the cell by a measure, and the share of all GC time that is in it.
// Runs do not count work pause by pause, so that share is taken to have the same mix of work as the whole.
func (c *cell) exposure(m measure) (time, share float64) {
	gc, own := max(c.mean(gcTime.Name), 1), c.mean("mutator_ns")
	time = c.mean(m.Name)
	within := time
	if m.Name == throughput.Name {
		time = own / max(time, 1e-12)
		within = time - own - c.mean(stalls.Name) - c.mean("finalizer_ns")
	}
	return time, min(max(within/gc, 0), 1)
}

// flipsTo reports whether a cell would fall behind another if each assumed price were halved or doubled, as suits the other.
func (c *cell) flipsTo(behind *cell, m measure) bool {
	time, share := c.exposure(m)
	otherTime, otherShare := behind.exposure(m)
	gap := otherTime - time
	for i, assumed := range c.assumed() {
		more := share*assumed - otherShare*behind.assumed()[i]
		gap -= max(more, -more/2)
	}
	return gap < 0
}

// flips reports whether the winner would.
func (r ranking) flips() bool {
	return slices.ContainsFunc(r.cells[1:], func(c *cell) bool { return r.cells[0].flipsTo(c, r.by) })
}

// The words for how sure a win is, surest first.
var sureness = []string{"clear", "narrow", "may flip"}

func (r ranking) sureness() string {
	switch {
	case r.flips():
		return sureness[2]
	case slices.ContainsFunc(r.cells[1:], func(c *cell) bool { return r.cells[0].narrowOver(c, r.by) }):
		return sureness[1]
	}
	return sureness[0]
}

func flipFindings(settings []*setting) []string {
	var wins remarks
	for _, m := range contests {
		for _, at := range settings {
			if r := at.rank(m); r.winner() != nil && r.flips() {
				wins.add(at.name(), r.winner().collector.name+"'s on "+m.title)
			}
		}
	}
	if wins.order == nil {
		return nil
	}
	parts := each(wins.order, func(win string) string {
		if where := wins.names[win]; len(where) > 1 {
			return fmt.Sprintf("%s (in %d settings)", win, len(where))
		} else if len(settings) > 1 {
			return win + " (" + where[0] + ")"
		}
		return win
	})
	return []string{"These wins flip if the assumed prices are halved or doubled: " + list(parts, "and") + "."}
}

// factors writes the range of some factors.
func factors(all []float64) string {
	return strings.Join(slices.Compact([]string{factor(slices.Min(all)), factor(slices.Max(all))}), " to ")
}
