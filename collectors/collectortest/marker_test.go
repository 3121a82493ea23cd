package collectortest_test

import (
	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
)

// incremental is a mark-sweep collector that scans a few objects at each step. Its
// options choose among the textbook barriers, and can leave out what each needs.
var incremental = &collectors.Definition{
	Name: "incremental",
	Options: []collectors.Option{
		{Name: "shade", Type: collectors.Choice, Default: "overwritten", Choices: []string{"overwritten", "stored", "nothing"}},
		{Name: "rescan", Type: collectors.Switch, Default: "false", Help: "scan the roots again at the end"},
		{Name: "black", Type: collectors.Switch, Default: "true", Help: "mark new objects"},
		{Name: "start", Type: collectors.Number, Default: "0.5", Help: "the share of the heap in use at which marking starts"},
		{Name: "roots", Type: collectors.Switch, Default: "true", Help: "let a full collection see what immortals hold"},
	},
	New: func(env *collectors.Env) (collectors.Collector, error) {
		c := &marker{Env: env, space: heap.NewFreeList(env.Heap, "only")}
		shade := env.Options.Choice("shade")
		env.Heap.OnWrite(heap.BarrierFunc(func(_ heap.Slot, old, value heap.Ref) {
			if c.marking && shade == "overwritten" {
				c.shade(old)
			} else if c.marking && shade == "stored" {
				c.shade(value)
			}
		}))
		return c, nil
	},
}

type marker struct {
	*collectors.Env
	space   *heap.FreeList
	grey    []heap.Ref
	marking bool
}

func (c *marker) Room(bool) object.Bytes { return c.Heap.Uncommitted() }

func (c *marker) Allocate(r heap.Ref, _ bool) bool {
	placed := c.space.Place(r)
	if placed && c.marking && c.Options.Switch("black") {
		c.Heap.Object(r).Flags |= heap.Marked
	}
	return placed
}

func (c *marker) shade(refs ...heap.Ref) {
	for _, r := range refs {
		if o := c.Heap.Object(r); o.Space == c.space.ID && o.Flags&heap.Marked == 0 {
			o.Flags |= heap.Marked
			c.grey = append(c.grey, r)
		}
	}
}

func (c *marker) scan(objects int) {
	for ; objects > 0 && len(c.grey) > 0; objects-- {
		r := c.grey[0]
		c.grey = c.grey[1:]
		c.shade(c.Heap.Slots(r)...)
	}
}

func (c *marker) Step() {
	h := c.Heap
	switch {
	case h.Uses(object.AllHints) || c.Restrained: // it leaves those to Collect
		c.abandon()
	case !c.marking && float64(h.Used()) > c.Options.Number("start")*float64(h.Limit()):
		c.marking = true
		c.shade(h.ScanRoots()...)
	case c.marking && len(c.grey) > 0:
		c.scan(64)
	case c.marking:
		if h.Begin(heap.Remark, true); c.Options.Switch("rescan") {
			c.shade(h.ScanRoots()...)
			c.scan(1 << 30)
		}
		c.marking = false
		c.space.Sweep()
	}
}

func (c *marker) abandon() {
	if c.marking {
		c.marking, c.grey = false, nil
		c.space.Each(func(r heap.Ref) { c.Heap.Object(r).Flags &^= heap.Marked })
	}
}

func (c *marker) Collect(collectors.Depth) {
	c.abandon()
	c.Heap.Begin(heap.Full, true)
	t := heap.NewTracer(c.Heap, heap.Marked)
	if t.CondemnAll(); c.Options.Switch("roots") {
		t.AllRoots()
	} else {
		t.Roots()
	}
	t.Drain()
	c.space.Sweep()
}
