package collectors_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

// stubborn never has room, and notes what the runtime tries.
type stubborn struct {
	heap  *heap.Heap
	calls []string
}

func (c *stubborn) Room(bool) object.Bytes { return 0 }

func (c *stubborn) Allocate(_ heap.Ref, overflow bool) bool {
	if overflow {
		c.calls = append(c.calls, "overflow")
	}
	return false
}

func (c *stubborn) Collect(depth collectors.Depth) {
	c.heap.Begin(heap.Young, depth > collectors.Usual)
	c.calls = append(c.calls, fmt.Sprint("collect ", depth))
}

func TestAFailedAllocationCollectsCompletelyBeforeItOverflows(t *testing.T) {
	c := new(stubborn)
	r := replay(t, "new 1 Node a\n", "stubborn", sim.Config{Heap: object.MiB}, &collectors.Definition{
		Name: "stubborn", New: func(env *collectors.Env) (collectors.Collector, error) { c.heap = env.Heap; return c, nil },
	})
	if want := []string{"collect 1", "collect 2", "overflow", "collect 3", "overflow"}; r.Status != sim.OutOfMemory || !slices.Equal(c.calls, want) {
		t.Errorf("the run is %s after %q, want out of memory after %q", r.Status, c.calls, want)
	}
}

func TestProportionalSizingCollectsAtLiveBytesTimesOnePlusGrowth(t *testing.T) {
	const live, size = 256 * 1024, 1024
	events := fmt.Sprintf("new 1 Node a size=%d\ncollect 2\n", live) + garbage(2, 1000, size)
	for _, growth := range []float64{0.5, 1, 2} {
		r := replay(t, events, fmt.Sprint("markcompact:growth=", growth), sim.Config{Heap: object.MiB})
		if got, want := r.Metrics["heap_used_max"].Float(), live*(1+growth); got < want || got > want+4*size {
			t.Errorf("with growth=%v, %v bytes were in use at most, want %v", growth, got, want)
		}
	}
}

func TestCollect0WaitsUntilThreeQuartersOfTheRoomAreUsed(t *testing.T) {
	for percent, want := range map[int]int64{70: 1, 80: 2} {
		events := "collect 2\n" + garbage(1, percent*10, 1000) + "collect 0\n"
		if got := replay(t, events, "markcompact", sim.Config{Heap: 1_000_000}).Metrics["collections"].Int(); got != want {
			t.Errorf("with %d%% used there were %d collections, want %d", percent, got, want)
		}
	}
}

func TestACollectInsideNoFinalizationRunsWhenThePragmaIsLifted(t *testing.T) {
	r := replay(t, "enter block no-finalization\nnew 1 Node a\nset a null\ncollect 2\nleave\nwork 1us\n", "markcompact", sim.Config{Heap: object.MiB})
	if len(r.Pauses) != 1 || r.Pauses[0].Event != 5 || r.Pauses[0].Freed != 32 {
		t.Errorf("the pauses are %+v, want one at the leave, which frees the node", r.Pauses)
	}
}

func TestAReferenceStoredInAnInnerLocalScopeStaysARootOfTheOuterOne(t *testing.T) {
	// The outer scope remembers two slots of its own, so that the inner scope's list is the one that moves.
	const events = "new 1 Node a\nenter outer local\nnew 2 Node b\nnew 3 Node c\nenter inner local\nnew 4 Node 1.0\nleave\ncollect\n"
	if r := replay(t, events, "marksweep", sim.Config{Heap: object.MiB}); r.Status != sim.OK || r.Metrics["marked_objects"].Int() != 3 {
		t.Errorf("the run is %s (%s), and marked %v objects, want the scope's 3", r.Status, r.Detail, r.Metrics["marked_objects"])
	}
}
