package machine

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

const (
	line = 1 << lineShift
	base = 1 << 30
	mib  = 1 << 20
)

func newMachine() *Machine {
	var prices Prices
	prices[L2Hits], prices[L3Hits], prices[CacheMisses], prices[StoreMisses] = 3, 12, 150, 8
	return new(New(prices, Caches{32 << 10, mib, 16 * mib}, 2))
}

// chase walks at random over a block until the caches are warm, and returns the share of later loads of each kind.
func chase(bytes int, how Access) func(Work) float64 {
	const loads = 400_000
	m, random := newMachine(), rand.New(rand.NewPCG(1, 2))
	var warm Counts
	for i := range 4 * loads {
		if i == 3*loads {
			warm = m.counts
		}
		m.Touch(base+Address(random.IntN(bytes)), how)
	}
	return func(w Work) float64 { return float64(m.counts[w]-warm[w]) / loads }
}

func TestRandomLoadsAreServedByTheLevelThatHoldsTheBlock(t *testing.T) {
	if share := chase(16<<10, Dependent); share(L2Hits)+share(L3Hits)+share(CacheMisses) != 0 {
		t.Error("a block of 16 KiB leaves the first level")
	}
	if share := chase(256<<10, Dependent); share(L2Hits) < 0.6 || share(CacheMisses) != 0 {
		t.Errorf("in 256 KiB, %.2f of loads wait for the second level", share(L2Hits))
	}
	if share := chase(4*mib, Dependent); share(L3Hits) < 0.65 || share(CacheMisses) > 0.01 {
		t.Errorf("in 4 MiB, %.2f wait for the third level and %.2f for memory", share(L3Hits), share(CacheMisses))
	}
	// Whatever a cache keeps, it holds a quarter of a block of four times its size.
	if share := chase(64*mib, Dependent); math.Abs(share(CacheMisses)-0.75) > 0.02 {
		t.Errorf("in 64 MiB, %.2f wait for memory, want 0.75", share(CacheMisses))
	}
	if share := chase(64*mib, Update); share(CacheMisses) != 0 || math.Abs(share(StoreMisses)-0.75) > 0.02 {
		t.Errorf("of stores in 64 MiB, %.2f miss and %.2f wait", share(StoreMisses), share(CacheMisses))
	}
}

func TestAListInAddressOrderWaitsOnceAPageInEitherDirection(t *testing.T) {
	const pages = 100
	for _, step := range []Address{line, -line} {
		m := newMachine()
		for i := range Address(pages * linesPerPage) {
			m.Touch(base+min(step, 0)+i*step, Dependent)
		}
		// Now and then, neighbouring pages share an entry of the prefetcher.
		if waits := m.counts[CacheMisses]; waits > pages || waits < pages-2 || waits+m.counts[PrefetchedLines] != pages*linesPerPage {
			t.Errorf("step %d: %d misses and %d prefetched lines", step, m.counts[CacheMisses], m.counts[PrefetchedLines])
		}
	}
}

func TestALoadWaitsForAMissThatIsUnderWay(t *testing.T) {
	m := newMachine()
	m.Touch(base, Update)
	m.Touch(base+8, Dependent)
	m.Touch(base+16, Dependent)
	if m.counts[StoreMisses] != 1 || m.counts[CacheMisses] != 1 {
		t.Errorf("a count's update and then two loads make %d and %d misses", m.counts[StoreMisses], m.counts[CacheMisses])
	}
}

func TestTheSameAccessCostsTheProgramWhatItCostsTheCollector(t *testing.T) {
	program, collector, random := newMachine(), newMachine(), rand.New(rand.NewPCG(3, 4))
	for range 100_000 {
		a, how := base+Address(random.IntN(32*mib)), Access(random.IntN(3))
		program.ProgramTouch(a, how)
		collector.Touch(a, how)
	}
	if program.Stalled() != collector.Spent() || program.Spent() != 0 || program.shares.Program != collector.counts {
		t.Errorf("the program waited %d, and the collector %d", program.Stalled(), collector.Spent())
	}
}

func TestAStreamPaysForEachLineOfMemoryOnce(t *testing.T) {
	m := newMachine()
	m.Stream(base+line/2, 10*line)
	m.Stream(base, 11*line)
	if m.Stream(base, 2*mib); m.counts[StreamedLines] != 11+2*mib/line {
		t.Errorf("%d lines were streamed", m.counts[StreamedLines])
	}
}

// The twin keeps a set's lines in a list, most recently used first.
func TestALevelEqualsAListInOrderOfUse(t *testing.T) {
	set, random := uint64(0), rand.New(rand.NewPCG(5, 6))
	var list []uint64
	for i := range 20_000 {
		tag := uint64(2*random.IntN(7) + 1)
		at := slices.Index(list, tag)
		if got := use(&set, tag); got != (at >= 0) {
			t.Fatalf("use %d: found is %v, with the list %v and the tag %d", i, got, list, tag)
		}
		list = slices.Insert(slices.DeleteFunc(list, func(x uint64) bool { return x == tag }), 0, tag)
		list = list[:min(len(list), 4)]
	}
}

func TestAStreamLeavesTheCachesAsLoadsOfItsLinesWould(t *testing.T) {
	caches, random := Caches{L1: 4 << 10, L2: 64 << 10, L3: 256 << 10}, rand.New(rand.NewPCG(7, 8))
	streamed, loaded := newMemory(caches), newMemory(caches)
	for range 2000 {
		from, bytes := Address(1<<20+random.IntN(1<<20)), 1+random.Int64N(1<<random.IntN(15))
		var want int64
		for line := uint64(from) >> lineShift; line <= uint64(from+Address(bytes)-1)>>lineShift; line++ {
			if !loaded.nearest(line) {
				if w := loaded.access(Address(line<<lineShift), Dependent); w == CacheMisses || w == PrefetchedLines {
					want++
				}
			}
		}
		if got := streamed.stream(from, bytes); got != want {
			t.Fatalf("%d bytes at %#x took %d lines from memory, want %d", bytes, from, got, want)
		}
	}
	if !reflect.DeepEqual(streamed, loaded) {
		t.Error("the caches differ")
	}
}

func TestACollectorPaysOnceForEachPageThatItIsFirstToWrite(t *testing.T) {
	const page, base = 4096, 1 << 20
	for cold, want := range map[bool]int64{false: 0, true: 3} {
		m := newMachine()
		if cold {
			m.StartCold()
		}
		m.Clear(base, page)
		for range 2 {
			m.Copy(2*base, base+page/2, 3*page)
		}
		if got := m.Counts()[FreshPages]; got != want {
			t.Errorf("cold is %v: %d pages were fresh, want %d", cold, got, want)
		}
	}
}
