package input

import (
	"bufio"
	"bytes"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// Unpack reads r through gzip or zstd if it starts as such a file does, and otherwise returns nil.
func Unpack(r *bufio.Reader) (io.ReadCloser, error) {
	switch magic, _ := r.Peek(4); { // an error comes again with the next read
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		unpacked, err := gzip.NewReader(r)
		if err != nil {
			return nil, err
		}
		return unpacked, nil
	case string(magic) == "\x28\xb5\x2f\xfd" || len(magic) == 4 && string(magic[1:]) == "\x2a\x4d\x18": // a frame, or a skippable one
		unpacked, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(false))
		if err != nil {
			return nil, err
		}
		return unpacked.IOReadCloser(), nil
	}
	return nil, nil
}

// Decoded returns as much of a file's start as Text can decode.
func Decoded(head []byte) []byte {
	text, _ := io.ReadAll(Text(bytes.NewReader(head)))
	return text
}
