package heap

import (
	"math"
	"math/bits"
	"slices"

	"github.com/gcsim-project/gcsim/machine"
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
	// Accounts returns the embedded Ledger.
	Accounts() *Ledger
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

// A Ledger is a space's accounting. A space commits memory, which takes it from the
// heap limit, and then puts objects in it.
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
	allocation machine.Work
	sticky     bool         // a marked object is an old one
	marked     object.Bytes // footprints marked in place since the space was condemned
}

const (
	firstAddress = 1 << 20
	// Unbounded is the span of a space that grows. It is far above MaxLimit so
	// that holes cannot exhaust it, and no power of two, so that spaces do not alias in the cache.
	Unbounded = 16*MaxLimit + 69<<12
)

// Open registers a space, with span bytes of addresses. Each birth in it costs one unit of allocation, such as BumpAllocations.
func (h *Heap) Open(s Space, name string, span object.Bytes, allocation machine.Work) {
	if len(h.spaces) > math.MaxUint16 {
		panic(Faultf("it made more than %d spaces", math.MaxUint16))
	}
	l := s.Accounts()
	l.heap, l.ID, l.Name, l.Band, l.Base = h, SpaceID(len(h.spaces)), name, name, h.nextBase
	h.nextBase += Address(span+align-1) &^ (align - 1)
	h.spaces = append(h.spaces, s)
	h.traits = append(h.traits, traits{allocation: allocation})
	if sweeper, ok := s.(Sweeper); ok {
		h.Sweeps.spaces = append(h.Sweeps.spaces, sweeper)
	}
}

// Accounts returns the ledger itself.
func (l *Ledger) Accounts() *Ledger { return l }

// Generation returns the space's generation, which is 0 unless it was set.
func (l *Ledger) Generation() Generation { return l.heap.traits[l.ID].generation }

// SetGeneration sets the space's generation.
func (l *Ledger) SetGeneration(g Generation) { l.heap.traits[l.ID].generation = g }

// SetAllocation changes the work that each birth in the space costs.
func (l *Ledger) SetAllocation(w machine.Work) { l.heap.traits[l.ID].allocation = w }

// Commit takes n bytes of the heap limit, sweeping for them if it must.
func (l *Ledger) Commit(n object.Bytes) bool {
	h := l.heap
	for n > h.limit-h.committed {
		if !h.Sweeps.Step() {
			return false
		}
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
// With overflow it is the space's holes and all uncommitted memory. A hole may not suit the next
// object, so without overflow it is only the latter, less a few blocks. It allows for no copy reserve.
func (h *Heap) RoomIn(s Space, overflow bool) object.Bytes {
	if overflow {
		return h.Uncommitted() + s.Room()
	}
	return max(h.Uncommitted()-8*h.BlockSize(), 0)
}

// Used returns the bytes that unfreed objects take.
func (h *Heap) Used() object.Bytes { return h.used }

// Sweeps holds the spaces that sweep lazily.
type Sweeps struct{ spaces []Sweeper }

// Garbage estimates the part of Heap.Used that only awaits a sweep.
func (s *Sweeps) Garbage() (n object.Bytes) {
	for _, space := range s.spaces {
		n += space.Accounts().garbage
	}
	return n
}

// Step sweeps a little, or reports false if nothing is left.
func (s *Sweeps) Step() bool { return slices.ContainsFunc(s.spaces, Sweeper.SweepSome) }

// FinishSweeping does all the lazy sweeping that is left.
func (h *Heap) FinishSweeping() {
	defer h.Machine.Divide(h.Machine.Spent(), math.MaxInt)
	for more := true; more; {
		more = h.Sweeps.Step()
	}
}

// Scaled returns the power of two at or below limit/parts, kept within least and most.
func Scaled(limit, parts, least, most object.Bytes) object.Bytes {
	return 1 << (bits.Len64(uint64(min(max(limit/parts, least), most))) - 1)
}

// BlockSize returns the size of blocks: 32 KiB, or less in a heap too small for 256 of those.
func (h *Heap) BlockSize() object.Bytes {
	return Scaled(h.limit, 256, Scaled(h.limit, 32, 32, 256), 32*object.KiB)
}

// LargeSize returns the size above which moving an object is not worth it: 8 KiB, or less in a tiny heap.
func (h *Heap) LargeSize() object.Bytes { return Scaled(h.limit, 16, 512, 8*object.KiB) }
