package trace

import (
	"slices"

	"github.com/gcsim-project/gcsim/object"
)

// An edge is an ephemeron's hold on its value, which lasts while its holder and its key both live.
// It is one of the value's counted references. Trial deletion cuts it with either of the two, and
// restores it with both; its time of death is the earlier of theirs.
type edge struct {
	holder, key, value ID
	state              edgeState
	cut                bool // by the trial deletion that is under way
	// until is where in the window an unsettled edge ended, at the latest.
	until uint32
}

type edgeState uint8

const (
	holding edgeState = iota
	// An edge is unsettled if it lost its holder or key while the other may have been in a dead cycle.
	// Until the window closes it still counts, so that its value is not buried too late.
	unsettled
	settling // dating has got back to its until
	ended
)

// drop takes a dead or overwritten holder or key out.
func (e *edge) drop(id ID) {
	if e.holder == id {
		e.holder = 0
	}
	if e.key == id {
		e.key = 0
	}
}

func (e *edge) needs(id ID) bool { return e.holder == id || e.key == id }

// keeps reports whether an edge is in force, with this value.
func (e *edge) keeps(id ID) bool { return e.state == holding && e.value == id }

// edgesOf returns the edges that an object has a part in, and that have not ended.
func (g *graph) edgesOf(id ID) []*edge {
	if g.nodes[id].flags&(holdsWeakly|heldWeakly) == 0 {
		return nil
	}
	return g.weak.parties[id].prune()
}

func (p *party) prune() []*edge {
	for _, e := range p.edges {
		if e.state == ended {
			p.edges = slices.DeleteFunc(p.edges, func(e *edge) bool { return e.state == ended })
			break
		}
	}
	return p.edges
}

func (p *party) list(e *edge) {
	if len(p.edges) == cap(p.edges) {
		left := p.prune()
		p.edges = slices.Grow(left, len(left))
	}
	if len(p.edges) == 0 || p.edges[len(p.edges)-1] != e {
		p.edges = append(p.edges, e)
	}
}

// storeEphemeron writes either slot. If the key has died, a collector may have emptied both, so the program finds them empty.
func (b *Builder) storeEphemeron(holder ID, s object.WeakSlot, id ID) {
	w, keySlot, valueSlot := b.weak, holder.Slot(s.Index), holder.Slot(s.Partner)
	if s.Strength == object.Value {
		keySlot, valueSlot = valueSlot, keySlot
	}
	old := w.cell(valueSlot).edge
	key, _ := b.referent(keySlot)
	value := b.peekWeak(holder, object.WeakSlot{Index: valueSlot.Slot, Strength: object.Value, Partner: keySlot.Slot})
	if s.Strength == object.Key {
		key = id
	} else {
		value = id
	}
	b.setWeak(keySlot, key)
	if b.setWeak(valueSlot, value); key != 0 && value != 0 {
		e := &edge{holder: holder, key: key, value: value}
		w.cell(valueSlot).edge = e
		for _, part := range [...]ID{holder, key, value} {
			w.parties[part].list(e)
		}
		b.nodes[value].count++
		b.mayHaveCycles = true
	}
	if old != nil && old.state == holding && b.endEdge(old, holder) {
		b.bury(old.value)
	}
}

// endEdge ends an edge that has just lost its holder or key, and reports whether that was its value's last reference.
func (b *Builder) endEdge(e *edge, lost ID) bool {
	e.drop(lost)
	b.weak.certificates.doubt(e.value)
	n := &b.nodes[e.value]
	if other := max(e.holder, e.key); other == 0 || b.surelyLive(other) || b.surelyLive(e.value) {
		e.state = ended
		n.count--
		return n.roots == 0 && b.orphaned(e.value)
	}
	e.state, e.until, b.weak.unsettled = unsettled, b.now, append(b.weak.unsettled, e)
	b.suspectOf(e.value, b.marks[e.value].stamp)
	return false
}

