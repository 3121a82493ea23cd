package trace

// proofs keeps a program from using an object in a dead cycle that the
// Builder has not found yet.
//
// An object is surely live if a root holds it, if there is no suspect, or if
// it was seen to be reachable after the last suspicious store. For any other,
// a search goes backwards to one that is. No search is cut short. Instead, long
// ones are not repeated: the path that one finds goes into the forest, and all
// that one visits in vain is marked as lost.
type proofs struct {
	epoch    uint32 // counts the stores that may have left a dead cycle
	trusted  bool
	doubtful bool // there are suspects, and uses are checked against them
	search   []searchStep
	// short is the most steps of a search that is not remembered.
	short int
}

// A search of up to this many steps is cheaper to repeat than to remember.
const shortSearch = 256

type searchStep struct {
	id     ID
	from   int32 // the step that led here
	direct bool  // it refers to that step's object, and is not just the top of its tree
}

func (b *Builder) surelyLive(id ID) bool {
	return len(b.suspects) == 0 || b.nodes[id].roots > 0 || b.marks[id].known == b.epoch
}

// Trust tells the Builder that the program reaches objects only from its roots, so it need not look for
// the use of one that has died in a cycle.
func (b *Builder) Trust() { b.trusted = true }

// Reachable reports whether an object is still live. It cannot tell a dead
// object from a later one that has its ID.
func (b *Builder) Reachable(id ID) bool { return b.exists(id) && (b.surelyLive(id) || b.prove(id)) }

// plain reports whether an object can be used without a search. It settles most uses, and is small enough to inline.
func (b *Builder) plain(id ID) bool {
	return b.exists(id) && (!b.doubtful || b.nodes[id].roots > 0)
}

// plainPlace is plain for a place. Null and the dead have no slots.
func (b *Builder) plainPlace(p Place) bool {
	if p.Holder == 0 {
		return int(p.Slot) < len(b.roots)
	}
	return int(p.Holder) < len(b.nodes) && p.Slot < b.nodes[p.Holder].slots() && (!b.doubtful || b.nodes[p.Holder].roots > 0)
}

func (g *graph) isRoot(p Place) bool { return p.Holder == 0 && int(p.Slot) < len(g.roots) }

// use checks that the program may use an object.
func (b *Builder) use(id ID) bool {
	switch {
	case b.plain(id) || b.Reachable(id):
		return true
	case id == 0:
		b.fail("null is used as an object")
	default:
		b.fail("%s %w", b.nameOf(id), ErrUnreachable)
	}
	return false
}

// usePlace checks that the program may use a place.
func (b *Builder) usePlace(p Place) bool {
	switch {
	case b.isRoot(p):
	case p == Place{Slot: nullHolder}:
		b.fail("null has no slots")
	case p.Holder == 0:
		b.fail("root %d is not declared", p.Slot)
	case b.use(p.Holder) && p.Slot >= b.nodes[p.Holder].slots():
		n := &b.nodes[p.Holder]
		b.fail("slot %d is out of range: %s of class %s has %d slots, numbered from 0",
			p.Slot, b.nameOf(p.Holder), b.tables.className(uint32(n.site)), n.slots())
	}
	return b.err == nil
}

// expectDead checks that an object is dead, as the next event takes its name.
func (b *Builder) expectDead(id ID) {
	if !b.promoted && b.Reachable(id) {
		b.fail("%s is still reachable, so its ID cannot be used again", b.nameOf(id))
	}
}

// prove reports whether an object that is not surely live is reachable.
func (b *Builder) prove(id ID) bool {
	found := b.certified(id) || b.proveStrongly(id) || b.weak != nil && b.proveByEphemerons(id)
	if found {
		b.marks[id].known = b.epoch
	}
	return found
}

// proveStrongly looks for a path of strong references.
func (b *Builder) proveStrongly(id ID) bool {
	if b.indexReferrers(b.Events()); b.forest != nil {
		b.forest.updateRoots(&b.graph)
	}
	if b.forest.supported(id) {
		b.marks[id].known = b.epoch
		return true
	}
	last, holder, steps := b.searchBackwards(id)
	dead := last < 0 && b.edgesIntoSearch() == nil
	for _, s := range b.search {
		n := &b.nodes[s.id]
		if n.flags &^= visited; dead {
			n.flags |= lost
		}
	}
	if last < 0 {
		return false
	}
	if steps > b.short && b.forest == nil {
		b.forest = newForest(len(b.nodes))
	}
	for direct := true; last >= 0; last = b.search[last].from {
		s := b.search[last]
		if b.marks[s.id].known = b.epoch; steps > b.short && direct && holder != 0 && !b.forest.supported(s.id) {
			b.forest.graft(&b.graph, s.id, holder)
		}
		holder, direct = s.id, s.direct
	}
	return true
}

// searchBackwards goes breadth first to a holder that is plainly reachable. It
// returns that, and the step whose object it holds, or -1 if there is none.
func (b *Builder) searchBackwards(id ID) (last int32, holder ID, steps int) {
	b.search = b.search[:0]
	b.visit(id, -1, true)
	for i := int32(0); int(i) < len(b.search); i++ {
		to := b.search[i].id
		if b.surelyLive(to) { // the top of a tree
			return i, 0, steps
		}
		b.visit(b.forest.top(to), i, false)
		for holder := range b.holdersOf(to) {
			if steps++; b.nodes[holder].flags&(visited|lost) != 0 {
				continue
			}
			if b.surelyLive(holder) || b.forest.supported(holder) {
				return i, holder, steps
			}
			b.visit(holder, i, true)
		}
	}
	return -1, 0, steps
}

func (b *Builder) visit(id ID, from int32, direct bool) {
	if n := &b.nodes[id]; n.flags&(visited|lost) == 0 {
		n.flags |= visited
		b.search = append(b.search, searchStep{id, from, direct})
	}
}
