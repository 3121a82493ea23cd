package input

import (
	"errors"
	"io"
	"io/fs"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text reads r as UTF-8, or as UTF-16 after a byte-order mark, and drops the mark.
func Text(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// Open opens a user's file. Its error starts with the file's name.
func Open(path string) (*os.File, error) {
	f, err := os.Open(path)
	return f, named(path, err)
}

// ReadText returns a whole file as Text gives it, and refuses one of more than limit bytes.
func ReadText(path string, limit int64) ([]byte, error) {
	f, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(Text(f), limit+1))
	if int64(len(text)) > limit {
		return nil, Position{path, 1}.Errorf("the file is larger than the limit of %d bytes", limit)
	}
	return text, named(path, err)
}

func named(path string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return &Error{Position{File: path}, cause.Err}
	}
	return err
}
