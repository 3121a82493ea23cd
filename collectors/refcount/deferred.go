package refcount

import (
	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

// deferred counts only in pauses. Between them roots have no barrier, and a
// slot costs one log entry however often it is written.
type deferred struct {
	counter *collector
	heap    *heap.Heap
	log     *heap.SlotSet
	olds    []heap.Ref // what each logged slot held at first
	born    []heap.Ref // since the last Flush
	// start is the Allocated at which this epoch began, and length how long it is.
	start, length object.Bytes
}

func newDeferred(c *collector) *deferred {
	d := &deferred{counter: c, heap: c.heap, log: heap.NewSlotSet(c.heap)}
	d.newEpoch()
	c.heap.OnWrite(d)
	return d
}

func (d *deferred) newEpoch() {
	if d.start, d.length = d.heap.Allocated(), d.counter.env.Options.Size("epoch"); d.length == 0 {
		d.length = d.heap.Limit() / 8
	}
}

func (d *deferred) Allocate(r heap.Ref, overflow bool) bool {
	if !overflow && d.left() <= 0 || !d.counter.Allocate(r, overflow) {
		return false
	}
	d.born = heap.Push(d.heap, d.born, r)
	return true
}

func (d *deferred) Room(overflow bool) object.Bytes {
	if overflow {
		return d.counter.Room(true)
	}
	return min(d.left(), d.counter.Room(false))
}

func (d *deferred) left() object.Bytes { return d.start + d.length - d.heap.Allocated() }

// Write implements heap.Barrier.
func (d *deferred) Write(s heap.Slot, old, _ heap.Ref) {
	d.heap.Count(heap.Barriers, 1)
	if d.log.Add(s) {
		d.heap.Count(heap.RememberedStores, 1)
		d.olds = heap.Push(d.heap, d.olds, old)
	}
}

// Flush brings the counts up to date, roots aside. It frees nothing.
func (d *deferred) Flush() {
	h, c, slots := d.heap, d.counter, d.log.Take()
	h.Count(heap.ScannedSlots, int64(len(slots)))
	for _, s := range slots {
		if value := h.Load(s); value != 0 {
			c.raise(value, c.isKeystone(s.Holder))
		}
	}
	for i, old := range d.olds {
		if old != 0 {
			c.drop(old, c.isKeystone(slots[i].Holder))
		}
	}
	// A new object may have been dropped by a root, unseen.
	for _, r := range d.born {
		o := h.Object(r)
		h.Touch(o, machine.Independent)
		if c.unreferenced(r, o) {
			c.zeroed(r, o)
		} else {
			c.suspect(r, o)
		}
	}
	d.olds, d.born = d.olds[:0], d.born[:0]
}

func (d *deferred) Collect(depth collectors.Depth) {
	h, c := d.heap, d.counter
	complete := depth >= collectors.Complete
	h.Begin(heap.Counts, complete)
	d.Flush()
	roots := h.ScanRoots()
	for _, r := range roots {
		if r != 0 {
			c.raise(r, false)
		}
	}
	c.releaseZeros(machine.Forever)
	// Cycles are sought only when counting alone leaves too little for another epoch.
	if complete || c.Room(true) < d.length {
		h.Stop(heap.Cycles)
		if !complete && !h.Uses(object.Tardy) {
			h.Log.Widen()
		}
		c.collectCycles(complete)
	}
	for _, r := range roots {
		if r != 0 {
			c.drop(r, false)
		}
	}
	d.newEpoch()
}
