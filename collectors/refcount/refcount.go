// Package refcount is the reference-counting collector (Collins, 1960), with
// cycles found by trial deletion (Bacon and Rajan, 2001). As an option it defers
// the counting of roots (Deutsch and Bobrow, 1976) and coalesces that of slots
// (Levanoni and Petrank, 2001), and then counts new objects only if they survive
// (Shahriyar, Blackburn and Frampton, 2012).
//
// Invariant: an object's count is the number of references to it from roots
// and unfreed objects; when deferred, that is so only during a collection.
// Every dead cycle can be reached from a candidate.
//
//  1. A store raises one count and lowers another.
//  2. At the end of the event, objects whose count is zero are freed, which lowers others.
//  3. An object whose count falls, but not to zero, is a candidate. When memory
//     runs out, a cycle search starts from the candidates.
//
// Weak slots and keys are not counted: a zero count clears them through a side table. Soft slots and
// ephemerons' values are, so a cycle search starts with a backup trace that clears the dead ones.
//
// Routine cycle searches stop at tardy objects. Immortals are never counted. A
// keystone's reference to a member is one bit, not a count.
package refcount

import (
	"errors"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

// Definition describes the collector.
func Definition() *collectors.Definition {
	return &collectors.Definition{
		Name: "refcount", About: "frees an object when its count of references is zero, and searches for cycles", New: create,
		Options: []collectors.Option{
			{Name: "counting", Type: collectors.Choice, Default: "immediate", Choices: []string{"immediate", "deferred"}, Try: []string{"immediate", "deferred"},
				Help: "count at each store, or leave roots out and coalesce the other stores until a pause"},
			{Name: "epoch", Type: collectors.Size, Min: 1, Live: true,
				Help: "allocation between the pauses of deferred counting (default: until the heap is full)"},
		},
	}
}

// The collector's header bits. The first two also tell a list's entry from one whose Ref was reused.
const (
	zero      = heap.FirstOwnFlag << iota // in the list of zero counts
	candidate                             // may be part of a dead cycle
	owned                                 // a keystone holds it, which stands for one reference
	gray                                  // in the cycle search under way
	young                                 // under deferred counting, no increment has reached it yet
)

type collector struct {
	env    *collectors.Env
	heap   *heap.Heap
	small  *heap.Blocks
	large  *heap.FreeList
	lane   heap.Lane
	counts heap.Table[uint32]
	// hinted says that the program has keystones or immortals.
	hinted bool
	// weak says that it has slots that are not counted.
	weak bool
	// zeros holds objects whose count has reached zero, and waiting those that a pragma protects.
	zeros, waiting []heap.Ref
	// waitedAt is the Env.Widenings at which waiting was last tried.
	waitedAt int64
	// resume is where the release of a large object stopped, to keep under a pause.
	resume heap.Slot
	cycles
}

func create(env *collectors.Env) (collectors.Collector, error) {
	h := env.Heap
	c := &collector{env: env, heap: h, small: heap.NewBlocks(h, "small"), large: heap.NewLarge(h, "large")}
	c.hinted = h.Uses(object.Keystone | object.Immortal)
	c.weak = h.Weak.Uses(object.Weak) || h.Weak.Uses(object.Key)
	h.Weak.Uncount()
	c.counts, c.listed = heap.PerObject[uint32](h), heap.PerObject[bool](h)
	// A count of 32 bits for each object, and a word for each candidate.
	h.AddTable(func() object.Bytes { return object.Bytes(4*c.counts.Len() + 8*len(c.candidates)) })
	if env.Options.Choice("counting") == "deferred" {
		return newDeferred(c), nil
	}
	if env.Options.Given("epoch") {
		return nil, errors.New("epoch needs counting=deferred")
	}
	c.lane = heap.NewLane(c.small, c.small.Largest()+1)
	// A store over a soft slot or an ephemeron may release an object that died long before.
	c.lane.Counted, c.lane.Made = !h.Weak.Uses(object.Soft) && !h.Weak.Uses(object.Value), c.enrol
	if c.weak {
		h.OnWrite(heap.BarrierFunc(c.writeIfCounted))
	} else {
		h.OnWrite(c)
	}
	h.OnRootWrite(c)
	return c, nil
}

func (c *collector) Allocate(r heap.Ref, _ bool) bool {
	c.enrol([]heap.Ref{r})
	if c.heap.Object(r).Size > c.small.Largest() {
		return c.large.Place(r)
	}
	return c.small.Place(r)
}

// enrol gives new objects a count.
func (c *collector) enrol(refs []heap.Ref) {
	for _, r := range refs {
		if int(r) >= c.counts.Len() {
			c.counts.At(uint32(r))
			c.listed.At(uint32(r))
		}
		*c.count(r) = 0
	}
}

func (c *collector) Lane() heap.Lane { return c.lane }

func (c *collector) Room(overflow bool) object.Bytes { return c.heap.RoomIn(c.small, overflow) }

// Write implements heap.Barrier.
func (c *collector) Write(s heap.Slot, old, value heap.Ref) {
	c.heap.Count(heap.Barriers, 1)
	if old == value {
		return
	}
	keystone := c.isKeystone(s.Holder)
	if value != 0 {
		c.raise(value, keystone)
	}
	if old != 0 {
		c.drop(old, keystone)
	}
}

// writeIfCounted is the barrier of a program that has slots that are not counted.
func (c *collector) writeIfCounted(s heap.Slot, old, value heap.Ref) {
	if c.heap.Weak.Counted(s) {
		c.Write(s, old, value)
	} else if o := c.heap.Object(value); value != 0 && c.unreferenced(value, o) { // it was born here
		c.zeroed(value, o)
	}
}

func (c *collector) isKeystone(r heap.Ref) bool {
	return c.hinted && c.heap.Object(r).Hints&object.Keystone != 0
}

func (c *collector) count(r heap.Ref) *uint32 { return c.counts.Known(uint32(r)) }

func (c *collector) raise(r heap.Ref, byKeystone bool) {
	if c.hinted {
		o := c.heap.Object(r)
		if o.Hints&object.Immortal != 0 {
			return
		}
		if byKeystone && o.Flags&owned == 0 {
			o.Flags |= owned
			return
		}
	}
	c.heap.Count(heap.CountUpdates, 1)
	c.heap.Touch(c.heap.Object(r), machine.Update)
	*c.count(r)++
}

// lower takes one reference from a mortal object, and reports whether that was its last. The bit
// and the count stand in for each other, so a holder may gain or lose the hint at any time.
func (c *collector) lower(r heap.Ref, o *heap.Object, byKeystone bool) (last bool) {
	count := c.count(r)
	if *count == 0 || byKeystone && o.Flags&owned != 0 {
		o.Flags &^= owned
	} else {
		c.heap.Count(heap.CountUpdates, 1)
		c.heap.Touch(o, machine.Independent) // a branch waits for the result
		*count--
	}
	return *count == 0 && o.Flags&owned == 0
}

func (c *collector) unreferenced(r heap.Ref, o *heap.Object) bool {
	return o.Flags&owned == 0 && o.Hints&object.Immortal == 0 && *c.count(r) == 0
}

// drop lowers an object's count, and notes what may follow from that.
func (c *collector) drop(r heap.Ref, byKeystone bool) {
	switch o := c.heap.Object(r); {
	case o.Hints&object.Immortal != 0:
	case c.lower(r, o, byKeystone):
		c.zeroed(r, o)
	default:
		c.suspect(r, o)
	}
}

func (c *collector) zeroed(r heap.Ref, o *heap.Object) {
	if o.Flags&zero == 0 {
		o.Flags |= zero
		c.zeros = append(c.zeros, r)
		c.heap.RequestSafepoint()
	}
}

// Step frees the objects whose count is zero.
func (c *collector) Step() {
	h, end := c.heap, machine.Forever
	if c.env.Pragmas&object.NoFinalization != 0 {
		return
	}
	if c.env.Pragmas&object.NoDelay != 0 {
		end = h.Machine.Spent() + c.env.PauseThreshold/4
	}
	if c.waitedAt != c.env.Widenings {
		c.recall()
	}
	c.releaseZeros(end)
	if len(c.zeros) > 0 {
		h.RequestSafepoint()
	}
}

func (c *collector) recall() {
	c.zeros, c.waiting, c.waitedAt = append(c.zeros, c.waiting...), c.waiting[:0], c.env.Widenings
}

// releaseZeros frees objects until none is left, or the time is up.
func (c *collector) releaseZeros(end machine.Picos) {
	h := c.heap
	for len(c.zeros) > 0 && h.Machine.Spent() < end {
		r := c.zeros[len(c.zeros)-1]
		c.zeros = c.zeros[:len(c.zeros)-1]
		switch o := h.Object(r); {
		case o.Flags&zero == 0:
		case !c.unreferenced(r, o): // under deferred counting, it may since have joined a cycle
			o.Flags &^= zero
			c.suspect(r, o)
		case !c.env.MayFree(r):
			c.waiting = append(c.waiting, r)
		case c.empty(r, o, end):
			h.Count(heap.ReleasedObjects, 1)
			h.Release(r)
		}
	}
}

// empty clears an object's weak referrers and drops what it refers to, and reports whether there was time for it all.
func (c *collector) empty(r heap.Ref, o *heap.Object, end machine.Picos) bool {
	h, slots, i := c.heap, c.heap.Slots(r), 0
	if o.Flags&gray != 0 && c.resume.Holder == r {
		i = int(c.resume.Index)
	}
	for c.weak && h.Weak.ClearReferrer(r) {
		if h.Machine.Spent() >= end {
			c.zeros = append(c.zeros, r)
			return false
		}
	}
	for ; i < len(slots); i++ {
		if h.Machine.Spent() >= end {
			// Outside a cycle search, gray tells this object from a later one with its Ref.
			o.Flags |= gray
			c.resume, c.zeros = heap.Slot{Holder: r, Index: uint32(i)}, append(c.zeros, r)
			return false
		}
		h.Count(heap.ScannedSlots, 1)
		if target := slots[i]; target != 0 && (!c.weak || h.Weak.Counted(heap.Slot{Holder: r, Index: uint32(i)})) {
			slots[i] = 0
			h.Touch(h.Object(target), machine.Dependent)
			c.drop(target, o.Hints&object.Keystone != 0)
		}
	}
	return true
}

func (c *collector) Collect(depth collectors.Depth) {
	c.heap.Begin(heap.Cycles, depth >= collectors.Complete || !c.heap.Uses(object.Tardy))
	c.recall()
	c.releaseRetained()
	c.collectCycles(depth >= collectors.Complete)
}
