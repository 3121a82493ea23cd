package sim

import (
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/collectors/copying"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

// One dear counter would turn batches off, and halve the speed without changing any result.
func TestTheStockProfilesLeaveBatchesOn(t *testing.T) {
	tr, err := trace.ReadText(t.Context(), strings.NewReader("gcsim-trace 1\n"), "empty", trace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer tr.Close()
	spec, err := collectors.Registry{copying.Definition()}.Parse("copying")
	if err != nil {
		t.Fatal(err)
	}
	for _, costs := range StockProfiles() {
		if s, err := prepare(tr, Config{Collector: spec, Heap: object.MiB, Costs: costs}, 0); err != nil || s.batcher.m == nil {
			t.Errorf("%s: there are no batches (%v)", costs.Name, err)
		}
	}
}
