// Package parallel is OpenJDK 17's Parallel collector, in a heap of fixed size:
// Parallel Scavenge for young objects, and parallel compaction for the whole heap.
//
// Invariant: every slot by which an old object refers to a young one is on a dirty card.
//
// When eden is full:
//
//  1. If the old generation is likely to have room, a scavenge copies what the cards and
//     roots reach, depth first: to a survivor space while it is under age and fits, or else to old.
//  2. The size policy then resizes the survivor spaces, at eden's expense, and moves the tenuring threshold.
//  3. If the scavenge was not tried, or ran out of old space, a full collection marks the heap.
//     It leaves a dense prefix of the old generation in place, and slides all other survivors down to it.
//
// Tardy objects are born old. Immortals are never traced. A keystone's members
// take its age and generation.
package parallel

import (
	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/collectors/hotspot"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
)

const cardSize = 512

type collector struct {
	env  *collectors.Env
	heap *heap.Heap

	policy   sizePolicy
	layout   youngLayout
	schedule schedule

	eden, from, to, old *heap.Bump
	// gaps holds the young generation's memory that no space has, so that old cannot take it.
	gaps *heap.Bump

	cards             *heap.Cards
	boundary          *heap.Boundary
	scavenger, marker *heap.Tracer
	// overflowed says that the scavenge under way has filled to-space, and ageing that no pinned object keeps it from using that.
	overflowed, ageing bool
}

func create(env *collectors.Env) (collectors.Collector, error) {
	h := env.Heap
	layout, policy, err := configure(env.Options, h.Limit())
	if err != nil {
		return nil, err
	}
	c := &collector{env: env, heap: h, policy: policy, layout: layout}
	c.eden = heap.NewZone(h, "nursery", layout.Young)
	c.from, c.to = heap.NewZone(h, "survivor", policy.maxSurvivor), heap.NewZone(h, "survivor", policy.maxSurvivor)
	c.gaps = heap.NewZone(h, "unused", 0)
	c.fitSpaces()
	hotspot.OwnIn(env).Claim(h)
	c.old = heap.NewBump(h, "old")
	c.old.SetGeneration(1)
	h.AddMarkBits()

	c.cards = heap.NewCards(h, cardSize)
	c.boundary = heap.NewBoundary(h, c.cards, 1)
	c.boundary.EveryStore = true
	c.scavenger, c.marker = heap.NewTracer(h, heap.Stayed), heap.NewTracer(h, heap.Marked)
	c.scavenger.Move, c.scavenger.Scanned = c.evacuate, c.boundary.Keep
	c.Retune()
	return c, nil
}

// Retune implements collectors.Retuner, since any request resets the threads to their option.
func (c *collector) Retune() {
	if m := &c.heap.Machine; !c.env.Options.Given("threads") {
		m.SetThreads(hotspot.Workers(m.Cores(), c.heap.Limit()))
	}
}

func (c *collector) Generations() int        { return 2 }
func (c *collector) CardBytes() object.Bytes { return c.cards.Bytes() }
func (c *collector) Lane() heap.Lane         { return heap.NewLane(c.eden, heap.MaxLimit) }

func (c *collector) Allocate(r heap.Ref, overflow bool) bool {
	o := c.heap.Object(r)
	if o.Hints&object.Tardy != 0 {
		return c.old.Place(r) || overflow && (c.eden.Place(r) || c.from.Place(r))
	}
	if c.eden.Place(r) {
		return true
	}
	// An object of half of eden is not worth a scavenge.
	large := 2*c.heap.Footprint(o) >= c.eden.Capacity()
	return (large || overflow || c.eden.Clogged()) && c.old.Place(r) || overflow && c.from.Place(r)
}

func (c *collector) Room(overflow bool) object.Bytes {
	if overflow {
		return c.eden.Room() + c.old.Available()
	}
	return c.eden.Room()
}

func (c *collector) Collect(depth collectors.Depth) {
	if requested := depth > collectors.Usual; requested || !c.scavenge() {
		c.compact(requested)
	}
}

func (c *collector) CollectThrough(heap.Generation) { c.Collect(collectors.Usual) }

// timed runs a collection, and tells the policy how long it took.
func (c *collector) timed(of *cost, requested bool, collect func()) {
	m := &c.heap.Machine
	start, spent := c.env.Now(), m.Spent()
	collect()
	of.record(start, object.Nanos((m.Elapsed(m.Spent()-spent)+m.Price(heap.Pauses))/1000), requested)
}

// scavenge collects the young generation, unless that is likely to fail, and reports whether it emptied eden.
func (c *collector) scavenge() (emptied bool) {
	if c.to.Filled() > 0 || !c.policy.mayScavenge(c.eden.Filled()+c.from.Filled(), c.old.Available()) {
		return false
	}
	before := c.old.Filled()
	c.timed(&c.policy.minor, false, func() {
		t := c.scavenger
		c.heap.Begin(heap.Young, false)
		c.overflowed = false
		t.Reset()
		spaces := []*heap.Bump{c.eden, c.from}
		if c.ageing = c.to.Top() == 0; !c.ageing {
			spaces = append(spaces, c.to)
		}
		for _, s := range spaces {
			t.Condemn(s, heap.Evacuate)
		}
		c.boundary.Scan(t, 0)
		t.Follow()
		t.Roots()
		t.Drain()
		emptied = true
		for _, s := range spaces {
			s.Evacuated(t)
			emptied = emptied && s.Filled() == 0
		}
	})
	if emptied {
		c.policy.scavenged(c.to.Filled(), c.old.Filled()-before, c.overflowed)
		c.swapSurvivors()
		c.resize()
	}
	return emptied
}

func (c *collector) evacuate(r, holder heap.Ref) {
	o, age := c.heap.Object(r), c.heap.Object(r).Age+1
	staysYoung := int(age) <= c.policy.threshold
	if k := c.heap.Object(holder); k.Hints&object.Keystone != 0 {
		staysYoung, age = k.Space == c.to.ID, k.Age
	}
	if staysYoung && c.ageing && o.Hints&object.Tardy == 0 {
		if c.to.Place(r) {
			o.Age = age
			return
		}
		c.overflowed = true
	}
	c.old.Place(r)
}

func (c *collector) swapSurvivors() {
	c.from, c.to = c.to, c.from
	c.layout.swap()
}

// resize follows the policy, if eden and to-space are empty.
func (c *collector) resize() {
	if c.eden.Top() == 0 && c.to.Top() == 0 {
		c.layout.resize(c.policy.survivor, c.from.Top())
		c.fitSpaces()
	}
}

// fitSpaces gives the young spaces the layout's sizes. All shrink before any grows, as the heap may have nothing to spare.
func (c *collector) fitSpaces() {
	y := &c.layout
	spaces := []*heap.Bump{c.eden, c.from, c.to, c.gaps}
	for _, s := range spaces {
		s.Resize(s.Top())
	}
	for i, size := range []object.Bytes{y.eden, y.from.size(), y.to.size(), y.gaps()} {
		spaces[i].Resize(size)
	}
}
