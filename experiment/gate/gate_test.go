package gate

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/internal/yamlfile"
	"github.com/gcsim-project/gcsim/sim"
)

func run(workload, collector string, metrics sim.Metrics) experiment.Run {
	return experiment.Run{Subject: experiment.Subject{Workload: workload, Seed: 1}, Collector: collector, Heap: "3x", HeapBytes: 3000, Status: sim.OK, Metrics: metrics}
}

func results(runs ...experiment.Run) *experiment.Results {
	costs := experiment.Costs{Name: "default", Prices: map[string]experiment.Price{"pauses": {Nanos: 50000}}}
	return &experiment.Results{Version: "v1", Costs: []experiment.Costs{costs}, Runs: runs}
}

func one(metric string, v sim.Value) *experiment.Results {
	return results(run("w", "copying", sim.Metrics{metric: v}))
}

func parseBudgets(text string) ([]Budget, error) {
	format := yamlfile.Format{Kind: "study", Version: 1, Keys: []yamlfile.Key{{Name: "budgets", Type: BudgetsType}}}
	root, err := format.Parse("s.yaml", []byte("budgets:\n  "+text))
	if err != nil {
		return nil, err
	}
	return ReadBudgets(root.Get("budgets"))
}

func compare(t *testing.T, before, now *experiment.Results, budgets string) (*Verdict, string) {
	t.Helper()
	list, err := parseBudgets(budgets)
	if err != nil {
		t.Fatal(err)
	}
	v, err := (&Gate{Budgets: list}).Check(t.Context(), newBaseline(before), now)
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	if err := v.WriteText(&text); err != nil {
		t.Fatal(err)
	}
	return v, text.String()
}

func TestTenChangesOfTwoPercentFailAtTheThird(t *testing.T) {
	pause := 1e6
	for change := 1; change <= 10; change++ {
		pause *= 1.02
		v, _ := compare(t, one("pause_total_ns", sim.Whole(1_000_000)), one("pause_total_ns", sim.Whole(int64(pause))), "pause_total_ns: {worse_by: 5%}")
		if failed := v.Failures() > 0; failed != (change >= 3) {
			t.Errorf("change %d: failed is %v", change, failed)
		}
	}
}

func TestEdgesOfBudgets(t *testing.T) {
	null, n, f := sim.Value{}, sim.Whole[int], sim.Fraction
	for _, c := range []struct {
		metric, budget string
		before, now    sim.Value
		pass           bool
	}{
		{"pause_total_ns", "", n(0), n(0), true},
		{"pause_total_ns", "", n(0), n(1), false},
		{"pause_max_ns", "", null, n(1), false},
		{"pause_max_ns", "", null, null, true},
		{"pause_max_ns", "", n(9), null, true},
		{"pause_max_ns", "", n(100), n(105), true},
		{"pause_max_ns", "", n(100), n(106), false},
		{"throughput", "", f(0.5), f(0.9), true},
		{"throughput", "", f(0.8), f(0.76), true},
		{"throughput", "", f(0.8), f(0.75), false},
		{"mmu_10ms", "", f(0.5), f(0), false},
		{"delay_violations", "", n(100), n(101), false},
		{"collections", "", n(1), n(100), true},
		{"pause_max_ns", "{max: 5ms}", n(1), n(5_000_000), true},
		{"pause_max_ns", "{max: 5ms}", n(9_000_000), n(5_000_001), false},
		{"pause_max_ns", "{max: 5ms}", null, null, true},
		{"throughput", "{min: 90%}", f(0.89), f(0.89), false},
		{"heap_used_max", "{max: 1 KiB}", n(0), n(1024), true},
		{"work.barriers", "{worse_by: 0}", n(0), n(0), true},
		{"work.barriers", "{worse_by: 50%}", n(0), n(1), false},
		{"scope.draw.p99_ns", "{max: 1ms}", n(5), null, false},
	} {
		if c.budget != "" {
			c.budget = c.metric + ": " + c.budget
		}
		if v, text := compare(t, one(c.metric, c.before), one(c.metric, c.now), c.budget); (v.Failures() == 0) != c.pass {
			t.Errorf("%+v:\n%s", c, text)
		}
	}
}

func TestARunThatIsMissingOrNewlyFailsIsNamed(t *testing.T) {
	a, b := run("w", "copying", nil), run("w", "immix", nil)
	starved := b
	starved.Status = sim.OutOfMemory
	for want, sides := range map[string][2]*experiment.Results{
		"no longer runs it":          {results(a, b), results(a)},
		"missing from the baseline":  {results(a), results(a, b)},
		"newly fails: out-of-memory": {results(a, b), results(a, starved)},
	} {
		if v, text := compare(t, sides[0], sides[1], ""); v.Failures() != 1 || !strings.Contains(text, "FAIL w, seed 1, immix, heap 3x") || !strings.Contains(text, want) {
			t.Errorf("want %q:\n%s", want, text)
		}
	}
	b.Metrics = sim.Metrics{"pause_total_ns": sim.Whole(5)}
	for _, now := range []experiment.Run{starved, b} {
		if v, text := compare(t, results(starved), results(now), ""); v.Failures() != 0 {
			t.Errorf("a run that did not finish before cannot get worse:\n%s", text)
		}
	}
}

