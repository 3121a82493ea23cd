package workload

import (
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/gcsim-project/gcsim/trace"
)

// This file compiles the ways to go through a heap without naming each slot. The searches of walk
// and nearest are not part of the program, so they make no events.

// visitStep reads a structure, depth first: an object, and those of its class that it leads to.
func (c *compiler) visitStep(head, n *node) step {
	m, start, limit := c.m, c.object(head), c.count(n.Get("limit"), maxCount, 0, maxCount)
	var stack []trace.ID
	return plainly(func() {
		first, left := start.of(m), limit()
		if first == 0 {
			return
		}
		m.visits++
		class := m.b.ClassOf(first)
		m.firstVisit(first)
		for stack = append(stack[:0], first); len(stack) > 0 && left > 0; left-- {
			m.tick(head)
			id := popLast(&stack)
			slots, below := m.b.Slots(id), len(stack)
			if slots == 0 {
				m.b.Touch(id)
			}
			for i := range slots {
				if to := m.b.GetUnchecked(id.Slot(i)); to != 0 && m.b.ClassOf(to) == class && m.firstVisit(to) {
					stack = append(stack, to)
				}
			}
			slices.Reverse(stack[below:])
		}
	})
}

// firstVisit marks an object, and reports whether the visit under way had yet to meet it.
func (m *machine) firstVisit(id trace.ID) bool {
	if more := int(id) + 1 - len(m.visited); more > 0 {
		m.visited = append(m.visited, make([]int64, more)...)
	}
	before := m.visited[id]
	m.visited[id] = m.visits
	return before != m.visits
}

// walk compiles the last slot of a random walk of some steps, or fewer at a dead end.
func (c *compiler) walk(n *node, from, steps ast.Node) place {
	m, start, length, random := c.m, c.reference(n, from), c.index(n, steps), c.generator()
	return place{locate: func() trace.Place {
		id := start.of(m)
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
		queue := []trace.ID{start.of(m)}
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
