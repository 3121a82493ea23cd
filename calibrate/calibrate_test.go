package calibrate_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/gcsim-project/gcsim/calibrate"
	"github.com/gcsim-project/gcsim/collectors/all"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) *calibrate.Plan {
	t.Helper()
	plan, err := calibrate.Read(t.Context(), path, all.Collectors())
	check(t, err)
	t.Cleanup(plan.Close)
	return plan
}

// save writes plan.yaml and log.csv in a new current folder.
func save(t *testing.T, plan, log string) string {
	t.Chdir(t.TempDir())
	check(t, os.WriteFile("plan.yaml", []byte(plan), 0o666))
	check(t, os.WriteFile("log.csv", []byte(log), 0o666))
	return "plan.yaml"
}

const (
	oneRun = "runs:\n- workload: bintrees\n  set: {depth: 8}\n  collector: copying\n  heap: 4x\n  pauses: log.csv\n"
	oneRow = "kind,duration_ms\nfull,1.5\n"
)

func TestVersion1OpensAndMeansTheSame(t *testing.T) {
	plan := read(t, filepath.Join("testdata", "v1", "calibration.yaml"))
	got := fmt.Sprintln(plan.Source, machine.Counters()[plan.Keep[0]].Name)
	for _, r := range plan.Runs {
		got += fmt.Sprintln(r.Name, r.Workload.Name, r.Params, r.Seed, r.Collector.Text, r.Heap, r.Pauses, r.Final, r.Overhead)
	}
	const want = `a made-up log marked_objects
small bintrees map[depth:6] 7 copying 3x [{young 250 µs 0} {full 2.50 ms 0}] &{exit 9.00 ms 0} map[full:10.0 µs]
queue, line 15 queue map[] 42 generational 8MiB [{young 1.50 ms 0}] <nil> map[full:10.0 µs]
`
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestLogsAsPeopleSaveThemMeanTheSame(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("kind\tduration_ms\r\nfull\t1.5\r\n")
	check(t, err)
	for _, log := range []string{
		oneRow, utf16, "kind,duration_ms\rfull,1.5\r", "\ufeffkind,duration_ms\r\nfull,1.5\r\n,\r\n", "\n# by hand, once\n Kind , Duration (MS) \n\n FULL , 1.5 ",
		"kind;duration_ms\nfull;1,5\n", "#;kind;duration_ms\n1;full;1.5\n", `"kind", "duration"` + "\n" + `"full", "1.5 ms",`, "duration_ns,kind\n1.5e6,full\n", "duration [µs],kind\n1_500,full\n",
		"GC pauses\n" + oneRow, "Pauses; the \"fast\" build, 2 cores, March\n\n" + oneRow, "Pause durations,\n2031-03-04,\n,\n" + oneRow,
		"sep=;\nkind;\"duration, ms\"\nfull;1,5\n", "Total duration,12\n" + oneRow + "# the end\n",
	} {
		if got := read(t, save(t, oneRun, log)).Runs[0].Pauses; !reflect.DeepEqual(got, []calibrate.Pause{{Kind: "full", Time: 1500 * object.Microsecond}}) {
			t.Errorf("%q gives %v", log, got)
		}
	}
}

func TestAPauseMayBeTheSumOfThoseBeforeIt(t *testing.T) {
	if got := read(t, save(t, oneRun, "duration_ms\n1\n2\n3\n4\n10\n")).Runs[0].Pauses; len(got) != 5 {
		t.Errorf("got %v", got)
	}
}

func TestRunsMayReadDifferentColumnsBelowOneTitle(t *testing.T) {
	run := strings.TrimPrefix(oneRun, "runs:\n")
	plan := read(t, save(t, oneRun+"  duration: Wall ms\n"+run+"  duration: cpu_us\n", "Run 7\nwall ms,cpu_us\n2,3\n"))
	if a, b := plan.Runs[0].Pauses[0].Time, plan.Runs[1].Pauses[0].Time; a != 2*object.Millisecond || b != 3*object.Microsecond {
		t.Errorf("got %v and %v", a, b)
	}
}

func TestMistakesAreNamedAtTheirLine(t *testing.T) {
	change := func(old, text string) string { return strings.Replace(oneRun, old, text, 1) }
	for _, c := range []struct{ plan, log, want string }{
		{"format: gcsim-calibration/2\n" + oneRun, oneRow, "plan.yaml:1: format: gcsim-calibration/2 is newer"},
		{"runs: []", oneRow, "plan.yaml:1: runs: there are 0"},
		{change("  heap: 4x\n", ""), oneRow, `plan.yaml:2: the key "heap" is missing`},
		{oneRun + "  elapsed: 0s\n", oneRow, "plan.yaml:7: elapsed: a time of 0"},
		{oneRun + "  pause_total: 1ms\n", oneRow, "plan.yaml:2: give pauses or pause_total"},
		{"within: 1\n" + oneRun, oneRow, "plan.yaml:1: within: the factor is above 1"},
		{change("4x", "2x..4x"), oneRow, "plan.yaml:5: heap: give the one size"},
		{change("4x", "1x"), oneRow, "plan.yaml:2: the simulated run does not finish (out-of-memory)"},
		{change("4x", "1GiB"), oneRow, "plan.yaml:2: the real run has 1 pauses and the simulated one none"},
		{change("bintrees", "bintree"), oneRow, `plan.yaml:2: workload: unknown workload "bintree" (did you mean "bintrees"?)`},
		{change("depth", "dept"), oneRow, `plan.yaml:3: set: bintrees.yaml: unknown parameter "dept"`},
		{change("copying", "copyng"), oneRow, `plan.yaml:4: collector: unknown collector "copyng"`},
		{change("log.csv", "lost.csv"), oneRow, "plan.yaml:6: pauses: lost.csv:"},
		{oneRun + "  duration: duraton_ms\n", oneRow, `plan.yaml:7: log.csv: unknown column "duraton_ms" (did you mean "duration_ms"?)`},
		{oneRun + "  where: {kind: young}\n", oneRow, "plan.yaml:2: where, skip and final leave this run no row"},
		{oneRun + "  join: {kind: full}\n", oneRow, "plan.yaml:7: join: the last row"},
		{oneRun + "  final: {kind: full}\n", oneRow + "young,1\n", "log.csv:3: this row comes after the final collection"},
		{oneRun + "  overhead: {ful: 1us}\n", oneRow, `plan.yaml:7: overhead: unknown kind of pause "ful"`},
		{oneRun + "  overhead: {full: 2ms}\n", oneRow, "plan.yaml:2: the overhead is as long as"},
		{oneRun, oneRow, "plan.yaml:2: the real run has 1 full pauses and the simulated one"},
		{oneRun, "", "log.csv:1: expected a header"},
		{oneRun, "time_ms\n1\n", "plan.yaml:2: say which column"},
		{oneRun, "duration\n1\n", `log.csv:2: "1" has no unit`},
		{oneRun, "duration_ms\n0\n", "plan.yaml:2: every pause"},
		{oneRun, oneRow + "Total,1.5\n", "log.csv:3: a total is no pause"},
		{oneRun, "My VM\nkind,time_ms\nfull,1\n", `plan.yaml:2: say which column of log.csv has the pause times, with the key duration; it has "kind, time_ms"`},
		{oneRun, "My VM\n\n" + oneRow + "Exported today\n", "log.csv:5: this row has 1 cells, and the header on line 3 has 2"},
		{oneRun, oneRow + oneRow, `log.csv:3: duration_ms: "duration_ms" is not a time`},
		{oneRun, "duration_ms\n1\n#N/A\n2\n", `log.csv:3: duration_ms: "#n/a" is not a time`},
		{oneRun, "kind;duration_ns\nfull;900\nfull;145.270\n", `log.csv:3: "145.270" is ambiguous`},
		{oneRun, oneRow + "full,-1\n", `log.csv:3: duration_ms: "-1" is not a time`},
		{oneRun, oneRow + "full,1,5\n", "log.csv:3: this row has 3 cells"},
		{oneRun, oneRow + "full,\"1\n", "log.csv:3: "},
	} {
		plan, err := calibrate.Read(t.Context(), save(t, c.plan, c.log), all.Collectors())
		if err == nil {
			_, err = calibrate.Calibrate(t.Context(), plan, calibrate.Options{})
			plan.Close()
		}
		if err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("got %v\nwant %s", err, c.want)
		}
	}
}

