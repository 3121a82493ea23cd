package report

import (
	"encoding/json"
	"flag"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/chromedp"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

// thousandRuns is a study at its largest: one seed, so that every run has curves, each with
// as many points as results keep for that many runs, and with figures that do not repeat.
func thousandRuns() *experiment.Results {
	const points = 60
	g := largeGrid(1)
	g.workloads, g.heaps = g.workloads[:10], append(g.heaps, 7, 8)
	results, random := g.results(), rand.New(rand.NewPCG(1, 2))
	about := func(n int) int64 { return int64(n/2 + random.IntN(n)) }
	for i := range results.Runs {
		run := &results.Runs[i]
		run.Series.Pauses, run.Series.Samples = nil, nil
		var p sim.Pause
		var s sim.Sample
		for range points {
			p = sim.Pause{
				Event: p.Event + about(100_000), Start: p.Start + object.Nanos(about(3e6)), Kind: "young", Cause: "allocation",
				Freed: object.Bytes(about(4e6)), Copied: object.Bytes(about(1e6)), Promoted: object.Bytes(about(1e5)),
				Phases: map[string]object.Nanos{"safepoint": 20_000, "roots": object.Nanos(about(1e4)), "copying": object.Nanos(about(1e6))},
			}
			p.Duration = 20_000 + p.Phases["roots"] + p.Phases["copying"]
			s = sim.Sample{Time: s.Time + object.Nanos(about(3e6)), Used: object.Bytes(about(8e6)), Live: object.Bytes(about(2e6)), Freed: s.Freed + p.Freed}
			run.Series.Pauses, run.Series.Samples = append(run.Series.Pauses, p), append(run.Series.Samples, s)
		}
		for _, m := range sim.AllMetrics() {
			if _, has := run.Metrics[m.Name]; !has && m.Unit != sim.Ratio && (m.Group != "counters" || random.IntN(3) == 0) {
				run.Metrics[m.Name] = sim.Whole(about(1e6))
			}
		}
		run.Metrics["pauses"] = sim.Whole(10 * points)
	}
	return results
}

func TestThousandRunsGiveAPageOfUnderFiveMegabytes(t *testing.T) {
	results := thousandRuns()
	_, files := writtenFiles(t, results, Options{})
	page := files["report.html"]
	if t.Logf("%d runs, %d bytes", len(results.Runs), len(page)); len(page) >= 5e6 || len(results.Runs) != 1000 {
		t.Error("the page is too large")
	}
	wantAll(t, page, "<code>elapsed-by-heap", "only in the folder plots")
}

// BenchmarkChoice times the page of a thousand runs, from a choice to the frame that shows it.
func BenchmarkChoice(b *testing.B) {
	dir, _ := writtenFiles(b, thousandRuns(), Options{})
	page := newTab(b)
	for _, c := range [][2]string{
		{"workload", `((e) => { e.selectedIndex = (e.selectedIndex + 1) % e.length; e.dispatchEvent(new Event("change")); })(one("[name=workload]"))`},
		{"heap", `((e) => { e.selectedIndex = (e.selectedIndex + 1) % e.length; e.dispatchEvent(new Event("change")); })(one("[name=heap]"))`},
		{"collector", `one("[name=collector]").click()`},
	} {
		b.Run(c[0], func(b *testing.B) {
			page := &tab{b, page.ctx}
			page.open(dir, "")
			page.find(timeline, "")
			var times, cpu []float64
			for b.Loop() {
				eval[bool](page, "true")
				before := page.cpuSeconds()
				times = append(times, eval[float64](page, `new Promise((done) => {
					const start = performance.now();
					const frame = () => requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
					addEventListener("shown", frame, {once: true});`+c[1]+`; })`))
				cpu = append(cpu, 1000*(page.cpuSeconds()-before))
			}
			slices.Sort(times)
			slices.Sort(cpu)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(times[len(times)/2], "median-ms")
			b.ReportMetric(cpu[len(cpu)/2], "median-cpu-ms")
			b.ReportMetric(cpu[len(cpu)-1], "most-cpu-ms")
		})
	}
}

// cpuSeconds is what the page's main thread has used, which other load on the machine does not change.
func (b *tab) cpuSeconds() float64 {
	_, err := chromedp.Call(b.ctx, performance.Enable, performance.EnableParams{})
	b.check(err)
	all, err := chromedp.Call(b.ctx, performance.GetMetrics, struct{}{})
	b.check(err)
	return all.Metrics[slices.IndexFunc(all.Metrics, func(m *performance.Metric) bool { return m.Name == "ThreadTime" })].Value
}

var picture = flag.String("picture", "", "write the README's picture of the page to this `file`")

func TestPicture(t *testing.T) {
	if *picture == "" {
		t.Skip("it only makes the README's picture: give -picture FILE")
	}
	b := newTab(t)
	defer func(usual Margins) { measuredError = usual }(measuredError)
	b.check(json.Unmarshal(marginsFile, &measuredError)) // not the tests' own
	results := replayed(t, []string{"server"}, []string{"marksweep", "generational", "immix", "g1"}, "1.5x..6x/5", 1)
	dir, _ := writtenFiles(t, results, Options{})
	b.look(1100, 1170, "light")
	b.open(dir, "")
	png, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
	b.check(err)
	b.check(os.WriteFile(*picture, png, 0o666))
}
