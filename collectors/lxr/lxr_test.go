package lxr_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/collectors/lxr"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace"
	"github.com/gcsim-project/gcsim/trace/tracetest"
)

const (
	header = "gcsim-trace 1\nclass Node size=32 slots=4\n"
	// pause is a routine pause, and time for the other thread to finish.
	pause = "collect 1\nwork 10ms\n"
)

func try(t *testing.T, text, options string, c sim.Config) *sim.Result {
	t.Helper()
	var err error
	if c.Collector, err = (collectors.Registry{lxr.Definition()}).Parse("lxr" + options); err != nil {
		t.Fatal(err)
	}
	tr, err := trace.ReadText(t.Context(), strings.NewReader(text), "test", trace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer tr.Close()
	c.Verify = true
	r, err := sim.Run(t.Context(), tr, c)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// run replays some lines in a heap of 8 MiB, and returns the metrics.
func run(t *testing.T, lines, options string) func(name string) int64 {
	t.Helper()
	r := try(t, header+lines, options, sim.Config{Heap: 8 * object.MiB})
	if r.Status != sim.OK {
		t.Fatal(r.Status, r.Detail)
	}
	return func(name string) int64 { return r.Metrics[name].Int() }
}

// list makes objects 1 to n, which the root a holds by their slots 0.
func list(n int) string {
	var b strings.Builder
	b.WriteString("new 1 Node a\n")
	for i := 2; i <= n; i++ {
		fmt.Fprintf(&b, "new %d Node %d.0\n", i, i-1)
	}
	return b.String()
}

func TestRules(t *testing.T) {
	type metrics = map[string]int64
	ring := list(3) + "set 3.0 1\n"
	// Object 2 has three references from object 1.
	popular := list(2) + "set 1.1 2\nset 1.2 2\n" + pause + "set a null\n" + pause
	for _, c := range []struct {
		name, lines, options string
		want                 metrics
	}{
		{"young garbage is never counted, even in a cycle", ring + "set a null\n" + pause, "",
			metrics{"freed_objects": 3, "work.count_updates": 0, "work.remembered_stores": 0, "marked_objects": 0}},
		{"the first increment evacuates", ring + pause + pause, "", metrics{"work.copied_objects": 3, "promoted_bytes": 96, "young_collections": 2}},
		{"a survivor in a recycled block stays", list(1) + pause + "new 2 Node 1.0\n" + pause, "", metrics{"work.copied_objects": 1, "promoted_bytes": 64}},
		{"stores to one slot coalesce", list(1) + pause + "new 2 Node 1.0\nnew 3 Node 1.0\nnew 4 Node 1.0\n" + pause, "",
			metrics{"work.remembered_stores": 1, "freed_objects": 2}},
		{"decrements wait for the other thread", list(9) + pause + "set a null\ncollect 1\n", "", metrics{"freed_objects": 0}},
		{"which frees without a trace", list(9) + pause + "set a null\n" + pause, "", metrics{"freed_objects": 9, "concurrent_cycles": 0}},
		{"but not inside no-finalization", list(9) + pause + "set a null\ncollect 1\nenter s no-finalization\nwork 10ms\ncollect 0\nleave\n", "", metrics{"freed_objects": 0}},
		{"lazy=false decrements in the pause", list(9) + pause + "set a null\ncollect 1\n", ":lazy=false", metrics{"freed_objects": 9}},
		{"a count of three sticks", popular, "", metrics{"freed_objects": 1}},
		{"but not in four bits", popular, ":bits=4", metrics{"freed_objects": 2}},
		{"a trace frees what stuck", popular + pause + pause + pause, ":wastage=0", metrics{"freed_objects": 2, "full_collections": 0}},
		{"a mature cycle outlasts counting", ring + pause + "set a null\n" + pause + pause + pause, "", metrics{"freed_objects": 0, "concurrent_cycles": 0}},
		{"until its wastage starts a trace", list(20_000) + "set 20000.0 1\n" + pause + "set a null\n" + strings.Repeat(pause, 4), "",
			metrics{"freed_objects": 20_000, "full_collections": 0}},
		{"a full collection unsticks counts", list(2) + "set 1.1 2\nset 1.2 2\n" + pause + "set 1.1 null\ncollect 2\nset a null\n" + pause, "", metrics{"freed_objects": 2}},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := run(t, c.lines, c.options)
			for name, want := range c.want {
				if m(name) != want {
					t.Errorf("%s is %d, want %d", name, m(name), want)
				}
			}
		})
	}
}

func TestPausesFollowSurvivalNotAllocation(t *testing.T) {
	const n, survival = 32_768, 32 * object.KiB // 1 MiB of objects
	var garbage strings.Builder
	for i := range n {
		fmt.Fprintf(&garbage, "new %d Node a\n", i+1)
	}
	options := fmt.Sprintf(":survival=%d:wastage=1", int64(survival))
	// With no survivors each epoch is a third longer than the last, so eight take 27 of the 32 units.
	if live, dead := run(t, list(n), options)("collections"), run(t, garbage.String(), options)("collections"); live != 31 || dead != 8 {
		t.Errorf("%d pauses when all survive, and %d when none does", live, dead)
	}
}

func TestATraceEvacuatesSparseBlocksUpToItsLimit(t *testing.T) {
	const n, stride = 16_384, 8
	var lines strings.Builder
	lines.WriteString(list(n) + pause)
	for i := 1; i+stride <= n; i += stride {
		fmt.Fprintf(&lines, "set %d.0 %d\n", i, i+stride)
	}
	lines.WriteString(pause + "request lxr wastage=0\n" + strings.Repeat(pause, 3))
	moved := func(defrag string) int64 {
		m := run(t, lines.String(), ":wastage=1:defrag="+defrag)
		if m("concurrent_cycles") != 1 {
			t.Fatalf("%d traces ended", m("concurrent_cycles"))
		}
		return m("copied_bytes") - 32*n
	}
	const live, limit = 32 * n / stride, 8 << 20 / 500
	if none, some, all := moved("0"), moved("0.002"), moved("0.5"); none != 0 || some == 0 || some > limit || all < live {
		t.Errorf("of %d live bytes, it moved %d, %d and %d", live, none, some, all)
	}
}

// The conformance suite's programs are too short for a trace to span many pauses.
func TestLongRandomProgramsLoseNothingBesideASlowThread(t *testing.T) {
	var cycles int64
	for seed := range uint64(8) {
		random := rand.New(rand.NewPCG(seed, 7))
		f := tracetest.Everything()
		f.Events, f.Live, f.MaxSize, f.Collects = 10_000, 100+random.IntN(400), 256, false
		f.Pragmas &= object.Pragma(random.Uint32() & random.Uint32())
		f.Hints &= object.Hints(random.Uint32())
		p := tracetest.Generate(seed, f)
		costs := sim.DefaultProfile()
		costs.Costs[heap.ScannedSlots] = sim.Cost{Time: 200_000}
		r := try(t, p.Text()+"collect 2\n", ":wastage=0:defrag=0.5:survival=1KiB", sim.Config{Heap: 3*p.LiveBytesMax + 16*object.KiB, Costs: costs, Thrashing: 1e6})
		if r.Status != sim.OK || r.Metrics["floating_bytes_end"].Int() != 0 {
			t.Errorf("seed %d: %s (%s), with %v bytes of garbage left", seed, r.Status, r.Detail, r.Metrics["floating_bytes_end"])
		}
		cycles += r.Metrics["concurrent_cycles"].Int()
	}
	if cycles < 50 {
		t.Errorf("only %d traces ended", cycles)
	}
}
