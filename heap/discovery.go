package heap

import (
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

// A Treatment says what a Tracer does with the slots that are not strong.
type Treatment uint8

// The treatments.
const (
	// Process discovers them, and has Drain clear those whose referent is dead.
	Process Treatment = iota
	// Observe reaches just what is strongly reachable, and clears nothing.
	Observe
	// AsStrong follows them all, for a trace that does not decide what is dead.
	AsStrong
	// AsCounted follows the ones that are WeakSlots.Counted, and passes over the rest.
	AsCounted
)

// discovery is a Tracer's reference processing. At the end of a trace:
//
//  1. Trace the value of each ephemeron whose key has been reached, until that reaches no more keys (Hayes, 1997).
//  2. Clear the discovered slots whose referent has not been reached, and update the others.
//  3. Trace from the dead objects that have a queued finalizer, and do 1 and 2 for what those hold.
type discovery struct {
	discovered []discovered
	// rooted says that the trace has had the roots. Until then it cannot tell what is dead.
	rooted bool
	// During step 1, waiting lists the ephemerons by their key, and ready those whose key has since been reached.
	waiting map[Ref][]Slot
	ready   []Slot
}

type discovered struct {
	slot Slot
	// scanned says that the trace reached the holder, which is otherwise outside it.
	scanned bool
}

// reached reports whether the trace keeps an object, as things stand.
func (t *Tracer) reached(r Ref) bool {
	o := &t.heap.objects[r]
	return t.fates[o.Space] == Spare || o.Flags&t.bit != t.unseen
}

// holds reports whether a slot keeps its referent, as things stand.
func (t *Tracer) holds(holder Ref, s object.WeakSlot) bool {
	switch s.Strength {
	case object.Strong:
		return true
	case object.Soft:
		return t.Weak != Observe && !t.heap.Weak.clearsSoft
	case object.Value:
		key := t.heap.Load(Slot{holder, s.Partner})
		return key != 0 && t.reached(key)
	default:
		return false
	}
}

// defers reports whether the trace leaves a slot of a weak holder for later, or for good.
func (t *Tracer) defers(s Slot, target Ref, scanned bool) bool {
	w := &t.heap.Weak
	switch slot := w.Describe(s); {
	case t.Weak == AsStrong:
		return false
	case t.Weak == AsCounted:
		return !w.Counted(s)
	case t.holds(s.Holder, slot) || t.reached(target):
		return false
	}
	t.heap.Count(DiscoveredReferences, 1)
	t.discovered = append(t.discovered, discovered{s, scanned})
	return true
}

// scanWeak is the loop of scan for a weak holder. It tests every target, as weak slots hold no members of a keystone.
func (t *Tracer) scanWeak(holder Ref, from, to uint32) {
	for i := from; i < to; i++ {
		s := Slot{holder, i}
		if target := t.heap.Load(s); target != 0 {
			if t.tests++; !t.defers(s, target, true) {
				t.keep(discovered{s, true}, target)
			}
		}
	}
}

// keep traces a slot as a strong one.
func (t *Tracer) keep(d discovered, target Ref) {
	t.reach(target, d.slot.Holder, false)
	if t.update(d.slot); d.scanned && t.Scanned != nil {
		t.Scanned(d.slot, target)
	}
}

// process ends a trace.
func (t *Tracer) process() {
	if t.Weak > Observe {
		return
	}
	t.settle()
	if t.rooted && t.bit != Probed && t.reviveQueued() {
		t.Follow()
		t.settle()
	}
	if t.rooted && t.Weak == Process {
		t.heap.Weak.processed++
	}
	t.rooted = false
}

// settle deals with every discovered slot.
func (t *Tracer) settle() {
	if len(t.discovered) == 0 {
		return
	}
	h := t.heap
	t.findFixedPoint()
	start := h.Machine.Spent()
	for _, d := range t.discovered {
		switch target := h.Load(d.slot); {
		case target == 0 || t.Weak == Observe:
		case t.reached(target):
			t.keep(d, target)
		default:
			t.clear(d.slot, target)
		}
	}
	t.charge()
	h.Machine.Divide(start, len(t.discovered))
	t.discovered = t.discovered[:0]
}

// clear clears a slot whose referent is dead, or the whole ephemeron if its key is.
func (t *Tracer) clear(s Slot, target Ref) {
	h := t.heap
	h.Touch(&h.objects[target], machine.Independent)
	h.Machine.Touch(h.objects[s.Holder].slotAddress(s.Index), machine.Update)
	if slot := h.Weak.Describe(s); slot.Strength == object.Value && h.Load(Slot{s.Holder, slot.Partner}) != 0 {
		s.Index = slot.Partner
	}
	if t.bit == Probed { // the collector knows nothing of this trace
		h.Weak.Clear(s)
	} else {
		h.Weak.clearInTrace(s, t)
	}
}

// findFixedPoint traces from the discovered slots that turn out to hold their referent.
//
// The simple algorithm tests every waiting key in each round, so a chain costs the square of its length. The
// other enters each ephemeron in a table by its key. The host always does the latter, and charges for the chosen one.
func (t *Tracer) findFixedPoint() {
	h := t.heap
	t.waiting = map[Ref][]Slot{}
	for next, waiting := 0, int64(0); ; {
		start, entered := h.Machine.Spent(), int64(0)
		for ; next < len(t.discovered); next++ {
			if t.await(t.discovered[next].slot) {
				entered++
			}
		}
		ready := t.ready
		if t.ready, waiting = nil, waiting+entered; h.Weak.byTable {
			h.Count(EphemeronProbes, entered+int64(len(ready)))
		} else {
			h.Count(EphemeronTests, waiting)
		}
		for _, s := range ready {
			t.reach(h.Load(s), s.Holder, false)
		}
		t.charge()
		if h.Machine.Divide(start, int(waiting)); len(ready) == 0 {
			break
		}
		waiting -= int64(len(ready))
		t.Follow()
	}
	t.waiting = nil
}

// await lists a discovered slot as ready if it holds its referent, or as waiting if it yet may. It reports whether it did either.
func (t *Tracer) await(s Slot) bool {
	h, slot := t.heap, t.heap.Weak.Describe(s)
	switch key := h.Load(Slot{s.Holder, slot.Partner}); {
	case h.Load(s) == 0:
		return false
	case t.holds(s.Holder, slot) || !t.rooted && t.bit != Probed:
		t.ready = append(t.ready, s)
	case slot.Strength == object.Value && key != 0:
		t.waiting[key] = append(t.waiting[key], s)
	default:
		return false
	}
	return true
}

// wake readies the ephemerons of a key that has just been reached.
func (t *Tracer) wake(key Ref) {
	t.ready = append(t.ready, t.waiting[key]...)
	delete(t.waiting, key)
}

// Retaining reports whether a slot may be keeping a dead object's count above zero, when Trace would clear it.
func (w *WeakSlots) Retaining() bool {
	return w.filled[object.Value] > 0 || w.clearsSoft && w.filled[object.Soft] > 0
}

// Trace is a backup trace of the whole heap, for a collector that has no Tracer. It
// clears the slots whose referent is dead, through the write barriers, and frees nothing.
func (w *WeakSlots) Trace() {
	if w.prober == nil {
		w.prober = NewTracer(w.heap, Probed)
	}
	t := w.prober
	t.CondemnAll()
	t.AllRoots()
	t.Drain()
	w.heap.Each(func(r Ref) { w.heap.objects[r].Flags &^= Probed })
}
