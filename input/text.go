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

// OpenText opens a file as Text gives it. Reading fails past limit bytes, and
// each error starts with the file's name.
func OpenText(path string, limit int64) (io.ReadCloser, error) {
	f, err := Open(path)
	if err != nil {
		return nil, err
	}
	return &textFile{Closer: f, text: Text(f), path: path, limit: limit}, nil
}

type textFile struct {
	io.Closer
	text        io.Reader
	path        string
	read, limit int64
}

func (t *textFile) Read(p []byte) (int, error) {
	n, err := t.text.Read(p)
	if t.read += int64(n); t.read > t.limit {
		return 0, Position{t.path, 1}.Errorf("the file is larger than the limit of %d bytes", t.limit)
	}
	return n, named(t.path, err)
}

// ReadText returns the whole of what OpenText gives.
func ReadText(path string, limit int64) ([]byte, error) {
	r, err := OpenText(path, limit)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(r)
}

func named(path string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return &Error{Position{File: path}, cause.Err}
	}
	return err
}
