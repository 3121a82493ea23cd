package collectortest

import (
	"fmt"
	"math/rand/v2"
	"reflect"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

// laneChangesNothing replays long programs with bulk allocation and without. No other
// case uses the lane, since a run that keeps objects' histories goes an event at a time.
func laneChangesNothing(s *subject) {
	for seed := range max(*seeds/8, 1) {
		random := rand.New(rand.NewPCG(seed, 2))
		t := s.read(bursts(random, []int{17, 12, 16}[seed%3]).text.String())
		for _, settings := range [][]string{nil, {"growth=0.5"}} {
			c := sim.Config{Collector: s.spec(settings...), Heap: object.Bytes(2+random.IntN(4)) * t.LiveBytesMax, HeapMap: true, Verify: true}
			plain := c
			plain.Unbatched = true
			without := s.simulate(t, plain)
			if without.Status == sim.Failed {
				s.Fatalf("even without the lane, the run is %s (%s)", without.Status, without.Detail)
			}
			// Without Verify, a batch's stores take a shorter path.
			for _, c.Verify = range []bool{true, false} {
				if with := s.simulate(t, c); !reflect.DeepEqual(with, without) {
					s.Fatalf("with the lane the result differs: the run is %s %s%s", with.Status, with.Detail, difference(with, without))
				}
			}
		}
	}
}

func difference(with, without *sim.Result) string {
	for _, m := range sim.AllMetrics() {
		if a, b := with.Metrics[m.Name], without.Metrics[m.Name]; a != b {
			return fmt.Sprintf(", and %s is %v in place of %v", m.Name, a, b)
		}
	}
	return ""
}

// bursts builds lists of one size or of many, and lets them die, with now and then an event that a lane must stop for.
// It ends a burst in one of so many ways: from 13 on they have pins, queued finalizers and weak slots, and from 17 soft ones and ephemerons.
func bursts(random *rand.Rand, kinds int) *program {
	const roots, slots = 24, 64
	p := newWeakProgram()
	table := p.new("Node table size=%d slots=%d", 8*slots, slots)
	hint := []string{"", " hints=tardy", " hints=keystone", " hints=immortal"}[random.IntN(4)]
	var refs [8]int64
	for p.events < 30_000 {
		size, mixed := 8*random.IntN(12), random.IntN(2) == 0
		last := p.new("Node r%d", random.IntN(roots))
		for range random.IntN(100) {
			if mixed {
				size = random.IntN(200)
			}
			last = p.new("Node %d.0 size=%d slots=%d", last, size, 1+size%5)
			switch random.IntN(40) {
			case 0, 1, 2:
				p.do("set %d.%d %d", table, random.IntN(slots), last)
			case 3, 4, 5, 6, 7, 8:
				p.do("set cursor %d", last)
			case 9:
				p.do("get %d.0", last)
			case 10:
				p.do("work %dns", random.IntN(2)*random.IntN(5000))
			}
		}
		switch random.IntN(kinds) {
		case 0:
			p.new("Leaf %d.0%s", last, hint)
		case 1:
			p.new("Closer %d.0", last)
		case 2:
			p.new("Leaf large size=%d", random.IntN(12_000))
		case 3, 4:
			p.do("set %d.0 %d", last, last)
		case 12:
			p.do("pin %d", last)
		case 13:
			p.new("File %d.0", last)
		case 14, 15:
			i, weak := random.IntN(len(refs)), "Ref"
			if random.IntN(4) == 0 && kinds > 16 {
				weak = []string{"Cache", "Entry"}[random.IntN(2)]
			}
			if refs[i] == 0 || random.IntN(4) == 0 {
				refs[i] = p.new("%s weak%d", weak, i)
			}
			p.do("get %d.1", refs[i])
			p.do("set %d.%d %d", refs[i], random.IntN(2), last)
			p.do("get %d.0", refs[i])
		}
	}
	return p
}
