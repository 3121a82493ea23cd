package heap

import (
	"slices"
	"sort"

	"github.com/gcsim-project/gcsim/object"
)

// A Bump space allocates by moving a pointer, and gets memory back by
// evacuation or by sliding.
type Bump struct {
	Ledger
	top, capacity object.Bytes
	span          object.Bytes // the addresses that a zone has
	// weight is what each byte commits as the space grows: 0 if it committed all
	// at the start, 2 if it needs a copy reserve.
	weight  object.Bytes
	members []Ref // in address order; 0 is a hole
	indexed int   // members below this are in Heap.positions
	holes   bool
	islands
}

// NewBump makes a space that commits memory as it fills.
func NewBump(h *Heap, name string) *Bump {
	b := &Bump{capacity: Unbounded, weight: 1}
	h.Open(b, name, Unbounded, BumpAllocations)
	return b
}

// NewZone makes a zone: a bump space of a fixed capacity, such as a nursery. It holds nothing until Claim.
func NewZone(h *Heap, name string, capacity object.Bytes) *Bump {
	b := &Bump{capacity: capacity, span: capacity}
	h.Open(b, name, capacity, BumpAllocations)
	return b
}

// Claim commits a zone's whole capacity, if the heap has it.
func (b *Bump) Claim() bool { return b.Commit(b.capacity - b.Committed) }

// Resize gives a zone another capacity, if the heap has it and the zone's objects fit.
// To grow larger than it has ever been, a zone takes new addresses, and so must be empty.
func (b *Bump) Resize(capacity object.Bytes) bool {
	if capacity < b.Top() || capacity > b.span && b.Top() > 0 || !b.Commit(capacity-b.Committed) {
		return false
	}
	h := b.heap
	if capacity > b.span {
		b.Base, b.Extent, b.span = h.nextBase, 0, capacity
		h.nextBase += Address(capacity+align-1) &^ (align - 1)
	}
	b.capacity, b.refused = capacity, 0
	return true
}

// Capacity returns a zone's size.
func (b *Bump) Capacity() object.Bytes { return b.capacity }

// Top returns how far the space is filled, holes and pinned objects included.
func (b *Bump) Top() object.Bytes { return max(b.top, b.reach) }

// Offset returns how far into the space an object of its own lies.
func (b *Bump) Offset(r Ref) object.Bytes { return b.offset(&b.heap.objects[r]) }

// Skip leaves a hole of n bytes at the top, which must be Available.
func (b *Bump) Skip(n object.Bytes) {
	if n > 0 {
		b.setTop(b.Top())
	}
	b.Commit(n * b.weight)
	b.top += n
}

// Place implements Space.
func (b *Bump) Place(r Ref) bool {
	if b.ahead > 0 {
		return b.placeAmongIslands(r)
	}
	o := &b.heap.objects[r]
	n := b.heap.Footprint(o)
	if b.weight == 0 {
		if n > b.Committed-b.top {
			return false
		}
	} else if !b.Commit(n * b.weight) {
		return false
	}
	b.Put(o, b.top, n)
	b.top += n
	if len(b.members) == cap(b.members) {
		b.growMembers(1)
	}
	b.members = append(b.members, r)
	return true
}

// growMembers makes room for more. A zone that has enough to go by gets room for all that it would hold of their average size.
func (b *Bump) growMembers(more int) {
	const sample = 256
	most := int(min(b.capacity/align, object.Bytes(cap(b.heap.objects))))
	if n := len(b.members) + more; b.weight == 0 && n >= sample {
		full := b.capacity / max(b.top/object.Bytes(n), align)
		more = max(more, min(int(full+full/16), most)-len(b.members))
	}
	b.members = growList(b.members, more, most)
}

// Allot implements BulkSpace.
func (b *Bump) Allot(births []Birth, below, room object.Bytes) int {
	available, weight := b.Available(), b.weight
	if b.ahead > 0 {
		available, weight = b.gap(), 0
	}
	n, bytes := b.LayOut(births, below, min(room, available), b.top)
	b.Commit(bytes * weight)
	b.top += bytes
	return n
}

// Enrol implements BulkSpace.
func (b *Bump) Enrol(_ []Birth, refs []Ref) {
	if len(b.members)+len(refs) > cap(b.members) {
		b.growMembers(len(refs))
	}
	b.members = append(b.members, refs...)
}

// Cell implements Space.
func (b *Bump) Cell(o *Object) object.Bytes { return b.heap.Footprint(o) }

// Room implements Space.
func (b *Bump) Room() object.Bytes {
	if b.weight == 0 {
		return b.Committed - b.top - b.ahead
	}
	return b.Top() - b.top - b.ahead
}

// Available returns what the space could still take, from its own memory or the heap's.
func (b *Bump) Available() object.Bytes {
	if b.weight == 0 {
		return b.Room()
	}
	return b.heap.Uncommitted()/b.weight + b.Room()
}

