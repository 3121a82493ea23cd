package all_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/collectors/all"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace"
	"github.com/gcsim-project/gcsim/trace/tracetest"
)

const weakClasses = `gcsim-trace 2
class Node size=32 slots=2
class Ref size=32 slots=2 weak=0
class Entry size=32 slots=2 ephemeron=0:1
class File size=32 slots=1 finalizer=1us finalization=queued
class Handle size=32 slots=0 holds=handle
`

func readText(t *testing.T, text string) *trace.Trace {
	t.Helper()
	tr, err := trace.ReadText(t.Context(), strings.NewReader(text), "test", trace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { tr.Close() })
	return tr
}

// weakTrace reads the events that write makes. They number their own objects.
func weakTrace(t *testing.T, write func(do func(format string, args ...any))) *trace.Trace {
	t.Helper()
	var text strings.Builder
	write(func(format string, args ...any) { fmt.Fprintf(&text, format+"\n", args...) })
	return readText(t, strings.Replace(weakClasses, "\n", "\nresource handle 1\n", 1)+text.String())
}

// collecting lists the stock collectors that are no baseline, but for some.
func collecting(but ...string) []string {
	return slices.DeleteFunc(all.Collectors().Names(), func(name string) bool { return name == "nogc" || slices.Contains(but, name) })
}

func TestAChainOfEphemeronsIsQuadraticInRoundsAndLinearByTable(t *testing.T) {
	for _, n := range []int{100, 1000} {
		tr := weakTrace(t, func(do func(string, ...any)) {
			do("new 1 Node table slots=%d\nnew 2 Node first\nnew 3 Node 2.0", n)
			for i := range n {
				do("new %d Entry 1.%d\nset %[1]d.0 %[3]d\nnew %d Node %[1]d.1", 4+2*i, i, 3+2*i, 5+2*i)
			}
			do("collect 2")
		})
		// The scan of the table finds one key reached, so all the other values wait, and each round takes one.
		rounds, table := run(t, tr, "marksweep", sim.Config{}), run(t, tr, "marksweep:ephemerons=table", sim.Config{})
		if got, waiting := rounds("work.ephemeron_tests"), float64(n-1); got != waiting*(waiting+1)/2 {
			t.Errorf("a chain of %d took %v tests in rounds", n, got)
		}
		if got := table("work.ephemeron_probes") + table("work.ephemeron_tests"); got != float64(2*(n-1)) {
			t.Errorf("a chain of %d took %v probes by table", n, got)
		}
	}
}

func TestAYoungCollectionPaysNothingForOldReferencesAndFinalizers(t *testing.T) {
	const n = 2000
	tr := weakTrace(t, func(do func(string, ...any)) {
		do("new 1 Node table slots=%d", n)
		for i := range n {
			do("new %d Ref 1.%d\nnew %d File %[1]d.1\nset %[1]d.0 %[3]d", 2+2*i, i, 3+2*i)
		}
		do("collect 2\ncollect generation=0\ncollect generation=0\nlabel old")
		do("new 9000 Ref a\nnew 9001 Node 9000.0\ncollect generation=0")
	})
	for _, name := range []string{"generational", "serial", "parallel", "g1", "regional", "immix:sticky=true", "lxr"} {
		m := run(t, tr, name, sim.Config{Heap: 8 * object.MiB, From: "old"})
		if got := [...]float64{m("work.discovered_references"), m("weak_cleared"), m("work.finalizer_tests"), m("full_collections")}; got != [...]float64{1, 1, 0, 0} {
			t.Errorf("%s: discovered, cleared, finalizers tested and full collections are %v", name, got)
		}
	}
}

func TestAQueuedFinalizerKeepsAllThatItsObjectReachesForOneMoreCollection(t *testing.T) {
	for _, scope := range []string{"", "local"} {
		tr := weakTrace(t, func(do func(string, ...any)) {
			do("enter block %s\nnew 1 File a\nnew 2 Node 1.0\nnew 3 Node 2.0\nset a null\ncollect 2 keep-soft\ncollect 2 keep-soft\nleave", scope)
		})
		for _, name := range collecting("refcount") {
			var got []sim.History
			run(t, tr, name, sim.Config{Heap: object.MiB, Objects: func(h sim.History) { got = append(got, h) }})
			for _, h := range got {
				if h.Freed != 7 || h.Class == "File" && h.Finalized != 6 {
					t.Errorf("%s %s: %+v, want the finalizer at event 6 and the free at 7", name, scope, h)
				}
			}
		}
	}
}

