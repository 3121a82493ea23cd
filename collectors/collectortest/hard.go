package collectortest

import (
	"fmt"
	"strings"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

// Each of these has bitten a real collector.
var hardCases = []testCase{
	{"long lists, single and double", func(s *subject) {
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
	{"an array larger than the nursery holds a young object", func(s *subject) {
		p := newProgram()
		array := p.new("Node a size=320KiB slots=40000")
		young := p.new("Closer %d.39999", array)
		p.do("collect generation=0")
		p.do("collect generation=0")
		s.run(p).wantFinalized(0, array, young)
	}},
	{"young collections spare a rooted object in every space", func(s *subject) {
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
	{"a full collection leaves nothing stale to remember", func(s *subject) {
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
	{"an object larger than the heap is out of memory at once", func(s *subject) {
		for _, size := range []object.Bytes{caseHeap + 1, object.MaxSize} {
			p := newProgram()
			p.new("Node a")
			p.new("Leaf b size=%d", int64(size))
			o := s.replay(s.read(p.text.String()), sim.Config{}).ends(sim.OutOfMemory)
			if !strings.HasPrefix(o.Detail, fmt.Sprintf("event %d:", p.events)) {
				s.Errorf("the detail does not name the event: %s", o.Detail)
			}
		}
	}},
	{"a heap full of live data ends, and keeps its limit", func(s *subject) {
		p := newProgram()
		p.list("a", int(caseHeap/32*999/1000))
		p.churn(8 * caseHeap)
		o := s.replay(s.read(p.text.String()), sim.Config{}).ends(sim.OK, sim.OutOfMemory, sim.Thrashing)
		if used := o.metric("heap_used_max"); used > int64(caseHeap) {
			s.Errorf("%d bytes were in use", used)
		}
	}},
}
