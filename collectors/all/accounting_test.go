package all_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/collectors/all"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

func near(a, b, share float64) bool { return math.Abs(a-b) <= share*max(a, b) }

func TestThrashingFollowsTheShareOfTimeLost(t *testing.T) {
	t.Parallel()
	const program = `
params: {think: 0s}
classes: {Node: {size: 48, slots: 2}, Page: {size: 4KiB}}
program:
  - new: {class: Node, shape: tree, depth: 12, into: index}
  - work: 1000s   # good times earn no credit
  - {repeat: 12_000, do: [{new: {class: Page, into: page}}, {work: think}]}
`
	tight := sim.Config{Heap: 400 * object.KiB}
	if m := run(t, build(t, program, "think=10ms"), "markcompact", tight); m("collections") < 3000 {
		t.Errorf("the healthy run made only %v collections", m("collections"))
	}
	hopeless := build(t, program)
	r := try(t, hopeless, "markcompact", tight)
	if lost := object.Nanos(r.Metrics["pause_total_ns"].Int()); r.Status != sim.Thrashing || lost > object.Second {
		t.Errorf("the hopeless run is %s after %s of pauses", r.Status, lost)
	}
	tight.Thrashing = 1_000_000
	run(t, hopeless, "markcompact", tight)
}

func TestACursorOnARingCostsTimelyTheSameAtAnyLength(t *testing.T) {
	t.Parallel()
	const program = `
params: {n: 0}
classes: {Link: {size: 32, slots: 2}, Holder: {size: 16, slots: 1}, File: {size: 16, hints: [timely]}}
variables: [p, q]
program:
  - new: {class: Link, shape: ring, length: n, into: p}
  - new: {class: File, into: p.1}
  - new: {class: Holder, into: h}
  - %s
  - {repeat: 20_000, do: [%s]}
`
	for _, c := range [][2]string{
		{"work: 1ns", "{set: {p: p.0}}"},
		{"work: 1ns", "{set: {p: p.0.0.0}}"},
		{"work: 1ns", "{set: {q: p.0.0}}, {drop: p}, {set: {p: q}}, {drop: q}"},
		{"set: {h.0: p, p: null}", "{set: {h.0: h.0.0.0}}"},
		{"work: 1ns", "{scope: step, pragmas: [timely], do: [{set: {p: p.0.0}}]}"},
	} {
		steps := func(n string) float64 {
			return run(t, build(t, fmt.Sprintf(program, c[0], c[1]), n), "marksweep", sim.Config{})("work.witness_steps")
		}
		if short, long := steps("n=301"), steps("n=3001"); long > 1.5*short {
			t.Errorf("%s: %v steps on a short ring, and %v on a long one", c[1], short, long)
		}
	}
}

func TestInlineWorkCountsWhereItHappens(t *testing.T) {
	t.Parallel()
	const burst = `
params: {idle: 0s}
classes: {Node: {size: 40, slots: 1}}
program: [{work: idle}, {repeat: 1000, do: [{new: {class: Node, shape: list, length: 200, into: p}}, {drop: p}]}, {work: idle}]`
	busy, idle := run(t, build(t, burst), "refcount", sim.Config{}), run(t, build(t, burst, "idle=3s"), "refcount", sim.Config{})
	if math.Abs(busy("mmu_1ms")-idle("mmu_1ms")) > 0.02 || busy("mmu_1ms") > 0.5 || busy("pauses") != 0 {
		t.Errorf("MMU is %v, and %v with idle time around it, after %v pauses", busy("mmu_1ms"), idle("mmu_1ms"), busy("pauses"))
	}
	huge := build(t, "classes: {Image: {size: 1GiB}}\nprogram: [{work: 1s}, {new: {class: Image, into: a}}, {work: 1s}]")
	if mmu := run(t, huge, "copying", sim.Config{})("mmu_1ms"); mmu > 0.001 {
		t.Errorf("MMU is %v while a GiB is cleared", mmu)
	}
}

func TestAnInlinePausePaysNoFixedCost(t *testing.T) {
	m := run(t, build(t, "classes: {Node: {size: 24, slots: 1}}\nprogram: [{new: {class: Node, shape: list, length: 5000, into: a}}, {drop: a}]"), "refcount", sim.Config{})
	if m("pauses") != 1 || m("phase.fixed_ns") != 0 {
		t.Errorf("%v pauses paid %v ns of fixed cost", m("pauses"), m("phase.fixed_ns"))
	}
}

