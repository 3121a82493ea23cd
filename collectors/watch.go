package collectors

import (
	"slices"

	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
)

// A watchList holds the timely objects that are not yet known to be dead, under timely=scope.
type watchList struct {
	heap    *heap.Heap
	refs    []heap.Ref
	watched heap.Table[bool]
	listed  heap.Table[bool] // stays set when a Ref is reused, so that none is listed twice
	// outerDue says that a timely scope has ended inside local.
	outerDue bool
}

func newWatchList(d heap.Driver) *watchList {
	w := &watchList{heap: d.Heap(), watched: heap.PerObject[bool](d.Heap()), listed: heap.PerObject[bool](d.Heap())}
	d.OnFree(func(ref heap.Ref) { *w.watched.At(uint32(ref)) = false })
	return w
}

func (w *watchList) add(ref heap.Ref) {
	*w.watched.At(uint32(ref)) = true
	if listed := w.listed.At(uint32(ref)); !*listed {
		*listed, w.refs = true, heap.Push(w.heap, w.refs, ref)
	}
}

// keep drops the objects that are freed, or that fail the test.
func (w *watchList) keep(test func(heap.Ref) bool) {
	w.refs = slices.DeleteFunc(w.refs, func(ref heap.Ref) bool {
		kept := *w.watched.At(uint32(ref)) && test(ref)
		*w.listed.At(uint32(ref)) = kept
		return !kept
	})
}

// traceForTimely is Parrot's strategy: at a scope's exit, trace until every
// timely object has been found. With everything, any dead object is timely.
func (f *finalization) traceForTimely(everything bool) {
	h, w := f.env.Heap, f.watched
	w.keep(func(ref heap.Ref) bool {
		o := h.Object(ref)
		return o.Flags&(heap.Due|heap.Finalized) == 0 && o.Hints&object.Immortal == 0
	})
	local := f.env.Pragmas&object.Local != 0
	if everything && local {
		// A trace cannot tell which outer objects died inside, so they wait for the end of local.
		f.env.event.Cause, w.outerDue = ByTimely, true
		for _, ref := range f.env.local.findDead(heap.Observe) {
			h.Object(ref).Flags &^= heap.Probed
			f.queue(ref)
		}
	} else if everything || w.outerDue && !local {
		f.env.event.Cause, w.outerDue = ByTimely, false
		for _, ref := range f.findDead() {
			f.queue(ref)
		}
		return
	}
	if len(w.refs) == 0 {
		return
	}
	f.env.event.Cause = ByTimely
	t, missing := f.probe(), w.refs
	t.AllRoots()
	for more := true; more && len(missing) > 0; {
		more = t.Step(1)
		for len(missing) > 0 && h.Object(missing[0]).Flags&heap.Probed != 0 {
			missing = missing[1:]
		}
	}
	if len(missing) > 0 {
		t.Drain() // an ephemeron may yet hold them
	}
	for _, ref := range missing {
		if h.Object(ref).Flags&heap.Probed == 0 {
			f.queue(ref)
		}
	}
	t.Unmark()
}
