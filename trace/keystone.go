package trace

import (
	"fmt"
	"math"

	"github.com/gcsim-project/gcsim/object"
)

// keystones finds the event at which each keystone's claim becomes false.
// That depends on who is dead, so it follows the Builder at a window's
// distance, where deaths are exact, with a graph of its own.
type keystones struct {
	tables      *Tables
	ledger      *ledger
	events      int64 // up to and including the one that is being judged
	objects     []keyed
	withdrawals []Event // that go before that event
	out         []Event
	cellPool
}

type keyed struct {
	size         object.Bytes
	first, slots uint32 // its run of cells
	referrers    uint32 // references from live objects, and each weak one that it has ever had
	site         uint32
	owner        ID // the keystone that it was last stored in, while it is there
	state        keyState
	dying        bool
	hasLayout    bool // some of its slots may not be strong
}

type keyState uint8

const (
	noClaim keyState = iota
	claimed
	withdrawn
)

// Why a claim is false. Each takes the member's class, and the slot and class of the reference at fault.
const (
	secondReference = "its member of class %s gets a second reference, from slot %d of one of class %s"
	sharedAlready   = "its member of class %s, in slot %d of the %s, has a second reference already"
	outlived        = "it dies, and its member of class %s, in slot %d of the %s, lives on"
)

// newKeystones starts from a graph that has no dead object.
func newKeystones(g *graph, t *Tables, l *ledger) *keystones {
	k := &keystones{tables: t, ledger: l, objects: make([]keyed, len(g.nodes))}
	for id := range k.objects {
		n := &g.nodes[id]
		copy(k.slotsOf(k.create(ID(id), uint32(n.site), n.size, n.slots())), g.slotsOf(ID(id)))
		k.objects[id].referrers = n.count
		if n.flags&heldWeakly != 0 {
			k.objects[id].referrers++
		}
	}
	return k
}

func (k *keystones) create(id ID, site uint32, size object.Bytes, slots uint32) *keyed {
	o := &k.objects[id]
	o.size, o.site, o.slots, o.referrers, o.owner, o.state, o.dying = size, site, slots, 0, 0, noClaim, false
	if slots > 0 {
		o.first, _ = k.takeCells(slots, math.MaxInt) // the Builder's graph has had room for them
		o.hasLayout = k.tables.LayoutOf(site) != nil
	}
	return o
}

func (k *keystones) slotsOf(o *keyed) []ID { return k.cells[o.first:][:o.slots] }

// judge returns the records, which follow so many events, with withdrawals put in.
func (k *keystones) judge(records []Event, ids int, after int64) []Event {
	k.objects, k.out, k.events = extendByID(k.objects, ids), k.out[:0], after
	copied := 0 // withdrawals are rare, and without one nothing is copied
	for start, end := 0, 0; start < len(records); start = end {
		if records[start].Op.IsEvent() {
			k.events++
		}
		k.event(&records[start])
		idle := int64(records[start].idle)
		for end++; end < len(records) && !records[end].Op.IsEvent(); end++ {
			idle += int64(records[end].idle)
		}
		if end > start+1 {
			k.deaths(records[start+1 : end])
		}
		if k.events += idle; len(k.withdrawals) > 0 {
			k.out = append(append(k.out, records[copied:start]...), k.withdrawals...)
			copied, k.withdrawals = start, k.withdrawals[:0]
		}
	}
	if len(k.out) == 0 {
		return records
	}
	k.out = append(k.out, records[copied:]...)
	return k.out
}

func (k *keystones) event(e *Event) {
	switch e.Op {
	case OpNew:
		o := k.create(e.Object, e.Index, object.Bytes(e.Amount), e.Slots)
		if e.Hints&object.Keystone != 0 {
			o.state = claimed
		}
		k.store(e.Place, e.Object)
	case OpSet:
		k.store(e.Place, e.Object)
	case OpHint:
		if e.Hints&object.Keystone != 0 && k.objects[e.Object].state == noClaim {
			k.claimLate(e.Object)
		}
	}
}

func (k *keystones) claimLate(id ID) {
	k.objects[id].state = claimed
	for slot, member := range k.slotsOf(&k.objects[id]) {
		if m := &k.objects[member]; member != 0 && m.referrers > 1 {
			k.withdraw(id, member, id.Slot(uint32(slot)), sharedAlready)
		} else {
			m.owner = id
		}
	}
}

func (k *keystones) store(p Place, id ID) {
	if p.Holder == 0 {
		return
	}
	holder := &k.objects[p.Holder]
	if holder.hasLayout && k.tables.LayoutOf(holder.site).Slot(p.Slot).Strength != object.Strong {
		if id != 0 {
			k.objects[id].referrers++
			k.withdraw(k.objects[id].owner, id, p, secondReference)
		}
		return
	}
	cell := &k.cells[holder.first+p.Slot]
	if *cell == id {
		return
	}
	if *cell != 0 {
		k.unlink(p.Holder, cell)
	}
	if *cell = id; id == 0 {
		return
	}
	o := &k.objects[id]
	if o.referrers++; o.referrers > 1 {
		k.withdraw(o.owner, id, p, secondReference)
		k.withdraw(p.Holder, id, p, secondReference)
	} else if holder.state == claimed {
		o.owner = p.Holder
	}
}

func (k *keystones) unlink(holder ID, cell *ID) {
	o := &k.objects[*cell]
	if o.referrers--; o.owner == holder {
		o.owner = 0
	}
	*cell = 0
}

// deaths takes the records of one event.
func (k *keystones) deaths(records []Event) {
	for i := range records {
		switch e := &records[i]; e.Op {
		case OpSever:
			k.store(e.Place, 0)
		case OpDeath:
			k.objects[e.Object].dying = true
		}
	}
	for i := range records {
		if records[i].Op != OpDeath {
			continue
		}
		id := records[i].Object
		o := &k.objects[id]
		slots := k.slotsOf(o)
		for slot, member := range slots {
			if member == 0 {
				continue
			}
			if !k.objects[member].dying {
				k.withdraw(id, member, id.Slot(uint32(slot)), outlived)
			}
			k.unlink(id, &slots[slot])
		}
		if o.slots > 0 {
			k.returnCells(o.first, o.slots)
		}
	}
}

func (k *keystones) withdraw(id, member ID, at Place, why string) {
	o := &k.objects[id]
	if o.state != claimed {
		return
	}
	o.state, k.withdrawals = withdrawn, append(k.withdrawals, Event{Op: OpWithdraw, Object: id})
	if row := k.ledger.blame(object.Keystone, o.site, o.size); row != nil {
		class := func(id ID) string { return k.tables.className(k.objects[id].site) }
		row.Detail = fmt.Sprintf("%s is a false keystone at event %d: "+why, class(id), k.events, class(member), at.Slot, class(at.Holder))
	}
}
