package report

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gcsim-project/gcsim/internal/atomicfile"
)

const (
	manifestName   = ".gcsim-report.json"
	manifestFormat = "gcsim-report/1"
)

// A file is one finished part of a report. Its name has slashes on every system.
type file struct {
	name string
	data []byte
}

// A manifest records what a report wrote, so that the next one can remove that and nothing else.
type manifest struct {
	Format string    `json:"format"`
	Files  []written `json:"files"`
	// Inputs have their folders as seen from the report's, for a report that is drawn from this one's results.
	Inputs []Input `json:"inputs,omitempty"`
}

type written struct {
	Name   string `json:"name"`
	SHA256 string `json:"sha256"`
}

func (f file) record() written { return written{f.name, fmt.Sprintf("%x", sha256.Sum256(f.data))} }

// replace puts the files in dir, and removes those that only an earlier report
// had. One that has been changed since is no longer ours, and stays.
func replace(dir string, files []file, inputs []Input) error {
	earlier, err := readManifest(dir)
	if err != nil {
		return err
	}
	var current []written
	names := map[string]bool{}
	for _, f := range files {
		current = append(current, f.record())
		names[f.name] = true
	}
	// Both are listed meanwhile, so that an interrupted report disowns no file.
	if err := writeManifest(dir, slices.Concat(earlier.Files, current), inputs); err != nil {
		return err
	}
	for _, old := range earlier.Files {
		if !names[old.Name] {
			if err := old.remove(dir); err != nil {
				return err
			}
		}
	}
	for _, f := range files {
		if err := f.write(dir); err != nil {
			return err
		}
	}
	return writeManifest(dir, current, inputs)
}

func (w written) remove(dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if data, err := root.ReadFile(w.Name); err == nil && (file{w.Name, data}).record() == w {
		return root.Remove(w.Name)
	}
	return nil
}

func (f file) write(dir string) error {
	path := filepath.Join(dir, filepath.FromSlash(f.name))
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := w.Write(f.data)
		return err
	})
}

func readManifest(dir string) (m manifest, err error) {
	path := filepath.Join(dir, manifestName)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return m, nil
	}
	if err != nil {
		return m, err
	}
	if json.Unmarshal(data, &m) != nil || m.Format != manifestFormat {
		return m, fmt.Errorf("%s: is damaged or from a newer gcsim (this one reads %s): remove it with the old plots, or choose another folder", path, manifestFormat)
	}
	return m, nil
}

func writeManifest(dir string, files []written, inputs []Input) error {
	data, err := json.MarshalIndent(manifest{manifestFormat, files, inputs}, "", " ")
	if err != nil {
		return err
	}
	return file{manifestName, append(data, '\n')}.write(dir)
}
