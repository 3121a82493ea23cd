package report

import (
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/sim"
)

// plugInResults are as another program would write them, with counters and a phase that this one lacks.
func plugInResults() *experiment.Results {
	results := resultsOf(
		measuredRun("mine", 9000, 500, sim.Metrics{"work.chants": sim.Whole(70), "work.unused": sim.Whole(0), "phase.chanting_ns": sim.Whole(9000)}),
		measuredRun("other", 100, 50, sim.Metrics{"work.marked_objects": sim.Whole(10)}),
	)
	results.Costs[0].Prices["chants"], results.Costs[0].Prices["unused"] = experiment.Price{PlugIn: true}, experiment.Price{PlugIn: true}
	return results
}

func TestAPlugInsCountersAndPhasesAreKeptAndPlottedUnasked(t *testing.T) {
	_, files := writtenFiles(t, plugInResults(), Options{Exports: []string{"csv", "benchstat"}})
	wantAll(t, lettersOf(t, files["plots/metric-work-chants.svg"]), "work.chants", "mine")
	wantAll(t, lettersOf(t, files["plots/phases.svg"]), "chanting")
	wantAll(t, files["results.csv"], "phase.chanting_ns,work.chants", ",9000,70,")
	wantAll(t, files["benchstat.txt"], "0.000009 phase.chanting-sec")
	wantAll(t, files["report.html"], "<code>metric-work-chants</code>", ">phase.chanting_ns<")
	wantNone(t, files["report.html"], "metric-work-unused", "metric-work-marked")
}

func TestAnyMetricCanBePlotted(t *testing.T) {
	_, files := writtenFiles(t, plugInResults(), Options{Plots: []string{"Phase.Chanting_ns", "mmu_1ms", "work.chants"}})
	wantAll(t, lettersOf(t, files["plots/metric-phase-chanting-ns.svg"]), "phase.chanting_ns", "µs")
	wantAll(t, lettersOf(t, files["plots/metric-mmu-1ms.svg"]), "no run has this figure")
	if n := strings.Count(files["report.html"], "<code>metric-work-chants"); n != 1 {
		t.Errorf("a counter that was also asked for is drawn %d times", n)
	}

	g := smallGrid()
	g.heaps, g.seeds = []float64{2, 3, 4}, 2
	_, files = writtenFiles(t, g.results(), Options{Plots: []string{"pauses", "scope.frame.max_ns", "mmu_1ms"}})
	wantAll(t, lettersOf(t, files["plots/metric-pauses.svg"]), "heap over peak live bytes", "refcount")
	wantAll(t, lettersOf(t, files["plots/metric-scope-frame-max-ns.svg"]), "scope.frame.max_ns")
	wantNone(t, files["plots/metric-mmu-1ms.svg"], "NaN")
}

func TestAMetricThatTheResultsLackIsRefused(t *testing.T) {
	for name, want := range map[string]string{"work.chant": `did you mean "work.chants"`, "scope.frame.max_ns": "no run enters that scope"} {
		if err := Write(t.Context(), t.TempDir(), plugInResults(), Options{Plots: []string{name}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
