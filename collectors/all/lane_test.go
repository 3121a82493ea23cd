package all_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/collectors/all"
	"github.com/gcsim-project/gcsim/sim"
)

// Asking for objects' histories makes a run go an event at a time.
func TestStridesGiveTheResultsOfSingleEvents(t *testing.T) {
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
				strides := try(t, tr, collector, c)
				c.Objects = func(sim.History) {}
				if events := try(t, tr, collector, c); !reflect.DeepEqual(strides, events) {
					t.Errorf("%s: in strides %v, an event at a time %v", collector, strides.Metrics, events.Metrics)
				}
			}
		})
	}
}
