package trace

import (
	"fmt"

	"github.com/gcsim-project/gcsim/object"
)

// weakness holds the slots that are not strong. Their cells in the graph stay null, so nothing that counts or searches sees them.
type weakness struct {
	tables *Tables
	cells  map[Place]weakCell // those that are not null
	// serials counts, by ID, the weakly held objects that have died. So a cell can tell its referent from a later one.
	serials []uint32
	// edges lists the ephemerons by holder, by key and by value. Some have ended.
	edges map[ID][]*edge
	// unsettled holds the ephemerons that may have ended sooner than they seemed to, oldest first.
	unsettled []*edge
	targets   []ID // a buffer for trial deletion
}

type weakCell struct {
	id     ID
	serial uint32
	edge   *edge // of an ephemeron's value
}

func errLayout(l object.Layout, slots uint32) error {
	return fmt.Errorf("%v needs %d slots, numbered from 0, and there are %d", l, l.Slots(), slots)
}

func (b *Builder) layoutOf(id ID) object.Layout { return b.tables.LayoutOf(uint32(b.nodes[id].site)) }

// addWeakSlots follows the birth of an object that has some.
func (b *Builder) addWeakSlots(id ID) {
	if n := &b.nodes[id]; n.slots() < b.sites[n.site].weakSlots {
		b.failAt(b.Pos, b.Events(), errLayout(b.layoutOf(id), n.slots()))
	}
	if b.nodes[id].flags |= holdsWeakly; b.weak == nil {
		b.watched = true
		b.weak = &weakness{tables: &b.tables, cells: map[Place]weakCell{}, edges: map[ID][]*edge{}}
	}
}

// referent returns what a weak slot holds, or else null and whether that is because it has died.
func (b *Builder) referent(p Place) (id ID, died bool) {
	c, ok := b.weak.cells[p]
	if ok && b.weak.serials[c.id] == c.serial && b.Reachable(c.id) {
		return c.id, false
	}
	return 0, ok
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
	if w := b.weak; id == 0 {
		delete(w.cells, p)
	} else {
		w.serials = extend(w.serials, len(b.nodes))
		w.cells[p] = weakCell{id: id, serial: w.serials[id]}
		b.nodes[id].flags |= heldWeakly
	}
}

// forget follows the death of an object that holds, or is held, weakly.
func (w *weakness) forget(id ID, n *node) {
	if n.flags&heldWeakly != 0 {
		w.serials[id]++
	}
	for _, s := range w.tables.LayoutOf(uint32(n.site)) {
		delete(w.cells, id.Slot(s.Index))
	}
	for _, e := range w.edges[id] {
		if e.state == holding || e.value == id {
			e.state = ended
		}
		e.drop(id)
	}
	delete(w.edges, id)
}
