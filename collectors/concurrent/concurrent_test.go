package concurrent_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/collectors/concurrent"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace"
	"github.com/gcsim-project/gcsim/workload"
)

var registry = collectors.Registry{concurrent.Definition(), concurrent.Go()}

func build(t *testing.T, scenario string) *trace.Trace {
	t.Helper()
	s, err := workload.Parse("test.yaml", []byte(scenario))
	if err != nil {
		t.Fatal(err)
	}
	tr, err := s.Build(t.Context(), 1, nil, trace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { tr.Close() })
	return tr
}

type result struct{ *sim.Result }

func (r result) metric(name string) float64 { return r.Metrics[name].Float() }

func (r result) count(kind heap.Kind) (n int) {
	for _, p := range r.Pauses {
		if p.Kind == kind {
			n++
		}
	}
	return n
}

// run replays a trace, by default in a heap whose limit is far away.
func run(t *testing.T, tr *trace.Trace, collector string, c sim.Config) result {
	t.Helper()
	var err error
	if c.Collector, err = registry.Parse(collector); err != nil {
		t.Fatal(err)
	}
	if c.Heap == 0 {
		c.Heap = object.GiB
	}
	r, err := sim.Run(t.Context(), tr, c)
	if err != nil {
		t.Fatal(err)
	}
	if r.Status != sim.OK {
		t.Fatalf("%s is %s: %s", collector, r.Status, r.Detail)
	}
	return result{r}
}

// leisurely keeps 8 MiB, and allocates 256 MiB so slowly that next to nothing is born during marking.
const leisurely = `
classes: {Kept: {size: 1KiB, slots: 1}, Page: {size: 4KiB}}
program:
  - new: {class: Kept, shape: list, length: 8192, into: kept}
  - collect: 2
  - {repeat: 65_536, do: [{new: {class: Page, into: page}}, {work: 200us}]}`

func TestGOGCAndTheLimitSetHowOftenGoCollects(t *testing.T) {
	t.Parallel()
	tr := build(t, leisurely)
	// A cycle starts 95% of the way from the 8 MiB to the goal.
	for name, goal := range map[string]float64{
		"go": 16, "go:gogc=50": 12, "go:gogc=300": 32, "go:growth=3": 32, "go:limit=1GiB": 16, "go:gogc=10000:limit=21MiB": 20,
	} {
		r := run(t, tr, name, sim.Config{})
		if got, want := r.metric("concurrent_cycles"), 256/(0.95*(goal-8)); math.Abs(got-want) > 2+want/20 {
			t.Errorf("%s made %v cycles, want about %.0f", name, got, want)
		}
		if peak := r.metric("heap_used_max") / float64(object.MiB); peak > goal*1.02 {
			t.Errorf("%s used %.1f MiB, with a goal of %v", name, peak, goal)
		}
	}
}

func TestTheHeapIsGosHardLimit(t *testing.T) {
	t.Parallel()
	r := run(t, build(t, leisurely), "go:gogc=1000", sim.Config{Heap: 12 * object.MiB})
	if r.metric("full_collections") != 1 || r.metric("concurrent_cycles") < 256/4 {
		t.Errorf("%v full stops, of which the program asked for one, and %v cycles", r.metric("full_collections"), r.metric("concurrent_cycles"))
	}
}

func TestGoRefusesTwoGoals(t *testing.T) {
	tr := build(t, "program: [{work: 1ms}]")
	for _, other := range []string{"growth=2", "sizing=sqrt", "priority=0.5"} {
		spec, err := registry.Parse("go:gogc=50:" + other)
		if err == nil {
			_, err = sim.Run(t.Context(), tr, sim.Config{Collector: spec, Heap: object.MiB})
		}
		if err == nil || !strings.Contains(err.Error(), "give gogc or those") {
			t.Errorf("%s: %v", other, err)
		}
	}
}

