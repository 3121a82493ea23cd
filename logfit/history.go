package logfit

import (
	"cmp"
	"math"
	"slices"

	"github.com/gcsim-project/gcsim/gclog"
)

// A point is what is known of the program when a collection ends. Sizes are in bytes, and times in nanoseconds.
type point struct {
	// allocated, time and survived are sums since the start. The time leaves out the pauses, and
	// survived is what young collections have let the heap grow by.
	allocated, time, survived float64
	// used bounds the live bytes from above.
	used float64
	live estimate
	// measured says that the collector found the live bytes here.
	measured  bool
	requested bool
	marks     bool // G1 started a cycle
}

// An estimate is a best guess, between the least and the most that the log leaves plausible.
type estimate struct{ least, likely, most float64 }

// leaning moves from the best guess to one end: -1 is the least, and 1 the most.
func (e estimate) leaning(by float64) float64 {
	return e.likely + max(by, 0)*(e.most-e.likely) + min(by, 0)*(e.likely-e.least)
}

// untimedPace is the nanoseconds for each byte that are assumed of a log without times.
const untimedPace = 1

// generational reports whether the log shows what survives a young collection.
func generational(l *gclog.Log) bool {
	return l.Collector != "go" && l.Collector != "shenandoah" && l.Collector != "zgc"
}

// history returns a point for the start, for each collection, and for the end.
func history(l *gclog.Log) []point {
	points := []point{{measured: true}}
	paused, pauses := 0.0, l.Pauses
	var s survival
	for i, c := range l.Collections {
		for ; len(pauses) > 0 && pauses[0].Start < c.Time; pauses = pauses[1:] {
			paused += float64(pauses[0].Duration)
		}
		if c.Kind == gclog.Concurrent && generational(l) {
			s.used -= float64(c.Before - c.After)
			continue
		}
		last := points[len(points)-1]
		p := point{allocated: float64(c.Allocated), time: max(float64(c.Time)-paused, last.time), used: float64(c.After), marks: c.Marks}
		p.survived = s.after(l, c, p.allocated-last.allocated, i > 0 || l.Whole)
		if c.Kind != gclog.Young && c.Kind != gclog.Mixed {
			p.measured, p.live, p.requested = true, found(l, c), c.Requested()
		}
		points = append(points, p)
	}
	if !l.Whole {
		points = points[1:]
	}
	if l.Collector == "g1" {
		measureCycles(l, points)
	}
	points = append(points, end(l, points))
	if !l.Timed {
		for i := range points {
			points[i].time = points[i].allocated * untimedPace
		}
	}
	return points
}

// A survival sums what young collections keep: all that they promoted, and what is in the survivor space.
type survival struct {
	promoted, used float64
	// kept and allocated decay, and give the recent share of allocation that was promoted.
	kept, allocated float64
}

// after returns the sum after a collection that followed so much allocation. Only a young one shows what
// it promoted, and only if its start was seen. Any other is taken to keep as much as those before it.
func (s *survival) after(l *gclog.Log, c gclog.Collection, allocated float64, seen bool) float64 {
	promoted := s.kept / max(s.allocated, 1) * allocated
	if c.Kind == gclog.Young && seen {
		if promoted = float64(c.After) - s.used; c.Generations != nil {
			// Beyond the log's rounding, the old generation grows in other ways too, as by humongous objects.
			const slack = 0.05
			otherwise := promoted - survivors(l, c) - slack*float64(c.Capacity)
			promoted = max(float64(c.Generations.OldAfter-c.Generations.OldBefore), otherwise)
		}
		const decay = 0.8
		s.kept, s.allocated = decay*s.kept+promoted, decay*s.allocated+allocated
	}
	s.promoted, s.used = s.promoted+promoted, float64(c.After)
	return s.promoted + survivors(l, c)
}

// survivors returns what a collection left in the survivor space, or 0 if the log does not say.
// G1 counts whole regions, of which the last and the threads' copying buffers are partly empty.
func survivors(l *gclog.Log, c gclog.Collection) float64 {
	if c.Generations == nil {
		return 0
	}
	if l.Collector == "g1" {
		return 0.9 * float64(max(c.Generations.Survivors-l.Region, 0))
	}
	return float64(c.Generations.Survivors)
}

// found reads the live bytes off a collection of the whole heap.
func found(l *gclog.Log, c gclog.Collection) estimate {
	after, marked := float64(c.After), float64(c.After-c.Born)
	switch {
	case c.Kind == gclog.Full:
		return estimate{after, after, after}
	case l.Collector == "go":
		return estimate{marked, (marked + after) / 2, after}
	}
	// Shenandoah and ZGC leave alone what is up to a quarter garbage, and cannot always take the rest.
	return estimate{marked / 2, marked * 0.85, after}
}

