package report

import (
	"cmp"
	"embed"
	"fmt"
	"html"
	"html/template"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gcsim-project/gcsim/internal/texttable"
)

//go:embed page
var pageFiles embed.FS

const (
	// pageFigures is the most bytes of figures in the page. plots/ has them all.
	pageFigures   = 4 << 20
	pageAuditRows = 500
	// pageRows is the most rows of a table that gets no scroll bar.
	pageRows = 40
)

type page struct {
	Title, Summary string
	Findings       []string
	Overall        section
	Workloads      []section
	Method         []pageTable
	Styles         template.CSS
	Command        string
	Version        string
}

type section struct {
	Title, About string
	Open         bool
	Findings     []string
	Notes        []string
	Tables       []pageTable
	Figures      []pageFigure
	LeftOut      int
}

type pageTable struct {
	Title string
	Open  bool
	// Scrolled is the number of rows, if there are too many to show at once.
	Scrolled int
	Body     template.HTML
	Notes    []string
}

type pageFigure struct {
	Name, Title, Caption string
	Wide                 bool
	SVG                  template.HTML
}

func (s *study) writePage(w io.Writer, drawings []*drawing) error {
	p := page{
		Title: s.title(), Summary: s.summary(), Findings: s.findings(), Method: s.costTables(),
		Command: s.results.Command, Version: s.results.Version,
	}
	for _, c := range s.collectors {
		p.Styles += template.CSS(fmt.Sprintf(".c%d{--c:#%02x%02x%02x}", c.index, c.style.Color.R, c.style.Color.G, c.style.Color.B))
	}
	p.Overall.add(true, s.normalisedTable())
	if len(s.settings) > 1 {
		p.Overall.add(true, winnersTable(s.settings))
	}
	sections := map[*variant]*section{nil: &p.Overall}
	p.Workloads = make([]section, len(s.variants))
	for i, v := range s.variants {
		p.Workloads[i] = s.section(v)
		sections[v] = &p.Workloads[i]
	}
	for _, t := range s.trials() {
		sections[t.with.variant].add(true, t.table())
	}
	fits := fitting(drawings)
	for _, d := range drawings {
		if in := sections[d.variant]; fits[d] {
			in.Figures = append(in.Figures, pageFigure{d.name, d.figure.Title, d.caption, d.width > oneColumn, template.HTML(d.svg)})
		} else {
			in.LeftOut++
		}
	}
	t, err := template.New("page.html").Funcs(template.FuncMap{"clean": texttable.Clean, "asset": asset}).ParseFS(pageFiles, "page/page.html")
	if err != nil {
		return err
	}
	return t.Execute(w, p)
}

// asset returns a file of the page's own, which needs no escaping.
func asset(tag, name string) (template.HTML, error) {
	text, err := pageFiles.ReadFile("page/" + name)
	return template.HTML("<" + tag + ">\n" + string(text) + "</" + tag + ">"), err
}

// fitting chooses the figures for the page, by precedence.
func fitting(drawings []*drawing) map[*drawing]bool {
	fits, size := map[*drawing]bool{}, 0
	for _, d := range slices.SortedStableFunc(slices.Values(drawings), func(a, b *drawing) int { return a.precedence - b.precedence }) {
		size += len(d.svg)
		fits[d] = size <= pageFigures
	}
	return fits
}

func (s *study) workloads() []string {
	var names []string
	seen := map[string]bool{}
	for _, v := range s.variants {
		if !seen[v.workload] {
			names, seen[v.workload] = append(names, v.workload), true
		}
	}
	return names
}

func (s *study) title() string {
	if names := s.workloads(); len(names) == 1 {
		return "Garbage collection on " + names[0]
	}
	return "Garbage collection on " + count(len(s.workloads()), "workload")
}

