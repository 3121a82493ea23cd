package workload

import (
	"strings"

	"github.com/gcsim-project/gcsim/internal/yamlfile"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

// This file compiles the steps that stand for about one event each.

func (c *compiler) setStep(n *node) step {
	m, value, target := c.m, c.object(n), c.target(n, n.Key)
	return func() bool {
		id := value()
		m.store(target.locate(), id, target.hints)
		return false
	}
}

func (c *compiler) getStep(n *node) step {
	read := c.object(n)
	return plainly(func() { read() })
}

func (c *compiler) dropStep(n *node) step {
	m, tree := c.m, c.parse(n)
	if coll := c.collection(tree); coll != nil {
		return plainly(func() { coll.empty(m, n) })
	}
	locate := c.place(n, tree).locate
	return func() bool {
		m.clear(locate())
		return false
	}
}

func (c *compiler) letStep(n *node) step {
	checkIdentifier(n, n.Key)
	m, s := c.m, c.lookup(n, n.Key)
	if s.kind != numberSymbol {
		failf(n, "it is %s, which let cannot set", kindNames[s.kind])
	}
	v := c.amount(n, s.unit)
	s.unit = v.unit
	if s.local {
		return plainly(func() { m.numbers[m.frame.numbers+s.index] = v.eval() })
	}
	return plainly(func() { s.value = v.eval() })
}

// present compiles an object that must not be null.
func (c *compiler) present(n *node) reference {
	value := c.object(n)
	return func() trace.ID {
		id := value()
		if id == 0 {
			failf(n, "%s is null", n.Text())
		}
		return id
	}
}

func (c *compiler) hintStep(n *node) step {
	m, value, hints := c.m, c.present(n.WithText("hint", n.Key)), hintsOf(n)
	return plainly(func() { m.b.Hint(value(), hints) })
}

func (c *compiler) workStep(n *node) step {
	m, time := c.m, c.amount(n, duration).eval
	return plainly(func() {
		m.b.Pos.Line = n.Line
		m.b.Work(object.Nanos(whole(n, time(), 0, maxExact)))
	})
}

func (c *compiler) labelStep(n *node) step {
	m, name := c.m, traceName(n, n.Text())
	c.labels[name] = true
	return plainly(func() { m.b.Label(name) })
}

// maxDepth bounds the depth or generation of a collection, far above any that has a meaning.
const maxDepth = 1 << 30

func (c *compiler) collectStep(n *node) step {
	m := c.m
	if generation := n.Get("generation"); generation != nil {
		oldest := c.count(generation, 0, 0, maxDepth)
		return plainly(func() { m.b.CollectGeneration(oldest()) })
	}
	if n.Kind == yamlfile.Null {
		n = nil
	}
	depth := c.count(n, 1, 0, maxDepth)
	return plainly(func() { m.b.Collect(depth()) })
}

func (c *compiler) finalizeStep(head, n *node) step {
	m, value, recursive := c.m, c.present(head), n.Get("recursive").Bool()
	return plainly(func() { m.b.Finalize(value(), recursive) })
}

func (c *compiler) requestStep(head, n *node) step {
	m, collector := c.m, traceName(head, strings.ToLower(head.Text()))
	var settings []string
	for _, setting := range n.Get("with").Items() {
		value := strings.Join(strings.Fields(setting.Text()), "") // "8 MiB"
		if s := c.globals[value]; s != nil && s.kind == paramSymbol {
			if value = show(s.value); s.unit == duration {
				value += "ns"
			}
		}
		settings = append(settings, traceName(setting, setting.Key+"="+value))
	}
	return plainly(func() {
		m.b.Pos.Line = head.Line
		m.b.Request(collector, settings...)
	})
}
