package heap

import (
	"slices"

	"github.com/gcsim-project/gcsim/object"
)

// CountedLines is a mark-region space under reference counting. A line is free when
// the counts of all its objects are zero, so no work goes into marking lines.
type CountedLines struct {
	*Lines
	young Flags
	// sparse lists the blocks of the evacuation set, and some that have left it.
	sparse []int32
}

// NewCountedLines makes the space, for a collector whose young objects have this bit.
func NewCountedLines(h *Heap, name string, young Flags) *CountedLines {
	s := &CountedLines{Lines: NewLines(h, name), young: young}
	s.counted = true
	return s
}

// CondemnYoung condemns the blocks that hold only young objects. Survivors elsewhere stay where they are.
func (s *CountedLines) CondemnYoung() {
	s.current, s.overflow = run{}, run{}
	for _, n := range s.touched {
		if k := &s.blocks[n]; k.opened && k.inUse {
			s.setFree(k, 0) // the runs have forgotten how far its holes are used
			k.condemned = k.clean
		}
	}
}

// SweepYoung frees the objects that are still young, and finds the free lines of the blocks that have changed.
func (s *CountedLines) SweepYoung() {
	h, changed := s.heap, s.touched[:0]
	for _, n := range s.touched {
		k := &s.blocks[n]
		if k.touched = false; k.opened || k.holed || k.condemned {
			changed = append(changed, n)
		}
	}
	defer h.Machine.Divide(h.Machine.Spent(), len(changed))
	for _, n := range changed {
		s.freeYoung(n)
	}
	s.recount(changed, false)
	for _, n := range changed {
		k := &s.blocks[n]
		k.touched, k.opened, k.clean = false, false, false
	}
	s.endSweep()
}

// freeYoung also takes the objects that have been evacuated off a block's list.
func (s *CountedLines) freeYoung(n int32) {
	h, k := s.heap, &s.blocks[n]
	kept, dead := k.members[:0], h.frees.dead[:0]
	for _, r := range k.members {
		switch o := &h.objects[r]; {
		case r == 0 || s.blockOf(o) != n:
		case o.Flags&s.young != 0:
			dead = append(dead, r)
		default:
			kept = append(kept, r)
		}
	}
	k.members, k.settled, h.frees.dead = kept, 0, dead
	s.Drop(h.footprints(dead))
	h.frees.freeAll(dead)
}

// ChooseSparse makes an evacuation set of the emptiest blocks that are filled to no more than
// a share, up to so many live bytes. Nothing is allocated in them. It must follow a sweep.
func (s *CountedLines) ChooseSparse(share float64, most object.Bytes) {
	for _, n := range s.emptiest(share) {
		k := &s.blocks[n]
		if most -= k.live; most < 0 {
			return
		}
		k.sparse, s.sparse = true, append(s.sparse, n)
		s.setFree(k, 0)
	}
}

// InSparse reports whether an object is in the evacuation set.
func (s *CountedLines) InSparse(r Ref) bool {
	o := &s.heap.objects[r]
	return len(s.sparse) > 0 && o.Space == s.ID && s.blocks[s.blockOf(o)].sparse
}

// CondemnSparse condemns the evacuation set, and returns its objects. It must follow a sweep.
func (s *CountedLines) CondemnSparse() (members []Ref) {
	for _, n := range slices.DeleteFunc(s.sparse, func(n int32) bool { return !s.blocks[n].sparse }) {
		k := &s.blocks[n]
		k.sparse, k.condemned = false, true
		s.touch(n)
		members = append(members, k.members...)
	}
	s.sparse = s.sparse[:0]
	return members
}

// SpareSparse gives the evacuation set up. Its free lines come back at the next sweep of all blocks.
func (s *CountedLines) SpareSparse() {
	for _, n := range s.sparse {
		s.blocks[n].sparse = false
	}
	s.sparse = s.sparse[:0]
}
