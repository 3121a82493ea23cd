package workload

import (
	"strings"

	"github.com/gcsim-project/gcsim/internal/yamlfile"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

// This file compiles the steps that stand for about one event each.

func (c *compiler) setStep(n *node) block {
	m, value, target := c.m, c.object(n), c.target(n, n.Key)
	switch from, into := value.slot, target.slot; {
	case target.hints != 0 || m.memberHints: // no instruction gives hints
	case target.locate == nil && value.eval == nil:
		return block{{op: opCopy, variable: target.variable, other: value.variable}}
	case target.locate == nil && value.isNull:
		return block{{op: opNull, variable: target.variable}}
	case target.locate == nil && from != nil:
		return from.instruction(opLoadField, opLoadSlot, target.variable)
	case value.eval == nil && into != nil:
		return into.instruction(opStoreField, opStoreSlot, value.variable)
	}
	return step(func() bool {
		id := value.of(m)
		m.store(target.in(m), id, target.hints)
		return false
	}).block()
}

func (c *compiler) getStep(n *node) block {
	m, read := c.m, c.object(n)
	return plainly(func() { read.of(m) }).block()
}

func (c *compiler) dropStep(n *node) block {
	m, tree := c.m, c.parse(n)
	if coll := c.collection(tree); coll != nil {
		return plainly(func() { coll.empty(m, n) }).block()
	}
	p := new(c.place(n, tree))
	return plainly(func() { m.clear(p.in(m)) }).block()
}

func (c *compiler) letStep(n *node) block {
	checkIdentifier(n, n.Key)
	s := c.lookup(n, n.Key)
	if s.kind != numberSymbol {
		failf(n, "it is %s, which let cannot set", kindNames[s.kind])
	}
	v := new(c.amount(n, s.unit))
	s.unit = v.unit
	return block{{op: opLet, symbol: s, number: v}}
}

// present compiles an object that must not be null.
func (c *compiler) present(n *node) func() trace.ID {
	m, value := c.m, c.object(n)
	return func() trace.ID {
		id := value.of(m)
		if id == 0 {
			failf(n, "%s is null", n.Text())
		}
		return id
	}
}

func (c *compiler) hintStep(n *node) block {
	m, value, hints := c.m, c.present(n.WithText("hint", n.Key)), hintsOf(n)
	return plainly(func() { m.b.Hint(value(), hints) }).block()
}

// objectEvents are the events that name only an object.
var objectEvents = map[string]func(*trace.Builder, trace.ID){
	"touch": (*trace.Builder).Touch, "pin": (*trace.Builder).Pin, "unpin": (*trace.Builder).Unpin,
}

func (c *compiler) objectStep(n *node, event func(*trace.Builder, trace.ID)) block {
	m, value := c.m, c.present(n)
	return plainly(func() {
		m.b.Pos.Line = n.Line
		event(m.b, value())
	}).block()
}

func (c *compiler) loadsStep(n *node) step {
	m, count := c.m, c.count(n, 0, 0, maxCount)
	return plainly(func() { m.b.Loads(count()) })
}

func (c *compiler) workStep(head, n *node) step {
	m, draw, work := c.m, c.amount(head, duration).eval, (*trace.Builder).Work
	if safepoints := n.Get("safepoints"); safepoints != nil && !safepoints.Bool() {
		work = (*trace.Builder).Spin
	}
	return plainly(func() {
		time := object.Nanos(whole(head, draw(), 0, maxExact))
		m.b.Pos.Line = head.Line
		work(m.b, time)
		m.running.time += time
		m.giveWay(timeSlice)
	})
}

func (c *compiler) labelStep(n *node) step {
	m, name := c.m, traceName(n, n.Text())
	c.labels[name] = true
	return plainly(func() { m.b.Label(name) })
}

// maxDepth bounds the depth or generation of a collection, far above any that has a meaning.
const maxDepth = 1 << 30

func (c *compiler) collectStep(n, all *node) step {
	m, collect := c.m, (*trace.Builder).Collect
	if all.Get("keep-soft").Bool() {
		collect = (*trace.Builder).CollectGently
	}
	if generation := n.Get("generation"); generation != nil {
		if keep := all.Get("keep-soft"); keep != nil {
			failf(keep, "it goes with a depth, not with a generation")
		}
		oldest := c.count(generation, 0, 0, maxDepth)
		return plainly(func() { m.b.CollectGeneration(oldest()) })
	}
	if n.Kind == yamlfile.Null {
		n = nil
	}
	depth := c.count(n, 1, 0, maxDepth)
	return plainly(func() { collect(m.b, depth()) })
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
