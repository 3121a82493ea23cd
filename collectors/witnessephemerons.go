package collectors

import (
	"iter"

	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
)

// An ephemeron's value needs two witnesses, its holder and its key, and the key's may not run through the value.
// So the forest has only strong edges. A search that finds no strong path, but meets an ephemeron,
// doubts all that it visited. Once every such ephemeron's holder and key have been searched for
// too, a fixed point finds which of the doubted objects lean on sound ones. The rest are dead.
type doubts struct {
	// ephemerons says that the program has some, and conditional that the current search has met one, or a doubted object.
	ephemerons, conditional bool
	// doubtful lists the doubted objects. The holders and keys of those before asked are being watched.
	doubtful []heap.Ref
	asked    int
}

// keyOf returns the key of the ephemeron whose value a link holds, or false if it is a strong one.
func (w *witness) keyOf(l heap.SlotNumber) (key heap.Ref, ephemeral bool) {
	holder := w.links.At(l).holder
	s := w.heap.Weak.Describe(heap.Slot{Holder: holder, Index: uint32(l - w.driver.SlotNumber(heap.Slot{Holder: holder}))})
	if s.Strength != object.Value {
		return 0, false
	}
	return w.heap.Load(heap.Slot{Holder: holder, Index: s.Partner}), true
}

// isConditional reports whether a search must not follow a link, as an ephemeron decides what that is worth.
func (w *witness) isConditional(l heap.SlotNumber) bool {
	_, ephemeral := w.keyOf(l)
	if ephemeral || w.node(w.links.At(l).holder).state == doubted {
		w.conditional = true
		return true
	}
	return false
}

// linksWeakly is the barrier for a store into a weak holder. It reports whether the slot has no link, as only strong ones and values do.
func (w *witness) linksWeakly(s heap.Slot) bool {
	slot := w.heap.Weak.Describe(s)
	if value := (heap.Slot{Holder: s.Holder, Index: slot.Partner}); slot.Strength == object.Key && w.heap.Load(value) != 0 {
		w.weaken(w.heap.Load(value), w.driver.SlotNumber(value))
	}
	return slot.Strength != object.Strong && slot.Strength != object.Value
}

// cleared hears of a slot that a collector's trace has cleared. What that held died before this event.
func (w *witness) cleared(s heap.Slot, old heap.Ref) { w.amongGarbage(func() { w.Write(s, old, 0) }) }

// supported yields what an object may keep alive, as a holder or as a key, with the link to it.
func (w *witness) supported(r heap.Ref) iter.Seq2[heap.Ref, heap.SlotNumber] {
	return func(yield func(heap.Ref, heap.SlotNumber) bool) {
		visit := func(s heap.Slot) bool {
			w.heap.Count(heap.WitnessSteps, 1)
			l := w.driver.SlotNumber(s)
			return w.links.At(l).target == 0 || yield(w.links.At(l).target, l)
		}
		for i := range w.heap.Slots(r) {
			if !visit(heap.Slot{Holder: r, Index: uint32(i)}) {
				return
			}
		}
		for s := range w.heap.Weak.Referrers(r) {
			if slot := w.heap.Weak.Describe(s); slot.Strength == object.Key && !visit(heap.Slot{Holder: s.Holder, Index: slot.Partner}) {
				return
			}
		}
	}
}

// doubt follows a search that met an ephemeron and no anchor. What depended on the objects that it visited needs another witness.
func (w *witness) doubt() {
	for _, r := range w.visited {
		w.become(r, doubted)
	}
	w.doubtful = append(w.doubtful, w.visited...)
	for _, r := range w.visited {
		for child, l := range w.supported(r) {
			if w.node(child).hangsBy(l) {
				w.lose(child)
			}
		}
	}
}

// resolve starts the searches that the doubted objects wait for or, if there are none, decides their fate.
func (w *witness) resolve() {
	list := w.doubtful
	for ; w.asked < len(list); w.asked++ {
		for l := w.node(list[w.asked]).first; l != 0; l = w.links.At(l).next {
			if key, _ := w.keyOf(l); key != 0 {
				w.need(key)
				w.need(w.links.At(l).holder)
			}
		}
	}
	if len(w.lost) > 0 {
		return
	}
	w.findLeaning(list)
	w.doubtful, w.asked, w.visited = list[:0], 0, w.visited[:0]
	for _, r := range list {
		if w.node(r).state == doubted {
			w.become(r, unreached)
			w.visited = append(w.visited, r)
		}
	}
	for _, r := range w.visited {
		w.bury(r)
	}
}

// need keeps an object watched for good, as another may lean on it.
func (w *witness) need(r heap.Ref) {
	n := w.node(r)
	if n.needed = true; n.state == unwatched {
		w.lose(r)
	}
}

// findLeaning finds the least fixed point: the doubted objects that sound ones keep alive.
func (w *witness) findLeaning(list []heap.Ref) {
	var work []heap.Ref
	try := func(r heap.Ref, l heap.SlotNumber) {
		key, ephemeral := w.keyOf(l)
		if w.node(r).state == doubted && w.sound(w.links.At(l).holder) && (!ephemeral || w.sound(key)) {
			n := w.node(r)
			n.state, n.parent, n.needed, work = leaning, l, true, append(work, r)
		}
	}
	for _, r := range list {
		for l := w.node(r).first; l != 0; l = w.links.At(l).next {
			w.heap.Count(heap.WitnessSteps, 1)
			try(r, l)
		}
	}
	for i := 0; i < len(work); i++ {
		for child, l := range w.supported(work[i]) {
			try(child, l)
		}
	}
}

func (w *witness) sound(r heap.Ref) bool {
	s := w.node(r).state
	return s == rooted || s == held || s == leaning
}
