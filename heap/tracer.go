package heap

import (
	"math"

	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

// A Fate says what a trace does to the objects of a space.
type Fate uint8

// The fates.
const (
	Spare    Fate = iota // stop at its objects, as in any space that was not condemned
	Mark                 // set the tracer's bit
	Evacuate             // call Move, and set the bit if the object stays in its space
)

// A Tracer finds what is reachable. It serves marking, copying, and marking a
// little at a time: condemn some spaces, give it roots, and drain it.
//
// Only a keystone refers to its members, so marking does not test whether it has visited them.
// A member that a root reached first is therefore scanned twice. Evacuation still makes the test,
// as such a member has been moved already.
type Tracer struct {
	heap *Heap
	// Move evacuates an object that holder refers to (0 for a root), by placing
	// it in another space. It may leave the object where it is. It never gets a pinned one.
	Move func(r, holder Ref)
	// Scanned, if set, hears of each non-null slot of a reached object, once its target has moved.
	Scanned func(s Slot, target Ref)
	// Cheney makes Drain scan the copies in the order in which they were made. Otherwise it goes depth first.
	Cheney bool
	// Atomic says that the program runs on another thread meanwhile.
	Atomic bool
	// Weak says what to do with the slots that are not strong.
	Weak Treatment
	// Revived, if set, hears of each dead object that the trace keeps for its queued finalizer.
	Revived func(Ref)

	bit, unseen Flags // an object is new to the trace if Flags&bit == unseen
	fates       *[math.MaxUint16 + 1]Fate
	condemned   []SpaceID
	// grey holds the objects that await scanning. Cheney's scan keeps those promoted apart, as they lie in another space.
	grey, promoted []Ref
	batch          []Ref
	latest         Ref  // the last to turn grey
	partial        Slot // where Step stopped, inside an object
	// postpones makes it only note the roots, which keeps the pause that starts concurrent marking short.
	postpones bool
	postponed []Ref
	discovery
	// found sums the sizes of the objects reached since Reset.
	found object.Bytes
	// What it has done, but not yet charged for.
	objects, slots, tests, copies int64
	bytes                         object.Bytes
}

// NewTracer makes a tracer that sets bit on the objects that it reaches and does not move:
// Marked for one that sweeping or compaction follows, and Stayed for one that only evacuates.
func NewTracer(h *Heap, bit Flags) *Tracer {
	return &Tracer{heap: h, bit: bit, fates: new([math.MaxUint16 + 1]Fate)}
}

// NewClearer makes a tracer that follows only objects that have bit, and clears it.
func NewClearer(h *Heap, bit Flags) *Tracer {
	t := NewTracer(h, bit)
	t.unseen = bit
	return t
}

// Reset spares every space again, and forgets what was left to scan.
func (t *Tracer) Reset() {
	for _, id := range t.condemned {
		t.fates[id] = Spare
	}
	t.condemned, t.postponed, t.partial = t.condemned[:0], t.postponed[:0], Slot{}
	t.grey, t.promoted, t.found = t.grey[:0], t.promoted[:0], 0
	t.discovered, t.rooted = t.discovered[:0], false
}

// Condemn makes the trace enter a space. It stays condemned until Reset.
func (t *Tracer) Condemn(s Space, f Fate) {
	id := s.Accounts().ID
	if t.fates[id] == Spare {
		t.condemned = append(t.condemned, id)
	}
	t.fates[id] = f
	if t.bit == Marked {
		t.heap.traits[id].marked = 0
	}
}

// CondemnAll makes the trace mark in every space but the immortal one.
func (t *Tracer) CondemnAll() {
	for _, s := range t.heap.Spaces() {
		if s.Accounts().Generation() != Eternal {
			t.Condemn(s, Mark)
		}
	}
}

// Condemned reports whether the trace enters the space that holds an object.
func (t *Tracer) Condemned(r Ref) bool { return t.fates[t.heap.objects[r].Space] != Spare }

// Roots traces the roots.
func (t *Tracer) Roots() {
	h := t.heap
	defer h.Machine.Divide(h.Machine.Spent(), len(h.roots))
	t.rooted = true
	for i, r := range h.ScanRoots() {
		h.prefetchAhead(h.roots, i)
		if r != 0 {
			t.root(r, 0)
			t.update(Slot{0, uint32(i)})
		}
	}
	t.charge()
}

// AllRoots traces the roots, and the slots in which immortals hold mortals. A
// trace that has no Boundary to scan needs both.
func (t *Tracer) AllRoots() {
	h := t.heap
	if m := h.immortal; m != nil {
		t.Slots(m.slots.Take(), func(s Slot, target Ref) {
			if h.GenerationOf(target) != Eternal {
				m.slots.Add(s)
			}
		})
	}
	t.Roots()
}

// Slots traces slots from outside the condemned spaces. If keep is set, it then hears of each that is
// not null; of a weak one, perhaps before its target has moved or it is cleared.
func (t *Tracer) Slots(slots []Slot, keep func(s Slot, target Ref)) {
	defer t.heap.Machine.Divide(t.heap.Machine.Spent(), len(slots))
	for i, s := range slots {
		if i%stretch == 0 {
			t.heap.prefetchSlots(slots[i:min(i+stretch, len(slots))])
		}
		if target := t.Remembered(s); target != 0 && keep != nil {
			keep(s, target)
		}
	}
	t.charge()
}

// Remembered traces one slot from outside the condemned spaces, and returns its target.
func (t *Tracer) Remembered(s Slot) Ref {
	t.heap.Count(RememberedSlots, 1)
	if s.Holder != 0 {
		t.heap.Machine.Touch(t.heap.objects[s.Holder].slotAddress(s.Index), machine.Independent)
	}
	target := t.heap.Load(s)
	if target != 0 && (t.heap.objects[s.Holder].rare&holdsWeakly == 0 || !t.defers(s, target, false)) {
		t.root(target, s.Holder)
		t.update(s)
	}
	return target
}

// update gives a slot its target's address. The runtime's probes only read.
func (t *Tracer) update(s Slot) {
	if p := t.heap.barriers.references; p != nil && t.bit != Probed {
		p.Update(s)
	}
}

func (t *Tracer) root(r, holder Ref) {
	if t.postpones {
		t.postponed = append(t.postponed, r)
	} else {
		t.reach(r, holder, false)
	}
}

// reachPostponed traces up to n of the roots that were only noted.
func (t *Tracer) reachPostponed(n int) {
	rest := max(len(t.postponed)-n, 0)
	t.heap.prefetch(t.postponed[rest:])
	for _, r := range t.postponed[rest:] {
		t.reach(r, 0, false)
	}
	t.postponed = t.postponed[:rest]
}

// Shade traces one reference, and reports whether its target was new to the trace.
// It updates no slot, so a trace that evacuates needs Remembered.
func (t *Tracer) Shade(r Ref) bool { return t.reach(r, 0, false) }

func (t *Tracer) reach(r, holder Ref, untested bool) bool {
	h := t.heap
	o := &h.objects[r]
	space := o.Space
	fate := t.fates[space]
	if fate == Spare {
		return false
	}
	switch {
	case fate == Mark && h.markBits != nil && t.Atomic: // an atomic instruction waits for its line
		h.Machine.Touch(h.markBits.entry(o.Address), machine.Dependent)
	case fate == Mark && h.markBits != nil:
		h.markBits.touch(h, o.Address)
	case holder != 0 && holder == t.latest:
		h.Touch(o, machine.Dependent)
	default:
		h.Touch(o, machine.Independent)
	}
	if untested {
		o.Flags &^= t.bit
	} else if o.Flags&t.bit != t.unseen {
		return false
	}
	t.objects++
	t.bytes += o.Size
	grey := &t.grey
	if fate == Evacuate {
		was := o.Address
		if o.Pinned() {
			h.Count(PinnedObjects, 1)
		} else {
			t.Move(r, holder)
		}
		if o.Address != was {
			t.copies++
			chargeMove(h, o, was)
		}
		to := h.traits[o.Space].generation
		if h.Log.promoting && to > h.traits[space].generation {
			h.Log.Promoted += o.Size
		}
		if t.Cheney && to != 0 {
			grey = &t.promoted
		}
	}
	if o.Space == space {
		o.Flags ^= t.bit
		if t.bit == Marked {
			h.traits[space].marked += h.Footprint(o)
			if h.Log.promoting && h.traits[space].sticky {
				h.Log.Promoted += o.Size
			}
		}
	}
	if t.waiting != nil {
		t.wake(r)
	}
	if o.shape != 0 {
		*grey, t.latest = Push(h, *grey, r), r
	}
	return true
}

// scan traces an object's slots from one on, up to a limit, unless it was freed while it waited.
// It returns where it stopped, or 0 at the end.
func (t *Tracer) scan(holder Ref, from, limit uint32) (next uint32) {
	h := t.heap
	o := &h.objects[holder]
	slots := h.slotsOf(o)
	if o.Space == 0 || int(from) >= len(slots) {
		return 0
	}
	to := from + min(uint32(len(slots))-from, limit)
	t.slots += int64(to - from)
	if p := h.barriers.references; p != nil {
		p.prefetch(Slot{holder, from})
	}
	h.prefetched = uint32(h.objects[slots[from]].shape + h.objects[slots[to-1]].shape)
	// A stack gives up an object only once the last is done with, whereas a queue's next is known early.
	first, how := o.slotAddress(from), machine.Dependent
	if t.Cheney {
		how = machine.Independent
	}
	if h.Machine.Touch(first, how); to-from > 2 {
		h.prefetch(slots[from+1 : min(to-1, from+stretch)])
		h.Machine.Stream(first, int64(o.slotAddress(to-1)-first)+1)
	}
	if o.rare&holdsWeakly != 0 {
		t.scanWeak(holder, from, to)
		from = to
	}
	// Most traces need nothing but reach.
	plain := o.Hints&object.Keystone == 0 && h.barriers.references == nil && t.Scanned == nil
	for i, r := range slots[from:to] {
		switch {
		case r == 0:
		case plain:
			t.tests++
			t.reach(r, holder, false)
		default:
			t.follow(Slot{holder, from + uint32(i)}, r, o.Hints&object.Keystone != 0 && t.skipsTest(r))
		}
	}
	if int(to) == len(slots) {
		return 0
	}
	return to
}

func (t *Tracer) follow(s Slot, target Ref, untested bool) {
	t.reach(target, s.Holder, untested)
	t.update(s)
	if !untested {
		t.tests++
	}
	if t.Scanned != nil {
		t.Scanned(s, target)
	}
}

// skipsTest reports whether a keystone's member can be marked without a visited
// test. One that is a keystone itself cannot, or a ring of them would never end.
func (t *Tracer) skipsTest(member Ref) bool {
	o := &t.heap.objects[member]
	return t.bit == Marked && t.fates[o.Space] == Mark && o.Hints&object.Keystone == 0
}

const allSlots = math.MaxUint32

// Drain ends a trace. It reaches all that the roots do, through ephemerons too. Then it clears
// the weak slots whose referent is dead, and keeps the dead objects that have a queued finalizer.
func (t *Tracer) Drain() {
	t.Follow()
	t.process()
}

// Follow traces what the roots given so far reach through strong slots. It is for a trace that has more roots to come.
func (t *Tracer) Follow() {
	t.reachPostponed(len(t.postponed))
	t.finishPartial(allSlots)
	switch {
	case t.Cheney:
		t.cheneyScan()
	case t.heap.Machine.Threads() > 1:
		t.charge()
		Share(t.heap, &t.grey, func(r Ref) {
			t.scan(r, 0, allSlots)
			t.charge()
		})
	default:
		for len(t.grey) > 0 {
			t.scan(t.pop(), 0, allSlots)
		}
	}
	t.charge()
}

func (t *Tracer) pop() Ref {
	n := len(t.grey) - 1
	r := t.grey[n]
	t.grey = t.grey[:n]
	return r
}

// finishPartial scans up to limit more slots of the object that Step is in.
func (t *Tracer) finishPartial(limit uint32) {
	if t.partial.Index = t.scan(t.partial.Holder, t.partial.Index, limit); t.partial.Index == 0 {
		t.partial.Holder = 0
	}
}

// Step marks for about the given time, and reports whether anything is left to scan.
func (t *Tracer) Step(budget machine.Picos) (more bool) {
	// A slice this short overruns little, even if every slot misses the cache.
	const slice = 16
	h := t.heap
	for end := h.Machine.Spent() + budget; h.Machine.Spent() < end && t.Pending(); t.charge() {
		if !t.scanning() {
			t.reachPostponed(slice)
		}
		for until := t.slots + slice; t.slots < until && t.scanning(); {
			if t.partial.Holder == 0 {
				t.partial = Slot{t.pop(), 0}
			}
			t.finishPartial(slice)
		}
	}
	return t.Pending()
}

// Unmark clears the bit on all that the trace has reached from the roots, by walking it again. It charges nothing.
func (t *Tracer) Unmark() {
	h := t.heap
	work := t.batch[:0]
	work = append(work, h.roots...)
	if h.immortal != nil {
		for _, s := range h.immortal.slots.slots {
			work = append(work, h.Load(s))
		}
	}
	for len(work) > 0 {
		r := work[len(work)-1]
		work = work[:len(work)-1]
		if o := &h.objects[r]; o.Flags&t.bit != 0 {
			o.Flags &^= t.bit
			work = append(work, h.Slots(r)...)
		}
	}
	t.batch = work
}

// Pending reports whether anything is left to scan.
func (t *Tracer) Pending() bool { return t.scanning() || len(t.postponed) > 0 }

func (t *Tracer) scanning() bool { return len(t.grey) > 0 || t.partial.Holder != 0 }

func (t *Tracer) charge() {
	h := t.heap
	h.Count(MarkedObjects, t.objects)
	if !t.Cheney {
		h.Count(StackedObjects, t.objects)
	}
	together := h.Machine.Threads() > 1 && h.Log.pause != ""
	if t.Atomic || together {
		h.Count(AtomicMarks, t.objects)
	}
	if together && !t.Cheney {
		h.Count(SharedObjects, t.copies)
	}
	if h.Log.promoting {
		h.Count(AgedObjects, t.copies)
	}
	h.Count(ScannedSlots, t.slots)
	h.Count(VisitedTests, t.tests)
	h.Count(CopiedObjects, t.copies)
	h.Log.Traced, t.found = h.Log.Traced+t.bytes, t.found+t.bytes
	t.objects, t.slots, t.tests, t.copies, t.bytes = 0, 0, 0, 0, 0
}
