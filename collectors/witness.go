package collectors

import (
	"slices"

	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

// witness finds the death of a timely object at the very store that causes it,
// under any collector, by means that a real runtime could build.
//
// A barrier keeps, for each object, a list of the slots that refer to it. Each
// watched object has a witness: a path from a root. The paths form a forest, in
// which a parent's rank is below its children's. A store that cuts no edge of
// the forest costs only the barrier. One that does starts a search backwards
// from the object that it cut off, which ends at the first root or other
// witness that it meets. If it meets none, all that it visited is dead.
//
// A cursor that moves along a ring lands below the object that it cut off, and
// the way back to it is the whole ring. So a long search also looks forwards.
type witness struct {
	heap   *heap.Heap
	driver heap.Driver
	nodes  heap.Table[node]
	links  heap.Table[link] // by slot number, plus 1
	// everything watches any object that loses a reference: the pragma timely.
	everything bool
	died       func(heap.Ref)

	lost     []heap.Ref
	visited  []heap.Ref
	frontier []uint32   // the links that the search has yet to follow
	garbage  []heap.Ref // found unreachable in this event, and perhaps not yet buried
	search   uint64     // numbers the searches
	lastRank int64
	linked   object.Bytes
	// The search forwards: whether it may run, what it has found, and where it is.
	lookAhead   bool
	descendants []heap.Ref
	ahead       cursor
}

type cursor struct {
	steps, object, slot int
	found               bool
}

type node struct {
	first      uint32 // link of a slot that refers to it
	roots      uint32
	parent     uint32 // link of the slot that witnesses it, if held
	dependents uint32
	rank       int64
	// toward is the link by which search number seen came from it towards the lost object.
	seen, below uint64
	toward      uint32
	state       state
	wanted      bool // its death must be reported
}

type state uint8

const (
	unwatched state = iota
	rooted          // a root is its witness
	held            // a slot is
	lost            // its witness was cut in this event
	unreached       // a search found it dead, but it may have died long ago
	dead            // and its slots are cleared
)

type link struct {
	previous, next uint32
	holder, target heap.Ref
}

// rankGap leaves room to put objects into the middle of a path without renumbering it.
const rankGap = 1 << 16

func newWitness(d heap.Driver, died func(heap.Ref)) *witness {
	h := d.Heap()
	w := &witness{heap: h, driver: d, died: died}
	h.OnWrite(w)
	h.OnRootWrite(w)
	d.OnFree(w.freed)
	// Two words link each reference, and three describe each object that has one.
	h.AddTable(func() object.Bytes { return 16*w.linked + 24*object.Bytes(w.nodes.Len()) })
	return w
}

func (w *witness) node(r heap.Ref) *node { return w.nodes.At(uint32(r)) }

// watch asks for an object's death to be reported.
func (w *witness) watch(r heap.Ref) {
	n := w.node(r)
	if n.wanted = true; n.state == unwatched {
		w.lose(r)
	}
}

// anchor makes an immortal a root.
func (w *witness) anchor(r heap.Ref) { w.node(r).roots++ }

// isolated reports that an object is buried, and that nothing refers to it.
func (w *witness) isolated(r heap.Ref) bool {
	n := w.node(r)
	return n.state == dead && n.first == 0
}

// Write implements heap.Barrier.
func (w *witness) Write(s heap.Slot, old, value heap.Ref) {
	if old == value {
		return
	}
	var l uint32 // 0 for a root
	if s.Holder != 0 {
		l = w.driver.SlotNumber(s) + 1
	}
	if old != 0 {
		w.drop(old, l)
	}
	if value == 0 {
		return
	}
	w.heap.Count(heap.WitnessUpdates, 1)
	w.heap.Touch(w.heap.Object(value), machine.Update)
	n := w.node(value)
	if l == 0 {
		n.roots++
	} else {
		*w.links.At(l) = link{next: n.first, holder: s.Holder, target: value}
		w.links.At(n.first).previous, n.first = l, l
		w.linked++
	}
}

// drop takes away the reference that a link or a root had.
func (w *witness) drop(r heap.Ref, l uint32) {
	w.heap.Count(heap.WitnessUpdates, 1)
	w.heap.Touch(w.heap.Object(r), machine.Update)
	n, cut := w.node(r), false
	if l == 0 {
		n.roots--
		cut = n.roots == 0 && n.state == rooted
	} else {
		cut = n.state == held && n.parent == l
		w.unlink(l)
	}
	switch {
	case cut || w.everything && n.state == unwatched && n.roots == 0:
		w.lose(r)
	case w.everything && n.state == unreached:
		w.lost = append(w.lost, r)
	}
}

func (w *witness) unlink(l uint32) {
	k := w.links.At(l)
	if k.target == 0 {
		return
	}
	if k.previous == 0 {
		w.node(k.target).first = k.next
	} else {
		w.links.At(k.previous).next = k.next
	}
	w.links.At(k.next).previous, k.target = k.previous, 0
	w.linked--
}

func (w *witness) freed(r heap.Ref) {
	h := w.heap
	first := w.driver.SlotNumber(heap.Slot{Holder: r}) + 1
	for i := range h.Slots(r) {
		w.unlink(first + uint32(i))
	}
	// What still refers to it is garbage, which a later search must not find dangling.
	for n := w.node(r); n.first != 0; {
		holder := w.links.At(n.first).holder
		h.Slots(holder)[n.first-1-w.driver.SlotNumber(heap.Slot{Holder: holder})] = 0
		w.unlink(n.first)
	}
	w.become(r, unwatched)
	*w.node(r) = node{}
}

// become takes an object from under its parent.
func (w *witness) become(r heap.Ref, s state) {
	n := w.node(r)
	if n.state == held {
		w.node(w.parentOf(n)).dependents--
	}
	n.state = s
}

func (w *witness) parentOf(n *node) heap.Ref { return w.links.At(n.parent).holder }

func (w *witness) lose(r heap.Ref) {
	w.become(r, lost)
	w.lost = append(w.lost, r)
	w.heap.RequestSafepoint()
}

// repair finds a new witness for each object that lost one, or reports its
// death. It returns whether there were any.
func (w *witness) repair() bool {
	some := len(w.lost) > 0
	w.lookAhead = true
	for len(w.lost) > 0 {
		r := w.lost[len(w.lost)-1]
		w.lost = w.lost[:len(w.lost)-1]
		switch n := w.node(r); {
		case n.state == unreached:
			w.bury(r)
		case n.state != lost:
		case !n.wanted && n.dependents == 0 && !w.everything:
			n.state = unwatched
		default:
			switch anchor, below := w.findAnchor(r); {
			case anchor != 0:
				w.attach(anchor, r)
			case below:
				w.regrow()
			default:
				w.foundDead()
			}
		}
	}
	// The rest lost no reference in this event, so they died before it.
	w.amongGarbage(w.buryGarbage)
	return some
}

// amongGarbage runs work that clears the slots of objects that were dead already.
// What loses a reference by that does not die now, so the pragma timely leaves it alone.
func (w *witness) amongGarbage(work func()) {
	everything := w.everything
	w.everything = false
	work()
	w.everything = everything
}

// findAnchor searches backwards from x for an object that is rooted, or witnessed
// apart from x. It takes one referrer of each object in turn, so that neither
// a long path nor an object with many referrers holds it up. It gives up
// if it first finds a descendant of x that has another referrer.
func (w *witness) findAnchor(x heap.Ref) (anchor heap.Ref, below bool) {
	w.search++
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
		if n.seen == w.search || n.state == unreached {
			continue
		}
		n.seen, n.toward = w.search, l
		if n.roots > 0 || n.state != unwatched && n.state != dead && !w.descends(k.holder, x) {
			return k.holder, false
		}
		w.visited, w.frontier = append(w.visited, k.holder), append(w.frontier, n.first)
	}
	return 0, w.ahead.found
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
			target, l := slots[w.ahead.slot], w.driver.SlotNumber(heap.Slot{Holder: holder, Index: uint32(w.ahead.slot)})+1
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

// foundDead handles a search that found no anchor. Under the pragma timely only
// its start is sure to have died in this event: the others may be old garbage.
func (w *witness) foundDead() {
	for _, r := range w.visited {
		w.become(r, unreached)
	}
	if w.garbage = append(w.garbage, w.visited...); w.everything {
		w.bury(w.visited[0])
	} else {
		w.buryGarbage()
	}
}

func (w *witness) buryGarbage() {
	for _, r := range w.garbage {
		if w.node(r).state == unreached {
			w.bury(r)
		}
	}
	w.garbage = w.garbage[:0]
}

// bury clears a dead object's slots. That cuts off its dependents, and leaves nothing that refers to the dead.
func (w *witness) bury(r heap.Ref) {
	w.become(r, dead)
	clearSlots(w.driver, r)
	if w.everything || w.node(r).wanted {
		w.died(r)
	}
}
