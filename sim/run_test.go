package sim_test

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/collectors/all"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace"
	"github.com/gcsim-project/gcsim/trace/tracetest"
)

const header = "gcsim-trace 1\nclass Node size=32 slots=1\n"

func read(t testing.TB, text string) *trace.Trace {
	t.Helper()
	tr, err := trace.ReadText(t.Context(), strings.NewReader(text), "test", trace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { tr.Close() })
	return tr
}

func config(t testing.TB, collector string, limit object.Bytes, extra ...*collectors.Definition) sim.Config {
	t.Helper()
	spec, err := append(all.Collectors(), extra...).Parse(collector)
	if err != nil {
		t.Fatal(err)
	}
	return sim.Config{Collector: spec, Heap: limit}
}

func run(t testing.TB, tr *trace.Trace, c sim.Config) *sim.Result {
	t.Helper()
	r, err := sim.Run(t.Context(), tr, c)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// flawed is a generational collector with no barrier, and with whatever else a test breaks.
type flawed struct {
	heap       *heap.Heap
	young, old *heap.Bump
	instead    func(*flawed)
}

func (c *flawed) Allocate(r heap.Ref, _ bool) bool { return c.young.Place(r) }
func (c *flawed) Room(bool) object.Bytes           { return c.young.Available() }

func (c *flawed) Collect(collectors.Depth) {
	if c.heap.Begin("young", false); c.instead != nil {
		c.instead(c)
		return
	}
	t := heap.NewTracer(c.heap, heap.Stayed)
	t.Move = func(r, _ heap.Ref) { c.old.Place(r) }
	t.Condemn(c.young, heap.Evacuate)
	t.Roots()
	t.Drain()
	c.young.Evacuated(t)
}

func TestBrokenCollectorsAreCaught(t *testing.T) {
	tr := read(t, header+"new 1 Node a\nnew 1000 Node b\nset b null\ncollect\nnew 2 Node 1.0\ncollect 2\n")
	const garbage = heap.Ref(2)
	for want, instead := range map[string]func(*flawed){
		"event 6: the collector freed object 3 (class Node), which is reachable":      nil,
		"event 6: a complete collection left object 2 (class Node)":                   func(*flawed) {},
		"event 4: the collector freed object 2 (class Node), which was already freed": func(c *flawed) { c.heap.Release(garbage); c.heap.Release(garbage) },
		"event 4: the collector panicked: oops":                                       func(*flawed) { panic("oops") },
		"two objects overlap":                                                         func(c *flawed) { c.heap.Object(garbage).Address -= 8 },
		"counts 72 used":                                                              func(c *flawed) { c.young.Drop(-8) },
	} {
		c := config(t, "flawed", object.MiB, &collectors.Definition{Name: "flawed", New: func(env *collectors.Env) (collectors.Collector, error) {
			return &flawed{env.Heap, heap.NewBump(env.Heap, "young"), heap.NewBump(env.Heap, "old"), instead}, nil
		}})
		c.Verify = true
		if r := run(t, tr, c); r.Status != sim.Failed || !strings.Contains(r.Detail, want) {
			t.Errorf("the run is %s (%s), want it to fail with %q", r.Status, r.Detail, want)
		}
	}
}

func TestAFailureThatDoesNotRepeatStillFailsTheRun(t *testing.T) {
	runs := 0
	c := config(t, "flawed", object.MiB, &collectors.Definition{Name: "flawed", New: func(env *collectors.Env) (collectors.Collector, error) {
		runs++
		return &flawed{env.Heap, heap.NewBump(env.Heap, "young"), heap.NewBump(env.Heap, "old"), func(c *flawed) {
			if runs == 1 {
				c.heap.Release(1)
			}
		}}, nil
	}})
	if r := run(t, read(t, header+"new 1 Node a\ncollect\n"), c); r.Status != sim.Failed || !strings.Contains(r.Detail, "freed an object, which is reachable") || runs != 2 {
		t.Errorf("after %d runs, the result is %s (%s)", runs, r.Status, r.Detail)
	}
}

func TestRunsWithoutAPauseHaveNullPercentiles(t *testing.T) {
	for _, text := range []string{header, header + "new 1 Node a\n"} {
		for _, name := range all.Collectors().Names() {
			c := config(t, name, object.MiB)
			c.HeapMap = true
			r := run(t, read(t, text), c)
			encoded, err := json.Marshal(r)
			if err != nil || r.Status != sim.OK || !strings.Contains(string(encoded), `"pause_max_ns":null`) || !r.Metrics["pause_p50_ns"].IsNull() {
				t.Errorf("%s: %v in %s", name, err, encoded)
			}
		}
	}
}

func TestClusteredPausesShowInUtilizationAndLatencyOnly(t *testing.T) {
	const request, collect = "enter request\nwork 1ms\n%sleave\n", "collect 2\n"
	clustered := fmt.Sprintf(request, strings.Repeat(collect, 10)) + strings.Repeat(fmt.Sprintf(request, ""), 9)
	spread := strings.Repeat(fmt.Sprintf(request, collect), 10)
	a, b := run(t, read(t, header+clustered), config(t, "copying", object.MiB)).Metrics, run(t, read(t, header+spread), config(t, "copying", object.MiB)).Metrics
	for _, name := range []string{"pauses", "pause_p50_ns", "pause_p99_ns", "pause_max_ns", "total_ns"} {
		if a[name] != b[name] {
			t.Errorf("%s is %v and %v", name, a[name], b[name])
		}
	}
	pause := a["pause_max_ns"].Float()
	if math.Abs(a["mmu_1ms"].Float()-(1-10*pause/1e6)) > 0.001 || math.Abs(b["mmu_1ms"].Float()-(1-pause/1e6)) > 0.001 ||
		a["scope.request.max_ns"].Float() < b["scope.request.max_ns"].Float()+8*pause {
		t.Errorf("MMU is %v and %v; latency %v and %v", a["mmu_1ms"], b["mmu_1ms"], a["scope.request.max_ns"], b["scope.request.max_ns"])
	}
}

func TestTimesFollowFromTheProfile(t *testing.T) {
	c := config(t, "copying", object.MiB)
	c.Costs = &sim.Profile{Event: sim.Cost{Time: 1000}, PauseThreshold: object.Microsecond}
	c.Costs.Costs[heap.Pauses].Time, c.Costs.Costs[heap.CopiedBytes].Time, c.Costs.Costs[heap.BumpAllocations].Time = 500_000, 1000, 10_000
	r := run(t, read(t, header+"class File size=8 slots=0 finalizer=7ns\nnew 1 Node a\nnew 2 File b\nset b null\nwork 100ns\ncollect\n"), c)
	for name, want := range map[string]int64{
		"mutator_ns": 105, "finalizer_ns": 7, "pause_total_ns": 532, "gc_total_ns": 552, "total_ns": 664,
		"phase.fixed_ns": 500, "phase.copying_ns": 32, "phase.allocation_ns": 20, "reclaim_delay_max_ns": 134, "floating_bytes_max": 8,
	} {
		if got := r.Metrics[name].Int(); got != want {
			t.Errorf("%s is %d, want %d", name, got, want)
		}
	}
	if want := []sim.Pause{{Event: 5, Start: 125, Duration: 532, Kind: "full", Cause: "collect",
		Phases: map[string]object.Nanos{"fixed": 500, "copying": 32}, Freed: 8, Copied: 32, Inline: 20}}; !reflect.DeepEqual(r.Pauses, want) {
		t.Errorf("the pauses are %+v, want %+v", r.Pauses, want)
	}
}

// restless pauses whenever it gets a step, and asks for none.
type restless struct {
	collectors.Collector
	heap *heap.Heap
}

func (c restless) Step() { c.heap.Stop("step") }

func TestAPauseAtTheEndTakesInTheLastEventsOwnWork(t *testing.T) {
	inner := config(t, "markcompact", object.MiB).Collector.Definition
	c := config(t, "restless", object.MiB, &collectors.Definition{Name: "restless", New: func(env *collectors.Env) (collectors.Collector, error) {
		collector, err := inner.New(env)
		return restless{collector, env.Heap}, err
	}})
	c.Costs = &sim.Profile{PauseThreshold: object.Microsecond}
	c.Costs.Costs[heap.Pauses].Time, c.Costs.Costs[heap.BumpAllocations].Time = 500_000, 10_000
	r := run(t, read(t, header+"new 1 Node a\nnew 2 Node b\nnew 3 Node c\n"), c)
	if len(r.Pauses) != 1 || r.Pauses[0].Start != 20 || r.Pauses[0].Duration != 510 {
		t.Errorf("the pauses are %+v, want one of 510 ns from 20", r.Pauses)
	}
}

func TestCompactionCountsEachSurvivorsSlotsPastAHole(t *testing.T) {
	tr := read(t, header+"new 1 Node a slots=0\nnew 2 Node b\nnew 3 Node c slots=100\nnew 4 Node d\nhint 1 tardy\nset b null\ncollect 2\n")
	if got := run(t, tr, config(t, "markcompact", object.MiB)).Metrics["work.scanned_slots"].Int(); got != 2*101 {
		t.Errorf("%d slots were scanned, want 101 to mark and 101 to adjust", got)
	}
}

func TestTheBooksAddUpAndStoppingChangesNothing(t *testing.T) {
	f := tracetest.Everything()
	f.Events, f.Threads = 2000, 0 // the sums are those of one thread
	for seed := range uint64(5) {
		tr := read(t, tracetest.Generate(seed, f).Text())
		for _, name := range all.Collectors().Names() {
			c := config(t, name, 48*object.KiB)
			whole := run(t, tr, c)
			checkSums(t, name, whole)
			s, err := sim.Start(tr, c)
			for err == nil && !s.Done() {
				err = s.Advance(t.Context(), sim.Stop{Event: s.Event() + 97, Collection: true})
				s.Result()
			}
			if err != nil || !reflect.DeepEqual(s.Result(), whole) {
				t.Errorf("seed %d, %s: stepping gives another result (%v)", seed, name, err)
			}
			s.Close()
		}
	}
}

func checkSums(t *testing.T, name string, r *sim.Result) {
	t.Helper()
	m := func(name string) int64 { return r.Metrics[name].Int() }
	var phases int64
	for _, phase := range sim.Phases() {
		phases += m("phase." + phase + "_ns")
	}
	var end object.Nanos
	for _, p := range r.Pauses {
		if p.Start < end {
			t.Errorf("%s: the pause at event %d overlaps the one before", name, p.Event)
		}
		end = p.Start + p.Duration
	}
	lost := m("total_ns") - m("mutator_ns") - m("finalizer_ns") - m("stall_ns") - m("paced_ns")
	if phases != m("gc_total_ns") || lost > phases || lost < m("pause_total_ns") || m("pauses") < m("work.pauses") ||
		m("allocated_bytes") != m("freed_bytes")+m("floating_bytes_end")+m("live_bytes_end") || m("heap_used_max") < m("live_bytes_max") {
		t.Errorf("%s: the metrics do not add up: %v", name, r.Metrics)
	}
}

// churn is a trace of a list of live nodes, and then of garbage.
func churn(t testing.TB, live, garbage int) *trace.Trace {
	t.Helper()
	b := trace.NewBuilder(trace.Options{})
	defer b.Close()
	site, into := b.Site(b.Class(object.Class{Name: "Node", Size: 32, Slots: 1}), ""), b.Root("list")
	for range live {
		into = b.New(site, into).Slot(0)
	}
	into = b.Root("junk")
	for range garbage {
		b.New(site, into)
	}
	tr, err := b.Finish()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { tr.Close() })
	return tr
}

