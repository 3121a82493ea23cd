package machine

import (
	"math/bits"
)

// An Address is a simulated address.
type Address int64

// Caches gives the size of each level, in bytes.
type Caches struct{ L1, L2, L3 int64 }

// An Access says how a read or a write meets the processor's pipeline.
type Access uint8

// The kinds of access.
const (
	// Dependent is a load whose address has only just been loaded, as along a list. The processor waits for it.
	Dependent Access = iota
	// Independent is a load whose address was known early. A few are under way at once.
	Independent
	// Update is a store, or a change of a count or a bit, that nothing waits for.
	Update
)

// The kinds of waiting for memory. What they do not name, such as a hit in the first level, is free.
var (
	L2Hits           = Register(Counter{Name: "l2_hits", Phase: "memory", Help: "dependent loads served by the second-level cache"})
	L3Hits           = Register(Counter{Name: "l3_hits", Phase: "memory", Help: "dependent loads served by the third-level cache"})
	CacheMisses      = Register(Counter{Name: "cache_misses", Phase: "memory", Help: "dependent loads that waited for main memory"})
	OverlappedMisses = Register(Counter{Name: "overlapped_misses", Phase: "memory", Help: "independent loads that went to main memory"})
	StoreMisses      = Register(Counter{Name: "store_misses", Phase: "memory", Help: "stores and updates that went to main memory"})
	PrefetchedLines  = Register(Counter{Name: "prefetched_lines", Phase: "memory", Help: "lines of main memory that were fetched ahead, as a neighbour had just been used"})
	StreamedLines    = Register(Counter{Name: "streamed_lines", Phase: "memory", Help: "lines of main memory that were cleared, copied or swept in order"})
	OverlappedHits   = Register(Counter{Name: "overlapped_hits", Phase: "memory", Help: "stores and independent loads served by the third-level cache"})
)

const (
	lineShift    = 6
	linesPerPage = 64
	// A line is prefetched if the last one fetched from its page was this near, either way, and this recent, in fetches.
	near, recent = 6, 512
	// free stands for no counter.
	free = MaxWorks - 1
)

// waiting says what a line costs, by the kind of Access, where it was found in one place.
type waiting struct {
	by         [4]Work // one more than the kinds, to spare a bounds check
	prefetched Work
}

var (
	inL2     = waiting{[4]Work{L2Hits, free, free}, free}
	inL3     = waiting{[4]Work{L3Hits, OverlappedHits, OverlappedHits}, free}
	inMemory = waiting{[4]Work{CacheMisses, OverlappedMisses, StoreMisses}, PrefetchedLines}
)

// A level is a four-way set-associative cache. A set is one word of four tags, the most recently used lowest.
type level struct{ sets [][linesPerPage]uint64 }

func newLevel(bytes int64) level {
	return level{make([][linesPerPage]uint64, max(bytes/4/(linesPerPage<<lineShift), 1))}
}

// colour returns the sets of a page's lines, given its hash.
func (l *level) colour(page uint64) *[linesPerPage]uint64 {
	return &l.sets[(page>>32)*uint64(len(l.sets))>>32]
}

// use brings a tag into a set, and reports whether it was there.
func use(set *uint64, tag uint64) bool {
	const ones, highs = 0x0001_0001_0001_0001, 0x8000_8000_8000_8000
	differ := *set ^ tag*ones
	found := (differ - ones) &^ differ & highs
	// The ways up to the one found, or else all, move up by one.
	moved := found ^ (found - 1)
	*set = *set&^moved | *set<<16&moved | tag
	return found != 0
}

// hashPage stands for the frame of a line's page. The system gives a page any frame, so pages fall on the sets at random.
func hashPage(line uint64) (page, tag uint64) {
	const golden = 0x9e3779b97f4a7c15
	page = line / linesPerPage * golden
	page = (page ^ page>>32) * golden
	return page, page>>8&0xffff | 1
}

// memory is the caches and the prefetcher. The program and the collector share them.
type memory struct {
	l1     []uint64 // direct-mapped, as it only has to filter
	l2, l3 level
	// bypass is the length from which a stream goes past the caches, as a large memset does.
	bypass int64
	// streams is the prefetcher's table: for some pages, the line last fetched, and when.
	streams [2048]struct{ line, at uint32 }
	fetches uint32
	// underWay is the line last asked for without waiting, and wait what a dependent load of it would cost.
	underWay uint64
	wait     Work
}

func newMemory(c Caches) memory {
	return memory{fetches: recent, l1: make([]uint64, 1<<(bits.Len64(uint64(max(c.L1>>lineShift, 1)))-1)), l2: newLevel(c.L2), l3: newLevel(c.L3), bypass: c.L2}
}

// nearest reports whether the first level has a line.
func (c *memory) nearest(line uint64) bool { return c.l1[line&uint64(len(c.l1)-1)] == line }

