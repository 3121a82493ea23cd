package report

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/rivo/uniseg"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/sim"
)

func TestTableFitsAnOrdinaryTerminal(t *testing.T) {
	g := largeGrid(3, []string{"tardy"})
	g.workloads, g.heaps = g.workloads[:1], []float64{2, 3}
	results := g.results()
	for _, run := range results.Runs {
		maps.Copy(run.Metrics, counted(120, 11, 3))
	}
	var b strings.Builder
	if err := Table(&b, results); err != nil {
		t.Fatal(err)
	}
	wantAll(t, b.String(), "generational:nursery=4MiB", "±", "mean of 3 seeds")
	for line := range strings.Lines(b.String()) {
		if uniseg.StringWidth(line) > 102 {
			t.Fatalf("too wide: %q", line)
		}
	}
}

func TestAuditNotesAndViolationsAreInTableAndPage(t *testing.T) {
	results := resultsOf(slices.Concat(timed("a", 100, 100), timed("b", 200, 200))...)
	for i := range results.Runs {
		m := results.Runs[i].Metrics
		m["delay_violations"], m["resource_stalls"] = sim.Whole(4321), sim.Whole(8765)
		m["floating_bytes_max"], m["reclaim_delay_p99_ns"] = sim.Whole(3<<20), sim.Whole(7_000_000)
		m["scope.draw.p99_ns"], m["scope.draw.max_ns"] = sim.Whole(11_000), sim.Whole(12_000)
	}
	for seed := range int64(2) {
		results.Traces = append(results.Traces, experiment.Trace{
			Subject: experiment.Subject{Workload: "w", Seed: seed + 1}, Notes: []string{"sizes were rounded"},
			Audit: []experiment.Audit{{Hint: "tardy", Class: "Config", Site: "load", Objects: 21, Bytes: 1024}},
		})
	}
	results.Traces[1].Audit[0].Wrong, results.Traces[1].Audit[0].Detail = 3, "died at event 9"
	_, files := writtenFiles(t, results, Options{})
	for _, text := range []string{printed(t, results), files["report.html"]} {
		wantAll(t, text, "4321", "8765", "3.00 MiB", "7.00 ms", "11.0 µs", "12.0 µs", "42", "2.00 KiB", "3 wrong",
			"seed 2: died at event 9", "The pragma no-delay is violated under a and b", "wrong hints: tardy at load in w")
		if n := strings.Count(text, "sizes were rounded"); n != 1 {
			t.Errorf("the note is there %d times", n)
		}
	}
}
