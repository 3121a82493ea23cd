package experiment

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

func TestTheSmallestHeapIsTheLeastThatIsOKAndNamesWhatEndsThoseBelow(t *testing.T) {
	for want, c := range map[Bound]struct{ fits, calm object.Bytes }{ByMemory: {1500, 1200}, ByThrashing: {1500, 7000}} {
		search := heapSearch{try: func(size object.Bytes) (Run, error) {
			switch {
			case size < c.fits:
				return Run{Status: sim.OutOfMemory}, nil
			case size < c.calm:
				return Run{Status: sim.Thrashing}, nil
			}
			return Run{Status: sim.OK}, nil
		}}
		if m, least := search.run(1000), max(c.fits, c.calm); m.Heap != least || m.Below != least-1 || m.LimitedBy != want {
			t.Errorf("got %+v, want %d bytes, limited by %s", m, least, want)
		}
	}
}

// needing stands for a program whose live bytes grow to a peak, under a collector that needs so many times as much and some bytes more.
func needing(peak object.Bytes, times float64, more object.Bytes, tried func(object.Bytes)) func(object.Bytes) (Run, error) {
	return func(size object.Bytes) (Run, error) {
		tried(size)
		if reached := object.Bytes(float64(size-more) / times); reached < peak {
			return Run{Status: sim.OutOfMemory, Metrics: sim.Metrics{"live_bytes_max": sim.Whole(max(reached, 0))}}, nil
		}
		return Run{Status: sim.OK}, nil
	}
}

func TestTheSearchComesWithinItsPrecisionInFewRunsThatBarelyFit(t *testing.T) {
	const searches = 500
	random, barely := rand.New(rand.NewPCG(19, 0)), 0
	for range searches {
		peak, times := object.Bytes(1e5+random.IntN(1e9)), 1+2*random.Float64()*random.Float64()
		more := object.Bytes(float64(peak) * random.Float64() * random.Float64() * random.Float64())
		least, runs := float64(peak)*times+float64(more), 0
		search := heapSearch{precision: DefaultPrecision, unconfirmed: true, try: needing(peak, times, more, func(size object.Bytes) {
			if runs++; least <= float64(size) && float64(size) < 1.03*least {
				barely++
			}
		})}
		if m := search.run(peak); float64(m.Heap) < least-1 || float64(m.Heap)*(1-DefaultPrecision) > least+1 || runs > 20 {
			t.Fatalf("the least heap is %.0f, but %d runs gave %+v", least, runs, m)
		}
	}
	if mean := float64(barely) / searches; mean > 1.75 {
		t.Errorf("a search makes %.2f runs within 3%% above the answer", mean)
	}
}

func TestTheSearchFindsAnIslandOfHeapsThatFitAndSaysSo(t *testing.T) {
	search := heapSearch{precision: DefaultPrecision, try: func(size object.Bytes) (Run, error) {
		if 1500 <= size && size < 1700 || size >= 1900 {
			return Run{Status: sim.OK}, nil
		}
		return Run{Status: sim.OutOfMemory}, nil
	}}
	if m := search.run(1000); m.Heap < 1500 || m.Heap > 1508 || m.Safe < 1900 || !strings.HasPrefix(m.Detail, "not monotonic") {
		t.Errorf("got %+v", m)
	}
}

func TestTheSearchGivesUpIfNoHeapFits(t *testing.T) {
	for status, mostRuns := range map[sim.Status]int{sim.OutOfMemory: 70, sim.Deadlock: 10} {
		runs := 0
		search := heapSearch{precision: DefaultPrecision, try: func(object.Bytes) (Run, error) {
			runs++
			return Run{Status: status}, nil
		}}
		if m := search.run(1 << 20); m.Status != status || m.Heap != 0 || runs > mostRuns {
			t.Errorf("%d runs gave %+v", runs, m)
		}
	}
}

func TestACoarsePrecisionTakesFewRuns(t *testing.T) {
	const peak, least = 1_000_000, 1_010_000
	for _, precision := range []float64{0.02, 0.1, 0.5, 0.99} {
		runs := 0
		search := heapSearch{precision: precision, unconfirmed: true, try: needing(peak, 1, least-peak, func(object.Bytes) { runs++ })}
		if m := search.run(peak); m.Heap < least || float64(m.Heap)*(1-precision) > least || runs > 4 {
			t.Errorf("to within %v, %d runs gave %+v", precision, runs, m)
		}
	}
}
