package trace

import "github.com/gcsim-project/gcsim/object"

// These are the loads and stores, which are most of any program. Their common cases end in a call, or
// make none, so that nothing has to be saved across one.

// Set stores an object, or null if id is 0, into a place.
func (b *Builder) Set(into Place, id ID) {
	if b.room > 0 && b.plainPlace(into) && (id == 0 || b.plain(id)) || b.mayAccess(into, id) {
		b.store(into, id, true)
	}
}

// Get reads a place, as an event of the program.
func (b *Builder) Get(from Place) ID {
	if b.room > 0 && b.plainPlace(from) || b.mayAccess(from, 0) {
		return b.GetUnchecked(from)
	}
	return 0
}

func (b *Builder) mayAccess(p Place, id ID) bool {
	return b.begin() && b.usePlace(p) && (id == 0 || b.use(id))
}

// Peek returns what a place holds, without an event.
func (b *Builder) Peek(from Place) ID {
	if !b.isRoot(from) && (b.err != nil || !b.plainPlace(from) && !b.usePlace(from)) {
		return 0
	}
	return b.load(from)
}

// PeekRoot is a faster Peek for a place that Root has returned.
func (b *Builder) PeekRoot(root Place) ID { return b.roots[root.Slot] }

// SetUnchecked is a faster Set, for a caller that is sure that the place exists, and that both objects are reachable.
func (b *Builder) SetUnchecked(into Place, id ID) { b.store(into, id, true) }

// GetUnchecked is to Get what SetUnchecked is to Set.
func (b *Builder) GetUnchecked(from Place) ID {
	if b.room <= 0 {
		return b.Get(from)
	}
	var id ID
	if n := &b.nodes[from.Holder]; from.Holder != 0 && n.flags&holdsWeakly == 0 && !b.doubtful {
		id = b.cells[n.first+from.Slot]
	} else {
		id = b.load(from)
	}
	if b.room--; b.holding {
		b.holdEvent(OpGet).Place = from
	} else {
		b.encoder.access(OpGet, from, 0)
	}
	return id
}

func (b *Builder) load(from Place) ID {
	if b.nodes[from.Holder].flags&holdsWeakly != 0 {
		if s := b.layoutOf(from.Holder).Slot(from.Slot); s.Strength != object.Strong {
			return b.peekWeak(from.Holder, s)
		}
	}
	id := *b.cell(from)
	if b.doubtful && b.surelyLive(from.Holder) {
		b.marks[id].known = b.epoch
	}
	return id
}

// store writes a place, as an OpSet or as the end of an OpNew, and buries what that leaves without a reference.
func (b *Builder) store(p Place, id ID, asEvent bool) {
	if asEvent && b.room <= 0 {
		b.Set(p, id)
		return
	}
	if p.Holder != 0 && b.nodes[p.Holder].flags&holdsWeakly != 0 && b.storeWeak(p, id, asEvent) {
		return
	}
	var old ID
	nodes, more := b.nodes, b.watched
	if n := &nodes[id]; p.Holder == 0 {
		old, b.roots[p.Slot] = b.roots[p.Slot], id
		n.roots++
		nodes[old].roots--
	} else {
		holder := &nodes[p.Holder]
		cell := &b.cells[holder.first+p.Slot]
		old, *cell = *cell, id
		n.count++
		nodes[old].count--
		if holder.flags |= written; n.flags&written != 0 && holder.count > 0 && !b.mayHaveCycles {
			b.unsure, more = true, true
		}
	}
	if n := &nodes[old]; n.roots == 0 && (n.count == 0 || b.mayHaveCycles) {
		more = true
	}
	if asEvent {
		if b.room--; b.holding {
			e := b.holdEvent(OpSet)
			e.Object, e.Place = id, p
		} else {
			c, r := &b.encoder, b.encoder.start(OpSet)
			if c.advance(c.putTarget(r, put(r, c.putHolder(r, p.Holder), uint64(p.Slot)), id)); c.full() {
				more = true
			}
		}
	}
	if more {
		b.afterStore(p, old, id)
	}
}

// afterStore does all that a store may need but new counts and its record.
func (b *Builder) afterStore(p Place, old, id ID) {
	if b.encoder.full() {
		b.encoder.flush()
	}
	if b.unsure {
		b.unsure, b.mayHaveCycles = false, b.mayReach(id, p.Holder)
	}
	if old == id {
		return
	}
	if b.referrers != nil && id != 0 {
		b.addReferrer(p, id)
	}
	if b.forest != nil {
		b.forest.stored(p.Holder, old, id)
	}
	switch n := &b.nodes[old]; {
	case n.roots > 0:
	case n.count == 0:
		b.bury(old)
	case b.mayHaveCycles:
		b.suspectOf(old, b.now)
	}
}