func TestAHeapWithNoRoomToSpareThrashes(t *testing.T) {
	tr := churn(t, 10_000, 200_000)
	if r := run(t, tr, config(t, "markcompact", 32*10_010)); r.Status != sim.Thrashing {
		t.Errorf("the run is %s", r.Status)
	}
}

func TestReplayAllocatesNothingPerEvent(t *testing.T) {
	short, long := churn(t, 1000, 100_000), churn(t, 1000, 600_000)
	for _, name := range all.Collectors().Names() {
		c := config(t, name, object.MiB)
		if c.Collector.Definition.Baseline {
			continue
		}
		allocations := func(tr *trace.Trace) float64 { return testing.AllocsPerRun(1, func() { run(t, tr, c) }) }
		if extra := allocations(long) - allocations(short); extra > 1000 {
			t.Errorf("%s allocates %v more times for 500,000 more events", name, extra)
		}
	}
}

func TestARequestWithAnUnknownKeyIsAnErrorForItsCollectorOnly(t *testing.T) {
	tr := read(t, header+"request generational nursry=1KiB\n")
	if err := sim.Check(tr, config(t, "generational", object.MiB)); err == nil || !strings.HasPrefix(err.Error(), "test:3: ") {
		t.Errorf("got %v", err)
	}
	if r := run(t, tr, config(t, "copying", object.MiB)); r.Status != sim.OK {
		t.Errorf("another collector is %s", r.Status)
	}
}

func TestCallsReturnTheirBytes(t *testing.T) {
	s, err := sim.Start(read(t, header+"new 1 Node a\nnew 2 Node a\ncollect 2\nnew 3 Node 2.0 size=8\nfinalize 2 recursive\n"), config(t, "marksweep", object.MiB))
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	for _, want := range []struct {
		event int64
		bytes object.Bytes
	}{{3, 32}, {5, 40}} {
		err := s.Advance(t.Context(), sim.Stop{Event: want.event})
		if got, ok := s.Returned(); err != nil || !ok || got != want.bytes {
			t.Errorf("event %d returned %d (%v), want %d", want.event, got, err, want.bytes)
		}
	}
}

func TestOnlyTheBusiestScopesAreReported(t *testing.T) {
	text := header
	for i := range 3 * sim.MaxScopes {
		text += fmt.Sprintf("enter s%d\nleave\n", i)
	}
	r := run(t, read(t, text+"enter s250\nleave\n"), config(t, "copying", object.MiB))
	if len(r.Scopes) != sim.MaxScopes || len(r.Scopes["s250"]) != 2 || len(r.Notes) != 1 {
		t.Errorf("%d scopes are reported, with the notes %q", len(r.Scopes), r.Notes)
	}
}
