package collectors

import (
	"math"

	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
)

// A scheduler decides when the collector collects, and how hard.
type scheduler struct {
	env          *Env
	program      *Program
	collector    Collector
	finalization *finalization
	// checkAt is the Allocated at which allocation next consults Sizing.
	checkAt object.Bytes
	// After the last collection, settled bytes were occupied, and the collector was sure of room for roomMade more.
	settled, roomMade object.Bytes
	soft              softPolicy
}

// collect runs the collector, whatever the pragmas say, and reports whether it examined the whole heap.
func (s *scheduler) collect(depth Depth) (full bool) {
	return s.collectBy(depth >= Complete, func() { s.collector.Collect(depth) })
}

func (s *scheduler) collectBy(complete bool, collect func()) (full bool) {
	h, pragmas, before, updates := s.env.Heap, s.env.Pragmas, s.env.Heap.Log.Full, s.env.Sizing.updates
	s.env.Pragmas &^= restraints
	kept := s.runCollector(complete, collect)
	if s.env.Pragmas = pragmas; complete || s.env.Restrained {
		h.FinishSweeping()
	}
	s.settle()
	if full = h.Log.Full > before; full {
		// A concurrent collector has updated Sizing itself. Doing so again would measure an empty interval.
		if s.env.Sizing.live = s.settled; s.env.Sizing.updates == updates {
			s.env.Sizing.Update(s.settled)
		}
		s.scheduleSizing()
		s.judgeFull()
	}
	s.program.Collected(complete && !kept && len(s.finalization.held) == 0)
	return full
}

// occupied returns the bytes in use, less the garbage that only awaits a sweep.
func (s *scheduler) occupied() object.Bytes { return s.env.Heap.Used() - s.env.Heap.Sweeps.Garbage() }

// room returns what the collector could place once it has swept.
func (s *scheduler) room(overflow bool) object.Bytes {
	return s.collector.Room(overflow) + s.env.Heap.Sweeps.Garbage()
}

func (s *scheduler) settle() { s.settled, s.roomMade = s.occupied(), s.room(false) }

func (s *scheduler) place(ref heap.Ref, overflow bool) bool {
	if s.env.Heap.Object(ref).Hints&object.Immortal != 0 {
		return s.env.driver.Immortal().Place(ref)
	}
	return s.collector.Allocate(ref, overflow)
}

// restraints are the pragmas that hold a collector back.
const restraints = object.NoDelay | object.NoFinalization | object.Local

// allocate places an object, collecting if it must and may.
func (s *scheduler) allocate(ref heap.Ref) bool {
	free := s.env.Pragmas&(object.NoDelay|object.NoFinalization) == 0
	if s.env.Heap.Allocated() >= s.checkAt {
		s.checkSizing(free)
	}
	if s.place(ref, false) {
		return true
	}
	if s.env.Pragmas&restraints == 0 {
		return s.collectFor(ref)
	}
	// The collector wants to collect, and is held back: it may be enough to collect locally, or to overflow.
	local := s.env.Pragmas&object.Local != 0
	tried := local && free && s.env.local.due()
	if tried {
		s.env.event.Cause = ByAllocation
		s.collectLocally()
	}
	if s.place(ref, false) || s.place(ref, true) {
		return true
	}
	s.env.event.Cause = ByAllocation
	s.env.event.Overridden |= s.env.Pragmas & object.NoFinalization
	if local && !tried {
		s.collectLocally()
		if s.place(ref, false) || s.place(ref, true) {
			return true
		}
	}
	s.env.event.Overridden |= s.env.Pragmas & object.Local
	if s.env.Pragmas&object.NoFinalization != 0 {
		// A cycle that is already under way would not see what is now held.
		s.finalization.holdDead()
		s.collectThoroughly(Complete)
		if s.place(ref, false) || s.place(ref, true) {
			return true
		}
	}
	return s.collectFor(ref)
}

// collectFor collects harder and harder until the object fits.
func (s *scheduler) collectFor(ref heap.Ref) bool {
	s.env.event.Cause = ByAllocation
	full := s.collect(Usual)
	if s.place(ref, false) {
		return true
	}
	if !full {
		s.collect(Complete)
		if s.place(ref, false) {
			return true
		}
	}
	if s.place(ref, true) {
		return true
	}
	s.collectThoroughly(Compact)
	return s.place(ref, false) || s.place(ref, true)
}

// checkSizing collects if the heap has reached its goal, and sets when to look again.
func (s *scheduler) checkSizing(free bool) {
	goal := s.env.Sizing.Goal()
	_, paces := s.collector.(Pacer)
	if !s.program.Stress && (paces || s.env.Sizing.fixed()) {
		s.checkAt = math.MaxInt64
		return
	}
	if free && (s.program.Stress || s.occupied() >= goal) {
		if s.env.Pragmas&object.Local == 0 {
			s.env.event.Cause = BySizing
			// A young collection is enough if it wins back half of the headroom.
			if full := s.collect(Usual); !full && s.occupied() > (s.env.Sizing.live+goal)/2 {
				s.collect(Complete)
			}
		} else if s.program.Stress || s.env.local.due() {
			s.env.event.Cause = BySizing
			s.collectLocally()
		}
	}
	s.scheduleSizing()
}

func (s *scheduler) scheduleSizing() {
	if h := s.env.Heap; !s.program.Stress && s.checkAt != math.MaxInt64 {
		s.checkAt = h.Allocated() + max(s.env.Sizing.Goal()-s.occupied(), h.BlockSize()/8)
	}
}

// provide collects if a scope that once allocated so much might have to override its pragmas.
func (s *scheduler) provide(inner object.Pragma, need object.Bytes) {
	switch {
	case need == 0:
	case inner&object.NoFinalization != 0 && s.program.Finalizers:
		// Dead objects that await a finalizer cannot be freed inside, so running out there is fatal.
		s.makeRoom(max(need, s.roomMade/4))
	case inner&(object.NoDelay|object.NoFinalization) != 0:
		s.makeRoom(need)
	case s.env.Pragmas&object.Local == 0:
		// A local scope reuses its own memory, so it needs only some to start with. Asking for
		// more than a collection can free would make every entry collect.
		if s.env.Heap.Log.Collections > 0 {
			need = min(need, s.roomMade/2)
		}
		s.makeRoom(min(need, s.env.Heap.Limit()/16))
	}
}

func (s *scheduler) makeRoom(need object.Bytes) {
	need += need / 8 // size classes round objects up
	s.env.Heap.FinishSweeping()
	switch {
	// If the last collection left too little certain room, another would too, so room by overflow is accepted.
	case s.collector.Room(s.env.Heap.Log.Collections > 0 && s.roomMade < need) >= need:
	case s.env.Pragmas&object.Local != 0:
		s.collectLocally()
	case !s.collect(Usual) && s.room(true) < need:
		s.collect(Complete)
	}
}
