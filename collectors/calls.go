package collectors

import (
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
)

// Collect is the call "collect DEPTH".
func (r *Runtime) Collect(depth Depth) {
	// A collection is nearly due when three quarters of the room that the last one made are gone.
	if depth == Optional && 3*r.scheduler.room(false) > r.scheduler.occupied()-r.scheduler.settled {
		return
	}
	if depth = min(max(depth, Usual), Compact); r.mayCollectWidely(depth) {
		r.scheduler.collect(depth)
	}
}

// CollectThrough is the call "collect generation=N".
func (r *Runtime) CollectThrough(n int64) {
	if n >= int64(r.Generations()-1) {
		r.Collect(Complete)
	} else if r.mayCollectWidely(Usual) {
		r.scheduler.collectBy(false, func() { r.Collector().(Generational).CollectThrough(heap.Generation(n)) })
	}
}

// mayCollectWidely handles a call that a pragma postpones or narrows.
func (r *Runtime) mayCollectWidely(depth Depth) bool {
	r.event.Cause = ByCollect
	switch {
	case r.Pragmas&object.NoFinalization != 0:
		r.postponed = max(r.postponed, depth)
	case r.Pragmas&object.Local != 0:
		r.scheduler.collectLocally()
	default:
		return true
	}
	return false
}

// Generations returns how many generations the collector has.
func (r *Runtime) Generations() int {
	if g, ok := r.Collector().(Generational); ok {
		return g.Generations()
	}
	return 1
}

// Stall forces a complete collection to get a resource back. It reports false if no finalizer may run.
func (r *Runtime) Stall() bool {
	if r.Pragmas&object.NoFinalization != 0 {
		return false
	}
	r.event.Cause = ByStall
	r.event.Overridden |= r.Pragmas & object.Local
	r.scheduler.collect(Complete)
	return true
}

// Doom finalizes an object at the end of this event, under any pragma. The
// program has cut, or is cutting, every reference that it has to it.
func (r *Runtime) Doom(ref heap.Ref) {
	r.event.Cause = ByFinalize
	r.finalization.witness.watch(ref)
	r.finalization.doomed = append(r.finalization.doomed, ref)
}
