package all_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/collectors/all"
	"github.com/gcsim-project/gcsim/object"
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

// Imports have runs of work of no time, which a batch leaps over.
func TestBatchesPassOverWorkAsSingleEventsDo(t *testing.T) {
	random := rand.New(rand.NewPCG(19, 1))
	var text strings.Builder
	text.WriteString("gcsim-trace 1\nclass Node size=48 slots=1\n")
	for id := 1; id <= 10_000; id++ {
		fmt.Fprintf(&text, "new %d Node r%d\n", id, random.IntN(200))
		for range random.IntN(24) {
			fmt.Fprintf(&text, "work %dns\n", []int{0, 0, 0, 0, 0, 7, 900}[random.IntN(7)])
		}
	}
	tr := readText(t, text.String())
	for _, collector := range append(realCollectors(), all.Variants...) {
		c := sim.Config{Heap: 128 * object.KiB}
		batches := try(t, tr, collector, c)
		c.Unbatched = true
		if events := try(t, tr, collector, c); !reflect.DeepEqual(batches, events) {
			t.Errorf("%s: in batches %v, an event at a time %v", collector, batches.Metrics, events.Metrics)
		}
	}
}
