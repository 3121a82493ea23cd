package report

import (
	"encoding/csv"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/gcsim-project/gcsim/collectors/all"
	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

// replayed makes real runs of small scenarios, and returns them as results.json has them.
func replayed(t testing.TB, workloads, collectors []string, heaps string, seeds int, params ...experiment.Param) *experiment.Results {
	t.Helper()
	check := (&tab{TB: t}).check
	g := &experiment.Grid{Seeds: seeds, Params: params}
	for _, name := range workloads {
		w, err := experiment.OpenWorkload(t.Context(), name, "", nil)
		check(err)
		g.Workloads = append(g.Workloads, w)
	}
	for _, name := range collectors {
		spec, err := all.Collectors().Parse(name)
		check(err)
		g.Collectors = append(g.Collectors, spec)
	}
	var err error
	g.Heaps, err = experiment.ParseHeaps(heaps)
	check(err)
	results, err := (&experiment.Runner{Curves: true}).Run(t.Context(), g, experiment.Shard{})
	check(err)
	path := filepath.Join(t.TempDir(), experiment.ResultsName)
	check(results.Save(path))
	results, err = experiment.ReadResults(path)
	check(err)
	return results
}

func set(name, value string) experiment.Param {
	return experiment.Param{Name: name, Values: []string{value}}
}

const (
	overviewOf = "#setting [data-name=overview]"
	timeline   = "figure[data-name$=pause-timeline]"
	heapFigure = "figure[data-name$=heap-use]"
)

// An exploration is a report of real runs, with its results to hold the page to.
type exploration struct {
	dir     string
	files   map[string]string
	results *experiment.Results
}

func (e exploration) run(workload, heap, collector string) *experiment.Run {
	return &e.results.Runs[slices.IndexFunc(e.results.Runs, func(r experiment.Run) bool {
		return r.Workload == workload && r.Heap == heap && r.Collector == collector
	})]
}

func TestBrowserShowsWhatTheResultsHold(t *testing.T) {
	b := newTab(t)
	e := exploration{results: replayed(t, []string{"decay", "queue"}, classic, "1.5x..6x/3", 1,
		set("live", "256KiB"), set("total", "8MiB"), set("items", "100000"), set("length", "2000"))}
	e.dir, e.files = writtenFiles(t, e.results, Options{})
	b.run("choosers", e.choosers)
	b.run("collectors", e.collectors)
	b.run("values", e.values)
	b.run("zoom", e.zoom)
	b.run("pause", e.pause)
	b.run("sorting", e.sorting)
	b.run("saving", e.saving)
	b.run("contents", e.contents)
	b.run("phone", e.phone)
	b.run("no scripts", e.noScripts)
}

func (e exploration) wantOverview(b *tab, workload, heap string, collectors []string) {
	b.Helper()
	rows := b.rows(overviewOf)
	if got := slices.Sorted(maps.Keys(rows)); !slices.Equal(got, slices.Sorted(slices.Values(collectors))) {
		b.Fatalf("the table has %q", got)
	}
	for _, name := range collectors {
		run := e.run(workload, heap, name)
		for title, m := range map[string]measure{"GC time": gcTime, "longest": longestPause, "throughput": throughput, "peak heap": peakHeap} {
			want := m.Unit.Format(run.Metrics[m.Name])
			if run.Status != sim.OK {
				want = "-"
			}
			if got := rows[name][title]; got != want {
				b.Errorf("%s: %s is %q, want %q", run.Label(), title, got, want)
			}
		}
	}
	for _, subtitle := range b.texts("#setting figure > div > svg > text:nth-of-type(2)") {
		if !strings.HasPrefix(subtitle, workload) || !strings.Contains(subtitle, "heap "+heap) {
			b.Errorf("a figure is of %q", subtitle)
		}
	}
}

func (e exploration) choosers(b *tab) {
	b.open(e.dir, "")
	e.wantOverview(b, "decay", "3x", classic)
	b.press("[name=heap]", kb.ArrowDown)
	e.wantOverview(b, "decay", "6x", classic)
	b.press("[name=workload]", kb.ArrowDown)
	e.wantOverview(b, "queue", "6x", classic)
	b.press("[name=heap]", kb.Home)
	e.wantOverview(b, "queue", "1.5x", classic)
	wantAll(b, b.text("#across"), "Winners at heap 1.5x", "Geometric mean over 2 workloads at heap 1.5x")

	b.do(chromedp.Reload())
	e.wantOverview(b, "queue", "1.5x", classic)
	eval[bool](b, `new Promise((r) => { addEventListener("popstate", () => r(true)); history.back(); })`)
	e.wantOverview(b, "queue", "6x", classic)
	b.open(e.dir, "workload=none&heap=%FF&collectors=nobody&zoom=9-1&pause=99999@copying")
	e.wantOverview(b, "decay", "3x", classic)
}

func (e exploration) collectors(b *tab) {
	b.open(e.dir, "heap=6x")
	b.click("#collectors label", "generational")
	b.click("#collectors label", "refcount")
	two := classic[:2]
	for range 2 {
		e.wantOverview(b, "decay", "6x", two)
		eval[bool](b, `(all("main details").forEach((table) => { table.open = true; }), true)`)
		wantNone(b, strings.Join(b.texts("main :is(svg text, td, th)"), "\n"), "generational", "refcount")
		b.do(chromedp.Reload())
	}
	// The winner is now the better of the two.
	times := each(two, func(name string) float64 { return gcTime.read(e.run("decay", "6x", name)) })
	want := fmt.Sprintf("%s %.2f×", two[slices.Index(times, slices.Min(times))], slices.Max(times)/slices.Min(times))
	if slices.Max(times) < Margin(gcTime.Metric)*slices.Min(times) {
		want = "tie: "
	}
	wantAll(b, b.rows("#across [data-name=winners]")["decay"]["GC time"], want)
	wantAll(b, b.text("#redraw"), "-c marksweep,copying")

	b.click("[name=none]", "")
	e.wantOverview(b, "decay", "6x", nil)
	b.click("[name=all]", "")
	e.wantOverview(b, "decay", "6x", classic)
}

func (e exploration) values(b *tab) {
	b.open(e.dir, "collectors=marksweep")
	const figure = "figure[data-name$=longest-pause-by-heap] .drawing"
	for i, heap := range []string{"1.5x", "3x", "6x"} {
		b.press(figure, kb.ArrowRight)
		want := fmt.Sprintf("marksweep\nlongest pause: %s\nheap over peak live bytes: %.2f×", object.Nanos(longestPause.read(e.run("decay", heap, "marksweep"))), 1.5*math.Exp2(float64(i)))
		if got := b.text("#tip"); got != want {
			b.Errorf("by keyboard: %q, want %q", got, want)
		}
	}
	samples := e.run("decay", "3x", "marksweep").Series.Samples
	b.press(heapFigure+" .drawing", kb.Home+kb.ArrowDown)
	for _, s := range samples[:min(len(samples), 12)] {
		wantAll(b, b.text("#tip"), "in use: "+s.Used.String(), "time: "+s.Time.String())
		b.do(chromedp.KeyEvent(kb.ArrowRight))
	}
	bar := b.find("figure[data-name$=_throughput] svg svg rect", "")
	b.hover(bar.X+bar.Width/2, bar.Y+bar.Height/2)
	wantAll(b, b.text("#tip"), "marksweep", "throughput: "+sim.Ratio.Format(e.run("decay", "3x", "marksweep").Metrics[throughput.Name]))
	b.hover(1, 1)
	if tips := b.texts("#tip"); len(tips) > 0 {
		b.Errorf("%q stays", tips)
	}
}

// zoomed returns the stretch in the address, and checks that the first stem and sample of two timelines lie within it.
func zoomed(b *tab) (from, to float64) {
	b.Helper()
	_, _ = fmt.Sscanf(eval[string](b, `new URLSearchParams(location.hash.slice(1)).get("zoom") ?? "0-0"`), "%f-%f", &from, &to)
	for _, figure := range []string{timeline, heapFigure} {
		for _, key := range []string{kb.Home, kb.End} {
			b.press(figure+" .drawing", key)
			_, text, _ := strings.Cut(b.text("#tip"), "time: ")
			if time, err := object.ParseNanos(text); to > 0 && (err != nil || float64(time) < 0.99*from || float64(time) > 1.01*to) {
				b.Errorf("zoomed to %g..%g, %s shows a point at %q", from, to, figure, text)
			}
		}
	}
	return from, to
}

func (e exploration) zoom(b *tab) {
	b.open(e.dir, "heap=1.5x&collectors=marksweep")
	end := endOf(e.run("decay", "1.5x", "marksweep"))
	for _, name := range classic {
		end = max(end, endOf(e.run("decay", "1.5x", name)))
	}
	own := endOf(e.run("decay", "1.5x", "marksweep")) / end / 1.04 // of the axis, which all collectors share
	at := b.find(timeline+" svg svg", "")
	at = eval[box](b, `((r, e) => ({X: r.x + e.x.baseVal.value, Y: ARG, Width: e.width.baseVal.value}))(one(ARG).getBoundingClientRect(), one(ARG))`, at.Y+at.Height-5, timeline+" svg", timeline+" svg svg")
	b.do(chromedp.DragAndDropXY(at.X+0.25*own*at.Width, at.Y, at.X+0.75*own*at.Width, at.Y))
	from, to := zoomed(b)
	if want := own * 1.04 * end; math.Abs(from/want-0.25) > 0.02 || math.Abs(to/want-0.75) > 0.02 {
		b.Errorf("dragged to %g..%g of %g", from, to, want)
	}
	for _, move := range []struct {
		button   string
		from, to float64 // in the first stretch
	}{{"Zoom in", 0.25, 0.75}, {"Earlier", 0, 0.5}, {"Later", 0.25, 0.75}, {"Zoom out", 0, 1}} {
		b.click(heapFigure+" button", move.button)
		if a, z := zoomed(b); math.Abs((a-from)/(to-from)-move.from)+math.Abs((z-from)/(to-from)-move.to) > 0.001 {
			b.Errorf("%s: %g..%g after %g..%g", move.button, a, z, from, to)
		}
	}
	b.click(timeline+" button", "Whole run")
	_, whole := zoomed(b)
	b.press(timeline+" .drawing", "+")
	if _, half := zoomed(b); whole != 0 || half == 0 {
		b.Errorf("the whole run ends at %g, and after + at %g", whole, half)
	}
}

func (e exploration) pause(b *tab) {
	run := e.run("queue", "6x", "generational")
	wantCard := func(p sim.Pause) {
		b.Helper()
		want := []string{
			"length\n" + p.Duration.String(), "at\n" + p.Start.String(), "kind\n" + string(p.Kind), "cause\n" + string(p.Cause), "freed\n" + p.Freed.String(), "copied\n" + p.Copied.String(),
			fmt.Sprintf("%s --at %d", run.Inspect(), p.Event),
		}
		for phase, time := range p.Phases {
			want = append(want, phase+" "+time.String())
		}
		if wantAll(b, b.text("#pause"), want...); len(p.Phases) == 0 || len(b.texts(timeline+" .chosen")) != 1 {
			b.Errorf("the pause has the phases %v, or no ring", p.Phases)
		}
	}
	pauses := run.Series.Pauses
	longest := pauses[slices.IndexFunc(pauses, func(p sim.Pause) bool { return int64(p.Duration) == run.Metrics[longestPause.Name].Int() })]
	b.open(e.dir, "workload=queue&heap=6x&collectors=generational")
	ring := b.find(timeline+" circle", "")
	b.do(chromedp.MouseClickXY(ring.X+ring.Width/2, ring.Y+ring.Height/2))
	wantCard(longest)
	b.press(timeline+" .drawing", kb.Home+kb.ArrowRight+kb.Enter)
	wantCard(pauses[1])
	b.do(chromedp.Reload())
	wantCard(pauses[1])
	b.click("#pause button", "Close")
	if cards := b.texts("#pause"); len(cards) > 0 {
		b.Errorf("the card stays: %q", cards)
	}
	b.click("[name=longest]", "")
	wantCard(longest)
}

func (e exploration) sorting(b *tab) {
	b.open(e.dir, "heap=6x")
	want := slices.Clone(classic)
	slices.SortFunc(want, func(x, y string) int {
		return int(longestPause.read(e.run("decay", "6x", x)) - longestPause.read(e.run("decay", "6x", y)))
	})
	if !e.run("decay", "6x", want[0]).Metrics[longestPause.Name].IsNull() {
		b.Fatal("the test needs a run with no pause")
	}
	for range 2 {
		b.click(overviewOf+" th button", "longest")
		if got := b.texts(overviewOf + " td:first-child"); !slices.Equal(got, want) {
			b.Errorf("sorted to %q, want %q", got, want)
		}
		slices.Reverse(want)
	}
}

func (e exploration) saving(b *tab) {
	b.open(e.dir, "")
	name := "decay-3x_pause-timeline.svg"
	if got, want := lettersOf(b, b.save(timeline+" [name=svg]", name)), lettersOf(b, e.files["plots/"+name]); got != want {
		b.Errorf("the whole figure is saved with\n%s\nand plots/ has\n%s", got, want)
	}
	b.click("#collectors label", "copying")
	letters := lettersOf(b, b.save(timeline+" [name=svg]", name))
	wantAll(b, letters, "Pause timeline", "marksweep")
	wantNone(b, letters, "copying")

	rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(b.save(overviewOf+" [name=csv]", "overview.csv"), "\ufeff"))).ReadAll()
	if err != nil || len(rows) != len(classic) {
		b.Fatalf("%q, %v", rows, err)
	}
	latex := b.save(overviewOf+" [name=latex]", "overview.tex")
	wantNone(b, latex, "copying", "µ")
	for _, row := range rows[1:] {
		time := e.run("decay", "3x", row[0]).Metrics[gcTime.Name]
		if got := row[slices.Index(rows[0], "GC time (ns)")]; got != strconv.FormatInt(time.Int(), 10) {
			b.Errorf("%s has a GC time of %s, want %s", row[0], got, time)
		}
		wantAll(b, latex, "\n"+row[0]+" & ok & ", latexText(sim.Nanos.Format(time)))
	}
}

