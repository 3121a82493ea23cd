package report

import (
	"encoding/xml"
	"errors"
	"fmt"
	"image/png"
	"io"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

// lettersOf checks that an SVG is well formed, and returns its texts.
func lettersOf(t testing.TB, svg string) string {
	t.Helper()
	wantNone(t, svg, "NaN", "Inf")
	var letters []string
	for decoder := xml.NewDecoder(strings.NewReader(svg)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return strings.Join(letters, " ")
		} else if err != nil {
			t.Fatalf("%v in\n%.2000s", err, svg)
		}
		if text, ok := token.(xml.CharData); ok {
			letters = append(letters, strings.Fields(string(text))...)
		}
	}
}

func TestEveryDeclaredPlotIsDrawn(t *testing.T) {
	g := grid{[]string{"a", "b"}, classic, []float64{2, 3}, 2, [][]string{nil, {"tardy"}}}
	results := g.results()
	for _, run := range results.Runs[:8] {
		run.Flipped = 0.1
		results.Runs = append(results.Runs, run)
	}
	_, files := writtenFiles(t, results, Options{})
	for _, p := range studyPlots {
		wantAll(t, lettersOf(t, files["plots/"+p.name+".svg"]), p.title, "generational")
	}
	wantAll(t, lettersOf(t, files["plots/workloads.svg"]), heapPlots[0].title, "geometric mean")
	for _, p := range variantPlots {
		wantAll(t, lettersOf(t, files["plots/a_"+p.name+".svg"]), p.title, "bars that reach both", "out-of-memory")
	}
	for _, p := range settingPlots {
		wantAll(t, lettersOf(t, files["plots/a-3x_"+p.name+".svg"]), p.title, "refcount")
	}
}

// A degenerate case changes every run, and names a plot with what it should then say.
type degenerate struct {
	change     func(*experiment.Run)
	plot, want string
}

func (d degenerate) results() *experiment.Results {
	g := smallGrid()
	g.collectors, g.heaps, g.seeds = classic[:2], []float64{3, 4}, 2
	results := g.results()
	for i := range results.Runs {
		d.change(&results.Runs[i])
	}
	return results
}

func degenerates() map[string]degenerate {
	pausing := func(n int) func(*experiment.Run) {
		return func(r *experiment.Run) {
			invented := invent(rand.New(rand.NewPCG(1, 1)), 3, 1e6, n)
			r.Metrics, r.Series = invented.Metrics, invented.Series
			for i := range r.Series.Pauses {
				r.Series.Pauses[i].Duration = object.Millisecond
			}
		}
	}
	return map[string]degenerate{
		"no pause":     {pausing(0), "pause-timeline", "no pauses"},
		"one pause":    {pausing(1), "pause-distribution", "500 µs 1 ms 2 ms"},
		"equal pauses": {pausing(9), "pause-distribution", "500 µs 1 ms 2 ms"},
		"empty trace": {func(r *experiment.Run) {
			r.Metrics, r.Series = sim.Metrics{}, &experiment.Series{Samples: []sim.Sample{{}}, HeapMap: &sim.HeapMap{Frames: []sim.Frame{{}}}}
		}, "pause-percentiles", "no pauses"},
		"out of memory":  {func(r *experiment.Run) { r.Status = sim.OutOfMemory }, "pareto", "no run is ranked"},
		"failed at once": {func(r *experiment.Run) { r.Status, r.Metrics, r.Series = sim.Failed, nil, nil }, "throughput", "copying (failed)"},
	}
}

func TestDegenerateRunsGiveReadableFigures(t *testing.T) {
	for name, c := range degenerates() {
		t.Run(name, func(t *testing.T) {
			results := c.results()
			_, files := writtenFiles(t, results, Options{Exports: Exports()})
			for name, text := range files {
				if wantNone(t, withoutScripts(text), "NaN"); strings.HasSuffix(name, ".svg") {
					lettersOf(t, text)
				}
			}
			wantAll(t, lettersOf(t, files["plots/3x_"+c.plot+".svg"]), c.want)
			wantNone(t, printed(t, results), "NaN", "Inf")
		})
	}
}

func TestNoRunsStillGiveAPage(t *testing.T) {
	_, files := writtenFiles(t, &experiment.Results{}, Options{Exports: Exports()})
	wantAll(t, files["report.html"], "There are no runs.")
}

