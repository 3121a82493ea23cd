package heap

import (
	"math"

	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

// A Lane is an allocation buffer: a collector's standing answer to where objects without
// hints go. It allows bulk allocation, which changes nothing but the simulator's own speed.
// The zero Lane takes no object.
type Lane struct {
	// Space takes the objects, if it is a BulkSpace, as Bump, Blocks and Lines are.
	Space Space
	// Below bounds the size of an object, and Until what Allocated may rise to. Both are exclusive.
	Below, Until object.Bytes
	// Stores is how many stores the program may make before the collector must be asked again.
	Stores int
	// Counted is for a collector whose barriers run at every store, as in reference counting. Such a
	// collector gets bulk allocation only if it sets this in all its lanes, and so promises three things: its barriers read no Ledger,
	// they request a safepoint only at an event at which some object dies, and it has no use for a safepoint that it did not request.
	Counted bool
	// Made, if set, hears of the objects.
	Made func([]Ref)
}

// NewLane returns a lane for objects below a size, that lasts as long as the space has room.
func NewLane(s Space, below object.Bytes) Lane {
	return Lane{Space: s, Below: below, Until: math.MaxInt64, Stores: math.MaxInt}
}

// A Birth is an object in a bulk allocation.
type Birth struct {
	Size  object.Bytes
	Slots uint32
	// Cell is the space's to use between its two calls.
	Cell    uint32
	Address Address
	// allocated sums the footprints up to this one.
	allocated object.Bytes
}

// A BulkSpace can place many objects at once, exactly where Place would put them.
type BulkSpace interface {
	Space
	// Allot gives addresses to the first births, as far as each is below a size, their footprints
	// fit in room, and it need not sweep or search. It returns how many. Ledger.LayOut helps.
	Allot(births []Birth, below, room object.Bytes) int
	// Enrol lists the objects for which Allot found room.
	Enrol(births []Birth, refs []Ref)
}

// LayOut is Allot for the free stretch at an offset from Base, which room must not
// exceed. It accounts for the births as Put does, and also returns their bytes.
func (l *Ledger) LayOut(births []Birth, below, room, offset object.Bytes) (n int, bytes object.Bytes) {
	for h, at := l.heap, l.Base+Address(offset); n < len(births); n++ {
		b := &births[n]
		end := bytes + h.footprint(b.Size)
		if b.Size >= below || end > room {
			break
		}
		b.Address, bytes = at+Address(bytes), end
	}
	l.use(offset+bytes, bytes)
	return n, bytes
}

// CreateAll does Create and Place for as many of the births as a lane takes, puts their
// Refs in refs, and returns how many. BornAll must follow for each.
func (d Driver) CreateAll(l Lane, births []Birth, refs []Ref) int {
	h := d.h
	space, ok := l.Space.(BulkSpace)
	if !ok {
		return 0
	}
	births = births[:space.Allot(births, l.Below, l.Until-1-h.allocated)]
	if len(births) == 0 {
		return 0
	}
	id, refs, allocated := space.Accounts().ID, refs[:len(births)], h.allocated
	for i := 0; i < len(births); {
		same := i + 1
		for same < len(births) && births[same].Slots == births[i].Slots {
			same++
		}
		h.newRefs(refs[i:same], births[i].Slots)
		i = same
	}
	h.prefetch(refs)
	for i, r := range refs {
		o, b := &h.objects[r], &births[i]
		allocated += h.footprint(b.Size)
		o.Space, o.Address, b.allocated = id, b.Address, allocated
		h.reset(o, b.Size, b.Slots, 0, 0)
	}
	space.Enrol(births, refs)
	if l.Made != nil {
		l.Made(refs)
	}
	return len(births)
}

// Initialize writes an object that CreateAll made, at its own event.
func (d Driver) Initialize(b *Birth) {
	d.h.Machine.Clear(b.Address, int64(d.h.footprint(b.Size)))
}

// BornAll is the rest of Born for the next objects that CreateAll made.
func (d Driver) BornAll(births []Birth, refs []Ref) {
	if n := len(births); n > 0 {
		d.chargeBirths(d.h.objects[refs[0]].Space, n, births[n-1].allocated-d.h.allocated)
	}
}

// BarriersIdle reports that no barrier hears of stores into roots or the youngest objects.
func (d Driver) BarriersIdle() bool {
	b := &d.h.barriers
	return b.onRoots == nil && b.onSlots == nil && b.heeded > 0
}

// StoreUnheard is Store into an object while the barriers are idle and no references are tracked, unless a filter
// would let it through or the holder has weak slots: then it does nothing. ChargeUnheard must follow.
func (d Driver) StoreUnheard(s Slot, value Ref) bool {
	o := &d.h.objects[s.Holder]
	if o.rare&holdsWeakly != 0 || int(d.h.traits[o.Space].generation) >= d.h.barriers.heeded {
		return false
	}
	d.h.slotsOf(o)[s.Index] = value
	d.h.Machine.ProgramTouch(o.slotAddress(s.Index), machine.Update)
	return true
}

// ChargeUnheard charges the filters' tests of so many stores.
func (d Driver) ChargeUnheard(stores int) {
	for _, f := range d.h.barriers.filters {
		d.h.Count(f.test, int64(stores))
	}
}
