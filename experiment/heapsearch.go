package experiment

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

// A larger heap is not always a better one: objects fall otherwise into blocks,
// and generations are sized as shares of it. So the answer is tested with a
// heap in each of the bands that end at these multiples, below it and above.
var (
	bandsBelow = []float64{0.99, 0.98, 0.95, 0.9, 0.8}
	bandsAbove = []float64{1.02, 1.04, 1.08, 1.15, 1.25, 1.5, 2}
)

// A heapSearch finds the least heap in which a run is ok. A run that only just fits collects all the
// time and is by far the slowest, whereas one that fails mostly ends early. So it comes from below.
type heapSearch struct {
	try func(object.Bytes) (Run, error)
	// prepare, if set, makes the runs of some sizes side by side, ahead of their being tried.
	prepare   func([]object.Bytes)
	precision float64
	// unconfirmed leaves out the probes above the answer, which do not change it.
	unconfirmed bool

	live  object.Bytes // at their peak
	tried map[object.Bytes]Run
	last  Run // the last that did not finish
	err   error
}

func (s *heapSearch) broken() bool { return s.err != nil || s.last.Status == sim.Failed }

func (s *heapSearch) fits(size object.Bytes) bool {
	if _, known := s.tried[size]; !known && !s.broken() {
		var run Run
		run, s.err = s.try(size)
		if s.tried[size] = run; run.Status != sim.OK {
			s.last = run
		}
	}
	return s.tried[size].Status == sim.OK
}

// below returns the largest size under limit that is known to fail.
func (s *heapSearch) below(limit object.Bytes) (largest object.Bytes) {
	for size, run := range s.tried {
		if run.Status != sim.OK && size < limit {
			largest = max(largest, size)
		}
	}
	return largest
}

// unbounded stands for a size that fits, while none is known.
const unbounded = heap.MaxLimit + 1

// narrow closes in on the boundary between a size that fits and the nearest failure below it, and returns the size above that.
func (s *heapSearch) narrow(high object.Bytes) object.Bytes {
	leastStep := max(s.precision, DefaultPrecision)
	for step := leastStep; !s.broken(); {
		low := s.below(high)
		if high-low == 1 || high != unbounded && float64(high-low) <= s.precision*float64(high) {
			break
		}
		if high == unbounded && low > 2*s.live && s.last.Status == sim.Deadlock { // memory is not what it lacks
			break
		}
		// Aim just short of the estimate, as a failure is cheap. If failures have reached the estimate, or nothing
		// fits yet, go up in steps that double. Otherwise go a third of the way to the size that fits.
		size, third := scaled(s.estimate(low), 1-s.precision), low+(high-low)/3
		switch {
		case low < size && size < high:
			step = leastStep
		case 0 < size && size <= low || high == unbounded:
			size, step = min(scaled(low, 1+step), third), min(2*step, 1)
		default:
			size = third
		}
		// A smaller step would be finer than the precision: if this size fits, the search is over.
		closest := object.Bytes(min(float64(low)/(1-s.precision), float64(high-1)))
		if size = max(size, closest, low+1); s.fits(size) {
			high = size
		}
	}
	return high
}

// estimate extrapolates the heap that the peak live bytes need, from the live bytes that a failed run
// reached and those of the next smaller failure. It returns 0 if the larger heap held no more.
func (s *heapSearch) estimate(failed object.Bytes) object.Bytes {
	const mostGrowth = 4
	reached := func(size object.Bytes) float64 { return s.tried[size].Metrics["live_bytes_max"].Float() }
	before := s.below(failed)
	if reached(before) == 0 {
		before = 0
	}
	gain := reached(failed) - reached(before)
	if gain <= 0 {
		return 0
	}
	return scaled(failed, min(1+(float64(s.live)-reached(failed))/gain*float64(failed-before)/float64(failed), mostGrowth))
}

func scaled(size object.Bytes, by float64) object.Bytes {
	return object.Bytes(math.Min(math.Ceil(float64(size)*by), float64(heap.MaxLimit)))
}

// probes returns the far end of each band around a size in which no heap has been tried yet. It leaves
// out those between the size and the failure below it, where the precision asks for no better answer.
func (s *heapSearch) probes(size object.Bytes, bands []float64) (probes []object.Bytes) {
	tried, near, failed := slices.Collect(maps.Keys(s.tried)), size, s.below(size)
	for _, by := range bands {
		far := scaled(size, by)
		inBand := func(t object.Bytes) bool { return t != near && min(near, far) <= t && t <= max(near, far) }
		if far >= s.live && far != near && (far < failed || far > size) && !slices.ContainsFunc(tried, inBand) {
			probes = append(probes, far)
		}
		near = far
	}
	if s.prepare != nil && !s.broken() {
		s.prepare(probes)
	}
	return probes
}

func (s *heapSearch) run(live object.Bytes) Minimum {
	s.live, s.tried = live, map[object.Bytes]Run{max(live-1, 0): {Status: sim.OutOfMemory}} // the live objects alone would not fit
	m := Minimum{LiveBytes: live}
	for size := s.narrow(unbounded); size != unbounded && m.Heap == 0; {
		below := s.probes(size, bandsBelow)
		if i := slices.IndexFunc(below, s.fits); i >= 0 {
			size = s.narrow(below[i])
		} else {
			m.Heap = size
		}
	}
	if m.Heap != 0 && !s.unconfirmed {
		for _, probe := range s.probes(m.Heap, bandsAbove) {
			s.fits(probe)
		}
	}
	if m.Heap == 0 || s.broken() {
		return Minimum{LiveBytes: live, Status: s.last.Status, Detail: fmt.Sprintf("%s in %s: %s", s.last.Status, s.last.HeapBytes, s.last.Detail)}
	}
	s.conclude(&m)
	return m
}

func (s *heapSearch) conclude(m *Minimum) {
	m.Status, m.Notes, m.Below = sim.OK, s.tried[m.Heap].Notes, s.below(m.Heap)
	m.LimitedBy = boundOf(s.tried[m.Below].Status)
	failure, larger := s.below(math.MaxInt64), 0
	for size, run := range s.tried {
		fits := run.Status == sim.OK
		if fits && size > m.Heap {
			larger++
		}
		if fits && size > failure && (m.Safe == 0 || size < m.Safe) {
			m.Safe = size
		}
	}
	switch status := s.tried[failure].Status; {
	case failure < m.Heap:
		m.Detail = fmt.Sprintf("confirmed: %s in %d bytes, and finished in all %d larger heaps tried", status, failure, larger)
	case m.Safe == 0:
		m.Detail = fmt.Sprintf("not monotonic: finished here, but %s in the largest heap tried, %d bytes", status, failure)
	default:
		m.Detail = fmt.Sprintf("not monotonic: finished here, but %s in %d bytes; finished in all tried from %d", status, failure, m.Safe)
	}
}
