package report

import (
	"cmp"
	"slices"

	"github.com/gcsim-project/gcsim/sim"
)

// A table is laid out once, then written for a terminal, the page or LaTeX.
type table struct {
	name    string // of its file, when a reader saves it
	title   string
	columns []column
	rows    [][]entry
	notes   []string
	// cards makes each row a card on a narrow screen, where each entry needs its column's title.
	cards bool
}

type column struct {
	title, help string
	numeric     bool
	// extra columns are left out where room is short: in a terminal and in LaTeX.
	extra bool
	// prose may take several lines.
	prose bool
	// unit is that of the entries' values.
	unit string
	// collector is set if the column is one collector's, and ranking if it has a winner to find.
	collector *collector
	ranking   *ranking
}

type entry struct {
	text, spread string
	// value and margin are the figure and its interval, unrounded. A numeric column sorts by value.
	value, margin float64
	valued        bool
	best, bad     bool
	// flips marks a winner that rests on assumed prices.
	flips     bool
	collector *collector
	// ranking is set if the entry names its winner.
	ranking *ranking
}

var heapColumn = column{title: "heap", numeric: true}

func (m measure) column() column {
	return column{title: m.title, help: m.Name + ": " + m.Help, numeric: true, unit: map[sim.Unit]string{sim.Nanos: "ns", sim.Bytes: "bytes"}[m.Unit]}
}

func figure(unit sim.Unit, e estimate) entry {
	return entry{text: e.format(unit), spread: e.spread(), value: e.mean, margin: e.margin, valued: e.seeds > 0}
}

func exactly[T ~int | ~int64 | ~float64](unit sim.Unit, n T) entry {
	return figure(unit, estimate{mean: float64(n), seeds: 1})
}

// ratioEntry shows a figure over the best, if there is one.
func ratioEntry(e estimate) entry {
	if e.seeds == 0 {
		return entry{text: "-"}
	}
	return entry{text: factor(e.mean), value: e.mean, valued: true}
}

func (c *collector) entry() entry { return entry{text: c.name, collector: c} }

// heapEntry sorts by what it shows: the multiple, or else the bytes.
func (at *setting) heapEntry() entry {
	return entry{text: at.heapLabel(), value: cmp.Or(at.asked().Multiple, float64(at.heapBytes())), valued: true}
}

// flipping reports whether some winner in the table rests on assumed prices.
func (t table) flipping() bool {
	return slices.ContainsFunc(t.rows, func(row []entry) bool { return slices.ContainsFunc(row, func(e entry) bool { return e.flips }) })
}

// narrow returns the table without its extra columns.
func (t table) narrow() table {
	out := table{name: t.name, title: t.title, cards: t.cards, notes: t.notes, rows: make([][]entry, len(t.rows))}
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
