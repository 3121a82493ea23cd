package collectors

import (
	"slices"
	"sort"

	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/internal/hostmem"
	"github.com/gcsim-project/gcsim/object"
)

// locality knows which objects each enclosing local scope made, and through a
// barrier which outer slots and roots refer to them. That is all that a local
// collection reads, so its cost follows the local objects, not the heap.
type locality struct {
	heap *heap.Heap
	// serials numbers the objects born inside any local scope. Others have 0.
	serials hostmem.Numbers
	owners  hostmem.Numbers // the threads that made them
	last    uint64
	tracer  *heap.Tracer

	*arena  // the running thread's
	arenas  []arena
	running uint64
	open    int // levels, in all threads
}

// An arena is what one thread's local scopes have made.
type arena struct {
	// objects are in order of birth, and births has the serial that each was born with. Some are freed since.
	objects []heap.Ref
	births  hostmem.Numbers
	// purgeAt is the length at which objects is next rid of the freed.
	purgeAt int
	levels  []level
	// dueAt is the Allocated at which another local collection is worth its cost.
	dueAt object.Bytes
}

type level struct {
	first uint64 // the least serial of its objects
	slots []heap.Slot
	known map[heap.Slot]bool
}

func newLocality(d heap.Driver, threads int) *locality {
	h := d.Heap()
	l := &locality{heap: h, tracer: heap.NewClearer(h, heap.Probed), arenas: make([]arena, threads)}
	l.serials = hostmem.MakeNumbers(d.ExpectedRefs(), 32)
	l.switchTo(0)
	l.births = hostmem.MakeNumbers(d.ExpectedRefs(), 32)
	h.OnWrite(l)
	h.OnRootWrite(l)
	d.OnFree(l.disown)
	h.AddTable(func() (size object.Bytes) {
		for i := range l.arenas {
			size += 8 * object.Bytes(len(l.arenas[i].objects))
		}
		return size
	})
	return l
}

func (l *locality) switchTo(thread int) { l.arena, l.running = &l.arenas[thread], uint64(thread) }

// serialIn returns an object's serial if a thread made it, and else 0.
func (l *locality) serialIn(thread uint64, r heap.Ref) uint64 {
	if l.owners.Get(uint32(r)) != thread {
		return 0
	}
	return l.serials.Get(uint32(r))
}

func (l *locality) serial(r heap.Ref) uint64 { return l.serialIn(l.running, r) }
func (l *locality) disown(r heap.Ref)        { l.serials.Set(uint32(r), 0) }
func (a *arena) inner() *level               { return &a.levels[len(a.levels)-1] }
func (l *locality) due() bool                { return l.heap.Allocated() >= l.dueAt }

// leastGap is the least allocation between the local collections that exhaustion does not force.
func (l *locality) leastGap() object.Bytes { return l.heap.Limit() / 16 }

// holds reports whether an object was born in the innermost local scope.
func (l *locality) holds(r heap.Ref) bool { return l.serial(r) >= l.inner().first }

func (l *locality) born(r heap.Ref) {
	if len(l.levels) == 0 {
		return
	}
	if len(l.objects) >= l.purgeAt {
		l.purge(0)
		l.purgeAt = 2*len(l.objects) + 1024
	}
	l.last++
	l.serials.Set(uint32(r), l.last)
	l.owners.Set(uint32(r), l.running)
	l.births.Set(uint32(len(l.objects)), l.last)
	l.objects = heap.Push(l.heap, l.objects, r)
}

// purge drops the freed objects from an index on, and returns those that are left there.
func (l *locality) purge(from int) []heap.Ref {
	left := l.objects[:from]
	for i, r := range l.objects[from:] {
		if serial := l.births.Get(uint32(from + i)); l.serial(r) == serial {
			l.births.Set(uint32(len(left)), serial)
			left = append(left, r)
		}
	}
	l.objects = left
	return left[from:]
}

func (l *locality) enter() {
	l.open++
	l.levels = append(l.levels, level{first: l.last + 1})
	l.dueAt = l.heap.Allocated() + l.leastGap()
}

// leave hands the level's objects and slots to the level around it. That is
// not charged: a runtime would join the two lists.
func (l *locality) leave() {
	left := *l.inner()
	l.open--
	if l.levels = l.levels[:len(l.levels)-1]; len(l.levels) == 0 {
		l.objects, l.purgeAt = l.objects[:0], 0
		return
	}
	// Moving the shorter list keeps deep nesting from taking quadratic time.
	if v := l.inner(); len(left.slots) > len(v.slots) {
		v.slots, v.known, left.slots = left.slots, left.known, v.slots
	}
	for _, s := range left.slots {
		l.remember(l.running, s, l.heap.Load(s))
	}
}

