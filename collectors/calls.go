package collectors

import (
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
)

// Collect is the call "collect DEPTH".
func (r *Runtime) Collect(depth Depth) { r.collect(request{depth, depth >= Complete}) }

// CollectGently is Collect as System.gc() is: a complete collection runs once, and keeps what soft slots hold.
func (r *Runtime) CollectGently(depth Depth) { r.collect(request{depth: depth}) }

// A request is a collection that the program asks for. A thorough one leaves no garbage at all.
type request struct {
	depth    Depth
	thorough bool
}

func (r *Runtime) collect(q request) {
	// A collection is nearly due when three quarters of the room that the last one made are gone.
	if q.depth == Optional && 3*r.scheduler.room(false) > r.scheduler.occupied()-r.scheduler.settled {
		return
	}
	q.depth = min(max(q.depth, Usual), Compact)
	r.serve(q, func() { r.scheduler.collect(q.depth) })
}

// CollectThrough is the call "collect generation=N".
func (r *Runtime) CollectThrough(n int64) {
	if n >= int64(r.Generations()-1) {
		r.Collect(Complete)
		return
	}
	r.serve(request{depth: Usual}, func() {
		r.scheduler.collectBy(false, func() { r.Collector().(Generational).CollectThrough(heap.Generation(n)) })
	})
}

// serve runs a call's collection, unless a pragma postpones or narrows it.
func (r *Runtime) serve(q request, collect func()) {
	r.event.Cause = ByCollect
	if r.Pragmas&object.Local != 0 {
		collect = r.scheduler.collectLocally
	}
	switch {
	case r.Pragmas&object.NoFinalization != 0:
		r.postponed = request{max(r.postponed.depth, q.depth), r.postponed.thorough || q.thorough}
	case q.thorough:
		r.scheduler.thoroughly(collect)
	case q.depth >= Complete:
		r.scheduler.withSoft(false, collect)
	default:
		collect()
	}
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
	r.scheduler.collectThoroughly(Complete)
	return true
}

// Doom finalizes an object at the end of this event, under any pragma. The
// program has cut, or is cutting, every reference that it has to it.
func (r *Runtime) Doom(ref heap.Ref) {
	r.event.Cause = ByFinalize
	r.finalization.witness.watch(ref)
	r.finalization.doomed = append(r.finalization.doomed, ref)
}