func TestThreadsShareWorkNotObjects(t *testing.T) {
	t.Parallel()
	const program = `
params: {extra: 0}
classes: {Small: {size: 32, slots: 1}, Big: {size: 8MiB, slots: 1_000_000}}
collections: {few: {capacity: 64, hold: roots}}
program:
  - %s
  - {repeat: extra, do: [{new: {class: Small, into: few}}]}
  - collect: 2
`
	for _, bulk := range []string{
		"new: {class: Big, into: a}", "new: {class: Small, shape: list, length: 100_000, into: a}", "new: {class: Small, count: 400_000, into: garbage}",
	} {
		alone, among := build(t, fmt.Sprintf(program, bulk)), build(t, fmt.Sprintf(program, bulk), "extra=64")
		for _, name := range []string{"marksweep", "copying", "markcompact", "immix"} {
			c := sim.Config{Heap: 64 * object.MiB, Cores: 8}
			if a, b := run(t, alone, name+":threads=8", c)("pause_max_ns"), run(t, among, name+":threads=8", c)("pause_max_ns"); !near(a, b, 0.1) {
				t.Errorf("%s, %s: 64 more objects change the pause from %v to %v", name, bulk, a, b)
			}
		}
	}
}

func TestBackgroundWorkNeedsACore(t *testing.T) {
	t.Parallel()
	tr := build(t, "server", "requests=2000", "startup=2MiB", "threads=1", "rate=1e9") // so that it is never idle
	two, one := run(t, tr, "concurrent", sim.Config{}), run(t, tr, "concurrent", sim.Config{Cores: 1})
	idle := one("total_ns") - one("cpu_ns") // only until the first arrival
	if two("cpu_ns") <= two("total_ns") || idle < 0 || idle > 10 || one("total_ns") <= two("total_ns") {
		t.Errorf("on two cores %v ns and %v of CPU; on one %v and %v", two("total_ns"), two("cpu_ns"), one("total_ns"), one("cpu_ns"))
	}
}

func TestAKeystoneSavesOnlyTheTestsThatAreSkipped(t *testing.T) {
	tr := build(t, `
classes: {Group: {size: 32, slots: 2, hints: [keystone]}, Part: {size: 16}}
program: [{new: {class: Part, into: held}}, {new: {class: Group, into: g}}, {set: {g.0: held}}, {new: {class: Part, into: g.1}}, {collect: 2}]`)
	if m := run(t, tr, "marksweep", sim.Config{}); m("work.visited_tests") != 0 || m("marked_objects") != 4 {
		t.Errorf("marking made %v tests and %v marks, want none, and the member in a variable marked twice", m("work.visited_tests"), m("marked_objects"))
	}
	if m := run(t, tr, "copying", sim.Config{}); m("work.visited_tests") != 2 || m("work.copied_objects") != 3 {
		t.Errorf("copying made %v tests and %v copies", m("work.visited_tests"), m("work.copied_objects"))
	}
}

func TestHumongousObjectsTakeWholeRegionsInsideTheHeap(t *testing.T) {
	const region, limit = 64 * object.KiB, 20 * 64 * object.KiB
	halves := build(t, "classes: {A: {size: 33KiB}}\ncollections: {k: {capacity: 21, hold: roots}}\nprogram: [{new: {class: A, count: 21, into: k}}]")
	if r := try(t, halves, "regional:region=64KiB", sim.Config{Heap: limit}); r.Status != sim.OutOfMemory {
		t.Errorf("21 humongous objects in 20 regions are %s", r.Status)
	}
	mixed := build(t, `
classes: {A: {size: {uniform: {min: 33KiB, max: 150KiB}}}, B: {size: 64}}
collections: {k: {capacity: 3, hold: roots, replace: random}}
program: [{repeat: 200, do: [{new: {class: A, into: k}}, {new: {class: B, count: 100, into: b}}]}]`)
	spec, _ := all.Collectors().Parse("regional:region=64KiB")
	s, err := sim.Start(mixed, sim.Config{Collector: spec, Heap: limit, Verify: true})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	low, high := heap.Address(math.MaxInt64), heap.Address(0)
	for !s.Done() && s.Advance(t.Context(), sim.Stop{Event: s.Event() + 50}) == nil {
		s.Heap().Each(func(r heap.Ref) {
			o := s.Heap().Object(r)
			low, high = min(low, o.Address), max(high, o.Address+heap.Address(o.Size))
			if o.Size > region/2 && o.Address%heap.Address(region) != low%heap.Address(region) {
				t.Fatalf("an object of %s is at %#x, inside a region", o.Size, o.Address)
			}
		})
	}
	if r := s.Result(); r.Status != sim.OK || high-low > heap.Address(limit) {
		t.Errorf("the run is %s (%s), and its objects span %d bytes", r.Status, r.Detail, high-low)
	}
}

