package heap

// The cache counter makes a scattered heap cost more than a tidy one. It is a
// direct-mapped cache of 1 MiB, as a second-level cache is, with a prefetcher:
// a line near one that is present does not miss.
const (
	cacheLines = 1 << 14
	lineShift  = 6
	prefetch   = 4
	epochShift = 50 // above every line number
)

type cache struct {
	tags  *[cacheLines]uint64
	epoch uint64 // part of each tag, so that emptying is free
	last  uint64
}

func (c *cache) empty() {
	if c.epoch += 1 << epochShift; c.epoch == 0 && c.tags != nil {
		clear(c.tags[:])
	}
}

// misses reads an address, and reports whether that missed.
func (c *cache) misses(a Address) bool {
	line := uint64(a)>>lineShift | c.epoch
	return line != c.last && c.fill(line)
}

func (c *cache) fill(line uint64) bool {
	if c.tags == nil {
		c.tags = new([cacheLines]uint64)
	}
	c.last = line
	tag := &c.tags[line%cacheLines]
	if *tag == line {
		return false
	}
	*tag = line
	for d := uint64(1); d <= prefetch; d++ {
		if c.tags[(line-d)%cacheLines] == line-d || c.tags[(line+d)%cacheLines] == line+d {
			return false
		}
	}
	return true
}

// Touch charges for reading an object's header, if that misses the cache. The Tracer does this itself.
func (h *Heap) Touch(o *Object) {
	if h.cache.misses(o.Address) {
		h.Count(CacheMisses, 1)
	}
}
