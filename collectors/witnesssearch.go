package collectors

import (
	"math"
	"slices"

	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/machine"
)

// findAnchor searches backwards from x for an object that is rooted, or witnessed
// apart from x. It takes one referrer of each object in turn, so that neither
// a long path nor an object with many referrers holds it up. It gives up
// if it first finds a descendant of x that has another referrer.
func (w *witness) findAnchor(x heap.Ref) (anchor heap.Ref, below bool) {
	w.startSearch()
	w.heap.Count(heap.WitnessSteps, 1)
	w.visited, w.node(x).seen = append(w.visited[:0], x), w.search
	if w.node(x).roots > 0 {
		return x, false
	}
	w.descendants, w.ahead = append(w.descendants[:0], x), cursor{}
	w.frontier = append(w.frontier[:0], w.node(x).first)
	for i := 0; i < len(w.frontier); i++ {
		l := w.frontier[i]
		if l == 0 {
			continue
		}
		if w.step() {
			return 0, true
		}
		k := w.links.At(l)
		w.frontier = append(w.frontier, k.next)
		w.heap.Touch(w.heap.Object(k.holder), machine.Dependent)
		n := w.node(k.holder)
		if w.ephemerons && w.isConditional(l) || n.seen == w.search || n.state == unreached {
			continue
		}
		n.seen, n.toward = w.search, l
		if n.roots > 0 || (n.state == rooted || n.state == held || n.state == lost) && !w.descends(k.holder, x) {
			return k.holder, false
		}
		w.visited, w.frontier = heap.Push(w.heap, w.visited, k.holder), append(w.frontier, n.first)
	}
	return 0, w.ahead.found
}

// startSearch takes a number that no node has.
func (w *witness) startSearch() {
	if w.search == math.MaxUint32 {
		w.search = 0
		for r := range heap.Ref(w.nodes.Len()) {
			w.node(r).seen, w.node(r).below = 0, 0
		}
	}
	w.search, w.conditional = w.search+1, false
}

// step counts a step backwards. Past a head start it also takes one forwards, and reports whether that search has succeeded.
func (w *witness) step() bool {
	const headStart = 8
	w.heap.Count(heap.WitnessSteps, 1)
	if w.ahead.steps++; w.lookAhead && w.ahead.steps > headStart && !w.ahead.found {
		w.ahead.found = w.stepForwards()
	}
	return w.ahead.found
}

// stepForwards looks at one more slot below the lost object, and reports whether it leads to a descendant with another referrer.
func (w *witness) stepForwards() bool {
	for ; w.ahead.object < len(w.descendants); w.ahead.object, w.ahead.slot = w.ahead.object+1, 0 {
		holder := w.descendants[w.ahead.object]
		if slots := w.heap.Slots(holder); w.ahead.slot < len(slots) {
			w.heap.Count(heap.WitnessSteps, 1)
			target, l := slots[w.ahead.slot], w.driver.SlotNumber(heap.Slot{Holder: holder, Index: uint32(w.ahead.slot)})
			w.ahead.slot++
			n := w.node(target)
			if n.state != held || n.parent != l {
				return false
			}
			w.descendants = append(w.descendants, target)
			return n.roots > 0 || w.links.At(n.first).next != 0
		}
	}
	return false
}

// regrow takes apart the top of a lost tree, so that the descendant that has another
// referrer finds its witness first, and the rest follow in order. Once in an event is enough.
func (w *witness) regrow() {
	last := len(w.descendants) - 1
	for _, r := range slices.Backward(w.descendants[:last]) {
		w.lose(r)
	}
	w.lose(w.descendants[last])
	w.lookAhead = false
}

// descends reports whether y's witness runs through x.
func (w *witness) descends(y, x heap.Ref) bool {
	top := w.node(x)
	if top.dependents == 0 {
		return false
	}
	at := w.node(y)
	for at != top && at.below != w.search {
		if at.state != held || at.rank <= top.rank {
			return false
		}
		if w.step() {
			return true // the answer no longer matters
		}
		w.heap.Touch(w.heap.Object(w.parentOf(at)), machine.Dependent)
		at = w.node(w.parentOf(at))
	}
	// Noting the answer along the path keeps the whole search linear.
	for at = w.node(y); at != top && at.below != w.search; at = w.node(w.parentOf(at)) {
		at.below = w.search
	}
	return true
}

// attach makes the path that the search found, from anchor to x, their witness.
func (w *witness) attach(anchor, x heap.Ref) {
	if n := w.node(anchor); n.roots > 0 {
		w.rankAfresh(n)
		w.become(anchor, rooted)
	}
	for at := anchor; at != x; {
		l := w.node(at).toward
		child := w.links.At(l).target
		w.become(child, held)
		n := w.node(child)
		w.rankAfresh(n)
		n.parent = l
		w.node(at).dependents++
		at = child
	}
	// Only lowering a rank is safe for an object with dependents. Growing steps leave room for next time.
	step := int64(1)
	for n := w.node(x); n.state == held; step = min(2*step, rankGap/2) {
		parent := w.node(w.parentOf(n))
		if parent.rank >= n.rank {
			parent.rank = n.rank - step
		} else if n.seen != w.search {
			break
		}
		w.heap.Count(heap.WitnessSteps, 1)
		n = parent
	}
}

// rankAfresh ranks an object above all others, if nothing depends on its rank.
func (w *witness) rankAfresh(n *node) {
	if n.dependents == 0 {
		w.lastRank += rankGap
		n.rank = w.lastRank
	}
}
