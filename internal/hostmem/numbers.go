package hostmem

import "math/bits"

// Numbers is a table of whole numbers that spends on each only as many bits as
// the greatest so far has. Every entry starts as 0. The zero Numbers is ready for use.
type Numbers struct {
	// words has one to spare, so that an entry can always be read from two.
	words  []uint64
	length uint64
	width  uint64
	mask   uint64
}

// MakeNumbers makes a table that need not be copied until it outgrows so many entries, of so many bits.
func MakeNumbers(entries, width int) Numbers {
	return Numbers{words: Make[uint64](0, wordsFor(uint64(entries+numbersStep), uint64(width)))}
}

const numbersStep = 256

func wordsFor(entries, width uint64) int { return int(entries*width/64) + 2 }

// Get returns an entry.
func (t *Numbers) Get(i uint32) uint64 {
	if uint64(i) >= t.length {
		return 0
	}
	bit := uint64(i) * t.width
	return (t.words[bit/64]>>(bit%64) | t.words[bit/64+1]<<1<<(^bit%64)) & t.mask
}

// Set changes an entry.
func (t *Numbers) Set(i uint32, value uint64) {
	if uint64(i) >= t.length || value > t.mask {
		if value == 0 {
			return
		}
		t.fit(i, value)
	}
	bit := uint64(i) * t.width
	low, high := &t.words[bit/64], &t.words[bit/64+1]
	*low = *low&^(t.mask<<(bit%64)) | value<<(bit%64)
	*high = *high&^(t.mask>>1>>(^bit%64)) | value>>1>>(^bit%64)
}

// fit makes room for a value at an index. Entries widen in place, the last first.
func (t *Numbers) fit(i uint32, value uint64) {
	old := *t
	if uint64(i) >= t.length {
		t.length = uint64(i) + numbersStep
	}
	t.width = max(t.width, uint64(bits.Len64(value)))
	t.mask = 1<<t.width - 1
	n := wordsFor(t.length, t.width)
	if t.words = Reserve(t.words, n)[:n]; t.width == old.width {
		return
	}
	for j := old.length; j > 0; j-- {
		t.Set(uint32(j-1), old.Get(uint32(j-1)))
	}
}
