package gate

import (
	"cmp"
	"errors"
	"math"
	"math/bits"
	"slices"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

const (
	// bandRatio is how far a band reaches on each side of the pinned heap: far
	// enough that a run with a few collections gains or loses one within it.
	bandRatio = 1.2
	// A band has firstDraws runs, and doubles while it is too noisy, up to mostDraws.
	firstDraws, mostDraws = 16, 64
	// fewestPairs is the least from which a spread can be told.
	fewestPairs = 4
	// clearance keeps a band this far above a heap that was too small, as costs there have no bound.
	clearance = 1.1
)

// A Band is the figures of one setting over nearby heap sizes, each with a seed
// of its own. Its lists have an entry for each run, from the smallest heap up.
type Band struct {
	// Setting is the label of the study's runs, without the seed.
	Setting string `json:"setting"`
	// TooSmall is the largest heap in which a run did not finish, if any.
	TooSmall object.Bytes `json:"too_small_bytes,omitempty"`
	// Draws says by how much each run's seed is past the study's first.
	Draws   []int                  `json:"draws"`
	Heaps   []object.Bytes         `json:"heap_bytes"`
	Metrics map[string][]sim.Value `json:"metrics"`
}

// nearbyHeap returns the heap of a draw. The order is van der Corput's, so the
// first 16, 32 or 64 are each spread evenly over the whole band.
func nearbyHeap(pinned object.Bytes, draw int) object.Bytes {
	place := float64(bits.Reverse16(uint16(draw)))/(1<<16) + 0.5/firstDraws
	place -= math.Floor(place)
	return min(max(object.Bytes(float64(pinned)*math.Pow(bandRatio, 2*place-1)), 1), heap.MaxLimit)
}

// newBand keeps the runs that are clear of the least heap that fits. runs[i] is draw i.
func newBand(g group, runs []experiment.Run) *Band {
	b := &Band{Setting: settingOf(*g[0]), Metrics: map[string][]sim.Value{}}
	for _, r := range runs {
		if r.Status != sim.OK {
			b.TooSmall = max(b.TooSmall, r.HeapBytes)
		}
	}
	least := clearance * float64(min(b.TooSmall, g.heap()))
	for draw, r := range runs {
		if r.Status == sim.OK && float64(r.HeapBytes) >= least {
			b.Draws = append(b.Draws, draw)
		}
	}
	slices.SortStableFunc(b.Draws, func(i, j int) int { return cmp.Compare(runs[i].HeapBytes, runs[j].HeapBytes) })
	for i, draw := range b.Draws {
		b.Heaps = append(b.Heaps, runs[draw].HeapBytes)
		for name, v := range runs[draw].Metrics {
			if zeroIfAbsent(name) && v.Float() == 0 {
				continue
			}
			if b.Metrics[name] == nil {
				b.Metrics[name] = make([]sim.Value, len(b.Draws))
			}
			b.Metrics[name][i] = v
		}
	}
	return b
}

// run returns the band's ith run, as far as the band holds it.
func (b *Band) run(i int) *experiment.Run {
	r := &experiment.Run{HeapBytes: b.Heaps[i], Status: sim.OK, Metrics: sim.Metrics{}}
	for name, values := range b.Metrics {
		r.Metrics[name] = values[i]
	}
	return r
}

// resolution is the share of the total pause by which another random stream may move the band's mean.
func (b *Band) resolution() float64 {
	if len(b.Draws) < fewestPairs {
		return math.Inf(1)
	}
	var totals []float64
	for _, v := range b.Metrics["pause_total_ns"] {
		totals = append(totals, v.Float())
	}
	if mean(totals) == 0 {
		return 0
	}
	return math.Sqrt2 * margin(totals) / mean(totals)
}

// check refuses a band that an edit or a merge has damaged.
func (b *Band) check() error {
	whole := len(b.Heaps) == len(b.Draws)
	for _, values := range b.Metrics {
		whole = whole && len(values) == len(b.Draws)
	}
	switch {
	case !whole:
		return errors.New("its lists differ in length")
	case slices.ContainsFunc(b.Draws, func(d int) bool { return d < 0 || d >= mostDraws }):
		return errors.New("a draw is out of range")
	case !slices.IsSorted(b.Heaps) || slices.ContainsFunc(b.Heaps, func(h object.Bytes) bool { return !validHeap(h) }):
		return errors.New("its heaps are out of order, or out of range")
	}
	return nil
}

func validHeap(h object.Bytes) bool { return h >= 1 && h <= heap.MaxLimit }
