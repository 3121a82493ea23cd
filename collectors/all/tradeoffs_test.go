package all_test

import (
	"fmt"
	"sort"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/collectors/all"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace"
)

// leastHeap returns the least multiple of the live bytes, in tenths, at which a collector finishes.
func leastHeap(t *testing.T, tr *trace.Trace, collector string) float64 {
	x := 1 + float64(sort.Search(100, func(i int) bool {
		return try(t, tr, collector, times(tr, 1+float64(i)/10)).Status == sim.OK
	}))/10
	t.Logf("%s needs %.1fx", collector, x)
	return x
}

func wantSmallerHeaps(t *testing.T, tr *trace.Trace, small, large []string) {
	t.Helper()
	var most float64
	for _, name := range small {
		most = max(most, leastHeap(t, tr, name))
	}
	for _, name := range large {
		if leastHeap(t, tr, name) <= most {
			t.Errorf("%s needs no more than %v", name, small)
		}
	}
}

func TestCollectorsWithoutACopyReserveNeedLessHeap(t *testing.T) {
	t.Parallel()
	wantSmallerHeaps(t, build(t, "server", "requests=2000", "startup=2MiB"), []string{"immix", "markcompact"}, []string{"copying"})
}

func TestCollectorsThatMoveResistFragmentation(t *testing.T) {
	t.Parallel()
	wantSmallerHeaps(t, build(t, "fragmentation", "batch=1MiB"), []string{"immix", "markcompact"}, []string{"marksweep", "refcount"})
}

func TestOneSurvivorInAThousandPinsMemory(t *testing.T) {
	t.Parallel()
	tr := build(t, `
classes: {Small: {size: 16, slots: 1}, Large: {size: 64KiB, slots: 1}}
program:
  - repeat: 500_000
    as: i
    do:
      - new: {class: Small, into: piece}
      - if: i % 1000 == 0
        then: [{set: {piece.0: kept, kept: piece}}]
        else: [{set: {piece.0: filler, filler: piece}}]
  - drop: [piece, filler]
  - repeat: 250
    do:
      - new: {class: Large, into: piece}
      - set: {piece.0: large, large: piece}
`)
	wantSmallerHeaps(t, tr, []string{"copying", "markcompact", "immix", "regional"}, []string{"marksweep", "marksweep:allocator=first-fit", "refcount"})
}

func TestConcurrentTradesWorkForShortPauses(t *testing.T) {
	t.Parallel()
	tr := build(t, "bintrees", "depth=17") // 12 MiB live
	stopping := run(t, tr, "markcompact", times(tr, 3))
	for _, name := range []string{"concurrent", "concurrent:background=0"} {
		m := run(t, tr, name, times(tr, 3))
		t.Logf("%s: longest pause %v against %v; GC time %v against %v", name, m("pause_max_ns"), stopping("pause_max_ns"), m("gc_total_ns"), stopping("gc_total_ns"))
		if m("pause_max_ns") > stopping("pause_max_ns")/10 || m("gc_total_ns") <= stopping("gc_total_ns") {
			t.Errorf("%s shows no such trade", name)
		}
	}
}

func TestConcurrentNeedsNoLongPauseWithHeadroom(t *testing.T) {
	t.Parallel()
	for name, tr := range map[string]*trace.Trace{
		"concurrent":              build(t, "server", "requests=4000"),  // leaves free cells of classes that it no longer asks for
		"concurrent:background=0": build(t, "table", "updates=400_000"), // overwrites many references while marking
	} {
		for _, p := range try(t, tr, name, times(tr, 3)).Pauses {
			if p.Kind == "full" || p.Duration > 300*object.Microsecond {
				t.Errorf("%s: a %s pause of %s at event %d", name, p.Kind, p.Duration, p.Event)
			}
		}
	}
}

func TestATraceOfTwoObjectsRunsAtThreeTimes(t *testing.T) {
	tr := build(t, "classes: {Node: {size: 32}}\nprogram: {new: {class: Node, into: a, count: 50}}")
	for _, name := range realCollectors() {
		run(t, tr, name, times(tr, 3))
	}
}

func TestConcurrentDegradesWhenStarved(t *testing.T) {
	t.Parallel()
	tr := build(t, "table", "slots=8192", "updates=40_000")
	roomy, starved := run(t, tr, "concurrent", times(tr, 4)), run(t, tr, "concurrent", times(tr, 1.2))
	if starved("total_ns") < 2*roomy("total_ns") || roomy("full_collections") != 0 {
		t.Errorf("it takes %v ns, with %v full stops; starved, %v ns", roomy("total_ns"), roomy("full_collections"), starved("total_ns"))
	}
}

func TestThreadsShortenPausesOnlyAsFarAsTheGraphAllows(t *testing.T) {
	t.Parallel()
	const shape = "classes: {Node: {size: 32, slots: 2}}\nprogram: [{new: {class: Node, into: a, %s}}, {set: {b: a}}, {drop: b}, {collect: 2}]"
	tree, list := build(t, fmt.Sprintf(shape, "shape: tree, depth: 16")), build(t, fmt.Sprintf(shape, "shape: list, length: 131071"))
	// Under parallel and g1, one thread visits the JVM's own objects, whatever the graph.
	perOwnObject := float64(sim.DefaultProfile().Costs[heap.RuntimeObjects].Time) / 1000
	graphTime := func(name string, m figures) float64 {
		time := m("pause_total_ns") - m("phase.fixed_ns")
		if name == "parallel" || name == "g1" {
			time -= perOwnObject * m("work.runtime_objects")
		}
		return time
	}
	for _, name := range realCollectors() {
		gain := func(tr *trace.Trace) float64 {
			one, eight := run(t, tr, name+":threads=1", times(tr, 10)), run(t, tr, name+":threads=8", sim.Config{Heap: 10 * tr.LiveBytesMax, Cores: 8})
			if eight("gc_total_ns") < 0.9*one("gc_total_ns") {
				t.Errorf("%s: threads lessen the work itself", name)
			}
			return graphTime(name, one) / graphTime(name, eight)
		}
		onTree, onList, most := gain(tree), gain(list), 1.05
		if name == "parallel" {
			most = onTree / 2 // its threads find new addresses a region at a time, whatever the graph
		}
		if onTree < 3 || onList > most {
			t.Errorf("%s: eight threads gain %.2f on a tree, and %.2f on a list", name, onTree, onList)
		}
	}
}

