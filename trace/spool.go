package trace

import (
	"bytes"
	"fmt"
	"io"
	"os"
)

// A spool holds a trace's blocks: in memory while they are few, then in a temporary file.
type spool struct {
	memory []byte
	file   *os.File
	size   int64
	closed bool
}

const spoolMemory = 4 << 20

func (s *spool) Write(p []byte) (n int, err error) {
	s.size += int64(len(p))
	if s.size <= spoolMemory {
		if s.size > spoolMemory/16 && cap(s.memory) < spoolMemory { // so that it is not copied again and again; unused pages cost nothing
			s.memory = append(make([]byte, 0, spoolMemory), s.memory...)
		}
		s.memory = append(s.memory, p...)
		return len(p), nil
	}
	if s.file == nil {
		if s.file, err = createSpoolFile(); err == nil {
			_, err = s.file.Write(s.memory)
		}
		s.memory = nil
	}
	if err == nil {
		n, err = s.file.Write(p)
	}
	if err != nil {
		return n, fmt.Errorf("cannot keep the trace in the temporary folder: %w", err)
	}
	return n, nil
}

func (s *spool) open() (io.Reader, error) {
	switch {
	case s.closed:
		return nil, fmt.Errorf("the trace: %w", os.ErrClosed)
	case s.file != nil:
		return io.NewSectionReader(s.file, 0, s.size), nil
	}
	return bytes.NewReader(s.memory), nil
}

func (s *spool) close() error {
	file := s.file
	if *s = (spool{closed: true}); file == nil {
		return nil
	}
	return file.Close()
}
