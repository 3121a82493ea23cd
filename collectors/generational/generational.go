// Package generational is the generational collector (Lieberman and Hewitt,
// 1983), with Ungar's survivor spaces and ages (1984).
//
// Invariant: every slot by which a generation refers to a younger one is on a
// dirty card, or in the remembered set.
//
// A young collection of generations 0 to n:
//
//  1. Evacuates what the remembered slots and the roots reach: to a survivor
//     space while it is under age and fits (if n is 0), or else to generation n+1.
//  2. If that overflows, leaves the rest in place, and starts again one generation higher.
//
// A full collection traces everything, collects the old space by its own
// method, and moves the young survivors into it as far as they fit.
//
// A flexible nursery (Appel, 1989) shrinks as the old generation grows, until a full collection is due.
//
// Tardy objects are born old. Immortals are never traced. A keystone's members
// take its age and generation.
package generational

import (
	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/collectors/hotspot"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
)

type collector struct {
	settings
	env  *collectors.Env
	heap *heap.Heap

	eden, from, to *heap.Bump
	middles        []*heap.Bump // generations 1 and up
	tenured        oldSpace
	large          *heap.FreeList
	// Objects above largeSize are born old, and those above smallSize take whole pages there.
	largeSize, smallSize object.Bytes
	// trigger is how full eden may get before a collection is due.
	trigger object.Bytes
	// nurseryAfterFull is the room that a flexible nursery could have had after the last full collection.
	nurseryAfterFull object.Bytes

	cardTable *heap.Cards
	boundary  *heap.Boundary
	evacuator *heap.Tracer
	marker    *heap.Tracer

	threshold  int // the age from which survivors are promoted
	ages       ageTable
	promotions hotspot.PaddedAverage
	through    heap.Generation // the oldest generation being evacuated
	ageing     bool
	// tight says that a full collection left no room for a young one, so allocation may spill.
	tight bool
	// oldFilled says that the full collection under way has moved on from the old generation.
	oldFilled bool
	// deadWood is how much more garbage it may leave at the bottom of the old generation.
	deadWood object.Bytes
	fulls    int
}

func create(env *collectors.Env) (collectors.Collector, error) {
	s, err := resolve(env.Options, env.Heap.Limit())
	if err != nil {
		return nil, err
	}
	return build(env, s), nil
}

func build(env *collectors.Env, s settings) *collector {
	h := env.Heap
	if s.generations == 1 {
		s.nursery, s.survivor = 0, 0
	}
	c := &collector{settings: s, env: env, heap: h, threshold: s.tenure, promotions: hotspot.Promotions()}
	c.eden, c.from, c.to = c.zone("nursery", s.nursery, 0), c.zone("survivor", s.survivor, 0), c.zone("survivor", s.survivor, 0)
	for g := 1; g < s.generations-1; g++ {
		c.middles = append(c.middles, c.zone("middle", s.middle, heap.Generation(g)))
	}
	s.own.Claim(h)
	c.openOld()
	c.trigger, c.largeSize = c.policy.limits(c)
	if s.flexible {
		c.nurseryAfterFull = c.flexibleRoom()
		c.flex()
	}

	c.evacuator, c.marker = heap.NewTracer(h, heap.Stayed), heap.NewTracer(h, heap.Marked)
	if s.generations > 1 {
		var set heap.Remembered
		if s.cards {
			c.cardTable = heap.NewCards(h, s.card)
			set = c.cardTable
		} else {
			set = heap.NewSlotSet(h)
		}
		c.boundary = heap.NewBoundary(h, set, c.oldest())
		c.boundary.EveryStore = s.policy.blindCards
		c.evacuator.Cheney, c.evacuator.Move, c.evacuator.Scanned = !s.depthFirst, c.evacuate, c.boundary.Keep
	}
	return c
}

func (c *collector) zone(name string, size object.Bytes, g heap.Generation) *heap.Bump {
	z := heap.NewZone(c.heap, name, size)
	z.SetGeneration(g)
	z.Claim()
	return z
}

func (c *collector) oldest() heap.Generation { return heap.Generation(c.generations - 1) }
func (c *collector) Generations() int        { return c.generations }

