package parallel

import (
	"math"

	"github.com/gcsim-project/gcsim/object"
)

// A summary holds the live bytes in each region of the old generation.
type summary struct {
	region, top, capacity object.Bytes
	live                  []object.Bytes
	total                 object.Bytes
}

func newSummary(region, top, capacity object.Bytes) *summary {
	return &summary{region: region, top: top, capacity: capacity, live: make([]object.Bytes, (top+region-1)/region)}
}

// add records a live object, which may lie across regions.
func (s *summary) add(offset, size object.Bytes) {
	s.total += size
	for end := offset + size; offset < end; {
		i := offset / s.region
		next := min((i+1)*s.region, end)
		s.live[i] += next - offset
		offset = next
	}
}

// isFull reports whether the region at an offset holds nothing dead.
func (s *summary) isFull(offset object.Bytes) bool { return s.live[offset/s.region] == s.region }

// densePrefix returns how much of the bottom of the old generation is not worth compacting.
// Among the prefixes with little enough dead wood, it picks the one that frees most for the work.
func (s *summary) densePrefix() (prefix object.Bytes) {
	// Moving an object costs a quarter more than only adjusting its references.
	const moving = 1.25
	dead := s.top - s.total
	limit := min(object.Bytes(float64(s.capacity)*deadWoodLimit(float64(s.total)/float64(s.capacity))), dead)
	var best float64
	var liveBelow object.Bytes
	for i, live := range s.live {
		start := object.Bytes(i) * s.region
		deadBelow := start - liveBelow
		if deadBelow >= limit {
			break
		}
		if ratio := float64(dead-deadBelow) / (float64(liveBelow) + float64(moving*float64(s.total-liveBelow))); ratio > best {
			best, prefix = ratio, start
		}
		liveBelow += live
	}
	return prefix
}

// deadWoodLimit returns the share of the old generation that may stay dead, given the share that is live.
// It is a bell curve: 1% in an empty or a full generation, and about 10% in one that is half live.
func deadWoodLimit(density float64) float64 {
	const mean, deviation, least = 0.5, 0.8, 0.01
	bell := func(x float64) float64 {
		z := (x - mean) / deviation
		return math.Exp(-z*z/2) / (deviation * math.Sqrt(2*math.Pi))
	}
	return bell(density) - bell(1) + least
}

// A schedule says which full collections must leave no dead wood: the third, and then any after 20 that may have.
type schedule struct{ collections, lastMaximal int }

// next counts a full collection, and reports whether it is a maximal one.
func (s *schedule) next(forced bool) bool {
	s.collections++
	if forced || s.collections == 3 || s.collections-s.lastMaximal > 20 {
		s.lastMaximal = s.collections
	}
	return s.lastMaximal == s.collections
}
