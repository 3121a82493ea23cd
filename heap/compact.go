package heap

import "github.com/gcsim-project/gcsim/object"

// Compact is sliding compaction, as in Lisp 2. After marking, it frees the
// unmarked objects of the spaces and empties them. Then, in address order, it
// offers each survivor to place. One that place refuses slides down in its own space.
func (h *Heap) Compact(spaces []*Bump, place func(Ref) bool) {
	survivors := make([][]Ref, len(spaces))
	for i, b := range spaces {
		survivors[i] = b.takeMarked()
	}
	for i, from := range spaces {
		for _, r := range survivors[i] {
			h.slide(r, place, from)
		}
	}
}

// takeMarked empties the space, and returns its marked objects. They share
// memory with its list, which is safe while objects only slide down.
func (b *Bump) takeMarked() []Ref {
	h, live := b.heap, b.members[:0]
	var dead, slots int64
	for i, r := range b.members {
		h.warmAhead(b.members, i)
		switch o := &h.objects[r]; {
		case r == 0:
		case o.Flags&Marked == 0:
			h.discard(r, o)
			if dead++; dead == 1 { // an event's frees are dated by the first, and this pass takes time
				h.reportFrees()
			}
		default:
			o.Flags &^= Marked
			live = append(live, r)
			slots += int64(o.slots)
			// The pass that adjusts slots leaps over the dead. It reads each target's new address from its header.
			h.Touch(o)
			for _, target := range h.slotsOf(o) {
				if target != 0 {
					h.Touch(&h.objects[target])
				}
			}
		}
	}
	h.reportFrees()
	if h.markBits {
		// Large objects leave most words empty, and a summary of the table leaps over those.
		h.Count(SweptCells, min(int64(b.top+bytesPerMarkWord-1)/bytesPerMarkWord, int64(len(b.members))))
	} else {
		h.Count(SkippedObjects, dead)
	}
	h.Count(ScannedSlots, slots)
	b.Drop(b.Used)
	b.truncate(0)
	return live
}

func (h *Heap) slide(r Ref, place func(Ref) bool, from *Bump) {
	o := &h.objects[r]
	was := o.Address
	h.Touch(o)
	if !place(r) && !from.Place(r) {
		panic(Faultf("compaction left no room for an object of the space %q", from.Name))
	}
	h.Count(CompactedObjects, 1)
	if o.Address != was {
		h.Count(CopiedBytes, int64(o.Size))
	}
}

const bytesPerMarkWord = 64 * align

// AddMarkBits keeps the marks in a side table, of a bit per word in use.
// Compaction then finds the survivors there, and reads no dead object's header.
func (h *Heap) AddMarkBits() {
	h.markBits = true
	h.AddTable(func() object.Bytes { return h.committed / (8 * align) })
}
