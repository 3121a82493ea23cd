package trace

// Adopt makes the stores that finish a node of a tree which grows from its leaves. None of them
// kills anything, so it changes each count just once, and looks for no deaths.
//
// The last of roots holds the parent, which has just been allocated. Its slots take, in order, the objects
// that top and the other roots hold. Then top takes the parent, and the roots are cleared.
// If a store might need more than that, Adopt does nothing and returns false.
func (b *Builder) Adopt(top Place, roots []Place) bool {
	const longestStore = 16 // bytes
	c, events := &b.encoder, 2*len(roots)+1
	nodes, held, at := b.nodes, b.roots, c.length
	parent := held[roots[len(roots)-1].Slot]
	inOneBlock := c.born == parent && at+uint(events*longestStore) < blockLength // with the parent's birth
	if b.mayHaveCycles || b.holding || b.watched || b.room < events || !inOneBlock {
		return false
	}
	slots, from := b.slotsOf(parent), top
	for i, next := range roots {
		child := held[from.Slot]
		at = c.put(c.put(at, varint(uint32(i)).after(noStep).after(uint8(OpSet|notNull|inSlot))), varint(step(parent, child)))
		slots[i], from = child, next
		nodes[child].count++
		nodes[child].roots--
	}
	at = c.put(c.put(at, varint(top.Slot).after(uint8(OpSet|notNull))), varint(noStep))
	held[top.Slot] = parent
	for _, root := range roots {
		at = c.put(at, varint(root.Slot).after(uint8(OpSet)))
		held[root.Slot] = 0
	}
	nodes[parent].flags |= written
	b.room, c.records, c.length = b.room-events, c.records+events, at
	return true
}

// noStep is how a record names the last new object.
const noStep = 0