func TestConcurrentPacesItselfPastFreeCellsOfOtherSizes(t *testing.T) {
	t.Parallel()
	tr := build(t, `
classes: {Entry: {size: {lognormal: {median: 300B, sigma: 0.9}, max: 5KiB}}, Scrap: {size: 72, slots: 1}}
collections: {store: {capacity: 8000, replace: random}}
program:
  - new: {class: Entry, count: 8000, into: store}
  - {repeat: 30_000, do: [{new: {class: Scrap, shape: list, length: 20, into: s}}, {new: {class: Entry, into: store}}, {work: 4us}]}`)
	for _, name := range []string{"concurrent", "concurrent:background=0"} {
		if m := run(t, tr, name, times(tr, 3)); m("full_collections") != 0 || m("concurrent_cycles") < 5 {
			t.Errorf("%s made %v full stops and %v cycles", name, m("full_collections"), m("concurrent_cycles"))
		}
	}
}

func TestKindsOfCollectionAreCountedAsALogWould(t *testing.T) {
	t.Parallel()
	tr := build(t, "table", "slots=4096", "updates=100_000")
	for _, name := range []string{"marksweep", "generational", "immix:sticky=true", "concurrent", "regional"} {
		r, log := try(t, tr, name, times(tr, 4)), map[heap.Kind]int64{}
		for _, p := range r.Pauses {
			log[p.Kind]++
		}
		m := func(name string) int64 { return r.Metrics[name].Int() }
		if m("full_collections") != log["full"] || m("young_collections") < log["young"]+log["mixed"] || m("concurrent_cycles") < log["remark"] ||
			m("collections") != m("young_collections")+m("full_collections")+m("concurrent_cycles") {
			t.Errorf("%s: %d young, %d full and %d concurrent, with the pauses %v", name, m("young_collections"), m("full_collections"), m("concurrent_cycles"), log)
		}
	}
}

func TestMeasuringStartsAtTheLabel(t *testing.T) {
	tr := build(t, `
classes: {Node: {size: 32, slots: 1}}
program:
  - {scope: request, do: [{new: {class: Node, shape: list, length: 10_000, into: a}}, {collect: 2}, {work: 1s}]}
  - drop: a
  - label: ready
  - {scope: request, do: [{collect: 2}, {work: 1ms}]}`)
	whole, steady := try(t, tr, "copying", sim.Config{}), try(t, tr, "copying", sim.Config{From: "ready"})
	m, last := steady.Metrics, whole.Pauses[1]
	if steady.From != "ready" || len(steady.Pauses) != 1 || steady.Pauses[0].Start != last.Start || m["pause_max_ns"] != sim.Whole(last.Duration) ||
		m["total_ns"].Int() > 2e6 || m["scope.request.max_ns"].Int() > 2e6 || m["mmu_100ms"].Float() > 0.999 ||
		m["gc_total_ns"].Int() > int64(last.Duration)+1 || m["allocated_bytes"] != whole.Metrics["allocated_bytes"] {
		t.Errorf("from the label: %v", m)
	}
	for _, label := range []string{"redy", "request"} {
		spec, _ := all.Collectors().Parse("copying")
		if _, err := sim.Run(t.Context(), tr, sim.Config{Collector: spec, Heap: object.MiB, From: label}); err == nil {
			t.Errorf("%s passes for a label", label)
		}
	}
}

func TestWhatCannotApplyIsNoted(t *testing.T) {
	tr := build(t, "classes: {A: {size: 64}}\nprogram: [{request: generational, with: {nursery: 3GiB}}, {new: {class: A, count: 100, into: a}}]")
	for name, want := range map[string]string{"generational": "3.00 GiB did not apply", "regional:pause=1us": "cannot be met", "copying:threads=3": "2 of the 3", "copying": ""} {
		if notes := strings.Join(try(t, tr, name, sim.Config{}).Notes, " "); !strings.Contains(notes, want) || want == "" && notes != "" {
			t.Errorf("%s notes %q, want %q", name, notes, want)
		}
	}
}

func TestATraceAtScopeExitSparesOuterGarbageInsideLocal(t *testing.T) {
	tr := build(t, `
classes: {File: {size: 32, finalizer: 1us}}
program:
  - {new: {class: File, into: a}}
  - drop: a
  - {scope: pass, pragmas: [local], do: [{scope: step, pragmas: [timely], do: [{new: {class: File, into: b}}, {drop: b}]}, {work: 1us}]}`)
	var at []int64
	try(t, tr, "marksweep:timely=scope", sim.Config{Finalizer: func(object, event int64) { at = append(at, object, event) }})
	if len(at) != 4 || at[0] != 2 || at[3] != tr.Events {
		t.Errorf("objects and the events that finalized them: %v, want the outer one at the last event, %d", at, tr.Events)
	}
}
