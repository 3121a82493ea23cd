package report

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"golang.org/x/perf/benchfmt"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/report/internal/chart"
	"github.com/gcsim-project/gcsim/sim"
)

func counted(young, full, cycles int) sim.Metrics {
	return sim.Metrics{
		"collections": sim.Whole(young + full + cycles), "young_collections": sim.Whole(young),
		"full_collections": sim.Whole(full), "concurrent_cycles": sim.Whole(cycles),
	}
}

// measuredRun is one run with this GC time, longest pause (0 for none) and more metrics.
func measuredRun(collector string, gc, pause int, more ...sim.Metrics) experiment.Run {
	run := timed(collector, gc)[0]
	if run.Metrics[longestPause.Name] = (sim.Value{}); pause > 0 {
		run.Metrics[longestPause.Name] = sim.Whole(pause)
	}
	for _, m := range more {
		maps.Copy(run.Metrics, m)
	}
	return run
}

func TestTablesStateTheLabelTheCoresTheKindsOfCollectionAndTheNotes(t *testing.T) {
	results := resultsOf(measuredRun("a", 9000, 500, counted(71, 5, 13)), measuredRun("b", 100, 50, counted(0, 0, 0)))
	results.Runs[0].From, results.Runs[0].Notes = "ready", []string{"the target <1us> cannot be met"}
	results.Runs[1].Status = sim.OutOfMemory // before the label
	results.Runs[0].Cores, results.Runs[1].Cores = 4, 4
	text := printed(t, results)
	wantAll(t, text, "from label ready, on 4 cores", "collector young full cycles pauses", "a 71 5 13", "b out-of-memory", "a: the target <1us> cannot be met")
	if n := strings.Count(text, "w, heap 3x"); n != 1 {
		t.Errorf("the runs are in %d tables:\n%s", n, text)
	}
	_, files := writtenFiles(t, results, Options{Exports: []string{"csv", "latex"}})
	wantAll(t, files["report.html"], "from label ready, on 4 cores", "the target &lt;1us&gt;")
	wantAll(t, files["tables.tex"], "from label ready, on 4 cores")
	wantAll(t, files["results.csv"], ",ready,4,the target <1us> cannot be met,")
	wantAll(t, lettersOf(t, files["plots/throughput.svg"]), "from label ready, on 4 cores")
}

func TestRunsMeasuredInDifferentWaysAreNotRankedTogether(t *testing.T) {
	for _, change := range []func(*experiment.Run){func(r *experiment.Run) { r.From = "ready" }, func(r *experiment.Run) { r.Cores = 8 }} {
		results := resultsOf(measuredRun("a", 90_000, 500), measuredRun("b", 100, 50))
		change(&results.Runs[1])
		wantNone(t, printed(t, results), "wins")
	}
}

func TestResultsWithoutKindsDoNotShowCyclesAsFullCollections(t *testing.T) {
	old := sim.Metrics{"collections": sim.Whole(77), "full_collections": sim.Whole(66)}
	text := printed(t, resultsOf(measuredRun("a", 90_000, 500, old), measuredRun("b", 100, 50, old)))
	wantAll(t, text, "collector pauses", "b wins")
	wantNone(t, text, "66", "cores", "CPU")
}

func TestAWinThatCostsMoreCPUSaysSo(t *testing.T) {
	for heaps, want := range map[int]string{
		1: "Throughput: spare wins with 0.990, but takes 25% more CPU time than plain; next",
		2: "spare wins on w at 3x (0.990 against 0.833, but takes 25% more CPU time than plain)",
		7: "but in 7 with more CPU time than a rival",
	} {
		results := resultsOf()
		for i := range heaps {
			for _, run := range []experiment.Run{
				measuredRun("plain", 200_000, 500, sim.Metrics{"cpu_ns": sim.Whole(1_200_000)}),
				measuredRun("spare", 10_000, 900, sim.Metrics{"cpu_ns": sim.Whole(1_500_000)}),
			} {
				run.Heap, run.HeapBytes = string(rune('3'+i))+"x", object.Bytes(3+i)*object.MiB
				results.Runs = append(results.Runs, run)
			}
		}
		text := printed(t, results)
		wantAll(t, text, want)
		_, pauses, _ := strings.Cut(text, "Longest pause: plain wins")
		pauses, _, _ = strings.Cut(pauses, "GC time:")
		wantNone(t, pauses, "CPU")
	}
}

