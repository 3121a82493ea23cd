package lxr

import "github.com/gcsim-project/gcsim/heap"

// sparseShare is how full a block may be, and still be worth evacuating.
const sparseShare = 0.5

// startTrace takes the snapshot, and chooses the blocks to evacuate at its end.
func (c *collector) startTrace() {
	t := c.marker.Tracer
	c.lines.ChooseSparse(sparseShare, c.share("defrag"))
	c.side.Condemn(t, c.starved())
	t.Condemn(c.lines, heap.Mark)
	c.side.Roots(t)
	c.marker.Start(c.env.Now())
}

// remember notes a slot that refers into the evacuation set. The trace finds those of the snapshot, and increments the later ones.
func (c *collector) remember(s heap.Slot, target heap.Ref) {
	if c.lines.InSparse(target) {
		c.remembered.Remember(s)
	}
}

// finishTrace frees what the trace did not reach. What those objects referred to keeps its count.
func (c *collector) finishTrace() {
	c.heap.Stop(heap.Remark)
	c.marker.Remark()
	c.side.Sweep()
	c.lines.Sweep(true)
	c.evacuateSparse()
	c.triggers.traced()
	c.env.Sizing.Update(c.heap.Used())
}

// evacuateSparse empties the evacuation set, as far as there is room.
func (c *collector) evacuateSparse() {
	h, t := c.heap, c.evacuator
	slots, members := c.remembered.Take(), c.lines.CondemnSparse()
	if len(members) == 0 {
		return
	}
	for _, r := range members {
		h.Object(r).Flags |= young
	}
	t.Slots(slots, nil)
	c.side.Roots(t)
	t.Drain()
	for _, r := range members {
		h.Object(r).Flags &^= young // one that nothing reached is left to its decrements
	}
	c.lines.SweepYoung()
}

// collectFull drops all that is under way, and counts afresh as it traces the whole
// heap. It evacuates, as far as it can, the blocks that are filled to no more than a share.
func (c *collector) collectFull(sparse float64) {
	h, t := c.heap, c.recounter
	c.marker.Abandon()
	c.side.Begin(t, true)
	c.log.Take(func(_, _ heap.Ref) {})
	c.remembered.Take()
	c.decrements, c.youngLarge = c.decrements[:0], c.youngLarge[:0]
	h.Each(func(r heap.Ref) {
		h.Object(r).Flags &^= young
		c.counts.Forget(r)
	})
	c.lines.Headroom = 0
	c.lines.SpareSparse()
	c.lines.Condemn(sparse)
	c.side.Trace(t, c.lines, heap.Evacuate)
	c.counts.RaiseFromImmortals()
	c.rooted = c.counts.RaiseFromRoots(c.rooted[:0])
	c.side.Sweep()
	c.lines.Sweep(true)
	c.triggers.traced()
	c.startEpoch()
}
