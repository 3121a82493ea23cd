package heap

import (
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

// References records the address that each slot and root would really hold, as a Ref does not change when
// its object moves. After a move they are stale until updated. The Tracer updates those that it reads, and
// Compact, Tidy and Relocate all that refer to what they move. Whoever else moves an object calls Update.
//
// A run with Verify fails if the program loads a stale reference that no barrier resolves, or
// if an object's old memory is reused while a live stale reference has no forwarding entry.
type References struct {
	heap *Heap
	// Concurrent says that the program may write a slot meanwhile, so that Update charges for an atomic instruction.
	Concurrent bool
	// Storing, if set, hears of each reference that the program is about to store. A trace
	// may leave out the load that gave it, so a load barrier's invariant must be kept here too.
	Storing func(Ref)

	// slots, by SlotNumber, and roots hold what was last written.
	slots [2]pointers
	roots pointers
	// By Ref: the address that all references were last given at once, and the one that is forwarded.
	adjusted, forwarded pointers
	// epoch orders those writes. It was good at the last Flip.
	epoch, good uint64
	// adjusting says that no slot has been written in this epoch, so that more objects can be adjusted in it.
	adjusting bool
	// dropped counts the forwarding tables before this one, which has so many entries.
	dropped uint64
	entries int64
	table   sideTable

	barrier LoadBarrier
	// followed says that the barrier has resolved the current load without healing its slot.
	followed    bool
	loadedStale func(Slot)
}

// A LoadBarrier hears of each load of a reference, from an object or a root, before the program
// has it. It must Update or Follow a stale one. It charges for its slow path, and must not collect.
type LoadBarrier func(s Slot, value Ref)

// TrackReferences returns the heap's References. Call it as the collector is made. Runs that never do pay nothing for them.
func TrackReferences(h *Heap) *References {
	if h.barriers.references == nil {
		codes, refs := newAddressCodes(), cap(h.objects)
		inline, others := h.expectedSlots()
		h.barriers.references = &References{
			heap: h, slots: [2]pointers{codes.newPointers(inline), codes.newPointers(others)},
			roots: codes.newPointers(0), adjusted: codes.newPointers(refs), forwarded: codes.newPointers(refs),
		}
	}
	return h.barriers.references
}

// OnLoad sets the load barrier. Each load from an object then costs one of LoadBarriers.
func (p *References) OnLoad(b LoadBarrier) { p.barrier = b }

func (p *References) entry(s Slot) (table *pointers, index uint32) {
	if s.Holder == 0 {
		return &p.roots, s.Index
	}
	part, i := p.heap.slotNumber(s).split()
	return &p.slots[part], i
}

func (p *References) write(s Slot, a Address) {
	table, i := p.entry(s)
	table.set(i, a, p.epoch)
	p.adjusting = false
}

// Address returns the address that a slot holds, which must not be null.
func (p *References) Address(s Slot) Address { return p.address(s, p.heap.Load(s)) }

func (p *References) address(s Slot, target Ref) Address {
	table, i := p.entry(s)
	if all := p.adjusted.epoch(uint32(target)); all > 0 && all > table.epoch(i) {
		return p.adjusted.address(uint32(target))
	}
	return table.address(i)
}

// Stale reports whether a slot holds an address that its target has left.
func (p *References) Stale(s Slot) bool {
	target := p.heap.Load(s)
	return target != 0 && p.address(s, target) != p.heap.objects[target].Address
}

// Update gives a slot its target's address, and the good colour.
func (p *References) Update(s Slot) {
	h, target := p.heap, p.heap.Load(s)
	if target == 0 {
		return
	}
	was, now := p.address(s, target), h.objects[target].Address
	if was != now && p.forwards(was, target) {
		p.probe(was)
	}
	if p.Concurrent && (was != now || !p.Good(s)) {
		h.Count(HealedReferences, 1)
	}
	p.write(s, now)
}

// Follow is for a load barrier that gives the program the new address, and leaves the slot stale, as Brooks's does.
func (p *References) Follow(s Slot) {
	p.heap.Machine.Touch(p.Address(s), machine.Dependent)
	p.followed = true
}

// Flip changes the good colour, so that every reference has a bad one until it is written or updated.
func (p *References) Flip() {
	p.epoch++
	p.good = p.epoch
}

// Good reports whether a slot has the good colour.
func (p *References) Good(s Slot) bool {
	table, i := p.entry(s)
	return table.epoch(i) >= p.good
}

// Forward enters an object's move in the forwarding table. That lies outside the heap, so the old memory may be reused at once.
func (p *References) Forward(r Ref, from Address) {
	if p.table == (sideTable{}) {
		p.table = newSideTable(p.heap, 1)
		p.heap.AddTable(p.tableBytes)
	}
	p.forwarded.set(uint32(r), from, p.dropped+1)
	p.entries++
	p.probe(from)
}

// tableBytes is the size of an open hash table that is kept half empty.
func (p *References) tableBytes() object.Bytes { return 2 * entryBytes * object.Bytes(p.entries) }

// DropForwarding empties the forwarding table.
func (p *References) DropForwarding() { p.dropped, p.entries = p.dropped+1, 0 }

func (p *References) forwards(from Address, r Ref) bool {
	return p.entries > 0 && p.forwarded.epoch(uint32(r)) == p.dropped+1 && p.forwarded.address(uint32(r)) == from
}

// probe charges for the entry of an address, which hashing puts anywhere in the table of its neighbourhood.
// Making one waits as a look-up does, since it takes an atomic instruction.
func (p *References) probe(from Address) {
	const neighbourhood, scatter = 1<<18 - 1, 0x9e3779b1
	p.heap.Count(ForwardingProbes, 1)
	p.heap.Machine.Touch(p.table.base+(from&^neighbourhood|from*scatter&neighbourhood)>>p.table.shift, machine.Dependent)
}

// store records what the program is about to write.
func (p *References) store(s Slot, value Ref) {
	if value == 0 {
		return
	}
	if p.Storing != nil {
		p.Storing(value)
	}
	p.write(s, p.heap.objects[value].Address)
}

// load runs the barrier, and checks what it leaves.
func (p *References) load(s Slot) {
	p.followed = false
	if p.barrier != nil {
		if s.Holder != 0 {
			p.heap.Count(LoadBarriers, 1)
		}
		if value := p.heap.Load(s); value != 0 {
			p.barrier(s, value)
		}
	}
	if p.loadedStale != nil && !p.followed && p.Stale(s) {
		p.loadedStale(s)
	}
}

// adjustAll records that a part which has moved an object has also updated every reference to it.
func adjustAll(h *Heap, r Ref) {
	if p := h.barriers.references; p != nil {
		if !p.adjusting {
			p.epoch, p.adjusting = p.epoch+1, true
		}
		p.adjusted.set(uint32(r), h.objects[r].Address, p.epoch)
	}
}

// CheckLoads tracks references, and calls failed for each load of a stale one that no barrier resolved.
func (d Driver) CheckLoads(failed func(Slot)) { TrackReferences(d.h).loadedStale = failed }

// TracksReferences reports whether every store must go through Store.
func (d Driver) TracksReferences() bool { return d.h.barriers.references != nil }

// EachExposed visits the stale slots and roots that have no forwarding entry, with the address that each holds.
// It follows CheckLoads, and charges nothing.
func (d Driver) EachExposed(visit func(s Slot, holds Address)) {
	h, p := d.h, d.h.barriers.references
	scan := func(holder Ref, targets []Ref) {
		for i, target := range targets {
			if target == 0 {
				continue
			}
			s := Slot{holder, uint32(i)}
			if holds := p.address(s, target); holds != h.objects[target].Address && !p.forwards(holds, target) {
				visit(s, holds)
			}
		}
	}
	scan(0, h.roots)
	h.Each(func(r Ref) { scan(r, h.Slots(r)) })
}
