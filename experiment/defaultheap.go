package experiment

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/collectors/all"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace"
)

// maxDoublings bounds the growth of the default heap, to a thousand times.
const maxDoublings = 10

func canDouble(size object.Bytes) bool { return size <= heap.MaxLimit/2 }

// defaultHeap makes room for sizes that the collectors' options fix.
func (b *Bench) defaultHeap(t *trace.Trace) object.Bytes {
	size := sim.DefaultHeap(&t.Summary)
	for _, c := range b.grid.Collectors {
		if t.Runtime == trace.Go && c.Definition.Name == "go" {
			size = max(size, aboveGoal(c.Options, t.LiveBytesMax))
		}
	}
	for i := 0; i < maxDoublings && canDouble(size) && errors.Is(b.check(t, size), collectors.ErrHeapTooSmall); i++ {
		size *= 2
	}
	return size
}

// aboveGoal returns a heap that leaves Go's goal alone, as a Go program has no hard limit.
func aboveGoal(o collectors.Options, live object.Bytes) object.Bytes {
	const mostGOGC = 10_000 // beyond it, or off, the limit or the heap is meant to decide
	goal := o.Size("limit")
	if gogc := object.Bytes(o.Whole("gogc")); gogc <= mostGOGC {
		goal = max(live, 4*object.MiB) / 100 * (100 + gogc)
	}
	// What is born during a cycle counts as live, and a cycle may overshoot.
	return min(min(goal, heap.MaxLimit)*3/object.MiB*object.MiB, heap.MaxLimit)
}

// fit runs each setting in a heap of this size. If that is the default heap, and
// a stock collector finds it too small, it doubles it for all and starts again.
func (b *Bench) fit(ctx context.Context, settings []setting, size object.Bytes, run func(ctx context.Context, i int, size object.Bytes) (Run, error)) (object.Bytes, error) {
	for doublings := 0; ; doublings++ {
		var cramped atomic.Bool
		err := b.runner.Each(ctx, len(settings), func(ctx context.Context, i int) error {
			r, err := run(ctx, i, size)
			if r.Status == sim.OutOfMemory && settings[i].sizesDefaultHeap() {
				cramped.Store(true)
			}
			return err
		})
		if err != nil || !cramped.Load() || doublings == maxDoublings || !canDouble(size) {
			return size, err
		}
		size *= 2
	}
}

// HeapSize returns the bytes that the grid's runs of this trace get for h. To
// settle the default heap or the least, it makes runs.
func (b *Bench) HeapSize(ctx context.Context, h Heap) (object.Bytes, error) {
	t, err := b.Trace(ctx)
	if err != nil {
		return 0, err
	}
	if !h.IsDefault() {
		return b.size(ctx, t, h)
	}
	atDefault := Grid{Collectors: b.grid.Collectors, Ignores: b.grid.Ignores}
	settings := atDefault.settings()
	return b.fit(ctx, settings, b.defaultHeap(t), func(ctx context.Context, i int, size object.Bytes) (Run, error) {
		return b.run(ctx, settings[i], size, noCurves)
	})
}

// sizesDefaultHeap reports that the default heap must let this run finish. A
// plug-in has no say, or one that leaks would never be seen to.
func (s setting) sizesDefaultHeap() bool {
	d := s.Collector.Definition
	return s.Heap.IsDefault() && !d.Baseline && slices.Contains(all.Collectors().Names(), d.Name)
}
