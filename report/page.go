package report

import (
	"bytes"
	"context"
	"fmt"
	"html/template"
	"slices"

	"al.essio.dev/pkg/shellescape"

	"github.com/gcsim-project/gcsim/report/internal/chart"
)

const (
	// runBytes is the page's size for each run, of at least a thousand. It leaves room under 5 MB for what is always there.
	runBytes = 4600
	// pageFigures is the most bytes of gonum's figures, as the browser must read them before it shows anything.
	pageFigures = 3_000_000
)

type page struct {
	Title, About, Summary string
	// Alerts come before the answer, Caveats after it, and Verdicts say it in words.
	Alerts, Caveats, Verdicts []string
	Answer                    []pageTable
	Overall                   *section
	Workloads                 []section
	Troubles                  []pageTable
	Troubled                  int
	Method                    []pageTable
	Styles                    template.CSS
	Command, Folder, Build    string
	Catalogue                 *catalogue
}

func (s *study) page(ctx context.Context, drawings []*drawing, inputs []Input, jobs int) (_ []byte, err error) {
	sections, troubles := s.printout(), s.troubleTable()
	p := page{
		Title: s.title(), About: s.results.About, Summary: s.summary(),
		Alerts: s.shardFindings(), Caveats: slices.Concat(s.hintOutcomes(), s.caveats()), Verdicts: append(s.winnerFindings(), s.troubleFindings()...),
		Answer: plain.tables(true, s.answerTable()), Overall: &sections[0], Workloads: sections[1:],
		Troubles: scripted.tables(true, troubles), Troubled: len(troubles.rows), Method: scripted.tables(false, s.costTables()...),
		Command: relocate(s.results.Command, inputs), Build: s.build(),
	}
	if folder := workFolder(inputs); folder != "" {
		p.Folder = shellescape.Quote(folder)
	}
	for _, c := range s.collectors {
		p.Styles += template.CSS(fmt.Sprintf(".c%s{--c:%s}", c.id(), chart.Hex(c.style.Color)))
	}
	// The tables come first, then the script's parts, and gonum's figures take the room that is left.
	var b bytes.Buffer
	write := func() error { b.Reset(); return pageTemplate().Execute(&b, p) }
	if err := write(); err != nil {
		return nil, err
	}
	limit := runBytes * max(len(s.results.Runs), 1000)
	if p.Catalogue, err = s.catalogue(ctx, drawings, inputs, limit-b.Len(), jobs); err != nil {
		return nil, err
	}
	if err := write(); err != nil {
		return nil, err
	}
	filed := keep(drawings, func(d *drawing) bool { return d.filed })
	fits := fitting(filed, min(limit-b.Len(), pageFigures))
	for _, d := range filed {
		if in := &sections[1+slices.Index(s.variants, d.variant)]; fits[d] {
			in.Figures = append(in.Figures, d.shown(d.svg))
		} else {
			in.LeftOut++
		}
	}
	err = write()
	return b.Bytes(), err
}

// fitting chooses the figures for the page, by precedence. Those of the whole study always fit.
func fitting(drawings []*drawing, room int) map[*drawing]bool {
	const markup = 400 // around a figure, with its caption
	fits := map[*drawing]bool{}
	for _, d := range slices.SortedStableFunc(slices.Values(drawings), func(a, b *drawing) int { return a.precedence - b.precedence }) {
		room -= len(d.svg) + markup
		fits[d] = room >= 0 || d.variant == nil
	}
	return fits
}

// build names the gcsim that made the results.
func (s *study) build() string {
	version, commit := "gcsim "+s.results.Version, s.results.Commit
	if s.results.Version == "(devel)" {
		version = "a development build of gcsim"
		if commit == "" {
			return version + ", in which Go recorded no commit (go build -buildvcs=true in a checkout does)"
		}
	}
	if commit == "" {
		return version
	}
	return version + ", commit " + commit
}

func (s *study) workloads() []string {
	return distinct(each(s.variants, func(v *variant) string { return v.workload }))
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
		summary += fmt.Sprintf(" Only the first %d workloads have figures.", mostDrawn)
	}
	return summary
}
