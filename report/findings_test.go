package report

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/report/internal/chart"
	"github.com/gcsim-project/gcsim/sim"
)

// The tests' figures hold whatever error was last measured.
func TestMain(m *testing.M) {
	measuredError = Margins{Elapsed: 1.01, Pauses: 1.01}
	m.Run()
}

func TestIntervalMatchesTheTableOfStudentsT(t *testing.T) {
	// The deviation is sqrt(2.5), and t for four degrees of freedom is 2.776.
	e := estimateOf([]float64{1, 2, 3, 4, 5})
	if want := 2.776 * math.Sqrt(2.5/5); e.mean != 3 || math.Abs(e.margin-want) > 1e-3 {
		t.Errorf("got %+v, want 3 ± %.3f", e, want)
	}
}

func TestEqualCollectorsRarelyHaveAWinner(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	sample := func() (values []float64) {
		for range 5 {
			values = append(values, 100+10*random.NormFloat64())
		}
		return values
	}
	wins := 0
	for range 4000 {
		if differ(sample(), sample()) {
			wins++
		}
	}
	if wins < 150 || wins > 250 {
		t.Errorf("%d wins in 4000, want about 5%%", wins)
	}
}

func TestWinnersAreNamedOnlyBeyondTheNoise(t *testing.T) {
	for name, c := range map[string]struct {
		runs []experiment.Run
		want string
	}{
		"one seed":                    {slices.Concat(timed("a", 150), timed("b", 100)), "GC time: b wins with 100 ns; next is a with 150 ns, a lead of 1.50×."},
		"within one percent":          {slices.Concat(timed("a", 1000), timed("b", 1005)), "GC time: no clear winner"},
		"noisy":                       {slices.Concat(timed("a", 100, 200, 120), timed("b", 190, 110, 170)), "GC time: no clear winner"},
		"ahead on each unlike trace":  {slices.Concat(timed("a", 100, 500, 900), timed("b", 150, 551, 949)), "GC time: a wins"},
		"a noisy third could be best": {slices.Concat(timed("a", 100, 100, 100), timed("b", 120, 120, 120), timed("c", 50, 300, 90)), "GC time: no clear winner"},
		"far ahead on two seeds":      {slices.Concat(timed("a", 100, 100), timed("b", 70_000, 110_000)), "GC time: a wins"},
		"a seed is missing":           {slices.Concat(timed("a", 100), timed("b", 200, 200), timed("c", 300, 300)), "GC time: b wins"},
		"a run is there twice":        {slices.Concat(timed("a", 100, 100), timed("b", 110, 150), timed("b", 110, 150), timed("b", 110, 150)), "GC time: no clear winner"},
	} {
		t.Run(name, func(t *testing.T) { wantAll(t, printed(t, resultsOf(c.runs...)), c.want) })
	}
}

func TestManySettingsAreNamedOrCounted(t *testing.T) {
	study := func(settings int) string {
		var runs []experiment.Run
		for i := range settings {
			for _, run := range slices.Concat(timed("a", 100), timed("b", 100+100*i)) {
				run.Workload = fmt.Sprint("w", i)
				runs = append(runs, run)
			}
		}
		return printed(t, resultsOf(runs...))
	}
	wantAll(t, study(2), "GC time: a and b tie on w0 at 3x; a wins on w1 at 3x (100 ns against 200 ns).")
	wantAll(t, study(10), "GC time: a wins 9 of 10 settings (by 2.00× to 10.0× over the next best); there is a tie in 1.")
}

func TestHavingNoPauseIsNotGivenAsAMargin(t *testing.T) {
	var runs []experiment.Run
	for i := range 8 {
		pair := slices.Concat(timed("a", 100), timed("b", 200))
		pair[0].Metrics[longestPause.Name], pair[1].Metrics[longestPause.Name] = sim.Value{}, sim.Whole(400)
		if i < 2 {
			pair[0].Metrics[longestPause.Name] = sim.Whole(100)
		}
		pair[0].Workload, pair[1].Workload = fmt.Sprint("w", i), fmt.Sprint("w", i)
		runs = append(runs, pair...)
	}
	wantAll(t, printed(t, resultsOf(runs...)), "a wins 8 of 8 settings (by 4.00× over the next best, and in 6 it has none)")
}

func TestParametersAreNamedInFindingsOnlyWhereTheyDiffer(t *testing.T) {
	var runs []experiment.Run
	for _, w := range [][2]string{{"fixed", "1"}, {"varied", "1"}, {"varied", "2"}} {
		for _, run := range slices.Concat(timed("a", 100), timed("b", 200)) {
			run.Workload, run.Params = w[0], map[string]string{"n": w[1]}
			runs = append(runs, run)
		}
	}
	wantAll(t, printed(t, resultsOf(runs...)), "fixed n=1, heap", "on fixed at 3x", "varied n=2 at 3x")
}

func TestOnlyALongTableScrollsAndItSaysSo(t *testing.T) {
	shown := plain.tables(true, table{rows: slices.Repeat([][]entry{{{}}}, pageRows), columns: []column{{}}}, table{rows: slices.Repeat([][]entry{{{}}}, pageRows+1), columns: []column{{}}})
	if shown[0].Scrolled != 0 || shown[1].Scrolled != pageRows+1 {
		t.Errorf("got %d and %d", shown[0].Scrolled, shown[1].Scrolled)
	}
}

