// Package marksweep is the mark-sweep collector (McCarthy, 1960), with size
// classes and lazy sweeping (Hughes, 1982), or with a first-fit free list.
//
// Invariant: an object never moves, and no mark is set outside a collection
// except in blocks that await sweeping.
//
//  1. Finish the last sweep.
//  2. Mark all that the roots reach.
//  3. Sweep: large objects at once, blocks as allocation needs them.
//
// Tardy objects are kept apart, and taken as live by routine collections.
// Immortals are never marked or swept. A keystone's members need no mark test.
package marksweep

import (
	"errors"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
)

// Definition describes the collector.
func Definition() *collectors.Definition {
	return &collectors.Definition{
		Name: "marksweep", About: "marks the live objects, and sweeps the rest where they lie", New: create,
		Options: []collectors.Option{
			{Name: "allocator", Type: collectors.Choice, Default: "classes", Choices: []string{"classes", "first-fit"},
				Help: "blocks of size classes, or one first-fit free list with coalescing", Try: []string{"classes", "first-fit"}},
			{Name: "sweep", Type: collectors.Choice, Choices: []string{"lazy", "eager"},
				Help: "sweep as allocation needs it, or within the pause (default: lazy; first-fit is always eager)"},
		},
	}
}

type sweptSpace interface {
	heap.Space
	Sweep()
}

type collector struct {
	side   *heap.Annex // the large and tardy spaces
	heap   *heap.Heap
	main   sweptSpace
	tracer *heap.Tracer
	eager  bool
}

func create(env *collectors.Env) (collectors.Collector, error) {
	h, sweep := env.Heap, env.Options.Choice("sweep")
	c := &collector{heap: h, tracer: heap.NewTracer(h, heap.Marked), eager: sweep == "eager"}
	if env.Options.Choice("allocator") == "first-fit" {
		if sweep == "lazy" {
			return nil, errors.New("allocator=first-fit cannot sweep lazily: it coalesces the whole list in one pass")
		}
		c.main, c.side = heap.NewFreeList(h, "small"), heap.NewAnnex(h, h.LargeSize())
	} else {
		blocks := heap.NewBlocks(h, "small")
		c.main, c.side = blocks, heap.NewAnnex(h, blocks.Largest())
	}
	h.AddMarkBits()
	return c, nil
}

func (c *collector) Allocate(r heap.Ref, overflow bool) bool {
	return c.side.Place(r, c.main, overflow)
}

func (c *collector) Hinted(r heap.Ref, gained object.Hints) { c.side.Hinted(r, gained) }

func (c *collector) Lane() heap.Lane { return c.side.Lane(c.main) }

func (c *collector) Room(overflow bool) object.Bytes { return c.heap.RoomIn(c.main, overflow) }

func (c *collector) Collect(depth collectors.Depth) {
	c.side.Begin(c.tracer, depth >= collectors.Complete)
	c.side.Trace(c.tracer, c.main, heap.Mark)
	c.side.Sweep()
	c.main.Sweep()
	if c.eager {
		c.heap.FinishSweeping()
	}
}
