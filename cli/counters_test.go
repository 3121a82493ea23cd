package cli

import (
	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/collectors/marksweep"
	"github.com/gcsim-project/gcsim/machine"
)

// tallying is mark-sweep with a counter and a phase that the stock program lacks.
func tallying() *collectors.Definition {
	tallies := machine.Register(machine.Counter{Name: "tallies", Phase: "tallying", Help: "marks on a stick", Price: 1000})
	d := *marksweep.Definition()
	stock := d.New
	d.Name, d.New = "tally", func(env *collectors.Env) (collectors.Collector, error) {
		env.Heap.Count(tallies, 1000)
		return stock(env)
	}
	return &d
}
