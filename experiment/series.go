package experiment

import (
	"math"
	"slices"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

// The points of one curve. Runs are stored with the most, so that a study that
// grows can still use them, and share a fixed total in results.
const (
	mostPoints   = 600
	fewestPoints = 60
	totalPoints  = 60_000
)

var percents = []float64{0, 10, 20, 30, 40, 50, 60, 70, 75, 80, 85, 90, 92.5, 95, 97, 98, 99, 99.5, 99.8, 99.9, 99.95, 99.98, 99.99, 100}

// newSeries reduces a run's curves to a size that does not grow with the run.
func newSeries(r *sim.Result) *Series {
	durations := make([]object.Nanos, len(r.Pauses))
	for i, p := range r.Pauses {
		durations[i] = p.Duration
	}
	slices.Sort(durations)
	s := &Series{Pauses: r.Pauses, Percentiles: percentiles(durations), Utilization: utilization(r), Samples: r.Samples, HeapMap: r.HeapMap}
	for name, latencies := range r.Scopes {
		if s.Scopes == nil {
			s.Scopes = map[string][]Percentile{}
		}
		s.Scopes[name] = percentiles(latencies)
	}
	s.thin(mostPoints)
	return s
}

func percentiles(sorted []object.Nanos) []Percentile {
	points := []Percentile{}
	for _, percent := range percents {
		if len(sorted) > 0 {
			points = append(points, Percentile{percent, sim.Percentile(sorted, percent)})
		}
	}
	return points
}

// utilization samples the windows from 10 µs to the whole run. The longest
// pause is one of them, since the curves leave zero there.
func utilization(r *sim.Result) []Utilization {
	total := object.Nanos(r.Metrics["total_ns"].Int())
	windows := []object.Nanos{total, object.Nanos(r.Metrics["pause_max_ns"].Int())}
	for decade := 10 * object.Microsecond; decade < min(total, math.MaxInt64/100); decade *= 10 {
		for _, tenths := range []object.Nanos{10, 15, 20, 30, 50, 70} {
			windows = append(windows, min(decade/10*tenths, total))
		}
	}
	slices.Sort(windows)
	points := []Utilization{}
	for _, w := range slices.Compact(windows) {
		if w > 0 {
			points = append(points, Utilization{w, r.Timeline.MMU(w), r.Timeline.BMU(w)})
		}
	}
	return points
}

// thin cuts each curve to at most this many points.
func (s *Series) thin(points int) {
	s.Pauses = extremes(s.Pauses, points, func(p sim.Pause) object.Nanos { return p.Start },
		func(a, b sim.Pause) bool { return a.Duration > b.Duration })
	// A peak and a trough from each stretch keep the outline of the saw-tooth.
	s.Samples = extremes(s.Samples, points, func(p sim.Sample) object.Nanos { return p.Time },
		func(a, b sim.Sample) bool { return a.Used > b.Used }, func(a, b sim.Sample) bool { return a.Used < b.Used })
}

// extremes keeps at most limit points: the first, the last, and the winner by
// each of beats within equal stretches of time.
func extremes[P any](points []P, limit int, time func(P) object.Nanos, beats ...func(a, b P) bool) []P {
	if len(points) <= limit {
		return append([]P{}, points...)
	}
	last := len(points) - 1
	origin := time(points[0])
	width := (time(points[last])-origin)/object.Nanos((limit-2)/len(beats)) + 1
	kept := []int{0, last}
	for _, better := range beats {
		stretch := object.Nanos(-1)
		for i, p := range points {
			if s := (time(p) - origin) / width; s != stretch {
				stretch, kept = s, append(kept, i)
			} else if best := &kept[len(kept)-1]; better(p, points[*best]) {
				*best = i
			}
		}
	}
	slices.Sort(kept)
	var thinned []P
	for _, i := range slices.Compact(kept) {
		thinned = append(thinned, points[i])
	}
	return thinned
}
