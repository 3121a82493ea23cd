package heap

import (
	"math/bits"

	"github.com/gcsim-project/gcsim/internal/hostmem"
	"github.com/gcsim-project/gcsim/object"
)

// A graph holds the objects' headers and slots in the host's memory.
type graph struct {
	objects []Object
	slots   []Ref // of the objects that have more than inlineSlots
	roots   []Ref
	header  object.Bytes
	// spare holds the freed Refs, by slot capacity. A Ref keeps its slot storage for good.
	spare [64]spareRefs
	// positions holds each object's index in its space's list, where that space keeps it.
	positions Table[uint32]
	// prefetched keeps the compiler from dropping the reads of prefetch.
	prefetched uint32
}

const inlineSlots = 2

func (o *Object) inline() bool { return o.shape <= inlineSlots }

func (o *Object) slots() uint32 {
	n := uint32(o.words[1])
	if o.inline() {
		n = uint32(o.shape)
	}
	return n
}

// shapeOf rounds a slot count up to 0, 1, 2, 3, 4, 6, 8, 12, 16, ...
func shapeOf(slots uint32) (shape uint8, capacity uint32) {
	if slots <= 4 {
		return uint8(slots), slots
	}
	shift := bits.Len32(slots-1) - 2
	halves := (slots-1)>>shift + 1 // 3 or 4
	return uint8(2*shift) + uint8(halves), halves << shift
}

// newRefs fills refs with Refs that have room for so many slots.
func (g *graph) newRefs(refs []Ref, slots uint32) {
	shape, capacity := shapeOf(slots)
	spare := &g.spare[shape&63]
	for i := range refs {
		if spare.top == 0 && !spare.nextWord() {
			g.grow(refs[i:], shape, capacity)
			return
		}
		refs[i] = spare.take()
	}
}

// grow fills refs with Refs that have never been used.
func (g *graph) grow(refs []Ref, shape uint8, capacity uint32) {
	r, first := len(g.objects), len(g.slots)
	if shape <= inlineSlots {
		capacity = 0
	}
	objects, slots := r+len(refs), first+len(refs)*int(capacity)
	if objects > maxCells || slots > maxCells {
		panic(ErrTooMany)
	}
	g.objects, g.slots = hostmem.Reserve(g.objects, objects)[:objects], hostmem.Reserve(g.slots, slots)[:slots]
	for i := range refs {
		o := &g.objects[r+i]
		refs[i], o.words[0], o.shape = Ref(r+i), Ref(first+i*int(capacity)), shape
	}
}

func (g *graph) reset(o *Object, size object.Bytes, slots uint32, hints object.Hints, flags Flags) {
	o.Size, o.Flags, o.Hints, o.Age = size, flags, hints, 0
	if slots <= inlineSlots {
		o.words, o.shape = [inlineSlots]Ref{}, uint8(slots)
	} else {
		o.words[1] = Ref(slots)
		clear(g.slotsOf(o))
	}
}

func (g *graph) slotsOf(o *Object) []Ref {
	if o.inline() {
		return o.words[:o.shape]
	}
	return g.slots[o.words[0] : o.words[0]+o.words[1]]
}

// A SlotNumber names a slot of an object in side tables. An object's are consecutive, and none is 0.
type SlotNumber uint32

// outOfLine is added to the index of a slot in graph.slots. The numbers below it go by Ref.
const outOfLine = inlineSlots * maxCells

func (g *graph) slotNumber(s Slot) SlotNumber {
	if o := &g.objects[s.Holder]; !o.inline() {
		return outOfLine + SlotNumber(o.words[0]) + SlotNumber(s.Index)
	}
	return inlineSlots*SlotNumber(s.Holder) + SlotNumber(s.Index)
}

// split says which of a side table's two parts has a slot's entry, and where.
func (n SlotNumber) split() (part, index uint32) { return uint32(n / outOfLine), uint32(n % outOfLine) }

// expectedSlots returns how many entries each part of a side table should have room for.
func (g *graph) expectedSlots() (inline, others int) {
	return inlineSlots * cap(g.objects), cap(g.slots)
}

func (g *graph) footprint(size object.Bytes) object.Bytes {
	return (max(size+g.header, 1) + align - 1) &^ (align - 1)
}

func (g *graph) footprints(refs []Ref) (sum object.Bytes) {
	for _, r := range refs {
		sum += g.footprint(g.objects[r].Size)
	}
	return sum
}

// end returns the address just past an object.
func (g *graph) end(r Ref) Address {
	return g.objects[r].Address + Address(g.footprint(g.objects[r].Size))
}
