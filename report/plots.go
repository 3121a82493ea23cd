package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
	"gonum.org/v1/plot/vg"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/internal/lazy"
	"github.com/gcsim-project/gcsim/report/internal/chart"
	"github.com/gcsim-project/gcsim/sim"
)

// The widths of a column and of the text in a two-column paper.
const (
	oneColumn  = 3.5 * vg.Inch
	twoColumns = 7 * vg.Inch
)

// A plot declares one kind of figure, of a setting, a variant or the study.
type plot[Of any] struct {
	name, title string
	width       vg.Length
	// draw returns nil where there is nothing to show.
	draw    func(Of) *chart.Figure
	caption string
}

var studyPlots = []plot[*study]{
	{"elapsed-by-heap", "Elapsed time against heap size", oneColumn, timeByHeap(elapsed), timeCaption},
	{"cpu-by-heap", "CPU time against heap size", oneColumn, timeByHeap(cpuTime), "The same for the time on all cores, the program's and the collector's."},
	{"hint-effects", "What hints gain or cost", twoColumns, hintEffects,
		"With the hint over without it, on the same trace and heap: left of 1× is a gain, and right of it a cost."},
	{"wrong-hints", "GC time against the share of wrong hints", twoColumns, wrongHints,
		"A cross above a panel marks a collector that is not ranked there."},
}

var heapPlots = []plot[heapSize]{
	{"workloads", "Across workloads", twoColumns, acrossWorkloads,
		"Each collector over the best of all on that workload, so 1× is best. A collector has a geometric mean only if it is ranked on every workload."},
}

var variantPlots = []plot[*variant]{
	{"throughput-by-heap", "Throughput against heap size", oneColumn, byHeap(throughputAxis, throughput.read),
		"The program's share of the time in which it is not idle. A cross above the panel marks a collector that is not ranked at that size."},
	{"gc-cost-by-heap", "GC cost in CPU time against heap size", oneColumn, byHeap(chart.Axis{Label: "CPU time added by GC", Unit: chart.Share, Scale: chart.Auto}, overhead),
		"The collector's CPU time on all threads, over the program's own. It is not elapsed time, and neither has the program's waiting for memory."},
	{"longest-pause-by-heap", "Longest pause against heap size", oneColumn, longestPauseByHeap,
		"A collector that never pauses is drawn at the pause threshold."},
	{"bytes-freed-by-heap", "Bytes freed against heap size", oneColumn, byHeap(chart.Axis{Label: "freed", Unit: chart.Bytes}, freed.read),
		"Garbage that is still in the heap at the end does not count, so a larger heap may free less."},
}

var settingPlots = []plot[*setting]{
	{"throughput", "Throughput", oneColumn, throughputBars, "The program's share of the time in which it is not idle."},
	{"pareto", "Throughput against longest pause", oneColumn, tradeOff,
		"No collector beats one on the Pareto front in both. One that never pauses is drawn at the pause threshold."},
	{"pause-distribution", "Pause distribution", oneColumn, pauseDistribution, "The share of a collector's pauses that are no longer than a given time."},
	{"pause-percentiles", "Pause percentiles", oneColumn, pausePercentiles, "By nearest rank, so a line is level from where a run has too few pauses to say more."},
	{"pause-timeline", "Pause timeline", twoColumns, pauseTimeline, "Each pause at its start, with a ring on the longest. Of pauses too close to tell apart, the longest is drawn."},
	{"heap-use", "Heap in use against live bytes", twoColumns, heapUse, "The gap between the two is floating garbage, headers and rounding. A copy reserve is not in use, but lies within the limit."},
	{"bytes-freed", "Bytes freed per collection", twoColumns, freedPerPause, "What each pause freed, with the lazy sweep that follows it."},
	{"bytes-freed-cumulative", "Bytes freed since the start", oneColumn, freedSoFar, "All that was freed, in pauses or outside them."},
	{"phases", "Where GC time goes", oneColumn, phases, "GC time on all threads, in pauses or outside them."},
	{"utilization", "Mutator utilization", twoColumns, utilization,
		"MMU is the program's least share of any window of that length; BMU is the least MMU of that or any longer window. Higher and further left is better."},
	{"scope-latency", "Scope latency", twoColumns, scopeLatency, "The time from entering a scope to leaving it, for the slowest scopes."},
	{"heap-map", "Heap map", twoColumns, heapMap, "What each stretch of addresses holds over time, space by space."},
}

// ofProgramTime names the plots that mean nothing where no program runs.
var ofProgramTime = []string{"throughput-by-heap", "gc-cost-by-heap", "throughput", "pareto", "utilization"}

// A drawing is one figure of the report.
type drawing struct {
	name, caption string
	width         vg.Length
	figure        *chart.Figure
	place
	// filed marks a figure that goes into plots/. Only the page's script draws the others.
	filed bool
	// precedence is lower for the figures that a full page keeps.
	precedence int
	svg        []byte // of a filed one, once rendered
}

// A place is what a figure or table is of: a setting, a variant, one heap size across workloads or, if none, the study.
type place struct {
	variant *variant
	setting *setting
	heap    string
}

// mostDrawn is the most variants that get figures of their own; all get tables.
const mostDrawn = 100