func (c *collector) CardBytes() object.Bytes {
	if c.cardTable == nil {
		return 0
	}
	return c.cardTable.Bytes()
}

func (c *collector) Allocate(r heap.Ref, overflow bool) bool {
	o := c.heap.Object(r)
	if o.Size > c.largeSize || o.Hints&object.Tardy != 0 || c.nursery == 0 {
		return c.placeOld(r) || overflow && (c.eden.Place(r) || c.flexible && c.placeInNurserysStead(r))
	}
	if (c.eden.Filled() < c.trigger || overflow) && c.eden.Place(r) {
		return true
	}
	if c.eden.Clogged() && c.placeOld(r) || c.tight && c.from.Place(r) {
		return true
	}
	return (c.tight || overflow) && (c.placeOld(r) || c.placeYoung(r))
}

// placeYoung is the last resort: any young space but the one that must stay empty.
func (c *collector) placeYoung(r heap.Ref) bool {
	for _, m := range c.middles {
		if m.Place(r) {
			return true
		}
	}
	return c.from.Place(r)
}

func (c *collector) Lane() heap.Lane {
	l := heap.NewLane(c.eden, c.largeSize+1)
	l.Until = c.heap.Allocated() + c.trigger - c.eden.Filled()
	return l
}

func (c *collector) Room(overflow bool) object.Bytes {
	if overflow || c.nursery == 0 {
		return c.eden.Room() + c.tenured.available()
	}
	return max(min(c.trigger-c.eden.Filled(), c.eden.Room()), 0)
}

func (c *collector) Collect(depth collectors.Depth) {
	if depth > collectors.Usual || c.generations == 1 || c.flexible && c.nurseryIsSqueezed() {
		c.collectFull(depth)
		return
	}
	// Take in each next generation that is three quarters full.
	var g heap.Generation
	for int(g) < len(c.middles) && 4*c.middles[g].Filled() >= 3*c.middles[g].Capacity() {
		g++
	}
	if int(g) == len(c.middles) && !c.policy.promotionIsSafe(c) {
		if !c.tight {
			c.promotions.Add(0) // HotSpot counts the skipped attempt so
		}
		c.collectFull(depth)
		return
	}
	c.CollectThrough(g)
}

func (c *collector) CollectThrough(g heap.Generation) {
	for ; g < c.oldest(); g++ {
		if c.collectYoung(g) {
			if c.tenured.available() < c.policy.lowWater {
				break
			}
			c.followRequests()
			return
		}
	}
	c.collectFull(collectors.Usual)
}

// youngSpaces lists the spaces of generations 0 to g, oldest objects first.
func (c *collector) youngSpaces(g heap.Generation) []*heap.Bump {
	var spaces []*heap.Bump
	for i := min(int(g), len(c.middles)) - 1; i >= 0; i-- {
		spaces = append(spaces, c.middles[i])
	}
	return append(spaces, c.eden, c.from, c.to)
}

// collectYoung evacuates generations 0 to g, and reports whether all their survivors fitted.
func (c *collector) collectYoung(g heap.Generation) bool {
	h, t := c.heap, c.evacuator
	h.Begin(heap.Young, false)
	c.through, c.ages = g, ageTable{}
	spaces := c.youngSpaces(g)
	// The survivor space is free for ageing unless a failed attempt has just filled it, or it holds a pinned object.
	if c.ageing = g == 0 && c.to.Top() == 0; c.ageing {
		spaces = spaces[:len(spaces)-1]
	}
	t.Reset()
	for _, s := range spaces {
		t.Condemn(s, heap.Evacuate)
	}
	before := c.oldBytes()
	c.boundary.Scan(t, g)
	t.Roots()
	t.Drain()
	emptied := true
	for _, s := range spaces {
		s.Evacuated(t)
		emptied = emptied && s.Filled() == 0
	}
	c.from, c.to = c.to, c.from
	if g+1 == c.oldest() { // a failed attempt counts too, with what it did promote
		c.promotions.Add(c.oldBytes() - before)
	}
	if emptied {
		c.threshold = c.policy.threshold(c)
	}
	return emptied
}

func (c *collector) oldBytes() object.Bytes { return c.tenured.Accounts().Used + c.large.Used }

