package trace

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"sync"

	"github.com/klauspost/compress/zstd"
	"github.com/minio/minlz"
)

// A frame is the unit of the spool and of the binary file: three little-endian
// 32-bit numbers (records, length, checksum), and then that length of content.
// The checksum goes on from that of the frame before, so order is checked too.
const (
	frameHeader = 12
	// longestBlock bounds a block of records, packed or not.
	longestBlock = 1 << 20
	// longestTables bounds the frame that holds the tables.
	longestTables = 1 << 30
)

// A packing is how a frame's content is compressed. It is a flag on the number of records.
type packing uint32

const (
	inZstd   packing = 0       // the tables, and the blocks of version 1
	inMinLZ  packing = 1 << 29 // a third larger than zstd makes a block, in a fifth of the time
	unpacked packing = 1 << 30
)

var (
	errCut      = errors.New("the binary trace is cut short")
	errChecksum = errors.New("the binary trace is corrupted: a checksum does not match")
	errNonsense = errors.New("the binary trace is corrupted")

	castagnoli = crc32.MakeTable(crc32.Castagnoli)

	// With valid options, neither constructor fails.
	packer = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderCRC(false),
			zstd.WithWindowSize(longestBlock), zstd.WithLowerEncoderMem(true))
		return e
	})
	blockUnpacker  = unpacker(longestBlock)
	tablesUnpacker = unpacker(longestTables)
)

func unpacker(limit uint64) func() *zstd.Decoder {
	return sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecoderMaxMemory(limit))
		return d
	})
}

type framer struct {
	sum uint32
	buf []byte
}

func (f *framer) checksum(frame []byte) uint32 {
	f.sum = crc32.Update(crc32.Update(f.sum, castagnoli, frame[:8]), castagnoli, frame[frameHeader:])
	return f.sum
}

func (f *framer) write(w io.Writer, records int, content []byte, how packing) error {
	switch f.buf = extend(f.buf[:0], frameHeader); how {
	case inZstd:
		f.buf = packer().EncodeAll(content, f.buf)
	case inMinLZ:
		var err error
		if f.buf, err = minlz.AppendEncoded(f.buf, content, minlz.LevelSuperFast); err != nil {
			return err
		}
	default:
		f.buf = append(f.buf, content...)
	}
	binary.LittleEndian.PutUint32(f.buf, uint32(records)|uint32(how))
	binary.LittleEndian.PutUint32(f.buf[4:], uint32(len(f.buf)-frameHeader))
	return f.forward(w, f)
}

// forward writes the frame that from holds, as the next of f's.
func (f *framer) forward(w io.Writer, from *framer) error {
	binary.LittleEndian.PutUint32(from.buf[8:], f.checksum(from.buf))
	_, err := w.Write(from.buf)
	return err
}

// read leaves the next frame in f.buf, and returns io.EOF if there is none.
func (f *framer) read(r io.Reader, limit int) (records int, err error) {
	f.buf = extend(f.buf[:0], frameHeader)
	if _, err := io.ReadFull(r, f.buf); errors.Is(err, io.ErrUnexpectedEOF) {
		return 0, errCut
	} else if err != nil {
		return 0, err
	}
	length := int64(binary.LittleEndian.Uint32(f.buf[4:]))
	if length > int64(limit) {
		return 0, errChecksum
	}
	// A step at a time, so that a wrong length takes no more memory than the file has bytes.
	for left := int(length); left > 0; left -= longestBlock {
		n := len(f.buf)
		f.buf = extend(f.buf, n+min(left, longestBlock))
		if _, err := io.ReadFull(r, f.buf[n:]); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return 0, errCut
		} else if err != nil {
			return 0, err
		}
	}
	if f.checksum(f.buf) != binary.LittleEndian.Uint32(f.buf[8:]) {
		return 0, errChecksum
	}
	return int(binary.LittleEndian.Uint32(f.buf) &^ uint32(f.packing())), nil
}

func (f *framer) packing() packing {
	return packing(binary.LittleEndian.Uint32(f.buf)) & (inMinLZ | unpacked)
}

// content returns what the frame that was read holds, in the space of a buffer if that is enough.
func (f *framer) content(buffer []byte, unpacker func() *zstd.Decoder) (content []byte, err error) {
	switch packed := f.buf[frameHeader:]; f.packing() {
	case inZstd:
		content, err = unpacker().DecodeAll(packed, buffer[:0])
	case inMinLZ:
		if length, _ := minlz.DecodedLen(packed); length > longestBlock { // Decode reports one that has no length
			return nil, errNonsense
		}
		content, err = minlz.Decode(buffer[:cap(buffer)], packed)
	default:
		return append(buffer[:0], packed...), nil
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errNonsense, err)
	}
	return content, nil
}
