package relocating

import (
	"slices"

	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

// StartMarking follows the pause that starts a cycle. The program goes on in new pages, and the roots
// are read beside it, as stack watermarks allow. Only a complete cycle is sure to examine the tardy objects.
func (c *Heap) StartMarking(complete bool) {
	t := c.Marker.Tracer
	c.tardy.Condemn(t, complete)
	c.close(func(*Page) bool { return true })
	for _, p := range c.inUse {
		p.traced = true
		t.Condemn(p, heap.Mark)
	}
	c.Threads.Do(func() { c.tardy.Roots(t) })
	c.Marker.Start(c.Env.Now())
	// The runtime marks its own objects, and then cleans its weak tables and compiled code, which takes about as long.
	c.unvisited = 2 * c.ownObjects
}

// Mark marks for about so long, and reports whether anything is left.
func (c *Heap) Mark(budget machine.Picos) (more bool) {
	m := &c.heap.Machine
	end, own := m.Spent()+budget, min(c.unvisited, int64(budget/max(m.Price(heap.RuntimeObjects), 1))+1)
	m.Count(heap.RuntimeObjects, own)
	c.unvisited -= own
	c.Marker.Step(end - m.Spent())
	return c.Marking()
}

// Marking reports whether marking has work left.
func (c *Heap) Marking() bool { return c.unvisited > 0 || c.Marker.Pending() }

// AbandonMarking gives up any marking that is under way.
func (c *Heap) AbandonMarking() {
	c.Marker.Abandon()
	c.Marker.Reset()
	c.Marker.Atomic, c.unvisited = false, 0
	for _, p := range c.inUse {
		p.traced = false
	}
}

// EndMarking frees the pages in which nothing was marked, and returns their size and the others that could be
// evacuated. The dead objects in those count as freed too. No sweep is charged, as marking gave each page's live bytes.
func (c *Heap) EndMarking() (candidates []*Page, emptied object.Bytes) {
	t, before := c.Marker.Tracer, c.heap.Uncommitted()
	c.Threads.Do(func() {
		c.tardy.Sweep()
		c.heap.Count(heap.SweptCells, int64(len(c.inUse)))
	})
	c.close(func(p *Page) bool { return p.traced })
	for _, p := range c.inUse {
		if p.traced && !p.Evacuated(t) && p.Class != nil && (c.InPlace || !c.isPinned(p)) {
			candidates = append(candidates, p)
		}
		p.traced = false
	}
	c.release(t, func(p *Page) bool { return p.Used == 0 })
	t.Reset()
	c.Env.Sizing.Update(c.heap.Used())
	return candidates, c.heap.Uncommitted() - before
}

// Compact stops the program, marks the whole heap, and slides each class into as few pages as it can.
func (c *Heap) Compact() {
	h, t := c.heap, c.Marker.Tracer
	c.AbandonMarking()
	c.evacuation, c.References.Concurrent = evacuation{}, false
	c.close(func(*Page) bool { return true })
	c.tardy.Begin(t, true)
	h.Count(heap.RuntimeObjects, c.ownObjects)
	for _, p := range c.inUse {
		p.condemned = false
		t.Condemn(p, heap.Mark)
	}
	c.tardy.Roots(t)
	t.Drain()
	c.tardy.Sweep()
	zones := map[*Class][]*heap.Bump{}
	for _, p := range c.inUse {
		zones[p.Class] = append(zones[p.Class], p.Bump)
	}
	for _, large := range zones[nil] {
		large.Evacuated(t)
	}
	for _, k := range c.Classes {
		into := zones[k]
		h.Compact(slices.Clone(into), func(r heap.Ref) bool {
			for !into[0].Place(r) {
				into = into[1:]
			}
			return true
		})
	}
	t.Reset()
	c.Reclaim()
	c.References.Concurrent = true
}