func (c *collector) evacuate(r, holder heap.Ref) {
	h := c.heap
	o, k := h.Object(r), h.Object(holder)
	young, age := int(o.Age) < c.threshold, o.Age+1
	if k.Hints&object.Keystone != 0 {
		young, age = k.Space == c.to.ID, k.Age
	}
	if young && c.ageing && o.Hints&object.Tardy == 0 && c.to.Place(r) {
		o.Age = age
		c.ages[age] += h.Footprint(o)
		return
	}
	if int(c.through) < len(c.middles) {
		c.middles[c.through].Place(r)
	} else {
		c.placeOld(r)
	}
}

func (c *collector) collectFull(depth collectors.Depth) {
	h, t := c.heap, c.marker
	h.Begin(heap.Full, true)
	h.Count(heap.RuntimeObjects, c.own.Objects)
	young := c.youngSpaces(c.oldest())
	t.Reset()
	t.CondemnAll()
	c.oldFilled, c.deadWood = false, 0
	if c.fulls++; c.fulls%alwaysCompactEvery != 0 && depth < collectors.Compact {
		c.deadWood = (c.tenured.Accounts().Committed + c.tenured.available()) * object.Bytes(c.deadRatio) / 100
	}
	c.tenured.collect(t, young, c.large, c.promote)
	for _, s := range young {
		s.Each(func(r heap.Ref) { h.Object(r).Age = 0 })
	}
	if c.to.Filled() > 0 {
		c.from, c.to = c.to, c.from
	}
	if c.boundary != nil {
		c.boundary.Rebuild()
	}
	if c.policy.blindCards && c.cards && c.eden.Filled()+c.from.Filled() > 0 {
		c.tenured.Each(c.cardTable.RememberAll) // HotSpot does not work out which cards point into young
	}
	c.tight = false
	c.tight = c.policy.contiguous && c.eden.Filled() > 0 && !c.policy.promotionIsSafe(c)
	c.nurseryAfterFull = c.flexibleRoom()
	c.followRequests()
}

// promote finds a place for a survivor of a full collection: old, or else the bottom of eden.
func (c *collector) promote(r heap.Ref) bool {
	if c.deadWood > 0 {
		c.leaveDeadWood(r)
	}
	if !c.oldFilled && c.placeOld(r) {
		return true
	}
	// HotSpot slides in address order, so it never comes back for a smaller object.
	c.oldFilled = c.policy.contiguous
	// Eden takes no other generation's objects before its own, which must fit.
	return c.heap.GenerationOf(r) == 0 && (c.eden.Place(r) || c.from.Place(r))
}

// leaveDeadWood keeps an old survivor where it is, if the garbage below it is within what is allowed.
func (c *collector) leaveDeadWood(r heap.Ref) {
	old := c.tenured.(compacted)
	gap := old.Offset(r) - old.Top()
	if c.heap.Object(r).Space != old.ID || gap < 0 || gap > c.deadWood {
		c.deadWood = 0
		return
	}
	old.Skip(gap)
	c.deadWood -= gap
}

// followRequests applies what requests have changed, now that eden may be empty.
func (c *collector) followRequests() {
	if !c.live {
		return
	}
	o := c.env.Options
	if tenure := choose(o, "tenure", o.Whole, c.tenure); tenure != c.tenure {
		c.tenure, c.threshold = tenure, tenure
	}
	if c.flexible {
		c.flex()
		return
	}
	size := choose(o, "nursery", o.Size, c.nursery)
	if size != c.nursery && c.generations > 1 && c.eden.Top() == 0 && c.eden.Resize(size) {
		c.nursery = size
	}
	c.env.Note("nursery", "")
	if size > c.nursery {
		c.env.Note("nursery", "The request for a nursery of %s did not apply: it needs an empty nursery, and that much of the heap free.", size)
	}
	c.trigger, c.largeSize = c.policy.limits(c)
}

// Retune implements collectors.Retuner. An eden in use cannot shrink, but can be collected as early as a smaller one.
func (c *collector) Retune() {
	c.followRequests()
	if c.live && c.env.Options.Given("nursery") {
		c.trigger = min(c.trigger, c.env.Options.Size("nursery"))
	}
}
