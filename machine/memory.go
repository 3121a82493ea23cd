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

// Where a line was found.
const inL2, inL3, inMemory = 0, 1, 2

// waits says what a line costs: by whether it was prefetched, where it was found, and the kind of Access.
// There is room for a fourth of each, which spares the bounds checks.
var waits = [2][4][4]Work{
	{inL2: {L2Hits, free, free}, inL3: {L3Hits, OverlappedHits, OverlappedHits}, inMemory: {CacheMisses, OverlappedMisses, StoreMisses}},
	{inL2: {free, free, free}, inL3: {free, free, free}, inMemory: {PrefetchedLines, PrefetchedLines, PrefetchedLines}},
}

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
	*set = *set ^ (*set^*set<<16)&(found^(found-1)) | tag
	return found != 0
}

// useAlike is use for the first of some sets, and for those after it that hold the same tags. It returns how many that is.
func useAlike(sets []uint64, tag uint64) (n int, found bool) {
	before := sets[0]
	found = use(&sets[0], tag)
	after := sets[0]
	for n = 1; n+4 <= len(sets); n += 4 {
		four := (*[4]uint64)(sets[n : n+4])
		if (four[0]^before)|(four[1]^before)|(four[2]^before)|(four[3]^before) != 0 {
			break
		}
		four[0], four[1], four[2], four[3] = after, after, after, after
	}
	for ; n < len(sets) && sets[n] == before; n++ {
		sets[n] = after
	}
	return n, found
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

// access returns the kind of waiting for an access that is not costless.
func (c *memory) access(a Address, how Access) Work {
	line := uint64(a) >> lineShift
	if nearest := &c.l1[line&uint64(len(c.l1)-1)]; *nearest != line {
		*nearest = line
	} else if how != Dependent {
		return free
	} else {
		c.underWay = 0
		return c.wait
	}
	page, tag := hashPage(line)
	where := uint(inL2)
	if !use(&c.l2.colour(page)[line%linesPerPage], tag) {
		where = inMemory - oneIf(use(&c.l3.colour(page)[line%linesPerPage], tag))
	}
	// No branch decides the rest, as the host could not predict one.
	stream := &c.streams[page>>40%uint64(len(c.streams))]
	prefetched := oneIf(uint32(line)-stream.line+near <= 2*near) & oneIf(c.fetches-stream.at < recent)
	c.fetched(page, line, 1)
	costs := &waits[prefetched&1][where&3]
	if how != Dependent && where != inL2 {
		underWay, wait, dependent := c.underWay, uint32(c.wait), uint32(costs[Dependent])
		if prefetched == 0 {
			underWay, wait = line, dependent
		}
		c.underWay, c.wait = underWay, Work(wait)
	}
	return costs[how&3]
}

func oneIf(is bool) uint {
	if is {
		return 1
	}
	return 0
}

// stream passes over some bytes in order, and returns how many lines came from main memory.
// It is access for lines that are never waited for.
func (c *memory) stream(from Address, bytes int64) (lines int64) {
	if bytes >= c.bypass {
		return bytes >> lineShift
	}
	line, end := uint64(from)>>lineShift, uint64(from+Address(bytes)-1)>>lineShift+1
	for line < end {
		nearest := &c.l1[line&uint64(len(c.l1)-1)]
		switch {
		case *nearest == line: // as where the object before ended
			line++
		case end-line >= longStream:
			n, missed := c.streamLong(line, min(end-line, linesPerPage-line%linesPerPage))
			line, lines = line+n, lines+missed
		default:
			*nearest = line
			page, tag := hashPage(line)
			c.fetched(page, line, 1)
			if !use(&c.l2.colour(page)[line%linesPerPage], tag) {
				lines += int64(1 - oneIf(use(&c.l3.colour(page)[line%linesPerPage], tag)))
			}
			line++
		}
	}
	return lines
}

// fetched tells the prefetcher that so many lines of a page were fetched, up to this one.
func (c *memory) fetched(page, line, n uint64) {
	c.fetches += uint32(n)
	stream := &c.streams[page>>40%uint64(len(c.streams))]
	stream.line, stream.at = uint32(line), c.fetches
}

// longStream is the number of lines from which streamLong is the quicker way.
const longStream = 4

// streamLong streams up to so many lines of one page, as far as the first level lacks them. It returns how many, and how many
// came from main memory. The sets of neighbouring lines have mostly seen the same pages, so one look serves many.
func (c *memory) streamLong(first, most uint64) (n uint64, lines int64) {
	l1 := c.l1[first&uint64(len(c.l1)-1):]
	l1 = l1[:min(most, uint64(len(l1)))]
	for ; n < uint64(len(l1)) && l1[n] != first+n; n++ {
		l1[n] = first + n
	}
	page, tag := hashPage(first)
	c.fetched(page, first+n-1, n)
	l2, l3 := c.l2.colour(page), c.l3.colour(page)
	for i, end := int(first%linesPerPage), int(first%linesPerPage+n); i < end; {
		alike, found := useAlike(l2[i:end], tag)
		for rest := l3[i : i+alike]; !found && len(rest) > 0; {
			alike, found := useAlike(rest, tag)
			rest, lines = rest[alike:], lines+int64(alike)*int64(1-oneIf(found))
		}
		i += alike
	}
	return n, lines
}

// costless reports that an access has nothing to wait for: its line is in the first level, and has arrived.
func (c *memory) costless(a Address) bool {
	line := uint64(a) >> lineShift
	return c.nearest(line) && line != c.underWay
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

// Copy charges the collector for the pages that a copy is the first to write. It returns the
// StreamedLines for the caller to count, which knows whether threads can share them.
func (m *Machine) Copy(from, to Address, bytes int64) (lines int64) {
	if m.pages != nil {
		m.Count(FreshPages, m.pages.touch(to, bytes))
	}
	return m.memory.stream(from, bytes) + m.memory.stream(to, bytes)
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
