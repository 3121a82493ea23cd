// Package lines streams the lines of a large text file without copying them.
package lines

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/gcsim-project/gcsim/input"
)

// Longest is the most bytes that a line may have.
const Longest = 1 << 20

// Each calls visit with each line of r, less its line end, and counts them in
// pos.Line. An error that has no position gets that of the line.
func Each(ctx context.Context, r io.Reader, pos *input.Position, visit func(line []byte) error) error {
	const buffer, linesPerLook = 1 << 16, 1 << 12
	source := &watched{Reader: input.Text(bufio.NewReaderSize(r, buffer))}
	s := bufio.NewScanner(source)
	s.Buffer(make([]byte, buffer), Longest)
	for pos.Line = 1; s.Scan() && source.err == nil; pos.Line++ {
		if pos.Line%linesPerLook == 0 && ctx.Err() != nil {
			break
		}
		if pos.Line == 1 && bytes.ContainsRune(bytes.TrimSpace(s.Bytes()), '\r') {
			return pos.Errorf("lines end in a carriage return alone: save the file with LF or CRLF line ends")
		}
		if err := visit(s.Bytes()); err != nil {
			if _, placed := errors.AsType[*input.Error](err); placed || ctx.Err() != nil {
				return err
			}
			return &input.Error{Position: *pos, Err: err}
		}
	}
	switch err := s.Err(); {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, bufio.ErrTooLong):
		return pos.Errorf("the line is longer than the limit of %d bytes", Longest)
	case err != nil:
		return pos.Errorf("the file is cut short or corrupted: %w", err)
	}
	return nil
}

// watched shows a failed read at once. A Scanner would first hand over the half line before it.
type watched struct {
	io.Reader
	err error
}

func (w *watched) Read(p []byte) (int, error) {
	n, err := w.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		w.err = err
	}
	return n, err
}
