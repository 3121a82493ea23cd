package heap

import (
	"math/bits"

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
	// gone holds the objects that freed has yet to hear of.
	gone      [256]Ref
	goneCount uint8
	goneBytes object.Bytes
	// spare holds the freed Refs, by slot capacity. A Ref keeps its slot storage for good.
	spare [64]spareRefs
}

// Free ends an object that its space has already dropped. Spaces call it; collectors call Release.
func (h *Heap) Free(r Ref) {
	h.discard(r, &h.objects[r])
	h.freedOne()
}

func (f *frees) freedOne() {
	// An event's frees are dated by the first, so that cannot wait.
	if !f.gathering {
		f.reportFrees()
		f.gathering = f.together
	}
}

// FreeTogether runs work that may free many objects one by one. That only speeds up the simulator.
func (h *Heap) FreeTogether(work func()) {
	h.together = true
	work()
	h.together, h.gathering = false, false
	h.reportFrees()
}

// discard is Free for a sweep, which must end with reportFrees.
func (h *Heap) discard(r Ref, o *Object) {
	if o.Space == 0 || o.Flags&Finalizable != 0 || h.everyFree {
		h.freeing(r)
	}
	o.Space, o.Flags = 0, 0
	h.gone[h.goneCount] = r
	h.goneCount++
	h.goneBytes += o.Size
	h.spare[o.shape&63].give(r)
	if int(h.goneCount) == len(h.gone)-1 {
		h.reportFrees()
	}
}

func (f *frees) reportFrees() {
	if gone, bytes := f.gone[:f.goneCount], f.goneBytes; len(gone) > 0 {
		f.goneCount, f.goneBytes = 0, 0
		f.freed(gone, bytes)
	}
}

// Release takes one object from its space and frees it.
func (h *Heap) Release(r Ref) {
	o := &h.objects[r]
	if o.Space != 0 { // else it is reported as freed twice
		h.spaces[o.Space].Remove(r)
	}
	h.discard(r, o)
	h.freedOne()
}

// OnFree adds a listener that hears of each object just before it goes.
func (h *Heap) OnFree(listen func(Ref)) {
	first := h.freeing
	h.everyFree, h.freeing = true, func(r Ref) {
		first(r)
		listen(r)
	}
}

// spareRefs is a set of freed Refs, which it hands out a word of bits at a time.
// So objects born together lie together in the host's memory, in whatever order others were freed.
type spareRefs struct {
	// top is the word in use, and base its first Ref.
	top  uint64
	base Ref
	// open lists the other words that are not empty, as a stack.
	open  []Ref
	words Table[uint64]
}

func (s *spareRefs) give(r Ref) {
	if r&^63 == s.base {
		s.top |= 1 << (r % 64)
	} else {
		s.giveElsewhere(r)
	}
}

func (s *spareRefs) giveElsewhere(r Ref) {
	if word := s.words.At(uint32(r / 64)); *word != 0 {
		*word |= 1 << (r % 64)
		return
	}
	if s.top != 0 {
		*s.words.At(uint32(s.base / 64)), s.open = s.top, append(s.open, s.base)
	}
	s.top, s.base = 1<<(r%64), r&^63
}

// take needs a word in use that is not empty.
func (s *spareRefs) take() Ref {
	r := s.base + Ref(bits.TrailingZeros64(s.top))
	s.top &= s.top - 1
	return r
}

// nextWord takes up the next word, if there is one.
func (s *spareRefs) nextWord() bool {
	last := len(s.open) - 1
	if last < 0 {
		return false
	}
	s.base, s.open = s.open[last], s.open[:last]
	word := &s.words.entries[s.base/64]
	s.top, *word = *word, 0
	return true
}
