package regional_test

import (
	"testing"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

const tables = `
classes:
  Index: {size: 16KiB, slots: 4000}
  Table: {size: 272, slots: 64}
  Cell: {size: 40, slots: 1}
program:
  - new: {class: Index, into: index}
  - {repeat: 4000, as: i, do: {new: {class: Table, into: "index[i]"}}}
  - repeat: 1_500_000
    do:
      - set: {table: "index[random(4000)]"}
      - new: {class: Cell, into: "table[random(64)]"}
`

func TestRegionalKeepsItsPauseTarget(t *testing.T) {
	for name, text := range map[string]string{"server": "server", "tables": tables} {
		tr := scenario(t, text)
		for _, times := range []object.Bytes{3, 6} {
			// The tables do no work of their own, so their share of lost time would pass for thrashing.
			r := finish(t, tr, "regional:pause=2ms", sim.Config{Heap: times * tr.LiveBytesMax, Thrashing: 1e6})
			longest := object.Nanos(r.count("pause_max_ns"))
			// Pauses far below the target would keep it too, at the cost of many more.
			if longest > 2*object.Millisecond || longest < 500*object.Microsecond {
				t.Errorf("%s at %dx: the longest pause is %s", name, int(times), longest)
			}
		}
	}
}

func TestATargetBelowTheCostOfStoppingStillLetsEdenGrow(t *testing.T) {
	const regions = 200_000 * 64 / 4096
	tr := scenario(t, "classes: {A: {size: 64}}\nprogram: [{new: {class: A, count: 200_000, into: a}}]")
	for _, target := range []string{"1us", "50us"} {
		r := finish(t, tr, "regional:region=4KiB:pause="+target, sim.Config{Heap: 8 * object.MiB})
		if n := r.count("collections"); n == 0 || n > regions/20 {
			t.Errorf("a target of %s: %d collections for %d regions of garbage", target, n, regions)
		}
	}
}
