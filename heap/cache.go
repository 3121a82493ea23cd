package heap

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
	lines *[cacheLines]cacheLine
	// fetches is the clock. Lines fetched up to emptied are gone, so emptying is free.
	fetches, emptied uint64
	last             uint64
}

type cacheLine struct{ number, fetched uint64 }

func (c *cache) empty() { c.emptied, c.last = c.fetches, 0 }

// misses reads an address, and reports whether that missed.
func (c *cache) misses(a Address) bool {
	line := uint64(a) >> lineShift
	return line != c.last && c.fetch(line)
}

func (c *cache) fetch(line uint64) (missed bool) {
	if c.lines == nil {
		c.lines = new([cacheLines]cacheLine)
	}
	if c.last = line; c.fetchedAfter(line, c.emptied) {
		return false
	}
	since := max(c.emptied, c.fetches-min(c.fetches, recent))
	c.fetches++
	c.lines[line%cacheLines] = cacheLine{line, c.fetches}
	for d := uint64(1); d <= near; d++ {
		if c.fetchedAfter(line-d, since) || c.fetchedAfter(line+d, since) {
			return false
		}
	}
	return true
}

func (c *cache) fetchedAfter(line, time uint64) bool {
	l := &c.lines[line%cacheLines]
	return l.number == line && l.fetched > time
}

// Touch charges for reading an object's header, if that misses the cache. The Tracer does this itself.
func (h *Heap) Touch(o *Object) {
	if h.cache.misses(o.Address) {
		h.Count(CacheMisses, 1)
	}
}
