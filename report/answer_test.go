package report

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/report/internal/chart"
	"github.com/gcsim-project/gcsim/sim"
)

// inHeap moves runs to a workload and a multiple of 1 MiB.
func inHeap(workload string, times float64, runs ...experiment.Run) []experiment.Run {
	for i := range runs {
		runs[i].Workload, runs[i].Heap, runs[i].HeapBytes = workload, fmt.Sprint(times, "xmin"), object.Bytes(times*float64(object.MiB))
	}
	return runs
}

func rowsOf(t table) string {
	return strings.Join(each(t.rows, func(row []entry) string {
		return strings.Join(each(row, func(e entry) string { return e.text }), " | ")
	}), "\n")
}

func TestAnswerGivesEachWinnerItsHeapsCostsAndSureness(t *testing.T) {
	defer func(usual Margins) { measuredError = usual }(measuredError)
	measuredError = Margins{Elapsed: 1.5, Pauses: 1.5}
	costs := func(cpu, heap int) sim.Metrics {
		return sim.Metrics{"cpu_ns": sim.Whole(cpu), "heap_used_max": sim.Whole(heap - 10), "metadata_bytes": sim.Whole(10)}
	}
	results := resultsOf()
	for i, gc := range []int{4000, 2000, 1200, 100} {
		results.Runs = append(results.Runs, inHeap("w", float64(i+1), measuredRun("steady", 1000, 5, costs(200, 100)), measuredRun("roomy", gc, 5, costs(250, 300)))...)
	}
	wantAll(t, rowsOf(newStudy(results).answerTable()),
		"GC time | steady | 2 of 4 | 1xmin–2xmin | 2.00× to 4.00× | the least | the least | 1 clear, 1 narrow",
		"GC time | roomy | 1 of 4 | 4xmin | 10.0× | 1.25× | 3.00× | clear",
		"GC time | tie: steady and roomy | 1 of 4 | 3xmin | - | up to 1.25× | up to 3.00× | within the error")
	wantAll(t, printed(t, results), "The winner changes with the heap, for GC time on w (steady at 1xmin–2xmin, then roomy at 4xmin).")
}

func TestAnswerRanksTheTailOfAScopeOnlyWhereItIsEntered(t *testing.T) {
	tail := func(p99 int) sim.Metrics {
		return sim.Metrics{"scope.get.p50_ns": sim.Whole(10), "scope.get.p99_ns": sim.Whole(p99), "scope.get.max_ns": sim.Whole(p99)}
	}
	runs := slices.Concat(inHeap("w", 2, measuredRun("a", 9, 5, tail(900)), measuredRun("b", 9, 5, tail(300))), inHeap("x", 2, measuredRun("a", 9, 5), measuredRun("b", 9, 5)))
	wantAll(t, rowsOf(newStudy(resultsOf(runs...)).answerTable()), "latency p99 of get | b | 1 of 1 | w | 3.00×")
	wantAll(t, printed(t, resultsOf(runs...)), "Latency p99 of get: b wins on w")
}

func TestFindingsSayWhereElapsedTimeCannotTellCollectorsApart(t *testing.T) {
	const sentence = "the program waits for work"
	same := sim.Metrics{"total_ns": sim.Whole(5_000_000)}
	wantAll(t, printed(t, resultsOf(measuredRun("a", 100_000, 5, same), measuredRun("b", 600_000, 5, same))), sentence)
	wantNone(t, printed(t, resultsOf(measuredRun("a", 100_000, 5), measuredRun("b", 600_000, 5))), sentence)
	wantNone(t, printed(t, resultsOf(measuredRun("a", 100_000, 5), measuredRun("b", 101_000, 5))), sentence)
}

