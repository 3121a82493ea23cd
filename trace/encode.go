package trace

import (
	"io"

	"github.com/gcsim-project/gcsim/object"
)

// A record is a tag byte, which is its Op and these flags, and then varints.
// IDs are signed steps from the last new object's (for a death, the last dead
// one's), so a program that repeats itself gives bytes that repeat, and pack well.
const (
	opMask    = 0x0f
	inSlot    = 0x10 // the place has a holder
	notNull   = 0x20 // OpSet stores an object
	sameShape = 0x20 // OpNew has the site, size, slots and hints of the one before

	blockLength   = 1 << 17 // bytes after which a block ends
	longestRecord = 96      // more than any takes, or than a decoder reads for one
)

// A cursor is what records are relative to. It is zero at the start of a block.
type cursor struct {
	born, died  ID
	site, slots uint32
	size        int64
	hints       object.Hints
}

type encoder struct {
	cursor
	frames  framer
	block   []byte
	records int
}

func putNumber(b []byte, v uint64) []byte {
	for ; v >= 0x80; v >>= 7 {
		b = append(b, byte(v)|0x80)
	}
	return append(b, byte(v))
}

func step(from, to ID) uint64 {
	d := int32(to - from)
	return uint64(uint32(d<<1 ^ d>>31))
}

func (c *encoder) encode(records []Event, w io.Writer) error {
	b := c.block
	for i := range records {
		e := &records[i]
		tag := len(b)
		b = append(b, byte(e.Op))
		if e.Op <= OpGet || e.Op == OpSever {
			if e.Place.Holder != 0 {
				b[tag] |= inSlot
				b = putNumber(b, step(c.born, e.Place.Holder))
			}
			b = putNumber(b, uint64(e.Place.Slot))
		}
		switch e.Op {
		case OpNew:
			b = putNumber(b, step(c.born, e.Object))
			c.born = e.Object
			if e.Index == c.site && e.Amount == c.size && e.Slots == c.slots && e.Hints == c.hints {
				b[tag] |= sameShape
				break
			}
			c.site, c.size, c.slots, c.hints = e.Index, e.Amount, e.Slots, e.Hints
			b = putNumber(append(b, byte(e.Hints)), uint64(e.Index))
			b = putNumber(putNumber(b, uint64(e.Slots)), uint64(e.Amount))
		case OpSet:
			if e.Object != 0 {
				b[tag] |= notNull
				b = putNumber(b, step(c.born, e.Object))
			}
		case OpDeath:
			b = putNumber(b, step(c.died, e.Object))
			c.died = e.Object
		case OpHint:
			b = append(putNumber(b, step(c.born, e.Object)), byte(e.Hints))
		case OpFinalize:
			b = append(putNumber(b, step(c.born, e.Object)), byte(e.Amount))
		case OpDoom, OpWithdraw:
			b = putNumber(b, step(c.born, e.Object))
		case OpEnter:
			b = append(putNumber(b, uint64(e.Index)), byte(e.Pragmas.On), byte(e.Pragmas.Off))
		case OpRequest, OpLabel:
			b = putNumber(b, uint64(e.Index))
		case OpWork, OpCollect, OpCollectGeneration:
			b = putNumber(b, uint64(e.Amount))
		}
		if c.records++; len(b) >= blockLength {
			c.block = b
			if err := c.flush(w); err != nil {
				return err
			}
			b = c.block
		}
	}
	c.block = b
	return nil
}

func (c *encoder) flush(w io.Writer) error {
	if c.records == 0 {
		return nil
	}
	err := c.frames.write(w, c.records, c.block)
	c.cursor, c.block, c.records = cursor{}, c.block[:0], 0
	return err
}
