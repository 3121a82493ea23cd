package trace

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/bits"

	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/object"
)

// BatchLength is the most records in a batch, which then stays in a core's nearest cache.
const BatchLength = 512

// A Reader streams the events and records of a Trace.
type Reader struct {
	cursor
	trace   *Trace
	source  io.Reader
	frames  framer
	block   *block
	at, end uint
	left    int // records in the block
	batch   [BatchLength]Event
	checker *checker // nil if the records can be trusted
	err     error
}

// Open starts a Reader at the first event.
func (t *Trace) Open() (*Reader, error) {
	r, err := t.OpenUnchecked()
	if err == nil && t.unchecked.Load() {
		r.checker = newChecker(t)
	}
	return r, err
}

// OpenUnchecked is Open for a caller that would itself trip over records that
// make no sense, and then calls Check to learn the cause. Checksums still hold.
func (t *Trace) OpenUnchecked() (*Reader, error) {
	source, err := t.spool.open()
	if err != nil {
		return nil, err
	}
	return &Reader{trace: t, source: source, block: new(block)}, nil
}

// Check reports whether all the records of a binary file make sense.
func (t *Trace) Check(ctx context.Context) error {
	if !t.unchecked.Load() {
		return nil
	}
	return t.Each(ctx, func([]Event) error { return nil })
}

// Next returns the next events and records, or io.EOF at the end. A batch is
// good until the next call, and may end between an event and its records.
//
// If a binary file has good checksums but makes no sense, the error is an *input.Error.
func (r *Reader) Next() ([]Event, error) {
	if r.err != nil {
		return nil, r.err
	}
	batch, err := r.next()
	if r.checker != nil {
		if err == nil {
			err = r.checker.check(batch)
		} else if errors.Is(err, io.EOF) {
			err = r.checker.end()
		}
	}
	if r.err = err; errors.Is(err, errNonsense) {
		r.err = &input.Error{Position: input.Position{File: r.trace.file}, Err: err}
	}
	if r.err != nil {
		return nil, r.err
	}
	return batch, nil
}

// Close ends the Reader.
func (r *Reader) Close() error {
	*r = Reader{err: io.ErrClosedPipe}
	return nil
}

func (r *Reader) next() ([]Event, error) {
	for r.left == 0 {
		records, err := r.frames.read(r.source, longestBlock)
		if err != nil {
			return nil, err
		}
		content, err := r.frames.content(r.block[:0], blockUnpacker)
		if err != nil {
			return nil, err
		}
		r.cursor, r.at, r.end, r.left = cursor{}, 0, uint(copy(r.block[:], content)), records
	}
	batch := r.batch[:min(r.left, len(r.batch))]
	r.left -= len(batch)
	if r.decode(uint(len(batch))); r.at > r.end || r.left == 0 && r.at != r.end {
		return nil, fmt.Errorf("%w: a block cannot be decoded", errNonsense)
	}
	return batch, nil
}

// A block is read with indexes that wrap round, which spares every bounds
// check. Running past its content is noticed at the end of the batch.
type block [longestBlock + 7]byte

// number reads the varint at i, and returns where the next thing is.
func (b *block) number(i uint) (uint64, uint) {
	var v uint64
	for shift := uint(0); ; shift += 7 {
		c := b[i%longestBlock]
		i++
		if v |= uint64(c&0x7f) << (shift & 63); c < 0x80 || shift == 63 {
			return v, i
		}
	}
}

// small is number for 32-bit values, which mostly take one byte.
func (b *block) small(i uint) (uint32, uint) {
	w := b.word(i)
	if w&0x80 == 0 {
		return w & 0xff, i + 1
	}
	// Two bytes or three is a toss-up, so no branch decides it.
	third := w >> 15 & 1
	v := w&0x7f | w>>1&0x3f80 | w>>2&0x1fc000&-third
	if w&0x808000 != 0x808000 {
		return v, i + 2 + uint(third)
	}
	if v |= w >> 3 & 0xfe00000; w>>31 == 0 {
		return v, i + 4
	}
	return v | b.word(i+4)<<28, i + 5
}

func (b *block) word(i uint) uint32 {
	return binary.LittleEndian.Uint32(b[i%longestBlock : i%longestBlock+4])
}

func stepFrom(from ID, v uint32) ID { return from + ID(v>>1^-(v&1)) }

// steps holds the steps that take one byte.
var steps = func() (of [256]ID) {
	for v := range of {
		of[v] = stepFrom(0, uint32(v))
	}
	return of
}()

// decode fills the batch with n records.
func (r *Reader) decode(n uint) {
	for k := r.decodeCommon(0, n); k < n; k = r.decodeCommon(k+1, n) {
		r.decodeRare(&r.batch[k])
	}
}

