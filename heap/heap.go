// Package heap is the simulated heap: the object graph and its roots, the work
// counters, and the parts that collectors are built from (spaces, barriers and
// the tracer). The parts count what they do, so a collector cannot forget to.
//
// An object is named by a Ref, which stays the same when the object moves; only
// its simulated Address changes. Payload bytes are not stored.
//
// A Ref is reused once its object is freed, and the shared hint machinery may
// free a dead object between any two calls on a collector. So a list of Refs or
// Slots that outlives a collection must check each entry when it uses it.
package heap

import (
	"errors"
	"fmt"

	"github.com/gcsim-project/gcsim/internal/hostmem"
	"github.com/gcsim-project/gcsim/object"
)

// A Ref names an unfreed object. 0 is null.
type Ref uint32

// An Address is a simulated address.
type Address int64

// A Slot holds a reference: slot Index of Holder or, if Holder is 0, root number Index.
type Slot struct {
	Holder Ref
	Index  uint32
}

// Flags are the bits of an object's header.
type Flags uint16

// The header bits.
const (
	Marked      Flags = 1 << iota // reached by a collector's marking
	Stayed                        // reached by an evacuation that could not move it
	Probed                        // reached by a trace of the hint machinery
	Finalizable                   // has a finalizer, or holds a resource
	Due                           // queued for finalization
	Finalized
	Withdrawn // its keystone claim proved false
	// FirstOwnFlag and the bits above it are each collector's to use.
	FirstOwnFlag
)

// An Object is the header of one object.
type Object struct {
	Address Address
	Size    object.Bytes // as the program asked for it
	first   uint32
	slots   uint32
	Space   SpaceID // 0 once freed
	Flags   Flags
	Hints   object.Hints // those that the collector is told of
	Age     uint8
	shape   uint8 // index of its slot capacity in Heap.spare
}

// Slots returns how many slots the object has.
func (o *Object) Slots() int { return int(o.slots) }

// Limits of one heap.
const (
	MaxLimit = 16 * object.TiB
	// maxCells bounds unfreed objects, and their slots, to a few tens of GiB of host memory.
	maxCells = 1 << 30
	align    = 8
)

// ErrTooMany is the panic of a heap that has more unfreed objects or slots than a host could hold.
var ErrTooMany = fmt.Errorf("more than %d unfreed objects or slots: use a smaller heap", maxCells)

// ErrFault is wrapped by the panic of a heap whose rules a collector broke.
var ErrFault = errors.New("the collector broke the rules")

// Faultf makes the value to panic with when a collector breaks the rules.
func Faultf(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrFault, fmt.Sprintf(format, args...))
}

// A Config describes a heap.
type Config struct {
	Limit  object.Bytes
	Header object.Bytes // extra bytes per object
	Prices Prices
	Cores  int
	Roots  int
	// FreeRoots makes scanning roots cost nothing, for roots that an import made up.
	FreeRoots bool
	// Hints are the adjectives that the program uses. Only their barriers are compiled in.
	Hints object.Hints
	// Objects and Slots guess how many will be unfreed at once, to size the host's tables.
	Objects, Slots int
	// Freeing is told of an object just before it goes, if it is Finalizable or is gone already.
	Freeing func(Ref)
	// Freed is told of all objects just after they go, some at a time, with the sum of their sizes.
	Freed func([]Ref, object.Bytes)
}

// A Heap is the object graph of one run, and the memory budget that its spaces share.
type Heap struct {
	Meter
	objects []Object
	slots   []Ref
	roots   []Ref
	barriers
	frees
	slid []func(Ref)

	limit, header   object.Bytes
	committed, used object.Bytes
	spaces          []Space
	traits          []traits
	nextBase        Address
	sweepers        []Sweeper
	tables          []func() object.Bytes
	positions       Table[uint32] // each object's index in its space's list, where that space keeps it

	hints     object.Hints
	freeRoots bool
	markBits  bool
	immortal  *immortals
	cache     *cache
	// ahead is the kind of allocation of the births that were made ahead.
	ahead  Work
	warmed uint32 // keeps the compiler from dropping the reads of warm
}

// New makes an empty heap.
func New(c Config) *Heap {
	h := &Heap{
		Meter:   Meter{prices: c.Prices, Cores: max(c.Cores, 1), Threads: 1},
		objects: hostmem.Make[Object](1, c.Objects+1), slots: hostmem.Make[Ref](0, c.Slots), roots: make([]Ref, c.Roots),
		limit: c.Limit, header: c.Header, hints: c.Hints, freeRoots: c.FreeRoots, frees: frees{freeing: c.Freeing, freed: c.Freed},
		barriers: barriers{heeded: noGeneration},
		// Null is in space 0. As the oldest of all, no barrier remembers it.
		spaces: []Space{nil}, traits: []traits{{generation: Eternal}}, nextBase: firstAddress, cache: new(cache),
	}
	if h.Uses(object.Immortal) {
		h.immortal = newImmortals(h)
	}
	return h
}

// Uses reports whether the program gives any object one of these hints.
func (h *Heap) Uses(hints object.Hints) bool { return h.hints&hints != 0 }

// Refs returns one more than the highest Ref so far.
func (h *Heap) Refs() int { return len(h.objects) }

// Object returns a header. The pointer is good until the next Create.
func (h *Heap) Object(r Ref) *Object { return &h.objects[r] }

// Slots returns an object's slots. Writing to them bypasses the barriers.
func (h *Heap) Slots(r Ref) []Ref { return h.slotsOf(&h.objects[r]) }

func (h *Heap) slotsOf(o *Object) []Ref { return h.slots[o.first : o.first+o.slots] }

// Roots returns the roots. Writing to them bypasses the barriers.
func (h *Heap) Roots() []Ref { return h.roots }

// ChargeRoots counts one scan of the roots. The Tracer does this itself.
func (h *Heap) ChargeRoots() {
	if !h.freeRoots {
		h.Count(ScannedRoots, int64(len(h.roots)))
	}
}

// Load returns what a slot holds, or null if its holder has been freed since.
func (h *Heap) Load(s Slot) Ref {
	if s.Holder == 0 {
		return h.roots[s.Index]
	}
	if o := &h.objects[s.Holder]; o.Space != 0 && s.Index < o.slots {
		return h.slots[o.first+s.Index]
	}
	return 0
}

// SlotNumber numbers the slots of all objects densely, for side tables.
func (h *Heap) SlotNumber(s Slot) uint32 { return h.objects[s.Holder].first + s.Index }

// Footprint returns the heap that an object needs: its size and header, aligned, and never 0.
func (h *Heap) Footprint(o *Object) object.Bytes { return h.footprint(o.Size) }

func (h *Heap) footprint(size object.Bytes) object.Bytes {
	return (max(size+h.header, 1) + align - 1) &^ (align - 1)
}

func (h *Heap) footprints(refs []Ref) (sum object.Bytes) {
	for _, r := range refs {
		sum += h.Footprint(&h.objects[r])
	}
	return sum
}

// Each visits every unfreed object.
func (h *Heap) Each(visit func(Ref)) {
	for r := range h.objects {
		if h.objects[r].Space != 0 {
			visit(Ref(r))
		}
	}
}
