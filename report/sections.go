package report

// This file says which tables go together, in the page that needs no script and in the parts that the script shows.

import (
	"fmt"
	"html/template"
	"maps"
	"slices"
	"strconv"
)

const (
	pageAuditRows = 500
	// pageRows is the most rows of a table that gets no scroll bar.
	pageRows = 40
)

type section struct {
	Title, About string
	Open         bool
	Findings     []string
	Notes        []string
	Tables       []pageTable
	Figures      []pageFigure
	// Later tables follow the figures.
	Later   []pageTable
	LeftOut int
}

type pageTable struct {
	Name, Title string
	Open        bool
	// Scrolled is the number of rows, if there are too many to show at once.
	Scrolled int
	Body     template.HTML
	Notes    []string
	Flips    bool
}

type pageFigure struct {
	Name, Title, Caption string
	Wide                 bool
	SVG                  template.HTML // empty where the script draws it
}

func (d *drawing) shown(svg []byte) pageFigure {
	return pageFigure{d.name, d.figure.Title, d.caption, d.width > oneColumn, template.HTML(svg)}
}

// A medium is the page without its script, or with it.
type medium bool

const (
	plain    medium = false
	scripted medium = true
)

// tables leaves out those that are empty.
func (in medium) tables(open bool, tables ...table) []pageTable {
	return each(keep(tables, func(t table) bool { return len(t.rows)+len(t.notes) > 0 }), func(t table) pageTable {
		shown := pageTable{Name: t.name, Title: t.title, Open: open, Body: t.html(in == scripted), Notes: t.notes, Flips: t.flipping()}
		if len(t.rows) > pageRows {
			shown.Scrolled = len(t.rows)
		}
		return shown
	})
}

// printout has every workload, for a reader without scripts. The first section is that of the whole study.
func (s *study) printout() []section {
	overall := section{Tables: plain.tables(true, append(s.timeTables(), normalisedTable(s.commonHeap()))...)}
	if len(s.settings) > 1 {
		overall.Tables = append(overall.Tables, plain.tables(true, winnersTable("Winners", s.settings))...)
	}
	trials := map[*variant][]table{}
	for _, t := range s.detailedTrials() {
		trials[t.with.variant] = append(trials[t.with.variant], t.table())
	}
	sections := []section{overall}
	for i, v := range s.variants {
		out := v.introduction()
		out.Open = len(s.variants) <= smallStudy || i == 0
		if len(s.settings) > 1 {
			out.Findings = mostTypical(v.settings).verdicts()
		}
		overview, detailed := overviewTable("Pauses, time and memory", v.settings), keep(v.settings, isDetailed)
		if len(v.settings) == 1 {
			overview = v.settings[0].overview()
		}
		out.Tables = slices.Concat(
			plain.tables(true, append([]table{overview}, trials[v]...)...),
			plain.tables(s.small(), append(each(detailed, (*setting).longestPauses), detailTables(v.settings, detailed)...)...),
			plain.tables(true, v.auditTable(pageAuditRows)),
		)
		if s.small() {
			out.Later = plain.tables(false, each(v.settings, metricsTable)...)
		}
		sections = append(sections, out)
	}
	return sections
}

func (v *variant) introduction() section {
	out := section{Title: v.title(), Notes: v.notes()}
	if len(v.traces) > 0 {
		out.About = v.traces[0].About
	}
	return out
}

func (at *setting) verdicts() []string {
	if len(at.ranked()) < 2 {
		return nil
	}
	return each(keep(contests, at.variant.shows), func(m measure) string {
		return fmt.Sprintf("%s at %s: %s.", capital(m.title), at.heapLabel(), at.verdict(m))
	})
}

// The parts follow. The script shows one of each kind at a time.

func (s *study) overallPart() section {
	return section{Title: "The study", Later: scripted.tables(false, s.timeTables()...)}
}

func (h heapSize) part() section {
	if len(h) < 2 { // the workload's own part has it all
		return section{}
	}
	return section{Title: "Across workloads, at heap " + h.label(), Tables: scripted.tables(true, winnersTable("Winners at heap "+h.label(), h), normalisedTable(h))}
}

func (v *variant) part() section {
	out := v.introduction()
	if len(v.settings) > 1 {
		out.Tables = scripted.tables(true, winnersTable("Winners by heap size", v.settings))
		out.Later = scripted.tables(false, overviewTable("Pauses, time and memory at every heap size", v.settings))
		for i := range out.Later {
			out.Later[i].Name = "every-heap"
		}
	}
	out.Later = append(out.Later, scripted.tables(true, v.auditTable(pageAuditRows))...)
	return out
}

func (at *setting) part(trials []trial, everyMetric bool) section {
	one := []*setting{at}
	out := section{
		Title:  at.variant.brief + " at heap " + at.heapLabel(),
		Tables: scripted.tables(true, slices.Concat([]table{at.overview()}, each(trials, trial.table), []table{at.longestPauses()})...),
		Later:  scripted.tables(false, detailTables(one, one)...),
	}
	if everyMetric {
		out.Later = append(out.Later, scripted.tables(false, metricsTable(at))...)
	}
	return out
}

func (s *study) costTables() []table {
	var tables []table
	for _, profile := range s.results.Costs {
		t := table{
			name: "costs", title: "The cost profile " + profile.Name,
			columns: []column{{title: "unit of work"}, {title: "ns", numeric: true}, {title: "source"}},
			notes:   []string{"Inline work of over " + profile.PauseThreshold.String() + " within one event is a pause."},
		}
		if c := profile.Caches; c[0] > 0 {
			t.notes = append(t.notes, fmt.Sprintf("The caches hold %s, %s and %s.", c[0], c[1], c[2]))
		}
		for _, name := range slices.Sorted(maps.Keys(profile.Prices)) {
			price, source := profile.Prices[name], "assumed"
			if price.Measured {
				source = "measured"
			}
			t.rows = append(t.rows, []entry{{text: name}, {text: strconv.FormatFloat(price.Nanos, 'f', -1, 64), value: price.Nanos, valued: true}, {text: source}})
		}
		tables = append(tables, t)
	}
	return tables
}