// The slow twin prices the work again at every corner of the assumed prices.
func TestAWinFlipsJustIfSomeHalvingOrDoublingReversesIt(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	flipped := 0
	for range 500 {
		var work [2][3]int // marked objects at a measured 10 ns, and updates and cells at an assumed 2 and 1
		gc := func(who int, updates, cells float64) float64 {
			return 10*float64(work[who][0]) + 2*updates*float64(work[who][1]) + cells*float64(work[who][2])
		}
		results := resultsOf()
		for who, name := range []string{"a", "b"} {
			work[who] = [3]int{random.IntN(1e4), random.IntN(1e5), random.IntN(1e5)}
			results.Runs = append(results.Runs, measuredRun(name, int(gc(who, 1, 1)), 5,
				sim.Metrics{"work.marked_objects": sim.Whole(work[who][0]), "work.count_updates": sim.Whole(work[who][1]), "work.swept_cells": sim.Whole(work[who][2])}))
		}
		want := false
		for _, by := range [][2]float64{{0.5, 0.5}, {0.5, 2}, {2, 0.5}, {2, 2}} {
			want = want || (gc(0, by[0], by[1]) < gc(1, by[0], by[1])) != (gc(0, 1, 1) < gc(1, 1, 1))
		}
		at := newStudy(results).settings[0]
		if got, whole := at.rank(gcTime).flips(), at.rank(throughput).flips(); got != want || whole != want {
			t.Fatalf("%v: GC time flips %t, and throughput %t", work, got, whole)
		}
		if want && at.rank(gcTime).winner() != nil {
			flipped++
			wantAll(t, printed(t, results), "flip if the assumed prices are halved or doubled")
			wantAll(t, exported(t, results, "latex"), `}$^\dagger$`)
			wantAll(t, string(at.overview().html(false)), `class="best flips"`)
		}
	}
	if flipped < 50 || flipped > 450 {
		t.Errorf("%d of 500 flip", flipped)
	}
}

