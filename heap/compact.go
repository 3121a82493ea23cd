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
	h := b.heap
	// An event's frees are dated by the first, so the pass that leads up to it is charged before.
	first := 0
	for first < len(b.members) && (b.members[first] == 0 || h.objects[b.members[first]].Flags&Marked != 0) {
		first++
	}
	var dead int
	count := func(refs []Ref, _ object.Bytes) { dead += len(refs) }
	live := h.sweep(b.members[:first], b.ID, Marked, count)
	slots := h.adjust(live)
	rest := h.sweep(b.members[first:], b.ID, Marked, count)
	slots += h.adjust(rest)
	live = append(live, rest...) // which may move rest
	start := h.spent
	if h.markBits {
		// Large objects leave most words empty, and a summary of the table leaps over those.
		h.Count(SweptCells, min(int64(b.top+bytesPerMarkWord-1)/bytesPerMarkWord, int64(len(b.members))))
	} else {
		h.Count(SkippedObjects, int64(dead))
	}
	h.divide(start, len(b.members))
	h.Count(ScannedSlots, slots)
	b.Drop(b.Used)
	b.truncate(0)
	return live
}

// adjust is the pass that adjusts slots, which it counts. It leaps over the dead, and reads each target's new address from its header.
func (h *Heap) adjust(live []Ref) (slots int64) {
	for i, r := range live {
		h.warmAhead(live, i)
		o := &h.objects[r]
		slots += int64(o.slots)
		h.Touch(o)
		for _, target := range h.slotsOf(o) {
			if target != 0 {
				h.Touch(&h.objects[target])
			}
		}
	}
	return slots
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
