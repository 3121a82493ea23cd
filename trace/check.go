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
	sites int
	slots []uint32 // by ID: one more than a live object's slots, 0 if dead; for ID 0, the roots
	// What is left of the Summary's totals.
	objects, deaths, allSlots int64
	bytes                     object.Bytes
	work                      object.Nanos

	events     int64
	liveSlots  int64
	depths     []int // of scopes, by thread
	thread     uint32
	depth      int
	finalizing bool
}

func newChecker(t *Trace) *checker {
	c := &checker{
		t: t, sites: len(t.Sites), slots: make([]uint32, t.IDs), depths: make([]int, max(len(t.Threads), 1)),
		objects: t.AllocatedObjects, deaths: t.AllocatedObjects - t.LiveObjectsEnd, allSlots: t.AllocatedSlots, bytes: t.AllocatedBytes, work: t.Work,
	}
	c.slots[0] = t.Summary.Roots + 1
	return c
}

func (c *checker) alive(id ID) bool { return id != 0 && int(id) < len(c.slots) && c.slots[id] != 0 }

// within reports whether a place is a slot of a live object, or a root.
func within(slots []uint32, p Place) bool {
	return int(p.Holder) < len(slots) && uint64(p.Slot)+1 < uint64(slots[p.Holder])
}

func (c *checker) check(batch []Event) error {
	slots, events := c.slots, c.events
	for i := range batch {
		e := &batch[i]
		id, ok := int(e.Object), false
		switch e.Op {
		case OpSet:
			events++
			ok = within(slots, e.Place) && id < len(slots) && slots[id] != 0
		case OpNew:
			events++
			if ok = within(slots, e.Place) && id < len(slots) && slots[id] == 0 && c.charge(e) && (e.Hints == 0 || c.hints(e.Hints)); ok {
				slots[id] = e.Slots + 1
			}
		case OpDeath:
			if ok = id != 0 && id < len(slots) && slots[id] != 0; ok {
				c.liveSlots -= int64(slots[id] - 1)
				slots[id] = 0
				c.deaths--
			}
		default:
			if ok = c.rare(e); e.Op.IsEvent() {
				events++
			}
		}
		if !ok {
			return fmt.Errorf("%w: event %d makes no sense", errNonsense, events)
		}
	}
	c.events = events
	return nil
}

// charge takes a new object off the totals.
func (c *checker) charge(e *Event) bool {
	c.objects--
	c.bytes -= object.Bytes(e.Amount)
	c.allSlots -= int64(e.Slots)
	c.liveSlots += int64(e.Slots)
	return uint64(e.Amount) <= uint64(object.MaxSize) && e.Slots <= object.MaxSlots && c.liveSlots <= MaxLiveSlots+ownSlots*MaxLiveObjects &&
		c.bytes >= 0 && int(e.Index) < c.sites && (!c.t.Extended || e.Slots >= c.t.LayoutOf(e.Index).Slots())
}

func (c *checker) hints(h object.Hints) bool { return h&^c.t.Hints == 0 && h == h.Resolve() }

func (c *checker) rare(e *Event) bool {
	if e.Op.IsEvent() {
		c.finalizing = e.Op == OpFinalize
	}
	switch e.Op {
	case OpGet:
		return within(c.slots, e.Place)
	case OpHint:
		return c.alive(e.Object) && c.hints(e.Hints)
	case OpEnter, OpArrive:
		c.depth++
		c.depths[c.thread]++
		return (e.Op == OpEnter || c.t.Arrivals && uint64(e.Amount) <= uint64(MaxWork)) &&
			int(e.Index) < len(c.t.Names) && validPragmas(e.Pragmas()) && e.Pragmas().On&^c.t.Pragmas == 0 && c.depth <= MaxScopeDepth
	case OpLeave:
		c.depth--
		c.depths[c.thread]--
		return c.depths[c.thread] >= 0
	case OpThread:
		c.thread = e.Index
		return int(e.Index) < len(c.t.Threads)
	case OpEpoch:
		return true
	case OpSync:
		return c.t.Arrivals
	case OpTouch:
		return c.alive(e.Object)
	case OpPin, OpUnpin:
		return c.alive(e.Object) && c.t.Pins
	case OpLoads:
		return uint64(e.Amount) <= MaxLoads
	case OpWork, OpSpin:
		c.work -= object.Nanos(e.Amount)
		return e.Amount >= 0 && c.work >= 0
	case OpCollect, OpCollectGently, OpCollectGeneration:
		return uint64(e.Amount) <= math.MaxInt32
	case OpFinalize:
		return c.alive(e.Object) && e.Amount <= 1 && c.t.Finalizes
	case OpRequest:
		return int(e.Index) < len(c.t.Requests)
	case OpLabel:
		return int(e.Index) < len(c.t.Names)
	case OpSever:
		return c.finalizing && within(c.slots, e.Place)
	case OpDoom:
		return c.finalizing && c.alive(e.Object)
	default:
		return e.Op == OpWithdraw && c.alive(e.Object) && c.t.Hints&object.Keystone != 0
	}
}

// end returns io.EOF if the totals are those of the Summary.
func (c *checker) end() error {
	if c.events != c.t.Events || c.objects != 0 || c.deaths != 0 || c.allSlots != 0 || c.bytes != 0 || c.work != 0 {
		return fmt.Errorf("%w: its events do not add up to its summary", errNonsense)
	}
	c.t.unchecked.Store(false)
	return io.EOF
}
