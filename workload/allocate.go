package workload

import (
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

// A maker allocates what the keys of a new, queue, cache or churn step describe.
type maker struct {
	m     *machine
	at    *node
	site  *site
	hints object.Hints
	// size and slots are nil where the value beside them holds.
	size       func() object.Bytes
	slots      func() int64
	usualSize  object.Bytes
	usualSlots uint32
	shape      *shape       // nil for one object
	divisible  bool         // other threads may run while a shape is built
	made       object.Bytes // in all, so far
}

func (c *compiler) maker(n *node) *maker {
	k := named(n.Get("class"), "class", n.Get("class").Text(), c.classes)
	mk := &maker{
		m: c.m, at: n, site: c.site(n, n.Get("site"), k), hints: hintsOf(n.Get("hints")),
		size: k.size, usualSize: k.value.Size, usualSlots: k.value.Slots,
	}
	if size := n.Get("size"); size != nil {
		mk.size, _ = c.size(size)
	} else if k.fixedSize && n.Get("slots") == nil {
		mk.size = nil
	}
	mk.shape = c.shape(n)
	if layout := k.value.Layout; len(layout) > 0 && layout[0].Index < mk.links() {
		failf(n.Get("shape"), "this %s links objects through slot %d, which is not strong in %s", n.Get("shape").Text(), layout[0].Index, k.value.Name)
	}
	if slots := n.Get("slots"); slots != nil {
		mk.slots = c.count(slots, 0, int64(max(mk.links(), k.value.Layout.Slots())), object.MaxSlots)
	} else if mk.usualSlots < mk.links() {
		failf(n.Get("shape"), "this %s needs %d slots, and %s has %d", n.Get("shape").Text(), mk.links(), k.value.Name, mk.usualSlots)
	}
	return mk
}

// links returns how many slots of each object the shape takes.
func (mk *maker) links() uint32 {
	if mk.shape == nil {
		return 0
	}
	return mk.shape.links
}

// one allocates a single object.
func (mk *maker) one(into trace.Place, hints object.Hints) trace.ID {
	size, slots := mk.usualSize, mk.usualSlots
	if mk.slots != nil {
		slots = uint32(mk.slots())
		size = defaultSize(slots)
	}
	if mk.size != nil {
		size = mk.size()
	}
	mk.made += size
	if hints |= mk.hints; hints != 0 || into.Holder != 0 && mk.m.memberHints && mk.m.membersOf(into.Holder) != 0 {
		return mk.m.alloc(trace.Object{Site: mk.site.id, Size: size, Slots: slots, Hints: hints}, into)
	}
	return mk.m.b.AllocUnchecked(mk.site.id, size, slots, into)
}

// part allocates an object of a shape into a root.
func (mk *maker) part(root trace.Place) trace.ID {
	if mk.divisible {
		mk.m.turn(mk.at)
	} else {
		mk.m.tick(mk.at)
	}
	return mk.one(root, 0)
}

// make allocates an object or a shape. The place keeps its old value until a shape is whole.
func (mk *maker) make(into trace.Place, hints object.Hints) {
	if mk.m.b.Pos.Line = mk.at.Line; mk.shape == nil {
		mk.one(into, hints)
	} else {
		mk.makeShape(into, hints)
	}
}

func (mk *maker) makeShape(into trace.Place, hints object.Hints) {
	m := mk.m
	extent, spare := mk.shape.measure()
	roots := m.scratch(mk.at, spare+1)
	if into.Holder == 0 && hints == 0 && m.b.Peek(into) == 0 && m.alone() {
		mk.shape.build(mk, extent, into, roots)
		return
	}
	holds := into.Holder != 0 && mk.divisible && !m.alone() // another thread might drop the holder
	if holds {
		roots = m.scratch(mk.at, spare+2)
		m.b.Set(roots[spare+1], into.Holder)
	}
	mk.shape.build(mk, extent, roots[0], roots[1:])
	if holds && m.b.PeekRoot(roots[spare+1]) == 0 { // or finalize it
		m.clear(roots[0])
	} else if m.move(into, roots[0], hints); holds {
		m.clear(roots[spare+1])
	}
}

// storing compiles one allocation into n's target. Without one, it is garbage at once.
func (c *compiler) storing(n *node, allocate func(trace.Place, object.Hints)) step {
	if into := n.Get("into"); into != nil {
		m, target := c.m, c.target(into, into.Text())
		return func() bool {
			allocate(target.in(m), target.hints)
			return false
		}
	}
	m, temporary := c.m, c.routine.temporary()
	return func() bool {
		allocate(m.local(temporary), 0)
		m.clear(m.local(temporary))
		return false
	}
}

func (c *compiler) newStep(n *node) block {
	mk := c.maker(n)
	mk.divisible = true
	var once step
	if into := n.Get("into"); into == nil || mk.shape != nil {
		once = c.storing(n, mk.make)
	} else {
		m, target := c.m, c.target(into, into.Text())
		if target.locate == nil && target.hints == 0 && n.Get("count") == nil {
			return block{{op: opNew, at: n, variable: target.variable, maker: mk}}
		}
		once = func() bool {
			p := target.in(m)
			m.b.Pos.Line = n.Line
			mk.one(p, target.hints)
			return false
		}
	}
	if n.Get("count") == nil {
		return once.block()
	}
	m, count := c.m, c.count(n.Get("count"), 1, 0, maxCount)
	return plainly(func() {
		for range count() {
			m.turn(n)
			once()
		}
	}).block()
}
