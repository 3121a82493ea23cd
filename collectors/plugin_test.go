package collectors_test

import (
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/cli"
	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/collectors/collectortest"
	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

var (
	audits     = machine.Register(machine.Counter{Name: "audits", Phase: "auditing", Help: "collections audited", Price: 7000})
	ownBirths  = machine.Register(machine.Counter{Name: "own_births", Phase: "allocation", Help: "objects placed in a log", Price: 100})
	storeTests = machine.Register(machine.Counter{Name: "store_tests", Phase: "barriers", Help: "stores that its filter saw", Price: 100})
)

// A logSpace is a BulkSpace made from exported names alone. It never reuses an address.
type logSpace struct {
	heap.Ledger
	heap    *heap.Heap
	members []heap.Ref
	top     object.Bytes
	inBulk  int
}

func (s *logSpace) Cell(o *heap.Object) object.Bytes { return s.heap.Footprint(o) }
func (s *logSpace) Room() object.Bytes               { return 0 }

func (s *logSpace) Each(visit func(heap.Ref)) {
	for _, r := range s.members {
		visit(r)
	}
}

func (s *logSpace) Place(r heap.Ref) bool {
	o := s.heap.Object(r)
	if !s.Commit(s.Cell(o)) {
		return false
	}
	s.Put(o, s.top, s.Cell(o))
	s.top, s.members = s.top+s.Cell(o), append(s.members, r)
	return true
}

func (s *logSpace) Allot(births []heap.Birth, below, room object.Bytes) int {
	n, bytes := s.LayOut(births, below, min(room, s.heap.Uncommitted()), s.top)
	s.Commit(bytes)
	s.top += bytes
	return n
}

func (s *logSpace) Enrol(_ []heap.Birth, refs []heap.Ref) {
	s.members, s.inBulk = append(s.members, refs...), s.inBulk+len(refs)
}

func (s *logSpace) Remove(r heap.Ref) {
	i := slices.Index(s.members, r)
	s.members = slices.Delete(s.members, i, i+1)
	s.forget(r)
}

func (s *logSpace) forget(r heap.Ref) {
	s.Drop(s.Cell(s.heap.Object(r)))
	s.Uncommit(s.Cell(s.heap.Object(r)))
}

func (s *logSpace) sweep() {
	s.members = slices.DeleteFunc(s.members, func(r heap.Ref) bool {
		o := s.heap.Object(r)
		if o.Flags ^= heap.Marked; o.Flags&heap.Marked == 0 {
			return false
		}
		s.forget(r)
		s.heap.Free(r)
		return true
	})
}

// An auditor marks and sweeps two logs: one of small objects, and one of large ones, whose stores it hears of.
type auditor struct {
	heap         *heap.Heap
	tracer       *heap.Tracer
	small, large *logSpace
	heard        []heap.Slot
}

const largeSize = 256

func (c *auditor) Room(bool) object.Bytes { return c.heap.Uncommitted() }
func (c *auditor) Lane() heap.Lane        { return heap.NewLane(c.small, largeSize) }

func (c *auditor) Allocate(r heap.Ref, _ bool) bool {
	if c.heap.Object(r).Size >= largeSize {
		return c.large.Place(r)
	}
	return c.small.Place(r)
}

func (c *auditor) Collect(collectors.Depth) {
	c.heap.Begin(heap.Full, true)
	c.heap.Count(audits, 1)
	c.tracer.CondemnAll()
	c.tracer.AllRoots()
	c.tracer.Drain()
	c.small.sweep()
	c.large.sweep()
}

// defineAuditor makes each run's collector in c. Its barrier is a Filter, or else makes the same test itself.
func defineAuditor(c *auditor) *collectors.Definition {
	return &collectors.Definition{
		Name: "auditor", Options: []collectors.Option{{Name: "filter", Type: collectors.Switch, Default: "true"}},
		New: func(env *collectors.Env) (collectors.Collector, error) {
			h := env.Heap
			*c = auditor{heap: h, tracer: heap.NewTracer(h, heap.Marked), small: &logSpace{heap: h}, large: &logSpace{heap: h}}
			h.Open(c.small, "small", heap.Unbounded, ownBirths)
			h.Open(c.large, "large", heap.Unbounded, ownBirths)
			c.large.SetGeneration(1)
			hear := heap.BarrierFunc(func(s heap.Slot, _, _ heap.Ref) { c.heard = append(c.heard, s) })
			if env.Options.Switch("filter") {
				heap.NewFilter(h, 1, storeTests, hear)
				return c, nil
			}
			h.OnWrite(heap.BarrierFunc(func(s heap.Slot, old, value heap.Ref) {
				if h.Count(storeTests, 1); h.GenerationOf(s.Holder) >= 1 {
					hear(s, old, value)
				}
			}))
			return c, nil
		},
	}
}

func TestAPluginsOwnSpaceAndFilterAreSafe(t *testing.T) {
	collectortest.RunSafety(t, defineAuditor(new(auditor)))
}

func TestAPluginsOwnBulkSpaceAndFilterChangeNoResult(t *testing.T) {
	const lists, length = 100, 30
	events := "new 1 Node table size=256 slots=4\n"
	for i := range lists {
		head := 2 + i*length
		events += fmt.Sprintf("new %d Node 1.%d\n", head, i%4)
		for id := head + 1; id < head+length; id++ {
			events += fmt.Sprintf("new %d Node %d.0 size=%d\n", id, id-1, 8+id%50)
		}
	}
	var fast, unbatched, unfiltered auditor
	got := replay(t, events, "auditor", sim.Config{Heap: 32 * object.KiB, Verify: true}, defineAuditor(&fast))
	m := func(name string) int64 { return got.Metrics[name].Int() }
	if m("collections") == 0 || m("work.own_births") != 1+lists*length || m("work.store_tests") != lists*length || len(fast.heard) != lists {
		t.Errorf("the barrier heard of %d stores, want %d; the metrics are %v", len(fast.heard), lists, got.Metrics)
	}
	if fast.small.inBulk < lists*length/2 {
		t.Errorf("only %d of %d objects were placed in bulk", fast.small.inBulk, lists*length)
	}
	for c, want := range map[*auditor]*sim.Result{
		&unbatched:  replay(t, events, "auditor", sim.Config{Heap: 32 * object.KiB, Unbatched: true}, defineAuditor(&unbatched)),
		&unfiltered: replay(t, events, "auditor:filter=false", sim.Config{Heap: 32 * object.KiB}, defineAuditor(&unfiltered)),
	} {
		if c.small.inBulk != 0 || !slices.Equal(c.heard, fast.heard) || !reflect.DeepEqual(got, want) {
			t.Errorf("with %d objects placed in bulk the metrics are %v, and with %d %v", fast.small.inBulk, got.Metrics, c.small.inBulk, want.Metrics)
		}
	}
}

// gcsim runs a plug-in's command, in a folder with these files and a trace that collects three times.
func gcsim(t *testing.T, d *collectors.Definition, files map[string]string, args string) (status int, out, problems string) {
	t.Helper()
	t.Chdir(t.TempDir())
	files["three.txt"] = header + "new 1 Node a\ncollect\ncollect\ncollect\n"
	for name, text := range files {
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	var stdout, stderr strings.Builder
	status = cli.Run(t.Context(), strings.Fields(args+" --no-report -j 1"), nil, &stdout, &stderr, d)
	return status, stdout.String(), stderr.String()
}

func TestAPluginsCounterReachesTheMetricsAtItsOwnPriceOrTheProfiles(t *testing.T) {
	var totals []int64
	for i, want := range []int64{3 * 7, 3 * 50} {
		flag := []string{"", " --costs dear.yaml"}[i]
		_, out, problems := gcsim(t, defineAuditor(new(auditor)), map[string]string{"dear.yaml": "costs: {audits: 50ns}\n"}, "run three.txt -c auditor --format json"+flag)
		var results experiment.Results
		if err := json.Unmarshal([]byte(out), &results); err != nil {
			t.Fatal(err, problems)
		}
		m := results.Runs[0].Metrics
		if m["work.audits"].Int() != 3 || m["phase.auditing_ns"].Int() != want {
			t.Errorf("%v audits took %v ns, want 3 in %d", m["work.audits"], m["phase.auditing_ns"], want)
		}
		totals = append(totals, m["total_ns"].Int())
	}
	if extra := totals[1] - totals[0]; extra != 3*(50-7) {
		t.Errorf("the higher price adds %d ns to the run, want %d", extra, 3*(50-7))
	}
}

func TestAPluginsCounterIsInTheProfilesThatAreWritten(t *testing.T) {
	for _, p := range sim.StockProfiles() {
		var text strings.Builder
		if err := p.Write(&text); err != nil || !strings.Contains(text.String(), "audits: {time: 7ns, basis: assumed") {
			t.Errorf("%s is (%v):\n%s", p.Name, err, &text)
		}
	}
}

func TestAPluginsCounterAndPhaseCanHaveBudgets(t *testing.T) {
	for budget, want := range map[string]int{
		"work.audits: {max: 3}": 0, "work.audits: {max: 2}": 1, "phase.auditing_ns: {max: 21ns}": 0, "phase.auditing_ns: {max: 20ns}": 1,
	} {
		d, dir := defineAuditor(new(auditor)), t.TempDir()
		files := map[string]string{"study.yaml": "workloads: [three.txt]\ncollectors: [auditor]\nbudgets:\n  " + budget + "\n"}
		gcsim(t, d, files, "check study.yaml --update --baseline "+dir+"/baseline.json")
		if status, out, problems := gcsim(t, d, files, "check study.yaml --baseline "+dir+"/baseline.json"); status != want {
			t.Errorf("%s: the exit status is %d, want %d:\n%s%s", budget, status, want, out, problems)
		}
	}
}

// careless reads its options when it collects.
type careless struct {
	collectors.Collector
	read func()
}

func (c careless) Collect(collectors.Depth) { c.read() }

func TestMisreadingAnOptionInACollectorsCodeFailsTheRun(t *testing.T) {
	for want, read := range map[string]func(collectors.Options){
		`its code reads an unknown option "filtre"`:                                        func(o collectors.Options) { o.Switch("filtre") },
		`its code reads an unknown option "Filter"`:                                        func(o collectors.Options) { o.Given("Filter") },
		"its code reads the option filter as a number, but declares it as a true or false": func(o collectors.Options) { o.Number("filter") },
		"its code reads the option growth as a size, but declares it as a number":          func(o collectors.Options) { o.Size("growth") },
	} {
		for _, inNew := range []bool{true, false} {
			d := defineAuditor(new(auditor))
			create := d.New
			d.New = func(env *collectors.Env) (collectors.Collector, error) {
				if inNew {
					read(env.Options)
				}
				c, err := create(env)
				return careless{c, func() { read(env.Options) }}, err
			}
			if status, out, problems := gcsim(t, d, map[string]string{}, "run three.txt -c auditor"); status != 3 || !strings.Contains(out+problems, want) {
				t.Errorf("the exit status is %d, want 3 and %q:\n%s%s", status, want, out, problems)
			}
		}
	}
}
