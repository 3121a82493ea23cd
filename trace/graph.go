package trace

import (
	"fmt"
	"math/bits"

	"github.com/gcsim-project/gcsim/internal/hostmem"
	"github.com/gcsim-project/gcsim/object"
)

// A node is an object that is live, or dead and not yet found to be.
type node struct {
	// own holds its slots if they are few, which spares a second cache miss. Otherwise it has where their run of cells starts, and how many they are.
	own   [ownSlots]ID
	count uint32 // references from objects
	roots uint32 // references from roots, and one if it is immortal
	size  object.Bytes
	site  SiteID
	hints object.Hints
	flags uint8
	owned uint8 // how many slots it has, or inCells
}

const (
	ownSlots = 2
	inCells  = ownSlots + 1
)

func (n *node) slots() uint32 {
	if n.owned > ownSlots {
		return uint32(n.own[1])
	}
	return uint32(n.owned)
}

// A mark is the part of a node that only the search for dead cycles needs.
type mark struct {
	stamp uint32 // where in the window it last lost a reference, if it is a suspect
	known uint32 // the last epoch in which it was seen to be reachable
}

const (
	inUse       = 1 << iota
	suspect     // it is on the list of suspects; this outlasts the object, as the entry does
	visited     // by the walk that is under way
	written     // one of its slots has been stored into
	found       // dead, at the event that its stamp gives
	lost        // dead, as a search has shown, at an event that is not yet known
	holdsWeakly // it has slots that are not strong
	heldWeakly  // such a slot has referred to it
)

// graph is the program's heap as the Builder knows it.
type graph struct {
	nodes []node // node 0 is null
	marks []mark // by ID too
	roots []ID

	cellPool // the slots of objects that have more than ownSlots

	// Free IDs are bits, handed out a word at a time, and only from words that
	// are at least half free. So objects born together stay close in memory,
	// here and in a replay, and encode as small steps.
	words     []idWord
	freeWords []uint32 // the words that are open

	shields []uint64 // a bit for each ID, which a search for dead cycles sets without fetching the node

	// referrers lists, for each object, the places that have held it, some of
	// them no longer. It is nil until something needs it.
	referrers [][]Place
	forest    *forest    // nil until a search has been long
	weak      *weakness  // nil until an object has a slot that is not strong
	pins      map[ID]int // how often each pinned object is
	watched   bool       // one of these four is in use
	consulted int64      // the event at which referrers was last needed
}

type idWord struct {
	free uint64
	open bool
}

func newGraph() graph {
	// Null has a root, so that nothing takes it for dead.
	return graph{nodes: []node{{roots: 1}}, marks: make([]mark, 1), words: make([]idWord, 1), pins: map[ID]int{}}
}

var (
	errTooManyObjects = fmt.Errorf("live objects, with the gaps between them, pass the limit of %d", MaxLiveObjects)
	errTooManySlots   = fmt.Errorf("live objects take more slots than the limit of %d", MaxLiveSlots)
)

// freeID takes the next ID that has been used before, or returns null if there is none.
func (g *graph) freeID() ID {
	n := len(g.freeWords) - 1
	if n < 0 {
		return 0
	}
	word := &g.words[g.freeWords[n]]
	id := ID(g.freeWords[n]<<6) + ID(bits.TrailingZeros64(word.free))
	if word.free &= word.free - 1; word.free == 0 {
		word.open, g.freeWords = false, g.freeWords[:n]
	}
	return id
}

// prepare returns an ID with so many slots: the one given, unless that is null.
func (g *graph) prepare(id ID, slots uint32) (ID, error) {
	if id == 0 {
		if id = ID(len(g.nodes)); id > MaxLiveObjects {
			return 0, errTooManyObjects
		}
		g.grow()
	}
	n := &g.nodes[id]
	if slots <= ownSlots {
		n.owned = uint8(slots)
		return id, nil
	}
	first, ok := g.takeCells(slots, MaxLiveSlots)
	if !ok {
		return 0, errTooManySlots
	}
	n.own, n.owned = [ownSlots]ID{ID(first), ID(slots)}, inCells
	return id, nil
}