func TestGoCollectsEveryTwoMinutes(t *testing.T) {
	tr := build(t, "classes: {Node: {size: 32}}\nprogram: [{new: {class: Node, into: a}}, {collect: 2}, {repeat: 630, do: [{work: 1s}]}]")
	if n := run(t, tr, "go", sim.Config{}).metric("concurrent_cycles"); n != 5 {
		t.Errorf("%v cycles in ten and a half minutes", n)
	}
}

// busy starts a cycle over a graph, and then only moves a root about.
func busy(t *testing.T, shape string) *trace.Trace {
	return build(t, fmt.Sprintf(`
classes: {Node: {size: 16, slots: 2}, Block: {size: 4MiB}}
variables: [p]
program:
  - new: {class: Node, %s, into: graph}
  - collect: 2
  - new: {class: Block, into: block}
  - {repeat: 200_000, do: [{set: {p: graph}}, {drop: p}]}`, shape))
}

// slowProgram gives each event 50 ns.
func slowProgram() *sim.Profile {
	p := sim.DefaultProfile()
	p.Event.Time = 50_000
	return p
}

// markingTime is the time between the two pauses of a run's only cycle.
func markingTime(t *testing.T, tr *trace.Trace, cores int) float64 {
	t.Helper()
	r := run(t, tr, "go", sim.Config{Cores: cores, Costs: slowProgram()})
	n := len(r.Pauses)
	if r.count(heap.Remark) != 1 || r.Pauses[n-1].Event == tr.Events {
		t.Fatalf("on %d cores the cycle did not end before the program: %+v", cores, r.Pauses)
	}
	return float64(r.Pauses[n-1].Start - r.Pauses[n-2].Start - r.Pauses[n-2].Duration)
}

func TestMarkingGoesOnWithoutAllocationOnTheCoresThatGoHas(t *testing.T) {
	t.Parallel()
	tree, list := busy(t, "shape: tree, depth: 14"), busy(t, "shape: list, length: 30_000")
	two := markingTime(t, tree, 2)
	if ratio := markingTime(t, tree, 1) / two; ratio < 3 || ratio > 4.5 {
		t.Errorf("a quarter of one core takes %.1f times as long as an idle core", ratio)
	}
	if ratio := two / markingTime(t, tree, 5); ratio < 3 || ratio > 4.5 {
		t.Errorf("four idle cores mark a tree %.1f times as fast as one", ratio)
	}
	if ratio := markingTime(t, list, 2) / markingTime(t, list, 5); ratio > 1.1 {
		t.Errorf("four idle cores mark a list %.1f times as fast as one", ratio)
	}
}

func TestGoPassesALimitThatWouldTakeOverHalfOfTheCPU(t *testing.T) {
	t.Parallel()
	tr := build(t, `
classes: {Kept: {size: 1KiB, slots: 1}, Page: {size: 4KiB}}
program:
  - new: {class: Kept, shape: list, length: 3000, into: kept}
  - {repeat: 20_000, do: [{new: {class: Page, into: page}}, {work: 1ms}]}`)
	slowMarker := sim.DefaultProfile()
	slowMarker.Costs[heap.MarkedObjects].Time, slowMarker.PauseThreshold = 100_000_000, 10*object.Millisecond
	r := run(t, tr, "go:limit=2MiB", sim.Config{Cores: 1, Costs: slowMarker})
	// Assists alone would take four fifths.
	if share := r.metric("gc_total_ns") / r.metric("total_ns"); share < 0.45 || share > 0.55 {
		t.Errorf("the collector took %.2f of the CPU", share)
	}
}

func TestGosBarrierShadesBothReferentsOnlyWhileMarking(t *testing.T) {
	const program = `
classes: {Node: {size: 16, slots: 2}, Block: {size: %s}}
program:
  - new: {class: Node, shape: list, length: 50_000, into: list}
  - set: {list.1: list}
  - collect: 2
  - new: {class: Block, into: block}
  - {repeat: 10, do: [{set: {list.1: list}}]}`
	for size, want := range map[string]float64{"1KiB": 0, "3300KiB": 20} {
		if got := run(t, build(t, fmt.Sprintf(program, size)), "go", sim.Config{}).metric("work.resolved_pointers"); got != want {
			t.Errorf("after a block of %s, ten stores shaded %v pointers, want %v", size, got, want)
		}
	}
}

