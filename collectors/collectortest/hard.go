package collectortest

import (
	"fmt"
	"strings"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

// Each of these has bitten a real collector.
var hardCases = []testCase{
	{"long lists, single and double", findAllGarbage, func(s *subject) {
		const n = 30_000
		p := newProgram()
		p.list("a", n)
		p.do("collect 2")
		p.do("set a null")
		p.do("collect 2")
		for last, i := p.new("Node a"), 1; i < n; i++ {
			next := p.new("Node %d.0", last)
			p.do("set %d.1 %d", next, last)
			last = next
		}
		p.do("collect 2")
		p.do("set a null")
		p.do("collect 2")
		s.replay(s.read(p.text.String()), sim.Config{Heap: 4 * caseHeap}).ends(sim.OK).wantMetric("freed_objects", 2*n)
	}},
	{"an array larger than the nursery holds a young object", traceAllRoots, func(s *subject) {
		p := newProgram()
		array := p.new("Node a size=320KiB slots=40000")
		young := p.new("Closer %d.39999", array)
		p.do("collect generation=0")
		p.do("collect generation=0")
		s.run(p).wantFinalized(0, array, young)
	}},
	{"a large array holds a young object while allocation fills the nursery", traceAllRoots, func(s *subject) {
		p := newProgram()
		array := p.new("Node a size=16KiB slots=100")
		young := p.new("Closer %d.0", array)
		p.churn(3 * caseHeap)
		s.run(p).wantFinalized(0, array, young)
	}},
	{"young collections spare a rooted object in every space", sweepOnlyTraced, func(s *subject) {
		p := newProgram()
		ids := []int64{p.new("Closer a")}
		p.do("collect 2")
		for i, rest := range []string{"", "hints=tardy", "hints=immortal", "size=100KiB", "size=100KiB hints=tardy"} {
			ids = append(ids, p.new("Closer r%d %s", i, rest))
		}
		for range 20 {
			p.do("collect generation=0")
		}
		o := s.run(p)
		o.wantFinalized(0, ids...)
		o.wantMetric("freed_objects", 0)
	}},
	{"an object larger than the heap is out of memory at once", commitFirst, func(s *subject) {
		for _, size := range []object.Bytes{caseHeap + 1, object.MaxSize} {
			p := newProgram()
			p.new("Node a")
			p.new("Leaf b size=%d", int64(size))
			o := s.replay(s.read(p.text.String()), sim.Config{}).ends(sim.OutOfMemory)
			if !strings.HasPrefix(o.Detail, fmt.Sprintf("event %d:", p.events)) {
				s.Fatalf("the detail does not name the event: %s", o.Detail)
			}
		}
	}},
	{"a heap full of live data ends, and keeps its limit", commitFirst, func(s *subject) {
		p := newProgram()
		p.list("a", int(caseHeap/32*999/1000))
		p.churn(caseHeap / 32) // 32 times the memory that is left
		o := s.replay(s.read(p.text.String()), sim.Config{}).ends(sim.OK, sim.OutOfMemory, sim.Thrashing)
		if used := o.metric("heap_used_max"); used > int64(caseHeap) {
			s.Fatalf("%d bytes were in use", used)
		}
	}},
	{"tardy keeps what it refers to, even when hinted late", traceAllRoots, func(s *subject) {
		p := newProgram()
		early, late := p.new("Node a hints=tardy"), p.new("Node b")
		first, second := p.new("Closer %d.0", early), p.new("Closer %d.0", late)
		p.do("hint %d tardy", late)
		p.churn(3 * caseHeap)
		s.run(p).wantFinalized(0, early, late, first, second)
	}},
	{"a dropped immortal stays, and keeps a mortal", traceAllRoots, func(s *subject) {
		p := newProgram()
		early, late := p.new("Closer a hints=immortal"), p.new("Closer b hints=timely")
		first, second := p.new("Closer %d.0", early), p.new("Closer %d.0", late)
		p.do("hint %d immortal", late)
		p.do("set a null")
		p.do("set b null")
		p.churn(2 * caseHeap)
		p.do("finalize %d", early)
		p.do("collect 3")
		t := s.read(p.text.String())
		for _, ignore := range []object.Hints{0, object.AllHints} {
			s.replay(t, sim.Config{Ignore: ignore}).ends(sim.OK).wantFinalized(0, early, late, first, second)
		}
	}},
	{"tardy is collected by a complete collection, and before running out", findAllGarbage, func(s *subject) {
		p := newProgram()
		small, large := p.new("Node a hints=tardy"), p.new("Leaf b size=100KiB hints=tardy")
		p.do("set %d.0 %d", small, small)
		p.do("set a null")
		p.do("set b null")
		end := p.do("collect 2")
		for range 3 * caseHeap / 200 {
			id := p.new("Node a size=200 hints=tardy")
			p.do("set %d.0 %d", id, id)
		}
		s.run(p).wantFreedBy(end, small, large)
	}},
	{"a complete collection leaves no garbage", findAllGarbage, func(s *subject) {
		for _, call := range []string{"collect 2", "collect 7", "collect generation=99"} {
			p := newProgram()
			p.list("a", 3000)
			p.churn(caseHeap)
			p.do("set a null")
			p.do("%s", call)
			s.run(p).wantMetric("floating_bytes_end", 0)
		}
	}},
}