func (g *graph) grow() {
	n := len(g.nodes) + 1
	g.nodes, g.marks, g.words = extendByID(g.nodes, n), extendByID(g.marks, n), extend(g.words, n>>6+1)
	if g.referrers != nil {
		g.referrers = extend(g.referrers, len(g.nodes))
	}
	if g.forest != nil {
		g.forest.twigs = extend(g.forest.twigs, len(g.nodes))
	}
}

// extendByID is extend for a table with an entry for each object. Until it is large it grows fourfold,
// as copies are most of what growth costs, and pages that are never used cost nothing.
func extendByID[T any](table []T, n int) []T {
	if n > cap(table) && n < 1<<20 {
		table = hostmem.Reserve(table, 4*n)
	}
	return extend(table, n)
}

// empty sets a place to null, and leaves the counts to the caller.
func (g *graph) empty(holder ID, cell *ID) {
	if g.watched {
		g.watchStore(holder, *cell, 0)
	}
	*cell = 0
}

// watchStore tells what remembers proofs of a store into an object, or into a root if holder is 0.
func (g *graph) watchStore(holder, old, id ID) {
	if g.forest != nil {
		g.forest.stored(holder, old, id)
	}
	if g.weak != nil {
		g.weak.certificates.doubt(old)
	}
}

// free recycles an object whose slots are all null.
func (g *graph) free(id ID) {
	n := &g.nodes[id]
	if g.watched {
		g.forget(id, n)
	}
	if n.owned == inCells {
		g.returnCells(uint32(n.own[0]), n.slots())
		n.own = [ownSlots]ID{}
	}
	n.flags, n.roots, n.owned = n.flags&suspect, 0, 0
	word := &g.words[id>>6]
	if word.free |= 1 << (id & 63); !word.open && bits.OnesCount64(word.free) >= 32 {
		word.open, g.freeWords = true, append(g.freeWords, uint32(id>>6))
	}
}

func (g *graph) forget(id ID, n *node) {
	if n.flags&(holdsWeakly|heldWeakly) != 0 {
		g.weak.forget(id)
	}
	if g.weak != nil {
		g.weak.certificates.revoke(id)
	}
	if len(g.pins) > 0 {
		delete(g.pins, id)
	}
	if g.referrers != nil {
		g.forgetReferrers(id)
	}
	if g.forest != nil {
		g.forest.remove(id)
	}
}

func (g *graph) exists(id ID) bool { return int(id) < len(g.nodes) && g.nodes[id].flags&inUse != 0 }

func (g *graph) slotsOf(id ID) []ID {
	n := &g.nodes[id]
	if n.owned <= ownSlots {
		return n.own[:n.owned]
	}
	return g.cells[n.own[0]:][:n.own[1]]
}

// slotIn returns a slot that the object has.
func (g *graph) slotIn(n *node, slot uint32) *ID {
	if n.owned <= ownSlots {
		return &n.own[slot%ownSlots]
	}
	return &g.cells[uint32(n.own[0])+slot]
}

func (g *graph) cell(p Place) *ID {
	if p.Holder == 0 {
		return &g.roots[p.Slot]
	}
	return g.slotIn(&g.nodes[p.Holder], p.Slot)
}

// reach returns list with all that it reaches, each marked visited. It does
// not go into what is visited already, nor into immortals.
func (g *graph) reach(list []ID) []ID {
	for _, id := range list {
		g.nodes[id].flags |= visited
	}
	for i := 0; i < len(list); i++ {
		for _, to := range g.slotsOf(list[i]) {
			if n := &g.nodes[to]; to != 0 && n.flags&visited == 0 && n.hints&object.Immortal == 0 {
				n.flags |= visited
				list = append(list, to)
			}
		}
	}
	return list
}
