package shenandoah

import (
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/machine"
)

// updateSlots heals an object's references into the collection set.
func (c *collector) updateSlots(r heap.Ref) {
	h := c.heap
	o := h.Object(r)
	h.Touch(o, machine.Independent)
	h.Machine.Stream(o.Address, min(int64(o.Slots())*heap.ReferenceSize, int64(o.Size))+1)
	h.Count(heap.WalkedObjects, 1)
	h.Count(heap.ScannedSlots, int64(o.Slots()))
	for i := range uint32(o.Slots()) {
		if s := (heap.Slot{Holder: r, Index: i}); c.References.Stale(s) {
			c.heal(s)
		}
	}
}

// heal reads the forwarding pointer in the old copy, and updates the slot.
func (c *collector) heal(s heap.Slot) {
	c.heap.Machine.Touch(c.References.Address(s), machine.Independent)
	c.References.Update(s)
}
