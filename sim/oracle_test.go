package sim_test

import (
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

func flawedBy(t *testing.T, instead func(*flawed)) sim.Config {
	return config(t, "flawed", object.MiB, &collectors.Definition{Name: "flawed", New: func(env *collectors.Env) (collectors.Collector, error) {
		return &flawed{env.Heap, heap.NewBump(env.Heap, "young"), heap.NewBump(env.Heap, "old"), instead}, nil
	}})
}

func TestAWrongFreeNamesTheSpaceAndTheReferenceThatWasMissed(t *testing.T) {
	tr := read(t, header+"new 1 Node a\ncollect\nnew 2 Node 1.0\ncollect\n")
	for want, instead := range map[string]func(*flawed){
		`freed object 2 (class Node), which is reachable, in the space "young"; slot 0 of object 1 (class Node), in the space "old", refers to it`: nil,
		`freed object 1 (class Node), which is reachable, in the space "young"; a root refers to it`:                                               func(c *flawed) { c.heap.Release(1) },
	} {
		if r := run(t, tr, flawedBy(t, instead)); !strings.HasSuffix(r.Detail, want) {
			t.Errorf("the run is %s (%s), want it to fail with %q", r.Status, r.Detail, want)
		}
	}
}

func TestFinalizingAReachableObjectFailsTheRun(t *testing.T) {
	s, err := sim.Start(read(t, header+"new 1 Node a hints=timely\nwork 1us\n"), config(t, "markcompact", object.MiB))
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	if err = s.Advance(t.Context(), sim.Stop{Event: 1}); err != nil {
		t.Fatal(err)
	}
	// A bump space cannot take it back at once, so it is finalized without being freed.
	_, err = s.Do(func(rt *collectors.Runtime) {
		rt.Heap.Object(1).Flags |= heap.Due
		rt.Doom(1)
	})
	if r := s.Result(); err != nil || r.Status != sim.Failed || !strings.Contains(r.Detail, "finalized object 1 (class Node), which is reachable") {
		t.Errorf("the run is %s (%s), with the error %v", r.Status, r.Detail, err)
	}
}

func TestTimelyLagLeavesOutTheEventsUnderNoFinalization(t *testing.T) {
	c := config(t, "markcompact", object.MiB)
	c.Ignore = object.Timely
	for _, inside := range []int{0, 50} {
		// After the death, the enter and the collect count. The leave lifts the pragma, so it does not.
		text := "new 1 Node a hints=timely\nset a null\nenter block no-finalization\n" + strings.Repeat("work 1ns\n", inside) + "leave\ncollect 2\n"
		if got := run(t, read(t, header+text), c).Metrics["timely_lag_max_events"].Int(); got != 2 {
			t.Errorf("with %d events inside, the lag is %d, want 2", inside, got)
		}
	}
}
