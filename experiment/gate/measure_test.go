package gate

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/collectors/all"
	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

// An edit scales parameters of a scenario in testdata, each of which has size,
// live, rounds and garbage. "stream" moves to other seeds.
type edit map[string]float64

// A lab is one scenario, under a study with a pinned baseline.
type lab struct {
	testing.TB
	grid   experiment.Grid
	runner *experiment.Runner
	base   *Baseline
}

func newLab(tb testing.TB, path, heap string, collectors ...string) *lab {
	tb.Helper()
	w, err := experiment.OpenWorkload(tb.Context(), path, "", nil)
	must(tb, err)
	tb.Cleanup(w.Close)
	l := &lab{TB: tb, grid: experiment.Grid{Workloads: []*experiment.Workload{w}}, runner: new(experiment.Runner)}
	l.grid.Heaps, err = experiment.ParseHeaps(heap)
	must(tb, err)
	for _, name := range collectors {
		spec, err := all.Collectors().Parse(name)
		must(tb, err)
		l.grid.Collectors = append(l.grid.Collectors, spec)
	}
	l.base, err = (&Gate{Runner: l.runner, Grid: &l.grid}).Pin(tb.Context(), l.run(&l.grid))
	must(tb, err)
	return l
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func (l *lab) run(g *experiment.Grid) *experiment.Results {
	results, err := l.runner.Run(l.Context(), g, experiment.Shard{})
	must(l, err)
	return results
}

func (l *lab) edited(e edit) *experiment.Grid {
	g := l.grid
	for _, name := range slices.Sorted(maps.Keys(e)) {
		if name == "stream" {
			g.Seed = new(int64(1000 * e[name]))
		} else {
			g.Params = append(g.Params, experiment.Param{Name: name, Values: []string{strconv.FormatFloat(e[name], 'f', -1, 64)}})
		}
	}
	return &g
}

func (l *lab) check(g *experiment.Grid, budgets ...Budget) (*Verdict, string) {
	v, err := (&Gate{Runner: l.runner, Grid: g, Budgets: budgets}).Check(l.Context(), l.base, l.run(g))
	must(l, err)
	var text strings.Builder
	must(l, v.WriteText(&text))
	return v, text.String()
}

// truth returns each pinned run's mean total pause over heaps and seeds that
// the gate never sees: 48 from 15% below the pinned heap to 15% above. Those
// that do not finish are NaN.
func (l *lab) truth(e edit) [][]float64 {
	const points = 48
	totals := make([][]float64, len(l.base.Runs))
	g := l.edited(e)
	for i := range points {
		recipe := g.Recipes()[0]
		recipe.Seed = int64(1e6 + i)
		bench := l.runner.NewBench(g, recipe)
		for j, pinned := range l.base.Runs {
			size := object.Bytes(float64(pinned.HeapBytes) * (0.85 + 0.3*(float64(i)+0.5)/points))
			run, err := bench.Run(l.Context(), g.Collectors[j%len(g.Collectors)], size, 0)
			must(l, err)
			total := run.Metrics["pause_total_ns"].Float()
			if run.Status != sim.OK {
				total = math.NaN()
			}
			totals[j] = append(totals[j], total)
		}
		bench.Close()
	}
	return totals
}

// growth returns the most that any run's mean grew, or +Inf if one that did no
// longer finishes in most of the heaps.
func growth(before, now [][]float64) float64 {
	most := 0.0
	for j := range before {
		var was, is float64
		fitted, fits := 0, 0
		for i := range before[j] {
			if !math.IsNaN(before[j][i]) {
				fitted++
			}
			if !math.IsNaN(before[j][i] + now[j][i]) {
				was, is, fits = was+before[j][i], is+now[j][i], fits+1
			}
		}
		switch half := len(before[j]) / 2; {
		case fitted > half && fits < half:
			return math.Inf(1)
		case fitted > half && is > 0:
			most = max(most, is/was-1)
		}
	}
	return most
}

func harmlessEdits(r *rand.Rand) (edits []edit) {
	onePercent := func() float64 { return 1 + 0.01*float64(2*r.IntN(2)-1) }
	stream := func() float64 { return float64(1 + r.IntN(900)) }
	for _, name := range []string{"size", "live", "rounds", "garbage"} {
		edits = append(edits, edit{name: 1.01}, edit{name: 0.99}, edit{"stream": stream()}, edit{name: onePercent(), "stream": stream()})
		edits = append(edits, edit{"size": onePercent(), "live": onePercent(), "rounds": onePercent(), "garbage": onePercent(), "stream": stream()})
	}
	return edits
}

func harmfulEdits(r *rand.Rand) (edits []edit) {
	for _, name := range []string{"size", "live", "rounds", "garbage"} {
		edits = append(edits, edit{name: 1.06 + 0.1*r.Float64(), "stream": float64(1 + r.IntN(900))}, edit{name: 1.16 + 0.1*r.Float64()})
	}
	return append(edits, edit{"live": 4})
}

// BenchmarkDefaultGate counts the default gate's wrong verdicts, for docs/gate.md.
// The constants were chosen on "development", so "held-out" is the one to quote.
func BenchmarkDefaultGate(b *testing.B) {
	studies := [][]string{
		{"2x", "marksweep", "generational", "concurrent"},
		{"3x", "copying", "immix", "regional"},
		{"4x", "markcompact", "generational", "refcount"},
	}
	for seed, set := range []string{"development", "held-out"} {
		b.Run(set, func(b *testing.B) {
			paths, err := filepath.Glob(filepath.Join("testdata", set, "*.yaml"))
			must(b, err)
			counts := map[string]float64{"false-alarms": 0, "missed": 0}
			for b.Loop() {
				r := rand.New(rand.NewPCG(uint64(seed), 0))
				for i, path := range paths {
					study := studies[i%len(studies)]
					newLab(b, path, study[0], study[1:]...).measure(r, counts)
				}
			}
			counts["runs/check"] /= counts["harmless"] / float64(b.N)
			for unit, n := range counts {
				b.ReportMetric(n/float64(b.N), unit)
			}
		})
	}
}

func (l *lab) measure(r *rand.Rand, counts map[string]float64) {
	for _, w := range l.base.Warnings() {
		fmt.Println(w)
	}
	for _, e := range harmlessEdits(r) {
		start, _ := l.runner.Counts()
		v, text := l.check(l.edited(e))
		end, _ := l.runner.Counts()
		counts["runs/check"] += float64(end-start) / float64(len(l.base.Runs))
		if counts["harmless"]++; !v.Passed() {
			counts["false-alarms"]++
			fmt.Printf("False alarm on %v:\n%s\n", e, text)
		}
	}
	before := l.truth(nil)
	for _, e := range harmfulEdits(r) {
		grew := growth(before, l.truth(e))
		if grew < promised {
			continue
		}
		counts["harmful"]++
		if math.IsInf(grew, 1) {
			counts["too-large"]++
		} else if grew < 0.25 {
			counts["under-25%"]++
		}
		if v, text := l.check(l.edited(e)); v.Passed() {
			counts["missed"]++
			fmt.Printf("Missed %+.0f%% on %v:\n%s\n", 100*grew, e, text)
		}
	}
}
