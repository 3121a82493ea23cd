package refcount_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/collectors/refcount"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace"
)

// wantDeferred replays the lines of a text trace under deferred counting, and checks some metrics.
func wantDeferred(t *testing.T, lines string, want map[string]int64) {
	t.Helper()
	spec, err := collectors.Registry{refcount.Definition()}.Parse("refcount:counting=deferred")
	if err != nil {
		t.Fatal(err)
	}
	tr, err := trace.ReadText(t.Context(), strings.NewReader("gcsim-trace 1\nclass Node size=32 slots=2\n"+lines), "test", trace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer tr.Close()
	r, err := sim.Run(t.Context(), tr, sim.Config{Collector: spec, Heap: 64 * object.MiB, Verify: true})
	if err != nil || r.Status != sim.OK {
		t.Fatal(err, r)
	}
	for name, n := range want {
		if got := r.Metrics[name].Int(); got != n {
			t.Errorf("%s is %d, want %d", name, got, n)
		}
	}
}

const ring = "new 1 Node a\nnew 2 Node 1.0\nnew 3 Node 2.0\nset 3.0 1\n"

func TestObjectsThatDieYoungAreNeverCounted(t *testing.T) {
	wantDeferred(t, ring+"set a null\ncollect 1\n", map[string]int64{
		"freed_objects": 3, "work.remembered_stores": 0, "work.count_updates": 0, "work.released_objects": 0, "work.cycle_steps": 0,
	})
}

func TestASurvivorsSlotsAreCountedOnce(t *testing.T) {
	// Three slots, and the root up and down.
	wantDeferred(t, ring+"collect 1\n", map[string]int64{"freed_objects": 0, "work.count_updates": 3 + 2})
}

func TestOnlyTheLastValueOfAMatureSlotSurvives(t *testing.T) {
	// One entry in the log, and one for the root's object as a candidate.
	wantDeferred(t, "new 1 Node a\nnew 2 Node 1.0\ncollect 1\nnew 3 Node 1.0\nnew 4 Node 1.0\nnew 5 Node 1.0\ncollect 1\n", map[string]int64{
		"freed_objects": 3, "work.remembered_stores": 2, "work.released_objects": 1,
	})
}

func TestAFullLogIsAppliedWithoutAllocation(t *testing.T) {
	const slots = 1<<18 + 10
	var lines strings.Builder
	fmt.Fprintf(&lines, "new 1 Node a size=4MiB slots=%d\nnew 2 Node b\ncollect 1\n", slots)
	for i := range slots {
		fmt.Fprintf(&lines, "set 1.%d 2\n", i)
	}
	wantDeferred(t, lines.String(), map[string]int64{"pauses": 2, "collections": 1, "freed_objects": 0})
}
