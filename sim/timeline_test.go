package sim

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gcsim-project/gcsim/object"
)

func TestUtilizationOfTwoPauses(t *testing.T) {
	line := Timeline{[]point{{0, 0}, {40, 0}, {50, 10}, {55, 10}, {65, 20}, {100, 20}}}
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
		line, bmu, sum := Timeline{[]point{{0, 0}}}, 1.0, 0
		for range 1 + random.IntN(16) {
			n := 1 + random.IntN(15)
			gone := min(random.IntN(2*n), n)
			lost, sum = append(lost, slices.Repeat([]float64{float64(gone) / float64(n)}, n)...), sum+gone
			line.points = append(line.points, point{float64(len(lost)), float64(sum)})
		}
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

func TestARecordedTimelineIsWithinOnePercentOfAllItsPoints(t *testing.T) {
	random, all := rand.New(rand.NewPCG(1, 0)), Timeline{[]point{{0, 0}}}
	var r timelineRecorder
	var time, lost object.Nanos
	for r.observe(0, 0); len(all.points) < 100_000; {
		burst := len(all.points) / 700 % 5
		gone := object.Nanos(random.IntN(1 + 1000*burst))
		time, lost = time+gone+object.Nanos(1+random.IntN(2000)), lost+gone
		r.observe(time, lost)
		all.points = append(all.points, point{float64(time), float64(lost)})
	}
	line := r.timeline(time, lost)
	for _, w := range []object.Nanos{object.Millisecond, 10 * object.Millisecond} {
		if got, want := line.MMU(w), all.MMU(w); math.Abs(got-want) > 0.01 || len(line.points) > len(all.points)/20 {
			t.Errorf("MMU(%s) is %v from %d points, and %v from all", w, got, len(line.points), want)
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
