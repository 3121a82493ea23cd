package trace

import (
	"fmt"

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
}

type keyed struct {
	slots     []ID
	size      object.Bytes
	referrers uint32 // references from live objects, and each weak one that it has ever had
	site      uint32
	owner     ID // the keystone that it was last stored in, while it is there
	state     keyState
	dying     bool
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
		k.objects[id] = keyed{slots: append([]ID(nil), g.slotsOf(ID(id))...), size: n.size, referrers: n.count, site: uint32(n.site)}
		if n.flags&heldWeakly != 0 {
			k.objects[id].referrers++
		}
	}
	return k
}

// judge returns the records, which follow so many events, with withdrawals put in.
func (k *keystones) judge(records []Event, ids int, after int64) []Event {
	k.objects, k.out, k.events = extend(k.objects, ids), k.out[:0], after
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
		o := &k.objects[e.Object]
		if int(e.Slots) > cap(o.slots) {
			o.slots = make([]ID, e.Slots)
		}
		o.slots = o.slots[:e.Slots]
		o.size, o.site, o.referrers, o.owner, o.state, o.dying = object.Bytes(e.Amount), e.Index, 0, 0, noClaim, false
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
	for slot, member := range k.objects[id].slots {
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
	if l := k.tables.LayoutOf(k.objects[p.Holder].site); l != nil && l.Slot(p.Slot).Strength != object.Strong {
		if id != 0 {
			k.objects[id].referrers++
			k.withdraw(k.objects[id].owner, id, p, secondReference)
		}
		return
	}
	cell := &k.objects[p.Holder].slots[p.Slot]
	if *cell == id {
		return
	}
	k.unlink(p.Holder, cell)
	if *cell = id; id == 0 {
		return
	}
	o := &k.objects[id]
	if o.referrers++; o.referrers > 1 {
		k.withdraw(o.owner, id, p, secondReference)
		k.withdraw(p.Holder, id, p, secondReference)
	} else if k.objects[p.Holder].state == claimed {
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
		for slot, member := range o.slots {
			if member == 0 {
				continue
			}
			if !k.objects[member].dying {
				k.withdraw(id, member, id.Slot(uint32(slot)), outlived)
			}
			k.unlink(id, &o.slots[slot])
		}
		if o.slots = o.slots[:0]; cap(o.slots) > smallSlots {
			o.slots = nil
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
