package heap

import (
	"slices"

	"github.com/gcsim-project/gcsim/machine"
)

// slotsPerPiece is how finely threads split the scan of a large array.
const slotsPerPiece = 512

// cheneyScan is Cheney's algorithm (1970): a scan pointer follows the allocation
// pointer through the copies until it catches up. The old space has a pair of its own.
func (t *Tracer) cheneyScan() {
	for len(t.grey)+len(t.promoted) > 0 {
		t.catchUp(&t.grey)
		t.catchUp(&t.promoted)
	}
}

// catchUp scans a queue of copies until it is empty. Threads can share all that is in it at one time.
func (t *Tracer) catchUp(queue *[]Ref) {
	m := &t.heap.Machine
	for len(*queue) > 0 {
		t.batch, *queue = *queue, t.batch[:0]
		start := m.Spent()
		for part := range slices.Chunk(t.batch, stretch/4) {
			t.heap.prefetchTargets(part)
			for _, r := range part {
				t.scan(r, 0, allSlots)
			}
		}
		if pieces := len(t.batch) + int(t.slots/slotsPerPiece); m.Threads() > 1 {
			t.charge()
			m.Divide(start, pieces)
		}
	}
}

// Share is for a traversal of a collector's own, so that it gains from threads as a Tracer's does.
// It pops and visits objects until the stack is empty, and visit may push more. It times that as threads would:
// In each round they take the top objects, and go depth first from each for some steps.
// The round lasts as long as its longest such path, or as an equal share of all of them.
func Share(h *Heap, stack *[]Ref, visit func(Ref)) {
	const perThread, steps = 8, 64
	var round []Ref
	for m := &h.Machine; len(*stack) > 0; {
		rest := max(len(*stack)-perThread*m.Threads(), 0)
		round, *stack = append(round[:0], (*stack)[rest:]...), (*stack)[:rest]
		start, longest := m.Spent(), machine.Picos(0)
		for _, r := range round {
			base, path := len(*stack), machine.Picos(0)
			*stack = append(*stack, r)
			for n := 0; n < steps && len(*stack) > base; n++ {
				top := len(*stack) - 1
				r, *stack = (*stack)[top], (*stack)[:top]
				before := m.Spent()
				visit(r)
				path += (m.Spent() - before) / machine.Picos(1+h.objects[r].slots()/slotsPerPiece)
			}
			longest = max(longest, path)
		}
		m.Share(start, longest)
	}
}
