package logfit

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/internal/texttable"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/workload"
)

// A Range is a prediction from a fitted scenario, with the least and the most that its log leaves plausible.
type Range struct {
	Trace     string       `json:"trace"`
	Collector string       `json:"collector"`
	Heap      object.Bytes `json:"heap_bytes"`
	// Statuses are those of the runs at a pessimism of -1, 0 and 1.
	Statuses [3]sim.Status `json:"statuses"`
	// Figures covers the runs that finished.
	Figures map[string]Spread `json:"figures"`
}

// A Spread is one metric's range. Likely is null if that run did not finish.
type Spread struct {
	Least  sim.Value `json:"least"`
	Likely sim.Value `json:"likely"`
	Most   sim.Value `json:"most"`
}

var ranged = []struct{ metric, label string }{
	{"young_collections", "young"}, {"full_collections", "full"}, {"concurrent_cycles", "cycles"}, {"pause_total_ns", "total pause"}, {"pause_max_ns", "longest"},
}

// Ends returns a recipe at the two ends of its doubt, or nil if it has none: it is not of a fitted scenario, or the user has chosen.
func Ends(r experiment.Recipe) (ends []experiment.Recipe) {
	s := r.Workload.Scenario
	if _, chosen := r.Params[Pessimism]; chosen || s == nil || !slices.ContainsFunc(s.Params, func(p workload.Param) bool { return p.Name == Pessimism }) {
		return nil
	}
	for _, value := range []string{"-1", "1"} {
		end := r
		end.Params = map[string]string{Pessimism: value}
		maps.Copy(end.Params, r.Params)
		ends = append(ends, end)
	}
	return ends
}

// Ranges makes again, at both ends of their doubt and in heaps of the same bytes, those of a grid's
// runs that are of a fitted scenario's first seed.
func Ranges(ctx context.Context, runner *experiment.Runner, g *experiment.Grid, runs []experiment.Run) (ranges []Range, err error) {
	first := *g
	first.Seeds = 1
	for _, recipe := range first.Recipes() {
		ends, label := Ends(recipe), recipe.Subject().Label()
		own := slices.DeleteFunc(slices.Clone(runs), func(r experiment.Run) bool { return r.Subject.Label() != label || r.Ignored != nil })
		if ends == nil || len(own) == 0 {
			continue
		}
		var again [2][]experiment.Run
		err := runner.Each(ctx, len(ends), func(ctx context.Context, i int) error {
			b := runner.NewBench(g, ends[i])
			defer b.Close()
			again[i] = make([]experiment.Run, len(own))
			return runner.Each(ctx, len(own), func(ctx context.Context, j int) error {
				spec, err := g.Registry.Parse(own[j].Collector)
				if err == nil {
					again[i][j], err = b.Run(ctx, spec, own[j].HeapBytes, 0)
				}
				return err
			})
		})
		if err != nil {
			return nil, err
		}
		for j, run := range own {
			ranges = append(ranges, newRange(again[0][j], run, again[1][j]))
		}
	}
	return ranges, nil
}

func newRange(low, likely, high experiment.Run) Range {
	r := Range{likely.Subject.Label(), likely.Collector, likely.HeapBytes, [...]sim.Status{low.Status, likely.Status, high.Status}, map[string]Spread{}}
	for _, m := range ranged {
		var values []int64
		for _, run := range []experiment.Run{low, likely, high} {
			if run.Status == sim.OK {
				values = append(values, run.Metrics[m.metric].Int())
			}
		}
		var s Spread
		if values != nil {
			s.Least, s.Most = sim.Whole(slices.Min(values)), sim.Whole(slices.Max(values))
		}
		if likely.Status == sim.OK {
			s.Likely = likely.Metrics[m.metric]
		}
		r.Figures[m.metric] = s
	}
	return r
}

// RangesText gives ranges as tables for people, one for each trace.
func RangesText(ranges []Range) (text string) {
	for len(ranges) > 0 {
		n := slices.IndexFunc(append(slices.Clip(ranges), Range{}), func(r Range) bool { return r.Trace != ranges[0].Trace })
		text += "\n" + rangeTable(ranges[:n])
		ranges = ranges[n:]
	}
	return text
}

func rangeTable(ranges []Range) string {
	titles, notes := []string{"collector", ">heap"}, ""
	var columns []sim.Metric
	for _, m := range ranged {
		if slices.ContainsFunc(ranges, func(r Range) bool { return r.Figures[m.metric].Most.Int() > 0 }) {
			metric, _ := sim.LookupMetric(m.metric)
			titles, columns = append(titles, ">"+m.label), append(columns, metric)
		}
	}
	table := texttable.New(titles...)
	for _, r := range ranges {
		likely, spread := []string{r.Collector, r.Heap.String()}, []string{"", "range"}
		for _, m := range columns {
			s := r.Figures[m.Name]
			likely, spread = append(likely, m.Unit.Format(s.Likely)), append(spread, m.Unit.Format(s.Least))
			if most := m.Unit.Format(s.Most); most != spread[len(spread)-1] {
				spread[len(spread)-1] += " to " + most
			}
		}
		table.Add(likely...)
		table.Add(spread...)
		if i := slices.IndexFunc(r.Statuses[:], func(s sim.Status) bool { return s != sim.OK }); i >= 0 {
			when := [...]string{"even at best", "at the best guess", "at worst"}[i]
			notes += texttable.Wrap(fmt.Sprintf("- %s in %s does not finish %s (%s).", r.Collector, r.Heap, when, r.Statuses[i]), "  ")
		}
	}
	return texttable.Wrap("Predictions for "+ranges[0].Trace+", with the range that its log leaves open", "  ") + table.String() + notes
}