func (e exploration) contents(b *tab) {
	b.open(e.dir, "heap=6x")
	if bottom := eval[float64](b, `one("[data-name=answer] table").getBoundingClientRect().bottom`); bottom > 720 {
		b.Errorf("the answer ends %g pixels down", bottom)
	}
	for link, target := range map[string]string{"Timelines": timeline, "Across workloads": "#across", "One heap in detail": "#setting", "Failed runs": "#failed"} {
		b.click("nav a", link)
		if top := eval[float64](b, `one(ARG).getBoundingClientRect().top - one("#choosers").getBoundingClientRect().bottom`, target); top < 0 || top > 500 {
			b.Errorf("%s is %g pixels under the choosers", link, top)
		}
	}
	e.wantOverview(b, "decay", "6x", classic)
	listed := b.texts("#failed tbody tr")
	failed := keep(e.results.Runs, func(r experiment.Run) bool { return r.Status != sim.OK })
	if len(failed) == 0 || len(listed) < len(failed) {
		b.Fatalf("of %d failed runs, these are listed: %q", len(failed), listed)
	}
	for i, run := range failed {
		wantAll(b, listed[i], run.Collector, run.Workload, run.Heap, string(run.Status))
		if run.Status == sim.OutOfMemory {
			wantAll(b, listed[i], "heap of "+run.HeapBytes.String())
		}
	}
}