func TestSizingTradesTimeForMemory(t *testing.T) {
	t.Parallel()
	tr := build(t, "server", "requests=2000", "startup=4MiB")
	for _, name := range realCollectors() {
		fixed := run(t, tr, name, times(tr, 8))
		for _, rule := range []string{":sizing=proportional:growth=0.5", ":sizing=sqrt:growth=0.25", ":priority=0.6"} {
			m := run(t, tr, name+rule, times(tr, 8))
			if m("heap_used_max") > fixed("heap_used_max") || m("collections") < fixed("collections") || m("heap_used_max") > 2*m("live_bytes_max") {
				t.Errorf("%s%s uses %v bytes in %v collections, against %v in %v", name, rule, m("heap_used_max"), m("collections"), fixed("heap_used_max"), fixed("collections"))
			}
		}
	}
}

func TestSquareRootSizingKeepsItsEstimatesThroughAFullStop(t *testing.T) {
	t.Parallel()
	tr := build(t, `classes: {Node: {size: 64, slots: 2}}
collections: {kept: {capacity: 100_000, replace: random}}
program: [{new: {class: Node, into: kept, count: 200_000}}, {collect: 2}]
`)
	spec, err := all.Collectors().Parse("concurrent:sizing=sqrt")
	if err != nil {
		t.Fatal(err)
	}
	s, err := sim.Start(tr, sim.Config{Collector: spec, Heap: 256 * object.MiB})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	const floor = 4 * object.MiB
	if err := s.Advance(t.Context(), sim.Stop{}); err != nil || s.Runtime().Sizing.Goal() <= s.Heap().Used()+floor {
		t.Errorf("the goal is %v with %v in use, which is only the floor: %v", s.Runtime().Sizing.Goal(), s.Heap().Used(), err)
	}
}

func TestHeaderTakesHeapButIsNotFreedBytes(t *testing.T) {
	tr := build(t, "classes: {Node: {size: 24}}\nprogram: [{new: {class: Node, into: a, count: 1000}}, {collect: 2}]")
	plain, wide := run(t, tr, "markcompact", sim.Config{}), run(t, tr, "markcompact:header=8", sim.Config{})
	if plain("heap_used_max") != 24_000 || wide("heap_used_max") != 32_000 || wide("freed_bytes") != 999*24 {
		t.Errorf("used %v and %v, freed %v", plain("heap_used_max"), wide("heap_used_max"), wide("freed_bytes"))
	}
}

func TestACascadeOfFreesIsAPause(t *testing.T) {
	tr := build(t, "classes: {Node: {size: 24, slots: 1}}\nprogram: [{new: {class: Node, shape: list, length: 100_000, into: a}}, {drop: a}]")
	r := try(t, tr, "refcount", sim.Config{})
	if len(r.Pauses) != 1 || r.Pauses[0].Kind != "inline" || r.Pauses[0].Freed != 24*100_000 || r.Metrics["collections"].Int() != 0 {
		t.Errorf("the pauses are %+v", r.Pauses)
	}
}

func TestAYoungCollectionThatTurnsFullIsOnePause(t *testing.T) {
	tr := build(t, `
classes: {Node: {size: 32, slots: 1}}
program: [{new: {class: Node, shape: list, length: 20_000, into: a}}, {collect: {generation: 0}}]`)
	r := try(t, tr, "generational:nursery=800KiB:tenure=0", sim.Config{Heap: object.MiB, Verify: true})
	if len(r.Pauses) != 1 || r.Pauses[0].Kind != "full" || r.Metrics["pause_max_ns"] != r.Metrics["pause_total_ns"] || r.Metrics["full_collections"].Int() != 1 {
		t.Errorf("%s, with the pauses %+v", r.Status, r.Pauses)
	}
}

func TestImpossibleOptionsAreRefusedBeforeTheRun(t *testing.T) {
	tr := build(t, "classes: {Node: {size: 32}}\nprogram: [{new: {class: Node, into: a}}]")
	for text, want := range map[string]string{
		"generational:nursery=2MiB":                "leaves nothing of a heap of 1.00 MiB",
		"copying:nursery=1KiB":                     `unknown option "nursery"`,
		"generational:nursry=1KiB":                 `did you mean "nursery"`,
		"generational:tenure=1:tenure=2":           "given twice",
		"generational:tenure=16":                   "above the most, 15",
		"marksweep:allocator=first-fit:sweep=lazy": "cannot sweep lazily",
		"regional:pause=2":                         "not a time",
		"copying:priority=0.5:growth=2":            "priority sets growth",
	} {
		spec, err := all.Collectors().Parse(text)
		if err == nil {
			err = sim.Check(tr, sim.Config{Collector: spec, Heap: object.MiB})
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
