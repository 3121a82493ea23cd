package gate

import (
	"bytes"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

const (
	steady = "testdata/development/steady.yaml"
	decay  = "testdata/development/decay.yaml"
)

func TestOneMoreCollectionFromATinyEditPasses(t *testing.T) {
	l := newLab(t, steady, "5x", "markcompact")
	collections := func(l *lab, rounds float64) int64 {
		return l.run(l.edited(edit{"rounds": rounds})).Runs[0].Metrics["collections"].Int()
	}
	// Pin the longest run that has no more collections than the scenario's own.
	rounds := 1.0
	for collections(l, rounds*1.01) == collections(l, 1) {
		rounds *= 1.01
	}
	longer := l.edited(edit{"rounds": rounds * 1.01})
	pinned := l.edited(edit{"rounds": rounds})
	var err error
	l.base, err = (&Gate{Runner: l.runner, Grid: pinned}).Pin(t.Context(), l.run(pinned))
	must(t, err)
	if v, text := l.check(longer); !v.Passed() {
		t.Error(text)
	}
	if v, text := l.check(l.edited(edit{"rounds": rounds * 1.15})); v.Passed() {
		t.Errorf("15%% more work passed:\n%s", text)
	}
	l.base.Bands = nil
	if v, text := l.check(longer); v.Passed() || !strings.Contains(text, "lacks the runs in nearby heaps") {
		t.Errorf("an older baseline compares single runs, and says so:\n%s", text)
	}
}

func TestAnotherRandomStreamIsAChangeToMeasure(t *testing.T) {
	l := newLab(t, decay, "3x", "marksweep")
	if v, text := l.check(l.edited(edit{"stream": 1})); !v.Passed() || !strings.Contains(text, "means of") {
		t.Error(text)
	}
}

func TestTheHeapDoesNotGrowWithTheWorkload(t *testing.T) {
	for _, heap := range []string{"1.5x", "default"} {
		l := newLab(t, steady, heap, "markcompact")
		pinned := l.base.Runs[0]
		grid := l.edited(edit{"live": 1.1 * float64(pinned.HeapBytes) / pinned.Metrics["live_bytes_max"].Float(), "rounds": 4})
		results := l.run(grid)
		if results.Runs[0].Status != sim.OK {
			t.Fatalf("%s: it must finish in a heap that grows with it", heap)
		}
		v, err := (&Gate{Runner: l.runner, Grid: grid}).Check(t.Context(), l.base, results)
		must(t, err)
		if run := results.Runs[0]; v.Passed() || !strings.Contains(v.Cases[0].Problem, "newly fails") || run.HeapBytes != pinned.HeapBytes || run.Heap != heap {
			t.Errorf("%s: %+v in %s", heap, v.Cases, run.HeapBytes)
		}
	}
}

func TestSmallEditsToAWorkloadAddUp(t *testing.T) {
	l := newLab(t, steady, "3x", "marksweep")
	for _, metric := range []string{"allocated_bytes", "heap_bytes"} {
		budgets, err := parseBudgets(metric + ": {worse_by: 5%}")
		must(t, err)
		for change := 1; change <= 4; change++ {
			grown := math.Pow(1.02, float64(change))
			if v, text := l.check(l.edited(edit{"size": grown, "garbage": grown}), budgets...); v.Passed() != (change < 3) {
				t.Errorf("change %d:\n%s", change, text)
			}
		}
	}
}

func TestTheSameWorkloadIsComparedExactlyAndCostsNoMoreRuns(t *testing.T) {
	l := newLab(t, decay, "3x", "marksweep")
	total := l.base.Runs[0].Metrics["pause_total_ns"].Int()
	l.base.Runs[0].Metrics["pause_total_ns"] = sim.Whole(total - 1)
	budgets, err := parseBudgets("pause_total_ns: {worse_by: 0}")
	must(t, err)
	start, _ := l.runner.Counts()
	v, text := l.check(&l.grid, budgets...)
	if end, _ := l.runner.Counts(); v.Passed() || end-start != 1 {
		t.Errorf("%d runs:\n%s", end-start, text)
	}
}

func TestABandKeepsClearOfHeapsThatAreTooSmall(t *testing.T) {
	l := newLab(t, steady, "2.08x", "copying")
	band := l.base.Bands[0]
	if live := l.base.Runs[0].Metrics["live_bytes_max"].Float(); float64(band.Heaps[0]) < 2.15*live || float64(band.TooSmall) < 1.95*live {
		t.Errorf("copying needs twice the %.0f live bytes, but the band starts at %d, above %d", live, band.Heaps[0], band.TooSmall)
	}
	if warnings := strings.Join(newLab(t, steady, "2.03x", "copying").base.Warnings(), "\n"); !strings.Contains(warnings, "barely fits") {
		t.Errorf("got %q", warnings)
	}
}

func TestEachRoundOfDrawsCoversTheBandEvenly(t *testing.T) {
	for n := firstDraws; n <= mostDraws; n *= 2 {
		var heaps []float64
		for draw := range n {
			heaps = append(heaps, float64(nearbyHeap(object.GiB, draw))/float64(object.GiB))
		}
		slices.Sort(heaps)
		for i := 1; i < n; i++ {
			if step := math.Pow(heaps[i]/heaps[i-1], float64(n)); math.Abs(step-1.44) > 1e-4 || heaps[0] < 0.833 || heaps[n-1] > 1.2 {
				t.Fatalf("%d draws: %v", n, heaps)
			}
		}
	}
}

func TestNoiseCoversChanceButNotErraticRuns(t *testing.T) {
	m, _ := sim.LookupMetric("pause_total_ns")
	var heaps, flat []float64
	for i := range firstDraws {
		heaps, flat = append(heaps, float64(100+i)), append(flat, 100)
	}
	r, alarms := rand.New(rand.NewPCG(1, 2)), 0
	noisy := func() (x []float64) {
		for range heaps {
			x = append(x, 100+20*r.NormFloat64())
		}
		return x
	}
	for range 5000 {
		if s := measureShift(m, heaps, noisy(), noisy()); s.worse > s.noise {
			alarms++
		}
	}
	if alarms > 15 {
		t.Errorf("%d false alarms in 5000, where about 5 are meant", alarms)
	}
	for stops, excused := range map[int]bool{1: true, 3: true, 4: false} {
		now := slices.Clone(flat)
		for i := range stops {
			now[1+4*i] = 5000
		}
		if s := measureShift(m, heaps, flat, now); (s.worse <= s.noise*rounding) != excused {
			t.Errorf("%d full stops: %+v", stops, s)
		}
	}
}

func TestBandsAreStoredWholeAndRefusedIfDamaged(t *testing.T) {
	l := newLab(t, steady, "3x", "marksweep")
	var text bytes.Buffer
	must(t, l.base.Write(&text))
	read := func(text string) (*Baseline, error) {
		path := filepath.Join(t.TempDir(), "b.json")
		must(t, os.WriteFile(path, []byte(text), 0o666))
		return ReadBaseline(path)
	}
	stored, err := read(text.String())
	must(t, err)
	var again bytes.Buffer
	must(t, stored.Write(&again))
	if again.String() != text.String() || !reflect.DeepEqual(stored.Bands[0].Heaps, l.base.Bands[0].Heaps) {
		t.Error("the baseline changed on its way through a file")
	}
	for old, damaged := range map[string]string{`"draws": [`: `"draws": [1,`, `"heap_bytes": [`: `"heap_bytes": [-`, `"pauses": [`: `"pauses": [1,`} {
		if _, err := read(strings.Replace(text.String(), old, damaged, 1)); err == nil || !strings.Contains(err.Error(), "is damaged") {
			t.Errorf("%s: got %v", damaged, err)
		}
	}
}

func TestABudgetThatJudgesNoRunFails(t *testing.T) {
	fine := run("w", "copying", sim.Metrics{"pause_max_ns": sim.Whole(1)})
	recovered := run("w", "immix", fine.Metrics)
	starved := recovered
	starved.Status = sim.OutOfMemory
	for _, c := range []struct {
		before, now *experiment.Results
		budgets     string
		pass        bool
	}{
		{results(starved), results(starved), "", false},
		{results(fine, starved), results(fine, starved), "", true},
		{results(fine, starved), results(fine, starved), "pause_max_ns: {max: 1s}", true},
		{results(fine, starved), results(fine, starved), "pause_max_ns: {max: 1s, collector: immix}", false},
		{results(starved), results(recovered), "pause_max_ns: {max: 1s}", true},
		{results(starved), results(recovered), "pause_max_ns: {worse_by: 5%}", false},
	} {
		if v, text := compare(t, c.before, c.now, c.budgets); v.Passed() != c.pass || strings.Contains(text, " no run") == c.pass {
			t.Errorf("%q:\n%s", c.budgets, text)
		}
	}
}

func TestWhatWasMeasuredOtherwiseIsNamed(t *testing.T) {
	for want, c := range map[string]struct {
		change func(*experiment.Run)
		pass   bool
	}{
		`measured from "warm", but the baseline from "start"`: {func(r *experiment.Run) { r.From = "warm" }, false},
		"The cores changed: 2 -> 8":                           {func(r *experiment.Run) { r.Cores = 8 }, true},
		"a gcsim that had no mmu_10ms":                        {func(r *experiment.Run) { r.Metrics = sim.Metrics{"mmu_10ms": sim.Fraction(1)} }, false},
	} {
		before := run("w", "copying", nil)
		before.Cores = 2
		now := before
		c.change(&now)
		if v, text := compare(t, results(before), results(now), ""); v.Passed() != c.pass || !strings.Contains(text, want) {
			t.Errorf("want %q:\n%s", want, text)
		}
	}
}
