package logfit

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/collectors/all"
	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/gclog"
	"github.com/gcsim-project/gcsim/internal/testenv"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

func sourceOf(t *testing.T, l *gclog.Log) Source {
	t.Helper()
	s := l.Settings()
	spec, err := all.Collectors().Parse(s.Collector)
	if err != nil {
		t.Fatal(err)
	}
	return Source{l, sim.Config{Collector: spec, Heap: s.Heap, Cores: s.Cores}}
}

func read(t *testing.T, path string) Source {
	t.Helper()
	l, err := gclog.ReadOne(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	return sourceOf(t, l)
}

// fit uses few objects, to be quick.
func fit(t *testing.T, sources ...Source) *experiment.Bench {
	t.Helper()
	fitted, err := Fit(t.Context(), sources, Options{nodes: 1e5})
	if err != nil {
		t.Fatal(err)
	}
	w, err := experiment.ParseWorkload("app.yaml", fitted.Text)
	if err != nil {
		t.Fatal(err)
	}
	b := new(experiment.Runner).NewBench(&experiment.Grid{}, experiment.Recipe{Workload: w, Seed: 1})
	t.Cleanup(b.Close)
	return b
}

func TestOneLogPredictsTheCollectionsOfOtherRealRuns(t *testing.T) {
	for _, c := range []struct {
		logs   []string
		within float64
	}{
		{[]string{"testdata/rhino-serial-64", "testdata/rhino-serial-42", "testdata/rhino-serial-110"}, 0.10},
		{[]string{"testdata/rhino-g1-64", "testdata/rhino-g1-42", "testdata/rhino-g1-110"}, 0.25},
		{[]string{"../gclog/testdata/go-100", "../gclog/testdata/go-50", "../gclog/testdata/go-400"}, 0.15},
	} {
		bench := fit(t, read(t, c.logs[0]+".log.gz"))
		for _, name := range c.logs[1:] {
			other := read(t, name+".log.gz")
			run, err := bench.Run(t.Context(), other.Config.Collector, other.Config.Heap, 0)
			if err != nil {
				t.Fatal(err)
			}
			var predicted, logged float64
			for _, f := range Compare(other.Log, &run).Figures {
				if strings.HasSuffix(f.Metric, "_collections") || f.Metric == "concurrent_cycles" {
					predicted, logged = predicted+f.Predicted.Float(), logged+f.Logged.Float()
				}
			}
			if math.Abs(predicted/logged-1) > c.within {
				t.Errorf("%s: %.0f collections are predicted, and %.0f logged", name, predicted, logged)
			}
		}
	}
}

func historyOf(t *testing.T, paths ...string) []point {
	t.Helper()
	points := history(read(t, paths[0]).Log)
	for _, path := range paths[1:] {
		borrow(points, history(read(t, path).Log))
	}
	estimateLive(points)
	return points
}

func TestALogWithoutAFullCollectionLeavesARangeThatAnotherNarrows(t *testing.T) {
	const truth = 18.2 * float64(object.MiB) // as the full collections in smaller heaps find
	alone, both := historyOf(t, "testdata/rhino-serial-110.log.gz"), historyOf(t, "testdata/rhino-serial-110.log.gz", "testdata/rhino-serial-42.log.gz")
	wide, narrow := alone[len(alone)-1].live, both[len(both)-1].live
	for _, e := range []estimate{wide, narrow} {
		if e.least > truth || e.most < truth {
			t.Errorf("%v misses the live size", e)
		}
	}
	if narrow.most-narrow.least > (wide.most-wide.least)/4 || math.Abs(narrow.likely/truth-1) > 0.1 {
		t.Errorf("a second log takes %v to %v", wide, narrow)
	}
}

func TestPhasesAreCutWhereTheProgramChanges(t *testing.T) {
	points := []point{{}}
	for i := 1.0; i <= 100; i++ {
		live := min(i, 30) * 1e7
		points = append(points, point{allocated: i, time: i + 4*max(i-70, 0), live: estimate{live, live, live}})
	}
	var got []string
	for _, p := range split(points) {
		got = append(got, fmt.Sprint(p.allocates, p.takes, p.live.likely/1e7))
	}
	if want := "30 30 30; 40 40 30; 30 150 30"; strings.Join(got, "; ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestARotatedLogStartsWithItsLiveBytes(t *testing.T) {
	var text string
	for i := range 12 {
		text += fmt.Sprintf("gc %d @%d.0s 1%%: 0.01+1+0.01 ms clock, 0+0/0/0+0 ms cpu, 19->19->10 MB, 21 MB goal, 2 P\n", 500+i, 900+i)
	}
	logs, err := gclog.Parse(t.Context(), strings.NewReader(text), "tail.log")
	if err != nil {
		t.Fatal(err)
	}
	source := sourceOf(t, logs[0])
	bench := fit(t, source)
	run, err := bench.Run(t.Context(), source.Config.Collector, source.Config.Heap, 0)
	if err != nil {
		t.Fatal(err)
	}
	live, cycles, elapsed := object.Bytes(run.Metrics["live_bytes_end"].Int()), run.Metrics["concurrent_cycles"].Int(), run.Metrics["total_ns"].Float()
	if live/object.MiB != 10 || cycles < 10 || cycles > 12 || math.Abs(elapsed/11.5e9-1) > 0.05 {
		t.Errorf("%s live, %d cycles, %.1f s", live, cycles, elapsed/1e9)
	}
}

func TestAShortLogIsRefused(t *testing.T) {
	_, err := Fit(t.Context(), []Source{read(t, testenv.Shared(t, "data/gclogs/g1-no-uptime.log.gz"))}, Options{})
	if err == nil || !strings.Contains(err.Error(), "too short to fit") {
		t.Errorf("got %v", err)
	}
}

func TestAFitSaysWhenItCannotPromoteAsLogged(t *testing.T) {
	for path, want := range map[string]bool{"../gclog/testdata/serial-17.log.gz": true, "testdata/rhino-serial-64.log.gz": false} {
		fitted, err := Fit(t.Context(), []Source{read(t, path)}, Options{nodes: 1e5})
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Contains(strings.Join(fitted.Unknown, " "), "Expect more full collections"); got != want {
			t.Errorf("%s: %q", path, fitted.Unknown)
		}
	}
}
