package sim

import (
	"math"
	"math/bits"

	"github.com/gcsim-project/gcsim/object"
)

// rank returns the nearest rank, from 1, of a percentile among n values. It
// works in millionths, since 99.9 has no exact float.
func rank(n int64, percent float64) int64 {
	high, low := bits.Mul64(uint64(n), uint64(math.Round(percent*1e4)))
	r, rest := bits.Div64(high, low, 1e6)
	return max(int64(r+min(rest, 1)), 1)
}

// Percentile returns a percentile, from 0 to 100, by nearest rank. The times must be ascending, and not empty.
func Percentile(sorted []object.Nanos, percent float64) object.Nanos {
	return sorted[rank(int64(len(sorted)), percent)-1]
}

// A histogram holds any number of times in constant memory, each to within 1 part in 128.
type histogram struct {
	counts [64 << precision]int64
	most   object.Nanos
}

const precision = 7

func (h *histogram) add(t object.Nanos, times int64) {
	shift := uint(bits.Len64(uint64(t>>(precision+1)))) & 63
	h.counts[(uint64(shift)<<precision+uint64(t>>shift))%uint64(len(h.counts))] += times
	h.most = max(h.most, t)
}

// percentile returns the top of the bucket that holds the percentile of n times.
func (h *histogram) percentile(n int64, percent float64) object.Nanos {
	left := rank(n, percent)
	for i, count := range h.counts {
		if left -= count; left <= 0 {
			shift := max(i>>precision-1, 0)
			return min(object.Nanos(i-shift<<precision+1)<<shift-1, h.most)
		}
	}
	return h.most
}
