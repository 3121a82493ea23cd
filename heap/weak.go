package heap

import (
	"iter"

	"github.com/gcsim-project/gcsim/object"
)

// The work that weak slots, queued finalizers and pins make. The prices are estimates from the instructions that each takes.
var (
	DiscoveredReferences = register("discovered_references", "references", "weak slots that a trace listed, as it had not yet reached their referent, and looked at again")
	EphemeronTests       = register("ephemeron_tests", "references", "keys tested in the rounds that find which ephemerons hold their value")
	EphemeronProbes      = register("ephemeron_probes", "references", "ephemerons entered in a table by their key, or found there")
	ClearedReferences    = register("cleared_references", "references", "weak and soft slots and ephemerons cleared, in dead holders too")
	ReferrerUpdates      = register("referrer_updates", "references", "weak slots entered in, or taken from, the side table of an object's weak referrers")
	WeakReads            = register("weak_reads", "barriers", "reads of weak slots that a barrier tested")
	FinalizerTests       = register("finalizer_tests", "references", "objects with a queued finalizer that were tested at the end of a trace")
	PinUpdates           = register("pin_updates", "pinning", "pins and unpins, each an atomic instruction")
	PinnedObjects        = register("pinned_objects", "pinning", "pinned objects that a collection would have moved, and had to work around")
)

// rare holds the header bits that few objects have. A freed object has none.
type rare uint8

const (
	holdsWeakly rare = 1 << iota
	heldWeakly
	queued // its finalizer is of the queued kind, and has yet to run
	pinned
)

// WeakSlots knows which slots are not strong: weak and soft ones, and ephemerons' keys and values.
//
// They lie among an object's other slots, as in a real runtime, so barriers, cards and compaction treat all alike.
// A Tracer discovers them, and Drain clears those whose referent it did not reach. Code that
// knows nothing of them takes them as strong, which is safe.
//
// A side table lists the weak referrers of each object, for whoever frees one object at a time.
type WeakSlots struct {
	heap     *Heap
	layouts  []object.Layout
	layoutOf Table[uint32] // by Ref
	// first, by Ref, starts a list through links, which is by slot.
	first Table[SlotNumber]
	links SlotTable[referrer]
	// By strength: whether some layout has it, and how many such slots are not null.
	used   [object.Value + 1]bool
	filled [object.Value + 1]int64

	// indexed says that the run pays for the side table, and uncounted that the collector has called Uncount.
	indexed, uncounted bool
	// clearsSoft says that a trace takes soft slots as weak, and byTable that it finds waiting ephemerons by their key.
	clearsSoft, byTable bool
	// processed counts the traces that have cleared what they could.
	processed int64

	onRead func(referent Ref)
	// cleared hears of each slot that a collector's trace clears, which no write barrier does.
	cleared func(s Slot, old Ref)
	markers []*Snapshot
	prober  *Tracer
}

type referrer struct {
	previous, next SlotNumber
	slot           Slot
	target         Ref
	strength       object.Strength
}

// Uses reports whether some class has slots of a strength.
func (w *WeakSlots) Uses(s object.Strength) bool { return w.used[s] }

// Layout lists the slots of an object that are not strong.
func (w *WeakSlots) Layout(r Ref) object.Layout {
	if w.heap.objects[r].rare&holdsWeakly == 0 {
		return nil
	}
	return w.layouts[*w.layoutOf.Known(uint32(r))]
}

// Describe gives a slot's strength and, in an ephemeron, its partner. A root is strong.
func (w *WeakSlots) Describe(s Slot) object.WeakSlot {
	l := w.Layout(s.Holder)
	if int(s.Index) < len(l) && l[s.Index].Index == s.Index { // as in a weak array, which this spares a search
		return l[s.Index]
	}
	return l.Slot(s.Index)
}

// Counted reports whether a reference count includes a slot, as it does all but weak slots and keys.
func (w *WeakSlots) Counted(s Slot) bool {
	strength := w.Describe(s).Strength
	return strength != object.Weak && strength != object.Key
}

// Uncount is for a collector that counts only the Counted slots. It makes each store into the others pay for the side table.
func (w *WeakSlots) Uncount() {
	w.uncounted = true
	w.index()
}

func (w *WeakSlots) index() {
	if !w.indexed {
		w.indexed = true
		w.heap.AddTable(func() object.Bytes { return 3 * entryBytes * object.Bytes(w.total()) })
	}
}

func (w *WeakSlots) total() (n int64) {
	for _, slots := range w.filled {
		n += slots
	}
	return n
}

// OnRead sets the barrier on weak reads, which hears of each referent that the program gets from a slot that is not strong.
// A snapshot marker must shade it, or the program could hide it in an object that has been scanned. NewSnapshot sees to that.
func (w *WeakSlots) OnRead(barrier func(referent Ref)) { w.onRead = barrier }