func (s *study) summary() string {
	seeds := 0
	for _, at := range s.settings {
		seeds = max(seeds, len(at.bytes))
	}
	summary := fmt.Sprintf("%s: %s in %s, with %s. All times are simulated.",
		count(len(s.results.Runs), "run"), count(len(s.collectors), "collector"), count(len(s.settings), "setting"), count(seeds, "seed"))
	if len(s.collectors) > mostSeries {
		summary += fmt.Sprintf(" A figure shows only the first %d collectors; the tables have all.", mostSeries)
	}
	if len(s.variants) > mostDrawn {
		summary += fmt.Sprintf(" Only the first %d sections have figures.", mostDrawn)
	}
	return summary
}

func (s *study) section(v *variant) section {
	out := section{Title: v.title(), Notes: v.notes(), Open: len(s.variants) <= smallStudy || v == s.variants[0]}
	if len(v.traces) > 0 {
		out.About = v.traces[0].About
	}
	if at := mostTypical(v.settings); len(s.settings) > 1 && len(at.ranked()) > 1 {
		for _, m := range keep(contests, v.shows) {
			out.Findings = append(out.Findings, fmt.Sprintf("%s at %s: %s.", capital(m.title), at.heapLabel(), at.verdict(m)))
		}
	}
	title := "Pauses, time and memory"
	if at := v.settings[0]; len(v.settings) == 1 {
		title += ": " + at.title() + ", " + at.seeds()
	}
	out.add(true, overviewTable(title, v.settings))
	out.add(s.small(), detailTables(v.settings)...)
	out.add(true, v.auditTable(pageAuditRows))
	if s.small() {
		for _, at := range v.settings {
			out.add(false, metricsTable(at))
		}
	}
	return out
}

func (in *section) add(open bool, tables ...table) {
	for _, t := range tables {
		if len(t.rows)+len(t.notes) > 0 {
			shown := pageTable{Title: t.title, Open: open, Body: t.html(), Notes: t.notes}
			if len(t.rows) > pageRows {
				shown.Scrolled = len(t.rows)
			}
			in.Tables = append(in.Tables, shown)
		}
	}
}

func (s *study) costTables() []pageTable {
	var out section
	for _, profile := range s.results.Costs {
		t := table{
			title:   "The cost profile " + profile.Name,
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
			t.rows = append(t.rows, []entry{{text: name}, {text: strconv.FormatFloat(price.Nanos, 'f', -1, 64), order: price.Nanos, ordered: true}, {text: source}})
		}
		out.add(false, t)
	}
	return out.Tables
}

// html writes the table by hand: a template takes seconds over the cells of a large study.
func (t table) html() template.HTML {
	if len(t.rows) == 0 {
		return ""
	}
	escape := func(s string) string { return html.EscapeString(texttable.Clean(s)) }
	var b strings.Builder
	b.WriteString("<table><thead><tr>")
	for _, col := range t.columns {
		class := "text"
		if col.numeric {
			class = "number"
		}
		fmt.Fprintf(&b, `<th scope="col" class="%s"><button title="%s">%s</button></th>`, class, escape(cmp.Or(col.help, "sort")), escape(col.title))
	}
	b.WriteString("</tr></thead><tbody>\n")
	for _, row := range t.rows {
		b.WriteString("<tr>")
		for i, e := range row {
			b.WriteString("<td")
			switch {
			case e.collector != nil:
				fmt.Fprintf(&b, ` class="key c%d"`, e.collector.index)
			case e.best:
				b.WriteString(` class="best"`)
			case e.bad:
				b.WriteString(` class="bad"`)
			case !t.columns[i].numeric:
				b.WriteString(` class="text"`)
			}
			if e.ordered {
				b.WriteString(` data-v="` + strconv.FormatFloat(e.order, 'g', 6, 64) + `"`)
			}
			text := escape(e.text)
			if e.collector != nil { // a name with options may wrap between them
				text = strings.ReplaceAll(text, ":", ":<wbr>")
			}
			b.WriteString(">" + text)
			if e.spread != "" {
				b.WriteString(" <i>" + e.spread + "</i>")
			}
			b.WriteString("</td>")
		}
		b.WriteString("</tr>\n")
	}
	b.WriteString("</tbody></table>")
	return template.HTML(b.String())
}
