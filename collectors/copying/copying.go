// Package copying is the semispace collector (Fenichel and Yochelson, 1969),
// with Cheney's scan (1970).
//
// Invariant: every byte in use has a byte of copy reserve, so a collection always has room.
//
//  1. Flip the semispaces.
//  2. Copy what the roots refer to, then scan the copies in order, copying what they refer to.
//     With order=depth the latest copy is scanned first, which keeps children near their parents.
//  3. What was not copied is free, at no cost.
//
// Large and tardy objects lie in spaces that do not move and need no reserve;
// routine collections take the tardy ones as live. Immortals are never copied.
package copying

import (
	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
)

// Definition describes the collector.
func Definition() *collectors.Definition {
	return &collectors.Definition{
		Name: "copying", About: "copies the live objects between two semispaces", New: create,
		Options: []collectors.Option{Order()},
	}
}

// Order is the option that chooses the order of copying, and so which objects end up side by side.
func Order() collectors.Option {
	orders := []string{"breadth", "depth"}
	return collectors.Option{Name: "order", Type: collectors.Choice, Default: "breadth", Choices: orders, Try: orders,
		Help: "copy breadth first, by Cheney's scan, or depth first, with a stack"}
}

type collector struct {
	side   *heap.Annex // the large and tardy spaces
	halves *heap.Semispaces
	tracer *heap.Tracer
}

func create(env *collectors.Env) (collectors.Collector, error) {
	h := env.Heap
	c := &collector{halves: heap.NewSemispaces(h, "semispace", 0), tracer: heap.NewTracer(h, heap.Marked)}
	c.side = heap.NewAnnex(h, h.LargeSize())
	c.tracer.Cheney = env.Options.Choice("order") == "breadth"
	c.tracer.Move = func(r, _ heap.Ref) { c.halves.Place(r) }
	return c, nil
}

func (c *collector) Allocate(r heap.Ref, overflow bool) bool {
	return c.side.Place(r, c.halves.Bump, overflow)
}

func (c *collector) Hinted(r heap.Ref, gained object.Hints) { c.side.Hinted(r, gained) }

func (c *collector) Lane() heap.Lane { return c.side.Lane(c.halves.Bump) }

func (c *collector) Room(bool) object.Bytes { return c.halves.Available() }

func (c *collector) Collect(depth collectors.Depth) {
	c.side.Begin(c.tracer, depth >= collectors.Complete)
	from := c.halves.Flip()
	c.tracer.Condemn(from, heap.Evacuate)
	c.side.Roots(c.tracer)
	c.tracer.Drain()
	from.Evacuated(c.tracer)
	c.side.Sweep()
}
