package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/report/internal/chart"
	"github.com/gcsim-project/gcsim/sim"
)

// A study arranges runs by what may be compared: variants hold settings, which
// hold a cell for each collector, which holds a run for each seed.
type study struct {
	results    *experiment.Results
	metrics    []sim.Metric // but those of scopes
	collectors []*collector
	variants   []*variant
	byKey      map[variantKey]*variant
	settings   []*setting
}

type collector struct {
	name     string // as the report shows it
	spec     string // as -c takes it
	baseline bool
	index    int // in study.collectors
	style    chart.Style
}

// A program is a workload with its parameters and hints file: a trace for each seed.
type program struct {
	workload, params, hints string
	flipped                 float64
}

type variantKey struct {
	program
	ignored, costs string
	from           string // the label that figures are measured from
	cores          int    // 0 if not recorded
}

// A variant is a program under one choice of ignored hints, costs, starting label and cores.
type variant struct {
	variantKey
	label string
	// brief leaves out parameters that tell no two variants apart.
	brief string
	// snapshot marks an imported heap on which no program runs.
	snapshot bool
	// mixed marks a program that merged results hold under several labels or numbers of cores.
	mixed    bool
	profile  experiment.Costs
	metrics  []sim.Metric // the study's
	settings []*setting   // smallest heap first
	// traces is set in a program's first variant only, so that each is shown once.
	traces []*experiment.Trace
}

// A setting is a variant at one heap size. Collectors are ranked only within one.
type setting struct {
	variant *variant
	heap    string
	bytes   map[int64]object.Bytes // of the heap, by seed
	cells   []*cell                // in the order of study.collectors
	// detailed marks the settings that get every table and figure.
	detailed bool
}

// A cell is one collector's runs in one setting.
type cell struct {
	setting   *setting
	collector *collector
	runs      []*experiment.Run // by seed
	// assumed is the GC time at each of the profile's assumed prices.
	assumed func() []float64
}

const (
	// smallStudy is the most settings that are all shown in detail.
	smallStudy = 6
	// usualHeap is the multiple of the live bytes that stands for a workload in a larger study.
	usualHeap = 3
)

func newStudy(results *experiment.Results) *study {
	s := &study{results: results, metrics: metricsOf(results), byKey: map[variantKey]*variant{}}
	collectors := map[string]*collector{}
	variants := s.byKey
	// A run that stopped before its label names none, yet belongs with those that got there.
	labels := map[program]string{}
	for _, run := range results.Runs {
		p := programOf(run.Subject)
		labels[p] = cmp.Or(labels[p], run.From)
	}
	for i := range results.Runs {
		run := &results.Runs[i]
		if collectors[run.Collector] == nil {
			collectors[run.Collector] = &collector{name: cmp.Or(run.Alias, run.Collector), spec: run.Collector, baseline: run.Baseline, index: len(s.collectors)}
			s.collectors = append(s.collectors, collectors[run.Collector])
		}
		key := variantKey{programOf(run.Subject), strings.Join(run.Ignored, ","), run.Costs, run.From, run.Cores}
		if stopped(run) && run.From == "" {
			key.from = labels[key.program]
		}
		if variants[key] == nil {
			variants[key] = &variant{variantKey: key, metrics: s.metrics}
			s.variants = append(s.variants, variants[key])
		}
		variants[key].settingFor(run).add(collectors[run.Collector], run)
	}
	assignStyles(s.collectors)
	traces, snapshots := map[program][]*experiment.Trace{}, map[program]bool{}
	for i := range results.Traces {
		p := programOf(results.Traces[i].Subject)
		traces[p], snapshots[p] = append(traces[p], &results.Traces[i]), results.Traces[i].Snapshot
	}
	params, varied := map[string]string{}, map[string]bool{}
	conditions, mixed := map[program]string{}, map[program]bool{}
	for _, v := range s.variants {
		if before, seen := conditions[v.program]; seen && before != v.conditions() {
			mixed[v.program] = true
		}
		conditions[v.program] = v.conditions()
		if before, seen := params[v.workload]; seen && before != v.params {
			varied[v.workload] = true
		}
		params[v.workload] = v.params
	}
	for _, v := range s.variants {
		brief := v.variantKey
		if !varied[v.workload] {
			brief.params = ""
		}
		v.label, v.brief = v.describe(len(results.Costs) > 1), brief.describe(len(results.Costs) > 1)
		if v.snapshot, v.mixed = snapshots[v.program], mixed[v.program]; v.mixed {
			v.brief += v.conditions()
		}
		if i := slices.IndexFunc(results.Costs, func(c experiment.Costs) bool { return c.Name == v.costs }); i >= 0 {
			v.profile = results.Costs[i]
		}
		v.traces = traces[v.program]
		delete(traces, v.program)
		slices.SortStableFunc(v.settings, func(a, b *setting) int { return cmp.Compare(a.heapBytes(), b.heapBytes()) })
		s.settings = append(s.settings, v.settings...)
	}
	for _, v := range s.variants {
		typical := mostTypical(v.settings)
		for _, at := range v.settings {
			at.detailed = at == typical || s.small()
		}
	}
	return s
}

