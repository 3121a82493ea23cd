package lxr

import (
	"slices"

	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

// CollectThrough is the routine pause.
func (c *collector) CollectThrough(heap.Generation) {
	h := c.heap
	c.catchUp()
	h.Begin(heap.Young, false)
	c.finishDecrements()
	c.lines.Headroom = 0
	c.applyIncrements()
	c.lines.SweepYoung()
	c.youngLarge = heap.ReleaseYoung(h, c.youngLarge, young)
	if !c.env.Options.Switch("lazy") || c.starved() {
		c.finishDecrements()
	}
	switch {
	case c.marker.Active() && (!c.marker.Pending() || c.starved()):
		c.finishTrace()
	case !c.marker.Active() && (c.triggers.traceDue || c.starved()):
		c.startTrace()
	}
	c.startEpoch()
}

// applyIncrements counts the references that are new since the last pause, and queues a decrement for each that is gone.
func (c *collector) applyIncrements() {
	h, t := c.heap, c.promoter
	// These are sifted first, as a Ref that the runtime freed may name a young object that is about to be promoted.
	c.decrements = append(c.decrements, slices.DeleteFunc(c.rooted, func(r heap.Ref) bool { return !c.log.IsMature(r) })...)
	slots := c.log.Take(func(old, _ heap.Ref) { c.decrements = append(c.decrements, old) })
	c.triggers.unsettled = true

	traced := h.Log.Traced
	c.rooted = c.rooted[:0]
	c.lines.CondemnYoung()
	t.Slots(slots, c.increment)
	t.Roots()
	t.Drain()
	c.rooted = c.counts.RaiseFromRoots(c.rooted)
	survived := h.Log.Traced - traced
	h.Log.Promoted += survived
	c.triggers.observeSurvival(survived, c.youngBytes())
	c.triggers.epochStart = h.Allocated()
}

// increment counts a reference, once its target is where it will stay.
func (c *collector) increment(s heap.Slot, target heap.Ref) {
	c.counts.Raise(target)
	c.remember(s, target)
}

// holdForAnEpoch counts a reference from the queue of finalizers, which the next pause takes away as it does the roots'.
func (c *collector) holdForAnEpoch(r heap.Ref) {
	c.counts.Raise(r)
	c.rooted = append(c.rooted, r)
}

// decrement takes a reference from an object. If that was its last, it frees the object and queues what that referred to.
func (c *collector) decrement(r heap.Ref) {
	if !c.counts.Lower(r) {
		return
	}
	for _, target := range c.counts.ScanDead(r) {
		if target == 0 {
			continue
		}
		c.decrements = append(c.decrements, target)
		if c.marker.Active() {
			c.marker.Shade(target) // the snapshot may have no other path to it
		}
	}
	c.heap.Release(r)
}

// finishDecrements applies, within a pause, those that are left.
func (c *collector) finishDecrements() {
	heap.Share(c.heap, &c.decrements, c.decrement)
	c.settle()
}

// settle follows an epoch's last decrement: it finds the lines that are now free, and sees what counting has left.
func (c *collector) settle() {
	if c.triggers.unsettled {
		c.lines.Tidy(nil)
		c.triggers.observeMature(c.heap.Limit()-c.Room(true)-c.youngBytes(), c.share("wastage"))
	}
}

// tick is how far the other thread may lag behind the simulated time.
const tick = 5 * object.Microsecond

func (c *collector) busy() bool {
	return c.triggers.unsettled || c.marker.Active() && c.marker.Pending()
}

// Step lets the other thread work.
func (c *collector) Step() {
	if c.busy() && (c.heap.Allocated() >= c.stepAt || c.env.Now() >= c.stepTime) {
		c.catchUp()
	}
}

// catchUp does what the other thread has had time for. Decrements come first, as they give memory back soonest.
func (c *collector) catchUp() {
	h, now := c.heap, c.env.Now()
	c.stepAt, c.stepTime = h.Allocated()+h.BlockSize(), now+tick
	mayFree := c.env.Pragmas&(object.NoFinalization|object.Local) == 0
	c.marker.Run(max(now, c.resumed), 1, func(budget machine.Picos) (more bool) {
		if !mayFree || !c.triggers.unsettled {
			return c.marker.Active() && c.marker.Step(budget)
		}
		for end := h.Machine.Spent() + budget; len(c.decrements) > 0 && h.Machine.Spent() < end; {
			last := len(c.decrements) - 1
			r := c.decrements[last]
			c.decrements = c.decrements[:last]
			c.decrement(r)
		}
		if len(c.decrements) == 0 {
			c.settle()
		}
		return true
	})
}
