// The file genms_test.go is examples/plugin/genms.go of the first release, unchanged: users have copied it.
package main

import (
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/collectors/collectortest"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace"
)

func TestTheReleasedExampleConforms(t *testing.T) { collectortest.Run(t, definition) }

// It adds to Heap.PromotedBytes by hand, and the Tracer counts the same bytes.
func TestTheReleasedExamplesPromotedBytesAreCountedOnce(t *testing.T) {
	const text = "gcsim-trace 1\nclass Node size=32 slots=1\nnew 1 Node a\nnew 2 Node 1.0 size=48\nnew 3 Node b\nset b null\ncollect\n"
	tr, err := trace.ReadText(t.Context(), strings.NewReader(text), "test", trace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer tr.Close()
	spec, err := collectors.Registry{definition}.Parse("genms")
	if err != nil {
		t.Fatal(err)
	}
	r, err := sim.Run(t.Context(), tr, sim.Config{Collector: spec, Heap: object.MiB})
	if err != nil {
		t.Fatal(err)
	}
	if got := r.Metrics["promoted_bytes"].Int(); got != 32+48 || len(r.Pauses) != 1 || r.Pauses[0].Promoted != 32+48 {
		t.Errorf("promoted_bytes is %d, and the pauses %+v; want 80 in one", got, r.Pauses)
	}
}
