package regional

import (
	"cmp"
	"slices"

	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

// marking is the state of the concurrent cycle, which finds the dead among the old objects.
type marking struct {
	marker *heap.Snapshot
	// snapshot holds the regions that were old when marking began. Objects in later ones count as live.
	snapshot []*heap.Region
	// marked is the size of the old generation when its garbage was last removed.
	marked object.Bytes
}

// worthEvacuating is the share of a region that may be live, as in G1.
const worthEvacuating = 0.85

func (c *collector) oldBytes() object.Bytes {
	return c.pool.Committed() - object.Bytes(len(c.eden.Regions)+len(c.survivors.Regions))*c.size
}

// markingIsDue reports whether old objects fill enough of the heap, and have grown enough to hold garbage.
func (c *collector) markingIsDue() bool {
	old, goal := c.oldBytes(), c.env.Sizing.Goal()
	return !c.marker.Active() && len(c.candidates) == 0 &&
		float64(old) >= c.env.Options.Number("occupancy")*float64(goal) && old > c.marked+(goal-c.marked)/8
}

// startMarking follows an evacuation that left nothing young, so the old regions are the whole snapshot.
func (c *collector) startMarking() {
	t := c.marker.Tracer
	t.Reset()
	c.snapshot, c.old.Closed = slices.Concat(c.old.Regions, c.humongous.Regions), true
	for _, g := range c.snapshot {
		t.Condemn(g, heap.Mark)
	}
	t.AllRoots()
	c.marker.Start(c.env.Now())
}

func (c *collector) abandonMarking() {
	c.marker.Abandon()
	c.snapshot = nil
}

// catchUp lets the marking thread use the time that has passed.
func (c *collector) catchUp() {
	if c.marker.Active() && c.env.Pragmas&(object.NoFinalization|object.Local) == 0 {
		c.marker.Run(c.env.Now(), 1, c.marker.Step)
	}
	c.marker.Idle(c.env.Now())
}

// resume ends a pause, during which the marking thread stood still. If memory
// is running out, marking first gets the time that the pause has left.
func (c *collector) resume(left machine.Picos) {
	if c.marker.Active() && c.heap.Uncommitted() < c.heap.Limit()/6 && !c.marker.Step(left) {
		c.remark()
	}
	c.marker.Idle(c.env.Now())
}

func (c *collector) Step() {
	c.catchUp()
	if c.marker.Active() && !c.marker.Pending() && !c.env.Restrained {
		c.remark()
	}
}

// remark ends marking, and frees the dead. Their slots must be gone before the
// next evacuation, so the background's scrubbing takes effect at once.
func (c *collector) remark() {
	h := c.heap
	c.marker.Remark()
	h.Machine.Background(1, func() {
		for _, g := range c.snapshot {
			g.Scrub()
			if g.Top() > 0 && g.Name == c.old.Name && float64(g.Used) < worthEvacuating*float64(c.size) {
				g.Refine()
				c.candidates = append(c.candidates, g)
			}
		}
	})
	c.snapshot = nil
	c.pool.ReleaseEmpty(&c.old)
	c.pool.ReleaseEmpty(&c.humongous)
	// The best gives the most memory for its time.
	slices.SortStableFunc(c.candidates, func(a, b *heap.Region) int {
		return cmp.Compare(float64(c.size-a.Used)/float64(c.oldTime(a)+1), float64(c.size-b.Used)/float64(c.oldTime(b)+1))
	})
	// The worst are left alone, as long as they waste little of the memory that is not live.
	for waste := (h.Limit() - h.Used()) / 10; len(c.candidates) > 0 && waste > c.size; c.candidates = c.candidates[1:] {
		waste -= c.size - c.candidates[0].Used
	}
	c.marked = c.oldBytes()
	for _, g := range c.candidates {
		c.marked -= c.size - g.Used
	}
	c.env.Sizing.Update(c.marked)
}
