package experiment

import (
	"context"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

// ReplayIn is for a caller that makes the grid's one run itself. Its last call of replay has the size that
// HeapSize would give. Any earlier calls have default heaps that turned out too small.
//
// If replay goes to the end of the trace, its status shows whether the heap is too small.
// Otherwise a whole run is made beside it, to find that out.
func (b *Bench) ReplayIn(ctx context.Context, h Heap, toEnd bool, replay func(context.Context, object.Bytes) (sim.Status, error)) error {
	t, err := b.Trace(ctx)
	if err != nil {
		return err
	}
	if !h.IsDefault() {
		size, err := b.size(ctx, t, h)
		if err == nil {
			_, err = replay(ctx, size)
		}
		return err
	}
	settings := (&Grid{Collectors: b.grid.Collectors, Ignores: b.grid.Ignores}).settings()
	_, err = b.fit(ctx, settings, b.defaultHeap(t), func(ctx context.Context, i int, size object.Bytes) (whole Run, err error) {
		if toEnd || !settings[i].sizesDefaultHeap() {
			whole.Status, err = replay(ctx, size)
			return whole, err
		}
		err = b.runner.Each(ctx, 2, func(ctx context.Context, job int) (err error) {
			if job == 0 {
				whole, err = b.run(ctx, settings[i], size, noCurves)
			} else {
				_, err = replay(ctx, size)
			}
			return err
		})
		return whole, err
	})
	return err
}
