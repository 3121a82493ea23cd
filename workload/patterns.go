package workload

import (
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
func (c *compiler) container(n *node, s *site, create func(trace.Place, object.Hints)) func() trace.ID {
	m, into := c.m, n.Get("into")
	target := c.target(into, into.Text())
	return func() trace.ID {
		p := target.in(m)
		id := m.read(p)
		if id == 0 {
			create(p, target.hints)
			if id = m.b.Peek(p); id == 0 {
				failf(into, "%s does not keep a %s alive", into.Text(), n.Key)
			}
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
	find := c.container(n, header, func(p trace.Place, hints object.Hints) { m.instance(header, p, hints) })
	return plainly(func() {
		q, most := find(), capacity()
		for range count() {
			if m.turn(n) {
				q = find()
			}
			head, tail, length := q.Slot(queueHead), q.Slot(queueTail), m.queues[q]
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
			m.queues[q] = length
		}
	})
}
