package heap

import (
	"cmp"
	"slices"
	"sort"

	"github.com/gcsim-project/gcsim/object"
)

// islands are the pinned objects that the last collection left in a Bump space. Allocation starts again
// at the bottom and steps over them, as in .NET's heap and Mono's nursery. The end of a gap that is too
// short for the next object is lost, and the space cannot give back the memory below the last of them.
//
// A semispace must be left empty, so there the page of a pinned object passes to the other half, as
// in Bartlett's mostly-copying collector (1988). Those islands lie outside the addresses that it allocates.
type islands struct {
	// fixed lists them in address order. They are not among the space's members.
	fixed []Ref
	// Allocation has yet to step over those from next on, which take ahead bytes and end at the offset reach.
	next         int
	ahead, reach object.Bytes
	// refused is a footprint for which a zone has no gap left, or 0. strandedAt is the heap's Allocated when it was emptied.
	refused, strandedAt object.Bytes
	// twin is a semispace's other half. Below the offset floor, this one's addresses are left to islands.
	twin  *Bump
	floor object.Bytes
}

// Filled returns how far allocation has got. That is Top, unless pinned objects lie above.
func (b *Bump) Filled() object.Bytes { return b.top }

// Clogged reports whether a zone's pinned objects have made it refuse one before the program has allocated half of
// its size. A collection would not help, so that object should be born old, as in Mono's degraded mode.
func (b *Bump) Clogged() bool {
	return len(b.fixed) > 0 && b.heap.allocated-b.strandedAt < b.capacity/2
}

// HasPins reports whether some object of the space is pinned.
func (b *Bump) HasPins() bool {
	return len(b.heap.pins) > 0 && (slices.ContainsFunc(b.members, b.isPinned) || slices.ContainsFunc(b.fixed, b.isPinned))
}

func (b *Bump) isPinned(r Ref) bool { return b.heap.objects[r].Pinned() }

func (b *Bump) byAddress(x, y Ref) int {
	return cmp.Compare(b.heap.objects[x].Address, b.heap.objects[y].Address)
}

// setTop moves the top, or follows a change to the islands. A space that grows commits all that lies below either.
func (b *Bump) setTop(top object.Bytes) {
	h, before := b.heap, b.Top()
	b.top, b.reach, b.ahead, b.refused = top, 0, 0, 0
	if b.next = len(b.fixed); b.next > 0 && b.twin == nil {
		b.next = sort.Search(len(b.fixed), func(i int) bool { return b.Offset(b.fixed[i]) >= top })
		b.ahead, b.reach = h.footprints(b.fixed[b.next:]), object.Bytes(h.end(b.fixed[len(b.fixed)-1])-b.Base)
	}
	b.Uncommit((before - b.Top()) * b.weight)
}

// gap returns the free bytes between the top and the next island.
func (b *Bump) gap() object.Bytes { return b.Offset(b.fixed[b.next]) - b.top }

// placeAmongIslands is Place while there are some above the top.
func (b *Bump) placeAmongIslands(r Ref) bool {
	h := b.heap
	o := &h.objects[r]
	n, at, next := h.Footprint(o), b.top, b.next
	if b.refused > 0 && n >= b.refused {
		return false
	}
	for ; next < len(b.fixed) && at+n > b.Offset(b.fixed[next]); next++ {
		at = object.Bytes(h.end(b.fixed[next]) - b.Base)
	}
	switch {
	case next < len(b.fixed):
	case b.weight == 0 && at+n > b.Committed:
		b.refused = n
		return false
	case !b.Commit(n * b.weight):
		return false
	}
	h.Machine.Wait(FreeListSteps, int64(next-b.next))
	b.top, b.next, b.ahead = at+n, next, b.ahead-h.footprints(b.fixed[b.next:next])
	b.Put(o, at, n)
	b.members = append(b.members, r)
	return true
}

// strand makes islands of the only objects that an emptied space has left.
func (b *Bump) strand(refs []Ref) {
	b.fixed, b.members, b.indexed, b.strandedAt = append(b.fixed[:0], refs...), b.members[:0], 0, b.heap.allocated
	b.setTop(0)
}

// absorb makes members of the islands, and raises the top above them.
func (b *Bump) absorb() {
	if len(b.fixed) == 0 {
		return
	}
	b.members = append(slices.DeleteFunc(b.members, func(r Ref) bool { return r == 0 }), b.fixed...)
	// Those that have been evacuated sort anywhere, and are about to be dropped.
	slices.SortFunc(b.members, b.byAddress)
	b.fixed, b.indexed = b.fixed[:0], 0
	b.setTop(b.Top())
}

// removeIsland is Remove for an object that may be one, and reports whether it was.
func (b *Bump) removeIsland(r Ref) bool {
	i, found := slices.BinarySearchFunc(b.fixed, r, b.byAddress)
	if found {
		b.fixed = slices.Delete(b.fixed, i, i+1)
		b.setTop(b.top)
	}
	return found
}

// eachIsland visits the islands on a stretch of addresses.
func (b *Bump) eachIsland(from, to Address, visit func(Ref)) {
	h := b.heap
	i := sort.Search(len(b.fixed), func(i int) bool { return h.end(b.fixed[i]) > from })
	for ; i < len(b.fixed) && h.objects[b.fixed[i]].Address < to; i++ {
		visit(b.fixed[i])
	}
}

// handOver gives the other half what an evacuation has left in this one, where it lies.
// Each half then allocates above the objects that are left in its addresses.
func (b *Bump) handOver() {
	h, to, page := b.heap, b.twin, b.heap.BlockSize()/8
	to.fixed, b.members = append(to.fixed, b.members...), b.members[:0]
	b.floor = 0
	var pages object.Bytes
	for i, r := range to.fixed {
		o := &h.objects[r]
		if o.Space = to.ID; 0 <= b.offset(o) && b.offset(o) < Unbounded {
			b.floor = b.offset(o) + b.Cell(o)
		}
		if i == 0 || o.Address/Address(page) != h.objects[to.fixed[i-1]].Address/Address(page) {
			pages += page
		}
	}
	bytes := b.Used
	b.Used, to.Used, b.top, to.next = 0, to.Used+bytes, b.floor, len(to.fixed)
	// Once unpinned they need the copy reserve that they have just left unused.
	to.Commit(bytes * to.weight)
	to.Commit(min(max(pages-bytes, 0), h.Uncommitted()))
}
