package heap

import (
	"slices"

	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

// Compact is sliding compaction, as in Lisp 2. After marking, it frees the
// unmarked objects of the spaces and empties them. Then, in address order, it
// offers each survivor to place. One that place refuses slides down in its own space.
// A pinned one is not offered: it stays, and the others are placed around it.
func (h *Heap) Compact(spaces []*Bump, place func(Ref) bool) {
	survivors := make([][]Ref, len(spaces))
	for i, b := range spaces {
		survivors[i] = b.takeMarked()
	}
	for i, from := range spaces {
		for j, r := range survivors[i] {
			h.prefetchAhead(survivors[i], j)
			from.slide(r, place)
		}
	}
}

// takeMarked empties the space, and returns its marked objects. They share
// memory with its list, which is safe while objects only slide down.
func (b *Bump) takeMarked() []Ref {
	h := b.heap
	b.absorb()
	// The time of the first free stands for all of the event's, so the survivors below it are charged first.
	first := 0
	for first < len(b.members) && (b.members[first] == 0 || h.objects[b.members[first]].Flags&Marked != 0) {
		first++
	}
	var dead int
	count := func(refs []Ref, _ object.Bytes) {
		if dead += len(refs); h.markBits == nil {
			for _, r := range refs { // only its size says where the next one starts
				h.Touch(&h.objects[r], machine.Dependent)
			}
		}
	}
	live := h.frees.sweep(b.members[:first], b.ID, Marked, count)
	slots := adjust(h, live)
	rest := h.frees.sweep(b.members[first:], b.ID, Marked, count)
	slots += adjust(h, rest)
	live = append(live, rest...) // which may move rest
	start := h.Machine.Spent()
	if h.markBits != nil {
		// Large objects leave most words empty, and a summary of the table leaps over those.
		h.Count(SweptCells, min(int64(b.top+bytesPerMarkWord-1)/bytesPerMarkWord, int64(len(b.members))))
	} else {
		h.Count(SkippedObjects, int64(dead))
	}
	h.Machine.Divide(start, len(b.members))
	h.Count(ScannedSlots, slots)
	var stay []Ref
	if len(h.pins) > 0 {
		live = slices.DeleteFunc(live, func(r Ref) bool {
			if b.isPinned(r) {
				stay = append(stay, r)
				adjustAll(h, r)
			}
			return b.isPinned(r)
		})
		h.Count(PinnedObjects, int64(len(stay)))
	}
	b.Drop(b.Used - h.footprints(stay))
	b.strand(stay)
	return live
}

// adjust is the pass that adjusts slots, which it counts. It leaps over the dead, and reads each target's new address from its header.
func adjust(h *Heap, live []Ref) (slots int64) {
	for i, r := range live {
		if i%(stretch/2) == 0 {
			h.prefetchTargets(live[i:min(i+stretch/2, len(live))])
		}
		o := &h.objects[r]
		slots += int64(o.slots())
		h.Touch(o, machine.Independent)
		for _, target := range h.slotsOf(o) {
			if target != 0 {
				h.Touch(&h.objects[target], machine.Independent)
			}
		}
	}
	return slots
}

// slide offers a survivor to place, or else puts it back in this space.
func (b *Bump) slide(r Ref, place func(Ref) bool) {
	h := b.heap
	o := &h.objects[r]
	was := o.Address
	h.Touch(o, machine.Independent)
	if !place(r) && !b.Place(r) {
		panic(Faultf("compaction left no room for an object of the space %q", b.Name))
	}
	h.Count(CompactedObjects, 1)
	if o.Address != was {
		chargeMove(h, o, was)
	}
	adjustAll(h, r)
}

const bytesPerMarkWord = 64 * align

// AddMarkBits keeps the marks in a side table, of a bit per word in use.
// Compaction then finds the survivors there, and reads no dead object's header.
func (h *Heap) AddMarkBits() {
	h.markBits = new(newSideTable(h, 6))
	h.AddTable(func() object.Bytes { return h.committed / (8 * align) })
}
