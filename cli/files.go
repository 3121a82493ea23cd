package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/internal/atomicfile"
)

// toStdout is the name of a file that goes to standard output.
const toStdout = "-"

// claim names the files that the command will write, and refuses before any work
// those that are folders, inputs, or claimed already. It skips empty names. A
// file on standard output has that to itself: the rest moves to standard error.
func (a *app) claim(paths ...string) error {
	for _, path := range paths {
		info, err := os.Stat(path)
		switch {
		case path == "":
			continue
		case path == toStdout:
			a.stdout = a.stderr
		case err == nil && info.IsDir() || os.IsPathSeparator(path[len(path)-1]):
			return fmt.Errorf("%s is a folder, where the name of a file is needed", path)
		case err == nil && !info.Mode().IsRegular():
			continue // a device or a pipe loses nothing
		}
		if err := a.notAnInput(path); err != nil {
			return err
		}
		if slices.ContainsFunc(a.outputs, func(other string) bool { return sameFile(path, other) }) {
			return fmt.Errorf("two outputs name the same file, %s", path)
		}
		a.outputs = append(a.outputs, path)
	}
	return nil
}

// notAnInput refuses, by any name, a file that the command has read.
func (a *app) notAnInput(path string) error {
	if path != toStdout && (isOpenAs(path, a.files.stdin) || slices.ContainsFunc(a.inputs, func(in string) bool { return sameFile(path, in) })) {
		return input.Position{File: path}.Errorf("this is an input, so gcsim will not overwrite it")
	}
	return nil
}

// sameFile also serves files that do not exist yet.
func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil || errB == nil {
		return os.SameFile(infoA, infoB)
	}
	absA, errA := filepath.Abs(a)
	absB, errB := filepath.Abs(b)
	return errA == nil && errB == nil && absA == absB
}

// isOpenAs reports that a standard stream, which may be nil, is redirected to this regular file.
func isOpenAs(path string, stream *os.File) bool {
	open, _ := stream.Stat()
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && os.SameFile(info, open)
}

// write writes a claimed file and any missing folders above it, whole or not at all. An empty name writes nothing.
func (a *app) write(path string, fill func(io.Writer) error) error {
	switch {
	case path == "":
		return nil
	// Replacing /dev/stdout would lose what the shell's file has, and what is printed next.
	case path == toStdout || isOpenAs(path, a.files.stdout):
		return fill(a.watched)
	case isOpenAs(path, a.files.stderr):
		return fill(a.stderr)
	}
	return inFolders(path, func() error { return atomicfile.Write(path, fill) })
}

// inFolders makes the missing folders above a file for write, and removes them again if that fails.
func inFolders(path string, write func() error) error {
	made := missingFolders(path)
	err := os.MkdirAll(filepath.Dir(path), 0o777)
	if err == nil {
		atomicfile.Clear(filepath.Dir(path))
		err = write()
	}
	if err != nil {
		for _, dir := range made {
			_ = os.Remove(dir) // one that another process has put a file in stays
		}
	}
	return err
}

// missingFolders returns those above a file that do not exist, innermost first.
func missingFolders(path string) (missing []string) {
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(dir); !errors.Is(err, os.ErrNotExist) {
			break
		}
		missing = append(missing, dir)
	}
	return missing
}
