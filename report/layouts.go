package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gcsim-project/gcsim/sim"
)

// A layout names the metrics of a table with a row for each cell.
type layout []layoutColumn

type layoutColumn struct {
	measure
	extra bool
}

var (
	youngCollections = measureOf("young_collections", "young")
	kinds            = layout{{youngCollections, false}, {measureOf("full_collections", "full"), false}, {measureOf("concurrent_cycles", "cycles"), false}}
	// allKinds serves results that do not tell the kinds apart, whose full_collections counts marking cycles too.
	allKinds = layout{{measureOf("collections", "collections"), true}}

	overview = layout{
		{measureOf("pauses", "pauses"), false},
		{measureOf("pause_p50_ns", "median"), true},
		{measureOf("pause_p99_ns", "p99"), false},
		{measure{longestPause.Metric, "longest"}, false},
		{gcTime, false}, {stalls, true}, {cpuTime, true}, {throughput, false}, {freed, false}, {peakHeap, false},
	}
	promptness = layout{
		{measureOf("mmu_1ms", "MMU 1 ms"), true},
		{measureOf("mmu_10ms", "MMU 10 ms"), false},
		{measureOf("mmu_100ms", "MMU 100 ms"), true},
		{measureOf("floating_bytes_max", "peak floating"), false},
		{measureOf("floating_bytes_end", "floating at end"), false},
		{measureOf("reclaim_delay_p50_ns", "reclaim p50"), true},
		{measureOf("reclaim_delay_p99_ns", "reclaim p99"), false},
		{measureOf("reclaim_delay_max_ns", "reclaim max"), true},
	}
	guarantees = layout{
		{measureOf("finalizers_run", "finalizers"), true},
		{measureOf("resource_stalls", "stalls"), false},
		{measureOf("timely_lag_max_events", "timely lag"), false},
		{measureOf("delay_violations", "no-delay"), false},
		{measureOf("finalization_violations", "no-finalization"), false},
		{measureOf("local_violations", "local"), false},
		{measureOf("false_keystones", "false keystones"), true},
	}
)

// leading starts a table of cells, with a column for the heap if there are several.
func leading(name, title string, settings []*setting) table {
	t := table{name: name, title: title, columns: []column{{title: "collector"}}}
	if len(settings) > 1 {
		t.columns = append(t.columns, heapColumn)
	}
	return t
}

func (c *cell) leading(settings []*setting) []entry {
	if len(settings) > 1 {
		return []entry{c.collector.entry(), c.setting.heapEntry()}
	}
	return []entry{c.collector.entry()}
}

// entry shows no figure of a run that stopped early: it covers only part of the trace.
func (c *cell) entry(m measure) entry {
	if !c.finished() {
		return figure(m.Unit, estimate{})
	}
	e := figure(m.Unit, c.estimate(m))
	e.valued = e.valued || m.Group == longestPause.Group // no pause is the shortest pause
	return e
}

// table has a row for each cell of the settings that passes the test.
func (l layout) table(name, title string, settings []*setting, test func(*cell) bool) table {
	t := leading(name, title, settings)
	first := len(t.columns)
	for _, m := range l {
		col := m.column()
		col.extra = m.extra
		t.columns = append(t.columns, col)
	}
	for _, at := range settings {
		rankings := make([]ranking, len(l))
		for i, m := range l {
			if slices.ContainsFunc(contests, func(c measure) bool { return c.Name == m.Name }) {
				rankings[i] = at.rank(m.measure)
				t.columns[first+i].ranking = &rankings[i]
			}
			if len(settings) > 1 {
				t.columns[first+i].ranking = nil
			}
		}
		for _, c := range keep(at.cells, test) {
			row := c.leading(settings)
			for i, m := range l {
				e := c.entry(m.measure)
				e.best = rankings[i].winner() == c
				e.flips = e.best && rankings[i].flips()
				row = append(row, e)
			}
			t.rows = append(t.rows, row)
		}
	}
	return t
}

var statusColumn = column{title: "status", extra: true}

// status returns a row's entry in the status column, if there is one.
func (t table) status(row int) entry {
	if i := slices.Index(t.columns, statusColumn); i >= 0 {
		return t.rows[row][i]
	}
	return entry{}
}

func (at *setting) lacksKinds() bool {
	return slices.ContainsFunc(at.cells, func(c *cell) bool { return c.finished() && c.estimate(youngCollections).seeds < len(c.runs) })
}

// overviewTable shows every cell, why some are not ranked, and the notes of their runs.
func overviewTable(title string, settings []*setting) table {
	columns := slices.Concat(kinds, overview)
	if slices.ContainsFunc(settings, (*setting).lacksKinds) {
		columns = slices.DeleteFunc(slices.Concat(allKinds, overview), func(c layoutColumn) bool { return c.Name == cpuTime.Name || c.Name == stalls.Name })
	}
	t := columns.table("overview", title, settings, func(*cell) bool { return true })
	place := len(leading("", "", settings).columns)
	t.columns = slices.Insert(t.columns, place, statusColumn)
	row := 0
	var reasons remarks
	for _, at := range settings {
		for _, c := range at.cells {
			status, where := entry{text: string(sim.OK)}, ""
			if len(settings) > 1 {
				where = " at " + at.heapLabel()
			}
			for _, note := range c.notes() {
				reasons.add(c.collector.name, where+": "+note)
			}
			if word, reason := c.trouble(); word != "" {
				status = entry{text: word, bad: true}
				reasons.add(c.collector.name, strings.TrimSuffix(where+", not ranked ("+word+"): "+reason, ": "))
			} else if c.collector.baseline {
				status.text = "baseline"
			}
			t.rows[row] = slices.Insert(t.rows[row], place, status)
			row++
		}
	}
	t.notes = reasons.phrases()
	return t
}

