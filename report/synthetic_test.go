package report

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

var classic = []string{"marksweep", "copying", "generational", "refcount"}

// A grid makes results that look like a study's, without running one.
type grid struct {
	workloads, collectors []string
	heaps                 []float64
	seeds                 int
	ignored               [][]string
}

func smallGrid() grid { return grid{[]string{"trees"}, classic, []float64{3}, 1, [][]string{nil}} }

func largeGrid(seeds int, ignored ...[]string) grid {
	g := grid{
		collectors: append(slices.Clone(classic), "markcompact", "immix", "concurrent", "regional", "generational:nursery=4MiB", "immix:sticky=true"),
		heaps:      []float64{1.5, 1.75, 2, 2.5, 3, 4, 5, 6}, seeds: seeds, ignored: append([][]string{nil}, ignored...),
	}
	for i := range 12 {
		g.workloads = append(g.workloads, fmt.Sprint("workload", i))
	}
	return g
}

func (g grid) results() *experiment.Results {
	results := resultsOf()
	for w, workload := range g.workloads {
		for seed := range g.seeds {
			subject := experiment.Subject{Workload: workload, Seed: int64(seed + 1)}
			results.Traces = append(results.Traces, experiment.Trace{Subject: subject, About: "An invented workload."})
			for h, ignored := range g.ignored {
				for _, heap := range g.heaps {
					for c, name := range g.collectors {
						character := rand.New(rand.NewPCG(uint64(w), uint64(c)))
						noise := rand.New(rand.NewPCG(uint64(seed), uint64(100*w+c)))
						pause := 3e6 * math.Pow(0.6, float64(c%6)) * (0.7 + character.Float64()) * (1 + 0.1*noise.Float64()) * (1 + float64(h)*character.Float64())
						run := invent(noise, heap, pause, int(float64(30+40*(c%6))/(heap-1)))
						run.Subject, run.Collector, run.Ignored = subject, name, ignored
						if seed > 0 {
							run.Series = nil
						}
						if name == "copying" && heap <= 2 {
							run.Status, run.Detail = sim.OutOfMemory, "event 1234: no room for 64 B"
						}
						results.Runs = append(results.Runs, run)
					}
				}
			}
		}
	}
	return results
}

// invent makes a run with so many pauses, none longer than longest.
func invent(random *rand.Rand, heap, longest float64, pauses int) experiment.Run {
	const live, work = 8 * object.MiB, 200 * object.Millisecond
	size := object.Bytes(heap * float64(live))
	series := &experiment.Series{}
	var now, gc object.Nanos
	var freed object.Bytes
	var durations []object.Nanos
	for i := range pauses {
		d := object.Nanos(longest * math.Pow(0.2, random.Float64()*float64(min(i, 1))))
		now += work / object.Nanos(pauses)
		series.Pauses = append(series.Pauses, sim.Pause{Event: int64(i + 1), Start: now, Duration: d, Kind: "full", Cause: "allocation", Freed: size - live,
			Phases: map[string]object.Nanos{"marking": d - d/4, "sweeping": d / 4}})
		series.Samples = append(series.Samples, sim.Sample{Time: now, Used: size, Live: live, Freed: freed}, sim.Sample{Time: now + d, Used: live, Live: live, Freed: freed + size - live})
		now, gc, freed, durations = now+d, gc+d, freed+size-live, append(durations, d)
	}
	slices.Sort(durations)
	share := float64(work) / float64(work+gc)
	metrics := sim.Metrics{
		"pauses": sim.Whole(pauses), "gc_total_ns": sim.Whole(gc), "mutator_ns": sim.Whole(work), "total_ns": sim.Whole(work + gc),
		"cpu_ns": sim.Whole(work + gc), "throughput": sim.Fraction(share), "freed_bytes": sim.Whole(freed), "heap_used_max": sim.Whole(size), "live_bytes_max": sim.Whole(live),
		"phase.marking_ns": sim.Whole(gc / 4 * 3), "phase.sweeping_ns": sim.Whole(gc / 4), "work.marked_objects": sim.Whole(gc / 10),
	}
	if pauses > 0 {
		metrics[longestPause.Name] = sim.Whole(durations[pauses-1])
		metrics["scope.frame.max_ns"] = metrics[longestPause.Name]
		for _, p := range []float64{0, 25, 50, 75, 90, 99, 99.9, 99.99, 100} {
			series.Percentiles = append(series.Percentiles, experiment.Percentile{Percent: p, Time: durations[int(p/100*float64(pauses-1))]})
		}
		series.Scopes = map[string][]experiment.Percentile{"frame": series.Percentiles}
	}
	for w := 10 * object.Microsecond; w < work; w *= 2 {
		u := share * max(0, 1-longest/float64(w))
		series.Utilization = append(series.Utilization, experiment.Utilization{Window: w, MMU: u, BMU: u})
	}
	if heap == usualHeap {
		series.HeapMap = &sim.HeapMap{
			Bands: []sim.Band{{Space: "young", Bytes: size / 4, Bins: 1}, {Space: "old", Bytes: size / 4 * 3, Bins: 2}},
			Frames: []sim.Frame{
				{Time: work / 2, Live: []uint8{0, 255, 0}, Floating: []uint8{255, 0, 0}},
				{Time: work, Live: []uint8{40, 255, 128}, Floating: []uint8{0, 0, 127}},
			},
		}
	}
	return experiment.Run{Heap: fmt.Sprint(heap, "x"), HeapBytes: size, Costs: "default", Status: sim.OK, Metrics: metrics, Series: series}
}

