// Package atomicfile writes a file whole or not at all.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// Write gives fill a buffered writer, and puts what it wrote at path only if
// all of it succeeded. A device or pipe, such as /dev/stdout, is written in place.
func Write(path string, fill func(io.Writer) error) error {
	old, _ := os.Stat(path)
	if old != nil && !old.Mode().IsRegular() {
		return write(path, os.O_WRONLY, fill)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	temp := filepath.Join(filepath.Dir(path), ".gcsim-"+rand.Text()+".tmp")
	err := write(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, fill)
	if err == nil {
		if old != nil {
			_ = os.Chmod(temp, old.Mode().Perm()) // some file systems have no modes to keep
		}
		err = os.Rename(temp, path)
	}
	if err == nil {
		return nil
	}
	_ = os.Remove(temp)
	if cause, ok := errors.AsType[*os.PathError](err); ok && cause.Path == temp {
		return fmt.Errorf("%s: cannot write: %w", path, cause.Err)
	}
	return err
}

func write(path string, flags int, fill func(io.Writer) error) error {
	f, err := os.OpenFile(path, flags, 0o666)
	if err != nil {
		return err
	}
	w := bufio.NewWriterSize(f, 1<<16)
	if err = fill(w); err == nil {
		err = w.Flush()
	}
	if closeErr := f.Close(); err == nil {
		err = closeErr
	}
	return err
}
