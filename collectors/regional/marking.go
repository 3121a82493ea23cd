package regional

import (
	"cmp"
	"slices"

	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
)

// marking is the state of the concurrent cycle, which finds the dead among the old objects.
type marking struct {
	marker *heap.Snapshot
	// snapshot holds the regions that were old when marking began. Objects in later ones count as live.
	snapshot []*region
	// marked is the size of the old generation when its garbage was last removed.
	marked object.Bytes
}

// worthEvacuating is the share of a region that may be live, as in G1.
const worthEvacuating = 0.85

func (c *collector) oldBytes() object.Bytes {
	return object.Bytes(len(c.old.regions))*c.size + c.humongous.Used
}

// markingIsDue reports whether old objects fill enough of the heap, and have grown enough to hold garbage.
func (c *collector) markingIsDue() bool {
	old, goal := c.oldBytes(), c.env.Sizing.Goal()
	return !c.marker.Active && len(c.candidates) == 0 &&
		float64(old) >= c.env.Options.Number("occupancy")*float64(goal) && old > c.marked+(goal-c.marked)/8
}

// startMarking follows an evacuation that left nothing young, so the old regions are the whole snapshot.
func (c *collector) startMarking() {
	t := c.marker.Tracer
	t.Reset()
	c.snapshot, c.old.closed = slices.Clone(c.old.regions), true
	for _, g := range c.snapshot {
		t.Condemn(g, heap.Mark)
	}
	t.Condemn(c.humongous, heap.Mark)
	t.AllRoots()
	c.marker.Active = true
	c.marker.Idle(c.env.Now())
}

func (c *collector) abandonMarking() {
	c.marker.Abandon()
	c.snapshot = nil
}

func (c *collector) Step() {
	now := c.env.Now()
	switch {
	case !c.marker.Active:
	case c.env.Pragmas&(object.NoFinalization|object.Local) != 0:
		c.marker.Idle(now)
	case !c.marker.Run(now, 1, c.marker.Step) && !c.env.Restrained:
		c.remark()
	}
}

// remark ends marking, and frees the dead. Their slots must be gone before the
// next evacuation, so the background's scrubbing takes effect at once.
func (c *collector) remark() {
	h := c.heap
	h.Stop("remark")
	c.marker.Drain()
	c.marker.Active = false
	h.Collections++
	h.FullCollections++
	c.humongous.Sweep()
	h.Background(func() {
		for _, g := range c.snapshot {
			if g.Scrub(); g.Top() > 0 && float64(g.Used) < worthEvacuating*float64(c.size) {
				c.tidy(g)
				c.candidates = append(c.candidates, g)
			}
		}
	})
	c.snapshot = nil
	c.releaseEmpty(&c.old)
	// The best gives the most memory for its time.
	slices.SortStableFunc(c.candidates, func(a, b *region) int {
		return cmp.Compare(float64(c.size-a.Used)/float64(c.oldTime(a)+1), float64(c.size-b.Used)/float64(c.oldTime(b)+1))
	})
	c.marked = c.oldBytes()
	for _, g := range c.candidates {
		c.marked -= c.size - g.Used
	}
	c.env.Sizing.Update(c.marked)
}
