package experiment

import (
	"context"
	"slices"
	"testing"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace"
)

func TestACallersOwnReplayGetsTheDefaultHeapOfAWholeRun(t *testing.T) {
	for _, toEnd := range []bool{false, true} {
		g := smallGrid(t)
		g.Heaps, g.Workloads, g.Collectors = nil, g.Workloads[:1], g.Collectors[:1]
		var first object.Bytes
		outcome := func(size object.Bytes) sim.Status {
			if size < 3*first {
				return sim.OutOfMemory
			}
			return sim.OK
		}
		r := &Runner{Replay: func(ctx context.Context, tr *trace.Trace, c sim.Config) (*sim.Result, error) {
			result, err := sim.Run(ctx, tr, c)
			result.Status = outcome(c.Heap)
			return result, err
		}}
		b := r.NewBench(g, g.Recipes()[0])
		defer b.Close()
		first = sim.DefaultHeap(&must(b.Trace(t.Context())).Summary)
		var sizes []object.Bytes
		err := b.ReplayIn(t.Context(), Heap{}, toEnd, func(_ context.Context, size object.Bytes) (sim.Status, error) {
			if sizes = append(sizes, size); toEnd {
				return outcome(size), nil
			}
			return "", nil
		})
		if whole, _ := r.Counts(); err != nil || !slices.Equal(sizes, []object.Bytes{first, 2 * first, 4 * first}) || toEnd != (whole == 0) {
			t.Errorf("to the end %v: replayed in %v, with %d other runs: %v", toEnd, sizes, whole, err)
		}
	}
}
