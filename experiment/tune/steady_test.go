package tune

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/gcsim-project/gcsim/collectors/all"
	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/object"
)

// Each program keeps 256 KiB, and then makes 8 MiB of garbage.
const kept = `
classes: {Cell: {size: 64, slots: 2}}
collections: {recent: {capacity: 1024}}
program:
  - new: {class: Cell, shape: list, length: 4096, into: kept}
`

const (
	diesYoung = "  - churn: {class: Cell, total: 8MiB, lifetime: 1KiB}\n"
	// One cell in sixteen outlives a small nursery.
	diesOld = "  - repeat: 8192\n    do:\n      - new: {class: Cell, into: recent}\n      - new: {class: Cell, count: 15, into: temp}\n"
	// One cell in sixteen refers to itself.
	leaksCycles = "  - repeat: 8192\n    do:\n      - new: {class: Cell, into: loop}\n      - set: {loop.0: loop}\n      - new: {class: Cell, count: 15, into: temp}\n"
	closes      = "  - collect:\n  - collect:\n  - collect:\n"
)

func scenario(t *testing.T, text string, collectors ...string) *experiment.Grid {
	path := filepath.Join(t.TempDir(), "program.yaml")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return grid(t, path, nil, collectors...)
}

func TestARunIsTooShortUntilItsCollectorHasCaughtUp(t *testing.T) {
	const young = "generational:nursery=128KiB:tenure=1"
	for _, c := range []struct {
		program, collector, heap, metric string
		short                            bool
	}{
		{diesYoung, "marksweep", "64MiB", "throughput", true},
		{diesYoung + closes, "marksweep", "64MiB", "throughput", true},
		{diesYoung, "marksweep", "6MiB", "throughput", true}, // one collection
		{diesYoung, "marksweep", "2MiB", "pause_max_ns", false},
		{diesYoung, "concurrent", "64MiB", "pause_max_ns", true},
		{diesYoung, "concurrent", "2MiB", "pause_max_ns", false},
		{diesYoung, "refcount", "64MiB", "pause_max_ns", false},
		{leaksCycles, "refcount", "64MiB", "pause_max_ns", true},
		{leaksCycles, "refcount", "400KiB", "pause_max_ns", false},
		{diesYoung, young, "64MiB", "pause_max_ns", false},
		{diesOld, young, "64MiB", "pause_max_ns", true},
		{diesOld + closes, young, "64MiB", "pause_max_ns", true},
		{diesOld, young, "64MiB", "throughput", false}, // the full collection is a hundred runs away
		{diesOld, young, "4MiB", "throughput", true},
		{"", "refcount", "1MiB", "throughput", true},
	} {
		g := scenario(t, kept+c.program)
		bench := new(experiment.Runner).NewBench(g, g.Recipes()[0])
		trial := &Trial{Runs: []experiment.Run{must(bench.Run(t.Context(), must(all.Collectors().Parse(c.collector)), must(object.ParseBytes(c.heap)), 0))}}
		bench.Close()
		if goal(c.metric).score(trial); trial.TooShort != c.short || trial.Meets() == c.short {
			t.Errorf("%s in %s, for %s of\n%s: %q, with %+v", c.collector, c.heap, c.metric, c.program, trial.Problem, trial.Runs[0].Turnover)
		}
	}
}

func TestARoomyLimitOnTheHeapIsNotWonByNeverCollecting(t *testing.T) {
	q := Question{Grid: scenario(t, kept+diesYoung, "markcompact"), Goal: goal("throughput", "heap_bytes=64GiB"), Runs: 12}
	best := must(Search(t.Context(), new(experiment.Runner), q)).Trials[0]
	if collections := best.Runs[0].Metrics["collections"].Int(); !best.Meets() || collections < 2 || collections > 4 {
		t.Errorf("%s wins with %d collections: %s", best.Heap, collections, best.Problem)
	}
}
