package report

// The figures in this file show one metric each: those asked for, and a plug-in's counters.

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/report/internal/chart"
	"github.com/gcsim-project/gcsim/sim"
)

// metricsOf lists the declared metrics, then the counters and phases that only
// the results have, as when a plug-in's program wrote them.
func metricsOf(results *experiment.Results) []sim.Metric {
	all := sim.AllMetrics()
	for _, name := range metricNames(results)[len(all):] {
		switch {
		case strings.HasPrefix(name, "work."):
			all = append(all, sim.Metric{Name: name, Group: "counters", Unit: sim.Count, Better: sim.Lower, Help: "a counter of the program that made these results"})
		case strings.HasPrefix(name, "phase.") && strings.HasSuffix(name, "_ns"):
			all = append(all, sim.Metric{Name: name, Group: "phases", Unit: sim.Nanos, Better: sim.Lower, Help: "the part of gc_total_ns in the phase " + phaseName(name)})
		}
	}
	return all
}

func phaseName(metric string) string {
	return strings.TrimSuffix(strings.TrimPrefix(metric, "phase."), "_ns")
}

// plotted returns the metrics that were asked for, then each counter of a plug-in that some run used.
func (s *study) plotted(asked []string) ([]sim.Metric, error) {
	var chosen []sim.Metric
	add := func(m sim.Metric) {
		if !slices.Contains(chosen, m) {
			chosen = append(chosen, m)
		}
	}
	for _, name := range asked {
		m, err := s.findMetric(strings.TrimSpace(name))
		if err != nil {
			return nil, fmt.Errorf("cannot plot: %w", err)
		}
		add(m)
	}
	for _, profile := range s.results.Costs {
		for _, name := range slices.Sorted(maps.Keys(profile.Prices)) {
			used := func(run experiment.Run) bool { return run.Metrics["work."+name].Int() > 0 }
			if profile.Prices[name].PlugIn && slices.ContainsFunc(s.results.Runs, used) {
				m, _ := s.findMetric("work." + name) // a run has it
				add(m)
			}
		}
	}
	return chosen, nil
}

func (s *study) findMetric(name string) (sim.Metric, error) {
	var names []string
	for _, m := range s.metrics {
		if names = append(names, m.Name); strings.EqualFold(m.Name, name) {
			return m, nil
		}
	}
	if !experiment.IsScope(name) {
		return sim.Metric{}, input.Unknown("metric", name, names)
	}
	m, err := experiment.FindMetric(name)
	if err != nil {
		return m, err
	}
	return m, experiment.CheckScope(m, s.results.Runs)
}

// metricPlots declares a figure for each metric. Their names differ in more than letter case.
func metricPlots(metrics []sim.Metric) (plots []plot[*variant]) {
	taken := names{}
	for _, m := range metrics {
		plots = append(plots, plot[*variant]{"metric-" + taken.unique(m.Name), m.Name, oneColumn, metricFigure(measure{m, plainName(m)}), capital(m.Help) + "."})
	}
	return plots
}

// metricFigure draws a line for each collector if there are several heaps, and otherwise a bar.
func metricFigure(m measure) func(*variant) *chart.Figure {
	axis := axisOf(m.Unit, m.title, chart.FromZero)
	read := func(run *experiment.Run) float64 {
		if run.Metrics[m.Name].IsNull() && m.Group != longestPause.Group {
			return math.NaN()
		}
		return m.read(run)
	}
	return func(v *variant) *chart.Figure {
		if f := byHeap(axis, read)(v); f != nil {
			return f
		}
		at := mostTypical(v.settings)
		f := meanBars(at, axis, m)
		f.Subtitle = "heap " + at.heapLabel() + "; " + f.Subtitle
		return f
	}
}