// fetch brings in a line that the first level lacks, and returns the kind of waiting that it took.
func (c *memory) fetch(line uint64, how Access) Work {
	page, tag := hashPage(line)
	stream := &c.streams[page>>40%uint64(len(c.streams))]
	c.fetches++
	prefetched := uint32(line)-stream.line+near <= 2*near && c.fetches-stream.at <= recent
	c.l1[line&uint64(len(c.l1)-1)], stream.line, stream.at = line, uint32(line), c.fetches
	waits := &inMemory
	if use(&c.l2.colour(page)[line%linesPerPage], tag) {
		waits = &inL2
	} else if use(&c.l3.colour(page)[line%linesPerPage], tag) {
		waits = &inL3
	}
	switch {
	case prefetched:
		return waits.prefetched
	case how != Dependent && waits != &inL2:
		c.underWay, c.wait = line, waits.by[Dependent]
	}
	return waits.by[how%4]
}

// stream passes over some bytes in order, and returns how many lines came from main memory.
func (c *memory) stream(from Address, bytes int64) (lines int64) {
	if bytes >= c.bypass {
		return bytes >> lineShift
	}
	line, last := uint64(from)>>lineShift, uint64(from+Address(bytes)-1)>>lineShift
	if line <= last && c.nearest(line) { // as where the object before ended
		line++
	}
	for ; line <= last; line = line | (linesPerPage - 1) + 1 {
		lines += c.streamPage(line, min(last, line|(linesPerPage-1)))
	}
	return lines
}

// streamPage is fetch for the lines from first to last, which lie in one page and are never waited for.
func (c *memory) streamPage(first, last uint64) (lines int64) {
	page, tag := hashPage(first)
	l1, l2, l3 := c.l1, c.l2.colour(page), c.l3.colour(page)
	fetches, latest := c.fetches, first
	for line := first; line <= last; line++ {
		if nearest := &l1[line&uint64(len(l1)-1)]; *nearest != line {
			*nearest, latest = line, line
			if fetches++; !use(&l2[line%linesPerPage], tag) && !use(&l3[line%linesPerPage], tag) {
				lines++
			}
		}
	}
	if stream := &c.streams[page>>40%uint64(len(c.streams))]; fetches != c.fetches {
		c.fetches, stream.line, stream.at = fetches, uint32(latest), fetches
	}
	return lines
}

// costless reports that an access has nothing to wait for: its line is in the first level, and has arrived.
func (c *memory) costless(a Address) bool {
	line := uint64(a) >> lineShift
	return c.nearest(line) && line != c.underWay
}

// access returns the kind of waiting for an access that is not costless.
func (c *memory) access(a Address, how Access) Work {
	switch line := uint64(a) >> lineShift; {
	case !c.nearest(line):
		return c.fetch(line, how)
	case how != Dependent:
		return free
	}
	c.underWay = 0
	return c.wait
}

// Touch charges the collector for reading or writing an address.
func (m *Machine) Touch(a Address, how Access) {
	if !m.memory.costless(a) {
		m.Count(m.memory.access(a, how), 1)
	}
}

// Stream charges the collector for passing over some bytes in order.
func (m *Machine) Stream(from Address, bytes int64) {
	m.Count(StreamedLines, m.memory.stream(from, bytes))
}

// Copy charges the collector for the memory of a copy. One that is serial is bound by that, so more threads do not speed it up.
func (m *Machine) Copy(from, to Address, bytes int64, serial bool) {
	if lines := m.memory.stream(from, bytes) + m.memory.stream(to, bytes); serial {
		m.CountSerial(StreamedLines, lines)
	} else {
		m.Count(StreamedLines, lines)
	}
	if m.pages != nil {
		m.Count(FreshPages, m.pages.touch(to, bytes))
	}
}

// ProgramTouch is Touch for the program, which waits as long.
func (m *Machine) ProgramTouch(a Address, how Access) {
	if !m.memory.costless(a) {
		w := m.memory.access(a, how) % MaxWorks
		m.shares.Program[w]++
		m.stalled += m.prices[w]
	}
}

// Clear is Stream for the first writing of a new object, which delays the program but is never a pause.
func (m *Machine) Clear(from Address, bytes int64) {
	if m.pages != nil {
		m.pages.touch(from, bytes) // the program's measured time has these faults
	}
	if lines := m.memory.stream(from, bytes); lines > 0 {
		m.Wait(StreamedLines, lines)
		m.cleared += Picos(lines) * m.prices[StreamedLines]
	}
}

// Allocating returns the part of Delay that went on placing and clearing new objects, which any collector must do.
func (m *Machine) Allocating() Picos {
	sum := m.cleared
	for w, c := range counters {
		if c.Phase == "allocation" {
			sum += Picos(m.counts[w]) * m.prices[w]
		}
	}
	return sum
}

// Foresee reads what an access to an address will need of the host's own memory. It changes nothing.
func (m *Machine) Foresee(a Address) uint32 {
	page, _ := hashPage(uint64(a) >> lineShift)
	return uint32(m.memory.l3.colour(page)[uint64(a)>>lineShift%linesPerPage])
}
