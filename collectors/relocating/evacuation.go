package relocating

import (
	"slices"

	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

// evacuation is the state of the moving that is under way.
type evacuation struct {
	walk Walk
	// unrooted is how many pages of the set come after the last that a root referred into.
	unrooted int
	// Failed says that an object had to stay, for want of a free page.
	Failed bool
}

// A Walk goes through the objects of some pages, a few at a time.
type Walk struct {
	// Passed sums the sizes of the pages that it has come to.
	Passed object.Bytes

	pages []*Page
	page  *Page
	refs  []heap.Ref
	next  int
}

// Done reports whether the walk is at its end.
func (w *Walk) Done() bool { return w.next == len(w.refs) && len(w.pages) == 0 }

// Advance visits objects for about so long, and reports whether any are left.
func (w *Walk) Advance(h *heap.Heap, budget machine.Picos, visit func(heap.Ref)) (more bool) {
	const lookAhead = 64
	for end := h.Machine.Spent() + budget; !w.Done() && h.Machine.Spent() < end; {
		if w.next == len(w.refs) {
			w.page, w.pages, w.refs, w.next = w.pages[0], w.pages[1:], w.refs[:0], 0
			w.Passed += w.page.Capacity()
			w.page.Each(func(r heap.Ref) { w.refs = append(w.refs, r) })
			continue
		}
		if w.next%lookAhead == 0 {
			h.Prefetch(w.refs[w.next:min(w.next+lookAhead, len(w.refs))])
		}
		r := w.refs[w.next]
		// It may have moved, or been freed, since it was listed.
		if w.next++; h.Object(r).Space == w.page.ID {
			visit(r)
		}
	}
	return !w.Done()
}

// WalkAll starts a walk through all the pages in use, and returns their size.
func (c *Heap) WalkAll() (w Walk, bytes object.Bytes) {
	for _, p := range c.inUse {
		bytes += p.Capacity()
	}
	return Walk{pages: slices.Clone(c.inUse)}, bytes
}

// StartEvacuation condemns some pages. What the roots refer to leaves first, and they are updated.
func (c *Heap) StartEvacuation(set []*Page) {
	// A local collection may have freed some since they were chosen.
	set = slices.DeleteFunc(set, func(p *Page) bool { return p.Committed == 0 })
	c.evacuation = evacuation{walk: Walk{pages: set}, unrooted: len(set) + 1}
	for i, p := range set {
		p.condemned, p.kept, p.later = true, false, len(set)-1-i
	}
	c.close(func(p *Page) bool { return p.condemned })
	c.Threads.Do(func() {
		for i, r := range c.heap.ScanRoots() {
			if c.Condemned(r) {
				c.unrooted = min(c.unrooted, c.pageOf(r).later)
			}
			c.evacuate(r)
			c.References.Update(heap.Slot{Index: uint32(i)})
		}
	})
}

// Condemned reports whether an object has still to leave its page.
func (c *Heap) Condemned(r heap.Ref) bool {
	p := c.pageOf(r)
	return p != nil && p.condemned && !p.kept
}

// Evacuating reports whether evacuation has work left that it can do.
func (c *Heap) Evacuating() bool { return !c.walk.Done() && !c.Failed }

// PastRoots reports whether evacuation is done with every page that a root referred into when it began.
func (c *Heap) PastRoots() bool { return !c.Evacuating() || len(c.walk.pages) < c.unrooted }

// Evacuated returns the size of the pages that the latest evacuation has come to.
func (c *Heap) Evacuated() object.Bytes { return c.walk.Passed }

// Evacuate moves objects for about so long, and reports whether any are left.
func (c *Heap) Evacuate(budget machine.Picos) (more bool) {
	c.walk.Advance(c.heap, budget, c.evacuate)
	return c.Evacuating()
}

// Assist moves an object on the program's thread, if it is condemned. That is never a pause, however long it takes.
func (c *Heap) Assist(r heap.Ref) {
	const quick = object.KiB
	if c.Condemned(r) && (c.heap.Object(r).Size > quick || !c.copy(r)) {
		c.Marker.Await(1, func() { c.evacuate(r) })
	}
}

func (c *Heap) evacuate(r heap.Ref) {
	switch {
	case !c.Condemned(r) || c.Failed || c.copy(r):
	case c.InPlace:
		c.compactInPlace(c.pageOf(r))
	case c.isPinned(c.pageOf(r)):
		c.pageOf(r).kept = true
	default:
		c.Failed = true
	}
}

// copy moves an object to its class's target page, or to a new one, if there is room and it is not pinned.
func (c *Heap) copy(r heap.Ref) bool {
	from, was := c.pageOf(r), c.heap.Object(r).Address
	k := from.Class
	if c.Failed || c.heap.Object(r).Pinned() {
		return false
	}
	if k.target == nil || !k.target.Place(r) {
		fresh := c.take(k, k.Size, 0)
		if fresh == nil {
			return false
		}
		k.target = fresh
		fresh.Place(r)
	}
	from.Remove(r)
	c.moved(r, was)
	// A forwarding table outlives the page, whereas a forwarding pointer lies in it.
	if from.Used == 0 && c.InPlace {
		c.release(c.Marker.Tracer, func(p *Page) bool { return p == from })
	}
	return true
}

// isPinned reports whether a page holds a pinned object, which keeps it from being evacuated unless that can be done in place.
func (c *Heap) isPinned(p *Page) bool {
	if !p.HasPins() {
		return false
	}
	c.heap.Count(heap.PinnedObjects, 1)
	return true
}

// compactInPlace slides down what is left in a page, around any pinned objects. The page then takes the next copies.
func (c *Heap) compactInPlace(p *Page) {
	var left []heap.Ref
	p.Each(func(r heap.Ref) {
		if o := c.heap.Object(r); o.Pinned() {
			o.Flags |= heap.Marked // or Evacuated would free it
			c.heap.Count(heap.PinnedObjects, 1)
		} else {
			left = append(left, r)
		}
	})
	for _, r := range left {
		p.Remove(r)
	}
	p.Evacuated(c.Marker.Tracer)
	for _, r := range left {
		was := c.heap.Object(r).Address
		p.Place(r)
		c.moved(r, was)
	}
	p.condemned, p.Class.target = false, p
}

func (c *Heap) moved(r heap.Ref, from heap.Address) {
	h := c.heap
	o := h.Object(r)
	h.Machine.Touch(from, machine.Independent)
	h.Machine.Stream(from, int64(o.Size))
	h.Machine.Stream(o.Address, int64(o.Size))
	h.Count(heap.CopiedObjects, 1)
	h.Count(heap.CopiedBytes, int64(o.Size))
	if c.References.Concurrent {
		h.Count(heap.AtomicMarks, 1) // another thread may be copying it too
	}
	if c.Moved != nil {
		c.Moved(r, from)
	}
}

// UpdateRoots updates the roots, and the slots in which tardy objects and immortals may refer into pages.
func (c *Heap) UpdateRoots() {
	c.Threads.Do(func() { c.tardy.Incoming(c.Marker.Tracer) })
	c.Marker.Reset()
}

// EndEvacuation frees the condemned pages.
func (c *Heap) EndEvacuation() {
	for _, p := range c.inUse {
		p.condemned = p.condemned && !p.kept
	}
	c.release(c.Marker.Tracer, func(p *Page) bool { return p.condemned })
}
