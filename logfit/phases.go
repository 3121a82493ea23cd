package logfit

import (
	"cmp"
	"math"
	"slices"
)

// A phase is a stretch of the program in which it allocates at one rate, and its live bytes move in a straight line.
type phase struct {
	allocates, takes float64
	// survives is the bytes that young collections let the heap grow by.
	survives float64
	live     estimate // at its end
	collects int
}

const (
	maxPhases = 12
	// A phase is split while some point is further than this from its lines, as a share of the curve's whole range.
	tolerance = 0.04
	// rounding is that of the sizes in a log, which is no reason to split.
	rounding = 1 << 20
)

// split parts a history into phases. It cuts where the program asked for a collection, if it seldom
// did, and then again and again at the point where that brings the straight lines nearest to the curves.
func split(points []point) []phase {
	last := len(points) - 1
	peak := slices.MaxFunc(points, func(a, b point) int { return cmp.Compare(a.live.likely, b.live.likely) })
	curves := []curve{
		{func(p point) float64 { return p.time }, points[last].time},
		{func(p point) float64 { return p.survived }, max(points[last].survived, peak.live.likely, rounding/tolerance)},
		{func(p point) float64 { return p.live.likely }, max(2*peak.live.likely, rounding/tolerance)},
	}
	cuts := []int{0, last}
	var asked []int
	for i, p := range points {
		if p.requested && i > 0 {
			asked = append(asked, i)
		}
	}
	if len(asked) <= maxPhases/2 {
		cuts = append(cuts, asked...)
	}
	for slices.Sort(cuts); len(cuts) <= maxPhases; slices.Sort(cuts) {
		at, worst := 0, 0.0
		for i := range cuts[1:] {
			for _, c := range curves {
				if j, weight := c.farthest(points[cuts[i] : cuts[i+1]+1]); weight > worst {
					at, worst = cuts[i]+j, weight
				}
			}
		}
		if worst == 0 {
			break
		}
		cuts = append(cuts, at)
	}
	var phases []phase
	for i, to := range cuts[1:] {
		a, b := points[cuts[i]], points[to]
		ph := phase{allocates: b.allocated - a.allocated, takes: b.time - a.time, survives: max(b.survived-a.survived, 0), live: b.live}
		for _, p := range points[cuts[i]+1 : to+1] {
			if p.requested {
				ph.collects++
			}
		}
		phases = append(phases, ph)
	}
	level(phases, points, cuts)
	return phases
}

// A curve is one figure of a history, against the bytes allocated.
type curve struct {
	of    func(point) float64
	scale float64
}

// off returns how far a point is above the straight line from a to b.
func (c curve) off(p, a, b point) float64 {
	return c.of(p) - c.of(a) - (c.of(b)-c.of(a))*(p.allocated-a.allocated)/max(b.allocated-a.allocated, 1)
}

// farthest finds the point that is farthest from the straight line between the ends, and the area
// that a cut there would add or take away. That is 0 if the line is near enough.
func (c curve) farthest(points []point) (at int, area float64) {
	a, b, farthest := points[0], points[len(points)-1], tolerance*c.scale
	for i, p := range points[:len(points)-1] {
		if off := math.Abs(c.off(p, a, b)); i > 0 && off > farthest {
			at, farthest, area = i, off, off/max(c.scale, 1)*math.Sqrt(b.allocated-a.allocated)
		}
	}
	return at, area
}

// level moves the phases' ends so that the live bytes are right on average, as cuts fall on peaks and troughs.
// The highest stays as high as the history's peak, which decides the smallest heap.
func level(phases []phase, points []point, cuts []int) {
	top, peak := 0, 0.0
	for i := range phases {
		if phases[i].live.likely > phases[top].live.likely {
			top = i
		}
	}
	for _, p := range points {
		peak = max(peak, p.live.likely)
	}
	live := curve{of: func(p point) float64 { return p.live.likely }}
	// above holds how far each phase's points lie above its line, in the mean.
	above := make([]float64, len(phases)+1)
	for i := range phases {
		a, b := points[cuts[i]], points[cuts[i+1]]
		for _, p := range points[cuts[i]+1 : cuts[i+1]+1] {
			above[i] += live.off(p, a, b)
		}
	}
	for i := range phases {
		e := &phases[i].live
		by := (above[i] + above[i+1]) / float64(cuts[min(i+2, len(phases))]-cuts[i])
		if i == top {
			by = max(by, 0)
			e.most = max(e.most, peak)
		}
		*e = estimate{max(e.least+by, 0), max(e.likely+by, 0), max(e.most+by, 0)}
	}
}
