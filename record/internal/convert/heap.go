package convert

import (
	"math"
	"math/bits"
	"strings"

	"github.com/gcsim-project/gcsim/internal/hostmem"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/record/internal/instrument"
)

// A ref is an object's place in the heap, in 8-byte words. So refs are in order of birth.
type ref uint32

// firstRef leaves room for null, which is 0, to have the cells of an object. That saves branches.
const firstRef = 2

// A heap has every object at the place that it had in the JVM, so that an address needs no table to
// find it. What conversion knows of an object takes the place of its header, and its slots follow.
type heap struct {
	cells   []uint32 // two for each ref
	starts  []uint64 // a bit for each ref
	base    uint32   // the address of ref 0
	end     ref
	classes []*class
	// These are by class, and small enough to stay in the cache.
	firstSlot []uint8
	slotCount []uint32
	mirrored  map[uint32]*class // by the address of its java.lang.Class
}

// The cells of an object.
const (
	mentionsCell = iota // how many mentions are still to come
	originCell          // one more than its site, or 0; and from its birth on, its trace.ID
	classCell           // its class, shifted past the flags
	lengthCell          // its number of slots, if its class does not say; else its first slot

	keptFlag     = 1
	expungedFlag = 2
	flagWidth    = 2
	// forever is a count of mentions that never runs out.
	forever = math.MaxUint32
)

type class struct {
	name    string
	mirror  uint32
	super   *class
	loader  instrument.Loader
	fields  []field // with the inherited ones first
	statics []field // in its mirror, after the fields of java.lang.Class
}

// A field holds a reference.
type field struct {
	name   string
	offset uint32
}

const mirrorClass = "java.lang.Class"

func (c *class) isReferenceArray() bool {
	return strings.HasPrefix(c.name, "[L") || strings.HasPrefix(c.name, "[[")
}

// varies reports whether instances differ in their number of slots.
func (c *class) varies() bool { return c.isReferenceArray() || c.name == mirrorClass }

// ancestor returns the class or superclass of this name, or nil.
func (c *class) ancestor(name string) *class {
	for c != nil && c.name != name {
		c = c.super
	}
	return c
}

// slot returns the slot of the field that a name means in this class, or -1.
func (c *class) slot(name string) int {
	for i := len(c.fields) - 1; i >= 0; i-- {
		if c.fields[i].name == name {
			return i
		}
	}
	return -1
}

func newHeap(bottom, top uint32) *heap {
	end := int(top-bottom) + firstRef
	h := &heap{base: bottom - firstRef, end: ref(end), mirrored: map[uint32]*class{}}
	h.cells, h.starts = hostmem.Make[uint32](2*end, 2*end), make([]uint64, end/64+1)
	h.starts[end/64] = 1 << (end % 64) // so that the last object ends
	return h
}

func (h *heap) addClass(c *class) {
	first := uint8(lengthCell)
	if c.varies() {
		first++
	}
	h.classes, h.mirrored[c.mirror] = append(h.classes, c), c
	h.firstSlot, h.slotCount = append(h.firstSlot, first), append(h.slotCount, uint32(len(c.fields)))
}

// add makes an object, and returns its slots.
func (h *heap) add(o ref, class, slots uint32) []uint32 {
	h.starts[o/64] |= 1 << (o % 64)
	*h.cell(o, classCell), *h.cell(o, lengthCell) = class<<flagWidth, slots
	return h.slots(o)
}

// ref returns the object at an address. Any other number is null, such as the address of an object that came too late for the dump.
func (h *heap) ref(address uint32) ref {
	if o := ref(address - h.base); o < h.end && h.starts[o/64]>>(o%64)&1 != 0 {
		return o
	}
	return 0
}

func (h *heap) address(o ref) uint32 {
	if o == 0 {
		return 0
	}
	return uint32(o) + h.base
}

// after returns the next object, or the heap's end.
func (h *heap) after(o ref) ref {
	o++
	word, rest := o/64, h.starts[o/64]>>(o%64)<<(o%64)
	for rest == 0 {
		word++
		rest = h.starts[word]
	}
	return word*64 + ref(bits.TrailingZeros64(rest))
}

func span(from, to ref) object.Bytes { return 8 * object.Bytes(to-from) }

func (h *heap) cell(o ref, which int) *uint32 { return &h.cells[2*int(o)+which] }
func (h *heap) classNumber(o ref) uint32      { return *h.cell(o, classCell) >> flagWidth }
func (h *heap) classOf(o ref) *class          { return h.classes[h.classNumber(o)] }
func (h *heap) kept(o ref) bool               { return *h.cell(o, classCell)&keptFlag != 0 }
func (h *heap) expunged(o ref) bool           { return *h.cell(o, classCell)&expungedFlag != 0 }

// slots returns the addresses that an object holds.
func (h *heap) slots(o ref) []uint32 {
	c := h.classNumber(o)
	first, n := 2*int(o)+int(h.firstSlot[c]), h.slotCount[c]
	if h.firstSlot[c] != lengthCell {
		n = h.cells[first-1]
	}
	return h.cells[first : first+int(n)]
}

// mention counts a use that an object must be alive for.
func (h *heap) mention(o ref) {
	if n := h.cell(o, mentionsCell); *n != forever {
		*n++
	}
}
