package report

import (
	"encoding/csv"
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"

	"golang.org/x/perf/benchfmt"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/sim"
)

func exported(t *testing.T, results *experiment.Results, name string) string {
	t.Helper()
	for _, e := range exports {
		if e.name == name {
			var b strings.Builder
			if err := e.write(&b, results); err != nil {
				t.Fatal(err)
			}
			return b.String()
		}
	}
	t.Fatalf("no export is named %s", name)
	return ""
}

func TestCSVHasExactFiguresAndNoFormulas(t *testing.T) {
	runs := slices.Concat(timed("a", 1<<53+1), timed("b", 5))
	runs[0].Workload, runs[0].Params = "=cmd()", map[string]string{"n": "-3"}
	runs[1].Metrics["scope.a,b.max_ns"] = sim.Whole(9)
	rows, err := csv.NewReader(strings.NewReader(exported(t, resultsOf(runs...), "csv"))).ReadAll()
	if err != nil || len(rows) != 3 {
		t.Fatalf("%d rows, %v", len(rows), err)
	}
	for column, want := range map[string][2]string{
		"workload": {"'=cmd()", "w"}, "param.n": {"-3", ""}, "gc_total_ns": {"9007199254740993", "5"},
		"pause_max_ns": {"", ""}, "scope.a,b.max_ns": {"", "9"}, "status": {"ok", "ok"},
	} {
		if i := slices.Index(rows[0], column); i < 0 || [2]string{rows[1][i], rows[2][i]} != want {
			t.Errorf("column %s is not %q in %q", column, want, rows)
		}
	}
}

func TestBenchfmtReadsEachSoundRun(t *testing.T) {
	runs := slices.Concat(timed("generational:tenure=2", 100, 200), timed("b", 300, 400))
	for i := range runs {
		runs[i].Workload = "my dir/a-8.yaml\nBenchmarkX 1 1 ns/op"
	}
	runs[2].Status, runs[3].Unsound = sim.OutOfMemory, true
	reader := benchfmt.NewReader(strings.NewReader(exported(t, resultsOf(runs...), "benchstat")), "")
	var times []float64
	for reader.Scan() {
		switch record := reader.Result().(type) {
		case *benchfmt.SyntaxError:
			t.Error(record)
		case *benchfmt.Result:
			value, _ := record.Value("gc_total-sec")
			times = append(times, math.Round(1e9*value))
			if _, parts := record.Name.Parts(); len(parts) != 3 || string(parts[1]) != "/collector=generational:tenure=2" {
				t.Errorf("the name is %s", record.Name)
			}
		}
	}
	if !slices.Equal(times, []float64{100, 200}) || reader.Units().GetBetter("throughput") != 1 || reader.Units().GetBetter("gc_total-sec") != -1 {
		t.Errorf("read %v, with units %v", times, reader.Units())
	}
}

func TestLaTeXKeepsNamesAsTextAndMarksTheWinner(t *testing.T) {
	text := exported(t, resultsOf(slices.Concat(timed(`[\input{x}_$&#%`, 2000), timed("b", 1000))...), "latex")
	wantAll(t, text, "\n"+`{[}\textbackslash{}input\{x\}\_\$\&\#\% & `, `\textbf{1.00 $\mu$s}`)
	wantNone(t, text, `\input`, "µ")
}

func TestPerfettoHasEachPauseInMicroseconds(t *testing.T) {
	results := smallGrid().results()
	var timeline struct {
		TraceEvents []struct {
			Ph      string
			Pid     int
			Ts, Dur float64
		}
	}
	if err := json.Unmarshal([]byte(exported(t, results, "perfetto")), &timeline); err != nil {
		t.Fatal(err)
	}
	pauses, longest := map[int]int64{}, map[int]float64{}
	for _, e := range timeline.TraceEvents {
		if e.Ph == "X" {
			pauses[e.Pid]++
			longest[e.Pid] = max(longest[e.Pid], e.Dur)
		}
	}
	for i, run := range results.Runs {
		if pauses[i+1] != run.Metrics["pauses"].Int() || longest[i+1] != longestPause.read(&run)/1000 {
			t.Errorf("%s: %d pauses, the longest %g µs", run.Collector, pauses[i+1], longest[i+1])
		}
	}
}
