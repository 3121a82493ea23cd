package collectortest

import (
	"math/rand/v2"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

// In these cases the survivors lie thinly among garbage, which invites a collector to move them.
var movingCases = []testCase{
	{"the program never loads the old address of a moved object", updateReferences, func(s *subject) { s.scatter(true) }},
	{"old memory is not reused while a reference still points there", updateReferences, func(s *subject) { s.scatter(false) }},
}

// scatter replaces the entries of a table at random. Each refers to another, so most have several references.
func (s *subject) scatter(loads bool) {
	s.Helper()
	const limit, slots, steps = 128 * object.KiB, 100, 4000
	p, random := newProgram(), rand.New(rand.NewPCG(1, 4))
	table, entries := p.new("Node table size=%d slots=%d", 8*slots, slots), make([]int64, slots)
	for i := range entries {
		entries[i] = p.new("Node %d.%d", table, i)
	}
	for step := range steps {
		i, j := random.IntN(slots), random.IntN(slots)
		if step%8 == 0 {
			p.do("set %d.0 null", entries[i])
			entries[i] = p.new("Node %d.%d", table, i)
			p.do("set %d.0 %d", entries[i], entries[j])
			p.do("set r%d %d", i%4, entries[j])
		}
		p.new("Leaf junk size=192")
		p.do("work 2us")
		if loads {
			p.do("get %d.%d", table, j)
			p.do("get %d.0", entries[j])
		}
	}
	s.replay(s.read(p.text.String()), sim.Config{Heap: limit}).ends(sim.OK)
}
