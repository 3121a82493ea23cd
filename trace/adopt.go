package trace

// Adopt makes the stores that finish a node of a tree which grows from its leaves. None of them
// kills anything, so it changes each count just once, and looks for no deaths.
//
// The last of roots holds the parent, which has just been allocated. Its slots take, in order, the objects
// that top and the other roots hold, none of which may be null. Then top takes the parent, and the roots are cleared.
// Adopt checks none of that. If a store might need more than a count and a record, it does nothing and returns false.
func (b *Builder) Adopt(top Place, roots []Place) bool {
	const longestStore = 16 // bytes
	c, events := &b.encoder, 2*len(roots)+1
	nodes, held, at := b.nodes, b.roots, c.length
	parent := held[roots[len(roots)-1].Slot]
	inOneBlock := c.born == parent && at+uint(events*longestStore) < blockLength // with the parent's birth, which steps count from
	if b.mayHaveCycles || b.holding || b.watched || b.room < events || !inOneBlock {
		return false
	}
	slots, from, toParent := b.slotsOf(parent), top, varint(step(parent, parent))
	for i, next := range roots {
		child := held[from.Slot]
		at = c.put(c.putSlot(at, OpSet|notNull, toParent, varint(uint32(i))), varint(step(parent, child)))
		slots[i], from = child, next
		nodes[child].count++
		nodes[child].roots--
	}
	at = c.put(c.putRoot(at, OpSet|notNull, varint(top.Slot)), toParent)
	held[top.Slot] = parent
	for _, root := range roots {
		at = c.putRoot(at, OpSet, varint(root.Slot))
		held[root.Slot] = 0
	}
	nodes[parent].flags |= written
	b.room, c.records, c.length = b.room-events, c.records+events, at
	return true
}
