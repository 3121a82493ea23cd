package collectors

import (
	"math"

	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
)

// Allocate places a new object, collecting if it must and may. False means out of memory.
func (r *Runtime) Allocate(ref heap.Ref, hints object.Hints) bool {
	h := r.Heap
	if hints&(object.Timely|object.Immortal) == 0 && r.local == nil && h.Allocated() < r.checkAt && r.collector.Allocate(ref, false) {
		h.Born(ref)
		return true
	}
	if h.Object(ref).Size > h.Limit() || !r.allocateSlowly(ref) {
		return false
	}
	h.Born(ref)
	if hints&object.Immortal != 0 {
		r.madeImmortal(ref)
	} else if r.local != nil {
		r.local.born(ref)
	}
	if hints&object.Timely != 0 {
		r.watch(ref)
	}
	return true
}

// HasLane reports whether the collector has a lane, and no machinery for hints must hear of each birth or store.
func (r *Runtime) HasLane() bool { return r.laner != nil && r.local == nil && r.witness == nil }

// Lane says where objects without hints go, until the Runtime is next called.
func (r *Runtime) Lane() heap.Lane {
	l := r.laner.Lane()
	l.Until = min(l.Until, r.checkAt)
	return l
}

func (r *Runtime) place(ref heap.Ref, overflow bool) bool {
	if r.Heap.Object(ref).Hints&object.Immortal != 0 {
		return r.Heap.Immortal().Place(ref)
	}
	return r.collector.Allocate(ref, overflow)
}

// restraints are the pragmas that hold a collector back.
const restraints = object.NoDelay | object.NoFinalization | object.Local

func (r *Runtime) allocateSlowly(ref heap.Ref) bool {
	free := r.Pragmas&(object.NoDelay|object.NoFinalization) == 0
	if r.Heap.Allocated() >= r.checkAt {
		r.checkSizing(free)
	}
	if r.place(ref, false) {
		return true
	}
	if r.Pragmas&restraints == 0 {
		return r.collectFor(ref)
	}
	// The collector wants to collect, and is held back: it may be enough to collect locally, or to overflow.
	local := r.Pragmas&object.Local != 0
	tried := local && free && r.local.due()
	if tried {
		r.Cause = "allocation"
		r.collectLocally()
	}
	if r.place(ref, false) || r.place(ref, true) {
		return true
	}
	r.Cause = "allocation"
	r.Overridden |= r.Pragmas & object.NoFinalization
	if local && !tried {
		if r.collectLocally(); r.place(ref, false) || r.place(ref, true) {
			return true
		}
	}
	r.Overridden |= r.Pragmas & object.Local
	if r.Pragmas&object.NoFinalization != 0 {
		// A cycle that is already under way would not see what is now held.
		r.holdDeadFinalizables()
		if r.collect(Complete); r.place(ref, false) || r.place(ref, true) {
			return true
		}
	}
	return r.collectFor(ref)
}

// collectFor collects harder and harder until the object fits.
func (r *Runtime) collectFor(ref heap.Ref) bool {
	r.Cause = "allocation"
	full := r.collect(Usual)
	if r.place(ref, false) {
		return true
	}
	if !full {
		if r.collect(Complete); r.place(ref, false) {
			return true
		}
	}
	if r.place(ref, true) {
		return true
	}
	r.collect(Compact)
	return r.place(ref, false) || r.place(ref, true)
}

// checkSizing collects if the heap has reached its goal, and sets when to look again.
func (r *Runtime) checkSizing(free bool) {
	h, goal := r.Heap, r.Sizing.Goal()
	_, paces := r.collector.(Pacer)
	if !r.program.Stress && (paces || r.Sizing.fixed()) {
		r.checkAt = math.MaxInt64
		return
	}
	if free && (r.program.Stress || h.Occupied() >= goal) {
		if r.Pragmas&object.Local == 0 {
			r.Cause = "sizing"
			// A young collection is enough if it wins back half of the headroom.
			if full := r.collect(Usual); !full && h.Occupied() > (r.Sizing.live+goal)/2 {
				r.collect(Complete)
			}
		} else if r.program.Stress || r.local.due() {
			r.Cause = "sizing"
			r.collectLocally()
		}
	}
	r.scheduleSizing()
}

func (r *Runtime) scheduleSizing() {
	if h := r.Heap; !r.program.Stress && r.checkAt != math.MaxInt64 {
		r.checkAt = h.Allocated() + max(r.Sizing.Goal()-h.Occupied(), h.BlockSize()/8)
	}
}
