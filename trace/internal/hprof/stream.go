package hprof

import (
	"bufio"
	"errors"
	"fmt"
	"io"
)

var errCut = errors.New("the heap dump is cut short")

// A stream reads big-endian numbers. After an error it gives zeros.
type stream struct {
	r      *bufio.Reader
	offset int64
	idSize int
	err    error
}

func (s *stream) fail(format string, args ...any) {
	if s.err == nil {
		s.err = fmt.Errorf("the heap dump is not valid at byte %d: %w", s.offset, fmt.Errorf(format, args...))
	}
}

func (s *stream) check(err error) {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errCut
	}
	s.err = err
}

// bytes returns the next n bytes, at most a buffer full, which are good until the next call.
func (s *stream) bytes(n int) []byte {
	if s.err != nil {
		return nil
	}
	b, err := s.r.Peek(n)
	if err != nil {
		s.check(err)
		return nil
	}
	s.skip(int64(n))
	return b
}

func (s *stream) skip(n int64) {
	if s.err != nil {
		return
	}
	s.offset += n
	if _, err := s.r.Discard(int(n)); err != nil {
		s.check(err)
	}
}

func (s *stream) number(width int) uint64 { return bigEndian(s.bytes(width)) }
func (s *stream) id() uint64              { return s.number(s.idSize) }

func bigEndian(b []byte) (v uint64) {
	for _, c := range b {
		v = v<<8 | uint64(c)
	}
	return v
}
