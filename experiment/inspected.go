package experiment

import (
	"context"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

// ReplayIn is for a caller that makes the grid's one run itself. It calls replay with the size that
// HeapSize would give, and before that with any default heap that turns out too small.
//
// A replay that goes to the end shows that by its status. Beside any other, a whole run is made.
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
