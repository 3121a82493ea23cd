// Package markcompact is the sliding mark-compact collector (the Lisp 2
// algorithm; Jones, Hosking and Moss, The Garbage Collection Handbook, ch. 3).
//
// Invariant: objects lie in the order of their birth, and all free memory is above them.
//
//  1. Mark all that the roots reach.
//  2. Walk the space, giving each marked object its new address.
//  3. Adjust every reference, and slide the objects down.
//
// Large and tardy objects lie in spaces that do not move; routine collections
// take the tardy ones as live. Immortals are never marked or moved. A
// keystone's members need no mark test.
package markcompact

import (
	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
)

// Definition describes the collector.
func Definition() *collectors.Definition {
	return &collectors.Definition{Name: "markcompact", About: "marks the live objects, and slides them together", New: create}
}

type collector struct {
	side   *heap.Annex // the large and tardy spaces
	heap   *heap.Heap
	main   *heap.Bump
	tracer *heap.Tracer
}

func create(env *collectors.Env) (collectors.Collector, error) {
	h := env.Heap
	h.AddMarkBits()
	main := heap.NewBump(h, "small")
	return &collector{heap.NewAnnex(h, h.LargeSize()), h, main, heap.NewTracer(h, heap.Marked)}, nil
}

func (c *collector) Allocate(r heap.Ref, overflow bool) bool {
	return c.side.Place(r, c.main, overflow)
}

func (c *collector) Hinted(r heap.Ref, gained object.Hints) { c.side.Hinted(r, gained) }

func (c *collector) Lane() heap.Lane { return c.side.Lane(c.main) }

func (c *collector) Room(bool) object.Bytes { return c.main.Available() }

func (c *collector) Collect(depth collectors.Depth) {
	c.side.Begin(c.tracer, depth >= collectors.Complete)
	c.side.Trace(c.tracer, c.main, heap.Mark)
	c.heap.Compact([]*heap.Bump{c.main}, c.main.Place)
	c.side.Sweep()
}
