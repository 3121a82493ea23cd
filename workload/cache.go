package workload

import (
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

// The slots of a cache's links.
const (
	linkOlder, linkNewer, linkEntry = 0, 1, 2
)

// A cache is a table of links, which are also a ring in order of use. The link in slot 0 has no
// entry, and stands between the newest and the oldest. The order is kept here too, so that
// a program that has overwritten part of the table only gets more misses.
type cache struct {
	m     *machine
	table trace.ID
	link  *site
	slots map[int]uint32 // by key
	ring  []cacheSlot    // by slot
}

type cacheSlot struct {
	key        int
	neighbours [2]uint32 // the slots of the links that linkOlder and linkNewer refer to
}

// at returns the link in a slot, or null.
func (c *cache) at(slot uint32) trace.ID {
	id := c.m.b.Peek(c.table.Slot(slot))
	if class, slots := c.m.b.Shape(id); slots == 0 || class != c.link.class.id {
		return 0
	}
	return id
}

// follow loads a link's neighbour.
func (c *cache) follow(slot, side uint32) uint32 {
	if id := c.at(slot); id != 0 {
		c.m.b.Get(id.Slot(side))
	}
	return c.ring[slot].neighbours[side]
}

// join makes two links neighbours.
func (c *cache) join(older, newer uint32) {
	for side, pair := range [...][2]uint32{linkOlder: {newer, older}, linkNewer: {older, newer}} {
		c.ring[pair[0]].neighbours[side] = pair[1]
		if id := c.at(pair[0]); id != 0 {
			c.m.b.Set(id.Slot(uint32(side)), c.at(pair[1]))
		}
	}
}

func (c *cache) unlink(slot uint32) { c.join(c.follow(slot, linkOlder), c.follow(slot, linkNewer)) }

func (c *cache) linkAsNewest(slot uint32) {
	c.join(c.follow(0, linkOlder), slot)
	c.join(slot, 0)
}

// lookUp reads a key's entry, or makes one, and leaves it the newest.
func (c *cache) lookUp(key int, entry *maker) {
	b := c.m.b
	slot, known := c.slots[key]
	switch used := uint32(len(c.ring)); {
	case known:
		if b.Get(c.table.Slot(slot)); c.at(slot) != 0 && c.hit(slot) {
			return
		}
		c.unlink(slot)
	case used < b.Slots(c.table):
		slot, c.ring = used, append(c.ring, cacheSlot{})
	default:
		slot = c.follow(0, linkNewer)
		c.unlink(slot)
		delete(c.slots, c.ring[slot].key)
	}
	c.slots[key], c.ring[slot].key = slot, key
	c.m.instance(c.link, c.table.Slot(slot), 0)
	c.linkAsNewest(slot)
	entry.make(c.at(slot).Slot(linkEntry), 0)
}

// hit reads the entry of a slot, and reports whether it has one.
func (c *cache) hit(slot uint32) bool {
	id := c.m.b.Get(c.at(slot).Slot(linkEntry))
	if id == 0 {
		return false
	}
	if c.m.b.Touch(id); c.follow(0, linkOlder) != slot {
		c.unlink(slot)
		c.linkAsNewest(slot)
	}
	return true
}

func (c *compiler) cacheStep(n *node) step {
	m, entry, key := c.m, c.maker(n), c.zipf(n)
	table, link := c.part(n, "cache.table", 0), c.part(n, "cache.link", 3)
	capacity, count := c.count(n.Get("capacity"), 0, 1, object.MaxSlots), c.count(n.Get("count"), 1, 0, maxCount)
	find := c.container(n, table, func(p trace.Place, hints object.Hints) {
		slots := uint32(min(capacity()+1, object.MaxSlots)) // more than there can be keys
		id := m.alloc(trace.Object{Site: table.id, Size: defaultSize(slots), Slots: slots, Hints: hints}, p)
		m.caches[id] = &cache{m: m, table: id, link: link, slots: map[int]uint32{}, ring: make([]cacheSlot, 1)}
		if m.b.Peek(p) == id {
			m.instance(link, id.Slot(0), 0)
		}
	})
	return plainly(func() {
		state := m.caches[find()]
		for range count() {
			if m.turn(n) {
				state = m.caches[find()]
			}
			state.lookUp(int(key()), entry)
		}
	})
}
