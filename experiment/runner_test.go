package experiment

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gcsim-project/gcsim/collectors/all"
	"github.com/gcsim-project/gcsim/experiment/hintfile"
	"github.com/gcsim-project/gcsim/internal/testenv"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// ring is a trace that keeps the last 50 of n objects.
func ring(n int) string {
	var b strings.Builder
	b.WriteString("gcsim-trace 1\nclass Node size=512 slots=1\n")
	for i := range n {
		fmt.Fprintf(&b, "new %d Node r%d\n", i, i%50)
	}
	return b.String()
}

func openText(t *testing.T, dir, name, text string) *Workload {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return must(OpenWorkload(t.Context(), name, dir, nil))
}

func smallGrid(t *testing.T) *Grid {
	t.Helper()
	dir := t.TempDir()
	g := &Grid{Workloads: []*Workload{openText(t, dir, "a.txt", ring(900)), openText(t, dir, "b.txt", ring(500))}, Seeds: 2, Heaps: []Heap{{Multiple: 4}, {}, {Multiple: 0.5}}}
	for _, name := range all.Classic[:2] {
		g.Collectors = append(g.Collectors, must(all.Collectors().Parse(name)))
	}
	return g
}

func asJSON(t *testing.T, r *Results) string {
	t.Helper()
	var b strings.Builder
	if err := r.WriteJSON(&b); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

// shardFiles runs each shard, and reads it back from a file.
func shardFiles(t *testing.T, g *Grid, count int) (files []File) {
	t.Helper()
	for i := range count {
		path := filepath.Join(t.TempDir(), "r.json")
		if err := must((&Runner{Curves: true}).Run(t.Context(), g, Shard{i, count})).Save(path); err != nil {
			t.Fatal(err)
		}
		files = append(files, must(FindResults(path))...)
	}
	return files
}

func TestWorkersAndShardsLeaveNoMarkOnResults(t *testing.T) {
	g := smallGrid(t)
	whole := must((&Runner{Jobs: 1, Curves: true}).Run(t.Context(), g, Shard{}))
	want := asJSON(t, whole)
	if len(whole.Runs) != 24 || len(whole.Traces) != 4 {
		t.Fatalf("%d runs of %d traces", len(whole.Runs), len(whole.Traces))
	}
	if asJSON(t, must((&Runner{Jobs: 8, Curves: true}).Run(t.Context(), g, Shard{}))) != want {
		t.Error("8 workers differ from 1")
	}
	for _, count := range []int{1, 3, 25} {
		files := shardFiles(t, g, count)
		slices.Reverse(files)
		if asJSON(t, must(Merge(append(files, files[0])))) != want {
			t.Errorf("%d shards differ from the whole", count)
		}
	}
}

func TestMergeNamesWhatIsMissingOrInConflict(t *testing.T) {
	files := shardFiles(t, smallGrid(t), 3)
	rest, err := Merge([]File{files[0], files[2]})
	if !errors.Is(err, ErrIncomplete) || !strings.Contains(err.Error(), "shard 1/3") || !strings.Contains(err.Error(), files[1].Runs[0].Label()) {
		t.Errorf("got %v", err)
	}
	if len(rest.Runs) != 24-len(files[1].Runs) {
		t.Errorf("the rest has %d runs", len(rest.Runs))
	}
	other := must(ReadResults(files[1].Path))
	other.Runs[0].Metrics["pauses"] = sim.Whole(-1)
	if _, err := Merge(append(files, File{"other.json", other})); err == nil || !strings.Contains(err.Error(), other.Runs[0].Label()+" differs") {
		t.Errorf("got %v", err)
	}
}

func TestTheStoreServesOnlyWhatIsUnchanged(t *testing.T) {
	store := must(OpenStore(t.TempDir()))
	replays := func(g *Grid) int64 {
		r := &Runner{Store: store}
		if got, want := must(r.Run(t.Context(), g, Shard{})), must(new(Runner).Run(t.Context(), g, Shard{})); asJSON(t, got) != asJSON(t, want) {
			t.Error("stored results differ from fresh ones")
		}
		n, _ := r.Counts()
		return n
	}
	g := smallGrid(t)
	g.Workloads, g.Heaps, g.Seeds = g.Workloads[:1], g.Heaps[:1], 1
	costly := sim.DefaultProfile()
	costly.Event.Time++
	for _, step := range []struct {
		what   string
		change func()
		want   int64
	}{
		{"the first time", func() {}, 2},
		{"no change", func() {}, 0},
		{"more seeds of a recording", func() { g.Seeds = 3 }, 0},
		{"an option", func() { g.Collectors[0] = must(all.Collectors().Parse("marksweep:header=8")) }, 1},
		{"the content", func() { g.Workloads[0] = openText(t, t.TempDir(), "a.txt", ring(901)) }, 2},
		{"a cost", func() { g.Costs = costly }, 2},
		{"hints", func() { g.Hints = &hintfile.File{Rules: []hintfile.Rule{{Add: object.Tardy}}} }, 2},
		{"a rule", func() { g.Hints.Rules[0].Add = object.Timely }, 2},
		{"ignored hints", func() { g.Ignores = []object.Hints{0, object.Timely} }, 2},
		{"verify", func() { g.Verify = true }, 4},
		{"the build", func() { store.build += "'" }, 4},
	} {
		if step.change(); replays(g) != step.want {
			t.Errorf("%s: want %d replays", step.what, step.want)
		}
	}
}

func TestAFileThatChangesUnderASweepIsRefused(t *testing.T) {
	dir := t.TempDir()
	w := openText(t, dir, "a.txt", ring(5))
	openText(t, dir, "a.txt", ring(6))
	if _, _, err := (Recipe{Workload: w}).Build(t.Context()); err == nil || !strings.Contains(err.Error(), "changed while") {
		t.Errorf("got %v", err)
	}
}

func TestEachTraceIsBuiltOnceAndTheMemoryBudgetHolds(t *testing.T) {
	var traces sync.Map
	var running atomic.Int32
	r := &Runner{Jobs: 8, Memory: 1, Replay: func(ctx context.Context, tr *trace.Trace, c sim.Config) (*sim.Result, error) {
		traces.Store(tr, true)
		defer running.Add(-1)
		if running.Add(1) > 1 {
			t.Error("two runs at once, though one alone passes the budget")
		}
		time.Sleep(time.Millisecond)
		return sim.Run(ctx, tr, c)
	}}
	must(r.Run(t.Context(), smallGrid(t), Shard{}))
	built := 0
	for range traces.Range {
		built++
	}
	if built != 2 {
		t.Errorf("%d traces were built for 2 recordings", built)
	}
}

func TestTheDefaultHeapDoublesForAllUntilEveryStockCollectorFits(t *testing.T) {
	g := smallGrid(t)
	g.Heaps = nil
	first := must(new(Runner).Run(t.Context(), g, Shard{})).Runs[0].HeapBytes
	g.Workloads = g.Workloads[:1]
	r := &Runner{Replay: func(ctx context.Context, tr *trace.Trace, c sim.Config) (*sim.Result, error) {
		if c.Collector.Text == "copying" && c.Heap < 3*first {
			return &sim.Result{Status: sim.OutOfMemory}, nil
		}
		return sim.Run(ctx, tr, c)
	}}
	for _, run := range must(r.Run(t.Context(), g, Shard{})).Runs {
		if run.Status != sim.OK || run.HeapBytes != 4*first {
			t.Errorf("%s: %s in %s", run.Label(), run.Status, run.HeapBytes)
		}
	}
	b := r.NewBench(g, g.Recipes()[0])
	defer b.Close()
	if size := must(b.HeapSize(t.Context(), Heap{})); size != 4*first {
		t.Errorf("HeapSize is %s", size)
	}
}

func TestADumpTakesTheJVMsLayoutAsParameters(t *testing.T) {
	w := must(OpenWorkload(t.Context(), testenv.Shared(t, "data/programs/jdk17-javac.hprof.gz"), "", nil))
	g := &Grid{Workloads: []*Workload{w}, Params: []Param{{Name: "jvm-reference", Values: []string{"4", "8"}}}}
	g.Collectors = append(g.Collectors, must(all.Collectors().Parse("nogc")))
	runs := must(new(Runner).Run(t.Context(), g, Shard{})).Runs
	if narrow, wide := runs[0].Metrics["allocated_bytes"].Int(), runs[1].Metrics["allocated_bytes"].Int(); wide <= narrow || wide >= 2*narrow {
		t.Errorf("%d bytes with references of 4, and %d with 8", narrow, wide)
	}
	if g.Params[0].Values[0] = "0"; g.Check() == nil {
		t.Error("references of 0 bytes were taken")
	}
}

func TestTheStoredResultsMeanTheSame(t *testing.T) {
	r := must(ReadResults("testdata/results-1.json"))
	run := r.Runs[0]
	if run.Label() != "tiny.txt, seed 1, copying, heap 1MiB" || run.HeapBytes != object.MiB || run.Status != sim.OK || run.Unsound || run.Baseline ||
		run.Metrics["freed_bytes"].Int() != 48 || run.Series.Pauses[0].Cause != "collect" {
		t.Errorf("got %+v", run)
	}
	if asJSON(t, r) != string(must(os.ReadFile("testdata/results-1.json"))) {
		t.Error("reading and writing the file changes it")
	}
}
