package workload

import (
	"math/rand/v2"

	"github.com/expr-lang/expr/ast"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

// A collection is a container of bounded size that lives as long as the program.
type collection struct {
	name     string
	hints    object.Hints
	capacity int64
	random   bool // a new member replaces a random one, not the oldest

	// Members are in the slots of an array that a global holds, or else in roots.
	array  *site
	global int
	roots  []uint32

	length, oldest int64
}

func (c *compiler) declareCollection(n *node) {
	s := c.declare(n, n.Key, collectionSymbol)
	coll := &collection{
		name: n.Key, hints: hintsOf(n.Get("hints")), random: n.Get("replace").Text() == "random", global: s.index,
		capacity: int64(c.fixedCount(n.Get("capacity"), 1, object.MaxSlots)),
	}
	if n.Get("hold").Text() != "roots" {
		k := c.addClass(n, n.Key+"[]", int(coll.capacity))
		k.members = coll.hints // the array may be reached by other names
		if strength, ok := strengths[n.Get("hold").Text()]; ok {
			k.value.Layout = uniformLayout(int64(c.fixedCount(n.Get("capacity"), 1, maxWeakMembers)), strength)
		}
		coll.array = c.site(n, n.WithText("", n.Key), k)
	}
	s.collection, c.m.collections = coll, append(c.m.collections, coll)
}

// collection returns the collection that tree names, or nil.
func (c *compiler) collection(tree ast.Node) *collection {
	if id, ok := tree.(*ast.IdentifierNode); ok && c.find(id.Value) != nil {
		return c.find(id.Value).collection
	}
	return nil
}

// member locates member i.
func (coll *collection) member(m *machine, n *node, i int64) trace.Place {
	if i >= coll.capacity {
		failf(n, "the index %d is out of range: %s has room for %d", i, coll.name, coll.capacity)
	}
	if coll.array != nil {
		return m.slot(n, m.b.PeekRoot(global(coll.global)), i)
	}
	for int64(len(coll.roots)) <= i {
		coll.roots = append(coll.roots, m.numberedRoot(coll.name, len(coll.roots)).Slot)
	}
	return trace.Place{Slot: coll.roots[i]}
}

// place compiles the place of some member. A store there makes the collection long enough to include it.
func (coll *collection) place(m *machine, n *node, index func() int64) place {
	return place{
		hints:  coll.hints,
		locate: func() trace.Place { return coll.member(m, n, index()) },
		claim: func() trace.Place {
			i := index()
			coll.length = max(coll.length, i+1)
			return coll.member(m, n, i)
		},
	}
}

// next compiles the place of a new member.
func (coll *collection) next(c *compiler, n *node) place {
	var random *rand.Rand
	if coll.random {
		random = c.generator()
	}
	return coll.place(c.m, n, func() int64 {
		switch {
		case coll.length < coll.capacity:
			return coll.length
		case coll.random:
			return random.Int64N(coll.capacity)
		}
		i := coll.oldest
		if coll.oldest++; coll.oldest == coll.capacity {
			coll.oldest = 0
		}
		return i
	})
}

func (coll *collection) empty(m *machine, n *node) {
	for i := range coll.length {
		m.tick(n)
		m.clear(coll.member(m, n, i))
	}
	coll.length, coll.oldest = 0, 0
}
