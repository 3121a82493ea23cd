package experiment_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/collectors/all"
	"github.com/gcsim-project/gcsim/experiment"
)

func Example() {
	ctx := context.Background()
	w, err := experiment.OpenWorkload(ctx, experiment.Stdin, "", strings.NewReader(`gcsim-trace 1
class Buffer size=1MiB slots=0
new 1 Buffer a
new 2 Buffer a
collect 2
`))
	if err != nil {
		log.Panic(err)
	}
	defer w.Close()
	marksweep, err := all.Collectors().Parse("marksweep")
	if err != nil {
		log.Panic(err)
	}
	grid := &experiment.Grid{
		Workloads:  []*experiment.Workload{w},
		Collectors: []collectors.Spec{marksweep},
		Heaps:      []experiment.Heap{{Multiple: 0.75}, {Multiple: 2}},
	}
	results, err := new(experiment.Runner).Run(ctx, grid, experiment.Shard{})
	if err != nil {
		log.Panic(err)
	}
	for _, run := range results.Runs {
		fmt.Println(run.HeapBytes, run.Status, run.Metrics["freed_objects"])
	}
	// Output:
	// 1.50 MiB out-of-memory 0
	// 4.00 MiB ok 1
}
