package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/internal/launch"
	"github.com/gcsim-project/gcsim/internal/study"
	"github.com/gcsim-project/gcsim/internal/texttable"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/report"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace"
)

// realFlags writes a setting as the study's runtime takes it, or gives "" if there is none that does.
func realFlags(s *study.Study, collector string, heap object.Bytes) string {
	spec, err := s.Registry.Parse(collector)
	if err != nil {
		return ""
	}
	return launch.Flags(s.Runtime, spec, heap)
}

// A contest is the runs of one trace and heap that the real runtime could make, by collector, over all seeds.
type contest struct {
	title    string
	entrants []*entrant
}

type entrant struct {
	collector, flags string
	runs             []experiment.Run
}

func (e *entrant) sum(m sim.Metric) (total float64) {
	for _, r := range e.runs {
		total += r.Metrics[m.Name].Float()
	}
	return total
}

func contests(s *study.Study, runs []experiment.Run) (all []*contest) {
	byTitle := map[string]*contest{}
	for _, r := range runs {
		heap := r.HeapBytes
		if s.Runtime == trace.Go && (len(s.Heaps) == 0 || s.Against != nil && heap == s.Against.Settings().Heap) {
			heap = 0 // it was chosen to be no limit
		}
		flags := realFlags(s, r.Collector, heap)
		if flags == "" || r.Ignored != nil {
			continue
		}
		subject := r.Subject
		subject.Seed = 0
		title := strings.TrimSuffix(subject.Label(), ", seed 0")
		if len(s.Heaps) > 0 {
			title += ", heap " + r.Heap
		}
		if byTitle[title] == nil {
			byTitle[title] = &contest{title: title}
			all = append(all, byTitle[title])
		}
		c := byTitle[title]
		i := slices.IndexFunc(c.entrants, func(e *entrant) bool { return e.collector == r.Collector })
		if i < 0 {
			i, c.entrants = len(c.entrants), append(c.entrants, &entrant{collector: r.Collector})
		}
		if e := c.entrants[i]; e.runs == nil || heap > e.runs[0].HeapBytes { // a multiple of the live bytes differs by seed
			e.flags, e.runs = flags, slices.Insert(e.runs, 0, r)
		} else {
			e.runs = append(e.runs, r)
		}
	}
	for _, c := range all {
		c.entrants = slices.DeleteFunc(c.entrants, func(e *entrant) bool {
			return slices.ContainsFunc(e.runs, func(r experiment.Run) bool { return r.Status != sim.OK || r.Unsound })
		})
	}
	return slices.DeleteFunc(all, func(c *contest) bool { return len(c.entrants) == 0 })
}

// winner words who has the least of a metric, and who is within gcsim's error of that.
func (c *contest) winner(aim, metric string) string {
	m, _ := sim.LookupMetric(metric)
	best := slices.MinFunc(c.entrants, func(a, b *entrant) int { return cmp.Compare(a.sum(m), b.sum(m)) })
	reach := 0.0 // a tie takes in all that lie within it, as in the findings
	for _, e := range c.entrants {
		if e.sum(m) <= best.sum(m)*report.Margin(m, best.collector, e.collector) {
			reach = max(reach, e.sum(m))
		}
	}
	var ties []string
	for _, e := range c.entrants {
		if e != best && e.sum(m) <= reach {
			ties = append(ties, e.collector)
		}
	}
	if ties != nil {
		aim += ", in a tie with " + strings.Join(ties, ", ")
	}
	return texttable.Wrap("- "+aim+":", "  ") + "    " + best.flags + "\n"
}

// printRealFlags prints the winners among the runtime's own collectors, for each trace and heap.
func (a *app) printRealFlags(s *study.Study, runs []experiment.Run) {
	for _, c := range contests(s, runs) {
		fmt.Fprint(a.stdout, "\n", texttable.Wrap("Real flags for "+c.title, "  "))
		if len(c.entrants) == 1 {
			fmt.Fprintf(a.stdout, "    %s\n", c.entrants[0].flags)
		} else {
			fmt.Fprint(a.stdout, c.winner("Fastest", "total_ns"), c.winner("Shortest pauses", "pause_max_ns"))
		}
	}
}
