package machine

import (
	"math/rand/v2"
	"slices"
	"testing"
)

const firstAddress = 1 << 20

func countMisses(c *cache, addresses []Address) (n int) {
	for _, a := range addresses {
		if !c.holds(a) && c.fetch(a) {
			n++
		}
	}
	return n
}

// lineAddresses returns an address in each of n lines.
func lineAddresses(n int) (addresses []Address) {
	for i := range n {
		addresses = append(addresses, firstAddress+Address(i)<<lineShift)
	}
	return addresses
}

func TestAStreamMissesOnceInEitherDirection(t *testing.T) {
	up := lineAddresses(4 * cacheLines)
	down := slices.Clone(up)
	slices.Reverse(down)
	if a, b := countMisses(&cache{}, up), countMisses(&cache{}, down); a != 1 || b != 1 {
		t.Errorf("%d misses upwards and %d downwards, want 1 and 1", a, b)
	}
}

func TestScatteredReadsMissUntilTheyAreCached(t *testing.T) {
	addresses := lineAddresses(cacheLines)
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(addresses), func(i, j int) { addresses[i], addresses[j] = addresses[j], addresses[i] })
	var c cache
	first := countMisses(&c, addresses)
	// Each of the 2*near neighbours is among the recent fetches with a chance of 1 in 64.
	if share := float64(first) / cacheLines; share < 0.8 || share > 0.86 {
		t.Errorf("%.2f of the first reads missed, want about (63/64)^12 = 0.83", share)
	}
	if again := countMisses(&c, addresses); again != 0 {
		t.Errorf("%d misses in a full cache", again)
	}
	if c.empty(); countMisses(&c, addresses) != first {
		t.Error("an emptied cache differs from a new one")
	}
}

func TestTheCacheEqualsSearchingItsHistory(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var c cache
	var history []uint64 // of fetches since it was emptied
	held := map[uint64]uint64{}
	line := uint64(firstAddress)
	for i := range 50_000 {
		switch random.IntN(5000) {
		case 0:
			c.empty()
			history, held = nil, map[uint64]uint64{}
		default:
			line += uint64(random.IntN(4*near) - 2*near)
		}
		if random.IntN(3) == 0 {
			line = firstAddress + uint64(random.IntN(2*cacheLines))
		}
		want := held[line%cacheLines] != line
		if want {
			held[line%cacheLines] = line
			want = !slices.ContainsFunc(history[max(len(history)-recent, 0):], func(l uint64) bool {
				return l != line && max(l, line)-min(l, line) <= near && held[l%cacheLines] == l
			})
			history = append(history, line)
		}
		if got := countMisses(&c, []Address{Address(line << lineShift)}) == 1; got != want {
			t.Fatalf("read %d: missed is %v", i, got)
		}
	}
}
