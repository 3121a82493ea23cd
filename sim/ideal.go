package sim

import (
	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
)

// Ideal describes the baseline that frees each object at its death, at no cost,
// and wastes no byte. It lives here because it needs the death records, which no collector may see.
func Ideal() *collectors.Definition { return ideal }

var ideal = &collectors.Definition{
	Name: "ideal", About: "baseline: frees each object as it dies, at no cost", Baseline: true,
	New: func(env *collectors.Env) (collectors.Collector, error) {
		s := &idealSpace{heap: env.Heap, header: env.Options.Size("header")}
		s.Exact = true
		env.Heap.Open(s, "heap", heap.Unbounded, heap.BumpAllocations)
		return idealCollector{s}, nil
	},
}

type idealCollector struct{ space *idealSpace }

func (c idealCollector) Allocate(r heap.Ref, _ bool) bool { return c.space.Place(r) }
func (c idealCollector) Room(bool) object.Bytes           { return c.space.heap.Uncommitted() }
func (c idealCollector) Collect(collectors.Depth)         {}

// An idealSpace never reuses an address, so it cannot fragment.
type idealSpace struct {
	heap.Ledger
	heap   *heap.Heap
	header object.Bytes
}

func (s *idealSpace) Cell(o *heap.Object) object.Bytes { return o.Size + s.header }
func (s *idealSpace) Room() object.Bytes               { return 0 }
func (s *idealSpace) Each(visit func(heap.Ref))        { s.heap.Each(visit) }

func (s *idealSpace) Place(r heap.Ref) bool {
	o := s.heap.Object(r)
	fits := s.Commit(s.Cell(o))
	if fits {
		s.Put(o, s.Extent, s.Cell(o))
	}
	return fits
}

func (s *idealSpace) Remove(r heap.Ref) {
	n := s.Cell(s.heap.Object(r))
	s.Drop(n)
	s.Uncommit(n)
}
