package sim

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
)

const (
	// mapBins is how many bins a heap's limit is cut into.
	mapBins = 160
	// A frame is the mean of several looks. One alone would beat against a nursery's saw-tooth, and show a false one.
	looksPerFrame = 5
)

// A mapper draws a heap map from addresses alone, so it serves any collector.
// In a heap of many objects it samples the small ones, or the frames would cost more than the replay.
type mapper struct {
	oracle *oracle
	bin    heap.Address
	// perFrame is about how many small objects a frame looks at.
	perFrame int
	// large holds the objects above largeSize, which every frame looks at.
	largeSize object.Bytes
	large     []heap.Ref
	listed    heap.Table[bool]
	frames    []frame
	looks     int
	picks     [looksPerFrame]picks
	sights    []sight
	// recent caches the current frame's bins, by the low bits of their numbers.
	recent [1024]*binBytes
}

// A sight is what the map needs to know of an object.
type sight struct {
	address heap.Address
	size    object.Bytes
	space   heap.SpaceID
	live    bool
}

func (m *mapper) see(r heap.Ref) sight {
	o := m.oracle.driver.Heap().Object(r)
	return sight{o.Address, o.Size, o.Space, m.oracle.records[r].live()}
}

// picks are the Refs that one look of each frame samples. One is drawn from each
// stretch: a fixed step would fall in with a program's own pattern, and show holes.
type picks struct {
	refs   []heap.Ref
	stride int
	random *rand.Rand
}

func (p *picks) among(refs, stride, turn int) []heap.Ref {
	if stride != p.stride {
		*p = picks{p.refs[:0], stride, rand.New(rand.NewPCG(1, uint64(turn)))}
	}
	for first := 1 + (turn+len(p.refs)*looksPerFrame)*stride; first < refs; first += looksPerFrame * stride {
		p.refs = append(p.refs, heap.Ref(first+p.random.IntN(stride)))
	}
	n, _ := slices.BinarySearch(p.refs, heap.Ref(refs))
	return p.refs[:n]
}

type frame struct {
	time object.Nanos
	bins map[heap.Address]*binBytes
}

type binBytes struct{ number, live, floating heap.Address }

func newMapper(s *oracle) *mapper {
	span := s.config.Heap
	if s.config.Collector.Definition == ideal { // it never reuses an address
		span = max(span, s.trace.AllocatedBytes)
	}
	bin := span/mapBins + 1
	return &mapper{oracle: s, largeSize: max(bin/128, object.KiB), bin: heap.Address(bin), perFrame: int(min(max(s.trace.Events/4096, 1<<13), 1<<15))}
}

// look adds the heap as it is now to the current frame: the large objects, and a share of the small ones.
func (m *mapper) look() {
	s, turn := m.oracle, m.looks%looksPerFrame
	if m.looks++; turn == 0 {
		m.frames = append(m.frames, frame{s.clock.now(), map[heap.Address]*binBytes{}})
		clear(m.recent[:])
	}
	stride := len(s.records)/m.perFrame + 1
	// All are read before any is binned, so that the host fetches them side by side.
	picks := m.picks[turn].among(len(s.records), stride, turn)
	m.sights = slices.Grow(m.sights[:0], len(picks))[:len(picks)]
	for i, r := range picks {
		m.sights[i] = m.see(r)
	}
	for _, o := range m.sights {
		if o.space != 0 && o.size <= m.largeSize {
			m.add(o, heap.Address(looksPerFrame*stride))
		}
	}
	m.large = slices.DeleteFunc(m.large, func(r heap.Ref) bool {
		o := m.see(r)
		stays := o.space != 0 && o.size > m.largeSize
		if *m.listed.Known(uint32(r)) = stays; stays {
			m.add(o, 1)
		}
		return !stays
	})
}

// born follows the birth of a large object.
func (m *mapper) born(r heap.Ref) {
	if listed := m.listed.At(uint32(r)); !*listed {
		*listed, m.large = true, append(m.large, r)
	}
}

// finish completes the current frame, and adds one of the heap as it ends.
func (m *mapper) finish() {
	for range looksPerFrame + (looksPerFrame-m.looks%looksPerFrame)%looksPerFrame {
		m.look()
	}
}

// add counts an object, as standing for so many, in the bins that it covers.
func (m *mapper) add(o sight, weight heap.Address) {
	for at, end := o.address, o.address+heap.Address(o.size); at < end; {
		bin := m.binAt(at / m.bin)
		next := min(end, (bin.number+1)*m.bin)
		if o.live {
			bin.live += weight * (next - at)
		} else {
			bin.floating += weight * (next - at)
		}
		at = next
	}
}

func (m *mapper) binAt(number heap.Address) *binBytes {
	cached := &m.recent[uint64(number)%uint64(len(m.recent))]
	if *cached == nil || (*cached).number != number {
		bins := m.frames[len(m.frames)-1].bins
		if bins[number] == nil {
			bins[number] = &binBytes{number: number}
		}
		*cached = bins[number]
	}
	return *cached
}

func (m *mapper) heapMap() *HeapMap {
	spaces := slices.Clone(m.oracle.driver.Heap().Spaces())
	slices.SortStableFunc(spaces, func(a, b heap.Space) int { return cmp.Compare(a.Accounts().Base, b.Accounts().Base) })
	out := &HeapMap{}
	var numbers []heap.Address
	var next heap.Address
	// A bin at the end of a space is full when it holds what the space has of it.
	room := map[heap.Address]heap.Address{}
	for _, space := range spaces {
		l := space.Accounts()
		if l.Extent == 0 {
			continue
		}
		if n := len(out.Bands); n == 0 || out.Bands[n-1].Space != l.Band {
			out.Bands = append(out.Bands, Band{Space: l.Band})
		}
		band := &out.Bands[len(out.Bands)-1]
		band.Bytes += l.Extent
		for n, end := l.Base/m.bin, l.Base+heap.Address(l.Extent); n*m.bin < end; n++ {
			room[n] = min(room[n]+min(end, (n+1)*m.bin)-max(l.Base, n*m.bin), m.bin)
			if n >= next {
				numbers, next = append(numbers, n), n+1
				band.Bins++
			}
		}
	}
	out.Bands = slices.DeleteFunc(out.Bands, func(b Band) bool { return b.Bins == 0 })
	for _, f := range m.frames[:m.looks/looksPerFrame] {
		shares := Frame{f.time, make([]uint8, len(numbers)), make([]uint8, len(numbers))}
		for i, n := range numbers {
			if bin := f.bins[n]; bin != nil {
				// Live rounds up, so that a lone survivor still shows.
				full := looksPerFrame * room[n]
				shares.Live[i] = uint8(min((255*bin.live+full-1)/full, 255))
				shares.Floating[i] = uint8(min(255*bin.floating/full, 255-heap.Address(shares.Live[i])))
			}
		}
		out.Frames = append(out.Frames, shares)
	}
	return out
}
