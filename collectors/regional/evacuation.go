package regional

import (
	"slices"

	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

const maxAge = 15

// A plan is a policy's choice for one evacuation.
type plan struct {
	// old is how many of the best candidates go with the young regions.
	old int
	// An object of the age tenure is promoted, as is any that would take the survivor regions past survivorRoom.
	tenure       int
	survivorRoom object.Bytes
}

// An evacuation is a young or a mixed collection: its plan, and then what came of it.
type evacuation struct {
	plan
	// eden and survivors hold the bytes that survived from each young region, in the order of their filling.
	eden, survivors []object.Bytes
	// ages holds the bytes that stay young, by age.
	ages [maxAge + 1]object.Bytes
	// condemned is the bytes that were in the regions, and copied those that left them.
	condemned, copied object.Bytes
	// tenured is the bytes that it added to old regions, those that it could not empty included.
	tenured object.Bytes
	failed  bool
	// It read so many cards in cardTime, found so many slots on them to follow, and traced for copyTime.
	cards, slots       int
	cardTime, copyTime machine.Picos
}

// fewCards is the most cards that may refer to a humongous object for a pause to check them.
const fewCards = 4

// evacuate copies what is live out of the young regions, and the old ones that the policy adds.
func (c *collector) evacuate() {
	h, t, e := c.heap, c.evacuator, &c.evacuation
	c.catchUp()
	c.clock.stop(c.env)
	*e = evacuation{plan: c.plan(), eden: e.eden[:0], survivors: e.survivors[:0]}
	eden, survivors, old := c.eden.Regions, c.survivors.Regions, c.candidates[:e.old]
	c.eden.Regions, c.survivors.Regions, c.candidates, c.thinned = nil, nil, c.candidates[e.old:], nil
	c.old.Remove(old)
	if len(old) > 0 {
		h.Begin(heap.Mixed, false)
	} else {
		h.Begin(heap.Young, false)
	}

	t.Reset()
	condemned := slices.Concat(eden, survivors, old)
	for _, g := range condemned {
		t.Condemn(g, heap.Evacuate)
		e.condemned += g.Used
	}
	humongous := c.reclaimable()
	for _, g := range humongous {
		t.Condemn(g, heap.Mark)
	}
	c.trace(slices.Concat(old, humongous))
	c.wakeThreads()

	for _, g := range eden {
		e.eden = append(e.eden, g.Survived)
	}
	for _, g := range survivors {
		e.survivors = append(e.survivors, g.Survived)
	}
	c.release(condemned)
	c.reclaimEagerly(humongous)
	c.collectedAt, c.overdue = h.Allocated(), false
	if c.evacuated(e) {
		c.cycle.start()
	}
	if left := c.overtime(e); left > 0 {
		c.cycle.hurry(left)
	}
}

// trace follows the roots, and the cards that refer to the young regions or to these tracked ones.
func (c *collector) trace(tracked []*heap.Region) {
	// A G1 thread turns from its cards to its stack when that holds about so many slots.
	const stack = 128
	m, t, e, cards := &c.heap.Machine, c.evacuator, &c.evacuation, c.pool.Cards
	var slots []heap.Slot
	start := m.Spent()
	slots, e.cards = cards.Gather(t, tracked)
	gathered := m.Spent()
	t.Roots()
	for some := range slices.Chunk(slots, stack) {
		t.Slots(some, cards.Keep)
		t.Follow()
	}
	t.Drain()
	e.slots, e.cardTime, e.copyTime = len(slots), m.Elapsed(gathered-start), m.Elapsed(m.Spent()-gathered)
}

// move copies an object to a survivor region or an old one. With no room in either, it stays.
func (c *collector) move(r, holder heap.Ref) {
	h, e, from := c.heap, &c.evacuation, c.pool.Of(r)
	o := h.Object(r)
	bytes := h.Footprint(o)
	withKeystone := h.Object(holder).Hints&object.Keystone != 0 && h.GenerationOf(holder) > 0
	young := from.Generation() == 0 && int(o.Age) < e.tenure && o.Hints&object.Tardy == 0 && !withKeystone
	switch {
	case young && c.placeSurvivor(r, bytes):
		o.Age++
		e.ages[o.Age] += bytes
	case c.placeOld(r, true):
		e.tenured += bytes
	default:
		return
	}
	from.Survived += bytes
	e.copied += bytes
}

func (c *collector) placeSurvivor(r heap.Ref, bytes object.Bytes) bool {
	e, n := &c.evacuation, len(c.survivors.Regions)
	top := object.Bytes(n) * c.size
	if n > 0 && c.survivors.Regions[n-1].Room() >= bytes {
		top -= c.survivors.Regions[n-1].Room()
	}
	return top+bytes <= e.survivorRoom && c.pool.Place(r, &c.survivors)
}

// release frees the regions that were emptied. The others become old, with the objects that had to stay.
func (c *collector) release(condemned []*heap.Region) {
	var failed []*heap.Region
	for _, g := range condemned {
		if g.Evacuated(c.evacuator) {
			c.pool.Release(g)
		} else {
			g.Untrack()
			c.old.AdoptClosed(g)
			failed = append(failed, g)
		}
	}
	for _, g := range failed {
		g.Each(c.pool.Cards.KeepAll)
		c.evacuation.tenured += c.size
		c.evacuation.failed = true
	}
}

// reclaimable lists the humongous objects that a young collection can prove dead at little cost.
func (c *collector) reclaimable() (regions []*heap.Region) {
	for _, g := range c.humongous.Regions {
		if g.Tracked() && g.Incoming() <= fewCards && !slices.Contains(c.cycle.incomplete, g) {
			regions = append(regions, g)
		}
	}
	return regions
}

// reclaimEagerly frees those of them that the evacuation did not reach.
func (c *collector) reclaimEagerly(humongous []*heap.Region) {
	dead := slices.DeleteFunc(humongous, func(g *heap.Region) bool { return !g.Evacuated(c.evacuator) })
	c.humongous.Remove(dead)
	for _, g := range dead {
		c.cycle.forget(g)
		c.pool.Release(g)
	}
}