func TestAStallGetsBackAResourceThatAQueuedFinalizersObjectReaches(t *testing.T) {
	tr := weakTrace(t, func(do func(string, ...any)) { do("new 1 File a\nnew 2 Handle 1.0\nset a null\nnew 3 Handle a") })
	for _, name := range collecting() {
		if got := run(t, tr, name, sim.Config{Heap: object.MiB})("finalizers_run"); got != 2 {
			t.Errorf("%s ran %v finalizers, want 2", name, got)
		}
	}
}

func TestAPinKeepsJustItsObjectInPlaceAndCostsNoFullCollection(t *testing.T) {
	tr := weakTrace(t, func(do func(string, ...any)) {
		do("new 1 Node junk\nnew 2 Node a\nnew 3 Node 2.0\npin 2")
		for i := range 20_000 {
			do("new %d Node junk size=200", 4+i)
		}
	})
	for _, name := range []string{"generational", "serial", "parallel", "g1", "regional", "copying", "markcompact"} {
		m := run(t, tr, name, sim.Config{Heap: object.MiB, Verify: true})
		if m("work.pinned_objects") == 0 || m("copied_bytes") == 0 || m("young_collections") > 0 && m("full_collections") > 0 {
			t.Errorf("%s: %v pinned objects met and %v bytes moved, in %v full collections", name, m("work.pinned_objects"), m("copied_bytes"), m("full_collections"))
		}
	}
}

func TestPinsDoNotTakeTheWholeHeap(t *testing.T) {
	// One program pins an object in every region, and the other a nursery full of them.
	for _, c := range []struct{ every, size int }{{100, 32}, {1, 800}} {
		const pins = 400
		tr := weakTrace(t, func(do func(string, ...any)) {
			do("new 1 Node table slots=%d", pins)
			for i := range 45_000 {
				if n := i / c.every; i%c.every == 0 && n < pins {
					do("new %d Node 1.%d size=%d\npin %[1]d", 2+i, n, c.size)
				} else {
					do("new %d Node junk size=100\nwork 1us", 2+i)
				}
			}
		})
		for _, name := range append(collecting(), "generational:preset=factor", "generational:flexible=true") {
			if r := try(t, tr, name, sim.Config{Heap: 1280 * object.KiB}); r.Status != sim.OK {
				t.Errorf("%s with pins of %d bytes: %s (%s)", name, c.size, r.Status, r.Detail)
			}
		}
	}
}

var firstSeed, weakSeeds = flag.Uint64("weak.from", 0, "the first seed of slowly marked programs"), flag.Uint64("weak.seeds", 2, "how many there are")

// The conformance suite's programs are so small that marking ends within an event or two.
func TestWeakSlotsAndPinsAreSafeWhileMarkingIsSlow(t *testing.T) {
	costs := sim.DefaultProfile()
	costs.Costs[heap.ScannedSlots].Time, costs.Costs[heap.CopiedObjects].Time, costs.Costs[heap.Pauses].Time = 20_000, 200_000, 0
	for seed := *firstSeed; seed < *firstSeed+*weakSeeds; seed++ {
		random, f := rand.New(rand.NewPCG(seed, 8)), tracetest.Everything()
		f.Threads *= random.IntN(2)
		f.Events, f.Live, f.MaxSize, f.Collects, f.Finalizes = 4000, 40+random.IntN(100), 256, false, random.IntN(4) == 0
		f.Pragmas &= object.Pragma(random.Uint32() & random.Uint32() & random.Uint32())
		f.Hints &= object.Hints(random.Uint32())
		p := tracetest.Generate(seed, f)
		tr := readText(t, p.Text()+"collect 2\n")
		for _, name := range append(collecting(), all.Variants...) {
			c := sim.Config{Heap: 2*p.LiveBytesMax + object.Bytes(8192+random.IntN(16384)), Costs: costs, Thrashing: 1e6, Verify: true}
			r := try(t, tr, name, c)
			if left := r.Metrics["floating_bytes_end"].Int() + r.Metrics["timely_lag_max_events"].Int(); r.Status == sim.Failed || r.Status == sim.OK && left != 0 {
				t.Errorf("seed %d, %s: the run is %s (%s), with garbage or lag of %d", seed, name, r.Status, r.Detail, left)
			}
		}
	}
}
