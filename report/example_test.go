package report_test

import (
	"log"
	"os"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/report"
	"github.com/gcsim-project/gcsim/sim"
)

func ExampleTable() {
	results := &experiment.Results{Runs: []experiment.Run{{
		Subject:   experiment.Subject{Workload: "server", Seed: 1},
		Collector: "copying", Heap: "1.5x", HeapBytes: 12 * object.MiB,
		Status: sim.OutOfMemory, Detail: "event 5012: no room for 64 B",
	}}}
	if err := report.Table(os.Stdout, results); err != nil {
		log.Fatal(err)
	}
	// Output:
	// server, heap 1.5x (12.0 MiB), seed 1
	// collector  young  full  cycles  pauses  p99  longest  GC time  throughput  freed  peak heap
	// copying    out-of-memory
	// - copying, not ranked (out-of-memory): event 5012: no room for 64 B
	//
	// Findings
	// - No winner is named: that takes two ranked collectors in one setting.
	// - Not ranked, out-of-memory: copying.
}
