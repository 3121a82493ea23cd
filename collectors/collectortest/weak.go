package collectortest

import (
	"math/rand/v2"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

// newWeakProgram has classes with each kind of slot that is not strong, and one with a queued finalizer.
func newWeakProgram() *program {
	return programOf("gcsim-trace 2\n" + classes + `class Ref size=32 slots=2 weak=0
class Cache size=32 slots=2 soft=0
class Entry size=32 slots=3 ephemeron=0:1
class File size=32 slots=2 finalizer=2us finalization=queued
`)
}

// entry makes an ephemeron in a place, with a key, and returns it and its new value.
func (p *program) entry(place string, key int64, value string) (entry, id int64) {
	entry = p.new("Entry %s", place)
	p.do("set %d.0 %d", entry, key)
	return entry, p.new("%s %d.1", value, entry)
}

// chain makes ephemerons of which each one's value is the next one's key, in a table in reverse, and returns the last value.
func (p *program) chain(root string, n int) (last int64) {
	table := p.new("Node table slots=%d size=%d", n, 8*n)
	last = p.new("Node %s", root)
	for i := range n {
		_, last = p.entry(slot(table, n-1-i), last, "Node")
	}
	return last
}

var weakCases = []testCase{
	{"a weak slot is cleared when its referent is dead, and only then", drainOnce, func(s *subject) {
		for _, holder := range []string{"", "hints=tardy", "hints=immortal", "hints=keystone", "size=100KiB"} {
			p := newWeakProgram()
			first, second := p.new("Ref a %s", holder), p.new("Ref b %s", holder)
			p.do("collect 2")
			live, dead := p.new("Closer c"), p.new("Closer d")
			p.do("set %d.0 %d", dead, dead)
			p.do("set %d.0 %d", first, live)
			p.do("set %d.0 %d", second, dead)
			p.do("set d null")
			p.churn(2 * caseHeap)
			p.do("get %d.0", first)
			p.do("get %d.0", second)
			end := p.do("collect 2")
			o := s.run(p)
			o.wantFreedBy(end, dead)
			o.wantFinalized(0, live)
			o.wantMetric("weak_cleared", 1)
		}
	}},
	{"an ephemeron holds its value while its key lives, and no longer", drainOnce, func(s *subject) {
		for _, algorithm := range []string{"ephemerons=rounds", "ephemerons=table"} {
			const n = 200
			p := newWeakProgram()
			last := p.chain("a", n)
			p.do("set %d.0 2", last) // the first key, which that must not keep
			p.churn(2 * caseHeap)
			p.do("collect 2")
			died := p.do("set a null")
			end := p.do("collect 2")
			o := s.run(p, algorithm)
			if o.wantFreedBy(end, 2, last); o.objects[last].Freed < died {
				s.Fatalf("the last value was freed at event %d, before its key died", o.objects[last].Freed)
			}
			o.wantMetric("weak_cleared", n)
		}
	}},
	{"soft slots are cleared before memory runs out", drainOnce, func(s *subject) {
		const n = 3000
		p := newWeakProgram()
		table := p.new("Node table slots=%d size=%d", n, 8*n)
		for i := range n {
			p.new("Leaf %d.0 size=1000", p.new("Cache %s", slot(table, i)))
		}
		s.run(p).wantSome("weak_cleared")
	}},
	{"a referent that is read during marking is marked", shadeWeakReads, func(s *subject) {
		refs := map[int64]int64{}
		s.hide(func(g *shellGame) {
			if len(g.shells) == 1 {
				clear(refs)
			}
			if i := g.pick(); refs[g.peas[i]] != 0 {
				g.do("get %d.0", refs[g.peas[i]])
			} else {
				refs[g.peas[i]] = g.new("Ref hand size=16")
				g.do("set %d.0 %d", refs[g.peas[i]], g.peas[i])
				if g.held[0] != 0 {
					g.do("set %d.1 %d", refs[g.peas[i]], g.held[0])
				}
				g.held[0] = refs[g.peas[i]]
				g.do("set refs %d", g.held[0])
			}
		})
	}},
	{"a value that leaves its ephemeron during marking is not lost", shadeOverwritten, func(s *subject) {
		type held struct{ entry, key, value int64 }
		var entries []held
		s.hide(func(g *shellGame) {
			if len(g.shells) == 1 {
				entries = entries[:0]
			}
			if n := len(g.shells); n <= 64 {
				key := g.new("Node key size=16")
				entry, value := g.entry(slot(key, 0), key, "Node")
				g.do("set %d.1 %d", g.shells[n-1], key)
				entries = append(entries, held{entry, key, value})
				return
			}
			// The value goes to a root, and comes back under another key once its own has died.
			i := g.random.IntN(len(entries))
			e := &entries[i]
			g.do("set hand %d", e.value)
			g.do("set entry %d", e.entry)
			e.key = g.new("Node %d.1 size=16", g.shells[i])
			g.do("set %d.0 %d", e.key, e.entry)
			g.do("set %d.0 %d", e.entry, e.key)
			g.do("set %d.1 %d", e.entry, e.value)
		})
	}},
	{"a pinned object does not move", leavePinned, pinnedObjectsStay},
}

// pinnedObjectsStay pins and unpins the survivors of a table, young and old, among garbage that invites their moving.
func pinnedObjectsStay(s *subject) {
	const slots, steps = 60, 5000
	p, random := newWeakProgram(), rand.New(rand.NewPCG(1, 5))
	table := p.new("Node table size=%d slots=%d", 8*slots, slots)
	var entries [slots]int64
	var pinned [slots]bool
	for step := range steps {
		i := random.IntN(slots)
		switch {
		case entries[i] == 0 || step%8 == 0:
			entries[i], pinned[i] = p.new("Node %d.%d size=%d", table, i, 16+random.IntN(100)), false
		case step%8 == 1:
			p.new("Leaf %d.0", entries[i])
		case pinned[i]:
			p.do("unpin %d", entries[i])
			pinned[i] = false
		}
		if !pinned[i] && random.IntN(8) == 0 {
			p.do("pin %d", entries[i])
			pinned[i] = true
		}
		p.new("Leaf junk size=192")
		p.do("work 2us")
		if p.do("get %d.%d", table, i); step%1000 == 999 {
			p.do("collect 3")
		}
	}
	s.replay(s.read(p.text.String()), sim.Config{Heap: 256 * object.KiB}).ends(sim.OK)
}

var weakPolicyCases = []testCase{
	{"a soft slot keeps its referent while there is room, but not at collect 2", byRuntime, func(s *subject) {
		p := newWeakProgram()
		kept := p.new("Closer %d.0", p.new("Cache a"))
		p.churn(2 * caseHeap)
		p.do("collect 1")
		p.do("collect 2 keep-soft")
		end := p.do("collect 2")
		o := s.run(p)
		o.wantFinalized(end, kept)
		o.wantMetric("weak_cleared", 1)
	}},
	{"timely and finalize clear the weak referrers at once", byRuntime, func(s *subject) {
		p := newWeakProgram()
		key, doomed, cached := p.new("Node a"), p.new("Closer b"), p.new("Closer c hints=timely")
		_, value := p.entry("d", key, "Closer")
		p.do("set %d.0 %d", value, key)
		p.do("hint %d timely", value)
		p.do("set %d.0 %d", p.new("Ref e"), doomed)
		p.do("set %d.0 %d", p.new("Cache f"), cached)
		p.churn(2 * caseHeap)
		first, second, third := p.do("set a null"), p.do("finalize %d", doomed), p.do("set c null")
		o := s.run(p)
		o.wantFinalized(first, value)
		o.wantFinalized(second, doomed)
		o.wantFinalized(third, cached)
		o.wantMetric("weak_cleared", 3)
		o.wantSome("work.referrer_updates")
	}},
	{"a local collection clears the slots that refer to its dead", byRuntime, func(s *subject) {
		p := newWeakProgram()
		ref, key := p.new("Ref a"), p.new("Node b")
		p.do("enter pass local")
		dead := p.new("Closer c")
		p.do("set %d.0 %d", dead, dead)
		p.do("set %d.0 %d", ref, dead)
		p.do("set c null")
		_, kept := p.entry("d", key, "Closer")
		end := p.do("collect 1")
		o := s.run(p)
		o.wantFinalized(end, dead)
		o.wantFinalized(0, kept)
		o.wantMetric("weak_cleared", 1)
	}},
	{"a queued finalizer runs once, and collect 2 leaves nothing of its object", drainOnce, func(s *subject) {
		p := newWeakProgram()
		file := p.new("File a")
		buffer := p.new("Node %d.0", file)
		p.do("set %d.0 %d", buffer, file)
		p.do("set %d.0 %d", p.new("Ref b"), file)
		p.do("set a null")
		end := p.do("collect 2")
		o := s.run(p)
		o.wantFinalized(end, file)
		o.wantFreedBy(end, file, buffer)
		o.wantMetric("finalizers_run", 1)
		o.wantMetric("weak_cleared", 1)
	}},
}
