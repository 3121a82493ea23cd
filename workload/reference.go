package workload

import (
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/gcsim-project/gcsim/internal/yamlfile"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

// A reference is a compiled expression that gives an object, or null. It reads
// from the roots and changes nothing, so what it gives is always reachable.
type reference func() trace.ID

// A place is a compiled target of a store, with the hints that a store there adds.
type place struct {
	locate func() trace.Place
	claim  func() trace.Place // if set, a store uses it in place of locate
	hints  object.Hints
}

// placeFunctions are the functions that give a place.
var placeFunctions = []string{"pick", "walk", "nearest"}

func (c *compiler) isObject(tree ast.Node) bool {
	switch tree := tree.(type) {
	case *ast.NilNode:
		return true
	case *ast.IdentifierNode:
		s := c.find(tree.Value)
		return s != nil && s.kind >= objectSymbol
	case *ast.ConditionalNode:
		return c.isObject(tree.Exp1)
	}
	name, _, _ := functionCall(tree)
	_, _, access := slotAccess(tree)
	return access || slices.Contains(placeFunctions, name)
}

func null() trace.ID { return 0 }

// object compiles a value that must be an object or null.
func (c *compiler) object(n *node) reference {
	if n.Kind == yamlfile.Null {
		return null
	}
	return c.reference(n, c.parse(n))
}

func (c *compiler) reference(n *node, tree ast.Node) reference {
	m := c.m
	switch tree := tree.(type) {
	case *ast.NilNode:
		return null
	case *ast.ConditionalNode:
		test, a, b := c.condition(n, tree.Cond).eval, c.reference(n, tree.Exp1), c.reference(n, tree.Exp2)
		return func() trace.ID {
			if test() != 0 {
				return a()
			}
			return b()
		}
	case *ast.IdentifierNode:
		switch s := c.lookup(n, tree.Value); {
		case s.kind == objectSymbol && s.local:
			return func() trace.ID { return m.b.Peek(m.local(s.index)) }
		case s.kind == objectSymbol || s.kind == collectionSymbol && s.collection.array != nil:
			return func() trace.ID { return m.b.Peek(global(s.index)) }
		}
	}
	locate := c.place(n, tree).locate
	return func() trace.ID { return m.read(locate()) }
}

// target compiles where a step stores. A collection's name stands for its next member.
func (c *compiler) target(n *node, source string) place {
	tree := c.parse(n.WithText(n.Key, source))
	var p place
	if coll := c.collection(tree); coll != nil {
		p = coll.next(c, n)
	} else {
		p = c.place(n, tree)
	}
	if p.claim != nil {
		p.locate = p.claim
	}
	return p
}

func (c *compiler) place(n *node, tree ast.Node) place {
	if id, ok := tree.(*ast.IdentifierNode); ok {
		return c.variable(n, id.Value)
	}
	if holder, slot, ok := slotAccess(tree); ok {
		return c.slot(n, holder, slot)
	}
	switch name, args, _ := functionCall(tree); name {
	case "pick":
		arity(n, name, args, 1)
		return c.pick(n, args[0])
	case "walk":
		arity(n, name, args, 2)
		return c.walk(n, args[0], args[1])
	case "nearest":
		arity(n, name, args, 2)
		return c.nearest(n, args[0], args[1])
	}
	c.numeric(n, tree) // it may hold a misspelt name
	failf(n, "expected a variable or a field, found a number (let sets numbers)")
	return place{}
}

func (c *compiler) variable(n *node, name string) place {
	m, s := c.m, c.lookup(n, name)
	switch {
	case s.kind == captureSymbol:
		return place{hints: s.hints, locate: func() trace.Place { return m.slot(n, m.b.Peek(m.local(closureLocal)), int64(s.index)) }}
	case s.kind == collectionSymbol:
		failf(n, "%q is a collection of roots; name a member, as in pick(%[1]s) or %[1]s.0", name)
	case s.kind != objectSymbol:
		failf(n, "%q is %s, and holds no object", name, kindNames[s.kind])
	case s.local:
		return place{hints: s.hints, locate: func() trace.Place { return m.local(s.index) }}
	}
	return place{hints: s.hints, locate: func() trace.Place { return global(s.index) }}
}

// index compiles the number of a slot or a member.
func (c *compiler) index(n *node, tree ast.Node) func() int64 {
	v := c.numeric(n, tree)
	plain.join(n, v.unit)
	return func() int64 {
		i := v.eval()
		if !(i >= 0 && i <= maxExact) {
			failf(n, "%s cannot be an index", show(i))
		}
		return int64(i)
	}
}

func (c *compiler) slot(n *node, from, slot ast.Node) place {
	m := c.m
	if name, ok := slot.(*ast.StringNode); ok {
		return c.field(n, from, name.Value)
	}
	index := c.index(n, slot)
	if coll := c.collection(from); coll != nil {
		return coll.place(m, n, index)
	}
	holder := c.reference(n, from)
	return place{locate: func() trace.Place { return m.slot(n, holder(), index()) }}
}

func (c *compiler) field(n *node, from ast.Node, name string) place {
	m, holder, fields := c.m, c.reference(n, from), named(n, "field", name, c.fields)
	return place{locate: func() trace.Place {
		id := holder()
		if id == 0 {
			failf(n, "%s is null, so it has no field %s", strings.ReplaceAll(from.String(), slotMethod, ""), name)
		}
		k := m.classOf(id)
		for _, f := range fields {
			if f.class == k {
				return m.slot(n, id, int64(f.slot))
			}
		}
		failf(n, "%s has no field %s", m.describe(id), name)
		return trace.Place{}
	}}
}

// length compiles the number of a collection's members, or of an object's slots.
func (c *compiler) length(n *node, of ast.Node) number {
	if coll := c.collection(of); coll != nil {
		return number{unit: plain, eval: func() float64 { return float64(coll.length) }}
	}
	m, holder := c.m, c.reference(n, of)
	return number{unit: plain, eval: func() float64 { return float64(m.b.Slots(holder())) }}
}

// pick compiles a random member of a collection, or a random slot of an object.
func (c *compiler) pick(n *node, from ast.Node) place {
	m, random := c.m, c.generator()
	if coll := c.collection(from); coll != nil {
		return coll.place(m, n, func() int64 { return random.Int64N(max(coll.length, 1)) })
	}
	holder := c.reference(n, from)
	return place{locate: func() trace.Place {
		id := holder()
		return m.slot(n, id, random.Int64N(max(int64(m.b.Slots(id)), 1)))
	}}
}