func TestMillionPausesGiveASmallFileThatShowsTheLongest(t *testing.T) {
	pauses := make([]sim.Pause, 1_000_000)
	for i := range pauses {
		pauses[i] = sim.Pause{Start: object.Nanos(i) * object.Millisecond, Duration: object.Nanos(20_000 + i%977)}
	}
	pauses[654_321].Duration = 100 * object.Millisecond
	runs := timed("a", 1)
	runs[0].Series = &experiment.Series{Pauses: pauses}
	svg, err := pauseTimeline(newStudy(resultsOf(runs...)).settings[0]).Render("svg", twoColumns)
	if err != nil || len(svg) > 30_000 {
		t.Fatalf("%d bytes, %v", len(svg), err)
	}
	wantAll(t, lettersOf(t, string(svg)), "100 ms")
}

func TestCollectorKeepsItsStyleAndSharesItWithNone(t *testing.T) {
	styles := func(names ...string) (out []string) {
		var collectors []*collector
		for _, name := range names {
			collectors = append(collectors, &collector{name: name})
		}
		assignStyles(collectors)
		for _, c := range collectors {
			out = append(out, fmt.Sprint(c.style.Color, c.style.Marker, c.style.Hollow))
		}
		return out
	}
	alone := styles("copying")[0]
	if styles("mine", "copying:header=8", "marksweep", "copying")[3] != alone || styles("mine", "copying:header=8")[1] != alone {
		t.Error("copying's style depends on its company")
	}
	many := slices.Clone(classic)
	for i := range mostSeries - len(many) {
		many = append(many, fmt.Sprint("generational:tenure=", i))
	}
	if distinct := slices.Compact(slices.Sorted(slices.Values(styles(many...)))); len(distinct) != len(many) {
		t.Errorf("%d styles for %d collectors", len(distinct), len(many))
	}
}

func TestWorkloadsWithLikeNamesGetTheirOwnFiles(t *testing.T) {
	names := []string{"a/b", "A b", "../a-b", "a-b-2", "日本", "中国"}
	var runs []experiment.Run
	for _, name := range names {
		runs = append(runs, timed("c", 1)...)
		runs[len(runs)-1].Workload = name
	}
	dir, _ := writtenFiles(t, resultsOf(runs...), Options{})
	if found, _ := filepath.Glob(filepath.Join(dir, "plots", "*_throughput.svg")); len(found) != len(names) {
		t.Errorf("got %v", found)
	}
}

func TestFiguresHaveTheWidthAskedFor(t *testing.T) {
	_, files := writtenFiles(t, resultsOf(timed("a", 1)...), Options{Formats: []string{"PNG", "pdf", "svg"}, Width: "7.62 CM"})
	wantAll(t, files["plots/throughput.svg"], `width="216pt"`)
	wantAll(t, files["plots/throughput.pdf"], "/MediaBox [0 0 216.00")
	if config, err := png.DecodeConfig(strings.NewReader(files["plots/throughput.png"])); err != nil || config.Width != 600 {
		t.Errorf("%d pixels, %v", config.Width, err)
	}
}

func TestParetoNamesOnlyTheFront(t *testing.T) {
	dir := t.TempDir()
	err := Pareto(filepath.Join(dir, "p.svg"), longestPause.Metric, throughput.Metric, []Point{
		{Label: "brief", X: 0, Y: 0.7}, {Label: "quick", X: 9e6, Y: 0.9}, {Label: "beaten", X: 9e6, Y: 0.8}, {Label: "greedy", X: 0, Y: 1, Missed: true},
	}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	letters := lettersOf(t, filesIn(t, dir)["p.svg"])
	wantAll(t, letters, "brief", "quick", "misses a limit", "longest pause (ms)")
	wantNone(t, letters, "beaten", "greedy")
}

func TestCalibrationSaysWhatItCannotShow(t *testing.T) {
	dir := t.TempDir()
	if err := Calibration(filepath.Join(dir, "c.svg"), "Pauses", []Prediction{{"trees", 1e6, 2e6}, {"table", 5e7, 4e7}, {"table", 0, 1}}, Options{}); err != nil {
		t.Fatal(err)
	}
	wantAll(t, lettersOf(t, filesIn(t, dir)["c.svg"]), "trees", "table", "10 ms", "1 point of zero time")
}
