package heap

import (
	"math/bits"

	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

// StickyCounts are reference counts of a few bits, in a side table. One that reaches
// its greatest value sticks there, and only a trace can then free its object.
//
// Only objects of generation 0 are counted. The host keeps a count in header bits, so it is 0 once its object is freed.
type StickyCounts struct {
	heap      *Heap
	table     sideTable
	one, mask Flags
}

// countGranule is the bytes of heap that have one count.
const countGranule = 16

// NewStickyCounts makes counts of 2, 4 or 8 bits, which take the header bits from lowest up.
func NewStickyCounts(h *Heap, lowest Flags, width int) *StickyCounts {
	shift := uint(bits.TrailingZeros(uint(8 * countGranule / width)))
	h.AddTable(func() object.Bytes { return h.committed >> shift })
	return &StickyCounts{heap: h, table: newSideTable(h, shift), one: lowest, mask: lowest<<width - lowest}
}

// Raise counts one more reference to an object.
func (c *StickyCounts) Raise(r Ref) {
	h := c.heap
	if h.GenerationOf(r) != 0 {
		return
	}
	o := &h.objects[r]
	c.table.touch(h, o.Address)
	h.Count(CountUpdates, 1)
	if o.Flags&c.mask != c.mask {
		o.Flags += c.one
	}
}

// Lower counts one reference fewer, and reports whether that was the last. It ignores an object that has no count.
func (c *StickyCounts) Lower(r Ref) (last bool) {
	h := c.heap
	o := &h.objects[r]
	if o.Flags&c.mask == 0 {
		return false
	}
	h.Machine.Touch(c.table.base+o.Address>>c.table.shift, machine.Independent) // a branch waits for the result
	h.Count(CountUpdates, 1)
	if o.Flags&c.mask != c.mask {
		o.Flags -= c.one
	}
	return o.Flags&c.mask == 0
}

// Forget takes an object's count away.
func (c *StickyCounts) Forget(r Ref) { c.heap.objects[r].Flags &^= c.mask }

// ScanDead returns the slots of an object that has lost its last reference, and charges for reading them.
func (c *StickyCounts) ScanDead(r Ref) []Ref {
	h := c.heap
	o := &h.objects[r]
	h.Count(ReleasedObjects, 1)
	h.Count(ScannedSlots, int64(o.slots()))
	h.Touch(o, machine.Dependent)
	if o.slots() > 2 {
		h.Machine.Stream(o.Address, int64(o.slotAddress(o.slots()-1)-o.Address)+1)
	}
	return h.slotsOf(o)
}

// RaiseFromRoots counts the roots, which a Tracer has just read, and appends the objects that they hold to a list.
func (c *StickyCounts) RaiseFromRoots(held []Ref) []Ref {
	for _, r := range c.heap.roots {
		if r != 0 {
			c.Raise(r)
			held = append(held, r)
		}
	}
	return held
}

// RaiseFromImmortals counts the references that the latest Tracer.AllRoots found in immortals.
func (c *StickyCounts) RaiseFromImmortals() {
	if m := c.heap.immortal; m != nil {
		for _, s := range m.slots.slots {
			c.Raise(c.heap.Load(s))
		}
	}
}
