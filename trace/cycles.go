package trace

import (
	"cmp"
	"slices"
)

// findDead returns the unreachable objects, marked visited, and the steps
// that it spent on live ones. Counts no longer include references from the dead.
func (b *Builder) findDead() (dead []ID, steps int) {
	nodes, walk := b.nodes, b.walk[:0]
	for _, e := range b.unsettledEdges() {
		nodes[e.value].count--
	}
	cut := func(to ID) {
		n := &nodes[to]
		if n.count--; n.roots == 0 && n.flags&visited == 0 {
			n.flags |= visited
			walk = append(walk, to)
		}
	}
	for _, id := range b.suspects {
		if n := &nodes[id]; n.flags&inUse != 0 && n.roots == 0 {
			n.flags |= visited
			walk = append(walk, id)
		}
	}
	for i := 0; i < len(walk); i++ {
		for _, to := range b.slotsOf(walk[i]) {
			if to != 0 {
				cut(to)
			}
		}
		for _, e := range b.edgesOf(walk[i]) {
			if e.state == holding && e.needs(walk[i]) && !e.cut {
				e.cut = true
				cut(e.value)
			}
		}
	}
	// What still has a count is held from outside, and so is all that it reaches.
	stack := b.stack[:0]
	restore := func(to ID) {
		n := &nodes[to]
		if n.count++; n.flags&visited != 0 {
			n.flags &^= visited
			stack = append(stack, to)
		}
	}
	for _, id := range walk {
		if n := &nodes[id]; n.count > 0 && n.flags&visited != 0 {
			n.flags &^= visited
			stack = append(stack, id)
		}
		for len(stack) > 0 {
			live := pop(&stack)
			slots, edges := b.slotsOf(live), b.edgesOf(live)
			steps += 1 + len(slots) + len(edges)
			for _, to := range slots {
				if to != 0 {
					restore(to)
				}
			}
			for _, e := range edges {
				if e.cut && b.clear(e) {
					e.cut = false
					restore(e.value)
				}
			}
		}
	}
	b.walk, b.stack = walk, stack
	return slices.DeleteFunc(walk, func(id ID) bool { return nodes[id].flags&visited == 0 }), steps
}

// dateDeaths stamps each dead object with its event of death, and returns them latest first.
func (b *Builder) dateDeaths(dead []ID) []ID {
	stamped := b.stack[:0]
	for _, id := range dead {
		if b.nodes[id].flags&suspect != 0 {
			stamped = append(stamped, id)
		}
	}
	slices.SortFunc(stamped, func(x, y ID) int {
		return cmp.Or(cmp.Compare(b.nodes[y].stamp, b.nodes[x].stamp), cmp.Compare(y, x))
	})
	dead = dead[:0]
	date := func(id ID, stamp uint32) {
		if n := &b.nodes[id]; n.flags&visited != 0 {
			n.flags, n.stamp = n.flags&^visited|found, stamp
			dead = append(dead, id)
		}
	}
	spread := func(first ID, stamp uint32) {
		i := len(dead)
		for date(first, stamp); i < len(dead); i++ {
			for _, to := range b.slotsOf(dead[i]) {
				date(to, stamp)
			}
			for _, e := range b.edgesOf(dead[i]) {
				if e.state != unsettled && e.needs(dead[i]) && b.clear(e) {
					date(e.value, stamp)
				}
			}
		}
	}
	edges := b.unsettledEdges()
	left := len(edges)
	for _, first := range stamped {
		for ; left > 0 && edges[left-1].until >= b.nodes[first].stamp; left-- {
			e := edges[left-1]
			if e.state = settling; b.clear(e) {
				spread(e.value, e.until)
			}
		}
		spread(first, b.nodes[first].stamp)
	}
	for _, e := range edges {
		e.state = ended
	}
	b.stack = stamped
	return dead
}
