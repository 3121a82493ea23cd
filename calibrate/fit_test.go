package calibrate

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

// synthetic makes pauses of 200 us, 40 ns per object and 1 ns per byte, with 3% of noise.
// Each marked object is also copied, and there are always a few roots.
func synthetic(n int) *moments {
	random, m := rand.New(rand.NewPCG(3, 4)), newMoments()
	for range n {
		var s sample
		objects := math.Round(math.Pow(10, 2+4*random.Float64()))
		bytes := objects * float64(16+random.IntN(100))
		s.work[heap.Pauses], s.work[heap.ScannedRoots] = 1, float64(1+random.IntN(5))
		s.work[heap.MarkedObjects], s.work[heap.CopiedObjects], s.work[heap.CopiedBytes] = objects, objects, bytes
		s.overhead = 30 * object.Microsecond
		s.time = s.overhead + object.Nanos((200_000+40*objects+bytes)*(1+0.03*random.NormFloat64()))
		m.addGroup([]sample{s})
	}
	return m
}

func TestFitFindsWhatItCanAndWorksAroundTheRest(t *testing.T) {
	base := sim.DefaultProfile()
	base.Costs[heap.MarkedObjects].Time, base.Costs[heap.CopiedObjects].Time = 7000, 2000
	m := fit(synthetic(200), base, nil)
	copying := base.Costs[heap.CopiedObjects].Nanos()
	for w, want := range map[machine.Work]struct {
		finding Finding
		price   float64
	}{
		heap.Pauses: {Determined, 200_000}, heap.CopiedBytes: {Determined, 1}, heap.MarkedObjects: {Determined, 40 - copying},
		heap.CopiedObjects: {Collinear, copying},
		heap.ScannedRoots:  {Slight, base.Costs[heap.ScannedRoots].Nanos()},
		heap.SweptCells:    {Unexercised, base.Costs[heap.SweptCells].Nanos()},
	} {
		if got := m.verdicts[w].Finding; got != want.finding || math.Abs(m.prices[w]/want.price-1) > 0.04 {
			t.Errorf("%s is %s at %g ns, want %v", machine.Counters()[w].Name, got, m.prices[w], want)
		}
	}
	if with := m.verdicts[heap.CopiedObjects].With; !slices.Equal(with, []machine.Work{heap.MarkedObjects}) {
		t.Errorf("copying is collinear with %v, want marking", namesOf(with))
	}
}

func TestAKeptCostLeavesItsTwinToBeFitted(t *testing.T) {
	base := sim.DefaultProfile()
	m := fit(synthetic(200), base, []machine.Work{heap.MarkedObjects})
	marking, copying := m.prices[heap.MarkedObjects], m.prices[heap.CopiedObjects]
	if marking != base.Costs[heap.MarkedObjects].Nanos() || math.Abs(marking+copying-40) > 2 {
		t.Errorf("marking is %g ns and copying %g, want the base and the rest of 40", marking, copying)
	}
}

func TestFewPausesDetermineNoMoreCostsThanThereArePauses(t *testing.T) {
	for n := 1; n <= 3; n++ {
		m := fit(synthetic(n), sim.DefaultProfile(), nil)
		determined := slices.DeleteFunc(m.verdicts[:], func(v Verdict) bool { return v.Finding != Determined })
		if len(determined) == 0 || len(determined) > n {
			t.Errorf("%d pauses determine %d costs", n, len(determined))
		}
	}
}
