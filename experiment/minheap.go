package experiment

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace"
)

// A Minimum is the smallest heap in which one collector's run of one trace is ok.
type Minimum struct {
	Subject
	Collector string       `json:"collector"`
	Ignored   []string     `json:"ignored_hints,omitempty"`
	LiveBytes object.Bytes `json:"live_bytes_max"`
	// Status is ok if there is an answer, and otherwise that of the run that ended the search.
	Status sim.Status `json:"status"`
	// Heap is the smallest size that was seen to finish. Every size tried from
	// Safe up finished too: the two differ if a larger heap failed.
	Heap object.Bytes `json:"heap_bytes,omitempty"`
	Safe object.Bytes `json:"safe_heap_bytes,omitempty"`
	// Below is the largest size under Heap that does not finish, and LimitedBy why it does not.
	Below     object.Bytes `json:"below_heap_bytes,omitempty"`
	LimitedBy Bound        `json:"limited_by,omitempty"`
	// Notes are those of the trace, and of the run in Heap.
	Notes []string `json:"notes,omitempty"`
	// Detail says how the answer was confirmed, or why there is none.
	Detail string `json:"detail"`
}

// A Bound is what ends the runs in heaps that are too small.
type Bound string

// The bounds. A deadlock, which is rare, goes by the name of its status.
const (
	ByMemory    Bound = "memory"
	ByThrashing       = Bound(sim.Thrashing)
)

func boundOf(s sim.Status) Bound {
	if s == sim.OutOfMemory {
		return ByMemory
	}
	return Bound(s)
}

// MinHeaps finds each collector's smallest heap for each trace of the grid, to
// within the share precision. It makes no use of the grid's Heaps.
func (r *Runner) MinHeaps(ctx context.Context, g *Grid, precision float64) ([]Minimum, error) {
	open := *g
	open.Heaps = nil
	if err := open.Check(); err != nil {
		return nil, err
	}
	recipes, settings := open.Recipes(), open.settings()
	found := make([]Minimum, len(recipes)*len(settings))
	progress := &tally{report: r.Progress, total: len(found)}
	progress.advance(0)
	err := r.Each(ctx, len(recipes), func(ctx context.Context, i int) error {
		b := r.NewBench(&open, recipes[i])
		defer b.Close()
		t, err := b.Trace(ctx)
		if err != nil {
			return err
		}
		return r.Each(ctx, len(settings), func(ctx context.Context, j int) error {
			defer progress.advance(1)
			s := settings[j]
			search := b.newSearch(ctx, s, precision)
			search.prepare = func(sizes []object.Bytes) {
				// The Bench remembers each outcome, and an error comes again when its size is tried.
				_ = r.Each(ctx, len(sizes), func(_ context.Context, i int) error {
					_, _ = search.try(sizes[i])
					return nil
				})
			}
			m := search.run(t.LiveBytesMax)
			m.Subject, m.Collector, m.Ignored = recipes[i].Subject(), s.Collector.Text, s.Ignore.Names()
			m.Notes = slices.Concat(t.Notes, strayRequests(t, g.Registry), m.Notes)
			found[i*len(settings)+j] = m
			return search.err
		})
	})
	return found, err
}

// DefaultPrecision is how near a search comes to the smallest heap, unless it is told.
const DefaultPrecision = 0.005

// size returns the bytes of a heap that is not the default.
func (b *Bench) size(ctx context.Context, t *trace.Trace, h Heap) (object.Bytes, error) {
	if !h.OfMin {
		return h.Size(t.LiveBytesMax)
	}
	least, err := b.leastHeap(ctx, t)
	if err != nil {
		return 0, err
	}
	return h.sizeFrom(least)
}

