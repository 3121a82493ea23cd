package trace

import (
	"encoding/binary"

	"github.com/gcsim-project/gcsim/object"
)

// A record is a tag byte, which is its Op and these flags, and then varints.
// IDs are signed steps from the last new object's (for a death, the last dead
// one's), so a program that repeats itself gives bytes that repeat, and pack well.
const (
	opMask    = 0xcf
	inSlot    = 0x10 // the place has a holder
	notNull   = 0x20 // OpSet stores an object
	sameShape = 0x20 // OpNew has the site, size, slots and hints of the one before

	blockLength   = 1 << 17 // bytes after which a block ends
	longestRecord = 96      // more than any takes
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
	block   *[blockLength + 2*longestRecord]byte
	length  uint
	records int
	skip    int // blocks to leave unpacked
	sums    fingerprint
}

// A record's bytes are seen through an array, which spares the bounds checks.
type recordBytes = [longestRecord]byte

// put writes a varint at i, and returns where the next thing goes.
func put(b *recordBytes, i uint, v uint64) uint {
	for ; v >= 0x80; v >>= 7 {
		b[i&63] = byte(v) | 0x80
		i++
	}
	b[i&63] = byte(v)
	return i + 1
}

// mostIdle is as many idle events as putIdle can write at once.
const mostIdle = 4

func putIdle(b *recordBytes, i, n uint) uint {
	binary.LittleEndian.PutUint64(b[i&63:], uint64(OpWork)*0x0001000100010001)
	return i + 2*n
}

func step(from, to ID) uint64 {
	d := int32(to - from)
	return uint64(uint32(d<<1 ^ d>>31))
}

func (c *encoder) encode(records []Event, s *spool) error {
	if c.block == nil {
		c.block = new([blockLength + 2*longestRecord]byte)
	}
	for len(records) > 0 {
		n := c.fill(records)
		if c.length >= blockLength {
			// No record starts past the block's length, so the last idle events may belong to the next.
			over := min(uint(records[n-1].idle), (c.length-blockLength)/2)
			c.length, c.records = c.length-2*over, c.records-int(over)
			if err := c.flush(s); err != nil {
				return err
			}
			c.length, c.records = putIdle((*recordBytes)(c.block[:]), 0, over), int(over)
		}
		records = records[n:]
	}
	return nil
}

// fill returns how many of the records it had room for.
func (c *encoder) fill(records []Event) (n int) {
	for n < len(records) && c.length < blockLength {
		done, more := c.fillCommon(records[n:])
		if n += done; !more {
			break
		}
		e, b := &records[n], (*recordBytes)(c.block[c.length:])
		var i uint
		if e.Op == OpNew {
			i = c.putShape(b, e)
		} else {
			b[0], i = byte(e.Op), putRare(b, e, c.born)
		}
		c.length += putIdle(b, i, uint(e.idle))
		c.records += int(e.idle)
		n++
	}
	c.records += n
	return n
}

// fillCommon returns how many records it wrote, and whether the next one needs more: it is rare, or lacks only
// its shape. It makes no call, so its variables stay in registers.
func (c *encoder) fillCommon(records []Event) (done int, more bool) {
	block, at := c.block, c.length
	_ = block[0]
	for n := range records {
		if at >= blockLength {
			c.length = at
			return n, false
		}
		e, b := &records[n], (*recordBytes)(block[at:at+longestRecord])
		i := uint(1)
		switch b[0] = byte(e.Op); {
		case e.Op <= OpGet || e.Op == OpSever:
			if e.Place.Holder != 0 {
				b[0] |= inSlot
				i = put(b, 1, step(c.born, e.Place.Holder))
			}
			if i = put(b, i, uint64(e.Place.Slot)); e.Op == OpNew {
				i, c.born = put(b, i, step(c.born, e.Object)), e.Object
				if e.Index != c.site || e.Amount != c.size || e.Slots != c.slots || e.Hints != c.hints {
					c.length = at + i
					return n, true
				}
				b[0] |= sameShape
			} else if e.Op == OpSet && e.Object != 0 {
				b[0] |= notNull
				i = put(b, i, step(c.born, e.Object))
			}
		case e.Op == OpDeath:
			i, c.died = put(b, 1, step(c.died, e.Object)), e.Object
		default:
			c.length = at
			return n, true
		}
		at += putIdle(b, i, uint(e.idle))
		c.records += int(e.idle)
	}
	c.length = at
	return len(records), false
}

func (c *cursor) putShape(b *recordBytes, e *Event) uint {
	c.site, c.size, c.slots, c.hints = e.Index, e.Amount, e.Slots, e.Hints
	b[0] = byte(e.Hints)
	return put(b, put(b, put(b, 1, uint64(e.Index)), uint64(e.Slots)), uint64(e.Amount))
}

func putRare(b *recordBytes, e *Event, born ID) (length uint) {
	switch e.Op {
	case OpWork, OpSpin, OpLoads, OpCollect, OpCollectGently, OpCollectGeneration:
		return put(b, 1, uint64(e.Amount))
	case OpHint:
		return put(b, put(b, 1, step(born, e.Object)), uint64(e.Hints))
	case OpFinalize:
		return put(b, put(b, 1, step(born, e.Object)), uint64(e.Amount))
	case OpDoom, OpWithdraw, OpTouch, OpPin, OpUnpin:
		return put(b, 1, step(born, e.Object))
	case OpEnter, OpArrive:
		if length = put(b, put(b, put(b, 1, uint64(e.Index)), uint64(e.Pragmas().On)), uint64(e.Pragmas().Off)); e.Op == OpArrive {
			length = put(b, length, uint64(e.Amount))
		}
		return length
	case OpRequest, OpLabel, OpThread:
		return put(b, 1, uint64(e.Index))
	}
	return 1
}

// flush ends a block. One that repeats itself packs and unpacks in no time.
// Any other costs more to pack than to build, so unless the spool is large, it
// and the next few are left as they are, for WriteBinary to pack.
func (c *encoder) flush(s *spool) error {
	const goodRatio, blocksToSkip, largeSpool = 16, 31, 256 << 20
	if c.records == 0 {
		return nil
	}
	c.sums.add(c.block[:c.length])
	pack := c.skip == 0 || s.size > largeSpool
	err := c.frames.write(s, c.records, c.block[:c.length], pack)
	if !pack {
		c.skip--
	} else if len(c.frames.buf) > int(c.length)/goodRatio {
		c.skip = blocksToSkip
	}
	c.cursor, c.length, c.records = cursor{}, 0, 0
	return err
}
