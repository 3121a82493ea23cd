package sim

import (
	"math"
	"slices"

	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

// A Timeline says how much of any stretch of a run GC work took from the program.
type Timeline struct {
	// points gives the time lost so far. It is linear in between.
	points []point
}

type point struct{ time, lost float64 }

// A loss adds up what GC work has taken from a program of several threads.
type loss struct {
	// Of the machine's Delay, paused stopped all threads and inline only one. spread is inline as a share of all.
	paused, inline, spread object.Nanos
}

// by returns the time that the program had lost when the machine's Delay was so much.
// What one of several threads loses counts by its share of those that run side by side, on average.
func (l *loss) by(c *clock, delay machine.Picos) object.Nanos {
	if !c.threaded() {
		return nanos(delay)
	}
	slept := nanos(c.machine.Slept())
	if inline := nanos(delay) - slept - l.paused; inline > l.inline {
		l.spread += object.Nanos(float64(inline-l.inline) * min(float64(c.now())/float64(c.serial()), 1))
		l.inline = inline
	}
	return c.stopped + slept - c.slept + l.spread
}

// A timelineRecorder keeps only the points at which the timeline bends, so its memory follows the pauses and bursts.
type timelineRecorder struct {
	kept   []point
	latest point
	// A line from the last point kept, with a slope from low to high, passes within the tolerance of all seen since.
	low, high float64
}

// timelineTolerance is half a percent of the shortest window that a metric has.
const timelineTolerance = float64(5 * object.Microsecond)

// observe adds a point. Times do not fall.
func (r *timelineRecorder) observe(time, lost object.Nanos) {
	p := point{float64(time), float64(lost)}
	if len(r.kept) == 0 {
		r.latest = p
		r.keep()
	}
	from := r.kept[len(r.kept)-1]
	if p.time <= r.latest.time {
		return
	}
	if slope := (p.lost - from.lost) / (p.time - from.time); slope < r.low || slope > r.high {
		from = r.latest
		r.keep()
	}
	r.latest = p
	r.low = max(r.low, (p.lost-from.lost-timelineTolerance)/(p.time-from.time))
	r.high = min(r.high, (p.lost-from.lost+timelineTolerance)/(p.time-from.time))
}

// keep makes the timeline exact at the latest point.
func (r *timelineRecorder) keep() {
	if n := len(r.kept); n == 0 || r.kept[n-1] != r.latest {
		r.kept = append(r.kept, r.latest)
	}
	r.low, r.high = math.Inf(-1), math.Inf(1)
}

// timeline returns what has been recorded, up to one more point.
func (r timelineRecorder) timeline(time, lost object.Nanos) *Timeline {
	r.kept = slices.Clip(r.kept)
	r.observe(time, lost)
	r.keep()
	return &Timeline{r.kept}
}

// A cursor reads a timeline at times that do not fall.
type cursor struct{ points []point }

func (c *cursor) lostBy(time float64) float64 {
	for len(c.points) > 1 && c.points[1].time <= time {
		c.points = c.points[1:]
	}
	a := c.points[0]
	if len(c.points) == 1 {
		return a.lost
	}
	b := c.points[1]
	return a.lost + float64((b.lost-a.lost)*(time-a.time))/(b.time-a.time)
}

// MMU returns the program's least share of any window of length w. A window
// longer than the run is the whole run.
func (t *Timeline) MMU(w object.Nanos) float64 {
	start, end := t.points[0].time, t.points[len(t.points)-1].time
	width := min(float64(w), end-start)
	if width <= 0 {
		return 1
	}
	// The worst window starts or ends at a point.
	var worst float64
	ahead, behind := cursor{t.points}, cursor{t.points}
	for _, p := range t.points {
		if p.time+width <= end {
			worst = max(worst, ahead.lostBy(p.time+width)-p.lost)
		}
		if p.time-width >= start {
			worst = max(worst, p.lost-behind.lostBy(p.time-width))
		}
	}
	return max(width-worst, 0) / width
}

// BMU returns the least MMU over all windows of w or longer.
func (t *Timeline) BMU(w object.Nanos) float64 {
	// A worse window that is longer runs from one point to another. Dinkelbach's
	// method finds it: take the window that most exceeds the share so far, and repeat.
	for least := t.MMU(w); ; {
		from, to := t.worstAgainst(1-least, float64(w))
		share := (to.time - from.time - (to.lost - from.lost)) / (to.time - from.time)
		if to.time == from.time || share >= least {
			return least
		}
		least = share
	}
}

// worstAgainst finds two points, width or more apart, between which the time lost most exceeds a rate.
func (t *Timeline) worstAgainst(rate, width float64) (from, to point) {
	excess := func(p point) float64 { return p.lost - float64(rate*p.time) }
	var most float64
	lowest, next := t.points[0], 0
	for _, p := range t.points {
		for ; next < len(t.points) && t.points[next].time+width <= p.time; next++ {
			if excess(t.points[next]) < excess(lowest) {
				lowest = t.points[next]
			}
		}
		if gain := excess(p) - excess(lowest); next > 0 && gain > most {
			from, to, most = lowest, p, gain
		}
	}
	return from, to
}
