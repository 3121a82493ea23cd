package trace

import (
	"cmp"
	"iter"
	"slices"
)

// indexReferrers starts to keep the reverse of every reference. Most programs
// never need that, and do not pay for it.
func (g *graph) indexReferrers(event int64) {
	if g.consulted = event; g.referrers != nil {
		return
	}
	g.referrers, g.watched = make([][]Place, len(g.nodes)), true
	for holder := range ID(len(g.nodes)) {
		targets := g.roots
		if holder != 0 {
			targets = g.slotsOf(holder)
		}
		for slot, to := range targets {
			if to != 0 {
				g.referrers[to] = append(g.referrers[to], Place{holder, uint32(slot)})
			}
		}
	}
}

// dropIdleReferrers drops the index once it has gone unused for as long as it would take to build again.
// A recorded program needs it only now and then, for a weak reference, and it doubles the cost of a store.
func (g *graph) dropIdleReferrers(event int64) {
	if event-g.consulted > int64(len(g.nodes)+len(g.cells)+len(g.roots)) {
		g.referrers, g.watched = nil, g.forest != nil || g.weak != nil || len(g.pins) > 0
	}
}

// holds reports whether p, which may be out of date, is a place that holds id.
func (g *graph) holds(p Place, id ID) bool {
	return (p.Holder == 0 || p.Slot < g.nodes[p.Holder].slots()) && *g.cell(p) == id
}

// addReferrer notes a store. Overwritten places stay listed until they are
// the greater part of the list, so that a store costs constant time on average.
func (g *graph) addReferrer(p Place, id ID) {
	list, n := g.referrers[id], &g.nodes[id]
	if len(list) > 2*int(n.count+n.roots) {
		list = slices.DeleteFunc(list, func(p Place) bool { return !g.holds(p, id) })
		slices.SortFunc(list, func(a, b Place) int {
			return cmp.Or(cmp.Compare(a.Holder, b.Holder), cmp.Compare(a.Slot, b.Slot))
		})
		list = slices.Compact(list)
	}
	g.referrers[id] = append(list, p)
}

// holdersOf yields the holders of the places that hold an object, and drops from its list those that no longer do.
// The newest come first, as old ones are more often dead.
func (g *graph) holdersOf(id ID) iter.Seq[ID] {
	return func(yield func(ID) bool) {
		for at, p := range slices.Backward(g.referrers[id]) {
			if !g.holds(p, id) {
				list := g.referrers[id]
				list[at], g.referrers[id] = list[len(list)-1], list[:len(list)-1]
			} else if !yield(p.Holder) {
				return
			}
		}
	}
}

func (g *graph) forgetReferrers(id ID) {
	const worthKeeping = 16
	if g.referrers[id] = g.referrers[id][:0]; cap(g.referrers[id]) > worthKeeping {
		g.referrers[id] = nil
	}
}
