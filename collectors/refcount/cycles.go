package refcount

import (
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

// cycles is the state of trial deletion.
type cycles struct {
	candidates []heap.Ref
	// listed stays set when a Ref is reused, so that none is listed twice.
	listed heap.Table[bool]
	// skipTardy says that the search under way stops at tardy objects.
	skipTardy    bool
	region, work []heap.Ref
}

// suspect makes an object a candidate, unless it has no slots to be in a cycle by.
func (c *collector) suspect(r heap.Ref, o *heap.Object) {
	if o.Flags&candidate == 0 && o.Slots() > 0 {
		o.Flags |= candidate
		c.heap.Count(heap.RememberedStores, 1)
		if !*c.listed.Known(uint32(r)) {
			c.list(r)
		}
	}
}

func (c *collector) list(r heap.Ref) {
	*c.listed.Known(uint32(r)), c.candidates = true, heap.Push(c.heap, c.candidates, r)
}

// outside reports whether the search leaves an object, and its count, alone.
func (c *collector) outside(o *heap.Object) bool {
	return o.Hints&object.Immortal != 0 || c.skipTardy && o.Hints&object.Tardy != 0
}

// releaseRetained frees what has no count, or has one only by a soft slot or an ephemeron that should be cleared.
func (c *collector) releaseRetained() {
	if c.releaseZeros(machine.Forever); c.heap.Weak.Retaining() {
		c.heap.Weak.Trace()
		c.releaseZeros(machine.Forever)
	}
}

// collectCycles is the synchronous cycle collector of Bacon and Rajan (2001).
func (c *collector) collectCycles(complete bool) {
	c.markRoots(complete)
	c.markGray()
	c.scan()
	c.collectWhite()
	c.candidates = append(c.region[:0], c.candidates...)
	c.releaseZeros(machine.Forever)
}

// markRoots grays the candidates that the search is to start from.
func (c *collector) markRoots(complete bool) {
	h := c.heap
	// The region starts as the candidates, in their memory: either may hold every object.
	candidates := c.candidates
	c.skipTardy, c.region, c.candidates = !complete, candidates[:0], nil
	for _, r := range candidates {
		o := h.Object(r)
		if o.Flags&candidate != 0 && o.Hints&object.Immortal == 0 && c.outside(o) {
			c.candidates = append(c.candidates, r)
			continue
		}
		if o.Flags&candidate != 0 && !c.outside(o) {
			c.enter(r, o)
		}
		o.Flags &^= candidate
		*c.listed.Known(uint32(r)) = false
	}
}

// markGray is MarkGray: it grays all that the candidates reach, and subtracts the references within that region.
func (c *collector) markGray() {
	for _, r := range c.region {
		for c.work = append(c.work, r); len(c.work) > 0; {
			r := c.work[len(c.work)-1]
			c.work = c.work[:len(c.work)-1]
			c.inside(r, c.subtract)
		}
	}
}

// scan is Scan and ScanBlack: what still has a count is held from outside, so it and
// all that it reaches turn black, and get their references back. What stays gray is white.
func (c *collector) scan() {
	h := c.heap
	h.Count(heap.CycleSteps, int64(len(c.region)))
	for _, r := range c.region {
		if o := h.Object(r); o.Flags&gray != 0 && !c.unreferenced(r, o) {
			o.Flags &^= gray
			c.work = append(c.work, r)
		}
	}
	// This pass must follow the live paths in order, so it is what limits threads.
	heap.Share(h, &c.work, func(r heap.Ref) { c.inside(r, c.restore) })
}

func (c *collector) enter(r heap.Ref, o *heap.Object) {
	o.Flags |= gray
	c.region = heap.Push(c.heap, c.region, r)
	c.heap.Count(heap.MarkedObjects, 1)
	c.heap.Log.Traced += o.Size
}

// inside visits the targets of an object that are within the search.
func (c *collector) inside(r heap.Ref, visit func(target heap.Ref, o *heap.Object, byKeystone bool)) {
	h, keystone := c.heap, c.isKeystone(r)
	h.Count(heap.ScannedSlots, int64(len(h.Slots(r))))
	for i, target := range h.Slots(r) {
		if target == 0 || c.weak && !h.Weak.Counted(heap.Slot{Holder: r, Index: uint32(i)}) {
			continue
		}
		if o := h.Object(target); !c.outside(o) {
			h.Touch(o, machine.Dependent)
			if !keystone {
				h.Count(heap.VisitedTests, 1)
			}
			visit(target, o, keystone)
		} else if o.Hints&object.Immortal == 0 {
			// A dead cycle may run through this tardy object: a complete search must look.
			c.suspect(target, o)
		}
	}
}

func (c *collector) subtract(target heap.Ref, o *heap.Object, byKeystone bool) {
	c.lower(target, o, byKeystone)
	if o.Flags&gray == 0 {
		c.enter(target, o)
		c.work = append(c.work, target)
	}
}

func (c *collector) restore(target heap.Ref, o *heap.Object, byKeystone bool) {
	c.raise(target, byKeystone)
	if o.Flags&gray != 0 {
		o.Flags &^= gray
		c.work = append(c.work, target)
	}
}

// collectWhite is CollectWhite: it frees the garbage. Only its references to objects outside the search are still counted.
func (c *collector) collectWhite() {
	h := c.heap
	c.forgetWhiteWeakSlots()
	for _, r := range c.region {
		if h.Object(r).Flags&gray == 0 {
			continue
		}
		for _, target := range h.Slots(r) {
			if o := h.Object(target); o.Space != 0 && c.outside(o) {
				c.drop(target, c.isKeystone(r))
			}
		}
		h.Count(heap.ReleasedObjects, 1)
		h.Release(r)
	}
}

// forgetWhiteWeakSlots empties the garbage's slots that are not strong, as clearing one would lower a count that the search has lowered already.
func (c *collector) forgetWhiteWeakSlots() {
	h := c.heap
	for _, r := range c.region {
		if h.Object(r).Flags&gray == 0 {
			continue
		}
		for _, weak := range h.Weak.Layout(r) {
			s := heap.Slot{Holder: r, Index: weak.Index}
			if target := h.Load(s); target != 0 && h.Weak.Counted(s) && c.outside(h.Object(target)) {
				c.drop(target, c.isKeystone(r))
			}
			h.Slots(r)[s.Index] = 0
		}
	}
}