func TestAssistsAndSweepsMakeNoPauses(t *testing.T) {
	t.Parallel()
	tr := build(t, `
classes: {Node: {size: 32, slots: 2}, Buffer: {size: 64KiB}}
program:
  - new: {class: Node, shape: tree, depth: 15, into: index}
  - {repeat: 400, do: [{new: {class: Buffer, into: b}}, {new: {class: Node, shape: list, length: 1000, into: l}}]}`)
	for _, name := range []string{"concurrent", "concurrent:background=0", "go"} {
		for _, cores := range []int{1, 2} {
			r := run(t, tr, name, sim.Config{Heap: 3 * tr.LiveBytesMax, Cores: cores})
			if r.count(heap.Inline) > 0 || r.count(heap.Full) > 0 || r.count(heap.Remark) < 5 {
				t.Errorf("%s on %d cores: %d inline pauses and %d full stops in %d cycles", name, cores, r.count(heap.Inline), r.count(heap.Full), r.count(heap.Remark))
			}
		}
	}
}

func TestTheFirstCycleAllowsForItsRoots(t *testing.T) {
	tr := build(t, `
classes: {Atom: {size: 128}}
collections: {atoms: {capacity: 16_384, replace: random, hold: roots}}
program: [{new: {class: Atom, into: atoms, count: 100_000}}]`)
	if r := run(t, tr, "concurrent:background=0", sim.Config{Heap: 3 * tr.LiveBytesMax}); r.count(heap.Full) > 0 || r.count(heap.Remark) == 0 {
		t.Errorf("the pauses are %+v", r.Pauses)
	}
}

func TestIdleTimeGoesToTheSweepOnceMarkingIsDone(t *testing.T) {
	tr := build(t, `
classes: {Node: {size: 32, slots: 1}}
program:
  - new: {class: Node, shape: list, length: 10_000, into: kept}
  - repeat: 300
    do: [{scope: frame, pragmas: [no-delay], do: [{new: {class: Node, shape: list, length: 1000, into: scene}}]}, {work: 10ms}]`)
	if r := run(t, tr, "go", sim.Config{}); r.count(heap.Inline) > 0 || r.count(heap.Remark) == 0 {
		t.Errorf("the pauses are %+v", r.Pauses)
	}
}

func TestACacheOfManySizesNeedsNoFullStop(t *testing.T) {
	t.Parallel()
	tr := build(t, `
classes: {Page: {size: {lognormal: {median: 220B, sigma: 0.8}, max: 5KiB}}, Token: {size: 112, slots: 1}}
variables: [pages]
program:
  - cache: {class: Page, into: pages, capacity: 15_000, keys: 150_000, skew: 0.9, count: 60_000}
  - repeat: 60_000
    do:
      - new: {class: Token, shape: list, length: 10, into: tokens}
      - cache: {class: Page, into: pages, capacity: 15_000, keys: 150_000, skew: 0.9}
      - work: 2us`)
	for _, name := range []string{"concurrent", "concurrent:background=0", "go"} {
		if r := run(t, tr, name, sim.Config{Heap: 3 * tr.LiveBytesMax, Cores: 1}); r.count(heap.Full) > 0 || r.count(heap.Remark) < 5 {
			t.Errorf("%s made %d full stops in %d cycles", name, r.count(heap.Full), r.count(heap.Remark))
		}
	}
}

func TestWithGOGCOffOnlyTheLimitStartsCycles(t *testing.T) {
	t.Parallel()
	tr := build(t, leisurely)
	if n := run(t, tr, "go:gogc=off", sim.Config{}).metric("concurrent_cycles"); n != 0 {
		t.Errorf("%v cycles with no limit", n)
	}
	// The goal is 97 MiB, so there are 85 between cycles.
	if n := run(t, tr, "go:gogc=OFF:limit=100MiB", sim.Config{}).metric("concurrent_cycles"); n < 2 || n > 3 {
		t.Errorf("%v cycles for 256 MiB", n)
	}
}
