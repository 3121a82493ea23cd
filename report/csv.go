package report

import (
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/internal/safecsv"
	"github.com/gcsim-project/gcsim/sim"
)

// CSV writes a row for each run and a column for each parameter and metric.
// Figures are exact, and null is an empty cell.
func CSV(w io.Writer, results *experiment.Results) error {
	used := map[string]string{}
	for _, run := range results.Runs {
		maps.Copy(used, run.Params)
	}
	params, metrics := slices.Sorted(maps.Keys(used)), metricNames(results)
	row := []string{"workload", "collector", "heap", "heap_bytes", "seed", "status", "unsound", "hints", "flipped_hints", "ignored_hints", "costs"}
	for _, name := range params {
		row = append(row, "param."+name)
	}
	out := safecsv.NewWriter(w)
	out.Row(append(append(row, metrics...), "from", "cores", "notes", "detail")...)
	for _, run := range results.Runs {
		row = append(row[:0], run.Workload, run.Collector, run.Heap, sim.Whole(run.HeapBytes).String(), sim.Whole(run.Seed).String(),
			string(run.Status), strconv.FormatBool(run.Unsound), run.Hints, sim.Fraction(run.Flipped).String(), strings.Join(run.Ignored, ","), run.Costs)
		for _, name := range params {
			row = append(row, run.Params[name])
		}
		for _, name := range metrics {
			text := ""
			if value := run.Metrics[name]; !value.IsNull() {
				text = value.String()
			}
			row = append(row, text)
		}
		cores := ""
		if run.Cores > 0 {
			cores = strconv.Itoa(run.Cores)
		}
		out.Row(append(row, run.From, cores, strings.Join(run.Notes, "; "), run.Detail)...)
	}
	return out.Flush()
}

// metricNames lists the declared metrics in their order, then any others that a run has.
func metricNames(results *experiment.Results) []string {
	others := sim.Metrics{}
	for _, run := range results.Runs {
		maps.Copy(others, run.Metrics)
	}
	var names []string
	for _, metric := range sim.AllMetrics() {
		names = append(names, metric.Name)
		delete(others, metric.Name)
	}
	return append(names, slices.Sorted(maps.Keys(others))...)
}
