// Package regional is the garbage-first collector (Detlefs et al., 2004), under two
// policies: regional's, which keeps to a pause target, and that of OpenJDK 17's G1.
//
// Invariant: every card on which an old object refers into a young region, or into a
// candidate for evacuation, is in that region's remembered set or awaits refinement.
// So the young regions can be evacuated alone, or with any of the candidates.
//
//  1. Young: evacuate eden and the survivor regions. A region that cannot be emptied becomes old where it lies.
//  2. When old regions fill the heap, a young collection starts concurrent marking.
//  3. Remark: free the dead old objects. Empty regions are free at once, and sparse ones become candidates.
//  4. Rebuild the candidates' remembered sets, concurrently. Cleanup: rank the candidates.
//  5. Mixed: each young collection also evacuates the best candidates that are left.
//  6. If a collection leaves no room to allocate, compact the whole heap.
//
// A humongous object has a run of regions to itself, and never moves. One without
// slots is freed by the first young collection that finds no reference to it. Tardy objects
// are born old. Immortals are never traced. A keystone's members are promoted with it.
package regional

import (
	"fmt"
	"math"
	"slices"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

// A policy decides when to collect, and which regions. It reads the collector, and changes nothing but its candidates.
type policy interface {
	collectors.Retuner
	// edenRoom returns how many more regions eden may take. Below 0, a collection is due before the last is full.
	edenRoom() int
	// patience returns how many stores into old objects that answer is sure to outlast.
	patience() int
	// admitsOld reports whether a new object may have old regions for so many bytes without a collection first.
	admitsOld(bytes object.Bytes) bool
	// plan says what the next evacuation does.
	plan() plan
	// evacuated hears how that went, and reports whether to start marking.
	evacuated(*evacuation) (mark bool)
	// overtime returns how long the pause that has just evacuated may go on marking.
	overtime(*evacuation) machine.Picos
	// cleanedUp hears that a cycle is over, and drops the candidates that are not worth evacuating.
	cleanedUp()
	// compacted hears of a full collection.
	compacted()
	// regionTime predicts what a candidate adds to a pause.
	regionTime(*heap.Region) machine.Picos
}

const maxRegions = 1 << 15

type collector struct {
	policy
	env                  *collectors.Env
	heap                 *heap.Heap
	pool                 *heap.Regions
	size                 object.Bytes
	eden, survivors, old heap.Role
	humongous            heap.Role
	// candidates are the old regions worth evacuating, best first.
	candidates []*heap.Region
	// thinned are the regions of eden in which a local collection made room.
	thinned []*heap.Region
	// gapAt is the old region in which placeAmongPins looks first.
	gapAt int
	// collectedAt is the heap's Allocated at the last collection. The allocation that asked for one is not refused again.
	collectedAt object.Bytes
	// stepAt is the Allocated at which allocation next requests a safepoint.
	stepAt object.Bytes
	// overdue says that eden takes no more, although its last region has room.
	overdue bool
	// ownObjects is how many objects the runtime has beside the program's. They lengthen each cycle.
	ownObjects int64

	evacuator  *heap.Tracer
	evacuation evacuation
	cycle      cycle
	clock      clock
}

// newCollector makes a collector that still needs its policy.
func newCollector(env *collectors.Env, size object.Bytes) (*collector, error) {
	h := env.Heap
	if size > h.Limit() {
		return nil, fmt.Errorf("%w: a region of %s does not fit in %s", collectors.ErrHeapTooSmall, size, h.Limit())
	}
	if h.Limit()/size > maxRegions {
		return nil, fmt.Errorf("regions of %s are too small: a heap may have at most %d", size, maxRegions)
	}
	c := &collector{
		env: env, heap: h, pool: heap.NewRegions(h, size), size: size, collectedAt: -1, stepAt: math.MaxInt64,
		eden: heap.Role{Name: "eden"}, survivors: heap.Role{Name: "survivor"}, old: heap.Role{Name: "old", Generation: 1},
		humongous: heap.Role{Name: "humongous", Generation: 1}, evacuator: heap.NewTracer(h, heap.Stayed),
	}
	c.cycle = cycle{collector: c, marker: heap.NewSnapshot(h)}
	c.evacuator.Move, c.evacuator.Scanned = c.move, c.pool.Cards.Keep
	return c, nil
}

// leastRegion returns the smallest size that leaves a heap well within maxRegions.
func leastRegion(h *heap.Heap) object.Bytes {
	return heap.Scaled(h.Limit(), maxRegions/2, min(h.BlockSize(), 256), heap.MaxLimit)
}

// noteTarget tells the user if the option leaves a pause less time for its work than stopping takes.
func (c *collector) noteTarget() {
	if target, least := c.env.Options.Time("pause"), c.fixedTime(); c.target() < 2*least {
		c.env.Note("pause", "The pause target of %s cannot be met: stopping the program alone takes %s.", target, object.Nanos(least/1000))
	}
}

// steps returns how many times a pause hands work to other threads. One of G1's does so to prepare, to merge
// cards, to copy, to clear weak references, and four times to tidy up; a remark or a full one about as often.
// Stopping and restarting the program and the concurrent threads takes four more.
func (c *collector) steps() int64 {
	if c.heap.Machine.Threads() > 1 {
		return 12
	}
	return 0
}

func (c *collector) wakeThreads() {
	m := &c.heap.Machine
	defer m.Divide(m.Spent(), 1)
	m.Count(heap.HandOffs, max(c.steps()-1, 0)) // the heap counts the one that every pause has
}

// fixedTime returns what a pause takes when it finds nothing to do.
func (c *collector) fixedTime() machine.Picos {
	return c.heap.Machine.Price(heap.Pauses) + machine.Picos(c.steps())*c.heap.Machine.Price(heap.HandOffs)
}

func (c *collector) target() machine.Picos { return machine.Picos(c.env.Options.Time("pause")) * 1000 }

func (c *collector) youngRegions() int { return len(c.eden.Regions) + len(c.survivors.Regions) }

// oldBytes returns the size of the old and the humongous regions.
func (c *collector) oldBytes() object.Bytes {
	return c.pool.Committed() - object.Bytes(c.youngRegions())*c.size
}

// Paces implements collectors.Pacer.
func (c *collector) Paces()           {}
func (c *collector) Generations() int { return 2 }

func (c *collector) Allocate(r heap.Ref, overflow bool) bool {
	h := c.heap
	if h.Allocated() >= c.stepAt {
		h.RequestSafepoint()
	}
	o, urgent := h.Object(r), overflow || h.Allocated() == c.collectedAt
	switch bytes := h.Footprint(o); {
	case bytes > c.size/2:
		h.RequestSafepoint()
		return (urgent || c.admitsOld(bytes)) && c.pool.PlaceHumongous(r, &c.humongous)
	case o.Hints&object.Tardy != 0:
		return c.placeOld(r, false) || (urgent || c.admitsOld(c.size)) && (c.placeOld(r, true) || c.placeAmongPins(r))
	case (urgent || !c.overdue) && c.eden.Fill(r):
		return true
	}
	for ; len(c.thinned) > 0; c.thinned = c.thinned[1:] {
		if c.thinned[0].Place(r) {
			return true
		}
	}
	h.RequestSafepoint()
	if h.Uncommitted() < c.size && c.placeAmongPins(r) {
		return true
	}
	if overflow {
		return c.pool.Place(r, &c.eden) || c.survivors.Fill(r) || c.placeOld(r, false)
	}
	return (urgent || c.edenRoom() > 0) && c.pool.Place(r, &c.eden)
}

// placeOld places an object in the old region that is being filled or, if it may grow, in a new one.
func (c *collector) placeOld(r heap.Ref, grow bool) bool {
	placed := c.old.Fill(r) || grow && c.pool.Place(r, &c.old)
	if placed {
		c.joinedOld(r)
	}
	return placed
}

// joinedOld follows an object into an old region. That may be in the snapshot, and what joins it later counts as live.
func (c *collector) joinedOld(r heap.Ref) {
	if marker := c.cycle.marker; marker.Active() && marker.Condemned(r) {
		c.heap.Object(r).Flags |= heap.Marked
	}
}

// placeAmongPins uses the gaps below the pinned objects of old regions, since a few of those could otherwise take the whole heap.
func (c *collector) placeAmongPins(r heap.Ref) bool {
	for range c.old.Regions {
		c.gapAt %= len(c.old.Regions)
		if g := c.old.Regions[c.gapAt]; g.Filled() < g.Top() && g.Place(r) {
			c.joinedOld(r)
			return true
		}
		c.gapAt++
	}
	return false
}

// Reclaim implements collectors.Reclaimer.
func (c *collector) Reclaim() {
	c.pool.ReleaseEmpty(&c.eden)
	c.pool.ReleaseEmpty(&c.survivors)
	if c.cycle.phase == idle { // or a region that the cycle has listed might be given another role
		c.candidates = slices.DeleteFunc(c.candidates, func(g *heap.Region) bool { return g.Top() == 0 })
		c.pool.ReleaseEmpty(&c.old)
		c.pool.ReleaseEmpty(&c.humongous)
	}
	c.thinned = slices.DeleteFunc(slices.Clone(c.eden.Regions), func(g *heap.Region) bool { return g.Room() < c.size/8 })
}

func (c *collector) Lane() heap.Lane {
	n := len(c.eden.Regions)
	if n == 0 || c.eden.Closed || c.overdue {
		return heap.Lane{}
	}
	// An object below this size is not humongous, whatever its header and padding.
	l := heap.NewLane(c.eden.Regions[n-1], c.size/2-c.heap.Footprint(&heap.Object{Size: 8}))
	l.Until, l.Stores = c.stepAt, c.pool.Cards.Poll-1
	return l
}

func (c *collector) Room(overflow bool) object.Bytes {
	room := c.heap.Uncommitted()
	if !overflow {
		room = min(object.Bytes(max(c.edenRoom(), 0)), room/c.size) * c.size
	}
	if n := len(c.eden.Regions); n > 0 {
		room += c.eden.Regions[n-1].Room()
	}
	return room
}

func (c *collector) Collect(depth collectors.Depth) {
	if depth > collectors.Usual {
		c.compact()
	} else {
		c.evacuate()
	}
}

// CollectThrough is the next young collection, which may be a mixed one.
func (c *collector) CollectThrough(heap.Generation) { c.evacuate() }

// compact is the last resort: it marks the whole heap, and slides it into as few regions as it can.
func (c *collector) compact() {
	h, t := c.heap, c.cycle.marker.Tracer
	c.cycle.abandon()
	c.clock.stop(c.env)
	h.Begin(heap.Full, true)
	h.Machine.CountSerial(heap.RuntimeObjects, c.ownObjects)
	c.wakeThreads()
	t.Reset()
	t.CondemnAll()
	t.AllRoots()
	t.Drain()
	for _, g := range c.humongous.Regions {
		g.Evacuated(t)
	}
	c.pool.ReleaseEmpty(&c.humongous)
	c.old.Adopt(slices.Concat(c.survivors.Regions, c.eden.Regions)...)
	c.eden.Regions, c.survivors.Regions, c.thinned, c.candidates = nil, nil, nil, nil
	c.pool.Compact(&c.old)
	c.collectedAt, c.overdue = h.Allocated(), false
	c.compacted()
}