// measureCycles takes the live bytes from G1's cycles: the lowest that the heap falls after
// one, less what was promoted meanwhile, and the garbage that mixed collections leave.
func measureCycles(l *gclog.Log, points []point) {
	const waste = 0.04
	var remarks []gclog.Collection
	for _, c := range l.Collections {
		if c.Kind == gclog.Concurrent {
			remarks = append(remarks, c)
		}
	}
	after := func(c gclog.Collection) int { return index(points, float64(c.Allocated)+1) }
	for i, c := range remarks {
		from, to := after(c), len(points)
		if i+1 < len(remarks) {
			to = after(remarks[i+1])
		}
		const longestMixed = 10
		if to = min(to, from+longestMixed); from < 2 || to-from < 2 || slices.ContainsFunc(points[from:to], func(p point) bool { return p.measured }) {
			continue
		}
		lowest := from
		for j := from; j < to; j++ {
			if points[j].used-points[j].survived < points[lowest].used-points[lowest].survived-waste*float64(c.Capacity)/8 {
				lowest = j
			}
		}
		start := from - 1
		for start > 0 && !points[start].marks {
			start--
		}
		p := &points[lowest]
		marked := max(p.used-max(p.survived-points[start].survived, 0), p.used/4)
		likely := max(marked-waste*float64(c.Capacity), marked/2)
		p = &points[start]
		p.measured, p.live = true, within(estimate{0.6 * likely, likely, 1.15 * marked}, p.used)
	}
}

// end is the program's exit. Where the log does not show it, it is taken to come half-way to the next collection.
func end(l *gclog.Log, points []point) point {
	p := points[len(points)-1]
	before := points[max(len(points)-2, 0)]
	span := max(p.allocated-before.allocated, 1)
	more, time := span/2, (p.time-before.time)/2
	if l.Ended {
		total, _ := l.PauseTotal()
		more, time = float64(l.Allocated)-p.allocated, max(float64(l.Elapsed-total)-p.time, 0)
	}
	p.survived += (p.survived - before.survived) * min(more/span, 1)
	p.allocated, p.time, p.measured, p.requested = p.allocated+more, p.time+time, false, false
	return p
}

// borrow adds to a history what another run of the program shows of the live bytes. The clock of
// allocation is the same in both, whatever their heaps.
func borrow(points, other []point) {
	for _, o := range other {
		i := index(points, o.allocated)
		if i == len(points) || o.allocated == 0 {
			continue
		}
		if i > 1 && o.allocated-points[i-1].allocated < points[i].allocated-o.allocated {
			i--
		}
		if p := &points[i]; o.measured && (!p.measured || o.live.most-o.live.least < p.live.most-p.live.least) {
			p.measured, p.live, p.used = true, o.live, max(p.used, o.live.most)
		}
	}
}

// estimateLive fills in the live bytes between the points that measured them. Of what survives, the
// first is the likeliest to stay: a program builds its data, and then replaces it.
func estimateLive(points []point) {
	if first := &points[0]; !first.measured {
		first.live = estimate{first.used / 4, first.used * 0.6, first.used}
		if i := slices.IndexFunc(points, func(p point) bool { return p.measured }); i > 0 {
			first.live = within(points[i].live, first.used)
		}
	}
	from, stretches, kept, seen := 0, 0.0, 0.0, 0.0
	for _, p := range points[1:] {
		if p.measured {
			stretches++
		}
	}
	for to := 1; to < len(points); to++ {
		if !points[to].measured {
			continue
		}
		a, b := points[from], points[to]
		survived, gained := max(b.survived-a.survived, 1), b.live.likely-a.live.likely
		for i := from + 1; i < to; i++ {
			p := &points[i]
			share := min(max((p.survived-a.survived)/survived, 0), 1)
			if gained > 0 && gained < survived {
				share /= share + (1-share)*gained/survived
			}
			mix := func(x, y float64) float64 { return x + share*(y-x) }
			p.live = estimate{0.85 * mix(a.live.least, b.live.least), mix(a.live.likely, b.live.likely), mix(a.live.most, b.live.most)}
			p.live.most += max(p.used-p.live.most, 0) / (2 * stretches)
			p.live = within(p.live, p.used)
		}
		from, kept, seen = to, math.Pow(min(max(gained/survived, 0), 1), 2), seen+survived
	}
	extend(points[from:], kept, seen, stretches)
}

// extend estimates the live bytes after the last measurement, which is points[0]. The share kept of what
// survived just before it stayed alive; in all, so many stretches have shown the fate of seen bytes.
func extend(points []point, kept, seen, stretches float64) {
	a, z := points[0], points[len(points)-1]
	// What goes on surviving at a steady rate is more likely replaced than piled up.
	steady := math.Inf(1)
	for _, share := range []float64{0.5, 0.7} {
		from := points[max(index(points, a.allocated+share*(z.allocated-a.allocated))-1, 0)]
		steady = min(steady, max(z.survived-from.survived, 0)/max(z.allocated-from.allocated, 1))
	}
	for i := range points[1:] {
		p := &points[i+1]
		survived := max(p.survived-a.survived, 0)
		if z.survived-a.survived > 3*seen {
			replaced := min(steady*(p.allocated-a.allocated), 0.85*survived)
			p.live = estimate{a.live.least + (survived-replaced)*0.6, a.live.likely + survived - 0.6*replaced, a.live.most + survived}
		} else {
			p.live = estimate{0.85 * a.live.least, a.live.likely + kept*survived, a.live.most + (kept+(1-kept)/(stretches*stretches+1))*survived}
		}
		p.live = within(p.live, p.used)
	}
}

// index finds the first point by which so much had been allocated.
func index(points []point, allocated float64) int {
	i, _ := slices.BinarySearchFunc(points, allocated, func(p point, x float64) int { return cmp.Compare(p.allocated, x) })
	return i
}

func within(e estimate, most float64) estimate {
	return estimate{min(e.least, most), min(e.likely, most), min(e.most, most)}
}

func mean(values []float64) (sum float64) {
	for _, v := range values {
		sum += v
	}
	return sum / float64(max(len(values), 1))
}
