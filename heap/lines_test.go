package heap

import (
	"slices"
	"testing"

	"github.com/gcsim-project/gcsim/object"
)

// In a heap of a MiB, a block has 32 lines.
const testLine, testLines = 128, 32

// fillLines fills a block for each count with objects of one line, and sweeps all but the first so many.
func fillLines(t *testing.T, s *Lines, survivors ...int) (firsts []Ref) {
	t.Helper()
	for _, n := range survivors {
		for i := range testLines {
			r := born(t, s, testLine, 0)
			if i < n {
				s.heap.Object(r).Flags |= Marked
			}
			if i == 0 {
				firsts = append(firsts, r)
			}
		}
	}
	s.Sweep(true)
	return firsts
}

func TestAnObjectKeepsEveryLineThatItTouches(t *testing.T) {
	h := newHeap(object.MiB)
	s := NewLines(h, "test")
	born(t, s, 64, 0)
	h.Object(born(t, s, 2*testLine, 0)).Flags |= Marked // on lines 0, 1 and 2
	s.Sweep(true)
	if at := s.offset(h.Object(born(t, s, 16, 0))); at != 3*testLine {
		t.Errorf("the next object is at %d, want the start of line 3", at)
	}
}

func TestAMediumObjectOverflowsAndLeavesTheHoleToSmallOnes(t *testing.T) {
	h := newHeap(object.MiB)
	s := NewLines(h, "test")
	fillLines(t, s, testLines-1)
	first, medium, second := born(t, s, 32, 0), born(t, s, 2*testLine, 0), born(t, s, 32, 0)
	if s.blockOf(h.Object(medium)) != 1 || h.Object(second).Address != h.Object(first).Address+32 {
		t.Errorf("they are at %d, %d and %d", s.offset(h.Object(first)), s.offset(h.Object(medium)), s.offset(h.Object(second)))
	}
}

func TestDefragmentationEvacuatesTheEmptiestBlocksFirst(t *testing.T) {
	h := newHeap(object.MiB)
	s := NewLines(h, "test")
	firsts := fillLines(t, s, 15, 2, 14, 3)
	// With no block to spare, the four blocks' 94 free lines allow two to be emptied.
	NewZone(h, "rest", h.Uncommitted()).Claim()
	s.Condemn(0.5)
	var moved []bool
	for _, r := range firsts {
		before := h.Object(r).Address
		s.Evacuate(r, 0)
		moved = append(moved, h.Object(r).Address != before)
	}
	if want := []bool{false, true, false, true}; !slices.Equal(moved, want) {
		t.Errorf("blocks of 15, 2, 14 and 3 live lines are evacuated: %v, want %v", moved, want)
	}
}
