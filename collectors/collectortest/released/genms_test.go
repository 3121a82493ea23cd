package main

import (
	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
)

var definition = &collectors.Definition{
	Name: "genms", About: "a copying nursery before a mark-sweep old space", New: create,
	Options: []collectors.Option{{
		Name: "share", Type: collectors.Number, Default: "0.2", Min: 0.001, Max: 0.9,
		Help: "the nursery's share of the heap", Try: []string{"0.05", "0.2", "0.4"},
	}},
}

type genms struct {
	heap           *heap.Heap
	nursery        *heap.Bump
	old            *heap.Blocks
	large          *heap.FreeList
	boundary       *heap.Boundary
	copier, marker *heap.Tracer
}

func create(env *collectors.Env) (collectors.Collector, error) {
	h := env.Heap
	c := &genms{
		heap:    h,
		nursery: heap.NewZone(h, "nursery", object.Bytes(env.Options.Number("share")*float64(h.Limit()))),
		old:     heap.NewBlocks(h, "old"),
		large:   heap.NewLarge(h, "large"),
		// The barrier remembers each slot by which generation 1 refers to generation 0.
		boundary: heap.NewBoundary(h, heap.NewSlotSet(h), 1),
		copier:   heap.NewTracer(h, heap.Stayed),
		marker:   heap.NewTracer(h, heap.Marked),
	}
	h.AddMarkBits()
	c.nursery.Claim()
	c.old.SetGeneration(1)
	c.large.SetGeneration(1)
	c.copier.Move = func(r, _ heap.Ref) {
		if c.old.Place(r) {
			h.PromotedBytes += h.Object(r).Size
		}
	}
	c.copier.Condemn(c.nursery, heap.Evacuate)
	return c, nil
}

// Allocate places an object, or returns false to ask for a collection.
func (c *genms) Allocate(r heap.Ref, overflow bool) bool {
	switch o := c.heap.Object(r); {
	case o.Size > c.old.Largest():
		return c.large.Place(r)
	case o.Hints&object.Tardy != 0: // it will live long, so it is born old
		return c.old.Place(r)
	}
	return c.nursery.Place(r) || overflow && c.old.Place(r)
}

// Room tells the runtime whether to collect ahead of a no-delay scope.
func (c *genms) Room(overflow bool) object.Bytes {
	if overflow {
		return c.nursery.Room() + c.heap.RoomIn(c.old, true)
	}
	return c.nursery.Room()
}

// Collect collects the nursery if that is enough, and otherwise everything.
func (c *genms) Collect(depth collectors.Depth) {
	if depth > collectors.Usual || !c.collectNursery() {
		c.collectAll()
	}
}

// collectNursery reports whether the old space took every survivor.
func (c *genms) collectNursery() bool {
	c.heap.Begin("young", false)
	c.boundary.Scan(c.copier, 0)
	c.copier.Roots()
	c.copier.Drain()
	return c.nursery.Evacuated(c.copier)
}

func (c *genms) collectAll() {
	c.heap.Begin("full", true)
	c.marker.CondemnAll()
	c.marker.AllRoots()
	c.marker.Drain()
	c.large.Sweep()
	c.old.Sweep()
	c.heap.FinishSweeping()
	// Young survivors move to the old space if they fit, or else slide down the nursery.
	c.heap.Compact([]*heap.Bump{c.nursery}, c.old.Place)
	c.boundary.Rebuild()
}