// endEdges ends those of an object that is being buried, and adds the values that die with it to a stack.
func (b *Builder) endEdges(id ID, stack []ID) []ID {
	for _, e := range b.edgesOf(id) {
		if e.state == holding && e.value != id && b.endEdge(e, id) {
			stack = append(stack, e.value)
		}
	}
	return stack
}

// unsettledEdges returns the window's, oldest first.
func (g *graph) unsettledEdges() []*edge {
	if g.weak == nil {
		return nil
	}
	g.weak.unsettled = slices.DeleteFunc(g.weak.unsettled, func(e *edge) bool { return e.state != unsettled })
	return g.weak.unsettled
}

// cutEdges returns an object's slots, and the values of the edges that its trial deletion cuts.
func (g *graph) cutEdges(id ID) []ID {
	targets := g.weak.targets[:0]
	targets = append(targets, g.slotsOf(id)...)
	for _, e := range g.edgesOf(id) {
		if e.state == holding && e.needs(id) && !e.cut {
			e.cut, targets = true, append(targets, e.value)
		}
	}
	g.weak.targets = targets
	return targets
}

// restoreEdges returns a live object's slots, and for each of its edges the value if that is now held again, or else null.
func (g *graph) restoreEdges(id ID) []ID {
	targets := g.weak.targets[:0]
	targets = append(targets, g.slotsOf(id)...)
	for _, e := range g.edgesOf(id) {
		if targets = append(targets, 0); e.cut && g.clear(e) {
			e.cut, targets[len(targets)-1] = false, e.value
		}
	}
	g.weak.targets = targets
	return targets
}

// clear reports whether a search has passed an edge's holder and key: neither is marked visited.
func (g *graph) clear(e *edge) bool {
	return (g.nodes[e.holder].flags|g.nodes[e.key].flags)&visited == 0
}

// isValue reports whether an edge leads to an object.
func (g *graph) isValue(id ID) bool {
	return slices.ContainsFunc(g.edgesOf(id), func(e *edge) bool { return e.keeps(id) })
}

// A claim says that an object is reachable if an edge's holder and key are.
type claim struct {
	id   ID
	edge *edge
}

// proveByEphemerons reports whether an object that no strong path reaches is reachable all the same.
// It asks the same of the holder and key of each edge that leads to it, and finds the least fixed point.
// Once that has taken long, certificates do the work instead.
func (b *Builder) proveByEphemerons(id ID) bool {
	if b.weak.certificates.inUse() {
		return b.proveAndCertify(id)
	}
	goals, waiting := []ID{id}, map[ID][]claim{id: nil}
	for i, steps := 0, 0; i < len(goals) && !b.surelyLive(id); i++ {
		if steps += len(b.search); steps > b.short/4 { // these steps cost more than a strong search's
			return b.proveAndCertify(id)
		}
		var ready []claim
		if goal := goals[i]; b.surelyLive(goal) || b.proveStrongly(goal) {
			ready = waiting[goal]
		} else {
			for _, e := range b.edgesIntoSearch() {
				ready = append(ready, claim{goal, e})
				for _, part := range [...]ID{e.holder, e.key} {
					if _, asked := waiting[part]; !asked {
						goals = append(goals, part)
					}
					waiting[part] = append(waiting[part], claim{goal, e})
				}
			}
		}
		for ready = slices.Clone(ready); len(ready) > 0; {
			if c := pop(&ready); !b.surelyLive(c.id) && b.surelyLive(c.edge.holder) && b.surelyLive(c.edge.key) {
				b.marks[c.id].known = b.epoch
				ready = append(ready, waiting[c.id]...)
			}
		}
	}
	if !b.surelyLive(id) {
		b.nodes[id].flags |= lost
	}
	return b.surelyLive(id)
}

// edgesIntoSearch returns the edges whose value the last search visited.
func (b *Builder) edgesIntoSearch() (edges []*edge) {
	for _, s := range b.search {
		for _, e := range b.edgesOf(s.id) {
			if e.keeps(s.id) {
				edges = append(edges, e)
			}
		}
	}
	return edges
}
