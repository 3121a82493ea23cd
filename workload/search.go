package workload

import (
	"github.com/expr-lang/expr/ast"

	"github.com/gcsim-project/gcsim/trace"
)

// This file compiles the two ways to reach into a heap whose layout the scenario
// does not know, such as a snapshot. The search is not part of the program, so it makes no events.

// walk compiles the last slot of a random walk of some steps, or fewer at a dead end.
func (c *compiler) walk(n *node, from, steps ast.Node) place {
	m, start, length, random := c.m, c.reference(n, from), c.index(n, steps), c.generator()
	return place{locate: func() trace.Place {
		id := start()
		last := m.slot(n, id, 0)
		for range max(length(), 1) {
			slots := m.b.Slots(id)
			if slots == 0 {
				break
			}
			next, first := trace.ID(0), random.Uint32N(slots)
			for i := uint32(0); i < slots && next == 0; i++ {
				m.tick(n)
				p := id.Slot((first + i) % slots)
				if next = m.b.Peek(p); next != 0 {
					last = p
				}
			}
			id = next
		}
		return last
	}}
}

// nearest compiles the nearest slot that refers to an object of some class.
func (c *compiler) nearest(n *node, from, class ast.Node) place {
	name, ok := class.(*ast.StringNode)
	if !ok {
		failf(n, "nearest() takes an object and a class in quotes: nearest(snapshot, 'Map')")
	}
	m, start := c.m, c.reference(n, from)
	return place{locate: func() trace.Place {
		wanted, known := m.b.FindClass(name.Value)
		queue := []trace.ID{start()}
		seen := map[trace.ID]bool{0: true, queue[0]: true}
		for ; known && len(queue) > 0; queue = queue[1:] {
			for i := range m.b.Slots(queue[0]) {
				m.tick(n)
				switch id := m.b.Peek(queue[0].Slot(i)); {
				case seen[id]:
				case m.b.ClassOf(id) == wanted:
					return queue[0].Slot(i)
				default:
					queue, seen[id] = append(queue, id), true
				}
			}
		}
		failf(n, "nearest() reaches no object of class %q", name.Value)
		return trace.Place{}
	}}
}