// drawings lists every figure of the report, with one of each of these metrics. Their names differ in more than letter case.
func (s *study) drawings(metrics ...sim.Metric) []*drawing {
	all := drawEach(studyPlots, s, drawing{filed: true, precedence: math.MinInt16}, "")
	taken, ofMetrics := names{}, metricPlots(metrics)
	common := s.commonHeap()
	for _, size := range s.heapSizes() {
		like := drawing{place: place{heap: size[0].heap}, filed: size[0] == common[0], precedence: math.MinInt16}
		if !like.filed {
			like.name = "at-" + slug(like.heap) + "_"
		}
		all = append(all, drawEach(heapPlots, size, like, "")...)
	}
	for _, v := range s.variants[:min(len(s.variants), mostDrawn)] {
		like := drawing{place: place{variant: v}, filed: true, precedence: -len(ofMetrics)}
		// Figures without hints, or with wrong ones, are the first to leave a full page.
		if v.ignored != "" || v.flipped != 0 {
			like.precedence += len(variantPlots) + len(settingPlots)
		}
		if len(s.variants) > 1 {
			like.name = taken.unique(v.brief) + "_"
		}
		all = append(all, drawEach(slices.Concat(ofMetrics, variantPlots), v, like, v.title())...)
		like.precedence += len(ofMetrics) + len(variantPlots)
		for _, at := range v.settings {
			like := like
			if like.setting = at; len(v.settings) > 1 {
				like.name = taken.unique(strings.TrimSuffix(like.name, "_")+" "+at.heap) + "_"
			}
			for _, d := range drawEach(settingPlots, at, like, at.title()) {
				d.filed = at.detailed || d.name == like.name+"heap-map"
				all = append(all, d)
			}
		}
	}
	return all
}

// drawEach makes drawings like the one given, whose name starts theirs.
func drawEach[Of any](plots []plot[Of], of Of, like drawing, subtitle string) []*drawing {
	var drawings []*drawing
	for i, p := range plots {
		if like.variant != nil && like.variant.snapshot && slices.Contains(ofProgramTime, p.name) {
			continue
		}
		if f := p.draw(of); f != nil {
			f.Title, f.Subtitle = p.title, strings.Trim(subtitle+"; "+f.Subtitle, "; ")
			d := like
			d.name, d.caption, d.width, d.figure, d.precedence = like.name+p.name, p.caption, p.width, f, like.precedence+i
			drawings = append(drawings, &d)
		}
	}
	return drawings
}

// names holds the parts of file names that are taken.
type names map[string]bool

func (taken names) unique(label string) string {
	name := slug(label)
	for n := 2; taken[name]; n++ {
		name = fmt.Sprint(slug(label), "-", n)
	}
	taken[name] = true
	return name
}

var unsafeInName = lazy.Regexp(`[^\pL\pM\pN]+`)

// slug keeps the end of a long label, where paths and parameters differ.
func slug(label string) string {
	const longest = 80 // bytes
	// Some file systems take letters for the same that differ only in case or in how they are composed.
	name := unsafeInName().ReplaceAllString(norm.NFC.String(cases.Fold().String(label)), "-")
	if name = strings.Trim(strings.ToValidUTF8(name[max(0, len(name)-longest):], ""), "-"); name == "" {
		return "workload"
	}
	return name
}

// mostSeries is the most collectors in one figure; the tables have all.
const mostSeries = 24

func firstFew[T any](all []T) []T { return all[:min(len(all), mostSeries)] }

// rivals lists the collectors that a comparison of these settings shows. It
// leaves out the baselines, which would flatten the differences between the rest.
func rivals(settings []*setting) []*collector {
	var all []*collector
	for _, at := range settings {
		for _, c := range firstFew(at.cells) {
			if !c.collector.baseline {
				all = append(all, c.collector)
			}
		}
	}
	slices.SortFunc(all, func(a, b *collector) int { return a.index - b.index })
	return firstFew(slices.Compact(all))
}

// basis says what the points of a figure of these settings stand for.
func basis(settings ...*setting) string {
	seeds := 0
	for _, at := range settings {
		seeds = max(seeds, len(at.bytes))
	}
	return [...]string{"one seed", "means of 2 seeds, with bars that reach both", "means with 95% intervals"}[min(max(seeds, 1), 3)-1]
}

// label names the cell's collector, with what keeps it from being ranked.
func (c *cell) label() string {
	if word, _ := c.trouble(); word != "" {
		return c.collector.name + " (" + word + ")"
	}
	return c.collector.name
}

// absentKey stands in a legend for a cell that has nothing to draw.
func (c *cell) absentKey() chart.Key {
	return chart.Key{Label: c.label(), Style: chart.Style{Color: c.collector.style.Color, Marker: chart.Cross, Of: c.collector.id()}}
}

func (m measure) read(run *experiment.Run) float64 { return run.Metrics[m.Name].Float() }

func axisOf(unit sim.Unit, label string, scale chart.Scale) chart.Axis {
	return chart.Axis{Label: label, Scale: scale, Unit: map[sim.Unit]chart.Unit{sim.Nanos: chart.Nanos, sim.Bytes: chart.Bytes}[unit]}
}
