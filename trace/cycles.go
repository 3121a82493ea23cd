package trace

import (
	"slices"

	"github.com/gcsim-project/gcsim/internal/hostmem"
)

// mayReach reports whether one object leads to another, or a short search cannot tell.
func (g *graph) mayReach(from, to ID) bool {
	const mostSlots = 15
	list, length, left := [mostSlots + 1]ID{from}, 1, mostSlots
	for i := 0; i < length; i++ {
		slots := g.slotsOf(list[i])
		if left -= len(slots); list[i] == to || left < 0 {
			return true
		}
		for _, next := range slots {
			if next != 0 {
				list[length] = next
				length++
			}
		}
	}
	return false
}

// shield counts as rooted what a rooted object refers to, so that findDead stops there. Much of a large heap hangs
// from tables, and would be searched whenever a young object refers into it. It returns the steps that it took,
// which are no more than half of those of the longest search so far.
func (b *Builder) shield() (steps int) {
	most := b.longestSearch / 2
	if steps = len(b.roots); steps > most || len(b.suspects) == 0 {
		return 0
	}
	b.shields = extend(b.shields, len(b.words))
	for _, id := range b.roots {
		slots := b.slotsOf(id)
		if steps+len(slots) > most {
			continue
		}
		steps, b.shielded = steps+len(slots), append(b.shielded, slots...)
		for _, to := range slots {
			b.shields[to>>6] |= 1 << (to & 63)
		}
	}
	return steps
}

func (b *Builder) unshield() {
	for _, id := range b.shielded {
		b.shields[id>>6] = 0
	}
	b.shielded = b.shielded[:0]
}

// rooted reports whether a root or a shield holds an object.
func (g *graph) rooted(id ID) bool {
	return g.nodes[id].roots > 0 || int(id>>6) < len(g.shields) && g.shields[id>>6]&(1<<(id&63)) != 0
}

// findDead returns the unreachable objects, marked visited, and the steps
// that it spent on live ones. Counts no longer include references from the dead.
func (b *Builder) findDead() (dead []ID, steps int) {
	for _, e := range b.unsettledEdges() {
		b.nodes[e.value].count--
	}
	walk := b.walk[:0]
	for _, id := range b.suspects {
		if n := &b.nodes[id]; n.flags&inUse != 0 && !b.rooted(id) {
			n.flags |= visited
			walk = append(walk, id)
		}
	}
	walk = b.trialDelete(walk)
	// What still has a count is held from outside, and so is all that it reaches.
	live := hostmem.Reserve(b.stack[:0], len(walk))
	for _, id := range walk {
		if n := &b.nodes[id]; n.count > 0 {
			n.flags &^= visited
			live = append(live, id)
		}
	}
	live, steps = b.restore(live)
	b.walk, b.stack, dead = walk, live, walk[:0]
	for i := 0; len(dead) < len(walk)-len(live); i++ {
		if id := walk[i]; b.nodes[id].flags&visited != 0 {
			dead = append(dead, id)
		}
	}
	return dead, steps
}

// trialDelete takes the references of a list's objects off the counts, and adds their targets that no root holds.
// Like restore, it goes breadth first, so that the processor can fetch many objects at once.
func (g *graph) trialDelete(list []ID) []ID {
	for i := 0; i < len(list); i++ {
		for _, to := range g.countedTargets(list[i], (*graph).cutEdges) {
			if to == 0 {
				continue
			}
			n := &g.nodes[to]
			if n.count--; n.flags&visited == 0 && !g.rooted(to) {
				n.flags |= visited
				list = append(list, to)
			}
		}
	}
	return list
}

// restore undoes trialDelete for a list's objects, and adds those that they reach.
func (g *graph) restore(list []ID) (_ []ID, steps int) {
	for i := 0; i < len(list); i++ {
		targets := g.countedTargets(list[i], (*graph).restoreEdges)
		steps += 1 + len(targets)
		for _, to := range targets {
			if to == 0 {
				continue
			}
			n := &g.nodes[to]
			if n.count++; n.flags&visited != 0 {
				n.flags &^= visited
				list = append(list, to)
			}
		}
	}
	return list, steps
}

// countedTargets returns an object's slots. If it has a part in ephemerons, withValues adds to them.
func (g *graph) countedTargets(id ID, withValues func(*graph, ID) []ID) []ID {
	if g.nodes[id].flags&(holdsWeakly|heldWeakly) != 0 {
		return withValues(g, id)
	}
	return g.slotsOf(id)
}

// dateDeaths stamps each dead object with its event of death, and returns them latest first.
func (b *Builder) dateDeaths(dead []ID) []ID {
	stamped := b.stamped[:0]
	for _, id := range dead {
		if b.nodes[id].flags&suspect != 0 {
			stamped = append(stamped, uint64(b.marks[id].stamp)<<32|uint64(id))
		}
	}
	slices.Sort(stamped)
	dead = dead[:0]
	edges := b.unsettledEdges()
	left := len(edges)
	for _, key := range slices.Backward(stamped) {
		first := ID(key)
		for ; left > 0 && edges[left-1].until >= b.marks[first].stamp; left-- {
			e := edges[left-1]
			if e.state = settling; b.clear(e) {
				dead = b.spread(dead, e.value, e.until)
			}
		}
		dead = b.spread(dead, first, b.marks[first].stamp)
	}
	for _, e := range edges {
		e.state = ended
	}
	b.stamped = stamped
	return dead
}

// spread dates an object and all that it reaches, short of the live and those that have a date, and adds them to dead.
func (b *Builder) spread(dead []ID, first ID, stamp uint32) []ID {
	i := len(dead)
	for dead = b.date(dead, first, stamp); i < len(dead); i++ {
		id := dead[i]
		for _, to := range b.slotsOf(id) {
			if to != 0 {
				dead = b.date(dead, to, stamp)
			}
		}
		if b.weak == nil {
			continue
		}
		for _, e := range b.edgesOf(id) {
			if e.state != unsettled && e.needs(id) && b.clear(e) {
				dead = b.date(dead, e.value, stamp)
			}
		}
	}
	return dead
}

func (g *graph) date(dead []ID, id ID, stamp uint32) []ID {
	if n := &g.nodes[id]; n.flags&visited != 0 {
		n.flags, g.marks[id].stamp = n.flags&^visited|found, stamp
		return append(dead, id)
	}
	return dead
}
