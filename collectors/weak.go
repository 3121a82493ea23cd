package collectors

import (
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
)

// softPolicy decides when traces clear soft slots: from a collection of the whole heap that
// finds memory short, until one that does not; and whenever a collection must leave nothing.
type softPolicy struct {
	short bool
	// cycles is how many concurrent ones it has judged.
	cycles int64
}

func (s *scheduler) setShort(short bool) {
	s.soft.short = short
	s.env.driver.ClearSoft(short)
}

// judgeFull follows a full collection. Memory is short if four fifths of what the collector can use are occupied.
func (s *scheduler) judgeFull() {
	if s.env.Heap.Weak.Uses(object.Soft) {
		s.setShort(s.room(true) < s.occupied()/4)
	}
}

// judgeCycle follows the end of concurrent marking. The next cycle needs headroom, so memory is short once two thirds of the heap survive.
func (s *scheduler) judgeCycle() {
	h := s.env.Heap
	s.soft.cycles = h.Log.Concurrent
	s.setShort(3*h.Log.Survived > 2*h.Limit())
}

// withSoft runs a collection that clears soft slots, or keeps them, however much room there is.
func (s *scheduler) withSoft(clears bool, collect func()) {
	s.env.driver.ClearSoft(clears)
	collect()
	s.env.driver.ClearSoft(s.soft.short)
}

// thoroughly runs a collection so as to leave no garbage: it clears soft slots, and runs again for what finalizers kept.
func (s *scheduler) thoroughly(collect func()) {
	for revived := int64(-1); revived != s.env.driver.Revived(); {
		revived = s.env.driver.Revived()
		s.withSoft(true, collect)
	}
}

// collectThoroughly is a complete collection that leaves no garbage.
func (s *scheduler) collectThoroughly(depth Depth) { s.thoroughly(func() { s.collect(depth) }) }

// runCollector runs a collection, and reports whether it may have kept garbage on purpose. A collector that has no
// Tracer takes weak slots as strong, so a complete collection of its own runs again, once a trace has cleared them.
func (s *scheduler) runCollector(complete bool, collect func()) (kept bool) {
	d, revived := s.env.driver, s.env.driver.Revived()
	if d.IgnoresWeak(collect) && complete {
		s.env.Heap.Weak.Trace()
		collect()
	}
	return d.KeepsSoft() || d.Revived() > revived
}

// clearWeakSlots sets those of a dead object to null, through the barriers.
func clearWeakSlots(d heap.Driver, ref heap.Ref) {
	for _, weak := range d.Heap().Weak.Layout(ref) {
		if s := (heap.Slot{Holder: ref, Index: weak.Index}); d.Heap().Load(s) != 0 {
			d.Store(s, 0)
		}
	}
}
