package collectortest

import (
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

var pragmaCases = []testCase{
	{"no-delay moves pauses out of its scope", overflowAndRoom, func(s *subject) {
		p := newProgram()
		p.list("a", 2000)
		var frames [][2]int64
		for range 40 {
			entered := p.do("enter frame no-delay")
			p.list("scene", 1500)
			p.churn(48 * object.KiB)
			frames = append(frames, [2]int64{entered, p.do("leave")})
		}
		o := s.run(p)
		o.wantSome("collections")
		o.wantMetric("delay_violations", 0)
		for _, f := range frames {
			if n := o.pausesWithin(f[0], f[1]); n > 0 {
				s.Fatalf("%d pauses between events %d and %d", n, f[0], f[1])
			}
		}
	}},
	{"no-delay gives way to exhaustion, and counts it", keepToPragmas, func(s *subject) {
		p := newProgram()
		entered := p.do("enter frame no-delay")
		p.churn(3 * caseHeap)
		left := p.do("leave")
		o := s.run(p)
		o.wantSome("delay_violations")
		o.wantMetric("delay_violations", o.pausesWithin(entered, left))
	}},
	{"no-delay allows collect, and an inner delay", overflowAndRoom, func(s *subject) {
		p := newProgram()
		p.do("enter frame no-delay")
		p.do("collect 1")
		p.do("enter slack delay")
		p.churn(3 * caseHeap)
		p.do("collect 1")
		p.do("leave")
		p.churn(caseHeap / 8)
		p.do("leave")
		o := s.run(p)
		o.wantSome("pauses")
		o.wantMetric("delay_violations", 0)
	}},
	{"lifting no-finalization makes no pause in a no-delay scope around it", keepToPragmas, func(s *subject) {
		p := newProgram()
		p.list("a", 5000)
		p.do("enter frame no-delay no-finalization")
		p.do("set a null")
		p.do("enter slack delay finalization")
		p.do("work 1us")
		s.run(p).wantMetric("delay_violations", 0)
	}},
	{"a late hint makes no pause inside no-delay", hintCheaply, func(s *subject) {
		p := newProgram()
		large, wide := p.new("Closer a size=200KiB"), p.new("Closer b slots=10000")
		for i := range 10_000 {
			p.do("set %d.%d %d", wide, i, large)
		}
		p.do("enter frame no-delay")
		p.do("hint %d tardy", large)
		p.do("hint %d immortal", wide)
		p.do("leave")
		p.do("set a null")
		p.do("set b null")
		p.do("collect 2")
		o := s.run(p)
		o.wantMetric("delay_violations", 0)
		o.wantFinalized(0, large, wide)
	}},
	{"a program may do all its allocating in short restrained scopes", overflowAndRoom, func(s *subject) {
		for _, pragma := range []string{"no-finalization", "local"} {
			p := newProgram()
			for range 150 {
				p.do("enter request %s", pragma)
				for range 100 {
					id := p.new("Closer a size=192")
					p.do("set %d.0 %d", id, id)
				}
				p.do("leave")
			}
			o := s.run(p)
			o.wantMetric("finalization_violations", 0)
			o.wantMetric("local_violations", 0)
		}
	}},
	{"a long local scope reuses all the memory that it frees", reuseHoles, func(s *subject) {
		p := newProgram()
		p.do("enter pass local")
		p.churn(3 * caseHeap)
		if n := s.run(p).metric("collections"); n > 3*20 {
			s.Fatalf("three heaps of garbage took %d collections", n)
		}
	}},
	{"no-finalization holds everything until it is lifted", keepToPragmas, func(s *subject) {
		for _, lift := range []string{"leave", "enter inner finalization"} {
			p := newProgram()
			p.churn(caseHeap)
			entered := p.do("enter block no-finalization")
			timely, plain := p.new("Closer a hints=timely"), p.new("Closer a")
			p.do("set a null")
			p.do("collect 2")
			p.churn(caseHeap / 100)
			lifted := p.do("%s", lift)
			o := s.replay(s.read(p.text.String()), sim.Config{Heap: 8 * caseHeap}).ends(sim.OK)
			o.wantFinalized(lifted, timely, plain)
			o.wantMetric("timely_lag_max_events", 0)
			o.wantMetric("finalization_violations", 0)
			for _, h := range o.objects {
				if entered < h.Freed && h.Freed < lifted {
					s.Fatalf("object %d was freed inside, at event %d", h.Object, h.Freed)
				}
			}
		}
	}},
	{"no-finalization gives way to exhaustion, but runs no finalizer", keepToPragmas, func(s *subject) {
		p := newProgram()
		p.do("enter block no-finalization")
		closer := p.new("Closer a")
		p.new("Leaf %d.0", closer)
		p.do("set a null")
		p.churn(3 * caseHeap)
		left := p.do("leave")
		o := s.run(p)
		o.wantSome("finalization_violations")
		o.wantFinalized(left, closer)
	}},
	{"local collects only its own objects", keepToPragmas, func(s *subject) {
		p := newProgram()
		holder, outer, timely := p.new("Node a"), p.new("Closer b"), p.new("Closer c hints=timely")
		p.do("enter pass local")
		heldByLive, heldByDead := p.new("Closer %d.0", holder), p.new("Closer %d.0", outer)
		own := p.new("Closer d")
		p.do("set %d.0 %d", own, own)
		p.do("set d null")
		p.do("set b null")
		died := p.do("set c null")
		collected := p.do("collect 2")
		p.churn(3 * caseHeap)
		left := p.do("leave")
		end := p.do("collect 2")
		o := s.run(p)
		o.wantFinalized(collected, own)
		o.wantFinalized(died, timely)
		o.wantFinalized(0, heldByLive)
		o.wantFreedBy(end, outer, heldByDead)
		o.wantMetric("local_violations", 0)
		if freed := min(o.objects[outer].Freed, o.objects[heldByDead].Freed); freed < left {
			s.Fatalf("an outer object, or what it holds, was freed inside, at event %d", freed)
		}
	}},
	{"a local collection's cost does not follow the heap", reuseHoles, func(s *subject) {
		var longest [2]object.Nanos
		for i, outer := range []int{100, 40_000} {
			p := newProgram()
			p.list("a", outer)
			p.do("collect 2")
			entered := p.do("enter pass local")
			p.list("b", 500)
			p.churn(caseHeap / 16)
			p.do("collect 2")
			for _, pause := range s.replay(s.read(p.text.String()), sim.Config{Heap: 8 * caseHeap}).ends(sim.OK).Pauses {
				if pause.Event > entered {
					longest[i] = max(longest[i], pause.Duration)
				}
			}
		}
		if longest[0] == 0 || longest[1] > longest[0]*5/4 {
			s.Fatalf("it takes %s beside a small heap, and %s beside a large one", longest[0], longest[1])
		}
	}},
	{"local gives way to exhaustion, and counts it", keepToPragmas, func(s *subject) {
		p := newProgram()
		p.new("Leaf a size=540KiB")
		p.do("enter pass local")
		p.do("set a null")
		for i := range 10 {
			p.new("Leaf r%d size=50KiB", i)
		}
		p.do("leave")
		s.run(p).wantSome("local_violations")
	}},
}
