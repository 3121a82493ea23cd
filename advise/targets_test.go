package advise_test

import (
	"slices"
	"testing"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

// hinted lists the stock scenarios that have adjectives, with settings that make them small.
var hinted = []struct {
	name  string
	small []string
}{
	{"tardy", []string{"trees=4", "jobs=1000"}},
	{"immortal", []string{"trees=4", "jobs=1000"}},
	{"timely", []string{"requests=300"}},
	{"config", []string{"reloads=1", "traffic=16MiB"}},
	{"document", []string{"paragraphs=200", "edits=1500"}},
	{"pantheon", []string{"gods=16", "days=1500"}},
	{"handles", []string{"files=300"}},
	{"philosophers", []string{"meals=100"}},
}

// recovery strips a scenario's hints, and returns for each collector the share
// of their gain in GC time that the advice wins back. Where they gain under 5%, the least that advise proposes, it has no entry.
func recovery(t testing.TB, g experiment.Grid) map[string]float64 {
	written := run(t, g).Runs
	g.Heaps, g.Ignores = []experiment.Heap{{Bytes: written[0].HeapBytes}}, []object.Hints{object.AllHints}
	a := adviceFor(t, g)
	shares := map[string]float64{}
	for i, advised := range replay(t, g, a).Runs {
		bare := float64(a.Before[i].GC)
		gain := bare - written[i].Metrics["gc_total_ns"].Float()
		switch {
		case advised.Status != sim.OK:
			shares[advised.Collector] = 0
		case a.Before[i].Status != sim.OK:
			shares[advised.Collector] = 1
		case gain >= bare/20:
			shares[advised.Collector] = (bare - advised.Metrics["gc_total_ns"].Float()) / gain
		}
	}
	return shares
}

func TestAdviceRecoversTheGainOfStrippedHints(t *testing.T) {
	for _, s := range hinted {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			shares := recovery(t, gridOf(stock(t, s.name), s.small...))
			if len(shares) == 0 {
				t.Error("the written hints gain nothing at this scale")
			}
			for collector, share := range shares {
				if share < 0.9 {
					t.Errorf("under %s, the advice recovers %.0f%%", collector, 100*share)
				}
			}
		})
	}
}

// At the stock prices, keystones save too little to be proposed.
func TestKeystonesAreProposedWhereTheTestsThatTheySaveAreDear(t *testing.T) {
	g := gridOf(stock(t, "keystone"), "count=300", "jobs=1000")
	g.Ignores, g.Costs = []object.Hints{object.AllHints}, sim.DefaultProfile()
	g.Costs.Costs[heap.VisitedTests].Time *= 20
	if got := proposed(adviceFor(t, g)); !slices.Contains(got, "+keystone Record") {
		t.Error(got)
	}
}

func TestOnlyWhatNeverDiesIsProposedAsImmortal(t *testing.T) {
	g := gridOf(stock(t, "pantheon"), "gods=16", "days=1500")
	g.Ignores = []object.Hints{object.AllHints}
	if got := proposed(adviceFor(t, g)); !slices.Contains(got, "+immortal Stone") || slices.Contains(got, "+immortal Titan") {
		t.Error(got)
	}
}

func BenchmarkRecovery(b *testing.B) {
	for _, s := range hinted {
		b.Run(s.name, func(b *testing.B) {
			for b.Loop() {
				for collector, share := range recovery(b, gridOf(stock(b, s.name))) {
					b.ReportMetric(100*share, "%recovered-"+collector)
				}
			}
		})
	}
}

// pauseCuts returns the share of all pauses that the advice saves, under marksweep and copying.
func pauseCuts(t testing.TB, g experiment.Grid) map[string]float64 {
	g.Collectors = g.Collectors[:2]
	a, cuts := adviceFor(t, g), map[string]float64{}
	for i, advised := range replay(t, g, a).Runs {
		cuts[advised.Collector] = 1 - advised.Metrics["pause_total_ns"].Float()/float64(a.Before[i].PauseTotal)
	}
	return cuts
}

func TestAdviceCutsPausesByAQuarter(t *testing.T) {
	for collector, cut := range pauseCuts(t, gridOf(stock(t, "server"), "requests=800", "startup=1MiB", "users=100", "entries=100")) {
		if !(cut >= 0.25) {
			t.Errorf("under %s, pauses fall by %.0f%%", collector, 100*cut)
		}
	}
}

func BenchmarkPauseCuts(b *testing.B) {
	for b.Loop() {
		for collector, cut := range pauseCuts(b, gridOf(stock(b, "server"))) {
			b.ReportMetric(100*cut, "%cut-"+collector)
		}
	}
}
