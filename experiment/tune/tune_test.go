package tune

import (
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/collectors/all"
	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

var steady = experiment.Turnover{Made: 100, Held: 10, Freed: 95}

func goal(metric string, limits ...string) Goal {
	g := Goal{Metric: must(experiment.FindMetric(metric))}
	g.Maximize = g.Metric.Better == sim.Higher
	for _, text := range limits {
		g.Limits = append(g.Limits, must(ParseLimit(text)))
	}
	return g
}

func grid(t testing.TB, workload string, params map[string]string, names ...string) *experiment.Grid {
	g := &experiment.Grid{Workloads: []*experiment.Workload{must(experiment.OpenWorkload(t.Context(), workload, "", nil))}}
	for name, value := range params {
		g.Params = append(g.Params, experiment.Param{Name: name, Values: []string{value}})
	}
	for _, d := range all.Collectors() {
		if !d.Baseline && (names == nil || slices.Contains(names, d.Name)) {
			g.Collectors = append(g.Collectors, must(all.Collectors().Parse(d.Name)))
		}
	}
	return g
}

// exhaust tries every point of a question's space, without the search, and returns the best.
func exhaust(t testing.TB, r *experiment.Runner, q Question) (best *Trial, tried int) {
	l := must(openLab(t.Context(), r, q))
	defer l.close()
	var trials []*Trial
	for p := range l.points {
		if trial := l.admit(p); trial != nil {
			trials = append(trials, trial)
		}
	}
	if err := l.measure(t.Context(), trials); err != nil {
		t.Fatal(err)
	}
	return slices.MinFunc(trials, q.Goal.compare), len(trials)
}

func TestLimitsAreReadWithTheirUnits(t *testing.T) {
	for text, want := range map[string]string{
		"pause_max_ns=2ms": "pause_max_ns <= 2.00 ms", "Throughput = 90%": "throughput >= 0.900", "heap_bytes <= 256 MiB": "heap_bytes <= 256 MiB",
		"collections>=1e3": "collections >= 1000", "scope.a=b.p99_ns<16000000": "scope.a=b.p99_ns <= 16.0 ms",
	} {
		if got, err := ParseLimit(text); err != nil || got.String() != want {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "pause_max_ns", "pause_max_ns=", "pause_max_ns=2MiB", "pauses=>3", "nothing=1"} {
		if _, err := ParseLimit(text); err == nil {
			t.Errorf("%q was taken", text)
		}
	}
}

func TestTheValueIsAGeometricMeanAndEveryRunMustMeetTheLimits(t *testing.T) {
	trial := &Trial{}
	for _, figures := range [][2]int{{1e6, 900}, {4e6, 1500}} {
		trial.Runs = append(trial.Runs, experiment.Run{Status: sim.OK, Turnover: steady, Metrics: sim.Metrics{"gc_total_ns": sim.Whole(figures[0]), "pause_max_ns": sim.Whole(figures[1])}})
	}
	if goal("gc_total_ns", "pause_max_ns=1us").score(trial); trial.Value.Int() != 2e6 || trial.Meets() || trial.Worst[0].Int() != 1500 {
		t.Errorf("got %+v", trial)
	}
}

func TestEnoughRunsFindTheBestOfTheWholeSpace(t *testing.T) {
	q := Question{Grid: grid(t, "cycles", map[string]string{"rounds": "40", "window": "5"}, "marksweep", "copying"), Goal: goal("gc_total_ns"), Runs: 1000}
	q.Grid.Heaps = must(experiment.ParseHeaps("1.5x..4x/3"))
	want, size := exhaust(t, new(experiment.Runner), q)
	if got := must(Search(t.Context(), new(experiment.Runner), q)).Trials; len(got) != size || got[0].Value != want.Value {
		t.Errorf("%d trials of %d found %v, not %v", len(got), size, got[0].Value, want.Value)
	}
}

func TestAGivenOptionStaysAndTheRunsAreBounded(t *testing.T) {
	q := Question{Grid: grid(t, "cycles", map[string]string{"rounds": "40", "window": "5"}), Goal: goal("throughput"), Runs: 21}
	q.Grid.Collectors, q.Grid.Seeds = []collectors.Spec{must(all.Collectors().Parse("generational:tenure=3"))}, 2
	answer := must(Search(t.Context(), new(experiment.Runner), q))
	if len(answer.Results.Runs) != 20 {
		t.Errorf("%d runs", len(answer.Results.Runs))
	}
	for _, trial := range answer.Trials {
		if !strings.HasPrefix(trial.Collector, "generational:tenure=3") || strings.Count(trial.Collector, "tenure") != 1 {
			t.Error(trial.Collector)
		}
	}
}

func TestALimitOnTheHeapThatNothingFitsStillHasANearestMiss(t *testing.T) {
	q := Question{Grid: grid(t, "cycles", map[string]string{"rounds": "40", "window": "5"}, "copying", "markcompact"), Goal: goal("throughput", "heap_bytes=1KiB"), Runs: 40}
	best := must(Search(t.Context(), new(experiment.Runner), q)).Trials[0]
	if best.Meets() || best.Problem != "" || float64(best.Heap) > 1.2*best.Runs[0].Metrics["live_bytes_max"].Float() {
		t.Errorf("the nearest miss is %s in %s: %s", best.Collector, best.Heap, best.Problem)
	}
}

// The smallest heap that fits is known here: 100, and 10 more for each step that an option is off.
func TestTheSearchFindsAKnownMinimumAmongThousands(t *testing.T) {
	var sp space
	for h := range object.Bytes(200) {
		sp.heaps = append(sp.heaps, 50+2*h)
	}
	four := knob{values: make([]string, 4)}
	sp.families = []family{{}, {knobs: []knob{four, four}}, {knobs: []knob{four}}}
	need := func(p point) float64 {
		if p.family != 1 {
			return 200
		}
		return 100 + 10*math.Abs(float64(p.values[0]-2)) + 10*math.Abs(float64(p.values[1]-3))
	}
	g, misses := goal("heap_bytes", "mark_cons=1"), 0
	for seed := range uint64(20) {
		s := &search{space: &sp, goal: g}
		simulate(s, seed, func(t *Trial) sim.Metrics {
			return sim.Metrics{"mark_cons": sim.Fraction(need(t.point) / float64(t.Heap))}
		})
		if s.trials[0].Heap > 105 {
			misses++
		}
	}
	if misses > 1 {
		t.Errorf("%d of 20 searches ended more than 5%% above the minimum", misses)
	}
}

// BenchmarkAgainstAnExhaustiveGrid reports how far a search of 100 runs falls
// short of the best of the whole grid, over ten seeds of the search. The
// scenarios are scaled down unless GCSIM_FULL_SIZE is set.
func BenchmarkAgainstAnExhaustiveGrid(b *testing.B) {
	for _, c := range []struct {
		workload string
		small    map[string]string
	}{
		{"server", map[string]string{"requests": "600", "startup": "512KiB", "users": "60", "entries": "100"}},
		{"gcbench", map[string]string{"depth": "10"}},
		{"cycles", map[string]string{"rounds": "150", "window": "15"}},
	} {
		if os.Getenv("GCSIM_FULL_SIZE") != "" {
			c.small = nil
		}
		// The store lets every goal and seed use the grid's runs.
		runner := &experiment.Runner{Store: must(experiment.OpenStore(b.TempDir()))}
		for _, g := range []Goal{goal("throughput", "pause_max_ns=2ms"), goal("gc_total_ns"), goal("heap_bytes", "throughput=60%")} {
			b.Run(c.workload+"/"+g.Metric.Name, func(b *testing.B) {
				// With every collector, the grid would be too large to exhaust.
				some := strings.Fields("marksweep copying generational refcount markcompact immix concurrent regional")
				q := Question{Grid: grid(b, c.workload, c.small, some...), Goal: g, Runs: 100}
				q.Grid.Heaps = must(experiment.ParseHeaps("1.2x..4x/4"))
				// Open, these four would make the grid forty times as large.
				i := slices.IndexFunc(q.Grid.Collectors, func(c collectors.Spec) bool { return c.Text == "generational" })
				q.Grid.Collectors[i] = must(all.Collectors().Parse("generational:barrier=cards:tenure=2:flexible=false:order=breadth"))
				best, size := exhaust(b, runner, q)
				var gaps []float64
				for b.Loop() {
					gaps = nil
					for q.Seed = range uint64(10) {
						found := must(Search(b.Context(), runner, q)).Trials[0]
						gap := 100 * math.Abs(found.Value.Float()/best.Value.Float()-1)
						if found.Meets() != best.Meets() {
							gap = math.Inf(1)
						}
						gaps = append(gaps, gap)
					}
				}
				b.Logf("the best is %s in %s, at %s", best.Collector, best.Heap, g.Metric.Unit.Format(best.Value))
				slices.Sort(gaps)
				b.ReportMetric(float64(size), "grid-runs")
				b.ReportMetric(gaps[len(gaps)/2], "median-gap-%")
				b.ReportMetric(gaps[len(gaps)-1], "worst-gap-%")
			})
		}
	}
}