func (at *setting) overview() table { return overviewTable(at.title()+", "+at.seeds(), []*setting{at}) }

func isDetailed(at *setting) bool { return at.detailed }

// notes lists, once each, the notes of the cell's runs.
func (c *cell) notes() []string {
	var notes []string
	for _, run := range c.runs {
		notes = append(notes, keep(run.Notes, func(note string) bool { return !slices.Contains(notes, note) })...)
	}
	return notes
}

// detailTables gives the tables that follow the overview, for those settings that have something to show.
// The longer ones cover only the detailed settings.
func detailTables(settings, detailed []*setting) []table {
	eventful := keep(settings, (*setting).breaksGuarantees)
	tables := []table{
		promptness.table("promptness", "Utilization, floating garbage and reclamation delay", detailed, (*cell).finished),
		guarantees.table("guarantees", "Resource stalls, timely lag in events, and violations of each pragma", eventful, (*cell).finished),
		scopeTable(detailed),
	}
	if len(eventful) == 0 {
		tables[0].notes = []string{"No run that finished had a resource stall, timely lag or pragma violation."}
	}
	for i, shown := range [][]*setting{detailed, eventful, detailed} {
		if len(shown) == 1 && len(settings) > 1 {
			tables[i].title += ", at " + shown[0].heapLabel()
		}
	}
	return keep(tables, func(t table) bool { return len(t.rows) > 0 })
}

func (at *setting) breaksGuarantees() bool {
	for _, c := range at.cells {
		for _, m := range guarantees {
			if m.Better == sim.Lower && c.finished() && c.estimate(m.measure).mean > 0 {
				return true
			}
		}
	}
	return false
}

// scopes lists the scopes that have a latency, slowest first.
func (at *setting) scopes() []string {
	longest := map[string]float64{}
	for _, c := range at.cells {
		for metric, value := range c.runs[0].Metrics {
			if rest, ok := strings.CutPrefix(metric, "scope."); ok {
				if name, ok := strings.CutSuffix(rest, ".max_ns"); ok {
					longest[name] = max(longest[name], value.Float())
				}
			}
		}
	}
	return slices.SortedFunc(maps.Keys(longest), func(a, b string) int {
		return cmp.Or(cmp.Compare(longest[b], longest[a]), cmp.Compare(a, b))
	})
}

// varyingScopes leaves out those that always take the same time, as one that is entered once does.
func (at *setting) varyingScopes() []string {
	return keep(at.scopes(), func(name string) bool {
		return slices.ContainsFunc(at.cells, func(c *cell) bool {
			return c.estimate(scopeMeasure(name, "max")).mean > c.estimate(scopeMeasure(name, "p50")).mean
		})
	})
}

func scopeMeasure(scope, rank string) measure { return measureOf("scope."+scope+"."+rank+"_ns", rank) }

// mostScopes bounds a table that would otherwise grow with the trace.
const mostScopes = 8

func scopeTable(settings []*setting) table {
	ranks := []string{"p50", "p99", "max"}
	t := leading("scopes", "Scope latency", settings)
	t.columns = append(t.columns, column{title: "scope"})
	for _, rank := range ranks {
		t.columns = append(t.columns, column{title: rank, numeric: true, unit: "ns"})
	}
	for _, at := range settings {
		scopes := at.scopes()
		if len(scopes) > mostScopes {
			t.notes = []string{fmt.Sprintf("These are the slowest %d of %d scopes; JSON and CSV have all.", mostScopes, len(scopes))}
			scopes = scopes[:mostScopes]
		}
		for _, scope := range scopes {
			for _, c := range keep(at.cells, (*cell).finished) {
				row := append(c.leading(settings), entry{text: scope})
				for _, rank := range ranks {
					row = append(row, c.entry(scopeMeasure(scope, rank)))
				}
				t.rows = append(t.rows, row)
			}
		}
	}
	return t
}

// metricsTable has a row for every metric, and a column for each collector.
func metricsTable(at *setting) table {
	t := table{name: "metrics", title: "Every metric at " + at.heapLabel(), columns: []column{{title: "metric"}}}
	for _, c := range firstFew(at.cells) {
		t.columns = append(t.columns, column{title: c.collector.name, numeric: true, collector: c.collector})
	}
	t.columns = append(t.columns, column{title: "meaning", prose: true})
	for _, metric := range at.variant.metrics {
		row := []entry{{text: metric.Name}}
		for _, c := range firstFew(at.cells) {
			row = append(row, c.entry(measure{Metric: metric}))
		}
		t.rows = append(t.rows, append(row, entry{text: metric.Help}))
	}
	return t
}
