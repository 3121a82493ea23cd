package regional

import (
	"cmp"
	"slices"

	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
)

// Write implements heap.Barrier.
func (c *collector) Write(s heap.Slot, _, value heap.Ref) {
	c.heap.Count(heap.Barriers, 1)
	c.keep(s, value)
}

// keep remembers a slot of an old object that refers into another region.
func (c *collector) keep(s heap.Slot, target heap.Ref) {
	h := c.heap
	if h.GenerationOf(s.Holder) == 0 {
		return
	}
	switch g := c.of(target); {
	case g == nil || g.ID == h.Object(s.Holder).Space:
	case g.Generation() == 0:
		c.intoYoung.Remember(s)
	default:
		h.Count(heap.RememberedStores, 1)
		if g.incoming = append(g.incoming, s); len(g.incoming) > g.tidyAt {
			h.Background(func() { c.tidy(g) })
		}
	}
}

// tidy drops the repeated and the stale entries of a region's remembered set, as G1's refinement threads do.
func (c *collector) tidy(g *region) {
	h := c.heap
	h.Count(heap.ScannedSlots, int64(len(g.incoming)))
	g.incoming = slices.DeleteFunc(g.incoming, func(s heap.Slot) bool {
		return h.Object(h.Load(s)).Space != g.ID || h.GenerationOf(s.Holder) == 0
	})
	slices.SortFunc(g.incoming, func(a, b heap.Slot) int {
		return cmp.Or(cmp.Compare(a.Holder, b.Holder), cmp.Compare(a.Index, b.Index))
	})
	g.incoming = slices.Compact(g.incoming)
	g.tidyAt = 2*len(g.incoming) + 256
}

// scanRemembered traces the slots by which the rest of the heap refers to the condemned regions.
func (c *collector) scanRemembered(old []*region) {
	h, t := c.heap, c.evacuator
	c.scratch = append(c.scratch[:0], c.intoYoung.Take()...)
	for _, g := range old {
		c.scratch = append(c.scratch, g.incoming...)
	}
	// A condemned holder is scanned if it is reached. All are sorted out first, as tracing moves them.
	c.scratch = slices.DeleteFunc(c.scratch, func(s heap.Slot) bool { return h.Load(s) == 0 || t.Condemned(s.Holder) })
	for _, s := range c.scratch {
		c.keep(s, t.Remembered(s))
	}
}

// rebuildRemembered starts again, after objects have changed regions or roles without being traced.
func (c *collector) rebuildRemembered() {
	h := c.heap
	c.intoYoung.Take()
	for _, g := range c.old.regions {
		g.incoming = g.incoming[:0]
	}
	h.Each(func(r heap.Ref) {
		h.Count(heap.ScannedSlots, int64(len(h.Slots(r))))
		for i, target := range h.Slots(r) {
			c.keep(heap.Slot{Holder: r, Index: uint32(i)}, target)
		}
	})
}

func (c *collector) rememberedBytes() (n object.Bytes) {
	for _, g := range c.old.regions {
		n += 8 * object.Bytes(len(g.incoming))
	}
	return n
}
