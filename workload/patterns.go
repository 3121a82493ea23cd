package workload

import (
	"container/list"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

// part returns a site for the objects that hold a pattern together. All steps share their class.
func (c *compiler) part(n *node, name string, slots int) *site {
	if c.parts[name] == nil {
		c.parts[name] = c.addClass(n, name, slots)
	}
	return c.site(n, nil, c.parts[name])
}

// container compiles the search for a queue or a cache in n's target. If the
// place is null, create makes one there.
func (c *compiler) container(n *node, s *site, create func(trace.Place, object.Hints) trace.ID) reference {
	m, into := c.m, n.Get("into")
	target := c.target(into, into.Text())
	return func() trace.ID {
		p := target.locate()
		id := m.read(p)
		if id == 0 {
			return create(p, target.hints)
		}
		if m.classOf(id) != s.class {
			failf(into, "%s holds %s, not a %s", into.Text(), m.describe(id), n.Key)
		}
		return id
	}
}

// The slots of a queue's header and of its links.
const (
	queueHead, queueTail = 0, 1
	linkNext, linkItem   = 0, 1
)

// queueStep adds to a singly linked queue. As in most real ones, a link that has
// left still refers to the next.
func (c *compiler) queueStep(n *node) step {
	m, item := c.m, c.maker(n)
	capacity, count := c.count(n.Get("capacity"), 0, 1, maxCount), c.count(n.Get("count"), 1, 0, maxCount)
	header, link := c.part(n, "queue.header", 2), c.part(n, "queue.link", 2)
	find := c.container(n, header, func(p trace.Place, hints object.Hints) trace.ID { return m.instance(header, p, hints) })
	return plainly(func() {
		q, most := find(), capacity()
		head, tail, length := q.Slot(queueHead), q.Slot(queueTail), m.queues[q]
		for range count() {
			m.tick(n)
			end := head
			if m.b.Peek(head) == 0 {
				length = 0
			} else {
				end = m.slot(n, m.b.Get(tail), linkNext)
			}
			last := m.instance(link, end, 0)
			m.b.Set(tail, last)
			item.make(last.Slot(linkItem), 0)
			for length++; length > most; length-- {
				m.b.Set(head, m.b.Get(m.slot(n, m.b.Get(head), linkNext)))
			}
		}
		m.queues[q] = length
	})
}

// A cache knows which key is in which slot of a table, and how recently it was used.
type cache struct {
	entries map[int]*list.Element
	recent  list.List // of *cacheEntry, the most recent first
}

type cacheEntry struct {
	key  int
	slot uint32
}

// lookup returns the slot of a key, and whether the key was there already.
func (c *cache) lookup(key int, capacity uint32) (slot uint32, hit bool) {
	e, hit := c.entries[key]
	switch used := uint32(len(c.entries)); {
	case hit:
	case used < capacity:
		e = c.recent.PushFront(&cacheEntry{slot: used})
	default:
		e = c.recent.Back()
		delete(c.entries, e.Value.(*cacheEntry).key)
	}
	c.recent.MoveToFront(e)
	entry := e.Value.(*cacheEntry)
	if !hit {
		entry.key, c.entries[key] = key, e
	}
	return entry.slot, hit
}

func (c *compiler) cacheStep(n *node) step {
	m, entry, key, table := c.m, c.maker(n), c.zipf(n), c.part(n, "cache.table", 0)
	capacity, count := c.count(n.Get("capacity"), 0, 1, object.MaxSlots), c.count(n.Get("count"), 1, 0, maxCount)
	find := c.container(n, table, func(p trace.Place, hints object.Hints) trace.ID {
		slots := uint32(capacity())
		id := m.alloc(trace.Object{Site: table.id, Size: defaultSize(slots), Slots: slots, Hints: hints}, p)
		m.caches[id] = &cache{entries: map[int]*list.Element{}}
		return id
	})
	return plainly(func() {
		id := find()
		state, slots := m.caches[id], m.b.Slots(id)
		for range count() {
			m.tick(n)
			if slots == 0 { // the Builder has failed, and tick will say why
				continue
			}
			if slot, hit := state.lookup(int(key()), slots); !hit || m.b.Get(id.Slot(slot)) == 0 {
				entry.make(id.Slot(slot), 0)
			}
		}
	})
}
