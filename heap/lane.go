package heap

import (
	"math"

	"github.com/gcsim-project/gcsim/object"
)

// A Lane is a collector's standing answer for objects without hints: where they
// go, until further notice. It lets the heap make many at a time, ahead of their
// events, and changes nothing but the simulator's own speed. The zero Lane takes none.
type Lane struct {
	// Space gets only the objects that fit without sweeping or searching. It is a *Bump, *Blocks or *Lines.
	Space Space
	// Below bounds the size of an object, and Until what Allocated may rise to. Both are exclusive.
	Below, Until object.Bytes
	// Stores is how many stores the answer is sure to outlast.
	Stores int
	// Counted lets the lane serve a collector whose own barriers hear of every store. It promises
	// that they read no Ledger, and set Alert only at an event at which some object dies.
	Counted bool
	// Made, if set, hears of the objects.
	Made func([]Ref)
}

// NewLane returns a lane for objects below a size, that lasts as long as the space has room.
func NewLane(s Space, below object.Bytes) Lane {
	return Lane{Space: s, Below: below, Until: math.MaxInt64, Stores: math.MaxInt}
}

// A Birth is an object to make ahead of its event.
type Birth struct {
	Size  object.Bytes
	Slots uint32
	// cell is its number in its block, in a space that has cells.
	cell    uint32
	address Address
	// allocated is the heap's Allocated once it is born.
	allocated object.Bytes
}

// A paved space can place many objects at once.
type paved interface {
	Space
	// reserve gives addresses to the first births, as far as they are below a
	// size and their footprints fit in room and in the space. It returns how many.
	reserve(births []Birth, below, room object.Bytes) int
	// enrol lists the objects for which reserve found room.
	enrol(births []Birth, refs []Ref)
}

// Calm reports that no barrier hears of stores into roots or the youngest objects.
// Until that changes, no store can make the collector look at the heap.
func (h *Heap) Calm() bool { return h.onRoots == nil && h.onSlots == nil && h.heeded > 0 }

// CreateAhead does Create and Place for as many of the births as a lane takes,
// and returns how many. It puts their Refs in refs. CatchUp must follow.
func (h *Heap) CreateAhead(l Lane, births []Birth, refs []Ref) int {
	space, ok := l.Space.(paved)
	if !ok {
		return 0
	}
	births = births[:space.reserve(births, l.Below, l.Until-1-h.Allocated())]
	if len(births) == 0 {
		return 0
	}
	id, refs := space.Books().ID, refs[:len(births)]
	for i := 0; i < len(births); {
		same := i + 1
		for same < len(births) && births[same].Slots == births[i].Slots {
			same++
		}
		h.newRefs(refs[i:same], births[i].Slots)
		i = same
	}
	h.warm(refs)
	for i, r := range refs {
		o, b := &h.objects[r], &births[i]
		o.Space, o.Address = id, b.address
		h.reset(o, b.Size, b.Slots, 0, 0)
	}
	space.enrol(births, refs)
	if h.ahead = h.traits[id].allocation; l.Made != nil {
		l.Made(refs)
	}
	return len(births)
}

// layOut is reserve for a free stretch of addresses. It also returns the bytes that the births take.
func (h *Heap) layOut(births []Birth, below, room object.Bytes, at Address) (int, object.Bytes) {
	allocated, bytes := h.Allocated(), object.Bytes(0)
	for i := range births {
		b := &births[i]
		end := bytes + h.footprint(b.Size)
		if b.Size >= below || end > room {
			return i, bytes
		}
		b.address, b.allocated, bytes = at+Address(bytes), allocated+end, end
	}
	return len(births), bytes
}

// StoreQuietly is Store for a calm heap, unless a barrier must hear of it: then it does nothing. CatchUp must follow.
func (h *Heap) StoreQuietly(s Slot, value Ref) bool {
	o := &h.objects[s.Holder]
	if s.Index >= o.slots || int(h.traits[o.Space].generation) >= h.heeded {
		return false
	}
	h.slots[o.first+s.Index] = value
	return true
}

// CatchUp charges for the next births that were made ahead, and for so many quiet stores.
func (h *Heap) CatchUp(births []Birth, stores int) {
	h.chargeTests(stores)
	if n := len(births); n > 0 {
		h.Count(h.ahead, int64(n))
		h.counts[ZeroedBytes] = int64(births[n-1].allocated)
	}
}
