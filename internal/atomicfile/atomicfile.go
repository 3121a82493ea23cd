// Package atomicfile writes a file whole or not at all.
package atomicfile

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/gcsim-project/gcsim/internal/lazy"
)

// Write gives fill a buffered writer, and puts what it wrote at path only if all
// of it reached the disk. A device or pipe, such as /dev/stdout, is written in place.
func Write(path string, fill func(io.Writer) error) error {
	old, _ := os.Stat(path)
	if old != nil && !old.Mode().IsRegular() {
		f, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return cmp.Or(buffered(f, fill), f.Close())
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	err := replace(path, old, fill)
	if cause, ok := errors.AsType[*os.PathError](err); ok && tempName().MatchString(filepath.Base(cause.Path)) {
		return cannotWrite(path, cause)
	}
	return err
}

// cannotWrite puts the user's file in the place of the temporary one that an error names.
func cannotWrite(path string, err error) error {
	return fmt.Errorf("%s: cannot write: %w", path, errors.Unwrap(err))
}

func replace(path string, old os.FileInfo, fill func(io.Writer) error) error {
	f, release, err := createTemp(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer release()
	if err = buffered(f, fill); err == nil {
		if old != nil {
			_ = f.Chmod(old.Mode().Perm()) // some file systems have no modes to keep
		}
		// Otherwise a power cut could keep the new name, and lose the bytes.
		err = f.Sync()
	}
	if err = cmp.Or(err, f.Close()); err == nil {
		if err = os.Rename(f.Name(), path); err != nil {
			err = cannotWrite(path, err)
		}
	}
	if err != nil {
		_ = os.Remove(f.Name())
	}
	return err
}

func buffered(f *os.File, fill func(io.Writer) error) error {
	w := bufio.NewWriterSize(f, 1<<16)
	if err := fill(w); err != nil {
		return err
	}
	return w.Flush()
}

var tempName = lazy.Regexp(`^\.gcsim-\w+\.tmp$`)

// createTemp makes a file that Clear leaves alone until release.
func createTemp(dir string) (f *os.File, release func(), err error) {
	for {
		f, err := os.OpenFile(filepath.Join(dir, ".gcsim-"+rand.Text()+".tmp"), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err != nil {
			return nil, nil, err
		}
		// Where there are no locks, Clear removes nothing.
		release, taken, _ := hold(f.Name())
		if _, err := os.Stat(f.Name()); !taken && !errors.Is(err, os.ErrNotExist) {
			return f, release, nil
		}
		// A Clear came between the creation and the lock.
		release()
		f.Close()
	}
}

// Clear removes the temporary files that killed processes left in a folder, as
// far as it can. Those that are still being written stay.
func Clear(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if !e.Type().IsRegular() || !tempName().MatchString(e.Name()) {
			continue
		}
		path := filepath.Join(dir, e.Name())
		release, _, err := hold(path)
		if err == nil {
			_ = os.Remove(path)
		}
		release()
	}
}
