package collectors

import (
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
	links  heap.SlotTable[link]
	// everything watches any object that loses a reference: the pragma timely.
	everything bool
	died       func(heap.Ref)

	lost     []heap.Ref
	visited  []heap.Ref
	frontier []heap.SlotNumber // the links that the search has yet to follow
	garbage  []heap.Ref        // found unreachable in this event, and perhaps not yet buried
	search   uint32            // numbers the searches
	lastRank int64
	linked   object.Bytes
	// The search forwards: whether it may run, what it has found, and where it is.
	lookAhead   bool
	descendants []heap.Ref
	ahead       cursor
	doubts
}

type cursor struct {
	steps, object, slot int
	found               bool
}

type node struct {
	first      heap.SlotNumber // link of a slot that refers to it
	roots      uint32
	parent     heap.SlotNumber // link of the slot that witnesses it, if held or leaning
	dependents uint32
	rank       int64
	// toward is the link by which search number seen came from it towards the lost object.
	seen, below uint32
	toward      heap.SlotNumber
	state       state
	wanted      bool // its death must be reported
	needed      bool // another may lean on it
}

func (n *node) hangsBy(l heap.SlotNumber) bool {
	return (n.state == held || n.state == leaning) && n.parent == l
}

type state uint8

const (
	unwatched state = iota
	rooted          // a root is its witness
	held            // a slot is
	leaning         // a slot is, on a path through an ephemeron
	doubted         // it has no strong path, and may have one through an ephemeron
	lost            // its witness was cut in this event
	unreached       // a search found it dead, but it may have died long ago
	dead            // and its slots are cleared
)

type link struct {
	previous, next heap.SlotNumber
	holder, target heap.Ref
}

// rankGap leaves room to put objects into the middle of a path without renumbering it.
const rankGap = 1 << 16

func newWitness(d heap.Driver, died func(heap.Ref)) *witness {
	h := d.Heap()
	w := &witness{heap: h, driver: d, died: died, nodes: heap.PerObject[node](h), links: heap.PerSlot[link](h)}
	h.OnWrite(w)
	h.OnRootWrite(w)
	d.OnFree(w.freed)
	d.OnClear(w.cleared)
	w.ephemerons = h.Weak.Uses(object.Value)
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
	if old == value || w.driver.HoldsWeakly(s.Holder) && w.linksWeakly(s) {
		return
	}
	var l heap.SlotNumber // 0 for a root
	if s.Holder != 0 {
		l = w.driver.SlotNumber(s)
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
func (w *witness) drop(r heap.Ref, l heap.SlotNumber) {
	w.heap.Count(heap.WitnessUpdates, 1)
	w.heap.Touch(w.heap.Object(r), machine.Update)
	if l == 0 {
		w.node(r).roots--
	} else {
		w.unlink(l)
	}
	w.weaken(r, l)
}

// weaken follows the end of what a link or a root did for an object.
func (w *witness) weaken(r heap.Ref, l heap.SlotNumber) {
	switch n := w.node(r); {
	case l == 0 && n.roots == 0 && n.state == rooted, l != 0 && n.hangsBy(l), w.everything && n.state == unwatched && n.roots == 0:
		w.lose(r)
	case w.everything && n.state == unreached:
		w.lost = heap.Push(w.heap, w.lost, r)
	}
}

func (w *witness) unlink(l heap.SlotNumber) {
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
	first := w.driver.SlotNumber(heap.Slot{Holder: r})
	for i := range h.Slots(r) {
		w.unlink(first + heap.SlotNumber(i))
	}
	// What still refers to it is garbage, which a later search must not find dangling.
	for n := w.node(r); n.first != 0; {
		holder := w.links.At(n.first).holder
		h.Slots(holder)[n.first-w.driver.SlotNumber(heap.Slot{Holder: holder})] = 0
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
	w.lost = heap.Push(w.heap, w.lost, r)
	w.heap.RequestSafepoint()
}

// repair finds a new witness for each object that lost one, or reports its
// death. It returns whether there were any.
func (w *witness) repair() bool {
	some := len(w.lost) > 0
	w.lookAhead = true
	for len(w.lost)+len(w.doubtful) > 0 {
		if len(w.lost) == 0 {
			w.resolve()
			continue
		}
		r := w.lost[len(w.lost)-1]
		w.lost = w.lost[:len(w.lost)-1]
		switch n := w.node(r); {
		case n.state == unreached:
			w.bury(r)
		case n.state != lost:
		case !n.wanted && !n.needed && n.dependents == 0 && !w.everything:
			n.state = unwatched
		default:
			switch anchor, below := w.findAnchor(r); {
			case anchor != 0:
				w.attach(anchor, r)
			case below:
				w.regrow()
			case w.conditional:
				w.doubt()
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

// foundDead handles a search that found no anchor. Under the pragma timely only
// its start is sure to have died in this event: the others may be old garbage.
func (w *witness) foundDead() {
	for _, r := range w.visited {
		w.become(r, unreached)
		w.garbage = heap.Push(w.heap, w.garbage, r)
	}
	if w.everything {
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
	disconnect(w.driver, r)
	if w.everything || w.node(r).wanted {
		w.died(r)
	}
}
