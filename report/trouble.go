package report

// This file says what keeps a cell from being ranked.

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/internal/lazy"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

// finished demands every seed: a mean of the seeds that survived would flatter the collector.
func (c *cell) finished() bool { return !slices.ContainsFunc(c.runs, stopped) }

func stopped(run *experiment.Run) bool { return run.Status != sim.OK }

func (c *cell) ranked() bool { return !c.collector.baseline && c.comparable() }

func (c *cell) comparable() bool {
	word, _ := c.trouble()
	return word == ""
}

// sound is whether the cell's figures are true of its whole setting, even if too idle to be ranked.
func (c *cell) sound() bool {
	return len(c.runs) == len(c.setting.bytes) && !slices.ContainsFunc(c.runs, func(r *experiment.Run) bool { return stopped(r) || r.Unsound })
}

// trouble gives a word for what keeps the cell out of comparisons, if anything does, and the reason in full.
func (c *cell) trouble() (word, reason string) {
	bad := keep(c.runs, stopped)
	if len(bad) > 0 {
		word, reason = string(bad[0].Status), inHumanUnits(bad[0].Detail)
	} else if bad = keep(c.runs, func(r *experiment.Run) bool { return r.Unsound }); len(bad) > 0 {
		word, reason = "unsound", cmp.Or(bad[0].Detail, "a keystone's claim was false")
	} else if bad = keep(c.runs, c.idle); len(bad) > 0 {
		word, reason = c.setting.variant.idleness(bad[0])
	}
	switch seeds := len(c.setting.bytes); {
	case len(bad) > 0 && seeds > 1:
		return word, fmt.Sprintf("on %d of %d seeds, first on seed %d: %s", len(bad), seeds, bad[0].Seed, cmp.Or(reason, word))
	case len(bad) == 0 && len(c.runs) < seeds:
		return "incomplete", fmt.Sprintf("it has only %d of the %d seeds", len(c.runs), seeds)
	}
	return word, reason
}

var exactSize = lazy.Regexp(`\b\d+ bytes\b|heap of \d+$`)

// inHumanUnits rounds the sizes in a run's detail, which results keep exact.
func inHumanUnits(detail string) string {
	return exactSize().ReplaceAllStringFunc(detail, func(size string) string {
		start := strings.IndexAny(size, "0123456789")
		n, err := strconv.ParseInt(strings.TrimSuffix(size[start:], " bytes"), 10, 64)
		if err != nil {
			return size
		}
		return size[:start] + object.Bytes(n).String()
	})
}

// troubleTable lists every cell that is not ranked, with those that stopped first.
func (s *study) troubleTable() table {
	t := table{name: "failed-runs", title: "Runs that failed or are not ranked", columns: []column{
		{title: "collector"}, {title: "workload"}, heapColumn, {title: "status"}, {title: "reason", prose: true},
	}}
	for _, finished := range []bool{false, true} {
		for _, at := range s.settings {
			for _, c := range at.cells {
				if word, reason := c.trouble(); word != "" && c.finished() == finished {
					t.rows = append(t.rows, []entry{c.collector.entry(), {text: at.variant.brief}, at.heapEntry(), {text: word, bad: true}, {text: reason}})
				}
			}
		}
	}
	return t
}