// Each implements Space, in address order.
func (b *Bump) Each(visit func(Ref)) {
	fixed := slices.Clone(b.fixed) // visit may remove them
	for _, r := range b.members {
		if r == 0 {
			continue
		}
		for ; len(fixed) > 0 && b.byAddress(fixed[0], r) < 0; fixed = fixed[1:] {
			visit(fixed[0])
		}
		visit(r)
	}
	for _, r := range fixed {
		visit(r)
	}
}

// Remove implements Space.
func (b *Bump) Remove(r Ref) {
	h := b.heap
	if b.Drop(b.Cell(&h.objects[r])); b.removeIsland(r) {
		return
	}
	for ; b.indexed < len(b.members); b.indexed++ {
		*h.positions.At(uint32(b.members[b.indexed])) = uint32(b.indexed)
	}
	b.members[*h.positions.At(uint32(r))] = 0
	b.holes = true
}

// truncate keeps the first n members, and lowers the top to their end.
func (b *Bump) truncate(n int) {
	top := b.floor
	if n > 0 {
		last := &b.heap.objects[b.members[n-1]]
		top = b.offset(last) + b.Cell(last)
	}
	b.setTop(top)
	b.members, b.indexed = b.members[:n], min(b.indexed, n)
}

// Tidy implements Tidier: it slides down the movable objects at the top.
func (b *Bump) Tidy(movable func(Ref) bool) {
	if !b.holes {
		return
	}
	h, n := b.heap, len(b.members)
	for n > 0 && (b.members[n-1] == 0 || movable(b.members[n-1]) && !b.isPinned(b.members[n-1])) {
		n--
	}
	tail := b.members[n:]
	b.truncate(n)
	b.holes = false
	for _, r := range tail {
		if r == 0 {
			continue
		}
		b.Drop(b.Cell(&h.objects[r]))
		b.slide(r, b.Place)
		for _, slid := range h.slid {
			slid(r)
		}
	}
}

// Evacuated ends t's evacuation: it frees the objects that were not reached, and
// reports whether the space is now empty, as it is unless some had to stay.
// If only pinned ones did, allocation starts again at the bottom all the same, and Filled is 0.
func (b *Bump) Evacuated(t *Tracer) bool {
	b.sweep(t.bit)
	switch {
	case b.twin != nil && b.Committed == 0:
		b.handOver()
	case len(b.members) > 0 && !slices.ContainsFunc(b.members, func(r Ref) bool { return !b.isPinned(r) }):
		b.strand(b.members)
		return false
	}
	b.truncate(len(b.members))
	return len(b.members) == 0
}

// Scrub frees the objects that are not Marked, where they lie, and clears the others' marks.
func (b *Bump) Scrub() {
	b.heap.Count(SweptCells, int64(len(b.members)))
	swept := b.sweep(Marked)
	b.truncate(len(b.members))
	b.heap.Log.Swept += swept
}

// sweep frees the objects that lack a bit, and returns the sum of their sizes.
func (b *Bump) sweep(bit Flags) (freed object.Bytes) {
	b.absorb()
	b.members = b.heap.frees.sweep(b.members, b.ID, bit, func(_ []Ref, sizes object.Bytes) { freed += sizes })
	b.Drop(b.Used - b.heap.footprints(b.members))
	b.indexed = 0
	return freed
}

func (b *Bump) overlapping(from, to Address, visit func(Ref)) {
	h := b.heap
	b.eachIsland(from, to, visit)
	first := sort.Search(len(b.members), func(i int) bool {
		for i < len(b.members) && b.members[i] == 0 {
			i++
		}
		return i == len(b.members) || h.end(b.members[i]) > from
	})
	for _, r := range b.members[first:] {
		if r == 0 {
			continue
		}
		if h.objects[r].Address >= to {
			return
		}
		visit(r)
	}
}

// Semispaces is a pair of bump spaces, of which one is in use. Each byte in use
// commits a second as copy reserve, so a flip always has room.
type Semispaces struct {
	// Bump is the half in use.
	*Bump
	other *Bump
}

// NewSemispaces makes the pair.
func NewSemispaces(h *Heap, name string, g Generation) *Semispaces {
	s := &Semispaces{NewBump(h, name), NewBump(h, name)}
	for _, half := range []*Bump{s.Bump, s.other} {
		half.weight, half.Reserve = 2, true
		half.SetGeneration(g)
	}
	s.twin, s.other.twin = s.other, s.Bump
	return s
}

// Flip swaps the halves, and returns the one to evacuate. Its reserve passes to the other.
func (s *Semispaces) Flip() (from *Bump) {
	s.Bump, s.other = s.other, s.Bump
	from = s.other
	from.Uncommit(from.Committed)
	from.top = 0
	return from
}
