package experiment

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

// ParseShare reads a ratio, 0 or more, as a number (0.05) or a percentage (5%).
func ParseShare(text string) (float64, error) {
	number, percent := strings.CutSuffix(strings.TrimSpace(text), "%")
	f, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if err != nil || !(f >= 0) || math.IsInf(f, 0) {
		return 0, fmt.Errorf("%.40q is not a share (write 5%% or 0.05)", text)
	}
	if percent {
		// Dividing alone would make 0.7% differ from 0.007 in the last bit.
		f, _ = strconv.ParseFloat(strconv.FormatFloat(f/100, 'g', 12, 64), 64)
	}
	return f, nil
}

// ParseFigure reads a value of a metric, with its unit: 5ms, 64MiB, 90%. A bare
// number is in the unit that ends the metric's name, as in results.
func ParseFigure(m sim.Metric, text string) (sim.Value, error) {
	n, err := object.ParseCount(text)
	switch {
	case m.Unit == sim.Ratio:
		f, err := ParseShare(text)
		if err == nil && f > 1 && m.Better == sim.Higher {
			err = fmt.Errorf("%s lies between 0 and 1: write 0.9 or 90%%", m.Name)
		}
		return sim.Fraction(f), err
	case err == nil || m.Unit == sim.Count:
		return sim.Whole(n), err
	case m.Unit == sim.Bytes:
		b, err := object.ParseBytes(text)
		return sim.Whole(b), err
	}
	t, err := object.ParseNanos(text)
	return sim.Whole(t), err
}

// heapBytes may be limited or sought like a metric, though a run is given it.
var heapBytes = sim.Metric{Name: "heap_bytes", Group: "freed", Unit: sim.Bytes, Better: sim.Lower, Help: "the heap's limit"}

// FindMetric finds a metric, or heap_bytes, by a name that a user typed.
func FindMetric(name string) (sim.Metric, error) {
	name = strings.TrimSpace(name)
	if m, ok := sim.LookupMetric(name); ok { // a scope's name keeps its letter case
		return m, nil
	}
	var names []string
	for _, m := range append(sim.AllMetrics(), heapBytes) {
		if names = append(names, m.Name); strings.EqualFold(m.Name, name) {
			return m, nil
		}
	}
	if scope, ok := strings.CutPrefix(name, "scope."); ok {
		scope, _, _ = strings.Cut(scope, ".p")
		names = []string{"scope." + scope + ".p50_ns", "scope." + scope + ".p99_ns", "scope." + scope + ".max_ns"}
	}
	return sim.Metric{}, input.Unknown("metric", name, names)
}

// Figure returns the run's value of a metric that FindMetric gave.
func (r *Run) Figure(m sim.Metric) sim.Value {
	if m == heapBytes {
		return sim.Whole(r.HeapBytes)
	}
	return r.Metrics[m.Name]
}

// IsScope reports that a metric is the latency of a scope, which only some runs have.
func IsScope(metric string) bool { return strings.HasPrefix(metric, "scope.") }

// CheckScope refuses the metric of a scope that the runs finished without entering.
func CheckScope(m sim.Metric, runs []Run) error {
	known := map[string]bool{}
	for _, r := range runs {
		if !IsScope(m.Name) || !r.Metrics[m.Name].IsNull() {
			return nil
		}
		for name := range r.Metrics {
			if IsScope(name) {
				known[name] = true
			}
		}
	}
	if !slices.ContainsFunc(runs, func(r Run) bool { return r.Status == sim.OK }) {
		return nil
	}
	return fmt.Errorf("no run enters that scope: %w", input.Unknown("metric", m.Name, slices.Sorted(maps.Keys(known))))
}