// Referrers yields the slots that are not strong and refer to an object. It charges nothing.
func (w *WeakSlots) Referrers(r Ref) iter.Seq[Slot] {
	return func(yield func(Slot) bool) {
		if w.heap.objects[r].rare&heldWeakly == 0 {
			return
		}
		for l := *w.first.Known(uint32(r)); l != 0; l = w.links.At(l).next {
			if s := w.links.At(l).slot; w.heap.Load(s) == r && !yield(s) {
				return
			}
		}
	}
}

// Clear empties a slot that is not strong, since its referent is dead; a key takes its value with it. The write barriers hear of it.
func (w *WeakSlots) Clear(s Slot) { w.clear(s, func(s Slot) { Driver{w.heap}.Store(s, 0) }) }

// clearInTrace is Clear for a collector's own trace, which has no use for its barriers.
func (w *WeakSlots) clearInTrace(s Slot, t *Tracer) {
	w.clear(s, func(s Slot) {
		h := w.heap
		old := h.Load(s)
		if w.Describe(s).Strength == object.Value {
			w.shadeForOthers(old, t)
		}
		w.relink(s, 0)
		if h.Slots(s.Holder)[s.Index] = 0; w.cleared != nil {
			w.cleared(s, old)
		}
	})
}

// shadeForOthers keeps a value in the snapshot of any marking that t has interrupted: its key may have died since that began.
func (w *WeakSlots) shadeForOthers(value Ref, t *Tracer) {
	for _, m := range w.markers {
		if m.active && m.Tracer != t {
			m.Shade(value)
		}
	}
}

func (w *WeakSlots) clear(s Slot, erase func(Slot)) {
	h, slot := w.heap, w.Describe(s)
	if slot.Strength == object.Strong {
		panic(Faultf("it cleared a strong slot as if it were weak"))
	}
	if h.Load(s) == 0 {
		return
	}
	h.auditor.Clearing(s)
	h.Count(ClearedReferences, 1)
	erase(s)
	if value := (Slot{s.Holder, slot.Partner}); slot.Strength == object.Key && h.Load(value) != 0 {
		erase(value)
	}
}

// ClearReferrer clears one weak referrer of a dead object, through the side table, or reports false if it has none.
func (w *WeakSlots) ClearReferrer(r Ref) bool {
	for w.heap.objects[r].rare&heldWeakly != 0 {
		l := *w.first.Known(uint32(r))
		if s := w.links.At(l).slot; w.heap.Load(s) == r {
			w.Clear(s)
			return true
		}
		w.unlink(l) // a collector has overwritten it directly
	}
	return false
}

// ClearReferrers clears them all. Heap.Release does this itself.
func (w *WeakSlots) ClearReferrers(r Ref) {
	for more := true; more; {
		more = w.ClearReferrer(r)
	}
}

// relink keeps the side table right for a store that is about to be made.
func (w *WeakSlots) relink(s Slot, value Ref) {
	h, strength := w.heap, w.Describe(s).Strength
	l := h.slotNumber(s)
	if strength == object.Strong || w.links.At(l).target == value {
		return
	}
	if w.unlink(l); value == 0 {
		return
	}
	first := w.first.At(uint32(value))
	*w.links.At(l) = referrer{next: *first, slot: s, target: value, strength: strength}
	w.links.At(*first).previous, *first = l, l
	h.objects[value].rare |= heldWeakly
	w.filled[strength]++
	w.chargeUpdate()
}

func (w *WeakSlots) unlink(l SlotNumber) {
	k := w.links.At(l)
	if k.target == 0 {
		return
	}
	if k.previous != 0 {
		w.links.At(k.previous).next = k.next
	} else if *w.first.Known(uint32(k.target)) = k.next; k.next == 0 {
		w.heap.objects[k.target].rare &^= heldWeakly
	}
	w.links.At(k.next).previous, k.target = k.previous, 0
	w.filled[k.strength]--
	w.chargeUpdate()
}

func (w *WeakSlots) chargeUpdate() {
	if w.indexed {
		w.heap.Machine.Wait(ReferrerUpdates, 1)
	}
}

// forget takes an object that is being freed out of the side table. Only garbage may still refer to it.
func (w *WeakSlots) forget(r Ref) {
	h := w.heap
	for _, s := range w.Layout(r) {
		w.unlink(h.slotNumber(Slot{r, s.Index}))
	}
	for h.objects[r].rare&heldWeakly != 0 {
		l := *w.first.Known(uint32(r))
		if s := w.links.At(l).slot; h.Load(s) == r {
			h.auditor.Dangling(s)
			h.Slots(s.Holder)[s.Index] = 0
		}
		w.unlink(l)
	}
}

// forgetRare is told of an object with rare bits just before it is freed.
func (h *Heap) forgetRare(r Ref) {
	o := &h.objects[r]
	h.Weak.forget(r)
	if o.rare&queued != 0 {
		h.queue.remove(r)
	}
	if o.rare&pinned != 0 {
		h.dropPin(r)
	}
	o.rare = 0
}
