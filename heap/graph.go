package heap

import (
	"math/bits"

	"github.com/gcsim-project/gcsim/internal/hostmem"
	"github.com/gcsim-project/gcsim/object"
)

// A graph holds the objects' headers and slots in the host's memory.
type graph struct {
	objects []Object
	slots   []Ref
	roots   []Ref
	header  object.Bytes
	// spare holds the freed Refs, by slot capacity. A Ref keeps its slot storage for good.
	spare [64]spareRefs
	// positions holds each object's index in its space's list, where that space keeps it.
	positions Table[uint32]
	// prefetched keeps the compiler from dropping the reads of prefetch.
	prefetched uint32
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
	objects, slots := r+len(refs), first+len(refs)*int(capacity)
	if objects > maxCells || slots > maxCells {
		panic(ErrTooMany)
	}
	g.objects, g.slots = hostmem.Reserve(g.objects, objects)[:objects], hostmem.Reserve(g.slots, slots)[:slots]
	for i := range refs {
		o := &g.objects[r+i]
		refs[i], o.first, o.shape = Ref(r+i), uint32(first)+uint32(i)*capacity, shape
	}
}

func (g *graph) reset(o *Object, size object.Bytes, slots uint32, hints object.Hints, flags Flags) {
	o.Size, o.slots, o.Flags, o.Hints, o.Age = size, slots, flags, hints, 0
	if slots > 2 {
		clear(g.slotsOf(o))
	} else if slots > 0 { // the commonest cases, without a call
		g.slots[o.first], g.slots[o.first+slots-1] = 0, 0
	}
}

func (g *graph) slotsOf(o *Object) []Ref { return g.slots[o.first : o.first+o.slots] }

func (g *graph) slotNumber(s Slot) uint32 { return g.objects[s.Holder].first + s.Index }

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
