package all_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/collectors/all"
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
				c.HeapMap = true
				batches := try(t, tr, collector, c)
				c.Unbatched = true
				if events := try(t, tr, collector, c); !reflect.DeepEqual(batches, events) {
					t.Errorf("%s: in batches %v, an event at a time %v", collector, batches.Metrics, events.Metrics)
				}
			}
		})
	}
}
