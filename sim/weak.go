package sim

import (
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
)

// To the program, a slot that is not strong reads null once its referent is dead, whether or not a collector has
// cleared it yet. So the mutator asks the oracle what the program sees. No collector learns anything by that.

// isDead reports whether a slot still names a dead object.
func (o *oracle) isDead(s heap.Slot) bool {
	r := o.driver.Heap().Load(s)
	return r != 0 && !o.records[r].live()
}

// Sees returns what the program would read from a slot.
func (s *Replay) Sees(slot heap.Slot) heap.Ref { return s.oracle.sees(slot) }

func (o *oracle) sees(s heap.Slot) heap.Ref {
	h := o.driver.Heap()
	switch slot := h.Weak.Describe(s); {
	case slot.Strength == object.Strong:
	case o.isDead(s), slot.Strength == object.Value && o.isDead(heap.Slot{Holder: s.Holder, Index: slot.Partner}):
		return 0
	}
	return h.Load(s)
}

// loadFromWeakHolder is a load from an object that has slots that are not strong.
func (m *mutator) loadFromWeakHolder(s heap.Slot) {
	if m.driver.Heap().Weak.Describe(s).Strength == object.Strong {
		m.driver.Load(s)
		return
	}
	r := m.oracle.sees(s)
	if m.driver.LoadWeak(s, r != 0); r != 0 && m.config.Verify && m.driver.Unshaded(r) {
		end(Failed, "the program read %s from the weak %s during marking, and no barrier marked or queued it", m.oracle.describe(r), m.oracle.describeSlot(s))
	}
}

// prepareEphemeron comes before a store into a weak holder. The program finds an ephemeron without what has died, so it first empties that.
func (m *mutator) prepareEphemeron(s heap.Slot) {
	h := m.driver.Heap()
	slot := h.Weak.Describe(s)
	key, value := s, heap.Slot{Holder: s.Holder, Index: slot.Partner}
	if slot.Strength == object.Value {
		key, value = value, key
	} else if slot.Strength != object.Key {
		return
	}
	// A new key changes what holds the value, so the barriers hear of the value too.
	if seen := m.oracle.sees(value); seen != h.Load(value) || seen != 0 && s == key {
		m.driver.Store(value, seen)
	}
	if m.oracle.isDead(key) {
		m.driver.Store(key, 0)
	}
}

// Clearing implements heap.Auditor.
func (o *oracle) Clearing(s heap.Slot) {
	if r := o.sees(s); r != 0 {
		o.blame(r, "cleared the weak "+o.describeSlot(s)+", which refers to")
	}
	if o.records[s.Holder].live() {
		o.cleared++
	}
}

// Dangling implements heap.Auditor. The free of a live referent is blamed as such.
func (o *oracle) Dangling(s heap.Slot) {
	if o.records[s.Holder].live() && o.isDead(s) {
		end(Failed, "the collector freed %s, but did not clear the weak %s, which still refers to it", o.describe(o.driver.Heap().Load(s)), o.describeSlot(s))
	}
}

// Moved implements heap.Auditor.
func (o *oracle) Moved(r heap.Ref, from heap.Address) {
	end(Failed, "the collector moved %s, which is pinned, from %#x to %#x", o.describe(r), from, o.driver.Heap().Object(r).Address)
}

// checkUntouched makes the checks of pins and weak slots that no part's call prompts.
func (o *oracle) checkUntouched() {
	o.driver.CheckPins()
	o.driver.EachErased(func(s heap.Slot, held heap.Ref) {
		if o.records[s.Holder].live() && o.records[held].live() {
			end(Failed, "the collector overwrote the weak %s, which referred to the live %s", o.describeSlot(s), o.describe(held))
		}
	})
}
