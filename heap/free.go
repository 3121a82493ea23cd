package heap

import (
	"slices"

	"github.com/gcsim-project/gcsim/internal/hostmem"
	"github.com/gcsim-project/gcsim/object"
)

// frees gives dead objects' Refs back, and tells the listeners.
type frees struct {
	*graph
	freeing func(Ref)
	freed   func([]Ref, object.Bytes)
	// forget hears first of each object that has rare bits.
	forget func(Ref)
	// everyFree says that freeing hears of every object.
	everyFree bool
	// Within gather, the frees after the first wait in gone, and are reported together.
	mayGather, gathering bool
	gone                 []Ref
	goneBytes            object.Bytes
	// dead is where a sweep lists what it is about to free.
	dead []Ref
}

// Release clears one object's weak referrers, takes it from its space, and frees it.
func (h *Heap) Release(r Ref) {
	if h.objects[r].rare&heldWeakly != 0 {
		h.Weak.ClearReferrers(r)
	}
	if s := h.objects[r].Space; s != 0 { // else Free reports it as freed twice
		h.spaces[s].Remove(r)
	}
	h.Free(r)
}

// Free ends an object that its space has already dropped. Spaces call it; collectors call Release.
func (h *Heap) Free(r Ref) {
	f := &h.frees
	size := f.retire(r)
	f.gone, f.goneBytes = append(f.gone, r), f.goneBytes+size
	// The first is reported at once, as all frees of an event count as happening at its time.
	if !f.gathering || len(f.gone) >= stretch {
		f.report()
		f.gathering = f.mayGather
	}
}

// retire gives an object's Ref back, and returns its size.
func (f *frees) retire(r Ref) object.Bytes {
	o := &f.objects[r]
	if f.needsNotice(o) {
		if o.rare != 0 {
			f.forget(r)
		}
		f.freeing(r)
	}
	o.Space, o.Flags = 0, 0
	if spare := &f.spare[o.shape&63]; !spare.giveToOpen(r) {
		spare.openWord(r)
	}
	return o.Size
}

func (f *frees) needsNotice(o *Object) bool {
	return o.Space == 0 || o.Flags&Finalizable|Flags(o.rare) != 0 || f.everyFree
}

func (f *frees) report() {
	if gone, bytes := f.gone, f.goneBytes; len(gone) > 0 {
		f.gone, f.goneBytes = gone[:0], 0
		f.freed(gone, bytes)
	}
}

// gather runs work that may free many objects one by one. That only speeds up the simulator.
func (f *frees) gather(work func()) {
	f.mayGather = true
	work()
	f.mayGather, f.gathering = false, false
	f.report()
}

// freeAll is Free for many objects, and returns the sum of their sizes.
func (f *frees) freeAll(refs []Ref) (bytes object.Bytes) {
	for i := 0; i < len(refs); i++ {
		n, some := f.freePlain(refs[i:])
		if i, bytes = i+n, bytes+some; i < len(refs) {
			bytes += f.retire(refs[i])
		}
	}
	if len(refs) > 0 {
		f.freed(refs, bytes)
	}
	return bytes
}

// freePlain frees objects up to the first that needs a call. Without calls, its loop is quick.
func (f *frees) freePlain(refs []Ref) (n int, bytes object.Bytes) {
	objects := f.objects
	for i, r := range refs {
		o := &objects[r]
		if f.needsNotice(o) || !f.spare[o.shape&63].giveToOpen(r) {
			return i, bytes
		}
		o.Space, o.Flags, bytes = 0, 0, bytes+o.Size
	}
	return len(refs), bytes
}

// sweep frees the objects of a list that are in a space and lack a bit. It clears the bit in the
// others there, and returns those, in the list's memory. It tells freed of the rest, some at a time.
func (f *frees) sweep(list []Ref, space SpaceID, bit Flags, freed func(dead []Ref, sizes object.Bytes)) (kept []Ref) {
	kept, f.dead = list[:0], hostmem.Reserve(f.dead, stretch)
	for part := range slices.Chunk(list, stretch) {
		var dead []Ref
		kept, dead = f.sift(part, space, bit, kept)
		freed(dead, f.freeAll(dead))
	}
	return kept
}

// sift is sweep's first pass. Its loop is so short that the host fetches many headers side by side.
func (f *frees) sift(part []Ref, space SpaceID, bit Flags, kept []Ref) (_, _ []Ref) {
	objects, dead, n := f.objects, (*[stretch]Ref)(f.dead[:stretch]), uint(0)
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