// replayed returns the result of a run at three times its live bytes, under a profile.
func replayed(t *testing.T, run *calibrate.Run, truth *sim.Profile) *sim.Result {
	t.Helper()
	tr, release, err := run.Build(t.Context())
	check(t, err)
	defer release()
	result, err := sim.Run(t.Context(), tr, sim.Config{Collector: run.Collector, Heap: 3 * tr.LiveBytesMax, Costs: truth, From: sim.FromStart})
	check(t, err)
	return result
}

// simulated returns a plan of small runs, whose real pauses are gcsim's own under a profile.
func simulated(t *testing.T, truth *sim.Profile, collectors ...string) *calibrate.Plan {
	text := "pauses: log.csv\nruns:\n"
	for _, c := range collectors {
		// Any three of these differ in the size of their objects, which tells bytes from objects.
		for _, w := range []string{"bintrees, set: {depth: 11}", "gcbench, set: {depth: 10}", "table, set: {slots: 8000, updates: 30000}", "queue, set: {items: 30000, length: 3000}"} {
			text += fmt.Sprintf("- {workload: %s, collector: %q, heap: 3x}\n", w, c)
		}
	}
	plan := read(t, save(t, text, oneRow))
	for _, run := range plan.Runs {
		result := replayed(t, run, truth)
		run.Pauses = nil
		for _, p := range result.Pauses {
			run.Pauses = append(run.Pauses, calibrate.Pause{Kind: string(p.Kind), Time: p.Duration})
		}
	}
	return plan
}

