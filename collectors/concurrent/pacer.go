package concurrent

import (
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

// A pacer plans a cycle so that marking ends before the heap reaches its goal.
// It is a plain value, after the pacer of the Go runtime.
type pacer struct {
	// live, work and runway are of the last cycle: the bytes that it found
	// alive, its marking time, and what the program would have allocated had
	// the background done all of that.
	live, runway object.Bytes
	work         machine.Picos
}

// trigger returns how many bytes may be occupied before a cycle starts.
func (p pacer) trigger(goal object.Bytes) object.Bytes {
	headroom := max(goal-p.live, 0)
	if p.work == 0 {
		return p.live + headroom/2
	}
	// Starting very early only makes more floating garbage, and very late leaves no margin.
	return goal - min(max(p.runway+p.runway/4, headroom/10), headroom*7/10)
}

// owed returns the marking that should be done once the program has used a
// share of the room that it had at the start. Should that go past what the
// last cycle needed, it plans for worst, the cost if all were alive.
func (p pacer) owed(share float64, done, worst machine.Picos) machine.Picos {
	expected := p.work + p.work/8
	if done >= expected {
		expected = max(worst, done+done/4)
	}
	// Marking aims to end with a tenth of the room to spare.
	return machine.Picos(float64(expected) * share / 0.9)
}
