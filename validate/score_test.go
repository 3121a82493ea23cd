package validate

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/internal/testenv"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

// timed is a case with real and predicted times in ms: elapsed, then paused.
func timed(workload, collector string, ms ...object.Nanos) Case {
	ms = append(ms, 0, 0)
	return Case{
		Row{Workload: workload, Runtime: "c", Collector: collector, Heap: object.MiB, Elapsed: ms[0] * object.Millisecond, PauseTotal: ms[2] * object.Millisecond},
		Prediction{Status: sim.OK, Elapsed: ms[1] * object.Millisecond, PauseTotal: ms[3] * object.Millisecond},
	}
}

func wantFigures(t *testing.T, figures map[string][2]Figure) {
	t.Helper()
	for name, f := range figures {
		if got, want := f[0], f[1]; got != want && got.known() != want.known() || math.Abs(float64(got-want)) > 1e-9 {
			t.Errorf("%s is %v, want %v", name, got, want)
		}
	}
}

func TestScoresEqualThoseWorkedByHand(t *testing.T) {
	s := Score([]Case{
		// a and b are too close to have an order, and gcsim picks c, which is twice as slow as a.
		timed("one", "a", 100, 200, 10, 30), timed("one", "b", 125, 250, 20, 40), timed("one", "c", 200, 100, 5, 500),
		timed("two", "a", 100, 100), timed("two", "b", 300, 450),
	})
	if s.Pairs != 3 || s.Runs != 5 || s.Unfinished != 0 {
		t.Errorf("got %+v", s)
	}
	wantFigures(t, map[string][2]Figure{
		"pairs in order": {s.PairsInOrder, 1.0 / 3}, "regret": {s.Regret, math.Sqrt2}, "worst regret": {s.WorstRegret, 2},
		"elapsed, of 1 1.5 2 2 2": {s.ElapsedOffBy, 2}, "pauses, of 2 3": {s.PausesOffBy, 2.5},
		"elapsed ratio, of 1 1.5 4 4": {s.ElapsedRatioOffBy, 2.75}, "pause ratio": {s.PauseRatioOffBy, 1.5}, "collections": {s.CollectionsError, none},
	})
}

func TestAReplayThatDoesNotFinishCountsAsWrong(t *testing.T) {
	fast := timed("one", "a", 100, 0, 10, 0)
	starved := NewCase(fast.Real, experiment.Run{Status: sim.OutOfMemory, Metrics: sim.Metrics{"total_ns": sim.Whole(1)}})
	r := Compare([]Case{starved, timed("one", "b", 300, 300)})
	wantFigures(t, map[string][2]Figure{"pairs": {r.All.PairsInOrder, 0}, "regret": {r.All.Regret, 3}, "elapsed": {r.All.ElapsedOffBy, Figure(math.Inf(1))}})
	if _, err := r.Margins(); err == nil || len(r.Misses()) != 4 || !strings.Contains(r.String(), "out-of-memory") {
		t.Errorf("margins: %v; misses: %q\n%s", err, r.Misses(), r)
	}
	if text, err := json.Marshal(r); err != nil || !bytes.Contains(text, []byte(`"elapsed_off_by":null`)) {
		t.Errorf("got %s, %v", text, err)
	}
}

func TestOnlyScoresPastTheirLimitsAreMisses(t *testing.T) {
	goCase := func(predicted object.Nanos, cycles int64) Case {
		c := timed("one", "go", 100, predicted, 10, 90)
		c.Real.Runtime, c.Real.GOGC, c.Real.Cycles, c.Predicted.Collections = "go", 100, 20, cycles
		return c
	}
	if misses := Compare([]Case{timed("one", "a", 100, 139, 10, 13), goCase(72, 23)}).Misses(); misses != nil {
		t.Errorf("got %q", misses)
	}
	want := []string{"go: elapsed time off by 1.41×, where the limit is 1.40×", "go: collections off by 20.0%, where the limit is 15.0%"}
	if misses := Compare([]Case{goCase(141, 16)}).Misses(); !slices.Equal(misses, want) {
		t.Errorf("got %q", misses)
	}
}

func TestSkippedYoungAttemptsCountOnlyAsSerialLogsThem(t *testing.T) {
	// Of 10 pauses, 4 are full, and 3 of those skipped the young collection.
	run := experiment.Run{Status: sim.OK, Metrics: sim.Metrics{"pauses": sim.Whole(10), "young_collections": sim.Whole(7), "full_collections": sim.Whole(4)}}
	for collector, want := range map[string]int64{"serial": 14, "parallel": 11} {
		if got := NewCase(Row{Collector: collector}, run).Predicted.Collections; got != want {
			t.Errorf("%s: got %d, want %d", collector, got, want)
		}
	}
}

const scoreInPython = `
import csv, json, runpy, sys
score, (runtime, predicted) = runpy.run_path(sys.argv[1])["score"], json.load(sys.stdin)
rows = [r for r in csv.DictReader(open(sys.argv[2])) if r["status"] == "ok" and runtime in ("", r["runtime"])]
assert len(rows) == len(predicted)
print(json.dumps(score(list(zip(rows, predicted)))))
`

func TestScoresEqualThoseOfTheBenchmarksOwnScript(t *testing.T) {
	script, data, python := testenv.Shared(t, "bench/twins/score.py"), testenv.Shared(t, "data/twins/measured.csv"), testenv.Program(t, "python3")
	if original, err := os.ReadFile(data); err != nil || string(original) != measured {
		t.Fatalf("measured.csv is not a true copy: %v", err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	// The grain makes equal predictions, which the two must treat alike.
	blur := func(n object.Nanos, grain object.Nanos) object.Nanos {
		return object.Nanos(float64(n)*math.Exp(random.NormFloat64()/2))/grain*grain + grain
	}
	for _, runtime := range []string{"c", "jvm", ""} {
		var cases []Case
		var metrics []map[string]object.Nanos
		for _, row := range filter(Rows(), func(r Row) bool { return !r.Failed && (runtime == "" || r.Runtime == runtime) }) {
			c, m := Case{Real: row}, map[string]object.Nanos(nil)
			if random.IntN(12) > 0 {
				c.Predicted = Prediction{Elapsed: blur(row.Elapsed, 50*object.Millisecond), PauseTotal: blur(row.PauseTotal, 1)}
				m = map[string]object.Nanos{"total_ns": c.Predicted.Elapsed, "pause_total_ns": c.Predicted.PauseTotal}
			}
			cases, metrics = append(cases, c), append(metrics, m)
		}
		predicted, _ := json.Marshal(metrics)
		cmd := exec.CommandContext(t.Context(), python, "-c", scoreInPython, script, data)
		cmd.Stdin, cmd.Stderr = strings.NewReader(fmt.Sprintf("[%q, %s]", runtime, predicted)), os.Stderr
		out, err := cmd.Output()
		var want map[string]Figure
		if err != nil || json.Unmarshal(out, &want) != nil {
			t.Fatalf("%v: %s", err, out)
		}
		s := Score(cases)
		figures := map[string][2]Figure{}
		for name, got := range map[string]Figure{
			"pairs": Figure(s.Pairs), "pairs in order": s.PairsInOrder, "regret": s.Regret, "worst regret": s.WorstRegret,
			"elapsed off by": s.ElapsedOffBy, "pauses off by": s.PausesOffBy,
		} {
			figures[runtime+" "+name] = [2]Figure{got, want[name]}
		}
		wantFigures(t, figures)
	}
}
