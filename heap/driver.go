package heap

import (
	"github.com/gcsim-project/gcsim/internal/hostmem"
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

// A Driver is the other side of a Heap, through which the program acts on it. A collector never gets one.
type Driver struct{ h *Heap }

// A Config describes a heap.
type Config struct {
	Limit  object.Bytes
	Header object.Bytes // extra bytes per object
	Roots  int
	// FreeRoots makes scanning roots cost nothing, for roots that an import made up.
	FreeRoots bool
	// Hints are the adjectives that the program uses. Only their barriers are compiled in.
	Hints object.Hints
	// Objects and Slots guess how many will be unfreed at once, to size the host's tables.
	Objects, Slots int
	// Freeing is called just before a Finalizable object is freed, and on a second free of any object.
	Freeing func(Ref)
	// Freed is told of all objects just after they go, some at a time, with the sum of their sizes.
	Freed func([]Ref, object.Bytes)
	// Finalize runs a queued finalizer, and Auditor is needed once there are weak slots or pins.
	Finalize func(Ref)
	Auditor  Auditor
}

// NewDriver makes an empty heap.
func NewDriver(c Config, m machine.Machine) Driver {
	h := &Heap{
		Machine: m, limit: c.Limit, hints: c.Hints, freeRoots: c.FreeRoots,
		graph:    graph{objects: hostmem.Make[Object](1, c.Objects+1), slots: hostmem.Make[Ref](0, c.Slots), roots: make([]Ref, c.Roots), header: c.Header},
		barriers: barriers{heeded: Never},
		// Null is in space 0. As the oldest of all, no barrier remembers it.
		spaces: []Space{nil}, traits: []traits{{generation: Eternal}}, nextBase: firstAddress,
	}
	h.positions = PerObject[uint32](h)
	h.Weak.heap, h.queue.finalize, h.pins, h.auditor = h, c.Finalize, map[Ref]*pin{}, c.Auditor
	if h.frees = (frees{graph: &h.graph, freeing: c.Freeing, freed: c.Freed, forget: h.forgetRare}); h.Uses(object.Immortal) {
		h.immortal = newImmortals(h)
	}
	return Driver{h}
}

// Heap returns the collector's side.
func (d Driver) Heap() *Heap { return d.h }

// Refs returns one more than the highest Ref so far.
func (d Driver) Refs() int { return len(d.h.objects) }

// Roots returns the roots, free of charge. Writing to them bypasses the barriers.
func (d Driver) Roots() []Ref { return d.h.roots }

// SlotNumber returns the number of a slot of an object.
func (d Driver) SlotNumber(s Slot) SlotNumber { return d.h.slotNumber(s) }

// Create makes an object with null slots. It has no place in memory until a space gives it one.
func (d Driver) Create(size object.Bytes, slots uint32, hints object.Hints, flags Flags) Ref {
	var r [1]Ref
	d.h.newRefs(r[:], slots)
	d.h.reset(&d.h.objects[r[0]], size, slots, hints, flags)
	return r[0]
}

// Born charges for the allocation of an object that a space has just placed.
func (d Driver) Born(r Ref) {
	o := &d.h.objects[r]
	if o.Space == 0 {
		panic(Faultf("it accepted an allocation, but put the object in no space"))
	}
	d.chargeBirths(o.Space, 1, d.h.Footprint(o))
	d.h.Machine.Clear(o.Address, int64(d.h.Footprint(o)))
}

// Load reads a root or a slot, through the load barrier. It depends on the loads before if one of the last two gave its holder.
func (d Driver) Load(s Slot) {
	h, how := d.h, machine.Independent
	if p := h.barriers.references; p != nil {
		p.load(s)
	}
	if s.Holder == 0 {
		return
	}
	if s.Holder == h.loaded[0] || s.Holder == h.loaded[1] {
		how = machine.Dependent
	}
	o := &h.objects[s.Holder]
	h.loaded[0], h.loaded[1] = h.slotsOf(o)[s.Index], h.loaded[0]
	h.Machine.ProgramTouch(o.slotAddress(s.Index), how)
}

// TouchData reads or writes an object's plain data, which lies after its slots.
func (d Driver) TouchData(r Ref) {
	h, how := d.h, machine.Independent
	if r == h.loaded[0] || r == h.loaded[1] {
		how = machine.Dependent
	}
	o := &h.objects[r]
	h.Machine.ProgramTouch(min(o.slotAddress(o.slots()), o.Address+Address(max(o.Size-1, 0))), how)
}

// LoadUnseen charges the load barrier's test, if there is one, for loads that the trace leaves out.
func (d Driver) LoadUnseen(loads int64) {
	if p := d.h.barriers.references; p != nil && p.barrier != nil {
		d.h.Machine.Wait(LoadBarriers, loads)
	}
}

func (d Driver) chargeBirths(in SpaceID, n int, footprints object.Bytes) {
	d.h.Count(d.h.traits[in].allocation, int64(n))
	d.h.Machine.Wait(ZeroedBytes, int64(footprints))
	d.h.allocated += footprints
}

// Store writes a root or a slot, through the barriers.
func (d Driver) Store(s Slot, value Ref) {
	h, b := d.h, &d.h.barriers
	if b.references != nil {
		b.references.store(s, value)
	}
	if s.Holder == 0 {
		old := h.roots[s.Index]
		if h.roots[s.Index] = value; b.onRoots != nil {
			b.onRoots.Write(s, old, value)
		}
		return
	}
	o := &h.objects[s.Holder]
	p := &h.slotsOf(o)[s.Index]
	if o.rare&holdsWeakly != 0 {
		h.Weak.relink(s, value)
	}
	old := *p
	h.Machine.ProgramTouch(o.slotAddress(s.Index), machine.Update)
	if *p = value; b.onSlots != nil {
		b.onSlots.Write(s, old, value)
	}
	for _, f := range b.filters {
		h.Count(f.test, 1)
		if int(h.traits[o.Space].generation) >= f.from {
			f.barrier.Write(s, old, value)
		}
	}
}

// AddRoot makes one more root, and returns it.
func (d Driver) AddRoot(value Ref) Slot {
	root := Slot{Index: uint32(len(d.h.roots))}
	d.h.roots = append(d.h.roots, 0)
	d.Store(root, value)
	return root
}

// Rewrite shows an object's slots to the barriers as if just written, since it has changed its generation.
func (d Driver) Rewrite(r Ref) {
	for i, value := range d.h.Slots(r) {
		if value != 0 {
			d.Store(Slot{r, uint32(i)}, value)
		}
	}
}

// Relocate moves one object to another space, outside any collection, if that has room and it is not pinned.
func (d Driver) Relocate(r Ref, to Space) bool {
	h := d.h
	o := &h.objects[r]
	from, before, position := h.spaces[o.Space], *o, *h.positions.At(uint32(r))
	if o.Pinned() || !to.Place(r) {
		return false
	}
	// The old space finds the object by its old header.
	after, placed := *o, *h.positions.At(uint32(r))
	*o, *h.positions.At(uint32(r)) = before, position
	from.Remove(r)
	*o, *h.positions.At(uint32(r)) = after, placed
	o.Flags &^= Marked
	h.Count(CopiedObjects, 1)
	chargeMove(h, o, before.Address)
	adjustAll(h, r)
	d.Rewrite(r)
	return true
}

// Immortal returns the space of immortal objects. It exists if the program uses that hint.
func (d Driver) Immortal() *Bump { return d.h.immortal.space }

// OnFree adds a listener that hears of each object just before it goes.
func (d Driver) OnFree(listen func(Ref)) {
	f := &d.h.frees
	first := f.freeing
	f.everyFree, f.freeing = true, func(r Ref) {
		first(r)
		listen(r)
	}
}

// SafepointDue reports whether one has been requested since the last Safepoint.
func (d Driver) SafepointDue() bool { return d.h.safepoint }

// Safepoint answers the requests so far, by running step. It may request another.
func (d Driver) Safepoint(step func()) {
	d.h.safepoint = false
	d.h.frees.gather(step)
}

// Resume lets the program go on after an event that began when Spent was start.
// It returns the kind of pause that the event was, or "" for none.
// A pause costs more if it stopped other threads too.
func (d Driver) Resume(start, threshold machine.Picos, others int) Kind {
	m, kind := &d.h.Machine, d.h.Log.pause
	whole := kind != "" && !d.h.Log.brief
	if whole && m.Threads() > 1 {
		m.CountSerial(HandOffs, 1)
	}
	if kind != "" {
		m.CountSerial(StoppedThreads, int64(others))
	}
	m.Resume(start)
	if whole {
		m.Count(Pauses, 1)
		m.Shares().Paused[Pauses]++
	} else if kind == "" && m.Spent()-start > threshold {
		kind = Inline
	}
	d.h.Log.pause, d.h.Log.promoting = "", false
	return kind
}

// TableBytes returns the size of all side tables.
func (d Driver) TableBytes() (sum object.Bytes) {
	for _, size := range d.h.tables {
		sum += size()
	}
	return sum
}
