package report

import (
	"context"
	"encoding/json"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/internal/testenv"
	"github.com/gcsim-project/gcsim/sim"
)

const hostile = `</script></text><b id=x>"'&amp;]]>`

// probe clicks a title twice, as a reader would, and writes what it sees into the page.
const probe = `<script>
const table = document.querySelector(".workload table");
const title = [...table.querySelectorAll("th button")].find((b) => b.textContent === "GC time");
const click = () => (title.click(), [...table.tBodies[0].rows].map((row) => row.cells[0].textContent));
const seen = {
  Up: click(), Down: click(), Injected: document.querySelectorAll("b, #x").length, Heading: document.querySelector("h1").textContent,
  Command: document.querySelector("#command").textContent, Fetching: document.querySelectorAll("[src], link, a[href]").length,
  Figures: [...document.querySelectorAll("figure svg")].filter((svg) => svg.getBoundingClientRect().height > 100).length,
  Legends: [...document.querySelectorAll("svg text")].map((text) => text.textContent),
  Overflow: document.documentElement.scrollWidth > innerWidth,
};
document.body.replaceChildren(Object.assign(document.createElement("output"), { textContent: JSON.stringify(seen) }));
</script>`

func TestBrowserSortsTablesAndKeepsNamesAsText(t *testing.T) {
	chromium := testenv.Program(t, "chromium")
	g := smallGrid()
	g.workloads, g.collectors = []string{hostile}, []string{"stopped", "b", hostile, "d"}
	results := g.results()
	results.Command, results.Version = hostile, hostile
	results.Traces[0].About, results.Traces[0].Notes = hostile, []string{hostile}
	results.Traces[0].Audit = []experiment.Audit{{Hint: "tardy", Class: hostile, Site: hostile, Wrong: 1, Detail: hostile}}
	results.Runs[0].Status, results.Runs[0].Detail = sim.Failed, hostile
	// As text, these would sort the other way round.
	for i, ns := range []int{0, 30_000_000, 900, 4000} {
		results.Runs[i].Metrics[gcTime.Name] = sim.Whole(ns)
		results.Runs[i].Metrics["scope."+hostile+".max_ns"] = sim.Whole(1)
	}
	dir, files := writtenFiles(t, results, Options{})
	put(t, dir, "probed.html", strings.Replace(files["report.html"], "</body>", probe+"</body>", 1))

	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--user-data-dir=" + t.TempDir(), "--window-size=1100,900", "--dump-dom",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // Chromium does not start as root without it
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	dom, err := exec.CommandContext(ctx, chromium, append(args, filepath.Join(dir, "probed.html"))...).Output()
	output := regexp.MustCompile(`<output>(.*)</output>`).FindSubmatch(dom)
	if err != nil || output == nil {
		t.Fatalf("the probe did not finish: %v", err)
	}
	var seen struct {
		Up, Down, Legends           []string
		Injected, Fetching, Figures int
		Heading, Command            string
		Overflow                    bool
	}
	if err := json.Unmarshal([]byte(html.UnescapeString(string(output[1]))), &seen); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(seen.Up, []string{hostile, "d", "b", "stopped"}) || !slices.Equal(seen.Down, []string{"b", "d", hostile, "stopped"}) {
		t.Errorf("sorted to %q, then %q", seen.Up, seen.Down)
	}
	if seen.Injected > 0 || seen.Command != hostile || !strings.HasSuffix(seen.Heading, hostile) || !slices.Contains(seen.Legends, hostile) {
		t.Errorf("a name did not stay text: %+v", seen)
	}
	if seen.Fetching > 0 || seen.Overflow || seen.Figures != len(settingPlots) {
		t.Errorf("%d references to other files, overflow %t, %d figures", seen.Fetching, seen.Overflow, seen.Figures)
	}
}
