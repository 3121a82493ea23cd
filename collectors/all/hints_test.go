package all_test

import (
	"fmt"
	"testing"

	"github.com/gcsim-project/gcsim/collectors/all"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

func TestEachHintAvoidsRealWork(t *testing.T) {
	for _, c := range []struct {
		hint    object.Hints
		counter string
	}{{object.Tardy, "work.marked_objects"}, {object.Immortal, "work.marked_objects"}, {object.Keystone, "work.visited_tests"}} {
		t.Run(c.hint.String(), func(t *testing.T) {
			t.Parallel()
			tr := build(t, c.hint.String())
			for _, name := range realCollectors() {
				with, without := run(t, tr, name, sim.Config{}), run(t, tr, name, sim.Config{Ignore: c.hint})
				t.Logf("%s: gc_total_ns %+.1f%%, %s %+.1f%%", name,
					100*(with("gc_total_ns")/without("gc_total_ns")-1), c.counter, 100*(with(c.counter)/without(c.counter)-1))
				faster := with("gc_total_ns") < without("gc_total_ns")
				// Evacuation cannot skip its forwarding test.
				if c.hint == object.Keystone && with("work.copied_objects") > 0 {
					if with(c.counter) > 1.05*without(c.counter) {
						t.Errorf("%s makes more tests", name)
					}
				} else if !faster || with(c.counter) > 0.95*without(c.counter) {
					t.Errorf("%s gains too little", name)
				}
				if c.hint != object.Keystone && with("work.barriers") == 0 {
					t.Errorf("%s pays for no barrier", name)
				}
			}
		})
	}
}

func TestTimelyPreventsDeadlockAndStalls(t *testing.T) {
	philosophers, handles := build(t, "philosophers"), build(t, "handles")
	ignored := sim.Config{Ignore: object.Timely}
	for _, name := range realCollectors() {
		run(t, philosophers, name, sim.Config{})
		if r := try(t, philosophers, name, ignored); r.Status != sim.Deadlock {
			t.Errorf("%s: without the hint, philosophers is %s", name, r.Status)
		}
		if with, without := run(t, handles, name, sim.Config{})("resource_stalls"), run(t, handles, name, ignored)("resource_stalls"); with != 0 || without < 10 {
			t.Errorf("%s stalls %v times with the hint, and %v without", name, with, without)
		}
	}
}

func TestAnimationPausesInsideDrawOnlyWithoutItsPragma(t *testing.T) {
	smooth, plain := build(t, "animation"), build(t, "animation", "smooth=false")
	for _, name := range realCollectors() {
		m := run(t, smooth, name, sim.Config{})
		if m("delay_violations") != 0 {
			t.Errorf("%s pauses %v times inside draw", name, m("delay_violations"))
		}
		shortest := 30_000.0
		if name == "zgc" {
			shortest = 4_000 // all of its pauses are brief ones
		}
		if name != "refcount" && run(t, plain, name, sim.Config{})("scope.draw.max_ns") < m("scope.draw.max_ns")+shortest {
			t.Errorf("%s has no pause inside draw even without the pragma", name)
		}
	}
}

// replacedHolders keeps a table of holders, each with a timely object, beside a
// large live structure that the holders refer into, and replaces them at random.
const replacedHolders = `
params: {live: 1000, holders: 100, steps: 1000}
classes:
  Node: {size: 24, slots: 2}
  Table: {size: 8 * holders, slots: holders}
  Holder: {size: 32, fields: [file, world, self]}
  File: {size: 32, fields: [owner], finalizer: 1us, hints: [timely]}
program:
  - new: {class: Node, shape: list, length: live, into: world}
  - new: {class: Table, into: table}
  - repeat: steps
    do:
      - new: {class: Holder, into: holder}
      - new: {class: File, into: holder.file}
      - set: {holder.world: world, holder.file.owner: holder, "table[random(holders)]": holder}
`

func holders(t testing.TB, scale int) (events float64, replay func(collector string) figures) {
	tr := build(t, replacedHolders, fmt.Sprint("live=", 10_000*scale), fmt.Sprint("holders=", 100*scale), fmt.Sprint("steps=", 2000*scale))
	return float64(tr.Events), func(collector string) figures { return run(t, tr, collector, sim.Config{}) }
}

func TestTimelyCostFollowsTheTraceNotTheHeap(t *testing.T) {
	smallEvents, small := holders(t, 1)
	largeEvents, large := holders(t, 10)
	for _, name := range all.Classic {
		a, b := small(name), large(name)
		if before, after := a("phase.timely_ns")/smallEvents, b("phase.timely_ns")/largeEvents; before == 0 || after > 1.1*before || b("timely_lag_max_events") != 0 {
			t.Errorf("%s: timely costs %.1f ns per event in a small heap, and %.1f in a large one", name, before, after)
		}
	}
}

// BenchmarkTimelyGrowth shows real time per event. At scale 100 there are
// 10,000 timely objects beside a million live ones.
func BenchmarkTimelyGrowth(b *testing.B) {
	for _, scale := range []int{1, 10, 100} {
		events, replay := holders(b, scale)
		for _, name := range all.Classic {
			b.Run(fmt.Sprintf("scale=%d/%s", scale, name), func(b *testing.B) {
				var m figures
				for b.Loop() {
					m = replay(name)
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N)/events, "ns/event")
				b.ReportMetric(m("gc_total_ns")/events, "simulated-ns/event")
			})
		}
	}
}

func TestARequestedNurseryTakesEffectAtOnce(t *testing.T) {
	const program = `
classes: {Node: {size: 32}}
program:
  - new: {class: Node, into: a, count: %d}
  - {request: generational, with: {nursery: 64KiB}}
  - new: {class: Node, into: a, count: 20_000}
`
	heap := sim.Config{Heap: 64 << 20}
	for _, before := range []int{0, 10} {
		tr := build(t, fmt.Sprintf(program, before))
		got, want := run(t, tr, "generational", heap)("collections"), run(t, tr, "generational:nursery=64KiB", heap)("collections")
		if got != want || want == 0 {
			t.Errorf("after %d objects: %v collections, and %v with the option", before, got, want)
		}
	}
}

func TestGrowthAloneMeansProportionalSizing(t *testing.T) {
	tr := build(t, "cycles", "rounds=600")
	collections := func(options string) float64 { return run(t, tr, "marksweep"+options, sim.Config{})("collections") }
	if alone := collections(":growth=0.3"); alone != collections(":sizing=proportional:growth=0.3") || alone <= collections("") {
		t.Errorf("growth alone gives %v collections", alone)
	}
}

func TestLocalPassesShortenPauses(t *testing.T) {
	tr := build(t, "compiler")
	for _, name := range realCollectors() {
		r := try(t, tr, name, sim.Config{})
		var local int
		for _, p := range r.Pauses {
			if p.Kind == "local" {
				local++
			}
		}
		if r.Status != sim.OK || local == 0 || r.Metrics["local_violations"].Int() != 0 {
			t.Errorf("%s is %s, with %d local collections and %v violations", name, r.Status, local, r.Metrics["local_violations"])
		}
	}
}
