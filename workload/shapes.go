package workload

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

// A shape is a structure of objects of one class.
type shape struct {
	links uint32 // the slots that it uses in each object
	// measure gives the length or depth of the next one, and the spare roots that it needs.
	measure func() (extent int64, spare int)
	// build leaves it in the root top, which was null.
	build func(mk *maker, extent int64, top trace.Place, spare []trace.Place)
}

// shapeKeys lists the keys that each shape takes. It must have the first.
var shapeKeys = map[string][]string{
	"list": {"length", "links", "build"}, "ring": {"length", "links", "build"}, "tree": {"depth", "fanout", "build"},
	"dag": {"length", "fanout"}, "graph": {"length", "fanout"},
}

// shape compiles the shape that n asks for, or returns nil.
func (c *compiler) shape(n *node) *shape {
	name := n.Get("shape").Text()
	for _, key := range []string{"length", "depth", "links", "fanout", "build"} {
		switch given := n.Get(key); {
		case given == nil:
		case name == "":
			failf(given, "it describes a shape, and the step has none")
		case !slices.Contains(shapeKeys[name], key):
			failf(given, "a %s has none; its size is its %s", name, shapeKeys[name][0])
		}
	}
	if name == "" {
		return nil
	}
	measured := n.Get(shapeKeys[name][0])
	if measured == nil {
		failf(n.Get("shape"), "a %s needs a %s", name, shapeKeys[name][0])
	}
	extent, down := c.count(measured, 0, 0, trace.MaxLiveObjects), n.Get("build").Text() == "down"
	s := &shape{links: 2, measure: func() (int64, int) { return extent(), 1 }}
	if fanout := n.Get("fanout"); fanout != nil {
		s.links = uint32(c.fixedCount(fanout, 2, object.MaxSlots))
	}
	switch name {
	case "tree":
		s.measure, s.build = treeMeasure(measured, extent, int(s.links)), (*maker).treeUp
		if down {
			s.build = (*maker).treeDown
		}
	case "list", "ring":
		if n.Get("links").Text() != "double" {
			s.links = 1
		}
		s.build = chain{down: down, closed: name == "ring", double: s.links == 2}.build
	default:
		s.build = (&graph{random: c.generator(), cyclic: name == "graph"}).build
	}
	return s
}

func treeMeasure(n *node, depth func() int64, fanout int) func() (int64, int) {
	deepest := int64(math.Log((trace.MaxLiveObjects+1)*float64(fanout-1)+1)/math.Log(float64(fanout))) - 1
	return func() (int64, int) {
		d := depth()
		if d > deepest {
			failf(n, "a tree of depth %d has more objects than the limit of %d", d, trace.MaxLiveObjects)
		}
		return d, int(d)*(fanout-1) + 1
	}
}

// link is machine.store for a slot of one of a shape's objects, whose class is known without looking.
func (mk *maker) link(into trace.Place, id trace.ID) {
	if mk.site.class.members != 0 {
		mk.m.giveHints(into, id, 0)
	}
	mk.m.b.SetSlot(into, id)
}

// treeUp builds the children, each in a root, and then their parent.
func (mk *maker) treeUp(depth int64, top trace.Place, spare []trace.Place) {
	if depth == 0 {
		mk.part(top)
		return
	}
	m, last := mk.m, mk.shape.links-1
	mk.treeUp(depth-1, top, spare)
	for i := range last {
		mk.treeUp(depth-1, spare[i], spare[i+1:])
	}
	parent := mk.part(spare[last])
	if mk.site.class.members == 0 && m.b.Adopt(top, spare[:last+1]) {
		return
	}
	mk.link(parent.Slot(0), m.b.PeekRoot(top))
	for i := range last {
		mk.link(parent.Slot(i+1), m.b.PeekRoot(spare[i]))
	}
	m.b.SetRoot(top, parent)
	for _, root := range spare[:last+1] {
		m.b.SetRoot(root, 0)
	}
}

func (mk *maker) treeDown(depth int64, top trace.Place, spare []trace.Place) {
	mk.populate(mk.part(top), depth, spare)
}

// populate gives an object all its children, and then each child its own.
func (mk *maker) populate(parent trace.ID, depth int64, spare []trace.Place) {
	if depth == 0 {
		return
	}
	m := mk.m
	for i := range mk.shape.links {
		mk.link(parent.Slot(i), mk.part(spare[0]))
	}
	for i := range mk.shape.links {
		child := m.b.GetUnchecked(parent.Slot(i))
		m.b.SetRoot(spare[0], child)
		mk.populate(child, depth-1, spare[1:])
	}
	m.b.SetRoot(spare[0], 0)
}

// A chain is a list or a ring. Slot 0 refers to the next object, and slot 1 to the one before.
type chain struct{ down, closed, double bool }

func (ch chain) build(mk *maker, length int64, top trace.Place, spare []trace.Place) {
	if length == 0 {
		return
	}
	m := mk.m
	link := func(from, to trace.ID) {
		mk.link(from.Slot(0), to)
		if ch.double {
			mk.link(to.Slot(1), from)
		}
	}
	head := mk.part(top)
	tail := head
	for range length - 1 {
		id := mk.part(spare[0])
		if ch.down {
			link(tail, id)
			tail = id
		} else {
			link(id, head)
			m.b.SetRoot(top, id)
			head = id
		}
	}
	m.clear(spare[0])
	if ch.closed {
		link(tail, head)
	}
}

// A graph is a list through slot 0, which keeps all of it reachable, with random
// references in the other slots. Unless it is cyclic, they go to older objects.
type graph struct {
	random *rand.Rand
	cyclic bool
}

func (g *graph) build(mk *maker, length int64, top trace.Place, spare []trace.Place) {
	m := mk.m
	ids := make([]trace.ID, 0, length)
	scatter := func(from trace.ID) {
		for i := uint32(1); i < mk.shape.links; i++ {
			mk.link(from.Slot(i), ids[g.random.IntN(len(ids))])
		}
	}
	for i := range length {
		id := mk.part(spare[0])
		if i > 0 {
			mk.link(id.Slot(0), ids[i-1])
			if !g.cyclic {
				scatter(id)
			}
		}
		m.b.SetRoot(top, id)
		ids = append(ids, id)
	}
	m.clear(spare[0])
	if g.cyclic {
		for _, id := range ids {
			m.tick(mk.at)
			scatter(id)
		}
	}
}
