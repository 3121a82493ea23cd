//go:build unix

package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestAFileIsReplacedWholeAndKeepsItsMode(t *testing.T) {
	path := filepath.Join(t.TempDir(), "private")
	if err := os.WriteFile(path, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		failure error
		want    string
	}{{io.ErrShortWrite, "old"}, {nil, "new"}} {
		err := Write(path, func(w io.Writer) error {
			_, err := io.WriteString(w, "new")
			return errors.Join(err, c.failure)
		})
		text, _ := os.ReadFile(path)
		info, _ := os.Stat(path)
		files, _ := os.ReadDir(filepath.Dir(path))
		if !errors.Is(err, c.failure) || string(text) != c.want || info.Mode().Perm() != 0o600 || len(files) != 1 {
			t.Errorf("got %v, %q with mode %v, among %d files", err, text, info.Mode(), len(files))
		}
	}
}

func TestClearRemovesWhatWasLeftAndSparesWhatIsBeingWritten(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{".gcsim-LEFT.tmp", "notes.tmp"} {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	err := Write(filepath.Join(dir, "new"), func(io.Writer) error { Clear(dir); return nil })
	if files, _ := os.ReadDir(dir); err != nil || len(files) != 2 || files[0].Name() != "new" || files[1].Name() != "notes.tmp" {
		t.Errorf("got %v, and the files %v", err, files)
	}
}
