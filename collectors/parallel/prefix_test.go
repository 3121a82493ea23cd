package parallel

import (
	"math"
	"slices"
	"testing"

	"github.com/gcsim-project/gcsim/object"
)

func TestDeadWoodLimitIsAsHotSpotTabulatesIt(t *testing.T) {
	for density, want := range map[float64]float64{0: 0.01, 0.25: 0.07471205, 0.5: 0.09847664, 0.9: 0.03988045, 1: 0.01} {
		if got := deadWoodLimit(density); math.Abs(got-want) > 1e-7 {
			t.Errorf("at a density of %g: got %g, want %g", density, got, want)
		}
	}
}

func TestDensePrefixEndsWhereMovingStartsToPay(t *testing.T) {
	for _, c := range []struct {
		name string
		live []object.Bytes // in each region of 100, of a generation of 1000
		want object.Bytes
	}{
		{"full regions stay", []object.Bytes{100, 100, 10, 10, 10}, 200},
		{"so do nearly full ones", []object.Bytes{99, 98, 99, 10, 10, 10}, 300},
		{"a sparse one does not, nor any above it", []object.Bytes{50, 100, 100, 10}, 0},
		{"dead wood may stay within the limit", []object.Bytes{60, 100, 0, 0, 0, 0, 0, 0, 0, 0}, 200},
		{"there is no dead wood beyond the limit", []object.Bytes{40, 100, 0, 0, 0, 0, 0, 0, 0, 0}, 0},
	} {
		s := newSummary(100, 100*object.Bytes(len(c.live)), 1000)
		for i, live := range c.live {
			s.add(100*object.Bytes(i), live)
		}
		if got := s.densePrefix(); got != c.want {
			t.Errorf("%s: got %d, want %d", c.name, got, c.want)
		}
	}
}

func TestSummarySplitsAnObjectAmongItsRegions(t *testing.T) {
	s := newSummary(100, 350, 1000)
	if s.add(70, 260); !slices.Equal(s.live, []object.Bytes{30, 100, 100, 30}) || s.isFull(99) || !s.isFull(100) {
		t.Errorf("got %v", s.live)
	}
}

func TestMaximalCompactionsKeepTheirSchedule(t *testing.T) {
	var s schedule
	var got []int
	for n := 1; n <= 60; n++ {
		if s.next(n == 30) {
			got = append(got, n)
		}
	}
	if want := []int{3, 24, 30, 51}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
