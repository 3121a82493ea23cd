package report

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/sim"
)

func TestBrowserDrawsEveryFigureOfOddResults(t *testing.T) {
	b := newTab(t)
	hinted := grid{[]string{"a", "b"}, classic[2:], []float64{3, 40}, 3, [][]string{nil, {"tardy"}}}.results()
	for _, run := range hinted.Runs[:8] {
		run.Flipped = 0.1
		hinted.Runs = append(hinted.Runs, run)
	}
	cases := map[string]*experiment.Results{"hints and no failure": hinted, "one run without curves": resultsOf(timed("a", 1)...)}
	for name, c := range degenerates() {
		cases[name] = c.results()
	}
	for name, results := range cases {
		b.run(name, func(b *tab) {
			dir, _ := writtenFiles(b, results, Options{Plots: []string{"mmu_1ms"}})
			for _, fragment := range []string{"", "collectors=" + results.Runs[0].Collector + "&zoom=5-900000000000"} {
				b.open(dir, fragment)
				drawings := eval[[]string](b, `all(".drawing").map((d) => (d.dispatchEvent(new KeyboardEvent("keydown", {key: "End", bubbles: true})), d.innerHTML + document.getElementById("tip").textContent))`)
				if len(drawings) == 0 || slices.ContainsFunc(drawings, func(d string) bool { return !strings.HasPrefix(d, "<svg") }) {
					b.Errorf("of %d figures, some are not drawn", len(drawings))
				}
				for _, drawing := range drawings {
					wantNone(b, pngData.ReplaceAllString(drawing, ""), "NaN", "Infinity", "undefined", "null")
				}
			}
		})
	}
}

var pngData = regexp.MustCompile(`base64,[^"]*`)

const hostile = `=</script></text><b id=x>"'&amp;]]>\input`

func TestBrowserKeepsNamesAsTextAndCopiesRowsWhole(t *testing.T) {
	b := newTab(t)
	g := smallGrid()
	g.workloads, g.collectors, g.seeds = []string{hostile}, []string{"stopped", "b", hostile, "d"}, 3
	results := g.results()
	results.Command, results.Version, results.About = hostile, hostile, hostile
	results.Traces[0].About, results.Traces[0].Notes = hostile, []string{hostile}
	results.Traces[0].Audit = []experiment.Audit{{Hint: "tardy", Class: hostile, Site: hostile, Wrong: 1, Detail: hostile}}
	results.Runs[0].Status, results.Runs[0].Detail = sim.Failed, hostile
	for _, run := range results.Runs[:4] {
		run.Metrics["scope."+hostile+".max_ns"] = sim.Whole(1)
		run.Series.Pauses[0].Kind = hostile
	}
	work := t.TempDir()
	dir, _ := writtenFiles(t, results, Options{Inputs: []Input{{Name: "w.yaml", Folder: filepath.Join(work, "it's #1 %41")}}})
	b.open(dir, "")
	b.click("[name=longest][value='2']", "")
	if n := eval[int](b, `document.querySelectorAll("b, #x, [src], link, a:not([href^='#'])").length`); n > 0 {
		t.Errorf("%d elements are injected, or refer to other files", n)
	}
	for _, selector := range []string{"h1", "#about", "#pause header", "#pause dl", "#failed", "#collectors div", timeline} {
		wantAll(t, b.text(selector), hostile)
	}
	if got, want := b.text("#command"), fmt.Sprintf(`cd '%s/it'"'"'s #1 %%41' && %s`, resolved(work), hostile); got != want {
		t.Errorf("the command is %s, want %s", got, want)
	}
	if n := len(b.texts("#setting .drawing > svg")); n != len(settingPlots) {
		t.Errorf("%d figures", n)
	}
	wantAll(t, b.save(overviewOf+" [name=csv]", "overview.csv"), "\n\"'=</script>", "GC time (ns),GC time (ns) ±,")
	wantNone(t, b.save(overviewOf+" [name=latex]", "overview.tex"), `\input`, "±")
	b.click("#collectors label", "b")
	wantAll(t, lettersOf(t, b.save(timeline+" [name=svg]", "pause-timeline.svg")), hostile)
	copied := eval[string](b, `(getSelection().selectAllChildren(one(ARG + " table")), getSelection().toString().trim())`, overviewOf)
	if strings.Count(copied, "\n") != 3 || !strings.Contains(copied, "±") {
		t.Errorf("the table is copied as\n%s", copied)
	}
}
