package heap

import "github.com/gcsim-project/gcsim/object"

// An Annex holds the common spaces beside a whole-heap collector's main one:
// one for large objects, and two for tardy ones. None moves an object.
//
// Tardy objects are a generation of their own. A routine collection takes them
// as live, and scans only their remembered slots.
type Annex struct {
	heap      *Heap
	threshold object.Bytes
	large     *FreeList
	// These exist if the program uses tardy.
	tardy      *Blocks
	tardyLarge *FreeList
	boundary   *Boundary

	full bool
	// How things stood after the last full collection.
	tardyUsed, traced object.Bytes
}

// NewAnnex makes the spaces. An object of more than threshold bytes is large.
func NewAnnex(h *Heap, threshold object.Bytes) *Annex {
	a := &Annex{heap: h, threshold: threshold, large: NewLarge(h, "large")}
	if h.Uses(object.Tardy) {
		a.tardy, a.tardyLarge = NewBlocks(h, "tardy"), NewLarge(h, "tardy")
		a.tardy.SetGeneration(1)
		a.tardyLarge.SetGeneration(1)
		a.boundary = NewBoundary(h, NewSlotSet(h), 1)
	}
	return a
}

// Wants reports whether an object belongs here, and not in the main space.
func (a *Annex) Wants(r Ref) bool {
	o := &a.heap.objects[r]
	return o.Size > a.threshold || o.Hints&object.Tardy != 0
}

// Lane returns the lane for the objects that Wants leaves to the main space.
func (a *Annex) Lane(main Space) Lane { return NewLane(main, a.threshold+1) }

// Place puts a new object here if the annex wants it, and otherwise in the main space.
// With overflow, a small tardy one that finds no room here may go there too.
func (a *Annex) Place(r Ref, main Space, overflow bool) bool {
	o := &a.heap.objects[r]
	if !a.Wants(r) {
		return main.Place(r)
	}
	if o.Hints&object.Tardy == 0 {
		return a.large.Place(r)
	}
	return a.tardySpace(o).Place(r) || overflow && o.Size <= a.threshold && main.Place(r)
}

func (a *Annex) tardySpace(o *Object) Space {
	if o.Size > a.tardy.Largest() {
		return a.tardyLarge
	}
	return a.tardy
}

// Hinted moves an object that has just become tardy, if there is room.
func (a *Annex) Hinted(r Ref, gained object.Hints) {
	if gained&object.Tardy != 0 {
		Driver{a.heap}.Relocate(r, a.tardySpace(&a.heap.objects[r]))
	}
}

func (a *Annex) tardyBytes() object.Bytes {
	if a.tardy == nil {
		return 0
	}
	return a.tardy.Used + a.tardyLarge.Used
}

// tardyDue decides whether to look at the tardy objects unasked: when they have
// doubled, or when doing so adds little to the tracing done since the last look.
func (a *Annex) tardyDue() bool {
	const patience = 16
	h, used := a.heap, a.tardyBytes()
	return used > 2*a.tardyUsed+h.limit/16 || h.Log.Traced-a.traced >= patience*used
}

// Begin starts a collection with t, and condemns the annex's part of it.
func (a *Annex) Begin(t *Tracer, complete bool) {
	a.Condemn(t, complete)
	a.Stop()
}

// Stop stops the program, and counts the collection that Condemn chose.
func (a *Annex) Stop() {
	if a.full {
		a.heap.Begin(Full, true)
	} else {
		a.heap.Begin(Partial, false)
	}
}

// Condemn chooses whether t is to examine the tardy objects, and condemns the annex's part of its trace.
func (a *Annex) Condemn(t *Tracer, complete bool) {
	a.full = complete || a.tardyDue()
	t.Reset()
	t.Condemn(a.large, Mark)
	if a.full && a.tardy != nil {
		t.Condemn(a.tardy, Mark)
		t.Condemn(a.tardyLarge, Mark)
	}
}

// Roots traces every reference into the condemned spaces.
func (a *Annex) Roots(t *Tracer) {
	if a.full {
		t.AllRoots()
		return
	}
	a.boundary.Scan(t, 0)
	t.Roots()
}

// Trace condemns the main space too, and traces to the end.
func (a *Annex) Trace(t *Tracer, main Space, f Fate) {
	t.Condemn(main, f)
	a.Roots(t)
	t.Drain()
}

// Sweep frees what the trace did not reach in the annex.
func (a *Annex) Sweep() {
	a.large.Sweep()
	if !a.full {
		return
	}
	if a.tardy != nil {
		// Eagerly: a dead tardy object's remembered slots must not outlive their targets.
		a.tardy.Sweep()
		a.heap.FinishSweeping()
		a.tardyLarge.Sweep()
	}
	a.tardyUsed, a.traced = a.tardyBytes(), a.heap.Log.Traced
}