// decodeCommon fills the batch from k on, and returns where it met a rare
// record, or else n.
func (r *Reader) decodeCommon(k, n uint) uint {
	b, at, born, steps := r.block, r.at, r.born, &steps
	_ = b[0]
	for n = min(n, BatchLength); k < n; k++ {
		e, w := &r.batch[k], b.word(at)
		// Most records are of a few forms, with one byte to each number.
		switch {
		case w&0x8080ff == uint32(OpSet)|notNull:
			e.Op, e.Place, e.Object = OpSet, Place{0, w >> 8 & 0xff}, born+steps[byte(w>>16)]
			at += 3
			continue
		case w&0x80ff == uint32(OpSet):
			e.Op, e.Place, e.Object = OpSet, Place{0, w >> 8 & 0xff}, 0
			at += 2
			continue
		case w&0x80ff == uint32(OpDeath):
			r.died += steps[byte(w>>8)]
			e.Op, e.Object = OpDeath, r.died
			at += 2
			continue
		case w&0x8080ff == uint32(OpNew)|sameShape:
			born += steps[byte(w>>16)]
			e.Op, e.Place = OpNew, Place{0, w >> 8 & 0xff}
			e.Object, e.Index, e.Slots, e.Amount, e.Hints = born, r.site, r.slots, r.size, r.hints
			at += 3
			continue
		case w&0x808080ff == uint32(OpSet)|notNull|inSlot:
			e.Op, e.Place, e.Object = OpSet, Place{born + steps[byte(w>>8)], w >> 16 & 0xff}, born+steps[w>>24]
			at += 4
			continue
		case w&0xffff == uint32(OpWork) && k+shortIdle <= n:
			// No branch finds the end of a run of idle events, as the host could not predict one.
			idle := uint(bits.TrailingZeros64(binary.LittleEndian.Uint64(b[at%longestBlock:])^idleEvents)) / 16
			run := (*[shortIdle]Event)(r.batch[k:])
			run[0].setWork(0, uint32(idle-1))
			run[1].setWork(0, 0)
			run[2].setWork(0, 0)
			run[3].setWork(0, 0)
			k, at = k+idle-1, at+2*idle
			continue
		case w&0x80ff == uint32(OpWork):
			e.setWork(int64(w>>8&0xff), 0)
			at += 2
			continue
		}
		var v uint32
		tag := byte(w)
		op := Op(tag & opMask)
		if e.Op = op; op == OpDeath {
			v, at = b.small(at + 1)
			r.died = stepFrom(r.died, v)
			e.Object = r.died
			continue
		}
		if op > OpGet && op != OpSever {
			r.at, r.born = at, born
			return k
		}
		at++
		if e.Place.Holder = 0; tag&inSlot != 0 {
			v, at = b.small(at)
			e.Place.Holder = stepFrom(born, v)
		}
		e.Place.Slot, at = b.small(at)
		if op != OpNew {
			if e.Object = 0; tag&notNull != 0 {
				v, at = b.small(at)
				e.Object = stepFrom(born, v)
			}
			continue
		}
		v, at = b.small(at)
		born = stepFrom(born, v)
		if tag&sameShape == 0 {
			var size uint64
			r.hints = object.Hints(b[at%longestBlock])
			r.site, at = b.small(at + 1)
			r.slots, at = b.small(at)
			size, at = b.number(at)
			r.size = int64(size)
		}
		e.Object, e.Index, e.Slots, e.Amount, e.Hints = born, r.site, r.slots, r.size, r.hints
	}
	r.at, r.born = at, born
	return n
}

func (r *Reader) decodeRare(e *Event) {
	if r.at++; e.Op == OpLeave || e.Op == OpSync || e.Op == OpEpoch {
		return
	}
	var v uint64
	v, r.at = r.block.number(r.at)
	e.Object, e.Index, e.Amount = stepFrom(r.born, uint32(v)), uint32(v), int64(v)
	switch e.Op {
	case OpWork:
		e.setWork(e.Amount, 0)
	case OpHint:
		e.Hints = object.Hints(r.byte())
	case OpFinalize:
		e.Amount = int64(r.byte())
	case OpEnter, OpArrive:
		if e.setPragmas(object.Pragmas{On: object.Pragma(r.byte()), Off: object.Pragma(r.byte())}); e.Op == OpArrive {
			v, r.at = r.block.number(r.at)
			e.Amount = int64(v)
		}
	}
}

func (r *Reader) byte() byte {
	r.at++
	return r.block[(r.at-1)%longestBlock]
}
