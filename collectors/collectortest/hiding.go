package collectortest

import (
	"math/rand/v2"

	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

// These cases make the lost object problem (Wilson, 1992): during marking, the only reference
// to an unmarked object moves to a place that the marker has passed, or will never visit.
var hidingCases = []testCase{
	{"a reference that moves between objects during marking is not lost", shadeOverwritten, func(s *subject) {
		s.hide(func(g *shellGame) {
			i, j := g.pick(), g.pick()
			g.do("set hand %d", g.peas[i])
			g.do("set %d.1 %d", g.shells[i], g.peas[j])
			g.do("set %d.1 %d", g.shells[j], g.peas[i])
			g.peas[i], g.peas[j] = g.peas[j], g.peas[i]
		})
	}},
	{"a reference that moves to a root during marking is not lost", shadeOrRescanRoots, func(s *subject) {
		s.hide(func(g *shellGame) {
			i, root := g.pick(), g.random.IntN(len(g.held))
			if g.held[root] == 0 {
				g.held[root] = g.new("Leaf r%d size=16", root)
			}
			g.do("set hand %d", g.peas[i])
			g.do("set %d.1 %d", g.shells[i], g.held[root])
			g.do("set r%d %d", root, g.peas[i])
			g.peas[i], g.held[root] = g.held[root], g.peas[i]
		})
	}},
	{"a reference that moves to an object born during marking is not lost", keepNewborns, func(s *subject) {
		s.hide(func(g *shellGame) {
			i := g.pick()
			box := g.new("Node hand size=16")
			g.do("set %d.0 %d", box, g.peas[i])
			g.do("set %d.1 %d", g.shells[i], box)
		})
	}},
}

// A shellGame is a list of objects, the shells. Each has the only path to another object, its pea.
type shellGame struct {
	*program
	random       *rand.Rand
	shells, peas []int64
	// held are the peas in roots. Each stays for many moves, so that marking may end meanwhile.
	held [64]int64
}

func (g *shellGame) pick() int { return g.random.IntN(len(g.shells)) }

// hide plays the game in a small heap, where a failure has a short trace, and in one where marking takes longer.
func (s *subject) hide(move func(*shellGame)) {
	s.Helper()
	// Background threads could mark so small a heap within the fixed cost of one pause, before the next move.
	costs := sim.DefaultProfile()
	costs.Costs[heap.Pauses] = sim.Cost{}
	for _, limit := range []object.Bytes{32 * object.KiB, 256 * object.KiB} {
		t := s.read(play(limit*3/4, move).text.String())
		s.replay(t, sim.Config{Heap: limit, Costs: costs}).ends(sim.OK, sim.OutOfMemory, sim.Thrashing)
	}
}

// play makes a move after each few allocations. A trace cannot know when a collector marks, so
// the moves never stop, and the live data grows from nothing, past any likely threshold for marking.
func play(live object.Bytes, move func(*shellGame)) *shellGame {
	const shell, pea = 96, 32
	g := &shellGame{program: newWeakProgram(), random: rand.New(rand.NewPCG(1, 3))}
	for last := g.new("Node list"); len(g.shells)*(shell+pea) < int(live); {
		last = g.new("Node %d.0 size=%d", last, shell)
		g.shells, g.peas = append(g.shells, last), append(g.peas, g.new("Leaf %d.1 size=%d", last, pea))
		g.new("Leaf junk size=256")
		move(g)
		g.do("work 10ns") // a concurrent collector gets a step at each
	}
	return g
}
