package machine

// An Address is a simulated address.
type Address int64

// The cache counter makes a scattered heap cost more than a tidy one. It is a
// direct-mapped cache of 1 MiB, as a second-level cache is, with a prefetcher:
// a line does not miss if one near it was fetched a short while ago.
const (
	cacheLines = 1 << 14
	lineShift  = 6
	// near is in lines, either way.
	near = 6
	// recent is in fetches. Without it, random reads of a heap a few times the
	// size of the cache would mostly find a neighbour there, and pass for a stream.
	recent = 256
)

type cache struct {
	// fetches is the clock. Lines fetched up to emptied are gone, so emptying is free.
	fetches, emptied uint64
	// latest is the line fetched last, if it is still there.
	latest uint64
	lines  [cacheLines]cacheLine
}

type cacheLine struct{ number, fetched uint64 }

func (c *cache) empty() { c.emptied, c.latest = c.fetches, 0 }

// holds reports whether reading an address needs no fetch.
func (c *cache) holds(a Address) bool { return c.fetchedAfter(uint64(a)>>lineShift, c.emptied) }

// fetch brings in an address that the cache lacks, and reports whether that was a miss.
func (c *cache) fetch(a Address) (missed bool) {
	line, latest := uint64(a)>>lineShift, c.latest
	c.fetches++
	c.lines[line%cacheLines], c.latest = cacheLine{line, c.fetches}, line
	return line-latest+near > 2*near && !c.prefetched(line)
}

func (c *cache) prefetched(line uint64) bool {
	since := max(c.emptied, c.fetches-min(c.fetches, recent+1))
	for d := uint64(1); d <= near; d++ {
		if c.fetchedAfter(line-d, since) || c.fetchedAfter(line+d, since) {
			return true
		}
	}
	return false
}

func (c *cache) fetchedAfter(line, time uint64) bool {
	l := &c.lines[line%cacheLines]
	return l.number == line && l.fetched > time
}

// Misses reads an address through the cache, and reports whether that had to wait for memory.
func (m *Machine) Misses(a Address) bool { return !m.cache.holds(a) && m.cache.fetch(a) }

// EmptyCache forgets all that the cache holds.
func (m *Machine) EmptyCache() { m.cache.empty() }
