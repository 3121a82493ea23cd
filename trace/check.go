package trace

import (
	"fmt"
	"io"
	"math"

	"github.com/gcsim-project/gcsim/object"
)

// A checker makes sure that the records of a binary file can be replayed:
// all is in range, no dead object is used, and the Summary is not exceeded.
// It runs within the first Readers, as a pass of its own would decode the file twice.
type checker struct {
	t     *Trace
	slots []uint32 // by ID: one more than a live object's slots, 0 if dead; for ID 0, the roots
	// What is left of the Summary's totals.
	objects, live, allSlots int64
	bytes                   object.Bytes
	work                    object.Nanos
	events                  int64
	liveSlots               int64
	depth                   int
	finalizing              bool
}

func newChecker(t *Trace) *checker {
	c := &checker{
		t: t, slots: make([]uint32, t.IDs),
		objects: t.AllocatedObjects, live: t.LiveObjectsEnd, allSlots: t.AllocatedSlots, bytes: t.AllocatedBytes, work: t.Work,
	}
	c.slots[0] = t.Summary.Roots + 1
	return c
}

func (c *checker) alive(id ID) bool { return id != 0 && int(id) < len(c.slots) && c.slots[id] != 0 }

func (c *checker) place(p Place) bool {
	return int(p.Holder) < len(c.slots) && uint64(p.Slot)+1 < uint64(c.slots[p.Holder])
}

func (c *checker) check(batch []Event) error {
	for i := range batch {
		var ok bool
		switch e := &batch[i]; e.Op {
		case OpSet:
			c.events++
			ok = c.place(e.Place) && int(e.Object) < len(c.slots) && c.slots[e.Object] != 0
		case OpNew:
			c.events++
			ok = c.place(e.Place) && c.birth(e)
		case OpDeath:
			if ok = c.alive(e.Object); ok {
				c.liveSlots -= int64(c.slots[e.Object] - 1)
				c.slots[e.Object] = 0
				c.live++
			}
		default:
			ok = c.rare(e)
		}
		if !ok {
			return fmt.Errorf("%w: event %d makes no sense", errNonsense, c.events)
		}
	}
	return nil
}

func (c *checker) birth(e *Event) bool {
	if int(e.Object) >= len(c.slots) || c.slots[e.Object] != 0 {
		return false
	}
	c.slots[e.Object] = e.Slots + 1
	c.objects--
	c.live--
	c.bytes -= object.Bytes(e.Amount)
	c.allSlots -= int64(e.Slots)
	c.liveSlots += int64(e.Slots)
	return uint64(e.Amount) <= uint64(object.MaxSize) && e.Slots <= object.MaxSlots && c.liveSlots <= MaxLiveSlots &&
		c.bytes >= 0 && int(e.Index) < len(c.t.Sites) && (e.Hints == 0 || c.hints(e.Hints))
}

func (c *checker) hints(h object.Hints) bool { return h&^c.t.Hints == 0 && h == h.Resolve() }

func (c *checker) rare(e *Event) bool {
	if e.Op.IsEvent() {
		c.events++
		c.finalizing = e.Op == OpFinalize
	}
	switch e.Op {
	case OpGet:
		return c.place(e.Place)
	case OpHint:
		return c.alive(e.Object) && c.hints(e.Hints)
	case OpEnter:
		c.depth++
		return int(e.Index) < len(c.t.Names) && validPragmas(e.Pragmas) && e.Pragmas.On&^c.t.Pragmas == 0 && c.depth <= MaxScopeDepth
	case OpLeave:
		c.depth--
		return c.depth >= 0
	case OpWork:
		c.work -= object.Nanos(e.Amount)
		return e.Amount >= 0 && c.work >= 0
	case OpCollect, OpCollectGeneration:
		return uint64(e.Amount) <= math.MaxInt32
	case OpFinalize:
		return c.alive(e.Object) && e.Amount <= 1 && c.t.Finalizes
	case OpRequest:
		return int(e.Index) < len(c.t.Requests)
	case OpLabel:
		return int(e.Index) < len(c.t.Names)
	case OpSever:
		return c.finalizing && c.place(e.Place)
	case OpDoom:
		return c.finalizing && c.alive(e.Object)
	default:
		return c.alive(e.Object) && c.t.Hints&object.Keystone != 0
	}
}

// end returns io.EOF if the totals are those of the Summary.
func (c *checker) end() error {
	if c.events != c.t.Events || c.objects != 0 || c.live != 0 || c.allSlots != 0 || c.bytes != 0 || c.work != 0 {
		return fmt.Errorf("%w: its events do not add up to its summary", errNonsense)
	}
	c.t.unchecked.Store(false)
	return io.EOF
}