func TestStandardFigureIsTheGeometricMeanOverTheBestOfAnyHeap(t *testing.T) {
	ms := func(collector string, total int) experiment.Run { // the program takes one of them
		return measuredRun(collector, (total-1)*1e6, 5, sim.Metrics{"cpu_ns": sim.Whole(total * total)})
	}
	runs := slices.Concat(
		inHeap("w", 1, ms("a", 8), ms("b", 2)), inHeap("w", 2, ms("a", 4), ms("b", 2)),
		inHeap("x", 1, ms("a", 27), ms("b", 1)), inHeap("x", 2, ms("a", 3), ms("b", 12)))
	runs[5].Status = sim.OutOfMemory
	s := newStudy(resultsOf(runs...))
	for i, want := range []string{"a | 6.00× | 1.41×\nb | - | 2.00×", "a | 36.0× | 2.00×\nb | - | 4.00×"} {
		if got := rowsOf(s.timeTables()[i]); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
	panel := timeByHeap(elapsed)(s).Panels[0]
	if p := panel.Layers[0].(chart.Line).Points[0]; p.X != 1 || math.Abs(p.Y-6) > 1e-9 || panel.X.Label != "heap over the least heap" {
		t.Errorf("the first point is %+v, on %q", p, panel.X.Label)
	}
}

func TestOneOutlierDoesNotFlattenTheRest(t *testing.T) {
	if top, above := fence([]float64{1, 1.1, 1.2, 1.3, 1.5, 80}); top < 1.5 || top > 2 || above != 1 {
		t.Errorf("the axis ends at %g, under %d", top, above)
	}
	if _, above := fence([]float64{1, 2, 3, 5, 8}); above != 0 {
		t.Errorf("%d of an even spread are cut off", above)
	}
}

func TestHintsAreReportedWithTheirCosts(t *testing.T) {
	peak := func(n int) sim.Metrics { return sim.Metrics{peakHeap.Name: sim.Whole(n)} }
	results := resultsOf(measuredRun("a", 50, 5, peak(280)), measuredRun("b", 5, 5), measuredRun("a", 100, 5, peak(100)), measuredRun("b", 5, 5))
	results.Runs[1].Status, results.Runs[2].Ignored, results.Runs[3].Ignored = sim.OutOfMemory, []string{"timely"}, []string{"timely"}
	_, files := writtenFiles(t, results, Options{})
	first, _, _ := strings.Cut(withoutScripts(files["report.html"]), "The findings in words")
	wantAll(t, first, "The cost of timely, at worst: peak heap 2.8 times as much (a on w at 3x).", "Only without timely do these finish: b on w")
}

func TestIntervalsStayReadable(t *testing.T) {
	for want, values := range map[string][]float64{"±50%": {100, 300}, "±>100%": {1, 1, 100}, "±25%": {90, 100, 110}} {
		if got := estimateOf(values).spread(); got != want {
			t.Errorf("%v gives %s, want %s", values, got, want)
		}
	}
	// Two seeds are still tested by their interval.
	if differ([]float64{100, 100}, []float64{150, 200}) {
		t.Error("two unlike differences count as a win")
	}
}

func TestWinnersSortByTheHeapThatTheyShow(t *testing.T) {
	runs := slices.Concat(inHeap("large", 2, measuredRun("a", 1, 1), measuredRun("b", 9, 9)), inHeap("small", 3, measuredRun("a", 1, 1), measuredRun("b", 9, 9)))
	runs[0].HeapBytes, runs[1].HeapBytes = object.GiB, object.GiB
	if rows := winnersTable("", newStudy(resultsOf(runs...)).settings).rows; rows[0][1].value >= rows[1][1].value {
		t.Errorf("%s sorts after %s", rows[0][1].text, rows[1][1].text)
	}
}

func TestReasonsAreInHumanUnitsAndStayOutOfCaptions(t *testing.T) {
	results := resultsOf(measuredRun("a", 1, 1), measuredRun("b", 1, 1))
	results.Runs[0].Status, results.Runs[0].Detail = sim.OutOfMemory, "event 12289: no room for an object of class C9, of 128 bytes, with 1572864 bytes live in a heap of 3145920"
	wantAll(t, rowsOf(newStudy(results).troubleTable()), "a | w | 3x | out-of-memory | event 12289: no room for an object of class C9, of 128 B, with 1.50 MiB live in a heap of 3.00 MiB")
	latex := exported(t, results, "latex")
	wantAll(t, latex, "\na (out-of-memory) & ")
	wantNone(t, latex, "no room")
}

func TestNoVariantOrPlugInTakesAStockCollectorsColour(t *testing.T) {
	collectors := each([]string{"immix", "immix:sticky=true", "immix:line=64B", "mine", "mine:x=1", "yours"}, func(name string) *collector { return &collector{name: name} })
	assignStyles(collectors)
	colours := slices.Concat(each(collectors[1:], func(c *collector) string { return chart.Hex(c.style.Color) }), each(palette, func(p owned) string { return chart.Hex(p.style.Color) }))
	if len(distinct(colours)) != len(colours) {
		t.Errorf("a colour is used twice: %v", colours)
	}
}

func TestCommandsFindHintsThatLieApartFromTheStudy(t *testing.T) {
	inputs := seenFrom("out", []Input{{"w.yaml", "studies"}, {"my hints.yaml", ""}, {resolved("absolute.yaml"), ""}})
	if got := workFolder(inputs) + ": " + relocate("gcsim run w.yaml --hints 'my hints.yaml'", inputs); got != "../studies: gcsim run w.yaml --hints '../my hints.yaml'" {
		t.Errorf("got %s", got)
	}
}

func TestExtremeLeadsStayReadable(t *testing.T) {
	results := resultsOf(measuredRun("a", 160_000_000, 0), measuredRun("b", 4_000_000_000, 5))
	wantAll(t, printed(t, results), "a wins with 0.006", "next is b with <0.001")
	wantAll(t, rowsOf(newStudy(results).answerTable()), "| never pauses |")
}
