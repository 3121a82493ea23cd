package collectortest

import (
	"slices"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

var adjectiveCases = []testCase{
	{"timely is finalized at its death", byRuntime, func(s *subject) {
		p := newProgram()
		direct := p.new("Closer a hints=timely")
		holder := p.new("Node b")
		inside := p.new("Closer %d.0 hints=timely", holder)
		ring := p.new("Node c")
		onRing := p.new("Closer %d.0", ring)
		p.do("set %d.0 %d", onRing, ring)
		p.churn(2 * caseHeap)
		p.do("hint %d timely", onRing)
		first, second, third := p.do("set a null"), p.do("set b null"), p.do("set c null")
		end := p.do("collect 2")
		o := s.run(p)
		o.wantFinalized(first, direct)
		o.wantFinalized(second, inside)
		o.wantFinalized(third, onRing)
		o.wantFreedBy(end, direct, inside, onRing)
		o.wantMetric("timely_lag_max_events", 0)
		o.wantMetric("finalizers_run", 3)
		o.wantMetric("finalizer_ns", 6000)
	}},
	{"finalizers due together run in birth order", byRuntime, func(s *subject) {
		p := newProgram()
		first, second := p.new("Closer a hints=timely"), p.new("Closer b hints=timely")
		third := p.new("Closer c hints=timely")
		p.do("set %d.0 %d", third, second)
		p.do("set %d.0 %d", second, first)
		p.do("set a null")
		p.do("set b null")
		p.do("set c null")
		if got := s.run(p).finalizers; !slices.Equal(got, []int64{first, second, third}) {
			s.Fatalf("finalizers ran in the order %v", got)
		}
	}},
	{"the pragma timely covers older objects that die inside", byRuntime, func(s *subject) {
		p := newProgram()
		old := p.new("Closer a")
		behind := p.new("Closer %d.0", old)
		p.do("set %d.0 %d", behind, old)
		p.do("enter block timely")
		died := p.do("set a null")
		p.do("leave")
		s.run(p).wantFinalized(died, old, behind)
	}},
	{"the pragma timely leaves older garbage alone", byRuntime, func(s *subject) {
		p := newProgram()
		dying, garbage := p.new("Closer a"), p.new("Closer b")
		behind := p.new("Closer %d.0", garbage)
		p.do("set %d.0 %d", behind, garbage)
		p.do("set %d.1 %d", garbage, dying)
		p.do("set b null")
		p.do("enter block timely local")
		died := p.do("set a null")
		p.do("leave")
		o := s.run(p)
		o.wantFinalized(died, dying)
		for _, id := range []int64{garbage, behind} {
			if o.objects[id].Finalized == died {
				s.Fatalf("outer object %d, which was dead before, was finalized inside local", id)
			}
		}
	}},
	{"timely keeps up with a cursor on a ring, and with many holders", byRuntime, func(s *subject) {
		const n = 2000
		p := newProgram()
		p.list("a", n)
		p.do("set %d.0 1", n)
		shared, table := p.new("Closer 1.1 hints=timely"), p.new("Node b slots=%d", n)
		for i := range n {
			p.do("set a %d", i+1)
		}
		for i := range n {
			p.do("set %d.0 %d", p.new("Node %d.%d", table, i), shared)
		}
		p.do("set a null")
		for i := range n {
			p.do("set %d.%d null", table, n-1-i)
		}
		o := s.run(p)
		o.wantFinalized(p.events, shared)
		if steps := o.metric("work.witness_steps"); steps > 5*p.events {
			s.Fatalf("%d events took %d steps", p.events, steps)
		}
	}},
	{"timely=scope leaves no garbage behind what it finalizes", byRuntime, func(s *subject) {
		p := newProgram()
		p.do("finalize %d", p.new("Node b"))
		p.do("enter block")
		p.new("Node %d.0", p.new("Closer a hints=timely"))
		p.do("enter inner no-finalization")
		p.do("set a null")
		p.do("leave")
		p.do("leave")
		p.do("collect 2")
		s.run(p, "timely=scope").wantMetric("floating_bytes_end", 0)
	}},
	{"timely=scope is late until the scope's exit", byRuntime, func(s *subject) {
		p := newProgram()
		p.do("enter block")
		kept, ring := p.new("Closer a hints=timely"), p.new("Closer b hints=timely")
		p.do("set %d.0 %d", ring, ring)
		died := p.do("set b null")
		p.do("work 1us")
		left := p.do("leave")
		o := s.run(p, "timely=scope")
		o.wantFinalized(left, ring)
		o.wantFinalized(0, kept)
		o.wantMetric("timely_lag_max_events", left-died)
	}},
	{"immortals are never traced", spareImmortals, func(s *subject) {
		p := newProgram()
		p.do("enter start immortal")
		p.list("a", 1000)
		p.do("leave")
		p.do("collect 1")
		p.do("collect 3")
		o := s.run(p)
		o.wantMetric("marked_objects", 0)
		o.wantMetric("work.remembered_slots", 0)
	}},
	{"a true keystone's members go with it, and a variable may hold one", countKeystones, func(s *subject) {
		p := newProgram()
		keystone := p.new("Node a hints=keystone")
		first, second := p.new("Closer %d.0", keystone), p.new("Closer %d.1", keystone)
		p.do("set b %d", second)
		p.churn(2 * caseHeap)
		p.do("set %d.1 null", keystone)
		p.do("set a null")
		end := p.do("collect 2")
		o := s.run(p)
		o.wantFreedBy(end, keystone, first)
		o.wantFinalized(0, second)
		o.wantMetric("false_keystones", 0)
	}},
	{"a false keystone is counted, and does no harm", countKeystones, func(s *subject) {
		p := newProgram()
		shared, outlived, other := p.new("Node a hints=keystone"), p.new("Node b hints=keystone"), p.new("Node c")
		first, second := p.new("Closer %d.0", shared), p.new("Closer %d.0", outlived)
		p.do("set %d.0 %d", other, first)
		p.do("set d %d", second)
		p.do("set a null")
		p.do("set b null")
		p.do("collect 2")
		o := s.run(p)
		o.wantFinalized(0, first, second)
		o.wantMetric("false_keystones", 2)
	}},
	{"an empty resource stalls, unless its holders are timely", findAllGarbage, func(s *subject) {
		p := newProgram()
		for range 20 {
			id := p.new("Handle a hints=timely")
			p.do("set %d.0 %d", id, id)
		}
		t := s.read(p.text.String())
		s.replay(t, sim.Config{}).ends(sim.OK).wantMetric("resource_stalls", 0)
		ignored := s.replay(t, sim.Config{Ignore: object.Timely}).ends(sim.OK)
		ignored.wantSome("resource_stalls")
		ignored.wantSome("timely_lag_max_events")
	}},
	{"a resource that cannot come back is a deadlock", keepToPragmas, func(s *subject) {
		live, lock, held := newProgram(), newProgram(), newProgram()
		held.do("enter block no-finalization")
		for i := range 4 {
			live.new("Handle r%d", i)
			held.new("Handle a hints=timely")
		}
		id := lock.new("Lock a")
		lock.do("set %d.0 %d", id, id)
		lock.do("set a null")
		lock.new("Lock a")
		for _, p := range []*program{live, lock, held} {
			s.replay(s.read(p.text.String()), sim.Config{}).ends(sim.Deadlock).wantMetric("resource_stalls", 1)
		}
	}},
}

var callCases = []testCase{
	{"collect 0 does nothing in an empty heap, and other depths collect", beginAndRoom, func(s *subject) {
		for call, collects := range map[string]bool{"collect 0": false, "collect": true, "collect generation=0": true} {
			p := newProgram()
			p.new("Node a")
			p.do("%s", call)
			if n := s.run(p).metric("collections"); n > 0 != collects {
				s.Fatalf("%s made %d collections", call, n)
			}
		}
	}},
	{"finalize takes a reachable object, under any pragma", byRuntime, func(s *subject) {
		p := newProgram()
		holder := p.new("Node a")
		plain := p.new("Closer %d.0", holder)
		kept := p.new("Closer %d.0", plain)
		p.do("set b %d", kept)
		top := p.new("Closer %d.1", holder)
		below := p.new("Closer %d.0", top)
		immortal := p.new("Closer %d.0 hints=immortal", below)
		beyond := p.new("Closer %d.0", immortal)
		p.do("set c %d", below)
		p.do("enter block no-finalization no-delay local")
		first, second := p.do("finalize %d", plain), p.do("finalize %d recursive", top)
		p.do("leave")
		end := p.do("collect 2")
		o := s.run(p)
		o.wantFinalized(first, plain)
		o.wantFinalized(second, top, below)
		o.wantFinalized(0, holder, kept, immortal, beyond)
		o.wantFreedBy(end, plain, top, below)
		o.wantMetric("finalizers_run", 3)
	}},
	{"priority trades time for memory, by option or by request", followSizing, func(s *subject) {
		peaks := map[string]int64{}
		for _, name := range []string{"another", s.definition.Name} {
			p := newProgram()
			p.do("request %s priority=1", name)
			p.list("a", 500)
			p.churn(4 * caseHeap)
			peaks[name] = s.run(p).metric("heap_used_max")
			if name == "another" {
				peaks["option"] = s.run(p, "priority=1").metric("heap_used_max")
			}
		}
		if peaks["option"] != peaks[s.definition.Name] || peaks["option"] > peaks["another"] || peaks["option"] > int64(caseHeap/4) {
			s.Fatalf("peak bytes in use: %v", peaks)
		}
	}},
	{"a full collection leaves nothing stale to remember", rebuildRemembered, func(s *subject) {
		p := newProgram()
		old := p.new("Node a")
		p.do("collect 2")
		p.new("Node %d.0", old)
		p.do("set a null")
		p.do("collect 2")
		p.new("Node a")
		p.do("collect 2")
		garbage := p.new("Node b")
		p.do("set b null")
		p.do("collect generation=0")
		end := p.do("collect 2")
		o := s.run(p)
		o.wantFreedBy(end, garbage)
		o.wantMetric("work.remembered_slots", 0)
	}},
}
