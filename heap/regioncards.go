package heap

import (
	"math"
	"slices"

	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

// RegionCards is G1's post-write barrier, card table and remembered sets.
//
// Invariant: if an old object refers into another region that is young or tracked, the
// slot's card is in that region's remembered set, or is dirty and queued. Refinement
// moves cards from the queue to the sets, and a pause scans what it has not reached.
// Slots lie on cards as they do in Cards.
type RegionCards struct {
	heap *Heap
	pool *Regions
	// Poll counts down the stores that reach the fence. At 0 the barrier requests a safepoint.
	Poll int

	table sideTable
	queue []regionCard
	// young is the remembered set of all young regions, which are always evacuated together.
	young cardSet
	// youngSlots counts the slots that have been given a young target since the last Scan, repeats included.
	youngSlots int
	// eternal holds the immortals' slots, which lie on no card.
	eternal *SlotSet
	scratch []regionCard
	slots   []Slot
}

const regionCardShift = 9

// A regionCard is a region's index, and below that the number of a card within it.
type regionCard uint64

type cardState struct {
	// first is where in the region's list the card's first object was last found: G1's block offset table.
	first uint32
	dirty bool
}

// A cardSet is a remembered set. It drops its repeats only now and then.
type cardSet struct {
	cards    []regionCard
	distinct int
}

// add reports false for the card that was added last, which G1's from-card cache also turns away.
func (s *cardSet) add(k regionCard) bool {
	if n := len(s.cards); n > 0 && s.cards[n-1] == k {
		return false
	}
	if s.cards = append(s.cards, k); len(s.cards) > 2*s.distinct+64 {
		s.compact()
	}
	return true
}

func (s *cardSet) compact() {
	slices.Sort(s.cards)
	s.cards = slices.Compact(s.cards)
	s.distinct = len(s.cards)
}

func (s *cardSet) clear() { *s = cardSet{cards: s.cards[:0]} }

// Track gives an old region a remembered set. It is complete once every old region has been through RegionCards.Rebuild.
func (g *Region) Track() { g.tracked = true }

// Untrack drops an old region's remembered set.
func (g *Region) Untrack() {
	g.tracked = false
	g.incoming.clear()
}

// Tracked reports whether an old region has a remembered set.
func (g *Region) Tracked() bool { return g.tracked }

// Incoming returns the number of cards in an old region's remembered set.
func (g *Region) Incoming() int {
	if len(g.incoming.cards) > g.incoming.distinct {
		g.incoming.compact()
	}
	return g.incoming.distinct
}

func (g *Region) remembers() bool { return g != nil && (g.tracked || g.Generation() == 0) }

func newRegionCards(p *Regions) *RegionCards {
	h := p.heap
	c := &RegionCards{heap: h, pool: p, Poll: math.MaxInt, table: newSideTable(h, regionCardShift), eternal: NewSlotSet(h)}
	NewFilter(h, 1, RegionBarriers, BarrierFunc(c.write))
	h.slid = append(h.slid, c.KeepAll)
	h.AddTable(c.bytes)
	return c
}

func (c *RegionCards) bytes() object.Bytes {
	entries := c.Young()
	for _, g := range c.pool.bySpace.entries {
		if g != nil {
			entries += len(g.incoming.cards)
		}
	}
	return c.heap.limit>>regionCardShift + entryBytes*object.Bytes(entries)
}

// Queued returns how many cards await refinement.
func (c *RegionCards) Queued() int { return len(c.queue) }

// Young returns the most cards that a young collection would now scan.
func (c *RegionCards) Young() int { return len(c.queue) + len(c.young.cards) }

// YoungSlots estimates from above how many slots on those cards refer to young objects.
func (c *RegionCards) YoungSlots() int {
	return min(c.youngSlots, c.Young()<<regionCardShift/4) + c.eternal.Len()
}

// write is the barrier, once it knows that the holder is old.
func (c *RegionCards) write(s Slot, _, value Ref) {
	h := c.heap
	if value == 0 || h.objects[value].Space == h.objects[s.Holder].Space {
		return
	}
	h.Count(Fences, 1)
	c.dirty(s, value)
	if c.Poll--; c.Poll <= 0 {
		h.RequestSafepoint()
	}
}

// Keep queues a slot's card if the invariant needs that. A Tracer that moves objects needs it as Scanned.
func (c *RegionCards) Keep(s Slot, target Ref) {
	if h := c.heap; h.GenerationOf(s.Holder) != 0 && h.objects[target].Space != h.objects[s.Holder].Space && c.pool.Of(target).remembers() {
		c.dirty(s, target)
	}
}

// KeepAll is Keep for every slot of an object that has slid, or has become old where it lay.
func (c *RegionCards) KeepAll(r Ref) {
	for i, target := range c.heap.Slots(r) {
		c.Keep(Slot{r, uint32(i)}, target)
	}
}

func (c *RegionCards) dirty(s Slot, target Ref) {
	h, g := c.heap, c.pool.Of(s.Holder)
	if g == nil {
		if c.pool.Of(target).remembers() {
			c.eternal.Remember(s)
		}
		return
	}
	if h.GenerationOf(target) == 0 {
		c.youngSlots++
	}
	o := &h.objects[s.Holder]
	at := o.Address + Address(s.Index)*cardStride(o)
	c.table.touch(h, at)
	if k := g.cardAt(at); !g.state(k).dirty {
		g.state(k).dirty = true
		c.queue = append(c.queue, k)
		h.Count(DirtiedCards, 1)
	}
}

// cardStride returns the distance between an object's slots: 0 if all count as at its header.
func cardStride(o *Object) Address {
	if o.Size>>regionCardShift == 0 || o.slots() == 0 {
		return 0
	}
	return Address(o.Size) / Address(o.slots())
}

func (g *Region) cardAt(a Address) regionCard {
	return regionCard(g.index)<<40 | regionCard(a-g.Base)>>regionCardShift
}

func (k regionCard) number() int { return int(k & (1<<40 - 1)) }

func (c *RegionCards) regionOf(k regionCard) *Region { return c.pool.all[k>>40] }

func (g *Region) state(k regionCard) *cardState {
	if more := k.number() + 1 - len(g.cards); more > 0 {
		g.cards = append(g.cards, make([]cardState, more)...)
	}
	return &g.cards[k.number()]
}

// eachSlot visits the slots on a card that are not null, and returns how many it read. A
// card may outlast the region's role: it then has no objects, or some that do no harm.
func (c *RegionCards) eachSlot(k regionCard, visit func(s Slot, target Ref)) (read int64) {
	h, g := c.heap, c.regionOf(k)
	if g.Generation() == 0 {
		return 0
	}
	from := g.Base + Address(k.number())<<regionCardShift
	to := from + 1<<regionCardShift
	members := g.members[g.firstReaching(from, &g.state(k).first):]
	if len(g.fixed) > 0 {
		members = g.gatherCard(from, to)
	}
	for _, r := range members {
		if r == 0 {
			continue
		}
		o := &h.objects[r]
		if o.Address >= to {
			break
		}
		first, end := Address(0), Address(o.slots())
		if stride := cardStride(o); stride > 0 {
			first, end = (max(from-o.Address, 0)+stride-1)/stride, min(end, (to-o.Address+stride-1)/stride)
		} else if o.Address < from {
			continue
		}
		for i, slots := first, h.slotsOf(o); i < end; i++ {
			if read++; slots[i] != 0 {
				visit(Slot{r, uint32(i)}, slots[i])
			}
		}
	}
	return read
}

// gatherCard lists the objects on a card of a region that has islands, in address order.
func (g *Region) gatherCard(from, to Address) (refs []Ref) {
	g.overlapping(from, to, func(r Ref) { refs = append(refs, r) })
	slices.SortFunc(refs, g.byAddress)
	return refs
}

// firstReaching returns the position of the first member that ends above an address. It tries the last answer first.
func (g *Region) firstReaching(a Address, last *uint32) int {
	h, members := g.heap, g.members
	if i := int(*last); i < len(members) && members[i] != 0 && h.objects[members[i]].Address <= a && a < h.end(members[i]) {
		return i
	}
	low, high := 0, len(members)
	for low < high {
		mid := (low + high) / 2
		i := mid
		for i < high && members[i] == 0 {
			i++
		}
		if i < high && h.end(members[i]) <= a {
			low = i + 1
		} else {
			high = mid
		}
	}
	*last = uint32(low)
	return low
}

// remember enters a card of one region in the remembered set of a target's, and reports whether that took an insertion.
func (c *RegionCards) remember(k regionCard, target Ref) bool {
	switch g := c.pool.Of(target); {
	case !g.remembers() || g == c.regionOf(k):
		return false
	case g.tracked:
		return g.incoming.add(k)
	default:
		return c.young.add(k)
	}
}

// enter puts a card in the remembered sets of its targets, and reports whether it has any slots.
func (c *RegionCards) enter(k regionCard, count func(machine.Work, int64)) bool {
	var insertions int64
	read := c.eachSlot(k, func(_ Slot, target Ref) {
		if c.remember(k, target) {
			insertions++
		}
	})
	count(CardSlots, read)
	count(RememberedCards, insertions)
	return read > 0
}

// Refine cleans the card that has been queued longest, and enters it in the remembered sets of
// its targets. It charges through count, since the program's thread may have to do this.
func (c *RegionCards) Refine(count func(machine.Work, int64)) {
	k := c.queue[0]
	c.queue, c.regionOf(k).state(k).dirty = c.queue[1:], false
	count(RefinedCards, 1)
	c.enter(k, count)
}

// Rebuild enters an old region's card of some number in the remembered sets of its targets, and reports whether more follow.
func (c *RegionCards) Rebuild(g *Region, number int) (more bool) {
	offset := object.Bytes(number) << regionCardShift
	if at := g.Base + Address(offset); c.enter(g.cardAt(at), c.heap.Count) {
		c.heap.Machine.Stream(at, 1<<regionCardShift)
	}
	return offset+1<<regionCardShift < g.Top()
}

// RebuildImmortals is Rebuild for the objects that lie in no region.
func (c *RegionCards) RebuildImmortals() {
	if m := c.heap.immortal; m != nil {
		c.heap.Count(CardSlots, int64(m.slots.Len()))
		for _, s := range m.slots.slots {
			c.Keep(s, c.heap.Load(s))
		}
	}
}

// take empties the queue and the young regions' set, and returns their cards.
func (c *RegionCards) take() []regionCard {
	for _, k := range c.queue {
		c.regionOf(k).state(k).dirty = false
	}
	c.scratch = append(append(c.scratch[:0], c.queue...), c.young.cards...)
	c.queue, c.youngSlots = c.queue[:0], 0
	c.young.clear()
	return c.scratch
}

// forget drops every card, after a compaction that left nothing young.
func (c *RegionCards) forget() {
	c.take()
	c.eternal.Take()
	for _, g := range c.pool.bySpace.entries {
		if g != nil {
			g.Untrack()
		}
	}
}

// Gather reads, in address order, the cards that may refer to the young regions or to these
// tracked ones. It returns the slots that refer to what t has condemned, and the number of cards.
// The slots are good until the next Gather, and Keep must hear of each once its target has moved.
func (c *RegionCards) Gather(t *Tracer, tracked []*Region) (slots []Slot, cards int) {
	h := c.heap
	start, all := h.Machine.Spent(), c.take()
	for _, g := range tracked {
		all = append(all, g.incoming.cards...)
	}
	// A condemned holder is scanned if it is reached.
	all = slices.DeleteFunc(all, func(k regionCard) bool { return t.fates[c.regionOf(k).ID] != Spare })
	slices.Sort(all)
	c.scratch, c.slots = slices.Compact(all), c.slots[:0]
	sift := func(s Slot, target Ref) {
		if t.Condemned(target) {
			c.slots = append(c.slots, s)
		} else {
			c.Keep(s, target)
		}
	}
	for _, k := range c.scratch {
		h.Machine.Stream(c.regionOf(k).Base+Address(k.number())<<regionCardShift, 1<<regionCardShift)
		h.Count(CardSlots, c.eachSlot(k, sift))
	}
	h.Count(ScannedCards, int64(len(c.scratch)))
	for _, s := range c.eternal.Take() {
		h.Count(CardSlots, 1)
		sift(s, h.Load(s))
	}
	h.Machine.Divide(start, len(c.scratch))
	return c.slots, len(c.scratch)
}
