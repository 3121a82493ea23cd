package heap

import (
	"slices"

	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

// An Auditor hears of what only the truth about the program can judge.
type Auditor interface {
	// Clearing hears of a slot that is about to be cleared.
	Clearing(Slot)
	// Dangling hears of a slot that is not strong, and whose referent is being freed.
	Dangling(Slot)
	// Moved hears of an object that is not where it was when it was pinned.
	Moved(r Ref, from Address)
}

// AddLayout registers a layout, and returns its number. The collector must not have been made yet.
func (d Driver) AddLayout(l object.Layout) uint32 {
	w := &d.h.Weak
	for _, s := range l {
		w.used[s.Strength] = true
	}
	w.layouts = append(w.layouts, l)
	return uint32(len(w.layouts) - 1)
}

// SetLayout gives a new object the layout of a number.
func (d Driver) SetLayout(r Ref, layout uint32) {
	d.h.objects[r].rare |= holdsWeakly
	*d.h.Weak.layoutOf.At(uint32(r)) = layout
}

// HoldsWeakly reports whether an object has slots that are not strong.
func (d Driver) HoldsWeakly(r Ref) bool { return d.h.objects[r].rare&holdsWeakly != 0 }

// LoadWeak is Load for a slot that is not strong. Unless live, the program gets null, whatever the slot still holds.
func (d Driver) LoadWeak(s Slot, live bool) {
	h, w := d.h, &d.h.Weak
	if w.onRead != nil {
		h.Count(WeakReads, 1)
	}
	if !live {
		h.Machine.ProgramTouch(h.objects[s.Holder].slotAddress(s.Index), machine.Independent)
		return
	}
	if d.Load(s); w.onRead != nil {
		w.onRead(h.Load(s))
	}
}

// Unshaded reports whether marking is under way, and has neither marked nor queued an object that it could free.
func (d Driver) Unshaded(r Ref) bool {
	return slices.ContainsFunc(d.h.Weak.markers, func(m *Snapshot) bool {
		return m.active && !m.reached(r) && !slices.Contains(m.postponed, r)
	})
}

// EachErased visits the slots that are not strong and that a collector has overwritten directly, with what each held.
func (d Driver) EachErased(visit func(s Slot, held Ref)) {
	for _, part := range d.h.Weak.links.parts {
		for _, k := range part.entries {
			if k.target != 0 && d.h.Load(k.slot) != k.target {
				visit(k.slot, k.target)
			}
		}
	}
}

// IndexReferrers makes each store into a slot that is not strong pay for the side table.
func (d Driver) IndexReferrers() { d.h.Weak.index() }

// OnClear sets a listener for the slots that a collector's trace clears, of which no write barrier hears.
func (d Driver) OnClear(listen func(s Slot, old Ref)) { d.h.Weak.cleared = listen }

// ClearSoft says whether traces take soft slots as weak from now on, or as strong.
func (d Driver) ClearSoft(clears bool) { d.h.Weak.clearsSoft = clears }

// KeepsSoft reports whether soft slots may now be keeping dead objects.
func (d Driver) KeepsSoft() bool { return !d.h.Weak.clearsSoft && d.h.Weak.filled[object.Soft] > 0 }

// TableEphemerons chooses how traces find the ephemerons' fixed point: by a table of keys, or in rounds.
func (d Driver) TableEphemerons(byTable bool) { d.h.Weak.byTable = byTable }

// IgnoresWeak runs a collection, and reports whether that took all slots as strong although some are not.
func (d Driver) IgnoresWeak(collect func()) bool {
	w := &d.h.Weak
	processed, collections := w.processed, d.h.Log.Collections
	collect()
	return w.total() > 0 && !w.uncounted && w.processed == processed && d.h.Log.Collections > collections
}
