package sim

import "github.com/gcsim-project/gcsim/object"

// A Timeline says how much of any stretch of a run GC work took from the
// program. Inline work is spread evenly between one pause and the next.
type Timeline struct {
	// points gives the time lost so far, at each start and end of a pause. It is linear in between.
	points []point
}

type point struct{ time, lost float64 }

// NewTimeline makes the timeline of a run.
func NewTimeline(r *Result) *Timeline {
	points := make([]point, 1, 2*len(r.Pauses)+2)
	var lost object.Nanos
	for _, p := range r.Pauses {
		lost += p.Inline + p.Duration
		points = append(points, point{float64(p.Start), float64(lost - p.Duration)}, point{float64(p.Start + p.Duration), float64(lost)})
	}
	total := r.Metrics["total_ns"].Int()
	lostInAll := total - r.Metrics["mutator_ns"].Int() - r.Metrics["finalizer_ns"].Int()
	return &Timeline{append(points, point{float64(total), float64(max(lostInAll, int64(lost)))})}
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
	end := t.points[len(t.points)-1].time
	width := min(float64(w), end)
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
		if p.time >= width {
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
