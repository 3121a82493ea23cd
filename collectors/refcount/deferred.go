package refcount

import (
	"math"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

// mostLogged is the slots in a full log: 4 MiB of addresses and old values.
const mostLogged = 1 << 18

// deferred counts only in pauses. Between them roots have no barrier, and a slot costs one log
// entry however often it is written. New objects are born dead (Shahriyar et al., 2012): nothing
// counts or logs their slots until an increment reaches them, and a sweep takes those that none does.
type deferred struct {
	counter *collector
	heap    *heap.Heap
	log     *heap.FieldLog
	// promoter follows increments through the young objects.
	promoter *heap.Tracer
	// The young objects are in these blocks, and among these large objects.
	blocks *heap.YoungBlocks
	large  []heap.Ref
	// start is the Allocated at which this epoch began, and length how long it is.
	start, length object.Bytes
	// upToDate says that a pause has applied the log, and counts at once what clearing weak slots releases.
	upToDate bool
}

func newDeferred(c *collector) *deferred {
	h := c.heap
	d := &deferred{counter: c, heap: h, log: heap.NewFieldLog(h, young), promoter: heap.NewClearer(h, young), blocks: heap.NewYoungBlocks(c.small, young)}
	d.promoter.CondemnAll()
	d.promoter.Weak = heap.AsCounted
	d.promoter.Scanned = func(s heap.Slot, target heap.Ref) { c.raise(target, c.isKeystone(s.Holder)) }
	d.newEpoch()
	h.OnWrite(d)
	return d
}

func (d *deferred) newEpoch() {
	if d.start, d.length = d.heap.Allocated(), d.counter.env.Options.Size("epoch"); d.length == 0 {
		d.length = math.MaxInt64
	}
}

func (d *deferred) Allocate(r heap.Ref, overflow bool) bool {
	if !overflow && d.left() <= 0 || !d.counter.Allocate(r, overflow) {
		return false
	}
	o := d.heap.Object(r)
	o.Flags |= young
	if o.Space == d.counter.small.ID {
		d.blocks.Note(o)
	} else {
		d.large = append(d.large, r)
	}
	return true
}

func (d *deferred) Hinted(r heap.Ref, gained object.Hints) {
	if gained&object.Immortal != 0 {
		d.log.Mature(r)
	}
}

func (d *deferred) Room(overflow bool) object.Bytes {
	if overflow {
		return d.counter.Room(true)
	}
	return min(d.left(), d.counter.Room(false))
}

func (d *deferred) left() object.Bytes { return d.length - (d.heap.Allocated() - d.start) }

// Write implements heap.Barrier.
func (d *deferred) Write(s heap.Slot, old, _ heap.Ref) {
	d.heap.Count(heap.Barriers, 1)
	switch {
	case d.counter.weak && !d.heap.Weak.Counted(s):
	case !d.upToDate:
		if d.log.Record(s, old); d.log.Len() >= mostLogged {
			d.heap.RequestSafepoint()
		}
	case d.log.IsMature(s.Holder):
		d.counter.drop(old, d.counter.isKeystone(s.Holder))
	}
}

// Step empties a full log, in a pause that frees nothing.
func (d *deferred) Step() {
	if d.log.Len() >= mostLogged && d.counter.env.Pragmas&object.NoDelay == 0 {
		d.heap.Stop(heap.Counts)
		d.applyLog()
	}
}

// applyLog brings the counts up to date, roots aside. The decrements may come
// first, as releaseZeros looks at a count again before it frees the object.
func (d *deferred) applyLog() {
	h, c := d.heap, d.counter
	start := h.Machine.Spent()
	slots := d.log.Take(func(old, holder heap.Ref) { c.drop(old, c.isKeystone(holder)) })
	for _, s := range slots {
		if target := d.log.Read(s); !c.weak || h.Weak.Counted(s) {
			d.increment(target, c.isKeystone(s.Holder))
		}
	}
	h.Machine.Divide(start, len(slots))
	d.promoter.Drain()
}

func (d *deferred) increment(r heap.Ref, byKeystone bool) {
	if r != 0 {
		d.promoter.Shade(r)
		d.counter.raise(r, byKeystone)
	}
}

func (d *deferred) Collect(depth collectors.Depth) {
	h, c := d.heap, d.counter
	complete := depth >= collectors.Complete
	h.Begin(heap.Counts, complete)
	d.applyLog()
	roots := h.ScanRoots()
	for _, r := range roots {
		d.increment(r, false)
	}
	d.promoter.Drain()
	d.upToDate = true
	d.blocks.Sweep()
	d.large = heap.ReleaseYoung(h, d.large, young)
	c.releaseZeros(machine.Forever)
	// Cycles are sought only when counting alone leaves room for neither another epoch nor an eighth of the heap.
	if complete || c.Room(true) < min(d.length, h.Limit()/8) {
		h.Stop(heap.Cycles)
		if !complete && !h.Uses(object.Tardy) {
			h.Log.Widen()
		}
		c.releaseRetained()
		c.collectCycles(complete)
	}
	d.upToDate = false
	for _, r := range roots {
		if r != 0 {
			c.drop(r, false)
		}
	}
	d.newEpoch()
}
