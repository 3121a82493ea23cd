package report

import "github.com/gcsim-project/gcsim/sim"

// A table is laid out once, then written for a terminal, the page or LaTeX.
type table struct {
	title   string
	columns []column
	rows    [][]entry
	notes   []string
}

type column struct {
	title, help string
	numeric     bool
	// extra columns are left out where room is short: in a terminal and in LaTeX.
	extra bool
}

type entry struct {
	text, spread string
	order        float64 // what a numeric column sorts by
	ordered      bool
	best, bad    bool
	collector    *collector
}

func figure(unit sim.Unit, e estimate) entry {
	return entry{text: e.format(unit), spread: e.spread(), order: e.mean, ordered: e.seeds > 0}
}

func exactly[T ~int | ~int64 | ~float64](unit sim.Unit, n T) entry {
	return figure(unit, estimate{mean: float64(n), seeds: 1})
}

func (c *collector) entry() entry { return entry{text: c.name, collector: c} }

func (at *setting) heapEntry() entry {
	return entry{text: at.heapLabel(), order: float64(at.heapBytes()), ordered: true}
}

// narrow returns the table without its extra columns.
func (t table) narrow() table {
	out := table{title: t.title, notes: t.notes, rows: make([][]entry, len(t.rows))}
	for i, col := range t.columns {
		if !col.extra {
			out.columns = append(out.columns, col)
			for r, row := range t.rows {
				out.rows[r] = append(out.rows[r], row[i])
			}
		}
	}
	return out
}
