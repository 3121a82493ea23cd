package sim_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/object"
)

// lastLive returns the live shares at the end of a trace, under a collector that leaves no holes.
func lastLive(t *testing.T, events string) []uint8 {
	c := config(t, "markcompact", 4*object.MiB)
	c.HeapMap = true
	frames := run(t, read(t, header+events), c).HeapMap.Frames
	return frames[len(frames)-1].Live
}

func TestASampledHeapMapShowsNoHolesInARepeatingPattern(t *testing.T) {
	for phase := range 3 {
		var b strings.Builder
		b.WriteString("new 1 Node head\n")
		for i := 2; i <= 24_000; i++ {
			fmt.Fprintf(&b, "new %d Node %d.0 size=%d\n", i, i-1, []int{16, 16, 256}[(i+phase)%3])
		}
		live, mean := lastLive(t, b.String()), 0.0
		for _, share := range live {
			mean += float64(share) / 255 / float64(len(live))
		}
		if mean < 0.9 {
			t.Errorf("phase %d: bins that are full of live objects are drawn %.0f%% full", phase, 100*mean)
		}
	}
}

func TestASpaceSmallerThanABinIsDrawnFull(t *testing.T) {
	if live := lastLive(t, "new 1 Node a\n"); live[0] != 255 {
		t.Errorf("got %v", live)
	}
}
