package all_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/collectors/all"
	"github.com/gcsim-project/gcsim/sim"
)

func TestBatchesGiveTheResultsOfSingleEvents(t *testing.T) {
	for _, line := range []string{
		"bintrees depth=10", "table slots=2048 updates=8000", "server requests=300 startup=256KiB users=100 entries=100",
		"animation frames=12", "decay live=64KiB total=4MiB",
	} {
		words := strings.Fields(line)
		t.Run(words[0], func(t *testing.T) {
			t.Parallel()
			tr := build(t, words[0], words[1:]...)
			for _, collector := range append(realCollectors(), all.Variants...) {
				c := times(tr, 3)
				var histories []sim.History
				if c.HeapMap = true; words[0] == "server" {
					c.Objects = func(h sim.History) { histories = append(histories, h) }
				}
				batches := try(t, tr, collector, c)
				inBatches := len(histories)
				c.Unbatched = true
				if events := try(t, tr, collector, c); !reflect.DeepEqual(batches, events) {
					t.Errorf("%s: in batches %v, an event at a time %v", collector, batches.Metrics, events.Metrics)
				}
				if !slices.Equal(histories[:inBatches], histories[inBatches:]) {
					t.Errorf("%s: batches change the objects' histories", collector)
				}
			}
		})
	}
}