func TestUnlikeSettingsAreNeverCompared(t *testing.T) {
	for name, change := range map[string]func(*experiment.Run){
		"heap":       func(r *experiment.Run) { r.Heap = "4x" },
		"heap bytes": func(r *experiment.Run) { r.HeapBytes++ },
		"parameter":  func(r *experiment.Run) { r.Params = map[string]string{"n": "2"} },
		"ignored":    func(r *experiment.Run) { r.Ignored = []string{"tardy"} },
		"hints":      func(r *experiment.Run) { r.Hints = "advice.yaml" },
		"flipped":    func(r *experiment.Run) { r.Flipped = 0.1 },
		"costs":      func(r *experiment.Run) { r.Costs = "mine" },
		"seed":       func(r *experiment.Run) { r.Seed++ },
	} {
		t.Run(name, func(t *testing.T) {
			runs := slices.Concat(timed("a", 100), timed("b", 900))
			change(&runs[1])
			wantAll(t, printed(t, resultsOf(runs...)), "No winner is named")
		})
	}
}

func TestStoppedUnsoundAndBaselineRunsAreShownButNeverWin(t *testing.T) {
	runs := slices.Concat(timed("starved", 1, 1), timed("cheat", 2, 2), timed("ideal", 0, 0), timed("honest", 100, 100), timed("slow", 200, 200))
	runs[1].Status, runs[1].Detail = sim.OutOfMemory, "event 7: no room"
	runs[2].Unsound = true
	runs[4].Baseline, runs[5].Baseline = true, true
	wantAll(t, printed(t, resultsOf(runs...)), "GC time: honest wins", "starved out-of-memory cheat",
		"starved, not ranked (out-of-memory): on 1 of 2 seeds, first on seed 2: event 7: no room",
		"cheat, not ranked (unsound)", "claim was false")
}

func TestALeadWithinTheMeasuredErrorIsATie(t *testing.T) {
	defer func(usual Margins) { measuredError = usual }(measuredError)
	measuredError = Margins{Elapsed: 1.2, Pauses: 1.5}
	// The program takes 1 ms, so elapsed times of 1.5, 1.74 and 1.81 ms.
	near := resultsOf(measuredRun("a", 500_000, 100), measuredRun("b", 740_000, 149), measuredRun("c", 810_000, 151))
	_, files := writtenFiles(t, near, Options{})
	for _, text := range []string{printed(t, near), files["report.html"]} {
		wantAll(t, text, "Throughput: no clear winner; a (0.667) and b (0.575) tie, within the measured error of 1.20×.",
			"Longest pause: no clear winner; a (100 ns) and b (149 ns) tie, within the measured error of 1.50×.",
			"GC time: no clear winner; a (500 µs) and b (740 µs) tie", "less than 1.20× in throughput, or 1.50× in pauses or GC time, is a tie")
		wantNone(t, text, "a wins", `class="best"`)
	}
	far := printed(t, resultsOf(measuredRun("a", 500_000, 100), measuredRun("c", 810_000, 151)))
	wantAll(t, far, "Throughput: a wins", "Longest pause: a wins", "GC time: a wins")
}

func TestHintIsSetAgainstTheSameRunWithoutIt(t *testing.T) {
	with, without := slices.Concat(timed("a", 60), timed("b", 110), timed("c", 5)), slices.Concat(timed("a", 100), timed("b", 100), timed("c", 1))
	for i := range without {
		without[i].Ignored = []string{"timely"}
	}
	without[2].Status = sim.Deadlock
	results := resultsOf(slices.Concat(with, without)...)
	wantAll(t, printed(t, results), "a 40% less", "b 10% more", "c: ok with, deadlock without", "Only with timely do these finish: c on w",
		"GC time falls in 1 of 2 comparisons and rises in 1")

	for i := range with {
		results.Runs[i].HeapBytes *= 2
	}
	wantNone(t, printed(t, results), "40% less")
}

func TestGeometricMeanIsOfRatiosToTheBest(t *testing.T) {
	runs := slices.Concat(timed("a", 100), timed("b", 200), timed("c", 300), timed("a", 100), timed("b", 800), timed("c", 1))
	for i := 3; i < 6; i++ {
		runs[i].Workload = "other"
	}
	runs[5].Status = sim.Thrashing
	rows := normalisedTable(newStudy(resultsOf(runs...)).commonHeap()).rows
	if got := []string{rows[0][2].text, rows[1][2].text, rows[2][2].text}; !slices.Equal(got, []string{"1.00×", "4.00×", "-"}) {
		t.Errorf("got %v", got)
	}
}

func TestParetoFrontEqualsThePointsThatNoneDominates(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		var all, want, got []chart.Point
		for range random.IntN(20) {
			all = append(all, chart.Point{X: float64(random.IntN(6)), Y: float64(random.IntN(6))})
		}
		for _, p := range all {
			if !slices.Contains(want, p) && !slices.ContainsFunc(all, func(q chart.Point) bool { return q != p && q.X <= p.X && q.Y >= p.Y }) {
				want = append(want, p)
			}
		}
		slices.SortFunc(want, func(a, b chart.Point) int { return int(a.X - b.X) })
		for _, i := range paretoFront(all, sim.Lower, sim.Higher) {
			got = append(got, all[i])
		}
		if !slices.Equal(got, want) {
			t.Fatalf("of %v: got %v, want %v", all, got, want)
		}
	}
}
