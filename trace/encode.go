package trace

import (
	"encoding/binary"
	"math"
	"math/bits"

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

	blockLength = 1 << 17 // bytes after which a block ends
	blockSpace  = 2 * blockLength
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
	length  uint
	records int
	frames  framer
	spool   spool
	file    *streamedFile // if not nil, it takes the spool's place
	size    int64         // of the frames so far
	skip    int           // blocks to leave unpacked
	backOff int           // what skip becomes if the next block packs badly
	sums    fingerprint
	err     error // the first that writing gave
	// block is written a word at a time, at indexes that wrap round, which spares the bounds checks.
	block [blockSpace + 8]byte
}

// A chunk is up to eight bytes of a record.
type chunk struct {
	word   uint64
	length uint
}

// after puts a byte before a chunk.
func (p chunk) after(b uint8) chunk { return chunk{p.word<<8 | uint64(b), p.length + 1} }

// put writes a chunk at an index, and returns where the next thing goes.
func (c *encoder) put(at uint, p chunk) uint {
	binary.LittleEndian.PutUint64(c.block[at%blockSpace:at%blockSpace+8], p.word)
	return at + p.length
}

// start puts the first chunk of a record.
func (c *encoder) start(tag Op, p chunk) uint { return c.put(c.length, p.after(uint8(tag))) }

// putRoot and putSlot put the start of a record that has a place: its tag, a slot's holder as a step from the
// last new object, and the root's or slot's number. They take chunks, as only so are they small enough to inline.
func (c *encoder) putRoot(at uint, tag Op, root chunk) uint { return c.put(at, root.after(uint8(tag))) }

func (c *encoder) putSlot(at uint, tag Op, holder, slot chunk) uint {
	return c.put(c.put(at, holder.after(uint8(tag|inSlot))), slot)
}

// advance ends a record at an index. The caller flushes the block if it is full.
func (c *encoder) advance(to uint) { c.records, c.length = c.records+1, to }

func (c *encoder) full() bool { return c.length >= blockLength }

// nearlyFull reports whether the block might end within the next record and the idle events after it.
func (c *encoder) nearlyFull() bool { return c.length >= blockLength-64 }

func (c *encoder) flushIfFull() {
	if c.full() {
		c.flush()
	}
}

// varint returns the bytes of a number. How many a large one takes is a toss-up, so no branch decides it.
func varint(n uint32) chunk {
	word := uint64(n)
	if n < 0x80 {
		return chunk{word, 1}
	}
	word += word &^ (1<<7 - 1)
	word += word &^ (1<<15 - 1)
	word += word &^ (1<<23 - 1)
	word += word &^ (1<<31 - 1)
	last := uint(bits.Len64(word)-1) & 56
	return chunk{word | 0x80808080&(1<<last-1), last/8 + 1}
}

func step(from, to ID) uint32 {
	d := int32(to - from)
	return uint32(d<<1 ^ d>>31)
}

// putLong writes a varint of any size.
func (c *encoder) putLong(at uint, n uint64) uint {
	if n <= math.MaxUint32 {
		return c.put(at, varint(uint32(n)))
	}
	return at + uint(binary.PutUvarint(c.block[at:], n))
}

// setTag returns the tag of an OpSet.
func setTag(id ID) Op {
	if id == 0 {
		return OpSet
	}
	return OpSet | notNull
}

// birth and access leave it to the caller to flush the block.
func (c *encoder) birth(id ID, p Place, site, slots uint32, size int64, hints object.Hints) {
	tag, at := OpNew, uint(0)
	if site == c.site && size == c.size && slots == c.slots && hints == c.hints {
		tag |= sameShape
	}
	if p.Holder == 0 {
		at = c.putRoot(c.length, tag, varint(p.Slot))
	} else {
		at = c.putSlot(c.length, tag, varint(step(c.born, p.Holder)), varint(p.Slot))
	}
	at = c.put(at, varint(step(c.born, id)))
	if c.born = id; tag == OpNew {
		c.site, c.size, c.slots, c.hints = site, size, slots, hints
		at = c.putLong(c.put(c.put(at, varint(site).after(uint8(hints))), varint(slots)), uint64(size))
	}
	c.advance(at)
}

func (c *encoder) death(id ID) {
	c.advance(c.start(OpDeath, varint(step(c.died, id))))
	c.died = id
	c.flushIfFull()
}

// access writes an OpSet, or with a null id an OpGet or OpSever.
func (c *encoder) access(tag Op, p Place, id ID) {
	var at uint
	if id != 0 {
		tag |= notNull
	}
	if p.Holder == 0 {
		at = c.putRoot(c.length, tag, varint(p.Slot))
	} else {
		at = c.putSlot(c.length, tag, varint(step(c.born, p.Holder)), varint(p.Slot))
	}
	if id != 0 {
		at = c.put(at, varint(step(c.born, id)))
	}
	c.advance(at)
}

// number writes a record that has one number.
func (c *encoder) number(op Op, n uint64) {
	c.advance(c.putLong(c.start(op, chunk{}), n))
	c.flushIfFull()
}

// shortIdle is how many events that work for no time fit in a chunk, and idleEvents is that chunk's word.
const shortIdle, idleEvents = 4, uint64(OpWork) * 0x0001_0001_0001_0001

// idle writes up to shortIdle of those. It has no branch, as the host could not predict their number.
func (c *encoder) idle(n uint8) {
	c.records, c.length = c.records+int(n), c.put(c.length, chunk{idleEvents, 2 * uint(n)})
}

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
		c.advance(c.start(e.Op, varint(step(c.born, e.Object))))
	case OpRequest, OpLabel, OpThread:
		c.advance(c.start(e.Op, varint(e.Index)))
	case OpHint:
		c.advance(c.put(c.start(e.Op, varint(step(c.born, e.Object))), varint(uint32(e.Hints))))
	case OpFinalize:
		c.advance(c.putLong(c.start(e.Op, varint(step(c.born, e.Object))), uint64(e.Amount)))
	case OpEnter, OpArrive:
		at := c.put(c.put(c.start(e.Op, varint(e.Index)), varint(uint32(e.Pragmas().On))), varint(uint32(e.Pragmas().Off)))
		if e.Op == OpArrive {
			at = c.putLong(at, uint64(e.Amount))
		}
		c.advance(at)
	default:
		c.advance(c.start(e.Op, chunk{}))
	}
	c.flushIfFull()
}

// flush ends a block. One that repeats itself packs and unpacks in no time. Any other would slow down
// the build and each replay, so unless the trace is large, ever more of those that follow are left as they are.
func (c *encoder) flush() {
	const goodPercent, mostSkipped, largeTrace = 40, 31, 256 << 20
	if c.records == 0 {
		return
	}
	c.sums.add(c.block[:c.length])
	how := unpacked
	if c.skip == 0 || c.size > largeTrace {
		how = inMinLZ
	}
	if c.err == nil && c.file != nil {
		c.err = c.file.block(&c.frames, c.records, c.block[:c.length], how)
	} else if c.err == nil {
		c.err = c.frames.write(&c.spool, c.records, c.block[:c.length], how)
	}
	if c.size += int64(len(c.frames.buf)); how == unpacked {
		c.skip--
	} else if 100*len(c.frames.buf) > goodPercent*int(c.length) {
		c.skip, c.backOff = c.backOff, min(2*c.backOff+1, mostSkipped)
	} else {
		c.backOff = 0
	}
	c.cursor, c.length, c.records = cursor{}, 0, 0
}
