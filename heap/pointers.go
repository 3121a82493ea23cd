package heap

import "github.com/gcsim-project/gcsim/internal/hostmem"

// pointers is a table of addresses, each with the epoch at which it was written. An entry takes four or five bytes.
type pointers struct {
	codes, epochs hostmem.Numbers
	*addressCodes
}

func (c *addressCodes) newPointers(entries int) pointers {
	return pointers{hostmem.MakeNumbers(entries, 32), hostmem.MakeNumbers(entries, 16), c}
}

func (t *pointers) address(i uint32) Address { return t.decode(t.codes.Get(i)) }
func (t *pointers) epoch(i uint32) uint64    { return t.epochs.Get(i) }

func (t *pointers) set(i uint32, a Address, epoch uint64) {
	t.codes.Set(i, t.encode(a))
	t.epochs.Set(i, epoch)
}

// addressCodes gives addresses short codes. Spaces lie far apart, so it numbers the chunks of memory that are in use.
type addressCodes struct {
	chunks  []Address
	numbers map[Address]uint64
	latest  uint64
}

const (
	chunkWords = 1 << 21
	// inChunk leaves an address's misalignment, if it has any, to its chunk.
	inChunk = (chunkWords - 1) * align
)

// newAddressCodes gives the address 0 the code 0, which is what an entry starts as.
func newAddressCodes() *addressCodes {
	return &addressCodes{chunks: []Address{0}, numbers: map[Address]uint64{0: 0}}
}

func (c *addressCodes) encode(a Address) uint64 {
	if chunk := a &^ inChunk; chunk != c.chunks[c.latest] {
		var known bool
		if c.latest, known = c.numbers[chunk]; !known {
			c.latest, c.chunks = uint64(len(c.chunks)), append(c.chunks, chunk)
			c.numbers[chunk] = c.latest
		}
	}
	return c.latest*chunkWords + uint64(a&inChunk)/align
}

func (c *addressCodes) decode(code uint64) Address {
	return c.chunks[code/chunkWords] | Address(code%chunkWords*align)
}
