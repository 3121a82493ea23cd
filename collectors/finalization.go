package collectors

import (
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
)

// finalization is the Runtime's state for finalizing objects apart from collections.
type finalization struct {
	witness *witness // for timely=exact, and for the call finalize
	// watched lists the timely objects under timely=scope. Otherwise it is nil.
	watched *watchList
	prober  *heap.Tracer
	// due holds dead objects to finalize as soon as the pragmas allow, and doomed those that cannot wait.
	due, doomed []heap.Ref
	// held are roots that keep dead finalizable objects through a collection
	// inside no-finalization, and idle are such roots not in use.
	held, idle []uint32
	// postponed is the deepest collection asked for inside no-finalization.
	postponed Depth
}

func (r *Runtime) startFinalization() {
	timely := r.Heap.Uses(object.Timely) || r.program.Pragmas.Hints()&object.Timely != 0
	if timely && r.Options.Choice("timely") == "scope" {
		r.watched = newWatchList(r.Heap)
	}
	if timely && r.watched == nil || r.program.Finalizes {
		r.witness = newWitness(r.Heap, r.queue)
	}
}

// watch sees to it that a timely object's death is noticed.
func (r *Runtime) watch(ref heap.Ref) {
	if r.watched != nil {
		r.watched.add(ref)
	} else {
		r.witness.watch(ref)
	}
}

// queue takes a dead object that must be finalized promptly.
func (r *Runtime) queue(ref heap.Ref) {
	if o := r.Heap.Object(ref); o.Flags&(heap.Due|heap.Finalized) == 0 {
		o.Flags |= heap.Due
		r.due = append(r.due, ref)
	}
}

// Doom finalizes an object at the end of this event, under any pragma. The
// program has cut, or is cutting, every reference that it has to it.
func (r *Runtime) Doom(ref heap.Ref) {
	r.Cause = "finalize"
	r.witness.watch(ref)
	r.doomed = append(r.doomed, ref)
}

func (r *Runtime) finalizeDue() {
	if r.witness != nil && r.witness.mend() && r.Cause == "" {
		r.Cause = "timely"
	}
	r.finalize(r.doomed)
	r.doomed = r.doomed[:0]
	if r.Pragmas&object.NoFinalization == 0 {
		r.finalize(r.due)
		r.due = r.due[:0]
	}
}

// finalize finalizes dead objects, and frees those that their spaces can take back at once.
func (r *Runtime) finalize(dead []heap.Ref) {
	if len(dead) == 0 {
		return
	}
	r.flush()
	h := r.Heap
	for _, ref := range dead {
		o := h.Object(ref)
		if o.Flags&heap.Due == 0 { // freed or finalized since it was queued
			continue
		}
		r.program.Finalize(ref)
		o.Flags = o.Flags&^heap.Due | heap.Finalized
		// Only the witness index can show that no unfreed garbage refers to it.
		if h.SpaceOf(ref).Books().Exact && r.witness != nil && r.witness.isolated(ref) {
			h.Count(heap.ReleasedObjects, 1)
			h.Release(ref)
		}
	}
}

func (r *Runtime) flush() {
	if f, ok := r.collector.(Flusher); ok {
		f.Flush()
	}
}

// lift runs what no-finalization held back, if it was among the pragmas before and is no longer.
func (r *Runtime) lift(before object.Pragma) {
	if before&^r.Pragmas&object.NoFinalization == 0 {
		return
	}
	for _, root := range r.held {
		r.Heap.StoreRoot(root, 0)
	}
	if len(r.due) > len(r.held) {
		r.Cause = "timely"
	}
	r.idle, r.held = append(r.idle, r.held...), r.held[:0]
	r.EndEvent()
	if depth := r.postponed; depth != Optional {
		r.postponed = Optional
		r.Collect(depth)
	}
}

// hold keeps a dead object from being freed, if its finalizer has yet to run,
// and reports whether it did. Finalizers read nothing, so it keeps no other object.
func (r *Runtime) hold(ref heap.Ref) bool {
	h := r.Heap
	if r.Pragmas&object.NoFinalization == 0 || h.Object(ref).Flags&(heap.Finalizable|heap.Finalized) != heap.Finalizable {
		return false
	}
	r.queue(ref)
	r.amongGarbage(func() { clearSlots(h, ref) })
	if n := len(r.idle) - 1; n >= 0 {
		h.StoreRoot(r.idle[n], ref)
		r.held, r.idle = append(r.held, r.idle[n]), r.idle[:n]
	} else {
		r.held = append(r.held, h.AddRoot(ref))
	}
	return true
}

// amongGarbage runs work that stores into dead objects.
func (r *Runtime) amongGarbage(work func()) {
	if r.witness == nil {
		work()
	} else {
		r.witness.amongGarbage(work)
	}
}

// clearSlots sets a dead object's slots to null, through the barriers.
func clearSlots(h *heap.Heap, ref heap.Ref) {
	for i, target := range h.Slots(ref) {
		if target != 0 {
			h.Store(heap.Slot{Holder: ref, Index: uint32(i)}, 0)
		}
	}
}

// holdDeadFinalizables prepares for a collection inside no-finalization.
func (r *Runtime) holdDeadFinalizables() {
	if r.program.Finalizers {
		r.Heap.Stop("full")
		for _, ref := range r.findDead() {
			r.hold(ref)
		}
	}
}

// probe starts a trace of the whole heap that leaves the collector's marks alone.
func (r *Runtime) probe() *heap.Tracer {
	if r.prober == nil {
		r.prober = heap.NewTracer(r.Heap, heap.Probed)
	}
	r.prober.Reset()
	r.prober.CondemnAll()
	return r.prober
}

// findDead traces the heap, and returns the unfreed objects that it did not reach.
func (r *Runtime) findDead() (dead []heap.Ref) {
	h, t := r.Heap, r.probe()
	t.AllRoots()
	t.Drain()
	h.Each(func(ref heap.Ref) {
		o := h.Object(ref)
		if h.Count(heap.SweptCells, 1); o.Flags&heap.Probed == 0 && t.Condemned(ref) {
			dead = append(dead, ref)
		}
		o.Flags &^= heap.Probed
	})
	return dead
}