func resultsOf(runs ...experiment.Run) *experiment.Results {
	return &experiment.Results{
		Format: experiment.ResultsFormat, Version: "1.0", Command: "gcsim run trees", Runs: runs,
		Costs: []experiment.Costs{{Name: "default", PauseThreshold: 10 * object.Microsecond, Prices: map[string]experiment.Price{
			"marked_objects": {Nanos: 10, Measured: true}, "count_updates": {Nanos: 2}, "swept_cells": {Nanos: 1},
		}}},
	}
}

// timed makes a collector's runs that take these GC times, one for each seed, in a program of 1 ms.
func timed(collector string, gc ...int) []experiment.Run {
	var runs []experiment.Run
	for seed, ns := range gc {
		runs = append(runs, experiment.Run{
			Subject: experiment.Subject{Workload: "w", Seed: int64(seed + 1)}, Collector: collector,
			Heap: "3x", HeapBytes: object.MiB, Costs: "default", Status: sim.OK,
			Metrics: sim.Metrics{
				"gc_total_ns": sim.Whole(ns), "mutator_ns": sim.Whole(1_000_000), "total_ns": sim.Whole(1_000_000 + ns),
				"throughput": sim.Fraction(1e6 / (1e6 + float64(ns))),
			},
		})
	}
	return runs
}

// printed returns the terminal's text with every run of blanks as one.
func printed(t *testing.T, results *experiment.Results) string {
	t.Helper()
	var b strings.Builder
	if err := Table(&b, results); err != nil {
		t.Fatal(err)
	}
	return strings.Join(strings.Fields(b.String()), " ")
}

// writtenFiles writes a report, and returns its folder and files.
func writtenFiles(t testing.TB, results *experiment.Results, options Options) (string, map[string]string) {
	t.Helper()
	dir := t.TempDir()
	if err := Write(t.Context(), dir, results, options); err != nil {
		t.Fatal(err)
	}
	return dir, filesIn(t, dir)
}

func filesIn(t testing.TB, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		files[filepath.ToSlash(path[len(dir)+1:])] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

var script = regexp.MustCompile(`(?s)<(script|style).*?</(script|style)>`)

// withoutScripts is what a reader without scripts gets of a page.
func withoutScripts(page string) string { return script.ReplaceAllString(page, "") }

func wantAll(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("lacks %q:\n%.3000s", part, text)
		}
	}
}

func wantNone(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("has %q:\n%.3000s", part, text)
		}
	}
}
