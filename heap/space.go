package heap

import (
	"math"
	"math/bits"

	"github.com/gcsim-project/gcsim/object"
)

// A SpaceID names a space of one heap. 0 is none.
type SpaceID uint16

// A Generation orders spaces: a lower one can be collected without the higher ones.
type Generation uint8

// Eternal is the generation of immortal objects.
const Eternal Generation = math.MaxUint8

// A Space gives objects their addresses. It embeds a Ledger, which Open fills in.
type Space interface {
	// Place gives the object memory here, if there is any without collecting.
	Place(Ref) bool
	// Remove forgets an object. Unless the space is Exact, that leaves a hole until a collection.
	Remove(Ref)
	// Each visits the space's objects.
	Each(visit func(Ref))
	// Cell returns the bytes that an object takes here.
	Cell(*Object) object.Bytes
	// Room returns the bytes that the space could still give out of what it has committed.
	Room() object.Bytes
	Books() *Ledger
}

// A Sweeper is a space that sweeps lazily.
type Sweeper interface {
	Space
	// SweepSome sweeps a little, or reports false if nothing awaits sweeping.
	SweepSome() bool
}

// A Tidier is a space that needs a pass to reuse the holes that Remove left.
type Tidier interface {
	// Tidy reuses the holes that it can while moving only objects that are movable.
	Tidy(movable func(Ref) bool)
}

// A Ledger keeps a space's accounts with the heap.
type Ledger struct {
	heap *Heap
	ID   SpaceID
	Name string
	// Band names the space's addresses in a heap map. It is the name that the space was opened with.
	Band string
	Base Address
	// Exact says that Remove makes an object's memory free at once.
	Exact bool
	// Extent is how far above Base the space has ever reached.
	Extent object.Bytes
	// Committed is its share of the heap limit, copy reserve included.
	Committed object.Bytes
	// Reserve says that half of Committed is copy reserve.
	Reserve bool
	// Used is the sum of its objects' cells.
	Used object.Bytes
	// garbage estimates the part of Used that awaits a lazy sweep.
	garbage object.Bytes
}

// traits is what hot paths need to know of a space.
type traits struct {
	generation Generation
	allocation Work
	marked     object.Bytes // footprints marked in place since the space was condemned
}

const (
	firstAddress = 1 << 20
	// Unbounded is the span of a space that grows. It is far above MaxLimit so
	// that holes cannot exhaust it, and odd so that spaces do not alias in the cache.
	Unbounded = 16*MaxLimit + 69<<12
)

// Open registers a space, with span bytes of addresses. Each birth in it costs one allocation.
func (h *Heap) Open(s Space, name string, span object.Bytes, allocation Work) {
	if len(h.spaces) > math.MaxUint16 {
		panic(Faultf("it made more than %d spaces", math.MaxUint16))
	}
	l := s.Books()
	l.heap, l.ID, l.Name, l.Band, l.Base = h, SpaceID(len(h.spaces)), name, name, h.nextBase
	h.nextBase += Address(span+align-1) &^ (align - 1)
	h.spaces = append(h.spaces, s)
	h.traits = append(h.traits, traits{allocation: allocation})
	if sweeper, ok := s.(Sweeper); ok {
		h.sweepers = append(h.sweepers, sweeper)
	}
}

// Books returns the ledger itself.
func (l *Ledger) Books() *Ledger { return l }

// Generation returns the space's generation, which is 0 unless it was set.
func (l *Ledger) Generation() Generation { return l.heap.traits[l.ID].generation }

// SetGeneration sets the space's generation.
func (l *Ledger) SetGeneration(g Generation) { l.heap.traits[l.ID].generation = g }

// Commit takes n bytes of the heap limit, sweeping for them if it must.
func (l *Ledger) Commit(n object.Bytes) bool {
	h := l.heap
	if n > h.limit-h.committed && !h.sweepFor(n) {
		return false
	}
	h.committed += n
	l.Committed += n
	return true
}

// Uncommit gives n bytes back.
func (l *Ledger) Uncommit(n object.Bytes) {
	l.heap.committed -= n
	l.Committed -= n
}

