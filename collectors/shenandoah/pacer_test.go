package shenandoah

import (
	"testing"

	"github.com/gcsim-project/gcsim/collectors/relocating"
	"github.com/gcsim-project/gcsim/object"
)

func TestMarkingEarnsCreditOnlyInRegionsLargeEnoughToBeReported(t *testing.T) {
	for region, want := range map[object.Bytes]float64{256 * object.KiB: 0, object.MiB: 1000} {
		p := pacer{heap: new(relocating.Heap)}
		p.heap.Granule = region
		if p.creditMarking(1000); p.budget != want || p.progress != 1000 {
			t.Errorf("with regions of %s, the budget is %g and the progress %d", region, p.budget, p.progress)
		}
	}
}

func TestWhatWasAllocatedInACycleIsCreditedAfterIt(t *testing.T) {
	p := pacer{heap: new(relocating.Heap)}
	p.heap.Taken = 300
	p.restart(50, 1)
	if p.acknowledge(); p.budget != 350 {
		t.Errorf("the budget is %g", p.budget)
	}
}
