package refcount_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/collectors/refcount"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace"
)

func TestAnObjectWithoutSlotsIsNoCandidateForACycleSearch(t *testing.T) {
	for _, collector := range []string{"refcount", "refcount:counting=deferred"} {
		spec, err := collectors.Registry{refcount.Definition()}.Parse(collector)
		if err != nil {
			t.Fatal(err)
		}
		for slots, searched := range []int64{0, 1} {
			// Its count falls from two to one.
			text := fmt.Sprintf("gcsim-trace 1\nclass Node size=32 slots=%d\nnew 1 Node a\nset b 1\ncollect 2\nset b null\ncollect 2\n", slots)
			tr, err := trace.ReadText(t.Context(), strings.NewReader(text), "test", trace.Options{})
			if err != nil {
				t.Fatal(err)
			}
			r, err := sim.Run(t.Context(), tr, sim.Config{Collector: spec, Heap: object.MiB})
			if tr.Close(); err != nil {
				t.Fatal(err)
			}
			if got := r.Metrics["work.cycle_steps"].Int(); min(got, 1) != searched {
				t.Errorf("%s, with %d slots: the searches took %d steps", collector, slots, got)
			}
		}
	}
}
