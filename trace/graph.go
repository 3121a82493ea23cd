package trace

import (
	"fmt"
	"math/bits"

	"github.com/gcsim-project/gcsim/object"
)

// A node is an object that is live, or dead and not yet found to be.
type node struct {
	first, slots uint32 // its cells
	count        uint32 // references from objects
	pins         uint32 // references from roots, and one if it is immortal
	stamp        uint32 // where in the window it last lost a reference, if it is a suspect
	known        uint32 // the last epoch in which it was seen to be reachable
	site         SiteID
	hints        object.Hints
	flags        uint8
}

const (
	inUse   = 1 << iota
	suspect // it is on the list of suspects; this outlasts the object, as the entry does
	visited // by the walk that is under way
	written // one of its slots has been stored into
	found   // dead, at the event that its stamp gives
)

// graph is the program's heap as the Builder knows it.
type graph struct {
	nodes []node // node 0 is null
	cells []ID   // the slots of all objects
	roots []ID

	// Free IDs are bits, handed out a word at a time, so that objects born
	// together stay close in memory here and in a replay, and encode as small steps.
	freeBits  []uint64
	freeWords []uint32 // the words that are not 0
	freeCells [smallSlots + 32][]uint32

	// referrers lists, for each object, the places that have held it, some of
	// them no longer. It is nil until something needs it.
	referrers [][]Place
}

func newGraph() graph { return graph{nodes: make([]node, 1), freeBits: make([]uint64, 1)} }

// Objects with more slots than this get a power of two of cells, so that runs can be reused.
const smallSlots = 16

func cellClass(slots uint32) (class int, cells uint32) {
	if slots <= smallSlots {
		return int(slots), slots
	}
	log := bits.Len32(slots - 1)
	return smallSlots + log, 1 << log
}

var (
	errTooManyObjects = fmt.Errorf("more objects are live at once than the limit of %d", MaxLiveObjects)
	errTooManySlots   = fmt.Errorf("live objects take more slots than the limit of %d", MaxLiveSlots)
)

func (g *graph) allocate(site SiteID, slots uint32) (ID, error) {
	var first uint32
	if class, cells := cellClass(slots); len(g.freeCells[class]) > 0 {
		first = pop(&g.freeCells[class])
	} else if first = uint32(len(g.cells)); first+cells > MaxLiveSlots {
		return 0, errTooManySlots
	} else if cells > 0 {
		g.cells = extend(g.cells, int(first+cells))
	}
	var id ID
	if n := len(g.freeWords); n > 0 {
		w := g.freeWords[n-1]
		word := &g.freeBits[w]
		id = ID(w<<6) + ID(bits.TrailingZeros64(*word))
		if *word &= *word - 1; *word == 0 {
			g.freeWords = g.freeWords[:n-1]
		}
	} else if id = ID(len(g.nodes)); id > MaxLiveObjects {
		return 0, errTooManyObjects
	} else {
		g.grow()
	}
	n := &g.nodes[id]
	n.first, n.slots, n.site = first, slots, site
	n.count, n.stamp, n.hints = 0, 0, 0
	n.flags |= inUse
	return id, nil
}

func (g *graph) grow() {
	g.nodes = extend(g.nodes, len(g.nodes)+1)
	g.freeBits = extend(g.freeBits, len(g.nodes)>>6+1)
	if g.referrers != nil {
		g.referrers = extend(g.referrers, len(g.nodes))
	}
}

// free recycles an object whose slots are all null.
func (g *graph) free(id ID) {
	n := &g.nodes[id]
	n.flags, n.pins = n.flags&suspect, 0
	if n.slots > 0 {
		class, _ := cellClass(n.slots)
		g.freeCells[class] = append(g.freeCells[class], n.first)
		n.slots = 0
	}
	word := &g.freeBits[id>>6]
	if *word == 0 {
		g.freeWords = append(g.freeWords, uint32(id>>6))
	}
	*word |= 1 << (id & 63)
	if g.referrers != nil {
		g.forgetReferrers(id)
	}
}

func (g *graph) exists(id ID) bool { return int(id) < len(g.nodes) && g.nodes[id].flags&inUse != 0 }

func (g *graph) slotsOf(id ID) []ID {
	n := &g.nodes[id]
	return g.cells[n.first : n.first+n.slots]
}

func (g *graph) cell(p Place) *ID {
	if p.Holder == 0 {
		return &g.roots[p.Slot]
	}
	return &g.cells[g.nodes[p.Holder].first+p.Slot]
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
