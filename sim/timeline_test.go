package sim

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gcsim-project/gcsim/object"
)

func resultOf(total, inlineAtEnd object.Nanos, pauses ...Pause) *Result {
	program := total - inlineAtEnd
	for _, p := range pauses {
		program -= p.Duration + p.Inline
	}
	return &Result{Pauses: pauses, Metrics: Metrics{"total_ns": Whole(total), "mutator_ns": Whole(program)}}
}

func TestUtilizationOfTwoPauses(t *testing.T) {
	line := NewTimeline(resultOf(100, 0, Pause{Start: 40, Duration: 10}, Pause{Start: 55, Duration: 10}))
	for w, want := range map[object.Nanos][2]float64{10: {0, 0}, 15: {1.0 / 3, .2}, 20: {.25, .2}, 25: {.2, .2}, 50: {.6, .6}, 100: {.8, .8}, 500: {.8, .8}} {
		if mmu, bmu := line.MMU(w), line.BMU(w); math.Abs(mmu-want[0]) > 1e-12 || math.Abs(bmu-want[1]) > 1e-12 {
			t.Errorf("at %d, MMU and BMU are %v and %v, want %v", w, mmu, bmu, want)
		}
	}
}

// The twin lays the run out nanosecond by nanosecond, and tries every window.
func TestUtilizationEqualsTryingEveryWindow(t *testing.T) {
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		var lost []float64
		gap := func() object.Nanos {
			n := random.IntN(20)
			inline := random.IntN(n/2 + 1)
			lost = append(lost, slices.Repeat([]float64{float64(inline) / float64(n)}, n)...)
			return object.Nanos(inline)
		}
		var pauses []Pause
		for range random.IntN(8) {
			p := Pause{Inline: gap(), Duration: object.Nanos(1 + random.IntN(9))}
			p.Start, lost = object.Nanos(len(lost)), append(lost, slices.Repeat([]float64{1}, int(p.Duration))...)
			pauses = append(pauses, p)
		}
		tail := gap()
		line, bmu := NewTimeline(resultOf(object.Nanos(len(lost)), tail, pauses...)), 1.0
		for w := len(lost); w > 0; w-- {
			mmu := 1.0
			for start := 0; start+w <= len(lost); start++ {
				var sum float64
				for _, x := range lost[start : start+w] {
					sum += x
				}
				mmu = min(mmu, 1-sum/float64(w))
			}
			bmu = min(bmu, mmu)
			if gotMMU, gotBMU := line.MMU(object.Nanos(w)), line.BMU(object.Nanos(w)); math.Abs(gotMMU-mmu) > 1e-9 || math.Abs(gotBMU-bmu) > 1e-9 {
				t.Fatalf("seed %d, window %d: got %v and %v, want %v and %v", seed, w, gotMMU, gotBMU, mmu, bmu)
			}
		}
	}
}

func TestPercentilesAreByNearestRank(t *testing.T) {
	times := make([]object.Nanos, 1000)
	for i := range times {
		times[i] = object.Nanos(i + 1)
	}
	for percent, want := range map[float64]object.Nanos{0: 1, 50: 500, 99: 990, 99.9: 999, 99.91: 1000, 100: 1000} {
		if got := Percentile(times, percent); got != want {
			t.Errorf("percentile %v is %d, want %d", percent, got, want)
		}
	}
}

func TestHistogramIsWithinOnePercentOfSorting(t *testing.T) {
	random, h := rand.New(rand.NewPCG(1, 0)), new(histogram)
	times := make([]object.Nanos, 5000)
	for i := range times {
		times[i] = object.Nanos(random.Int64() >> random.IntN(63))
		h.add(times[i], 1)
	}
	slices.Sort(times)
	for percent := range 101 {
		if got, want := h.percentile(5000, float64(percent)), Percentile(times, float64(percent)); got < want || got-want > want/100 {
			t.Errorf("percentile %d is %d, want %d", percent, got, want)
		}
	}
}
