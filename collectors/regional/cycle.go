package regional

import (
	"cmp"
	"slices"

	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

// A cycle finds the dead among the old objects, and the regions worth evacuating, while the program runs.
type cycle struct {
	collector *collector
	phase     phase
	marker    *heap.Snapshot
	// snapshot holds the regions that were old when marking began. Objects in later ones count as live.
	snapshot []*heap.Region
	// incomplete are the regions whose remembered sets are being rebuilt, and unread those still to be read for that.
	incomplete, unread []*heap.Region
	card               int // the next to read, in the first of those
	// unvisited is how many of the runtime's own objects the phase has still to visit.
	unvisited int64
}

type phase uint8

const (
	idle phase = iota
	marking
	rebuilding
)

// cleanup is the pause that ends a cycle.
const cleanup heap.Kind = "cleanup"

// worthEvacuating is the share of a region that may be live: G1MixedGCLiveThresholdPercent.
const worthEvacuating = 0.85

// forget takes a region that is being freed out of the snapshot.
func (y *cycle) forget(g *heap.Region) {
	if i := slices.Index(y.snapshot, g); i >= 0 {
		y.snapshot = slices.Delete(y.snapshot, i, i+1)
		y.marker.Condemn(g, heap.Spare)
	}
}

// pending reports whether the current phase has concurrent work left.
func (y *cycle) pending() bool {
	return y.unvisited > 0 || y.phase == marking && y.marker.Pending() || len(y.unread) > 0
}

// start follows an evacuation, so all that is young is in the survivor regions, which serve as roots.
func (y *cycle) start() {
	c, h := y.collector, y.collector.heap
	y.marker.Reset()
	y.phase, y.unvisited, y.snapshot = marking, c.ownObjects, slices.Concat(c.old.Regions, c.humongous.Regions)
	for _, g := range y.snapshot {
		y.marker.Condemn(g, heap.Mark)
	}
	y.marker.AllRoots()
	y.marker.Start(c.env.Now())
	h.Machine.Background(1, func() {
		for _, g := range c.survivors.Regions {
			g.Each(func(r heap.Ref) {
				h.Count(heap.ScannedSlots, int64(len(h.Slots(r))))
				for _, target := range h.Slots(r) {
					y.marker.Shade(target)
				}
			})
		}
	})
}

// advance does about so much of the current phase's concurrent work.
func (y *cycle) advance(budget machine.Picos) {
	c, m := y.collector, &y.collector.heap.Machine
	end, own := m.Spent()+budget, min(y.unvisited, int64(budget/max(m.Price(heap.RuntimeObjects), 1))+1)
	m.Count(heap.RuntimeObjects, own)
	if y.unvisited -= own; y.phase == marking {
		y.marker.Step(end - m.Spent())
	}
	for len(y.unread) > 0 && m.Spent() < end {
		if c.pool.Cards.Rebuild(y.unread[0], y.card) {
			y.card++
		} else {
			y.unread, y.card = y.unread[1:], 0
		}
	}
}

// endPhase makes the pause that follows a phase's concurrent work, if that is done.
func (y *cycle) endPhase() {
	switch {
	case y.pending():
	case y.phase == marking:
		y.remark()
	case y.phase == rebuilding:
		y.cleanUp()
	}
}

// hurry gives the cycle some of the current pause.
func (y *cycle) hurry(left machine.Picos) {
	y.marker.Atomic = false
	y.advance(left)
	y.endPhase()
}

// remark ends marking, and frees the dead. Their slots must be gone before the
// next evacuation, so the background's scrubbing takes effect at once.
func (y *cycle) remark() {
	c, h := y.collector, y.collector.heap
	c.clock.stop(c.env)
	y.marker.Remark()
	c.wakeThreads()
	h.Machine.Background(1, func() {
		for _, g := range y.snapshot {
			g.Scrub()
		}
	})
	c.pool.ReleaseEmpty(&c.humongous)
	// The region being filled cannot be a candidate, so it makes way if it has been emptied.
	if n := len(c.old.Regions); n > 0 && c.old.Regions[n-1].Top() == 0 {
		c.old.Closed = true
	}
	c.pool.ReleaseEmpty(&c.old)
	for _, g := range y.snapshot {
		if g.Top() > 0 && !g.Tracked() && c.worthTracking(g) {
			g.Track()
			y.incomplete = append(y.incomplete, g)
		}
	}
	if y.phase, y.snapshot = rebuilding, nil; len(y.incomplete) > 0 {
		y.unvisited, y.unread = c.ownObjects, slices.Concat(c.old.Regions, c.humongous.Regions)
		h.Machine.Background(1, c.pool.Cards.RebuildImmortals)
	}
}

// worthTracking reports whether a region is sparse, or is one humongous object that could be reclaimed eagerly.
func (c *collector) worthTracking(g *heap.Region) (worth bool) {
	if g.Name == c.humongous.Name {
		g.Each(func(r heap.Ref) { worth = c.heap.Object(r).Slots() == 0 })
		return worth
	}
	filling := !c.old.Closed && g == c.old.Regions[len(c.old.Regions)-1]
	return !filling && float64(g.Used) < worthEvacuating*float64(c.size)
}

// cleanUp ranks the candidates by the memory that each gives for its time.
func (y *cycle) cleanUp() {
	c := y.collector
	if c.clock.stop(c.env) {
		c.heap.Stop(cleanup)
	}
	c.candidates = slices.DeleteFunc(y.incomplete, func(g *heap.Region) bool { return g.Name != c.old.Name })
	y.phase, y.incomplete = idle, nil
	efficiency := func(g *heap.Region) float64 { return float64(c.size-g.Used) / float64(c.regionTime(g)+1) }
	slices.SortStableFunc(c.candidates, func(a, b *heap.Region) int { return cmp.Compare(efficiency(b), efficiency(a)) })
	c.cleanedUp()
}

// prune drops the worst candidates, as long as they waste no more than so much, and leaves some at least.
func (c *collector) prune(waste object.Bytes, least int) {
	for n := len(c.candidates); n > least; n-- {
		worst := c.candidates[n-1]
		if waste -= c.size - worst.Used; waste < 0 {
			return
		}
		worst.Untrack()
		c.candidates = c.candidates[:n-1]
	}
}

// reachableBytes returns what the old regions will take once the candidates are evacuated.
func (c *collector) reachableBytes() object.Bytes {
	bytes := c.oldBytes()
	for _, g := range c.candidates {
		bytes -= c.size - g.Used
	}
	return bytes
}

func (y *cycle) abandon() {
	y.marker.Abandon()
	y.marker.Atomic = false
	*y = cycle{collector: y.collector, marker: y.marker}
}