func TestCalibrationRecoversTheProfileThatMadeThePauses(t *testing.T) {
	truth := sim.DefaultProfile()
	truth.Costs[heap.Pauses].Time, truth.Costs[heap.CopiedBytes].Time, truth.Costs[heap.SkippedObjects].Time = 20_000_000, 900, 3000
	// Lazy sweeping does work between pauses, and threads share the work of one.
	plan := simulated(t, truth, "generational:preset=serial", "marksweep", "copying:threads=4")
	r, err := calibrate.Calibrate(t.Context(), plan, calibrate.Options{})
	check(t, err)
	for w, got := range r.Profile.Costs {
		if want := truth.Costs[w].Nanos(); math.Abs(got.Nanos()/want-1) > 0.02 || got.Measured != (r.Costs[w].Finding == calibrate.Determined) {
			t.Errorf("%s is %+v and %s, want %g ns", machine.Counters()[w].Name, got, r.Costs[w].Finding, want)
		}
	}
	if r.LeftOut.Worst > 0.01 {
		t.Errorf("left out: %s", r.LeftOut)
	}
	alone, err := calibrate.Calibrate(t.Context(), plan, calibrate.Options{Jobs: 1})
	check(t, err)
	if alone.String() != r.String() {
		t.Errorf("one job gives\n%s\nand many\n%s", alone, r)
	}
}

func TestAWorkloadThatIsLeftOutHasNoSayInItsPrediction(t *testing.T) {
	plan := simulated(t, sim.DefaultProfile(), "copying")
	for i := range plan.Runs[0].Pauses {
		plan.Runs[0].Pauses[i].Time *= 2
	}
	r, err := calibrate.Calibrate(t.Context(), plan, calibrate.Options{})
	check(t, err)
	if total := r.Runs[0].Total; math.Abs(total.Error(total.LeftOut)+0.5) > 0.01 {
		t.Errorf("doubled pauses are predicted at %+v, want half", total)
	}
}

func TestOnePauseTooFewIsComparedAsASum(t *testing.T) {
	plan := simulated(t, sim.DefaultProfile(), "copying")
	run := plan.Runs[0]
	fixed := sim.DefaultProfile().Costs[heap.Pauses].Time
	run.Pauses[1].Time += run.Pauses[0].Time - object.Nanos(fixed/1000)
	run.Pauses = run.Pauses[1:]
	r, err := calibrate.Calibrate(t.Context(), plan, calibrate.Options{})
	check(t, err)
	if len(r.Runs[0].Points) != 1 || r.Profile.Costs[heap.Pauses].Time != fixed || !strings.Contains(r.String(), "only their sums") {
		t.Errorf("got\n%s", r)
	}
}

func TestElapsedTimesRecoverASlowerMachine(t *testing.T) {
	truth := sim.DefaultProfile()
	for _, e := range truth.Entries() {
		e.Time *= 2
	}
	plan := simulated(t, truth, "copying", "marksweep", "refcount")
	for _, run := range plan.Runs {
		result := replayed(t, run, truth)
		run.Pauses, run.Elapsed = nil, object.Nanos(result.Metrics["total_ns"].Int())
	}
	for _, plan.Within = range []float64{0, 2} {
		r, err := calibrate.Calibrate(t.Context(), plan, calibrate.Options{})
		check(t, err)
		for i, got := range r.Profile.Entries() {
			if want := truth.Entries()[i]; math.Abs(got.Nanos()/want.Nanos()-1) > 0.05 {
				t.Errorf("within %v: %s is %v ns, want %v", plan.Within, got.Name, got.Nanos(), want.Nanos())
			}
		}
		if r.LeftOut != nil || r.ElapsedLeftOut.Worst > 0.02 {
			t.Errorf("within %v:\n%s", plan.Within, r)
		}
	}
}
