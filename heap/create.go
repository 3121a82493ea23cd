package heap

import (
	"math/bits"

	"github.com/gcsim-project/gcsim/internal/hostmem"
	"github.com/gcsim-project/gcsim/object"
)

// shapeOf rounds a slot count up to 0, 1, 2, 3, 4, 6, 8, 12, 16, ...
func shapeOf(slots uint32) (shape uint8, capacity uint32) {
	if slots <= 4 {
		return uint8(slots), slots
	}
	shift := bits.Len32(slots-1) - 2
	halves := (slots-1)>>shift + 1 // 3 or 4
	return uint8(2*shift) + uint8(halves), halves << shift
}

// Create makes an object with null slots. It has no place in memory until a space gives it one.
func (h *Heap) Create(size object.Bytes, slots uint32, hints object.Hints, flags Flags) Ref {
	var r [1]Ref
	if shape, _ := shapeOf(slots); h.spare[shape&63].top != 0 {
		r[0] = h.spare[shape&63].take()
	} else {
		h.newRefs(r[:], slots)
	}
	h.reset(&h.objects[r[0]], size, slots, hints, flags)
	return r[0]
}

// newRefs fills refs with Refs that have room for so many slots.
func (h *Heap) newRefs(refs []Ref, slots uint32) {
	shape, capacity := shapeOf(slots)
	spare := &h.spare[shape&63]
	for i := range refs {
		if spare.top == 0 && !spare.nextWord() {
			h.grow(refs[i:], shape, capacity)
			return
		}
		refs[i] = spare.take()
	}
}

// grow fills refs with Refs that have never been used.
func (h *Heap) grow(refs []Ref, shape uint8, capacity uint32) {
	r, first := len(h.objects), len(h.slots)
	objects, slots := r+len(refs), first+len(refs)*int(capacity)
	if objects > maxCells || slots > maxCells {
		panic(ErrTooMany)
	}
	h.objects, h.slots = hostmem.Reserve(h.objects, objects)[:objects], hostmem.Reserve(h.slots, slots)[:slots]
	for i := range refs {
		o := &h.objects[r+i]
		refs[i], o.first, o.shape = Ref(r+i), uint32(first)+uint32(i)*capacity, shape
	}
}

func (h *Heap) reset(o *Object, size object.Bytes, slots uint32, hints object.Hints, flags Flags) {
	o.Size, o.slots, o.Flags, o.Hints, o.Age = size, slots, flags, hints, 0
	if slots > 2 {
		clear(h.slotsOf(o))
	} else if slots > 0 { // the commonest cases, without a call
		h.slots[o.first], h.slots[o.first+slots-1] = 0, 0
	}
}

// Born charges for the allocation of an object that a space has just placed.
func (h *Heap) Born(r Ref) {
	o := &h.objects[r]
	if o.Space == 0 {
		panic(Faultf("it accepted an allocation, but put the object in no space"))
	}
	h.Count(h.traits[o.Space].allocation, 1)
	h.counts[ZeroedBytes] += int64(h.Footprint(o))
}
