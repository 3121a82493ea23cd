package heap

import (
	"cmp"
	"slices"
	"sort"

	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

// A FreeList space places each object in the lowest hole that fits it, and
// coalesces holes. It never moves an object, and sweeps eagerly.
type FreeList struct {
	Ledger
	granule object.Bytes
	// paged commits only the pages in use, as virtual memory allows. Otherwise holes stay committed.
	paged   bool
	top     object.Bytes
	holes   holes
	members []Ref
	sorted  bool
}

// NewFreeList makes a contiguous space, which its holes fragment.
func NewFreeList(h *Heap, name string) *FreeList { return newFreeList(h, name, align, false) }

// NewLarge makes a large-object space: each object takes whole pages, and a hole takes no memory.
func NewLarge(h *Heap, name string) *FreeList { return newFreeList(h, name, h.BlockSize()/8, true) }

func newFreeList(h *Heap, name string, granule object.Bytes, paged bool) *FreeList {
	f := &FreeList{granule: granule, paged: paged}
	f.Exact = true
	h.Open(f, name, Unbounded, ListAllocations)
	return f
}

// Cell implements Space.
func (f *FreeList) Cell(o *Object) object.Bytes {
	return (f.heap.Footprint(o) + f.granule - 1) &^ (f.granule - 1)
}

// Room implements Space.
func (f *FreeList) Room() object.Bytes { return f.Committed - f.Used }

// Place implements Space.
func (f *FreeList) Place(r Ref) bool {
	h := f.heap
	o := &h.objects[r]
	n := f.Cell(o)
	if f.paged && !f.Commit(n) {
		return false
	}
	start, ok := f.holes.take(n)
	if !ok {
		if !f.paged && !f.Commit(n) {
			return false
		}
		start, f.top = f.top, f.top+n
	}
	f.chargeSteps()
	f.Put(o, start, n)
	*h.positions.At(uint32(r)) = uint32(len(f.members))
	f.members, f.sorted = Push(h, f.members, r), false
	return true
}

func (f *FreeList) chargeSteps() {
	f.heap.Count(FreeListSteps, f.holes.steps)
	f.holes.steps = 0
}

// settle gives back the memory that the space no longer needs.
func (f *FreeList) settle() {
	need := f.top
	if f.paged {
		need = f.Used
	}
	f.Uncommit(f.Committed - need)
	f.chargeSteps()
}

// Remove implements Space.
func (f *FreeList) Remove(r Ref) {
	h := f.heap
	i, last := *h.positions.At(uint32(r)), f.members[len(f.members)-1]
	f.members[i], *h.positions.At(uint32(last)) = last, i
	f.members, f.sorted = f.members[:len(f.members)-1], false
	o := &h.objects[r]
	f.top = f.holes.give(f.offset(o), f.Cell(o), f.top)
	f.Drop(f.Cell(o))
	f.settle()
}

// Sweep frees what marking left unmarked, and rebuilds the holes from the gaps between the rest.
func (f *FreeList) Sweep() {
	h := f.heap
	defer h.Machine.Divide(h.Machine.Spent(), len(f.members))
	h.Count(SweptCells, int64(len(f.members)))
	f.members = slices.DeleteFunc(f.members, func(r Ref) bool {
		o := &h.objects[r]
		h.Touch(o, machine.Independent)
		if o.Flags&Marked != 0 {
			o.Flags &^= Marked
			return false
		}
		f.Drop(f.Cell(o))
		h.Free(r)
		return true
	})
	f.sort()
	f.holes.discard(f.holes.root)
	f.holes.root, f.top = nil, 0
	for _, r := range f.members {
		o := &h.objects[r]
		if gap := f.offset(o) - f.top; gap > 0 {
			f.holes.root = f.holes.push(f.holes.root, f.top, gap)
			f.holes.steps++
		}
		f.top = f.offset(o) + f.Cell(o)
	}
	f.settle()
}

func (f *FreeList) sort() {
	h := f.heap
	slices.SortFunc(f.members, func(a, b Ref) int { return cmp.Compare(h.objects[a].Address, h.objects[b].Address) })
	for i, r := range f.members {
		*h.positions.At(uint32(r)) = uint32(i)
	}
	f.sorted = true
}

// Each implements Space.
func (f *FreeList) Each(visit func(Ref)) {
	for _, r := range f.members {
		visit(r)
	}
}

func (f *FreeList) overlapping(from, to Address, visit func(Ref)) {
	h := f.heap
	if !f.sorted {
		f.sort()
	}
	i := sort.Search(len(f.members), func(i int) bool { return h.end(f.members[i]) > from })
	for ; i < len(f.members) && h.objects[f.members[i]].Address < to; i++ {
		visit(f.members[i])
	}
}
