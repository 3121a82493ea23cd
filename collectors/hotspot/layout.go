// Package hotspot holds what HotSpot's Serial and Parallel collectors share:
// the flags that divide the heap, and the averages that they predict with.
package hotspot

import (
	"errors"
	"fmt"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
)

// MaxAge is the greatest age that an object's header can hold.
const MaxAge = 15

// Options lists the flags that both collectors have.
func Options() []collectors.Option {
	return []collectors.Option{
		{Name: "young", Type: collectors.Size, Min: 8, Try: []string{"1/16", "1/8", "1/5", "1/3", "1/2", "2/3"},
			Help: "-Xmn: eden and both survivor spaces (default: by new-ratio)"},
		{Name: "new-ratio", Type: collectors.Whole, Default: "2", Min: 1, Max: 1 << 20,
			Help: "NewRatio: the old generation over the young one"},
		{Name: "tenure", Type: collectors.Whole, Default: "15", Max: MaxAge, Try: []string{"0", "1", "2", "4", "15"},
			Help: "MaxTenuringThreshold: the greatest age in a survivor space; 0 promotes at once"},
	}
}

// A Layout is the size of the young generation, and the grain in which its spaces are sized.
type Layout struct{ Young, Grain object.Bytes }

// NewLayout divides a heap as the options say. The grain is HotSpot's for the collector,
// and is scaled down only in a heap that is too small for a JVM.
func NewLayout(o collectors.Options, limit, grain object.Bytes) (Layout, error) {
	if limit < 4*object.MiB {
		grain = heap.Scaled(limit, 32, 8, grain)
	}
	l := Layout{Young: limit / object.Bytes(o.Whole("new-ratio")+1), Grain: grain}
	if o.Given("young") {
		if o.Given("new-ratio") {
			return l, errors.New("young and new-ratio both size the young generation: give one of them")
		}
		l.Young = o.Size("young")
	}
	// Eden and each survivor space get a grain at least.
	if l.Young = max(l.Down(l.Young), 3*grain); l.Young >= limit {
		return l, fmt.Errorf("%w: a young generation of %s leaves nothing of a heap of %s", collectors.ErrHeapTooSmall, l.Young, limit)
	}
	return l, nil
}

// Down rounds a size down to whole grains.
func (l Layout) Down(n object.Bytes) object.Bytes { return n &^ (l.Grain - 1) }

// Up rounds a size up to whole grains.
func (l Layout) Up(n object.Bytes) object.Bytes { return l.Down(n + l.Grain - 1) }

// Part returns one of so many parts of the young generation, and a grain at least.
func (l Layout) Part(parts int) object.Bytes {
	return max(l.Down(l.Young/object.Bytes(parts)), l.Grain)
}

// Workers returns how many threads HotSpot wakes for a pause: ParallelGCThreads for the cores, or fewer in a small heap.
func Workers(cores int, limit object.Bytes) int {
	const heapPerWorker = 32 * object.MiB * 13 / 10 // HeapSizePerGCThread
	return min(cores, 8+max(cores-8, 0)*5/8, max(int(limit/heapPerWorker), 2))
}
