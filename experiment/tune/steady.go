package tune

import (
	"slices"
	"strings"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace"
)

// A run that ends before its collector has had to catch up looks better than
// the program would if it went on. These bounds tell such a run.
const (
	// turnovers is how many times over a run must make the most garbage that it
	// holds. So a collector that waits for a full heap has collected twice at least.
	turnovers = 3
	// Garbage that piles up will need a wider collection one day. A total may
	// overlook that if it is this many runs away, but a worst case never may.
	farOff = 20
	// A pile of less than one part in this many of the garbage is noise.
	noise = 1000
)

// shortfall is 0 for a run that shows its steady state, and otherwise more the further it is from that.
func (g Goal) shortfall(r *experiment.Run) (by float64, why string) {
	t := r.Turnover
	room := r.HeapBytes - object.Bytes(r.Metrics["live_bytes_max"].Int())
	switch held := float64(t.Held) / float64(max(t.Made, 1)); {
	case g.whole:
	case t.Freed == 0:
		return 2 + held, "it ends before any garbage is freed"
	case held > 1.0/turnovers:
		return 1 + held, "it collects too few times"
	case t.Piled <= t.Made/noise || r.Metrics["full_collections"].Int()+r.Metrics["concurrent_cycles"].Int() >= turnovers:
	case t.Piled > room/farOff || slices.ContainsFunc(g.metrics(), isWorstCase):
		return 1, "garbage is still piling up for a wider collection"
	}
	return 0, ""
}

// isWholeRun reports whether a trace is of a real program from its start. That has no steady state to miss: it ends where the program did.
func isWholeRun(t *trace.Trace) bool { return t.Runtime != "" && t.From == "" && t.SnapshotEvents == 0 }

// isWorstCase reports that one rare collection could decide a metric.
func isWorstCase(m sim.Metric) bool {
	return strings.HasPrefix(m.Name, "mmu_") || strings.HasSuffix(m.Name, "max_ns") || strings.HasSuffix(m.Name, "p99_ns") || strings.HasSuffix(m.Name, "_max")
}
