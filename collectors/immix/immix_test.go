package immix_test

import (
	"testing"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/collectors/immix"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace"
)

// sticky allocates eight heaps of objects, of which the latest so many are live.
func sticky(t *testing.T, window int) (young, full int64) {
	t.Helper()
	b := trace.NewBuilder(trace.Options{})
	defer b.Close()
	table := b.New(b.Site(b.Class(object.Class{Name: "Table", Size: 64, Slots: uint32(window)}), ""), b.Root("table"))
	site := b.Site(b.Class(object.Class{Name: "Leaf", Size: 128}), "")
	for i := range 8 * 8192 {
		b.New(site, table.Slot(uint32(i%window)))
	}
	tr, err := b.Finish()
	if err != nil {
		t.Fatal(err)
	}
	defer tr.Close()
	spec, err := collectors.Registry{immix.Definition()}.Parse("immix:sticky=true")
	if err != nil {
		t.Fatal(err)
	}
	r, err := sim.Run(t.Context(), tr, sim.Config{Collector: spec, Heap: object.MiB})
	if err != nil || r.Status != sim.OK {
		t.Fatal(r, err)
	}
	return r.Metrics["young_collections"].Int(), r.Metrics["full_collections"].Int()
}

func TestStickyMarksNeedNoFullCollectionWhileObjectsDieYoung(t *testing.T) {
	if young, full := sticky(t, 8); young < 8 || full != 0 {
		t.Errorf("there were %d young collections and %d full ones, want at least 8 and none", young, full)
	}
}

func TestStickyMarksCollectFullyOnceOldGarbageTakesTheRoom(t *testing.T) {
	// Each young collection leaves an eighth of the heap behind, so about five fit between two full ones.
	if young, full := sticky(t, 1024); full == 0 || young < 4*full {
		t.Errorf("there were %d young collections and %d full ones", young, full)
	}
}
