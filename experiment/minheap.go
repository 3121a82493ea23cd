package experiment

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gcsim-project/gcsim/collectors"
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
