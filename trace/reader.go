package trace

import (
	"errors"
	"fmt"
	"io"

	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/object"
)

// batchLength keeps a batch in a core's nearest cache.
const batchLength = 512

// A Reader streams the events and records of a Trace.
type Reader struct {
	cursor
	trace   *Trace
	source  io.Reader
	frames  framer
	block   []byte // with longestRecord spare bytes at its end
	at      int
	left    int // records in the block
	batch   []Event
	checker *checker // nil if the records can be trusted
	err     error
}

// Open starts a Reader at the first event.
func (t *Trace) Open() (*Reader, error) {
	source, err := t.spool.open()
	if err != nil {
		return nil, err
	}
	r := &Reader{trace: t, source: source, batch: make([]Event, batchLength)}
	if t.unchecked.Load() {
		r.checker = newChecker(t)
	}
	return r, nil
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
		if r.block, err = r.frames.content(r.block[:0], blockUnpacker); err != nil {
			return nil, err
		}
		r.block = append(r.block, make([]byte, longestRecord)...)
		r.cursor, r.at, r.left = cursor{}, 0, records
	}
	batch := r.batch[:min(r.left, len(r.batch))]
	r.left -= len(batch)
	if end := len(r.block) - longestRecord; !r.decode(batch) || r.left == 0 && r.at != end {
		return nil, fmt.Errorf("%w: a block cannot be decoded", errNonsense)
	}
	return batch, nil
}

// number reads the varint at i, and returns where the next thing is.
func number(b *recordBytes, i uint) (uint64, uint) {
	var v uint64
	for shift := uint(0); ; shift += 7 {
		c := b[i&63]
		i++
		if v |= uint64(c&0x7f) << (shift & 63); c < 0x80 || shift == 63 {
			return v, i
		}
	}
}

// small is number for values that mostly take one byte.
func small(b *recordBytes, i uint) (uint32, uint) {
	v := uint32(b[i&63])
	if v < 0x80 {
		return v, i + 1
	}
	v &= 0x7f
	for shift := uint(7); ; shift += 7 {
		i++
		c := b[i&63]
		if v |= uint32(c&0x7f) << (shift & 31); c < 0x80 || shift == 28 {
			return v, i + 1
		}
	}
}

func stepFrom(from ID, v uint32) ID { return from + ID(v>>1^-(v&1)) }

// decode fills batch, and reports whether the block had enough bytes.
func (r *Reader) decode(batch []Event) bool {
	block, at, born := r.block, uint(r.at), r.born
	for k := range batch {
		if at+longestRecord > uint(len(block)) {
			return false
		}
		e, b := &batch[k], (*recordBytes)(block[at:at+longestRecord])
		tag, i, v := b[0], uint(1), uint32(0)
		e.Op = Op(tag & opMask)
		if e.Op == OpDeath {
			v, i = small(b, 1)
			r.died = stepFrom(r.died, v)
			e.Object = r.died
			at += i
			continue
		}
		if e.Op > OpGet && e.Op != OpSever {
			at += decodeRare(e, b, born)
			continue
		}
		if e.Place.Holder = 0; tag&inSlot != 0 {
			v, i = small(b, 1)
			e.Place.Holder = stepFrom(born, v)
		}
		e.Place.Slot, i = small(b, i)
		if e.Object = 0; e.Op == OpNew {
			v, i = small(b, i)
			born = stepFrom(born, v)
			if tag&sameShape == 0 {
				i = r.decodeShape(b, i)
			}
			e.Object, e.Index, e.Slots, e.Amount, e.Hints = born, r.site, r.slots, r.size, r.hints
		} else if tag&notNull != 0 {
			v, i = small(b, i)
			e.Object = stepFrom(born, v)
		}
		at += i
	}
	r.at, r.born = int(at), born
	return true
}

func (c *cursor) decodeShape(b *recordBytes, i uint) uint {
	c.hints = object.Hints(b[i])
	c.site, i = small(b, i+1)
	c.slots, i = small(b, i)
	size, i := number(b, i)
	c.size = int64(size)
	return i
}

func decodeRare(e *Event, b *recordBytes, born ID) (length uint) {
	if e.Op == OpLeave {
		return 1
	}
	v, i := number(b, 1)
	e.Object, e.Index, e.Amount = stepFrom(born, uint32(v)), uint32(v), int64(v)
	switch e.Op {
	case OpHint:
		e.Hints = object.Hints(b[i])
		return i + 1
	case OpFinalize:
		e.Amount = int64(b[i])
		return i + 1
	case OpEnter:
		e.Pragmas = object.Pragmas{On: object.Pragma(b[i]), Off: object.Pragma(b[i+1])}
		return i + 2
	}
	return i
}
