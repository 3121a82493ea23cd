package trace

import "github.com/gcsim-project/gcsim/object"

// These are the loads and stores, which are most of any program. Their common cases end in a call, or
// make none, so that nothing has to be saved across one.

// Set stores an object, or null if id is 0, into a place.
func (b *Builder) Set(into Place, id ID) {
	if b.room > 0 && b.plainPlace(into) && (id == 0 || b.plain(id)) || b.mayAccess(into, id) {
		b.SetUnchecked(into, id)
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
func (b *Builder) SetUnchecked(into Place, id ID) {
	if into.Holder == 0 {
		b.SetRoot(into, id)
	} else {
		b.SetSlot(into, id)
	}
}

// SetRoot is SetUnchecked for a place that Root has returned.
func (b *Builder) SetRoot(root Place, id ID) {
	if root.Holder = 0; b.room <= 0 { // it is 0 already, but now the compiler knows
		b.Set(root, id)
		return
	}
	b.room--
	if c := &b.encoder; b.holding {
		e := b.holdEvent(OpSet)
		e.Object, e.Place = id, root
	} else if slot := varint(root.Slot); id == 0 {
		c.advance(c.putRoot(c.length, OpSet, slot))
	} else {
		c.advance(c.put(c.putRoot(c.length, OpSet|notNull, slot), varint(step(c.born, id))))
	}
	if old, orphan := b.swapRoot(root.Slot, id); orphan || b.busy() {
		b.afterStore(root, old, id)
	}
}

// SetSlot is SetUnchecked for a place in an object.
func (b *Builder) SetSlot(p Place, id ID) {
	if b.room <= 0 {
		b.Set(p, id)
		return
	}
	holder := &b.nodes[p.Holder]
	if holder.flags&holdsWeakly != 0 && b.isWeak(p) {
		b.emit(Event{Op: OpSet, Object: id, Place: p})
		b.storeWeak(p, id)
		return
	}
	b.room--
	if c := &b.encoder; b.holding {
		e := b.holdEvent(OpSet)
		e.Object, e.Place = id, p
	} else {
		at := c.putSlot(c.length, setTag(id), varint(step(c.born, p.Holder)), varint(p.Slot))
		if id != 0 {
			at = c.put(at, varint(step(c.born, id)))
		}
		c.advance(at)
	}
	old, orphan := b.swapSlot(b.slotIn(holder, p.Slot), id)
	if holder.flags |= written; b.nodes[id].flags&written != 0 && holder.count > 0 && !b.mayHaveCycles {
		b.mayHaveCycles = b.mayReach(id, p.Holder)
		orphan = orphan || b.mayHaveCycles
	}
	if orphan || b.busy() {
		b.afterStore(p, old, id)
	}
}

// GetUnchecked is to Get what SetUnchecked is to Set.
func (b *Builder) GetUnchecked(from Place) ID {
	n := &b.nodes[from.Holder]
	if b.room <= 0 || from.Holder == 0 || n.flags&holdsWeakly != 0 || b.doubtful {
		return b.getAny(from)
	}
	id := *b.slotIn(n, from.Slot)
	b.room--
	if c := &b.encoder; b.holding {
		b.holdEvent(OpGet).Place = from
	} else {
		c.advance(c.putSlot(c.length, OpGet, varint(step(c.born, from.Holder)), varint(from.Slot)))
		c.flushIfFull()
	}
	return id
}

func (b *Builder) getAny(from Place) ID {
	if b.room <= 0 {
		return b.Get(from)
	}
	id := b.load(from)
	b.emit(Event{Op: OpGet, Place: from})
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

// storeNew writes a place as the end of an OpNew.
func (b *Builder) storeNew(p Place, id ID) {
	if p.Holder == 0 {
		if old, orphan := b.swapRoot(p.Slot, id); orphan || b.busy() {
			b.afterStore(p, old, id)
		}
		return
	}
	b.encoder.flushIfFull()
	holder := &b.nodes[p.Holder]
	if holder.flags&holdsWeakly != 0 && b.isWeak(p) {
		b.storeWeak(p, id)
		return
	}
	holder.flags |= written
	if old, orphan := b.swapSlot(b.slotIn(holder, p.Slot), id); orphan || b.watched {
		b.afterStore(p, old, id)
	}
}

// swapRoot and swapSlot write a place and change the counts. They return what it held, and whether that may now be dead.
func (b *Builder) swapRoot(root uint32, id ID) (old ID, orphan bool) {
	nodes, cell := b.nodes, &b.roots[root]
	old, *cell = *cell, id
	if id != 0 {
		nodes[id].roots++
	}
	if old == 0 {
		return 0, false
	}
	n := &nodes[old]
	left := n.roots - 1
	n.roots = left
	return old, left == 0 && (n.count == 0 || b.mayHaveCycles)
}

func (b *Builder) swapSlot(cell *ID, id ID) (old ID, orphan bool) {
	nodes := b.nodes
	old, *cell = *cell, id
	if id != 0 {
		nodes[id].count++
	}
	if old == 0 {
		return 0, false
	}
	n := &nodes[old]
	left := n.count - 1
	n.count = left
	return old, n.roots == 0 && (left == 0 || b.mayHaveCycles)
}

// busy reports whether a store needs afterStore, whatever it overwrote.
func (b *Builder) busy() bool { return b.watched || b.encoder.full() }

// afterStore does all that a store may need but new counts and its record.
func (b *Builder) afterStore(p Place, old, id ID) {
	b.encoder.flushIfFull()
	if old == id {
		return
	}
	if b.watched {
		if b.watchStore(p.Holder, old, id); b.referrers != nil && id != 0 {
			b.addReferrer(p, id)
		}
	}
	switch n := &b.nodes[old]; {
	case n.roots > 0:
	case n.count == 0:
		b.bury(old)
	case b.mayHaveCycles:
		b.suspectOf(old, b.now)
	}
}
