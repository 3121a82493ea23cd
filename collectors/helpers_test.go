package collectors_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/collectors/all"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace"
)

const header = "gcsim-trace 1\nclass Node size=32 slots=1\n"

// replay runs events under a stock collector or one of extra.
func replay(t *testing.T, events, collector string, c sim.Config, extra ...*collectors.Definition) *sim.Result {
	t.Helper()
	tr, err := trace.ReadText(t.Context(), strings.NewReader(header+events), "test", trace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer tr.Close()
	if c.Collector, err = append(all.Collectors(), extra...).Parse(collector); err != nil {
		t.Fatal(err)
	}
	r, err := sim.Run(t.Context(), tr, c)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// garbage makes n objects of a size, each of which the next replaces. Their IDs start at first.
func garbage(first, n, size int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, "new %d Node junk size=%d\n", first+i, size)
	}
	return b.String()
}
