package report

import (
	"io"
	"slices"
	"strings"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/internal/texttable"
)

const (
	terminalAuditRows = 20
	// A table of manyColumns is wider than texttable can fit. To keep it to about 100
	// characters, a name past longestName gets a line of its own.
	manyColumns = 10
	longestName = len("generational")
)

// Table writes the results for a terminal: for each workload and heap size an
// aligned table in human units, then the hint audit, and last the findings.
func Table(w io.Writer, results *experiment.Results) error {
	s := newStudy(results)
	var blocks []string
	for _, v := range s.variants {
		for _, at := range v.settings {
			blocks = append(blocks, at.overview().text())
			for _, t := range detailTables([]*setting{at}, keep([]*setting{at}, isDetailed)) {
				blocks = append(blocks, t.text())
			}
		}
		if audit := v.auditTable(terminalAuditRows); len(audit.rows) > 0 {
			blocks = append(blocks, audit.text())
		}
		if notes := v.notes(); len(notes) > 0 {
			blocks = append(blocks, bullets("Notes on "+v.workload, notes))
		}
	}
	if means := normalisedTable(s.commonHeap()); len(means.rows) > 0 {
		blocks = append(blocks, means.text())
	}
	for _, t := range s.detailedTrials() {
		blocks = append(blocks, t.table().text())
	}
	blocks = append(blocks, bullets("Findings", s.findings()))
	_, err := io.WriteString(w, strings.Join(blocks, "\n"))
	return err
}

func bullets(title string, items []string) string {
	text := texttable.Wrap(title, "  ")
	for _, item := range items {
		text += texttable.Wrap("- "+item, "  ")
	}
	return text
}

// text lays the table out for a terminal. Intervals go on a line under their
// figures, and a status that has no column of its own goes in the figures' place.
func (t table) text() string {
	if len(t.rows) == 0 {
		return bullets(t.title, t.notes)
	}
	narrow := t.narrow()
	var titles []string
	for _, col := range narrow.columns {
		if col.numeric {
			col.title = ">" + col.title
		}
		titles = append(titles, col.title)
	}
	out := texttable.New(titles...)
	for r, row := range narrow.rows {
		var texts, spreads []string
		for _, e := range row {
			texts, spreads = append(texts, e.text), append(spreads, e.spread)
		}
		if len(texts) >= manyColumns && len(texts[0]) > longestName {
			out.Add(texts[0])
			texts[0] = ""
		}
		status := t.status(r)
		if status.bad && !slices.ContainsFunc(row, func(e entry) bool { return e.valued }) {
			out.Add(texts[0], status.text)
			continue
		}
		out.Add(texts...)
		if strings.Join(spreads, "") != "" {
			out.Add(spreads...)
		}
		if status.bad {
			out.Add("", "("+status.text+")")
		}
	}
	return texttable.Wrap(t.title, "  ") + out.String() + strings.TrimPrefix(bullets("", t.notes), "\n")
}
