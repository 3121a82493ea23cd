package heap

import (
	"slices"

	"github.com/gcsim-project/gcsim/internal/hostmem"
	"github.com/gcsim-project/gcsim/object"
)

// frees is the state of freeing: who hears of it, and the Refs that it gives back.
type frees struct {
	freeing func(Ref)
	freed   func([]Ref, object.Bytes)
	// everyFree says that freeing hears of every object.
	everyFree bool
	// together says that FreeTogether is running, and gathering that its first free is past.
	together, gathering bool
	// gone holds the objects from Free that freed has yet to hear of.
	gone      []Ref
	goneBytes object.Bytes
	// dead is where a sweep lists what it is about to free.
	dead []Ref
	// spare holds the freed Refs, by slot capacity. A Ref keeps its slot storage for good.
	spare [64]spareRefs
}

// Release takes one object from its space and frees it.
func (h *Heap) Release(r Ref) {
	if s := h.objects[r].Space; s != 0 { // else Free reports it as freed twice
		h.spaces[s].Remove(r)
	}
	h.Free(r)
}

// Free ends an object that its space has already dropped. Spaces call it; collectors call Release.
func (h *Heap) Free(r Ref) {
	size := h.retire(r)
	h.gone, h.goneBytes = append(h.gone, r), h.goneBytes+size
	// An event's frees are dated by the first, so that cannot wait.
	if !h.gathering || len(h.gone) >= stretch {
		h.reportFrees()
		h.gathering = h.together
	}
}

// retire gives an object's Ref back, and returns its size.
func (h *Heap) retire(r Ref) object.Bytes {
	o := &h.objects[r]
	if h.needsNotice(o) {
		h.freeing(r)
	}
	o.Space, o.Flags = 0, 0
	if spare := &h.spare[o.shape&63]; !spare.giveToOpen(r) {
		spare.openWord(r)
	}
	return o.Size
}

func (f *frees) needsNotice(o *Object) bool {
	return o.Space == 0 || o.Flags&Finalizable != 0 || f.everyFree
}

func (f *frees) reportFrees() {
	if gone, bytes := f.gone, f.goneBytes; len(gone) > 0 {
		f.gone, f.goneBytes = gone[:0], 0
		f.freed(gone, bytes)
	}
}

// FreeTogether runs work that may free many objects one by one. That only speeds up the simulator.
func (h *Heap) FreeTogether(work func()) {
	h.together = true
	work()
	h.together, h.gathering = false, false
	h.reportFrees()
}

// freeAll is Free for many objects, and returns the sum of their sizes.
func (h *Heap) freeAll(refs []Ref) (bytes object.Bytes) {
	for i := 0; i < len(refs); i++ {
		n, some := h.freePlain(refs[i:])
		if i, bytes = i+n, bytes+some; i < len(refs) {
			bytes += h.retire(refs[i])
		}
	}
	if len(refs) > 0 {
		h.freed(refs, bytes)
	}
	return bytes
}

// freePlain stops at an object that takes a call to free, and so is quick.
func (h *Heap) freePlain(refs []Ref) (n int, bytes object.Bytes) {
	objects := h.objects
	for i, r := range refs {
		o := &objects[r]
		if h.needsNotice(o) || !h.spare[o.shape&63].giveToOpen(r) {
			return i, bytes
		}
		o.Space, o.Flags, bytes = 0, 0, bytes+o.Size
	}
	return len(refs), bytes
}

// sweep frees the objects of a list that are in a space and lack a bit. It clears the bit in the
// others there, and returns those, in the list's memory. It tells freed of the rest, some at a time.
func (h *Heap) sweep(list []Ref, space SpaceID, bit Flags, freed func(dead []Ref, sizes object.Bytes)) (kept []Ref) {
	kept, h.dead = list[:0], hostmem.Reserve(h.dead, stretch)
	for part := range slices.Chunk(list, stretch) {
		var dead []Ref
		kept, dead = h.sift(part, space, bit, kept)
		freed(dead, h.freeAll(dead))
	}
	return kept
}

// sift is sweep's first pass. Its loop is so short that the host fetches many headers side by side.
func (h *Heap) sift(part []Ref, space SpaceID, bit Flags, kept []Ref) (_, _ []Ref) {
	objects, dead, n := h.objects, (*[stretch]Ref)(h.dead[:stretch]), uint(0)
	for _, r := range part {
		switch o := &objects[r]; {
		case o.Space != space:
		case o.Flags&bit == 0:
			dead[n%stretch] = r
			n++
		default:
			o.Flags &^= bit
			kept = kept[:len(kept)+1]
			kept[len(kept)-1] = r
		}
	}
	return kept, dead[:n]
}

// OnFree adds a listener that hears of each object just before it goes.
func (h *Heap) OnFree(listen func(Ref)) {
	first := h.freeing
	h.everyFree, h.freeing = true, func(r Ref) {
		first(r)
		listen(r)
	}
}
