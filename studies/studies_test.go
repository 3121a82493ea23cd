package studies_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/cli"
	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/sim"
)

// sweep runs a part of a stock study, and returns the metrics by workload, heap and collector, with blanks between.
func sweep(t *testing.T, args string) map[string]sim.Metrics {
	t.Helper()
	var out, errors bytes.Buffer
	if status := cli.Run(t.Context(), strings.Fields("sweep --no-report --format json "+args), nil, &out, &errors); status != 0 {
		t.Fatalf("exit status %d: %s", status, &errors)
	}
	var results experiment.Results
	if err := json.Unmarshal(out.Bytes(), &results); err != nil {
		t.Fatal(err)
	}
	metrics := map[string]sim.Metrics{}
	for _, run := range results.Runs {
		if run.Status != sim.OK {
			t.Fatalf("%s in %s: %s", run.Collector, run.Heap, run.Detail)
		}
		metrics[run.Workload+" "+run.Heap+" "+run.Collector] = run.Metrics
	}
	return metrics
}

func TestConcurrentCopyingBuysShortPausesWithCPUAndInATightHeapWithLatency(t *testing.T) {
	const tail = "scope.request.p99_ns"
	runs := sweep(t, "latency --seeds 1 --heap 2x")
	of := func(collector, metric string) float64 { return runs["server 2x "+collector][metric].Float() }
	for _, concurrent := range []string{"shenandoah", "zgc"} {
		for _, other := range []string{"parallel", "g1", "immix", "lxr"} {
			if of(concurrent, "pause_max_ns") >= of(other, "pause_max_ns") || of(concurrent, "cpu_ns") <= of(other, "cpu_ns") || of(concurrent, tail) <= of(other, tail) {
				for _, c := range []string{concurrent, other} {
					t.Errorf("%s: longest pause %.0f ns, CPU %.0f ns, p99 %.0f ns", c, of(c, "pause_max_ns"), of(c, "cpu_ns"), of(c, tail))
				}
			}
		}
	}
}
