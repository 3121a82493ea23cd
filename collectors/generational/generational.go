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
// Tardy objects are born old. Immortals are never traced. A keystone's members
// need no forwarding test, and take its age and generation.
package generational

import (
	"github.com/gcsim-project/gcsim/collectors"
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

	cardTable *heap.Cards
	boundary  *heap.Boundary
	evacuator *heap.Tracer
	marker    *heap.Tracer

	threshold  int // the age from which survivors are promoted
	ages       ageTable
	promotions paddedAverage
	through    heap.Generation // the oldest generation being evacuated
	ageing     bool
	// tight says that a full collection left no room for a young one, so allocation may spill.
	tight bool
	// oldFilled says that the full collection under way has moved on from the old generation.
	oldFilled bool
}

// lowWater is the free old space under which HotSpot follows a young collection with a full one.
const lowWater = 10000

func create(env *collectors.Env) (collectors.Collector, error) {
	h := env.Heap
	s, err := resolve(env.Options, h.Limit())
	if err != nil {
		return nil, err
	}
	if s.generations == 1 {
		s.nursery, s.survivor = 0, 0
	}
	c := &collector{settings: s, env: env, heap: h, threshold: s.tenure}
	c.eden, c.from, c.to = c.zone("nursery", s.nursery, 0), c.zone("survivor", s.survivor, 0), c.zone("survivor", s.survivor, 0)
	for g := 1; g < s.generations-1; g++ {
		c.middles = append(c.middles, c.zone("middle", s.middle, heap.Generation(g)))
	}
	c.openOld()
	c.fitNursery()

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
		c.boundary.EveryStore = s.serial
		c.evacuator.Breadth, c.evacuator.Move, c.evacuator.Scanned = true, c.evacuate, c.boundary.Keep
	}
	return c, nil
}

func (c *collector) zone(name string, size object.Bytes, g heap.Generation) *heap.Bump {
	z := heap.NewZone(c.heap, name, size)
	z.SetGeneration(g)
	z.Claim()
	return z
}

// fitNursery sets what follows from the nursery's size.
func (c *collector) fitNursery() {
	c.trigger, c.largeSize = c.nursery, min(max(c.nursery/8, c.heap.LargeSize()), c.nursery/2)
	if c.factor {
		c.trigger, c.largeSize = c.nursery/4*3, c.nursery/4 // so an object born below the trigger always fits
	}
	if c.serial {
		c.largeSize = c.nursery - c.env.Options.Size("header")
	}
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
		return c.placeOld(r) || overflow && c.eden.Place(r)
	}
	if (c.eden.Top() < c.trigger || overflow) && c.eden.Place(r) {
		return true
	}
	if c.tight && c.from.Place(r) {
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
	l.Until = c.heap.Allocated() + c.trigger - c.eden.Top()
	return l
}

func (c *collector) Room(overflow bool) object.Bytes {
	if overflow || c.nursery == 0 {
		return c.eden.Room() + c.tenured.available()
	}
	return max(c.trigger-c.eden.Top(), 0)
}

func (c *collector) Collect(depth collectors.Depth) {
	if depth > collectors.Usual || c.generations == 1 {
		c.collectFull()
		return
	}
	// Take in each next generation that is three quarters full.
	var g heap.Generation
	for int(g) < len(c.middles) && 4*c.middles[g].Top() >= 3*c.middles[g].Capacity() {
		g++
	}
	if int(g) == len(c.middles) && !c.promotionIsSafe() {
		if !c.tight {
			c.promotions.add(0) // HotSpot counts the skipped attempt so
		}
		c.collectFull()
		return
	}
	c.CollectThrough(g)
}

// promotionIsSafe guesses whether the old generation can take what a young collection will promote.
func (c *collector) promotionIsSafe() bool {
	free := c.tenured.available()
	if c.factor {
		// Factor takes in the old generation, like any other, once it is three quarters full.
		return 3*free > c.tenured.Books().Used
	}
	young := c.eden.Top() + c.from.Top()
	for _, m := range c.middles {
		young += m.Top()
	}
	return !c.tight && c.to.Top() == 0 && free >= min(young, c.promotions.padded())
}

func (c *collector) CollectThrough(g heap.Generation) {
	for ; g < c.oldest(); g++ {
		if c.collectYoung(g) {
			if c.serial && c.tenured.available() < lowWater {
				break
			}
			c.followRequests()
			return
		}
	}
	c.collectFull()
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
	h.Begin("young", false)
	c.through, c.ages = g, ageTable{}
	spaces := c.youngSpaces(g)
	// The survivor space is free for ageing unless a failed attempt has just filled it.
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
		emptied = s.Evacuated(t) && emptied
	}
	c.from, c.to = c.to, c.from
	if g+1 == c.oldest() { // a failed attempt counts too, with what it did promote
		c.promotions.add(c.oldBytes() - before)
	}
	if emptied && c.serial {
		c.threshold = min(c.ages.threshold(c.survivor), c.tenure)
	}
	return emptied
}

func (c *collector) oldBytes() object.Bytes { return c.tenured.Books().Used + c.large.Used }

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
	if int(c.through) < len(c.middles) && c.middles[c.through].Place(r) || int(c.through) == len(c.middles) && c.placeOld(r) {
		h.PromotedBytes += o.Size
	}
}

func (c *collector) collectFull() {
	h, t := c.heap, c.marker
	h.Begin("full", true)
	young := c.youngSpaces(c.oldest())
	t.Reset()
	t.CondemnAll()
	c.oldFilled = false
	c.tenured.collect(t, young, c.large, c.promote)
	for _, s := range young {
		s.Each(func(r heap.Ref) { h.Object(r).Age = 0 })
	}
	if c.to.Top() > 0 {
		c.from, c.to = c.to, c.from
	}
	if c.boundary != nil {
		c.boundary.Rebuild()
	}
	if c.serial && c.cards && c.eden.Top()+c.from.Top() > 0 {
		c.tenured.Each(c.cardTable.RememberAll) // HotSpot does not work out which cards point into young
	}
	c.tight = false
	c.tight = c.serial && c.eden.Top() > 0 && !c.promotionIsSafe()
	c.followRequests()
}

// promote finds a place for a survivor of a full collection: old, or else the bottom of eden.
func (c *collector) promote(r heap.Ref) bool {
	if !c.oldFilled && c.placeOld(r) {
		return true
	}
	// HotSpot slides in address order, so it never comes back for a smaller object.
	c.oldFilled = c.serial
	// Eden takes no other generation's objects before its own, which must fit.
	return c.heap.GenerationOf(r) == 0 && (c.eden.Place(r) || c.from.Place(r))
}

// followRequests applies what requests have changed, now that eden may be empty.
func (c *collector) followRequests() {
	o := c.env.Options
	if tenure := choose(o, "tenure", o.Whole, c.tenure); tenure != c.tenure {
		c.tenure, c.threshold = tenure, tenure
	}
	size := choose(o, "nursery", o.Size, c.nursery)
	if size != c.nursery && c.generations > 1 && c.eden.Resize(size) {
		c.nursery = size
	}
	if c.env.Note("nursery", ""); size > c.nursery {
		c.env.Note("nursery", "The request for a nursery of %s did not apply: it needs an empty nursery, and that much of the heap free.", size)
	}
	c.fitNursery()
}

// Retune implements collectors.Retuner. An eden in use cannot shrink, but can be collected as early as a smaller one.
func (c *collector) Retune() {
	if c.followRequests(); c.env.Options.Given("nursery") {
		c.trigger = min(c.trigger, c.env.Options.Size("nursery"))
	}
}
