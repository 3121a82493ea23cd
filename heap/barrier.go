package heap

import (
	"math"

	"github.com/gcsim-project/gcsim/machine"
)

// A Barrier is a write barrier. It hears of a store after it is made, and charges for its own work.
type Barrier interface {
	Write(s Slot, old, value Ref)
}

// A BarrierFunc is a function that serves as a Barrier.
type BarrierFunc func(s Slot, old, value Ref)

// Write implements Barrier.
func (f BarrierFunc) Write(s Slot, old, value Ref) { f(s, old, value) }

type barriers struct {
	onSlots, onRoots Barrier // these hear of every store; nil for none
	filters          []*Filter
	// heeded is the lowest generation that a filter lets through.
	heeded int
	// references has the load barrier. It is nil unless TrackReferences was called.
	references *References
}

func chain(first, second Barrier) Barrier {
	if first == nil {
		return second
	}
	return BarrierFunc(func(s Slot, old, value Ref) {
		first.Write(s, old, value)
		second.Write(s, old, value)
	})
}

// OnWrite adds a barrier on every store into an object.
func (h *Heap) OnWrite(b Barrier) { h.barriers.onSlots = chain(h.barriers.onSlots, b) }

// OnRootWrite adds a barrier on every store into a root.
func (h *Heap) OnRootWrite(b Barrier) { h.barriers.onRoots = chain(h.barriers.onRoots, b) }

// A Filter is a barrier's fast path, which the heap runs as compiled code would.
// Bulk allocation goes on while no filter lets stores into generation 0 through.
type Filter struct {
	all     *barriers
	barrier Barrier
	test    machine.Work
	from    int
}

// Never is the generation of a Filter that lets no store through.
const Never = math.MaxInt

// NewFilter adds a barrier that hears only of stores into objects of a generation or
// older. Every store into an object costs one unit of test, which is mostly Barriers.
func NewFilter(h *Heap, generation int, test machine.Work, b Barrier) *Filter {
	f := &Filter{all: &h.barriers, barrier: b, test: test}
	f.all.filters = append(f.all.filters, f)
	f.From(generation)
	return f
}

// From changes the youngest generation that the filter lets through.
func (f *Filter) From(generation int) {
	f.from, f.all.heeded = generation, Never
	for _, other := range f.all.filters {
		f.all.heeded = min(f.all.heeded, other.from)
	}
}
