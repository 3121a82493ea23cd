package trace

import "github.com/gcsim-project/gcsim/object"

// New allocates an object with its class's size and slots, and stores it into a place.
func (b *Builder) New(site SiteID, into Place) ID {
	o := Object{Site: site}
	if int(site) < len(b.sites) {
		o.Size, o.Slots = b.sites[site].size, b.sites[site].slots
	}
	return b.Alloc(o, into)
}

// Alloc allocates an object, and then stores it into a place.
func (b *Builder) Alloc(o Object, into Place) ID {
	if int(o.Site) < len(b.sites) && uint64(o.Size) <= uint64(object.MaxSize) && o.Hints == 0 && b.plainPlace(into) &&
		(b.sites[o.Site].hints|b.pragma.Hints())&o.Without == 0 {
		return b.AllocUnchecked(o.Site, o.Size, o.Slots, into)
	}
	return b.allocAny(o, into)
}

// AllocUnchecked is a faster Alloc, for a caller that is sure of the site, the size and the place.
func (b *Builder) AllocUnchecked(site SiteID, size object.Bytes, slots uint32, into Place) ID {
	if b.room <= 0 || slots >= smallSlots || !b.sites[site].plain || b.pragma.Hints() != 0 || b.bytes+size > MaxTotalBytes {
		return b.allocAny(Object{Site: site, Size: size, Slots: slots}, into)
	}
	id := b.freeID()
	if id != 0 && slots <= ownSlots {
		b.nodes[id].owned = uint8(slots)
	} else if id = b.prepareID(id, slots); id == 0 {
		return 0
	}
	b.occupy(id, site, size)
	if b.room--; b.holding {
		e := b.holdEvent(OpNew)
		e.Object, e.Place, e.Hints, e.Index, e.Slots, e.Amount = id, into, 0, uint32(site), slots, int64(size)
		b.marks[id] = mark{known: b.epoch}
	} else {
		b.ledger.birth(size, slots)
		b.encoder.birth(id, into, uint32(site), slots, int64(size), 0)
	}
	b.storeNew(into, id)
	return id
}

// allocAny makes every check, and takes any object.
func (b *Builder) allocAny(o Object, into Place) ID {
	if int(o.Site) >= len(b.sites) {
		b.fail("site %d is not declared", o.Site)
	} else if err := checkShape(o.Size, int64(o.Slots)); err != nil {
		b.fail("%w", err)
	} else if b.bytes+o.Size > MaxTotalBytes {
		b.fail("the trace allocates more than the limit of %v in all", MaxTotalBytes)
	}
	if !b.begin() || !b.plainPlace(into) && !b.usePlace(into) {
		return 0
	}
	hints := b.birthHints(o.Site, (b.sites[o.Site].hints|b.pragma.Hints()|o.Hints)&^o.Without&object.AllHints)
	id := b.prepareID(b.freeID(), o.Slots)
	if b.err != nil {
		return 0
	}
	b.occupy(id, o.Site, o.Size)
	b.emit(Event{Op: OpNew, Object: id, Place: into, Hints: hints, Index: uint32(o.Site), Slots: o.Slots, Amount: int64(o.Size)})
	b.marks[id] = mark{known: b.epoch}
	b.setRoom(b.room - int(o.Slots/smallSlots)) // dead cycles must not pile up slots either
	if b.sites[o.Site].weakSlots > 0 {
		b.addWeakSlots(id)
	}
	b.addHints(id, hints)
	b.storeNew(into, id)
	return id
}

func (b *Builder) prepareID(id ID, slots uint32) ID {
	id, err := b.prepare(id, slots)
	if err != nil {
		b.fail("%w", err)
	}
	return id
}

func (b *Builder) occupy(id ID, site SiteID, size object.Bytes) {
	n := &b.nodes[id]
	n.site, n.size, n.count, n.hints = site, size, 0, 0
	n.flags |= inUse
	b.bytes += size
}
