package tune

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

// simulate makes a search of 100 trials whose metrics are given, and returns the trials in the order made.
func simulate(s *search, seed uint64, metrics func(*Trial) sim.Metrics) (made []*Trial) {
	seen := map[string]bool{}
	s.budget, s.random = 100, rand.New(rand.NewPCG(seed, 0))
	s.admit = func(p point) *Trial {
		if key := fmt.Sprint(p); !seen[key] {
			seen[key] = true
			return &Trial{Heap: s.heaps[p.heap]}
		}
		return nil
	}
	_ = s.run(func(round []*Trial) error {
		for _, trial := range round {
			trial.Runs = []experiment.Run{{Status: sim.OK, Turnover: steady, HeapBytes: trial.Heap, Metrics: metrics(trial)}}
			s.goal.score(trial)
		}
		made = append(made, round...)
		return nil
	})
	return made
}

// searchOf seeks the highest throughput among thousands of points.
func searchOf(seed uint64, patience int, throughput func(point) float64) (*search, []*Trial) {
	eight := knob{values: make([]string, 8)}
	s := &search{space: &space{families: []family{{knobs: []knob{eight, eight, eight}}}}, goal: goal("throughput"), patience: patience}
	for h := range object.Bytes(16) {
		s.heaps = append(s.heaps, 100+h)
	}
	return s, simulate(s, seed, func(t *Trial) sim.Metrics { return sim.Metrics{"throughput": sim.Fraction(throughput(t.point))} })
}

func TestASearchSettlesOnlyNearTheIdealAndIfItMay(t *testing.T) {
	for _, c := range []struct {
		throughput float64
		patience   int
		settles    bool
	}{{0.98, Patience, true}, {0.9, Patience, false}, {0.98, 0, false}} {
		s, made := searchOf(1, c.patience, func(point) float64 { return c.throughput })
		if s.settled != c.settles || c.settles && (len(made) <= Patience || len(made) > Patience+2*roundSize) || !c.settles && len(made) != 100 {
			t.Errorf("%+v: settled %v, after %d trials", c, s.settled, len(made))
		}
	}
}

func TestASearchThatKeepsGainingDoesNotSettle(t *testing.T) {
	best := 0.95
	if s, made := searchOf(1, Patience, func(point) float64 { best += 1e-4; return best }); s.settled || len(made) != 100 {
		t.Errorf("settled %v, after %d trials", s.settled, len(made))
	}
}

func TestOptionsAreNotTriedInASmallerHeapThanOneInWhichTheyDeclined(t *testing.T) {
	for seed := range uint64(10) {
		_, made := searchOf(seed, 0, func(p point) float64 {
			return 0.5 + float64(p.heap)/50 - float64(p.values[0]+p.values[1]+p.values[2])/100
		})
		// The opening tries the default options in heaps 15 and 8.
		for _, trial := range made {
			if p := trial.point; p.heap < 8 && p.values[0]+p.values[1]+p.values[2] == 0 {
				t.Errorf("seed %d: the default options were tried in heap %d", seed, p.heap)
			}
		}
	}
}
