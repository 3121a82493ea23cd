package trace

import (
	"cmp"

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

// An encoder writes records into blocks, and those into a spool.
type encoder struct {
	cursor
	block   *[blockLength + longestRecord]byte
	length  uint
	records int
	frames  framer
	spool   spool
	skip    int // blocks to leave unpacked
	sums    fingerprint
	err     error // the first that the spool gave
}

func newEncoder() encoder { return encoder{block: new([blockLength + longestRecord]byte)} }

// A record's bytes are seen through an array, and indexes are masked, which spares the bounds checks.
type recordBytes = [longestRecord]byte

// start returns the bytes of the next record, with its tag.
func (c *encoder) start(op Op) *recordBytes {
	at := c.length % blockLength
	b := (*recordBytes)(c.block[at : at+longestRecord])
	b[0] = byte(op)
	return b
}

// end follows a record of so many bytes.
func (c *encoder) end(length uint) {
	c.records++
	if c.length += length; c.length >= blockLength {
		c.flush()
	}
}

// advance is end for a caller that flushes the block itself, if it is full.
func (c *encoder) advance(length uint) { c.records, c.length = c.records+1, c.length+length }

func (c *encoder) full() bool { return c.length >= blockLength }

// put writes a varint at i, and returns where the next thing goes.
func put(b *recordBytes, i uint, v uint64) uint {
	for ; v >= 0x80; v >>= 7 {
		b[i&63] = byte(v) | 0x80
		i++
	}
	b[i&63] = byte(v)
	return i + 1
}

func step(from, to ID) uint64 {
	d := int32(to - from)
	return uint64(uint32(d<<1 ^ d>>31))
}

// putHolder writes the first part of a place, if it has one.
func (c *cursor) putHolder(b *recordBytes, holder ID) uint {
	if holder == 0 {
		return 1
	}
	b[0] |= inSlot
	return put(b, 1, step(c.born, holder))
}

func (c *cursor) putTarget(b *recordBytes, i uint, id ID) uint {
	if id == 0 {
		return i
	}
	b[0] |= notNull
	return put(b, i, step(c.born, id))
}

// access writes an OpSet, or with a null id an OpGet or OpSever.
func (c *encoder) access(op Op, p Place, id ID) {
	b := c.start(op)
	c.end(c.putTarget(b, put(b, c.putHolder(b, p.Holder), uint64(p.Slot)), id))
}

func (c *encoder) birth(id ID, p Place, site, slots uint32, size int64, hints object.Hints) {
	b := c.start(OpNew)
	i := put(b, put(b, c.putHolder(b, p.Holder), uint64(p.Slot)), step(c.born, id))
	if c.born = id; site == c.site && size == c.size && slots == c.slots && hints == c.hints {
		b[0] |= sameShape
	} else {
		c.site, c.size, c.slots, c.hints = site, size, slots, hints
		b[i&63] = byte(hints)
		i = put(b, put(b, put(b, i+1, uint64(site)), uint64(slots)), uint64(size))
	}
	c.end(i)
}

func (c *encoder) death(id ID) {
	length := put(c.start(OpDeath), 1, step(c.died, id))
	c.died = id
	c.end(length)
}

// number writes a record that has one number.
func (c *encoder) number(op Op, n uint64) { c.end(put(c.start(op), 1, n)) }

// record writes one of any kind.
func (c *encoder) record(e *Event) {
	switch e.Op {
	case OpNew:
		c.birth(e.Object, e.Place, e.Index, e.Slots, e.Amount, e.Hints)
	case OpSet:
		c.access(OpSet, e.Place, e.Object)
	case OpGet, OpSever:
		c.access(e.Op, e.Place, 0)
	case OpDeath:
		c.death(e.Object)
	case OpWork, OpSpin, OpLoads, OpCollect, OpCollectGently, OpCollectGeneration:
		c.number(e.Op, uint64(e.Amount))
	case OpDoom, OpWithdraw, OpTouch, OpPin, OpUnpin:
		c.number(e.Op, step(c.born, e.Object))
	case OpRequest, OpLabel, OpThread:
		c.number(e.Op, uint64(e.Index))
	default:
		c.end(c.putRare(c.start(e.Op), e))
	}
}

func (c *cursor) putRare(b *recordBytes, e *Event) (length uint) {
	switch e.Op {
	case OpHint:
		return put(b, put(b, 1, step(c.born, e.Object)), uint64(e.Hints))
	case OpFinalize:
		return put(b, put(b, 1, step(c.born, e.Object)), uint64(e.Amount))
	case OpEnter, OpArrive:
		if length = put(b, put(b, put(b, 1, uint64(e.Index)), uint64(e.Pragmas().On)), uint64(e.Pragmas().Off)); e.Op == OpArrive {
			length = put(b, length, uint64(e.Amount))
		}
		return length
	}
	return 1
}

// flush ends a block. One that repeats itself packs and unpacks in no time.
// Any other would slow down each replay, so unless the spool is large, it
// and the next few are left as they are, for WriteBinary to pack.
func (c *encoder) flush() {
	const goodRatio, blocksToSkip, largeSpool = 2, 31, 256 << 20
	if c.records == 0 {
		return
	}
	c.sums.add(c.block[:c.length])
	how := unpacked
	if c.skip == 0 || c.spool.size > largeSpool {
		how = inMinLZ
	}
	c.err = cmp.Or(c.err, c.frames.write(&c.spool, c.records, c.block[:c.length], how))
	if how == unpacked {
		c.skip--
	} else if len(c.frames.buf) > int(c.length)/goodRatio {
		c.skip = blocksToSkip
	}
	c.cursor, c.length, c.records = cursor{}, 0, 0
}
