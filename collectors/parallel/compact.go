package parallel

import (
	"github.com/gcsim-project/gcsim/collectors/hotspot"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
)

// compact is a full collection. One that was requested leaves no dead wood.
func (c *collector) compact(requested bool) {
	c.timed(&c.policy.major, requested, func() {
		h, t := c.heap, c.marker
		h.Begin(heap.Full, true)
		h.Machine.CountSerial(heap.RuntimeObjects, hotspot.OwnIn(c.env).Objects)
		t.Reset()
		t.CondemnAll()
		t.AllRoots()
		t.Drain()

		old, young := c.summarize()
		var prefix object.Bytes
		if maximal := c.schedule.next(requested || old.total+young > old.capacity); !maximal {
			prefix = old.densePrefix()
		}
		c.countLookups(old, young, prefix)
		h.Compact(c.spaces(), c.slider(prefix))

		c.boundary.Rebuild()
		if c.eden.Filled()+c.from.Filled()+c.to.Filled() > 0 {
			c.old.Each(c.cards.RememberAll) // HotSpot does not work out which cards point into young
		}
	})
	if !requested && c.from.Filled() == 0 {
		c.swapSurvivors()
		c.resize()
	}
}

// spaces lists the spaces in the order of compaction.
func (c *collector) spaces() []*heap.Bump { return []*heap.Bump{c.old, c.eden, c.from, c.to} }

func (c *collector) eachMarked(visit func(heap.Ref, *heap.Object)) {
	for _, s := range c.spaces() {
		s.Each(func(r heap.Ref) {
			if o := c.heap.Object(r); o.Flags&heap.Marked != 0 {
				visit(r, o)
			}
		})
	}
}

// summarize returns what marking found live in each generation.
func (c *collector) summarize() (old *summary, young object.Bytes) {
	old = newSummary(c.layout.Grain, c.old.Top(), c.old.Top()+c.old.Available())
	c.eachMarked(func(r heap.Ref, o *heap.Object) {
		if o.Space == c.old.ID {
			old.add(c.old.Offset(r), c.heap.Footprint(o))
		} else {
			young += c.heap.Footprint(o)
		}
	})
	return old, young
}

// countLookups charges for finding new addresses, which no header holds. In the dense prefix, or in a
// region without garbage, one addition does it. Elsewhere it takes a walk through the mark bits.
func (c *collector) countLookups(old *summary, young, prefix object.Bytes) {
	h := c.heap
	var lookups int64
	c.eachMarked(func(r heap.Ref, _ *heap.Object) {
		for _, target := range h.Slots(r) {
			switch {
			case target == 0:
			case h.GenerationOf(target) == 0:
				lookups++
			case h.Object(target).Space == c.old.ID:
				if offset := c.old.Offset(target); offset >= prefix && !old.isFull(offset) {
					lookups++
				}
			}
		}
	})
	// Threads take a region each, whatever the shape of the graph.
	defer h.Machine.Divide(h.Machine.Spent(), len(old.live)+int(young/c.layout.Grain)+1)
	h.Count(heap.AddressLookups, lookups)
}

// slider returns where compaction puts each survivor, in address order. Once
// a space is full it goes on to the survivor's own, and never comes back for a smaller object.
func (c *collector) slider(prefix object.Bytes) func(heap.Ref) bool {
	target := c.old
	return func(r heap.Ref) bool {
		source := c.heap.SpaceOf(r).(*heap.Bump)
		if source == c.old {
			c.old.Skip(max(min(c.old.Offset(r), prefix)-c.old.Top(), 0))
		}
		if target.Place(r) {
			return true
		}
		target = source
		return false
	}
}
