// Package nogc is the baseline that never collects: it shows what allocation
// alone costs, and how much heap a program needs without a collector.
package nogc

import (
	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
)

// Definition describes the baseline.
func Definition() *collectors.Definition {
	return &collectors.Definition{
		Name: "nogc", About: "baseline: never frees anything", Baseline: true,
		New: func(env *collectors.Env) (collectors.Collector, error) {
			return collector{heap.NewBump(env.Heap, "heap")}, nil
		},
	}
}

type collector struct{ space *heap.Bump }

func (c collector) Allocate(r heap.Ref, _ bool) bool { return c.space.Place(r) }
func (c collector) Room(bool) object.Bytes           { return c.space.Available() }
func (c collector) Collect(collectors.Depth)         {}