// leastHeap is the smallest of what MinHeaps finds for the grid's collectors. Baselines count
// only if there are no others, as ideal needs just the live bytes. The Bench remembers the runs.
func (b *Bench) leastHeap(ctx context.Context, t *trace.Trace) (object.Bytes, error) {
	rivals := Grid{Collectors: slices.DeleteFunc(slices.Clone(b.grid.Collectors), func(c collectors.Spec) bool { return c.Definition.Baseline }), Ignores: b.grid.Ignores}
	if len(rivals.Collectors) == 0 {
		rivals.Collectors = b.grid.Collectors
	}
	settings := rivals.settings()
	found := make([]Minimum, len(settings))
	err := b.runner.Each(ctx, len(settings), func(ctx context.Context, i int) error {
		search := b.newSearch(ctx, settings[i], DefaultPrecision)
		search.unconfirmed = true
		found[i] = search.run(t.LiveBytesMax)
		return search.err
	})
	if err != nil {
		return 0, err
	}
	least := slices.MinFunc(found, func(a, b Minimum) int {
		return cmp.Compare(cmp.Or(a.Heap, math.MaxInt64), cmp.Or(b.Heap, math.MaxInt64))
	})
	if least.Heap == 0 {
		return 0, fmt.Errorf("there is no least heap, as no collector finishes in any: %s", least.Detail)
	}
	return least.Heap, nil
}

func (b *Bench) newSearch(ctx context.Context, s setting, precision float64) *heapSearch {
	return &heapSearch{precision: precision, try: func(size object.Bytes) (Run, error) { return b.Run(ctx, s.Collector, size, s.Ignore) }}
}

// firstTries are multiples of the peak live bytes. After them, the heap doubles.
var firstTries = []float64{1.004, 1.02, 1.08, 1.3, 2}

// A larger heap is not always a better one: objects fall otherwise into blocks,
// and generations are sized as shares of it. So bisection's answer is tested with a
// heap in each of the bands that end at these multiples, below it and above.
var (
	bandsBelow = []float64{0.99, 0.98, 0.95, 0.9, 0.8}
	bandsAbove = []float64{1.02, 1.04, 1.08, 1.15, 1.25, 1.5, 2}
)

type heapSearch struct {
	try func(object.Bytes) (Run, error)
	// prepare, if set, makes the runs of some sizes side by side, ahead of their being tried.
	prepare   func([]object.Bytes)
	precision float64
	// unconfirmed leaves out the probes above the answer, which do not change it.
	unconfirmed bool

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

// bisect narrows a size that fits down to the nearest failure below it.
func (s *heapSearch) bisect(high object.Bytes) object.Bytes {
	for low := s.below(high); float64(high-low) > math.Max(1, s.precision*float64(high)) && !s.broken(); {
		if middle := low + (high-low)/2; s.fits(middle) {
			high = middle
		} else {
			low = middle
		}
	}
	return high
}

func scaled(size object.Bytes, by float64) object.Bytes {
	return object.Bytes(math.Min(math.Ceil(float64(size)*by), float64(heap.MaxLimit)))
}

// probes returns the far end of each band around a size in which no heap has been tried yet. Runs
// near the answer are by far the slowest, and bisection has been through most of those bands.
func (s *heapSearch) probes(size object.Bytes, bands []float64, live object.Bytes) (probes []object.Bytes) {
	tried, near := slices.Collect(maps.Keys(s.tried)), size
	for _, by := range bands {
		far := scaled(size, by)
		inBand := func(t object.Bytes) bool { return t != near && min(near, far) <= t && t <= max(near, far) }
		if far >= live && far != near && !slices.ContainsFunc(tried, inBand) {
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
	s.tried = map[object.Bytes]Run{max(live-1, 0): {Status: sim.OutOfMemory}} // the live objects alone would not fit
	m := Minimum{LiveBytes: live}
	// From below, as a run that fails ends early, and one that barely fits is the slowest of all.
	var size object.Bytes
	for _, by := range firstTries {
		if size = scaled(max(live, 1), by); s.fits(size) {
			break
		}
	}
	for !s.fits(size) && !s.broken() && size < heap.MaxLimit && s.last.Status != sim.Deadlock {
		size = scaled(size, 2)
	}
	if s.fits(size) {
		m.Heap = s.bisect(size)
		for confirmed := false; !confirmed; {
			below := s.probes(m.Heap, bandsBelow, live)
			i := slices.IndexFunc(below, s.fits)
			if confirmed = i < 0; !confirmed {
				m.Heap = s.bisect(below[i])
			}
		}
		if !s.unconfirmed {
			for _, probe := range s.probes(m.Heap, bandsAbove, live) {
				s.fits(probe)
			}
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
