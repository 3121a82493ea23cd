package workload

import (
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/gcsim-project/gcsim/internal/yamlfile"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

func (m *machine) root(v rootVariable) trace.Place {
	number := uint32(v.index)
	if v.local {
		number = m.stack[m.frame.objects+int(v.index)].Slot
	}
	return trace.Place{Slot: number}
}

// A reference is a compiled expression that gives an object, or null. It reads
// from the roots and changes nothing, so what it gives is always reachable.
type reference struct {
	eval     func() trace.ID
	variable rootVariable  // if eval is nil
	slot     *variableSlot // if it reads a slot of a variable
	isNull   bool
}

// A variableSlot is variable.field or variable.(index), which an instruction can load or store.
type variableSlot struct {
	at     *node
	holder rootVariable
	field  *fieldAccess
	index  *number // if field is nil
}

// heldBy returns the slot if its holder is a variable, and otherwise nil.
func (s variableSlot) heldBy(holder reference) *variableSlot {
	if holder.eval != nil {
		return nil
	}
	s.holder = holder.variable
	return &s
}

// instruction moves a reference between the slot and a variable, by one of two opcodes.
func (s *variableSlot) instruction(byField, byIndex opcode, v rootVariable) block {
	in := instruction{op: byField, at: s.at, variable: v, other: s.holder, field: s.field, number: s.index}
	if s.field == nil {
		in.op = byIndex
	}
	return block{in}
}

func (r *reference) of(m *machine) trace.ID { return m.objectFrom(r.eval, r.variable) }

// objectFrom and placeFrom take the function as an argument, as only so are they small enough to inline.
func (m *machine) objectFrom(eval func() trace.ID, v rootVariable) trace.ID {
	if eval != nil {
		return eval()
	}
	return m.b.PeekRoot(m.root(v))
}

func (m *machine) placeFrom(locate func() trace.Place, v rootVariable) trace.Place {
	if locate != nil {
		return locate()
	}
	return m.root(v)
}

// A place is a compiled target of a store, with the hints that a store there adds.
type place struct {
	locate   func() trace.Place
	variable rootVariable       // if locate is nil
	claim    func() trace.Place // if set, a store uses it in place of locate
	read     func() trace.ID    // if set, a quicker way to locate and read it
	slot     *variableSlot      // if it is a slot of a variable
	hints    object.Hints
}

func (p *place) in(m *machine) trace.Place { return m.placeFrom(p.locate, p.variable) }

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

var null = reference{eval: func() trace.ID { return 0 }, isNull: true}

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
		return reference{eval: func() trace.ID {
			if test() != 0 {
				return a.of(m)
			}
			return b.of(m)
		}}
	case *ast.IdentifierNode:
		if s := c.lookup(n, tree.Value); s.kind == objectSymbol || s.kind == collectionSymbol && s.collection.array != nil {
			return reference{variable: s.root()}
		}
	}
	p := c.place(n, tree)
	if p.read != nil {
		return reference{eval: p.read, slot: p.slot}
	}
	return reference{eval: func() trace.ID { return m.read(p.locate()) }}
}

// target compiles where a step stores. A collection's name stands for its next member.
func (c *compiler) target(n *node, source string) *place {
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
	return &p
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
	}
	return place{hints: s.hints, variable: s.root()}
}

// index compiles the number of a slot or a member.
func (c *compiler) index(n *node, tree ast.Node) func() int64 {
	m, v := c.m, c.indexNumber(n, tree)
	return func() int64 { return asIndex(n, v.of(m)) }
}

func (c *compiler) indexNumber(n *node, tree ast.Node) *number {
	v := c.numeric(n, tree)
	plain.join(n, v.unit)
	return &v
}

func asIndex(n *node, i float64) int64 {
	if !(i >= 0 && i <= maxExact) {
		failf(n, "%s cannot be an index", show(i))
	}
	return int64(i)
}

func (c *compiler) slot(n *node, from, slot ast.Node) place {
	m := c.m
	if name, ok := slot.(*ast.StringNode); ok {
		return c.field(n, from, name.Value)
	}
	if coll := c.collection(from); coll != nil {
		return coll.place(m, n, c.index(n, slot))
	}
	index, holder := c.indexNumber(n, slot), c.reference(n, from)
	return place{
		locate: func() trace.Place { return m.slot(n, holder.of(m), asIndex(n, index.of(m))) },
		read:   func() trace.ID { return m.b.GetUnchecked(m.slot(n, holder.of(m), asIndex(n, index.of(m)))) },
		slot:   variableSlot{at: n, index: index}.heldBy(holder),
	}
}

// A fieldAccess is holder.name. It remembers the slot that the name had in the last class that it met.
type fieldAccess struct {
	at     *node
	from   ast.Node
	name   string
	fields []field

	class trace.ClassID
	slot  uint32 // more than any object has, at first
}

func (c *compiler) field(n *node, from ast.Node, name string) place {
	m, holder := c.m, c.reference(n, from)
	f := &fieldAccess{at: n, from: from, name: name, fields: named(n, "field", name, c.fields), slot: object.MaxSlots}
	return place{
		locate: func() trace.Place { return f.in(m, holder.of(m)) },
		read:   func() trace.ID { return m.b.GetUnchecked(f.in(m, holder.of(m))) },
		slot:   variableSlot{at: n, field: f}.heldBy(holder),
	}
}

// in returns the field's place in an object.
func (f *fieldAccess) in(m *machine, id trace.ID) trace.Place {
	if class, slots := m.b.Shape(id); f.slot >= slots || f.class != class {
		f.lookUp(m, id)
	}
	return trace.Place{Holder: id, Slot: f.slot}
}

func (f *fieldAccess) lookUp(m *machine, id trace.ID) {
	if id == 0 {
		failf(f.at, "%s is null, so it has no field %s", strings.ReplaceAll(f.from.String(), slotMethod, ""), f.name)
	}
	k := m.classOf(id)
	i := slices.IndexFunc(f.fields, func(each field) bool { return each.class == k })
	if i < 0 {
		failf(f.at, "%s has no field %s", m.describe(id), f.name)
	}
	f.class, f.slot = k.id, m.slot(f.at, id, int64(f.fields[i].slot)).Slot
}

// length compiles the number of a collection's members, or of an object's slots.
func (c *compiler) length(n *node, of ast.Node) number {
	if coll := c.collection(of); coll != nil {
		return number{unit: plain, eval: func() float64 { return float64(coll.length) }}
	}
	m, holder := c.m, c.reference(n, of)
	return number{unit: plain, eval: func() float64 { return float64(m.b.Slots(holder.of(m))) }}
}

// pick compiles a random member of a collection, or a random slot of an object.
func (c *compiler) pick(n *node, from ast.Node) place {
	m, random := c.m, c.generator()
	if coll := c.collection(from); coll != nil {
		return coll.place(m, n, func() int64 { return random.Int64N(max(coll.length, 1)) })
	}
	holder := c.reference(n, from)
	return place{locate: func() trace.Place {
		id := holder.of(m)
		return m.slot(n, id, random.Int64N(max(int64(m.b.Slots(id)), 1)))
	}}
}