func (e exploration) phone(b *tab) {
	b.look(390, 800, "dark")
	defer b.look(1280, 900, "light")
	b.open(e.dir, "")
	seen := eval[struct {
		Width, Letters, Name float64
		Paper, Figure        string
	}](b, `({
		Width: document.documentElement.scrollWidth, Letters: Math.min(...all("svg text:not([transform])").map((t) => t.textContent ? t.getBoundingClientRect().height : 99)),
		Name: ((box) => (box.scrollBy(500, 0), box.querySelector("td").getBoundingClientRect().x))(one(ARG + " .scroll")),
		Paper: getComputedStyle(document.body).backgroundColor, Figure: getComputedStyle(one("figure rect")).fill})`, overviewOf)
	if seen.Width > 390 || seen.Letters < 11 || seen.Name < 0 || seen.Paper != seen.Figure || strings.Contains(seen.Paper, "255") {
		b.Errorf("%+v", seen)
	}
	b.click("#collectors summary", "")
	b.click("#collectors label", "refcount")
	e.wantOverview(b, "decay", "3x", classic[:3])
}

func (e exploration) noScripts(b *tab) {
	_, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	b.check(err)
	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(pageURL(e.dir, "")))
	text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("document.body.innerText"))
	b.check(err)
	wantAll(b, text, "Who wins on what", "Pause timeline", "Elapsed time against heap size", "Failed runs", e.results.Command)
	wantNone(b, text, "Save", "Collectors 4")
	for _, run := range keep(e.results.Runs, func(r experiment.Run) bool { return r.Status == sim.OK }) {
		wantAll(b, text, sim.Nanos.Format(run.Metrics[gcTime.Name]))
	}
}
