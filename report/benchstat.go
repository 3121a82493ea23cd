package report

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/internal/texttable"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

// Benchstat writes the Go benchmark format: a line for each run, so that seeds
// are benchstat's samples. Elapsed time is ns/op, and each metric but the work
// counters is a unit. A run that stopped early or is unsound is only a comment.
func Benchstat(w io.Writer, results *experiment.Results) error {
	out := bufio.NewWriter(w)
	s := newStudy(results)
	// With one seed, benchstat must be told that it needs no more samples.
	assume := " assume=exact"
	if seeded(s.settings) {
		assume = " assume=nothing"
	}
	better := map[sim.Direction]string{sim.Lower: " better=lower", sim.Higher: " better=higher"}
	fmt.Fprintf(out, "Unit ns/op%s\n", assume)
	var names []string
	for _, name := range metricNames(results) {
		metric, ok := sim.LookupMetric(name)
		if i := slices.IndexFunc(s.metrics, func(m sim.Metric) bool { return m.Name == name }); i >= 0 {
			metric, ok = s.metrics[i], true
		}
		if ok && metric.Group != "counters" {
			names = append(names, name)
			fmt.Fprintf(out, "Unit %s%s%s\n", benchmarkUnit(name), better[metric.Better], assume)
		}
	}
	// Runs that were measured in different ways are no samples of one benchmark.
	mixed := slices.ContainsFunc(s.variants, func(v *variant) bool { return v.mixed })
	for _, run := range results.Runs {
		name := benchmarkName(&run, len(results.Costs) > 1, mixed)
		if stopped(&run) || run.Unsound {
			status := string(run.Status)
			if !stopped(&run) {
				status = "unsound"
			}
			fmt.Fprintf(out, "# %s seed %d is left out, %s\n", name, run.Seed, texttable.Clean(status))
			continue
		}
		fmt.Fprintf(out, "Benchmark%s 1 %d ns/op", name, run.Metrics[elapsed.Name].Int())
		for _, metric := range names {
			value, has := run.Metrics[metric]
			if has && value.IsNull() && strings.HasPrefix(metric, "pause_") {
				value = sim.Whole(0) // or benchstat would drop the collector that has no pause
			}
			if !value.IsNull() {
				fmt.Fprintf(out, " %s %s", benchmarkValue(metric, value), benchmarkUnit(metric))
			}
		}
		fmt.Fprintln(out)
	}
	return out.Flush()
}

// benchmarkName ends with the heap, as a name that ends in -8 would be read as a count of processors.
func benchmarkName(run *experiment.Run, withCosts, withConditions bool) string {
	name := "Run"
	add := func(key, value string) {
		if value != "" {
			name += "/" + benchmarkWord(key) + "=" + benchmarkWord(value)
		}
	}
	add("workload", run.Workload)
	for _, key := range slices.Sorted(maps.Keys(run.Params)) {
		add("param."+key, run.Params[key])
	}
	add("hints", run.Hints)
	if run.Flipped != 0 {
		add("flipped", sim.Fraction(run.Flipped).String())
	}
	add("ignore", strings.Join(run.Ignored, "+"))
	if withCosts {
		add("costs", run.Costs)
	}
	if withConditions {
		add("from", run.From)
		add("cores", fmt.Sprint(run.Cores))
	}
	add("collector", run.Collector)
	add("heap", run.Heap)
	return name
}

// benchmarkUnit writes pause_max_ns as pause_max-sec, the form in which benchstat shows a time.
// It would convert -ns itself, but for a value of 0, which would then get a table of its own.
func benchmarkUnit(metric string) string {
	if name, isTime := strings.CutSuffix(metric, "_ns"); isTime {
		metric = name + "-sec"
	}
	return benchmarkWord(metric)
}

func benchmarkValue(metric string, value sim.Value) string {
	if strings.HasSuffix(metric, "_ns") {
		return strconv.FormatFloat(value.Float()/float64(object.Second), 'f', -1, 64)
	}
	return value.String()
}

// benchmarkWord escapes blanks and slashes, which part the fields and the name.
func benchmarkWord(text string) string { return url.PathEscape(text) }
