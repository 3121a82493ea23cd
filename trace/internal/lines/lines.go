// Package lines streams the lines of a large text file without copying them.
package lines

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/gcsim-project/gcsim/input"
)

// Longest is the most bytes that a line may have.
const Longest = 1 << 20

// Each calls visit with each line of r, less its line end, and counts them in
// pos.Line. An error that has no position gets that of the line.
func Each(ctx context.Context, r io.Reader, pos *input.Position, visit func(line []byte) error) error {
	return Chunks(ctx, r, pos, func(text []byte) error {
		for ; len(text) > 0; pos.Line++ {
			end := bytes.IndexByte(text, '\n')
			if err := visit(bytes.TrimSuffix(text[:end], []byte("\r"))); err != nil {
				return err
			}
			text = text[end+1:]
		}
		return nil
	})
}

// Chunks is Each for a visitor that takes many lines at once, and counts them itself. Each ends in a line feed.
func Chunks(ctx context.Context, r io.Reader, pos *input.Position, visit func(lines []byte) error) error {
	const buffer = 1 << 16
	source := &watched{Reader: input.Text(r)}
	s := bufio.NewScanner(source)
	s.Buffer(make([]byte, buffer), Longest)
	s.Split(wholeLines)
	for pos.Line = 1; s.Scan() && source.err == nil && ctx.Err() == nil; {
		if err := visitChunk(s.Bytes(), pos, visit); err != nil {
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

// wholeLines yields all the lines in the buffer at once, as a call to Scan costs more than a short line does.
func wholeLines(data []byte, atEOF bool) (advance int, token []byte, err error) {
	if advance = bytes.LastIndexByte(data, '\n') + 1; atEOF {
		advance = len(data)
	}
	if advance == 0 {
		return 0, nil, nil
	}
	return advance, data[:advance], nil
}

func visitChunk(text []byte, pos *input.Position, visit func(lines []byte) error) error {
	if first, _, _ := bytes.Cut(text, []byte("\n")); pos.Line == 1 && bytes.ContainsRune(bytes.TrimSpace(first), '\r') {
		return errors.New("lines end in a carriage return alone: save the file with LF or CRLF line ends")
	}
	if text[len(text)-1] != '\n' {
		text = append(slices.Clip(text), '\n')
	}
	return visit(text)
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
