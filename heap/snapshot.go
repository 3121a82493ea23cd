package heap

import (
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

// A Snapshot is a snapshot-at-the-beginning (SATB) marker, which works while the program runs. Its deletion barrier (Yuasa, 1990)
// shades each reference that is overwritten, so it reaches all that was
// reachable when it began.
type Snapshot struct {
	*Tracer
	// Hybrid makes the barrier Go's, which shades the new referent as well as the old.
	Hybrid bool
	// Duty is how long each background thread works for a unit of the program's time. It starts as 1.
	Duty float64

	active  bool
	barrier *Filter
	// roots is how many the cycle began with, and slotsBefore the machine's count of scanned slots then.
	roots, slotsBefore int64
	// credit is how long background threads could have worked by the time at, and have not.
	credit machine.Picos
	at     object.Nanos
}

// NewSnapshot installs the barriers: on stores, and on weak reads.
func NewSnapshot(h *Heap) *Snapshot {
	s := NewLoadMarker(h)
	s.barrier = NewFilter(h, Never, Barriers, BarrierFunc(s.write))
	h.Weak.OnRead(s.read)
	return s
}

// NewLoadMarker makes a marker with no write barrier, for a collector whose load barrier shades all that the program holds.
func NewLoadMarker(h *Heap) *Snapshot {
	s := &Snapshot{Tracer: NewTracer(h, Marked), Duty: 1}
	s.postpones, h.Weak.markers = true, append(h.Weak.markers, s)
	h.AddMarkBits()
	return s
}

// Active reports whether marking is under way.
func (s *Snapshot) Active() bool { return s.active }

// Stop stops the program to scan the roots, for a collector that has no other pause to do that in.
func (s *Snapshot) Stop() { prepareTrace(s.heap, InitialMark) }

// Start turns the barrier on, once the roots are given. Background threads work from the time now.
func (s *Snapshot) Start(now object.Nanos) {
	s.setActive(true)
	s.roots, s.slotsBefore = int64(len(s.postponed)), s.heap.Machine.Counts()[ScannedSlots]
	s.Idle(now)
}

// ScanWork returns the bytes of references that the cycle has read so far, in objects and in roots.
func (s *Snapshot) ScanWork() (objects, roots object.Bytes) {
	slots := s.heap.Machine.Counts()[ScannedSlots] - s.slotsBefore
	return object.Bytes(slots) * ReferenceSize, object.Bytes(s.roots-int64(len(s.postponed))) * ReferenceSize
}

// RootWork returns the bytes of references in the roots that the cycle began with.
func (s *Snapshot) RootWork() object.Bytes { return object.Bytes(s.roots) * ReferenceSize }

// ReferenceSize is the bytes of scan work in one slot.
const ReferenceSize = 8

func (s *Snapshot) setActive(active bool) {
	switch s.active = active; {
	case s.barrier == nil:
	case active:
		s.barrier.From(0)
	default:
		s.barrier.From(Never)
	}
}

// write is the barrier. A marking thread, if there is one, pays later for tracing what it shades.
func (s *Snapshot) write(_ Slot, old, value Ref) {
	if s.Hybrid {
		s.shadeBoth(old, value)
		return
	}
	if old == 0 {
		return
	}
	if s.Shade(old) {
		s.heap.Count(RememberedStores, 1)
	}
	if !s.Atomic {
		s.charge() // or it would pile up, and make a pause of the next slice
	}
}

// read is the barrier on weak reads. The snapshot may have no strong path to what the program now holds.
func (s *Snapshot) read(referent Ref) {
	if s.active {
		s.write(Slot{}, referent, 0)
	}
}

// shadeBoth is the hybrid barrier. It buffers every store, and the program's own thread shades what the buffer holds.
func (s *Snapshot) shadeBoth(old, value Ref) {
	s.heap.Count(RememberedStores, 1)
	for _, r := range [...]Ref{old, value} {
		if r != 0 {
			s.heap.Count(ResolvedPointers, 1)
			s.Shade(r)
		}
	}
	s.charge()
}

// Blacken marks a new object, if marking is under way. Beside a marking thread, that too takes an atomic instruction.
func (s *Snapshot) Blacken(r Ref) {
	if !s.active {
		return
	}
	h := s.heap
	if o := &h.objects[r]; s.Condemned(r) {
		o.Flags |= Marked
		h.traits[o.Space].marked += h.Footprint(o)
	}
	if s.Atomic {
		h.Count(AtomicMarks, 1)
	}
}

// Abandon gives marking up, and clears the marks that it set.
func (s *Snapshot) Abandon() {
	if h := s.heap; s.active {
		h.Machine.Background(1, s.charge)
		h.Each(func(r Ref) { h.objects[r].Flags &^= Marked })
		s.Atomic = false
		s.setActive(false)
	}
}

// Idle tells the background threads that they had nothing to do until now.
func (s *Snapshot) Idle(now object.Nanos) { s.credit, s.at = min(s.credit, 0), now }

// Run lets background threads catch up with the time now. It calls work with
// what they have left, until that is used up or work has no more to do.
func (s *Snapshot) Run(now object.Nanos, threads int, work func(budget machine.Picos) (more bool)) (more bool) {
	const longest = 1000 * object.Second // no work takes as long, and the product cannot overflow
	const slice = 2_000_000              // 2 µs, after which the threads share the work out again
	s.Atomic = threads > 0
	s.credit += machine.Picos(float64(min(max(now-s.at, 0), longest)) * 1000 * float64(threads) * s.Duty)
	for s.at, more = now, true; more && s.credit > 0; {
		busy, budget := max(threads, 1), s.credit
		if s.active && busy > 1 {
			busy, budget = min(busy, s.width()), min(budget, slice)
		}
		took, preempted := s.heap.Machine.Background(busy, func() { more = work(budget) })
		// Threads with nothing to scan lose their time.
		s.credit -= took * machine.Picos(max(threads, 1)) / machine.Picos(busy)
		s.at += object.Nanos(preempted / 1000)
	}
	if !more {
		s.Idle(s.at)
	}
	return more
}

// Advance has a background thread do a job at once. It makes up the time before it does anything else.
func (s *Snapshot) Advance(job func()) {
	took, _ := s.heap.Machine.Background(1, job)
	s.credit -= took
}

// Await has background threads do some work while the program sleeps, which leaves them all the cores.
func (s *Snapshot) Await(threads int, work func()) {
	m := &s.heap.Machine
	if threads = min(threads, m.Cores()); s.active {
		threads = min(threads, s.width())
	}
	m.Await(threads, work)
}

// width returns how many threads marking could keep busy. A list has work for only one.
func (s *Snapshot) width() int {
	n := len(s.grey) + len(s.postponed)
	if s.partial.Holder != 0 {
		n += max(s.heap.objects[s.partial.Holder].Slots()-int(s.partial.Index), 0)
	}
	return max(n, 1)
}

// Remark stops the program, and ends a cycle whose marking was concurrent.
func (s *Snapshot) Remark() {
	if s.heap.Log.pause == "" {
		s.heap.Stop(Remark)
	}
	s.heap.Log.Collections++
	s.heap.Log.Concurrent++
	s.Finish()
	s.heap.Log.Survived = s.found
	for _, space := range s.heap.Spaces() {
		if l := space.Accounts(); s.fates[l.ID] == Spare && l.Generation() > 0 {
			s.heap.Log.Survived += l.Used
		}
	}
}

// Finish marks all that is left, within a pause.
func (s *Snapshot) Finish() {
	s.Atomic = false
	s.Drain()
	s.setActive(false)
}

// Step marks for about the given time. What the barrier shaded is a background thread's to pay for, if there is one.
func (s *Snapshot) Step(budget machine.Picos) (more bool) {
	if s.Atomic && s.objects > 0 {
		s.heap.Machine.Background(1, s.charge)
	}
	return s.Tracer.Step(budget)
}
