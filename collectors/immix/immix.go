// Package immix is the mark-region collector of Blackburn and McKinley (2008),
// which sticky marks (Demers et al., 1990) can make generational.
//
// Invariant: a line is free only if no live object touches it. With sticky
// marks, an object is old exactly if it is marked, and every slot by which an
// old object refers to a young one is remembered.
//
//  1. If the heap is fragmented, condemn the emptiest blocks.
//  2. Mark all that the roots reach, evacuating from those blocks while there is room.
//  3. Sweep the line marks: empty blocks are free, and the others' free lines are holes to allocate in.
//
// Tardy objects are kept apart, so that they pin no line, and are taken as live
// by routine collections. Immortals are never marked. A keystone's members need no mark test.
package immix

import (
	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

// Definition describes the collector.
func Definition() *collectors.Definition {
	return &collectors.Definition{
		Name: "immix", About: "marks lines within blocks, allocates into the holes, and evacuates sparse blocks", New: create,
		Options: []collectors.Option{
			{Name: "sticky", Type: collectors.Switch, Default: "false", Try: []string{"false", "true"},
				Help: "keep marks between collections, which makes it generational"},
			{Name: "headroom", Type: collectors.Number, Default: "0.025", Max: 0.5, Live: true, Try: []string{"0.01", "0.025", "0.1"},
				Help: "the share of the heap kept free for defragmentation"},
		},
	}
}

type collector struct {
	side   *heap.Annex // the large and tardy spaces
	env    *collectors.Env
	heap   *heap.Heap
	lines  *heap.Lines
	tracer *heap.Tracer
	// remembered holds old objects' slots that refer to young ones, with sticky marks.
	remembered *heap.SlotSet
	// roomAfterFull is what the last full collection left free.
	roomAfterFull   object.Bytes
	sticky, fullDue bool
}

func create(env *collectors.Env) (collectors.Collector, error) {
	h := env.Heap
	c := &collector{env: env, heap: h, lines: heap.NewLines(h, "blocks"), tracer: heap.NewTracer(h, heap.Marked), roomAfterFull: h.Limit()}
	c.side = heap.NewAnnex(h, c.lines.Largest())
	c.tracer.Move = c.lines.Evacuate
	c.sticky = env.Options.Switch("sticky")
	c.keepHeadroom()
	if c.sticky {
		c.lines.KeepMarks()
		c.remembered = heap.NewSlotSet(h)
		h.OnWrite(c)
	}
	return c, nil
}

func (c *collector) keepHeadroom() {
	c.lines.Headroom = object.Bytes(c.env.Options.Number("headroom") * float64(c.heap.Limit()))
}

func (c *collector) young(r heap.Ref) bool {
	o := c.heap.Object(r)
	return o.Space == c.lines.ID && o.Flags&heap.Marked == 0
}

// Write implements heap.Barrier.
func (c *collector) Write(s heap.Slot, _, value heap.Ref) {
	c.heap.Count(heap.Barriers, 1)
	if value != 0 && !c.readsYoung(s.Holder) && c.readsYoung(value) {
		c.remembered.Remember(s)
	}
}

// readsYoung is young for the barrier. An address does not tell an object's age here, so it has to read the mark.
func (c *collector) readsYoung(r heap.Ref) bool {
	c.heap.Touch(c.heap.Object(r), machine.Independent)
	return c.young(r)
}

func (c *collector) Allocate(r heap.Ref, overflow bool) bool {
	if overflow {
		c.lines.Headroom = 0
	}
	if !c.side.Wants(r) {
		return c.lines.Place(r)
	}
	leavesHeadroom := c.heap.Object(r).Size+c.lines.Headroom <= c.heap.Uncommitted()
	return (leavesHeadroom || overflow) && c.side.Place(r, c.lines, overflow)
}

func (c *collector) Hinted(r heap.Ref, gained object.Hints) { c.side.Hinted(r, gained) }

func (c *collector) Lane() heap.Lane { return c.side.Lane(c.lines) }

func (c *collector) Room(overflow bool) object.Bytes {
	if overflow {
		return c.heap.RoomIn(c.lines, true)
	}
	return max(c.heap.RoomIn(c.lines, false)-c.lines.Headroom, 0)
}

func (c *collector) Generations() int {
	if c.sticky {
		return 2
	}
	return 1
}

func (c *collector) Collect(depth collectors.Depth) {
	switch {
	case depth == collectors.Compact:
		// Each pass frees blocks for the next to copy into, and counts the lines afresh.
		for before := c.heap.Limit() + 1; c.lines.Committed < before; {
			before = c.lines.Committed
			c.collectFull(true, 0.9)
		}
	case depth == collectors.Usual && c.sticky && !c.fullDue:
		c.CollectThrough(0)
	case c.lines.Waste() > c.heap.Limit()/16:
		c.collectFull(depth > collectors.Usual, 0.5)
	default:
		c.collectFull(depth > collectors.Usual, 0)
	}
}

// collectFull evacuates, as far as it can, the blocks that are filled to no more than sparse.
func (c *collector) collectFull(complete bool, sparse float64) {
	c.side.Begin(c.tracer, complete)
	if c.sticky {
		c.remembered.Take()
		c.lines.Unmark()
	}
	fate := heap.Mark
	if c.lines.Headroom = 0; sparse > 0 && c.lines.Condemn(sparse) > 0 {
		fate = heap.Evacuate
	}
	c.side.Trace(c.tracer, c.lines, fate)
	c.side.Sweep()
	c.lines.Sweep(true)
	c.keepHeadroom()
	c.roomAfterFull, c.fullDue = c.Room(true), false
}

// CollectThrough is a young collection: it marks only what is not marked yet.
func (c *collector) CollectThrough(heap.Generation) {
	h, t := c.heap, c.tracer
	h.Begin(heap.Young, false)
	t.Reset()
	t.Condemn(c.lines, heap.Mark)
	var old []heap.Slot // chosen first, as tracing makes young holders look old
	for _, s := range c.remembered.Take() {
		if !c.young(s.Holder) {
			old = append(old, s)
		}
	}
	t.Slots(old, nil)
	t.Roots()
	t.Drain()
	c.lines.Sweep(false)
	c.keepHeadroom()
	c.fullDue = c.Room(true) < c.roomAfterFull/3
}
