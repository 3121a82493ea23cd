package generational

import (
	"slices"

	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
)

// An oldSpace is the old generation, and its way of doing a full collection.
type oldSpace interface {
	heap.Space
	available() object.Bytes
	// collect traces with t, which condemns everything, and offers the young survivors to promote.
	collect(t *heap.Tracer, young []*heap.Bump, large *heap.FreeList, promote func(heap.Ref) bool)
}

func (c *collector) openOld() {
	h := c.heap
	c.smallSize = h.LargeSize()
	switch c.old {
	case "semispace":
		c.tenured = copied{heap.NewSemispaces(h, "old", c.oldest()), h, !c.depthFirst}
	case "marksweep":
		blocks := heap.NewBlocks(h, "old")
		c.tenured, c.smallSize = swept{blocks, h}, blocks.Largest()
	default:
		c.tenured = compacted{heap.NewBump(h, "old"), h}
	}
	if c.old == "marksweep" || c.old == "compact" && !c.policy.contiguous {
		h.AddMarkBits()
	}
	if c.policy.contiguous && c.old != "marksweep" {
		c.smallSize = heap.MaxLimit
	}
	c.large = heap.NewLarge(h, "large")
	c.tenured.Accounts().SetGeneration(c.oldest())
	c.large.SetGeneration(c.oldest())
}

func (c *collector) placeOld(r heap.Ref) bool {
	if c.heap.Object(r).Size > c.smallSize {
		return c.large.Place(r)
	}
	return c.tenured.Place(r)
}

func traceAll(t *heap.Tracer, large *heap.FreeList) {
	t.AllRoots()
	t.Drain()
	large.Sweep()
}

type compacted struct {
	*heap.Bump
	heap *heap.Heap
}

func (s compacted) available() object.Bytes { return s.Available() }

func (s compacted) collect(t *heap.Tracer, young []*heap.Bump, large *heap.FreeList, promote func(heap.Ref) bool) {
	traceAll(t, large)
	s.heap.Compact(slices.Insert(slices.Clone(young), 0, s.Bump), promote)
}

type swept struct {
	*heap.Blocks
	heap *heap.Heap
}

func (s swept) available() object.Bytes { return s.heap.Uncommitted() + s.Room() }

func (s swept) collect(t *heap.Tracer, young []*heap.Bump, large *heap.FreeList, promote func(heap.Ref) bool) {
	traceAll(t, large)
	// Eagerly: a card must never lead to a dead object whose targets are freed.
	s.Sweep()
	s.heap.FinishSweeping()
	s.heap.Compact(young, promote)
}

type copied struct {
	*heap.Semispaces
	heap   *heap.Heap
	cheney bool
}

func (s copied) available() object.Bytes { return s.Available() }

func (s copied) collect(t *heap.Tracer, young []*heap.Bump, large *heap.FreeList, promote func(heap.Ref) bool) {
	h, spare := s.heap, s.Available()
	from := s.Flip()
	t.Condemn(s.Bump, heap.Spare)
	for _, space := range append(young, from) {
		t.Condemn(space, heap.Evacuate)
	}
	// Old survivors must all fit, so young ones get only the room that was free.
	t.Cheney, t.Move = s.cheney, func(r, _ heap.Ref) {
		if o := h.Object(r); o.Space == from.ID {
			s.Place(r)
		} else if n := h.Footprint(o); n <= min(spare, h.LargeSize()) && s.Place(r) {
			spare -= n
		}
	}
	traceAll(t, large)
	from.Evacuated(t)
	// Those that had to stay get a second chance, now that the garbage is gone.
	for _, space := range young {
		space.Evacuated(t)
		space.Each(func(r heap.Ref) { h.Object(r).Flags |= heap.Marked })
	}
	h.Compact(young, promote)
}
