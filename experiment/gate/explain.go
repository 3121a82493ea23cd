package gate

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

// explain names the phase whose time moved most, and the counts of its work.
func explain(before, now *experiment.Run) string {
	delta := func(metric string) int64 { return now.Metrics[metric].Int() - before.Metrics[metric].Int() }
	phase, most := "", 0.0
	for _, p := range sim.Phases() {
		if d := math.Abs(float64(delta("phase." + p + "_ns"))); d > most {
			phase, most = p, d
		}
	}
	var parts []string
	if phase != "" {
		var counts []string
		for _, w := range machine.Counters() {
			if name := "work." + w.Name; w.Phase == phase && delta(name) != 0 {
				counts = append(counts, fmt.Sprintf("%s %d -> %d", name, before.Metrics[name].Int(), now.Metrics[name].Int()))
			}
		}
		if counts == nil {
			counts = []string{"the same work, at another cost"}
		}
		parts = append(parts, fmt.Sprintf("GC time %s; the phase %q moved most, %s: %s",
			signed(delta("gc_total_ns")), phase, signed(delta("phase."+phase+"_ns")), strings.Join(counts, ", ")))
	}
	if d := delta("mutator_ns"); d != 0 {
		parts = append(parts, "the program's own time "+signed(d))
	}
	return strings.Join(parts, "; ")
}

func signed(nanos int64) string {
	if nanos < 0 {
		return object.Nanos(nanos).String()
	}
	return "+" + object.Nanos(nanos).String()
}

// changes says what differs from the baseline besides the figures.
func (c *comparison) changes() []string {
	base, now := c.base, c.now
	changed, cores := map[string]bool{}, map[string]bool{}
	for run, before := range c.partners {
		if c.changed(run) {
			changed[run.Workload] = true
		}
		if before.Cores != 0 && run.Cores != 0 && before.Cores != run.Cores {
			cores[fmt.Sprintf("%d -> %d", before.Cores, run.Cores)] = true
		}
	}
	var notes []string
	if base.Version != now.Version {
		notes = append(notes, fmt.Sprintf("gcsim's version changed, from %s to %s.", base.Version, now.Version))
	}
	if names := changedCosts(base.Costs, now.Costs); names != nil {
		notes = append(notes, fmt.Sprintf("The cost profile changed: %s.", strings.Join(names, ", ")))
	}
	if len(cores) > 0 {
		notes = append(notes, fmt.Sprintf("The cores changed: %s.", strings.Join(slices.Sorted(maps.Keys(cores)), ", ")))
	}
	switch {
	case len(changed) > 0:
		notes = append(notes, fmt.Sprintf("The workload changed, in content, parameters, seed or hints: %s.", strings.Join(slices.Sorted(maps.Keys(changed)), ", ")))
		if base.Bands == nil {
			notes = append(notes, "This baseline is from an older gcsim, and lacks the runs in nearby heaps that tell a change from where collections "+
				"happen to fall. So single runs were compared. Run --update on the workload as it was, to add them.")
		}
	case notes != nil:
		notes = append(notes, "The workloads are the same.")
	}
	return notes
}

func changedCosts(base, now experiment.Costs) (names []string) {
	for _, name := range slices.Sorted(maps.Keys(now.Prices)) {
		is := now.Prices[name].Nanos
		if was, known := base.Prices[name]; !known {
			names = append(names, name+" is new")
		} else if was.Nanos != is {
			names = append(names, fmt.Sprintf("%s %v -> %v ns", name, was.Nanos, is))
		}
	}
	if was, is := base.PauseThreshold, now.PauseThreshold; was != is {
		names = append(names, fmt.Sprintf("pause_threshold %s -> %s", was, is))
	}
	if was, is := base.Caches, now.Caches; was != is && was[0] != 0 {
		names = append(names, fmt.Sprintf("caches %v -> %v", was, is))
	}
	return names
}