func TestNoCollectorWinsByNeverCollecting(t *testing.T) {
	garbage := func(freed, left int) sim.Metrics {
		return sim.Metrics{"freed_bytes": sim.Whole(freed), "floating_bytes_end": sim.Whole(left)}
	}
	frees := sim.Metrics{"work.released_objects": sim.Whole(5)}
	text := printed(t, resultsOf(
		measuredRun("roomy", 10, 0, counted(0, 0, 0), garbage(0, 900)),
		measuredRun("warmed", 10, 0, counted(0, 0, 0), garbage(800, 100), sim.Metrics{"reclaim_delay_max_ns": sim.Whole(5)}), // by a collection before the label
		measuredRun("hinted", 10, 0, counted(0, 0, 0), garbage(10, 890), frees),
		measuredRun("counting", 50_000, 0, counted(0, 0, 0), garbage(890, 10), frees),
		measuredRun("tracing", 90_000, 700, counted(3, 0, 0), garbage(800, 100), frees),
	))
	wantAll(t, text, "Throughput: counting wins", "Longest pause: counting wins", "GC time: counting wins", "Not ranked, never collected: roomy, warmed and hinted.")
}

func TestABareSnapshotRanksOnlyThePausesThatTracedIt(t *testing.T) {
	traced := func(n int) sim.Metrics {
		return sim.Metrics{"marked_objects": sim.Whole(n), "live_objects_end": sim.Whole(1000)}
	}
	results := resultsOf()
	for _, workload := range []string{"w", "other"} {
		for _, run := range []experiment.Run{
			measuredRun("counting", 10, 10, traced(7)), measuredRun("marking", 50_000, 50_000, traced(1000)), measuredRun("moving", 90_000, 90_000, traced(1000)),
		} {
			run.Workload = workload
			results.Runs = append(results.Runs, run)
		}
		results.Traces = append(results.Traces, experiment.Trace{Subject: experiment.Subject{Workload: workload, Seed: 1}, Snapshot: true})
		_, files := writtenFiles(t, results, Options{})
		for _, text := range []string{printed(t, results), files["report.html"]} {
			wantAll(t, text, "Longest pause: marking wins", "it traced 7 of the snapshot", "bare heap snapshot")
			wantNone(t, text, "counting wins", "Throughput", "GC time:", "GC time at", "Geometric")
		}
	}
}

func TestTimelinesCoverTheRunAndMarkTheLabel(t *testing.T) {
	run := measuredRun("a", 0, 10) // 1 ms after the label
	run.From, run.Series = "ready", &experiment.Series{
		Pauses: []sim.Pause{{Start: 4_200_000, Duration: 10}}, Samples: []sim.Sample{{Time: 100, Used: 5}, {Time: 5_000_000, Used: 9}},
	}
	at := newStudy(resultsOf(run)).settings[0]
	for _, f := range []*chart.Figure{pauseTimeline(at), heapUse(at)} {
		panel := f.Panels[0]
		if slices.Max(panel.X.Include) != 5e6 || panel.Layers[len(panel.Layers)-1] != chart.Rule(4e6) {
			t.Errorf("the axis holds %v, and the layers are %v", panel.X.Include, panel.Layers)
		}
	}
}

func TestBenchstatHasTheCollectorWithNoPause(t *testing.T) {
	reader := benchfmt.NewReader(strings.NewReader(exported(t, resultsOf(measuredRun("a", 5, 2e9), measuredRun("b", 5, 0)), "benchstat")), "")
	var seconds []float64
	for reader.Scan() {
		if result, ok := reader.Result().(*benchfmt.Result); ok {
			if value, has := result.Value("pause_max-sec"); has {
				seconds = append(seconds, value)
			}
		}
	}
	if !slices.Equal(seconds, []float64{2, 0}) {
		t.Errorf("the longest pauses are %v s", seconds)
	}
}

func TestFileNamesKeepOtherScripts(t *testing.T) {
	for label, want := range map[string]string{
		"日本語.txt at 3x": "日本語-txt-at-3x", "../Очередь.yaml": "очередь-yaml", "Cafe\u0301": "café", strings.Repeat("語", 50): strings.Repeat("語", 26),
	} {
		if got := slug(label); got != want {
			t.Errorf("%s gives %s, want %s", label, got, want)
		}
	}
}
