package sim

import (
	"cmp"
	"slices"

	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
)

// mapBins is how many bins a heap's limit is cut into.
const mapBins = 160

// A mapper draws a heap map from addresses alone, so it serves any collector.
type mapper struct {
	replay *Replay
	bin    heap.Address
	frames []frame
}

type frame struct {
	time object.Nanos
	bins map[heap.Address]*binBytes
}

type binBytes struct{ live, floating heap.Address }

func newMapper(s *Replay) *mapper {
	span := s.config.Heap
	if s.ideal { // it never reuses an address
		span = max(span, s.trace.AllocatedBytes)
	}
	return &mapper{replay: s, bin: heap.Address(span/mapBins + 1)}
}

func (m *mapper) addFrame() {
	s := m.replay
	f := frame{s.Now(), map[heap.Address]*binBytes{}}
	var bin *binBytes
	var low, high heap.Address // of bin; neighbours mostly share one
	s.heap.Each(func(r heap.Ref) {
		o := s.heap.Object(r)
		for at, end := o.Address, o.Address+heap.Address(o.Size); at < end; at = high {
			if at < low || at >= high {
				n := at / m.bin
				if low, high, bin = n*m.bin, (n+1)*m.bin, f.bins[n]; bin == nil {
					bin = new(binBytes)
					f.bins[n] = bin
				}
			}
			if s.Live(r) {
				bin.live += min(end, high) - at
			} else {
				bin.floating += min(end, high) - at
			}
		}
	})
	m.frames = append(m.frames, f)
}

func (m *mapper) heapMap() *HeapMap {
	spaces := slices.Clone(m.replay.heap.Spaces())
	slices.SortStableFunc(spaces, func(a, b heap.Space) int { return cmp.Compare(a.Books().Base, b.Books().Base) })
	out := &HeapMap{}
	var numbers []heap.Address
	var next heap.Address
	for _, space := range spaces {
		l := space.Books()
		if l.Extent == 0 {
			continue
		}
		if n := len(out.Bands); n == 0 || out.Bands[n-1].Space != l.Band {
			out.Bands = append(out.Bands, Band{Space: l.Band})
		}
		band := &out.Bands[len(out.Bands)-1]
		band.Bytes += l.Extent
		for next = max(next, l.Base/m.bin); next*m.bin < l.Base+heap.Address(l.Extent); next++ {
			numbers = append(numbers, next)
			band.Bins++
		}
	}
	out.Bands = slices.DeleteFunc(out.Bands, func(b Band) bool { return b.Bins == 0 })
	for _, f := range m.frames {
		shares := Frame{f.time, make([]uint8, len(numbers)), make([]uint8, len(numbers))}
		for i, n := range numbers {
			if bin := f.bins[n]; bin != nil {
				// Live rounds up, so that a lone survivor still shows.
				shares.Live[i] = uint8((255*bin.live + m.bin - 1) / m.bin)
				shares.Floating[i] = min(uint8(255*bin.floating/m.bin), 255-shares.Live[i])
			}
		}
		out.Frames = append(out.Frames, shares)
	}
	return out
}
