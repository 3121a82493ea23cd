// Package jsonfile reads the versioned JSON files that gcsim itself writes.
package jsonfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/gcsim-project/gcsim/input"
)

// MaxBytes is the size of the largest file.
const MaxBytes = 2<<30 - 2

// Read decodes a file whose "format" must be tag, such as "gcsim-results/1".
// Keys that T lacks are skipped: within one version, a later gcsim may add some.
func Read[T any](path, tag string) (*T, error) {
	r, err := input.OpenText(path, MaxBytes)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	// The version goes first: a newer file may have another shape. A decoder
	// stops at the first wrong byte, so a large file of another kind is not read.
	var header struct{ Format string }
	var text bytes.Buffer
	err = json.NewDecoder(io.TeeReader(r, &text)).Decode(&header)
	if err == nil {
		_, err = text.ReadFrom(r)
	}
	if _, unread := errors.AsType[*input.Error](err); unread {
		return nil, err
	} else if err != nil {
		return nil, locate(path, text.Bytes(), err).Errorf("not a %s file: %w", tag, err)
	}
	start := input.Position{File: path, Line: 1}
	kind, version := split(header.Format)
	switch wantKind, wantVersion := split(tag); {
	case kind == wantKind && version > wantVersion:
		return nil, start.Errorf("%s is newer than this gcsim, which reads %s", header.Format, tag)
	case header.Format != tag:
		return nil, start.Errorf("not a %s file: its format is %.40q", tag, header.Format)
	}
	value := new(T)
	if err := json.Unmarshal(text.Bytes(), value); err != nil {
		return nil, locate(path, text.Bytes(), err).Errorf("%w", err)
	}
	return value, nil
}

func split(tag string) (kind string, version int) {
	kind, number, _ := strings.Cut(tag, "/")
	version, _ = strconv.Atoi(number)
	return kind, version
}

func locate(path string, text []byte, err error) input.Position {
	offset := int64(len(text)) // of a file that is cut short
	if e, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = e.Offset
	} else if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		offset = e.Offset
	}
	return input.Position{File: path, Line: 1 + bytes.Count(text[:min(offset, int64(len(text)))], []byte("\n"))}
}
