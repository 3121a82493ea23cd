package collectors

import (
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
)

// finalization finalizes objects apart from collections.
type finalization struct {
	env     *Env
	program *Program
	flusher Flusher
	witness *witness // for timely=exact, and for the call finalize
	// watched lists the timely objects under timely=scope. Otherwise it is nil.
	watched *watchList
	prober  *heap.Tracer
	// due holds dead objects to finalize as soon as the pragmas allow, and doomed those that cannot wait.
	due, doomed []heap.Ref
	// held are roots that keep dead finalizable objects through a collection
	// inside no-finalization, and idle are such roots not in use.
	held, idle []heap.Slot
}

func (f *finalization) start(env *Env, p *Program) {
	f.env, f.program = env, p
	timely := f.env.Heap.Uses(object.Timely) || f.program.Pragmas.Hints()&object.Timely != 0
	if timely && f.env.Options.Choice("timely") == "scope" {
		f.watched = newWatchList(f.env.driver)
	}
	if timely && f.watched == nil || f.program.Finalizes {
		f.witness = newWitness(f.env.driver, f.queue)
	}
	if timely || f.program.Finalizes {
		env.driver.IndexReferrers()
	}
}

// watch sees to it that a timely object's death is noticed.
func (f *finalization) watch(ref heap.Ref) {
	if f.watched != nil {
		f.watched.add(ref)
	} else {
		f.witness.watch(ref)
	}
}

// queue takes a dead object that must be finalized promptly.
func (f *finalization) queue(ref heap.Ref) {
	if o := f.env.Heap.Object(ref); o.Flags&(heap.Due|heap.Finalized) == 0 {
		o.Flags |= heap.Due
		f.due = heap.Push(f.env.Heap, f.due, ref)
	}
}

func (f *finalization) finalizeDue() {
	for _, ref := range f.doomed {
		f.env.Heap.Weak.ClearReferrers(ref) // or an ephemeron would still be a witness
	}
	if f.witness != nil && f.witness.repair() && f.env.event.Cause == "" {
		f.env.event.Cause = ByTimely
	}
	f.finalize(f.doomed)
	f.doomed = f.doomed[:0]
	if f.env.Pragmas&object.NoFinalization == 0 {
		f.finalize(f.due)
		f.due = f.due[:0]
	}
}

// finalize finalizes dead objects, and frees those that their spaces can take back at once.
func (f *finalization) finalize(dead []heap.Ref) {
	if len(dead) == 0 {
		return
	}
	for _, ref := range dead {
		if f.env.Heap.Object(ref).Flags&heap.Due != 0 {
			f.amongGarbage(func() { f.env.Heap.Weak.ClearReferrers(ref) })
		}
	}
	f.flush()
	h := f.env.Heap
	for _, ref := range dead {
		o := h.Object(ref)
		if o.Flags&heap.Due == 0 { // freed or finalized since it was queued
			continue
		}
		f.program.Finalize(ref)
		o.Flags = o.Flags&^heap.Due | heap.Finalized
		// Only the witness index can show that no unfreed garbage refers to it.
		if h.SpaceOf(ref).Accounts().Exact && f.witness != nil && f.witness.isolated(ref) {
			h.Count(heap.ReleasedObjects, 1)
			h.Release(ref)
		}
	}
}

func (f *finalization) flush() {
	if f.flusher != nil {
		f.flusher.Flush()
	}
}

// releaseHeld lets go of the dead objects that no-finalization kept.
func (f *finalization) releaseHeld() {
	for _, root := range f.held {
		f.env.driver.Store(root, 0)
	}
	if len(f.due) > len(f.held) {
		f.env.event.Cause = ByTimely
	}
	f.idle, f.held = append(f.idle, f.held...), f.held[:0]
}

// hold keeps a dead object from being freed, if its finalizer has yet to run,
// and reports whether it did. Finalizers read nothing, so it keeps no other object.
func (f *finalization) hold(ref heap.Ref) bool {
	h := f.env.Heap
	if f.env.Pragmas&object.NoFinalization == 0 || h.Object(ref).Flags&(heap.Finalizable|heap.Finalized) != heap.Finalizable {
		return false
	}
	f.queue(ref)
	f.amongGarbage(func() { disconnect(f.env.driver, ref) })
	if n := len(f.idle) - 1; n >= 0 {
		f.env.driver.Store(f.idle[n], ref)
		f.held, f.idle = append(f.held, f.idle[n]), f.idle[:n]
	} else {
		f.held = append(f.held, f.env.driver.AddRoot(ref))
	}
	return true
}

// amongGarbage runs work that stores into dead objects.
func (f *finalization) amongGarbage(work func()) {
	if f.witness == nil {
		work()
	} else {
		f.witness.amongGarbage(work)
	}
}

// disconnect clears a dead object's weak referrers and sets its slots to null, through the barriers.
func disconnect(d heap.Driver, ref heap.Ref) {
	d.Heap().Weak.ClearReferrers(ref)
	for i, target := range d.Heap().Slots(ref) {
		if target != 0 {
			d.Store(heap.Slot{Holder: ref, Index: uint32(i)}, 0)
		}
	}
}

// holdDead prepares for a collection inside no-finalization.
func (f *finalization) holdDead() {
	if f.program.Finalizers {
		f.env.Heap.Stop(heap.Full)
		for _, ref := range f.findDead() {
			f.hold(ref)
		}
	}
}

// probe starts a trace of the whole heap that leaves the collector's marks alone.
func (f *finalization) probe() *heap.Tracer {
	if f.prober == nil {
		f.prober = heap.NewTracer(f.env.Heap, heap.Probed)
		f.prober.Weak = heap.Observe
	}
	f.prober.Reset()
	f.prober.CondemnAll()
	return f.prober
}

// findDead traces the heap, and returns the unfreed objects that it did not reach.
func (f *finalization) findDead() (dead []heap.Ref) {
	h, t := f.env.Heap, f.probe()
	t.AllRoots()
	t.Drain()
	h.Each(func(ref heap.Ref) {
		o := h.Object(ref)
		h.Count(heap.SweptCells, 1)
		if o.Flags&heap.Probed == 0 && t.Condemned(ref) {
			dead = heap.Push(h, dead, ref)
		}
		o.Flags &^= heap.Probed
	})
	return dead
}