func TestTheNarrowestBudgetWins(t *testing.T) {
	grid := func(pause int) *experiment.Results {
		m := sim.Metrics{"pause_max_ns": sim.Whole(pause)}
		return results(run("a", "copying", m), run("a", "generational:tenure=2", m), run("b", "generational", m))
	}
	v, text := compare(t, grid(100), grid(110), "pause_max_ns: [{worse_by: 5%}, {worse_by: 20%, collector: generational}, {worse_by: 0, collector: generational, workload: b}]")
	if !v.Cases[0].Failed() || v.Cases[1].Failed() || !v.Cases[2].Failed() {
		t.Error(text)
	}
}

func TestBadBudgetsAreRefusedAtTheirLine(t *testing.T) {
	for budget, want := range map[string]string{
		"pause_max: {max: 1ms}":                       `did you mean "pause_max_ns"`,
		"pause_max_ns: {}":                            "give it max, min or worse_by",
		"pause_max_ns:":                               "give it max, min or worse_by",
		"pause_max_ns: {max: 1MiB}":                   "not a time",
		"pause_max_ns: {worse_by: 5}":                 "write 5%",
		"throughput: {min: 90}":                       "between 0 and 1",
		"pause_max_ns: {max: 1ms, collector: copyng}": `did you mean "copying"`,
		"pause_max_ns: {max: 1ms, workload: other}":   `unknown workload "other"`,
		"scope.drew.p99_ns: {max: 1ms}":               `did you mean "scope.draw.p99_ns"`,
	} {
		r := one("scope.draw.p99_ns", sim.Whole(1))
		budgets, err := parseBudgets(budget)
		if err == nil {
			_, err = (&Gate{Budgets: budgets}).Check(t.Context(), newBaseline(r), r)
		}
		if err == nil || !strings.HasPrefix(err.Error(), "s.yaml:2: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", budget, err, want)
		}
	}
}

func TestTheVerdictSaysWhichPhaseMovedAndWhatChanged(t *testing.T) {
	metrics := func(copying, bytes int) sim.Metrics {
		return sim.Metrics{
			"pause_total_ns": sim.Whole(copying), "gc_total_ns": sim.Whole(copying), "phase.copying_ns": sim.Whole(copying),
			"phase.marking_ns": sim.Whole(copying / 100), "work.copied_bytes": sim.Whole(bytes),
		}
	}
	before, now := results(run("w", "copying", metrics(1000, 10))), results(run("w", "copying", metrics(3000, 30)))
	now.Version, now.Costs[0].Prices["pauses"] = "v2", experiment.Price{Nanos: 60000}
	_, text := compare(t, before, now, "")
	for _, want := range []string{"+200.00%", `the phase "copying" moved most, +2.00 µs: work.copied_bytes 10 -> 30`, "from v1 to v2", "pauses 50000 -> 60000 ns", "The workloads are the same"} {
		if !strings.Contains(text, want) {
			t.Errorf("want %q:\n%s", want, text)
		}
	}
	now.Runs[0].Params = map[string]string{"depth": "9"}
	if v, text := compare(t, before, now, ""); len(v.Cases) != 1 || !strings.Contains(text, "The workload changed") {
		t.Errorf("a new value of a parameter is a change to measure:\n%s", text)
	}
}

func TestNamesStayTextInJUnitAndMarkdown(t *testing.T) {
	const name = "<img src=x> | *a* _b_ [c](http://d) ]]> \x1b\n# e"
	v, _ := compare(t, results(run("w", "copying", nil)), results(run(name, "copying", nil), run("w", "copying", nil)), "")
	var junit, summary strings.Builder
	if errJUnit, errSummary := v.WriteJUnit(&junit), v.WriteMarkdown(&summary); errJUnit != nil || errSummary != nil {
		t.Fatal(errJUnit, errSummary)
	}
	var parsed struct {
		Suite junitSuite `xml:"testsuite"`
	}
	if err := xml.Unmarshal([]byte(junit.String()), &parsed); err != nil || parsed.Suite.Failures != 1 || !strings.HasPrefix(parsed.Suite.Cases[0].Class, "<img src=x> | *a*") {
		t.Errorf("%v:\n%s", err, &junit)
	}
	if want := `&lt;img src=x&gt; \| \*a\* \_b\_ \[c\](http\:\/\/d) \]\]&gt; \\x1b\\n\# e`; !strings.Contains(summary.String(), want) {
		t.Errorf("want %s:\n%s", want, &summary)
	}
}

func TestTheStoredBaselineMeansTheSame(t *testing.T) {
	b, err := ReadBaseline("testdata/baseline-1.json")
	if err != nil {
		t.Fatal(err)
	}
	for pause, failures := range map[int]int{105_000: 0, 105_001: 1} {
		if v, err := new(Gate).Check(t.Context(), b, one("pause_max_ns", sim.Whole(pause))); err != nil || v.Failures() != failures || !strings.Contains(v.Changes[0], "version are the same, so the baseline is from another build") {
			t.Errorf("%d ns: %+v, %v", pause, v, err)
		}
	}
	newer := filepath.Join(t.TempDir(), "newer.json")
	if err := os.WriteFile(newer, []byte(`{"format": "gcsim-baseline/2", "runs": 7}`), 0o666); err != nil {
		t.Fatal(err)
	}
	if _, err := ReadBaseline(newer); err == nil || !strings.Contains(err.Error(), "newer than this gcsim") {
		t.Errorf("got %v", err)
	}
}
