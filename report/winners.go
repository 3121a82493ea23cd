package report

import (
	"math"
	"slices"
)

// noPause stands for the infinite lead of a collector that never stops the program.
const noPause = "never pauses"

// winnersTable names the winner of each contest, and of CPU time, in each setting.
func winnersTable(title string, settings []*setting) table {
	t := table{name: "winners", title: title + ", with their lead over the next best", columns: []column{{title: "workload"}, heapColumn}}
	measures := contests
	if !slices.ContainsFunc(settings, (*setting).lacksKinds) { // which have no CPU time either
		measures = append(slices.Clone(contests), cpuTime)
	}
	for _, m := range measures {
		t.columns = append(t.columns, column{title: m.title, prose: true})
	}
	for _, at := range keep(settings, func(at *setting) bool { return len(at.ranked()) > 1 }) {
		row := []entry{{text: at.variant.brief}, at.heapEntry()}
		for _, m := range measures {
			row = append(row, at.rank(m).entry())
		}
		t.rows = append(t.rows, row)
	}
	return t
}

func (r ranking) entry() entry {
	switch {
	case r.cells == nil:
		return entry{text: "not ranked"}
	case r.winner() == nil:
		return entry{text: "tie: " + r.leaderNames(), ranking: &r}
	}
	e := r.winner().collector.entry()
	e.spread, e.flips, e.ranking = r.cells[0].leadWords(r.cells[1], r.by), r.flips(), &r
	return e
}

func (c *cell) leadWords(behind *cell, m measure) string {
	switch lead := c.leadOver(behind, m); {
	case math.IsInf(lead, 0):
		return noPause
	case c.narrowOver(behind, m):
		return factor(lead) + ", narrow"
	default:
		return factor(lead)
	}
}

// duels are a ranking pair by pair, from which the page finds the winner among any of its collectors.
type duels struct {
	Order []string `json:"order"` // best first
	// Leads has, for each in order, its lead over each that follows: empty for a tie, and with a leading † if it flips.
	Leads [][]string `json:"leads"`
}

func (r ranking) duels() duels {
	cells := r.cells[:min(len(r.cells), mostSeries)]
	d := duels{Order: each(cells, func(c *cell) string { return c.collector.id() })}
	for i, c := range cells {
		tied := r.tiedWith(i)
		d.Leads = append(d.Leads, each(cells[i+1:], func(behind *cell) string {
			switch {
			case slices.Contains(tied, behind):
				return ""
			case c.flipsTo(behind, r.by):
				return "†" + c.leadWords(behind, r.by)
			}
			return c.leadWords(behind, r.by)
		}))
	}
	return d
}