// Write implements heap.Barrier.
func (l *locality) Write(s heap.Slot, _, value heap.Ref) {
	if l.open == 0 {
		return
	}
	l.heap.Count(heap.Barriers, 1)
	if owner := l.owners.Get(uint32(value)); len(l.arenas[owner].levels) > 0 && l.remember(owner, s, value) {
		l.heap.Count(heap.RememberedStores, 1)
	}
}

// remember keeps a slot that may lead into a thread's level, or into one around it, from outside. It reports whether that is new.
func (l *locality) remember(thread uint64, s heap.Slot, value heap.Ref) bool {
	a := &l.arenas[thread]
	v, holder, target := a.inner(), l.serialIn(thread, s.Holder), l.serialIn(thread, value)
	if holder >= v.first || target <= holder || target < a.levels[0].first || v.known[s] {
		return false
	}
	if v.known == nil {
		v.known = map[heap.Slot]bool{}
	}
	v.known[s], v.slots = true, append(v.slots, s)
	return true
}

// findDead returns the innermost level's objects that no outer slot or root
// reaches. They are left Probed.
func (l *locality) findDead(weak heap.Treatment) (dead []heap.Ref) {
	h, v, t := l.heap, l.inner(), l.tracer
	own := l.purge(sort.Search(len(l.objects), func(i int) bool { return l.births.Get(uint32(i)) >= v.first }))
	t.Reset()
	t.Weak = weak
	for _, r := range own {
		h.Object(r).Flags |= heap.Probed
		t.Condemn(h.SpaceOf(r), heap.Mark)
	}
	for _, s := range v.slots {
		if !l.holds(s.Holder) {
			t.Remembered(s)
		}
	}
	t.Drain()
	h.Count(heap.SweptCells, int64(len(own)))
	live := l.leastGap()
	for _, r := range own {
		if o := h.Object(r); o.Flags&heap.Probed != 0 {
			dead = heap.Push(h, dead, r)
		} else {
			live += h.Footprint(o)
		}
	}
	l.dueAt = h.Allocated() + live
	return dead
}

// revive takes from the dead those that have a queued finalizer, and all that they reach.
func (l *locality) revive(dead []heap.Ref) []heap.Ref {
	if !l.tracer.Revive(dead) {
		return dead
	}
	l.tracer.Drain()
	return slices.DeleteFunc(dead, func(ref heap.Ref) bool { return l.heap.Object(ref).Flags&heap.Probed == 0 })
}

// collectLocally collects the innermost local scope's objects, in whatever spaces they lie.
func (s *scheduler) collectLocally() {
	h := s.env.Heap
	h.Begin(heap.Local, false)
	var dead []heap.Ref
	s.finalization.amongGarbage(func() {
		if dead = s.env.local.findDead(heap.Process); s.env.Pragmas&object.NoFinalization == 0 {
			dead = s.env.local.revive(dead)
		}
	})
	dead = slices.DeleteFunc(dead, func(ref heap.Ref) bool {
		if !s.finalization.hold(ref) {
			return false
		}
		h.Object(ref).Flags &^= heap.Probed
		return true
	})
	// The collector's barriers must hear that the survivors lose these references.
	s.finalization.amongGarbage(func() {
		for _, ref := range dead {
			clearWeakSlots(s.env.driver, ref)
			for i, target := range h.Slots(ref) {
				if target != 0 && h.Object(target).Flags&heap.Probed == 0 {
					s.env.driver.Store(heap.Slot{Holder: ref, Index: uint32(i)}, 0)
				}
			}
		}
	})
	s.finalization.flush()
	var touched []heap.Space
	for _, ref := range dead {
		if space := h.SpaceOf(ref); len(touched) == 0 || touched[len(touched)-1] != space {
			touched = append(touched, space)
		}
		h.Release(ref)
	}
	for _, space := range touched {
		if tidier, ok := space.(heap.Tidier); ok {
			tidier.Tidy(s.env.local.holds)
		}
	}
	if c, ok := s.collector.(Reclaimer); ok {
		c.Reclaim()
	}
	s.settle()
	s.program.Collected(false)
}