// Put records that an object now takes cell bytes, at an offset from Base.
func (l *Ledger) Put(o *Object, offset, cell object.Bytes) {
	o.Space, o.Address = l.ID, l.Base+Address(offset)
	l.use(offset+cell, cell)
}

// use records that n more bytes are in use, up to an offset.
func (l *Ledger) use(end, n object.Bytes) {
	l.Extent = max(l.Extent, end)
	l.Used += n
	l.heap.used += n
}

// Drop records that n bytes are no longer in use.
func (l *Ledger) Drop(n object.Bytes) {
	l.Used -= n
	l.heap.used -= n
}

func (l *Ledger) offset(o *Object) object.Bytes { return object.Bytes(o.Address - l.Base) }

// Spaces lists the heap's spaces.
func (h *Heap) Spaces() []Space { return h.spaces[1:] }

// SpaceOf returns the space that holds an object.
func (h *Heap) SpaceOf(r Ref) Space { return h.spaces[h.objects[r].Space] }

// GenerationOf returns the generation that holds an object.
func (h *Heap) GenerationOf(r Ref) Generation { return h.traits[h.objects[r].Space].generation }

// Limit returns the hard limit on what the spaces commit together.
func (h *Heap) Limit() object.Bytes { return h.limit }

// Uncommitted returns the part of the limit that no space has taken.
func (h *Heap) Uncommitted() object.Bytes { return h.limit - h.committed }

// RoomIn is a Collector's Room, for one that allocates in a space with holes.
// A hole may not suit the next object, so without overflow it counts only
// memory that is uncommitted, less a few blocks that would stay part-filled.
func (h *Heap) RoomIn(s Space, overflow bool) object.Bytes {
	if overflow {
		return h.Uncommitted() + s.Room()
	}
	return max(h.Uncommitted()-8*h.BlockSize(), 0)
}

// Used returns the bytes that unfreed objects take.
func (h *Heap) Used() object.Bytes { return h.used }

// Unswept estimates the garbage that only awaits a lazy sweep.
func (h *Heap) Unswept() (n object.Bytes) {
	for _, s := range h.sweepers {
		n += s.Books().garbage
	}
	return n
}

// Occupied returns Used, less Unswept.
func (h *Heap) Occupied() object.Bytes { return h.used - h.Unswept() }

// SweepSome does a little lazy sweeping, or reports false if none is left.
func (h *Heap) SweepSome() bool {
	for _, s := range h.sweepers {
		if s.SweepSome() {
			return true
		}
	}
	return false
}

// FinishSweeping does all the lazy sweeping that is left.
func (h *Heap) FinishSweeping() {
	start := h.spent
	h.sweepFor(math.MaxInt64)
	h.divide(start, h.Threads)
}

func (h *Heap) sweepFor(n object.Bytes) bool {
	for n > h.Uncommitted() {
		if !h.SweepSome() {
			return false
		}
	}
	return true
}

// Relocate moves one object to another space, outside any collection, if that has room.
func (h *Heap) Relocate(r Ref, to Space) bool {
	o := &h.objects[r]
	from, before, position := h.spaces[o.Space], *o, *h.positions.At(uint32(r))
	if !to.Place(r) {
		return false
	}
	// The old space finds the object by its old header.
	after, placed := *o, *h.positions.At(uint32(r))
	*o, *h.positions.At(uint32(r)) = before, position
	from.Remove(r)
	*o, *h.positions.At(uint32(r)) = after, placed
	o.Flags &^= Marked
	h.Count(CopiedObjects, 1)
	h.Count(CopiedBytes, int64(o.Size))
	h.Rewrite(r)
	return true
}

// Scaled returns the power of two at or below limit/parts, kept within least and most.
func (h *Heap) Scaled(parts, least, most object.Bytes) object.Bytes {
	return 1 << (bits.Len64(uint64(min(max(h.limit/parts, least), most))) - 1)
}

// BlockSize returns the size of blocks: 32 KiB, or less in a heap too small for 256 of those.
func (h *Heap) BlockSize() object.Bytes { return h.Scaled(256, h.Scaled(32, 32, 256), 32*object.KiB) }

// LargeSize returns the size above which moving an object is not worth it: 8 KiB, or less in a tiny heap.
func (h *Heap) LargeSize() object.Bytes { return h.Scaled(16, 512, 8*object.KiB) }