func (s *study) small() bool { return len(s.settings) <= smallStudy }

func programOf(subject experiment.Subject) program {
	var params []string
	for _, name := range slices.Sorted(maps.Keys(subject.Params)) {
		params = append(params, name+"="+subject.Params[name])
	}
	return program{subject.Workload, strings.Join(params, " "), subject.Hints, subject.Flipped}
}

func (k variantKey) describe(withCosts bool) string {
	label := strings.TrimSpace(k.workload + " " + k.params)
	if k.hints != "" {
		label += ", with " + k.hints
	}
	if k.flipped != 0 {
		label += fmt.Sprintf(", with %.10g%% wrong hints", 100*k.flipped)
	}
	if k.ignored != "" {
		label += ", ignoring " + hintWords(k.ignored)
	}
	if withCosts {
		label += ", costs " + k.costs
	}
	return label
}

// conditions says, as the end of a title, how the figures were measured.
func (k variantKey) conditions() string {
	text := ""
	if k.from != "" {
		text = ", from label " + k.from
	}
	if k.cores > 0 {
		text += ", on " + count(k.cores, "core")
	}
	return text
}

func (v *variant) title() string { return v.label + v.conditions() }

// sharedConditions is conditions for a table or figure of several workloads, each of which has its own label.
func sharedConditions(settings []*setting) string {
	first, labelled := settings[0].variant.variantKey, 0
	shared := first
	for _, at := range settings {
		if at.variant.from != "" {
			labelled++
		}
		if at.variant.from != first.from {
			shared.from = ""
		}
		if at.variant.cores != first.cores {
			shared.cores = 0
		}
	}
	if shared.from == "" && labelled > 0 {
		return fmt.Sprintf(", %d of them from a label%s", labelled, shared.conditions())
	}
	return shared.conditions()
}

func hintWords(ignored string) string {
	if set, _ := object.ParseHints(strings.Split(ignored, ",")...); set == object.AllHints || ignored == "all" {
		return "all hints"
	}
	return ignored
}

// settingFor keeps apart runs, from merged results, whose heaps have one name but two sizes.
func (v *variant) settingFor(run *experiment.Run) *setting {
	for _, at := range v.settings {
		if size, known := at.bytes[run.Seed]; at.heap == run.Heap && (!known || size == run.HeapBytes) {
			return at
		}
	}
	at := &setting{variant: v, heap: run.Heap, bytes: map[int64]object.Bytes{}}
	v.settings = append(v.settings, at)
	return at
}

