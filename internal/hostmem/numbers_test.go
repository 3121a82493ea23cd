package hostmem

import (
	"math/rand/v2"
	"testing"
)

func TestNumbersHoldWhatAPlainTableWould(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		table, plain := MakeNumbers(int(seed)*200, int(seed)*3), make([]uint64, 3000)
		for width := 0; width <= 64; width += 1 + random.IntN(1+int(seed)) {
			for range 200 {
				i := random.IntN(40*width + 1)
				plain[i] = random.Uint64() >> (64 - random.IntN(width+1))
				table.Set(uint32(i), plain[i])
			}
			for i, want := range plain {
				if got := table.Get(uint32(i)); got != want {
					t.Fatalf("seed %d, width %d: entry %d is %d, want %d", seed, width, i, got, want)
				}
			}
		}
	}
}

func TestNumbersSpendOnlyTheBitsThatTheyNeed(t *testing.T) {
	var table Numbers
	for i := range uint32(1 << 16) {
		table.Set(i, uint64(i%8))
	}
	if got := 64 * len(table.words) >> 16; got != 3 {
		t.Errorf("numbers below 8 take %d bits each", got)
	}
}
