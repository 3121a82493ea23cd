package trace

import (
	"fmt"

	"github.com/gcsim-project/gcsim/object"
)

// weakness holds the slots that are not strong. Their cells in the graph stay null, so nothing that counts or searches sees them.
type weakness struct {
	parties []*party // by ID; nil for an object that neither holds nor is held weakly
	// unsettled holds the ephemerons that may have ended sooner than they seemed to, oldest first.
	unsettled []*edge
	targets   []ID // a buffer for trial deletion

	certificates certificates
}

// A party is an object that holds or is held weakly. It outlasts the object, so a cell can tell its referent from a later one.
type party struct {
	id    ID         // null once it has died
	cells []weakCell // by slot, as far as its layout goes
	// edges lists the ephemerons that it is the holder, key or value of. Some have ended.
	edges []*edge
	first [1]*edge // spares most lists an allocation
}

type weakCell struct {
	referent *party // nil for null
	edge     *edge  // of an ephemeron's value
}

// join returns an object's party, which it may have to make.
func (w *weakness) join(id ID) *party {
	if w.parties = extend(w.parties, int(id)+1); w.parties[id] == nil {
		p := &party{id: id}
		p.edges, w.parties[id] = p.first[:0], p
	}
	return w.parties[id]
}

func (w *weakness) cell(p Place) *weakCell { return &w.parties[p.Holder].cells[p.Slot] }

func errLayout(l object.Layout, slots uint32) error {
	return fmt.Errorf("%v needs %d slots, numbered from 0, and there are %d", l, l.Slots(), slots)
}

func (b *Builder) layoutOf(id ID) object.Layout { return b.tables.LayoutOf(uint32(b.nodes[id].site)) }

// addWeakSlots follows the birth of an object that has some.
func (b *Builder) addWeakSlots(id ID) {
	n := &b.nodes[id]
	slots := b.sites[n.site].weakSlots
	if n.slots() < slots {
		b.failAt(b.Pos, b.Events(), errLayout(b.layoutOf(id), n.slots()))
	}
	if n.flags |= holdsWeakly; b.weak == nil {
		b.weak, b.watched = &weakness{}, true
	}
	b.weak.join(id).cells = make([]weakCell, min(slots, n.slots()))
}

// referent returns what a weak slot holds, or else null and whether that is because it has died.
func (b *Builder) referent(p Place) (id ID, died bool) {
	held := b.weak.cell(p).referent
	if held != nil && b.Reachable(held.id) {
		return held.id, false
	}
	return 0, held != nil
}

func (b *Builder) peekWeak(holder ID, s object.WeakSlot) ID {
	if s.Strength == object.Value {
		if _, died := b.referent(holder.Slot(s.Partner)); died {
			return 0
		}
	}
	id, _ := b.referent(holder.Slot(s.Index))
	return id
}

func (b *Builder) isWeak(p Place) bool {
	return b.layoutOf(p.Holder).Slot(p.Slot).Strength != object.Strong
}

// storeWeak writes a slot that is not strong.
func (b *Builder) storeWeak(p Place, id ID) {
	s := b.layoutOf(p.Holder).Slot(p.Slot)
	if s.Strength < object.Key {
		b.setWeak(p, id)
	} else {
		b.storeEphemeron(p.Holder, s, id)
	}
	if n := &b.nodes[id]; b.exists(id) && n.count == 0 && n.roots == 0 { // it was born here
		b.bury(id)
	}
}

func (b *Builder) setWeak(p Place, id ID) {
	var held *party
	if id != 0 {
		held = b.weak.join(id)
		b.nodes[id].flags |= heldWeakly
	}
	*b.weak.cell(p) = weakCell{referent: held}
}

// forget follows the death of an object that holds, or is held, weakly.
func (w *weakness) forget(id ID) {
	p := w.parties[id]
	for _, e := range p.edges {
		if e.state == holding || e.value == id {
			e.state = ended
			w.certificates.doubt(e.value)
		}
		e.drop(id)
	}
	*p, w.parties[id] = party{}, nil
}
