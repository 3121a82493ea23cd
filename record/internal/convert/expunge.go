package convert

import "slices"

// A WeakHashMap unlinks an entry once a collector has cleared its key, which never happens in a
// recording. So the converter does that for it. From then on the program's stores still go by
// the chains that it had, and the trace's by those chains without the expunged entries.
type weakMaps struct {
	isEntry []bool // by class
	// The slots of an entry. In the heap, next stays as the program last set it.
	referent, next int32
	// entries are those that have been linked and are not known to be gone. Each has its place in a chain.
	entries []ref
	places  map[ref]place
	sweepAt int
}

const (
	weakMapEntry = "java.util.WeakHashMap$Entry"
	// fewEntries are not worth asking the Builder about, which slows it from then on.
	fewEntries = 1 << 12
)

func newWeakMaps(h *heap) weakMaps {
	w := weakMaps{isEntry: make([]bool, len(h.classes)), places: map[ref]place{}, sweepAt: fewEntries}
	for i, c := range h.classes {
		if c.name == weakMapEntry && c.slot("referent") >= 0 && c.slot("next") >= 0 {
			w.isEntry[i], w.referent, w.next = true, int32(c.slot("referent")), int32(c.slot("next"))
		}
	}
	return w
}

func (r *replayer) isEntry(o ref) bool { return r.weakMaps.isEntry[r.heap.classNumber(o)] && o != 0 }

// alive also serves for an object that has no mention left, and whose ID may have gone to another.
func (r *replayer) alive(o ref) bool { return r.owners[r.id(o)].object == o && r.b.Reachable(r.id(o)) }

// setWithEntry makes a store whose holder or value is an entry.
func (r *replayer) setWithEntry(l link) {
	h, w := r.heap, &r.weakMaps
	chained := r.isEntry(l.holder) && l.slot == w.next
	if chained {
		h.slots(l.holder)[l.slot] = h.address(l.value)
	}
	if h.expunged(l.holder) {
		return
	}
	l.value = r.skipExpunged(l.value)
	r.b.Set(r.id(l.holder).Slot(uint32(l.slot)), r.id(l.value))
	if r.isEntry(l.value) && (chained || h.classOf(l.holder).isReferenceArray()) {
		if _, known := w.places[l.value]; !known {
			w.entries = append(w.entries, l.value)
		}
		if w.places[l.value] = l.place; len(w.entries) >= w.sweepAt {
			w.entries = slices.DeleteFunc(w.entries, r.expunge)
			w.sweepAt = max(fewEntries, 2*len(w.entries))
		}
	}
}

func (r *replayer) skipExpunged(o ref) ref {
	if !r.heap.expunged(o) {
		return o
	}
	// A race in the program can close a chain into a ring.
	for steps := 0; r.heap.expunged(o) && steps < fewEntries; steps++ {
		o = r.heap.ref(r.heap.slots(o)[r.weakMaps.next])
	}
	if o == 0 || o >= r.unborn || r.heap.expunged(o) || !r.alive(o) {
		return 0
	}
	return o
}

// expunge unlinks an entry if its key has died, and reports whether it is gone.
func (r *replayer) expunge(entry ref) bool {
	h, w, id := r.heap, &r.weakMaps, r.id(entry)
	if r.alive(entry) {
		if r.b.Peek(id.Slot(uint32(w.referent))) != 0 {
			return false
		}
		*h.cell(entry, classCell) |= expungedFlag
		if p := w.places[entry]; r.alive(p.holder) && r.b.Peek(r.id(p.holder).Slot(uint32(p.slot))) == id {
			next := r.skipExpunged(entry)
			if r.b.Set(r.id(p.holder).Slot(uint32(p.slot)), r.id(next)); next != 0 {
				w.places[next] = p
			}
		}
		if mentions := h.cell(entry, mentionsCell); *mentions != 0 {
			*mentions, r.spent = forever, append(r.spent, r.owners[id].root)
		}
	}
	delete(w.places, entry)
	return true
}