func (at *setting) add(by *collector, run *experiment.Run) {
	at.bytes[run.Seed] = run.HeapBytes
	i, found := at.find(by)
	if !found {
		c := &cell{setting: at, collector: by}
		c.assumed = sync.OnceValue(c.assumedTimes)
		at.cells = slices.Insert(at.cells, i, c)
	}
	c := at.cells[i]
	// A run that is there twice is no second sample.
	if i, found := slices.BinarySearchFunc(c.runs, run.Seed, func(r *experiment.Run, seed int64) int { return cmp.Compare(r.Seed, seed) }); !found {
		c.runs = slices.Insert(c.runs, i, run)
	}
}

func (at *setting) find(by *collector) (int, bool) {
	return slices.BinarySearchFunc(at.cells, by, func(c *cell, by *collector) int { return c.collector.index - by.index })
}

// cell returns the collector's cell, or nil.
func (at *setting) cell(by *collector) *cell {
	if i, found := at.find(by); found {
		return at.cells[i]
	}
	return nil
}

// heapBytes is the mean over seeds, as a multiple gives each trace its own size.
func (at *setting) heapBytes() object.Bytes {
	var whole, rest object.Bytes
	n := object.Bytes(len(at.bytes))
	for _, size := range at.bytes {
		whole, rest = whole+size/n, rest+size%n
	}
	return whole + rest/n
}

// asked returns the heap as it was asked for. A name that is unknown here is no multiple.
func (at *setting) asked() experiment.Heap {
	if heaps, err := experiment.ParseHeaps(at.heap); err == nil {
		return heaps[0]
	}
	return experiment.Heap{}
}

func (at *setting) heapLabel() string {
	if at.asked().Multiple != 0 {
		return at.heap
	}
	return at.heapBytes().String()
}

// name tells the setting from the others; title adds what a reader of its figures needs.
func (at *setting) name() string { return at.variant.brief + " at " + at.heapLabel() }

func (at *setting) title() string {
	return at.variant.label + ", heap " + at.heapWithBytes() + at.variant.conditions()
}

func (at *setting) heapWithBytes() string {
	if at.asked().Multiple != 0 {
		return at.heap + " (" + at.heapBytes().String() + ")"
	}
	return at.heapLabel()
}

func (at *setting) seeds() string {
	if seeds := slices.Collect(maps.Keys(at.bytes)); len(seeds) == 1 {
		return fmt.Sprint("seed ", seeds[0])
	}
	if len(at.bytes) == 2 {
		return "mean of 2 seeds, ± half their difference"
	}
	return fmt.Sprintf("mean of %d seeds", len(at.bytes))
}

// seeded reports whether any of the settings has several seeds.
func seeded(settings []*setting) bool {
	return slices.ContainsFunc(settings, func(at *setting) bool { return len(at.bytes) > 1 })
}

func (at *setting) ranked() []*cell { return keep(at.cells, (*cell).ranked) }

// mostTypical picks a setting in which most collectors finish, nearest to the usual heap.
func mostTypical(settings []*setting) *setting {
	distance := func(at *setting) float64 {
		live := 1.0
		for _, c := range at.cells {
			live = max(live, c.runs[0].Metrics["live_bytes_max"].Float())
		}
		times := at.asked().Multiple
		if times == 0 || at.asked().OfMin {
			times = float64(at.heapBytes()) / live
		}
		return math.Abs(math.Log(times / usualHeap))
	}
	finished := func(at *setting) int { return len(keep(at.cells, (*cell).finished)) }
	return slices.MinFunc(settings, func(a, b *setting) int {
		return cmp.Or(finished(b)-finished(a), cmp.Compare(distance(a), distance(b)))
	})
}

// keep returns the elements that pass the test, in a new slice.
func keep[T any](all []T, test func(T) bool) []T {
	var kept []T
	for _, one := range all {
		if test(one) {
			kept = append(kept, one)
		}
	}
	return kept
}

// each returns what f makes of each element.
func each[T, U any](all []T, f func(T) U) []U {
	out := make([]U, len(all))
	for i, one := range all {
		out[i] = f(one)
	}
	return out
}
