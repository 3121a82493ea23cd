package tune

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

// searchOf searches a space of thousands of points, whose throughput is given, and returns the trials in the order made.
func searchOf(seed uint64, patience int, throughput func(point) float64) (s *search, made []*Trial) {
	eight := knob{values: make([]string, 8)}
	sp, seen := &space{families: []family{{knobs: []knob{eight, eight, eight}}}}, map[string]bool{}
	for h := range object.Bytes(16) {
		sp.heaps = append(sp.heaps, 100+h)
	}
	s = &search{space: sp, goal: goal("throughput"), budget: 100, patience: patience, random: rand.New(rand.NewPCG(seed, 0))}
	s.admit = func(p point) *Trial {
		if key := fmt.Sprint(p); !seen[key] {
			seen[key] = true
			return &Trial{Heap: sp.heaps[p.heap]}
		}
		return nil
	}
	_ = s.run(func(round []*Trial) error {
		for _, trial := range round {
			trial.Runs = []experiment.Run{{Status: sim.OK, Turnover: steady, Metrics: sim.Metrics{"throughput": sim.Fraction(throughput(trial.point))}}}
			s.goal.score(trial)
		}
		made = append(made, round...)
		return nil
	})
	return s, made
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
		_, made := searchOf(seed, 0, func(p point) float64 { return 0.5 + float64(p.heap)/50 - float64(p.values[0]+p.values[1]+p.values[2])/100 })
		// The opening tries the default options in heaps 15 and 8.
		for _, trial := range made {
			if p := trial.point; p.heap < 8 && p.values[0]+p.values[1]+p.values[2] == 0 {
				t.Errorf("seed %d: the default options were tried in heap %d", seed, p.heap)
			}
		}
	}
}
