package experiment

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/internal/atomicfile"
	"github.com/gcsim-project/gcsim/internal/jsonfile"
)

// ResultsName is the name of the results within an output folder.
const ResultsName = "results.json"

// WriteJSON writes the results with one run to a line, which suits grep and diff.
func (r *Results) WriteJSON(w io.Writer) error {
	header := *r
	header.Runs = nil
	text, err := json.MarshalIndent(header, "", "  ")
	if err != nil {
		return err
	}
	text = append(bytes.TrimSuffix(text, []byte("\n}")), ",\n  \"runs\": ["...)
	for i := range r.Runs {
		line, err := json.Marshal(&r.Runs[i])
		if err != nil {
			return err
		}
		if _, err := w.Write(append(append(text, "\n    "...), line...)); err != nil {
			return err
		}
		if text = nil; i < len(r.Runs)-1 {
			text = []byte(",")
		}
	}
	_, err = w.Write(append(text, "\n  ]\n}\n"...))
	return err
}

// Save writes the results to a file, whole or not at all, making its folder.
func (r *Results) Save(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return atomicfile.Write(path, r.WriteJSON)
}

// ReadResults reads one file of results.
func ReadResults(path string) (*Results, error) {
	r, err := jsonfile.Read[Results](path, ResultsFormat)
	if err != nil {
		return nil, err
	}
	at := input.Position{File: path, Line: 1}
	if p := r.Part; p != nil && (!p.valid() || len(p.Subjects)*len(p.Settings) > MaxRuns) {
		return nil, at.Errorf("the record of the shard is damaged")
	}
	for i, run := range r.Runs {
		if run.Workload == "" || run.Collector == "" || run.Status == "" {
			return nil, at.Errorf("run %d lacks its workload, collector or status", i+1)
		}
	}
	return r, nil
}

// FindResults reads a file, or what a folder holds: its own results with any
// shards that belong with them, or else those of each file and folder in it.
func FindResults(path string) ([]File, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return readFiles(path)
	}
	own, err := folderResults(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return own, err
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	var files []File
	for _, e := range entries {
		var found []File
		if inner := filepath.Join(path, e.Name()); e.IsDir() {
			found, err = folderResults(inner)
		} else if filepath.Ext(inner) == ".json" {
			found, err = readFiles(inner)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		files = append(files, found...)
	}
	if len(files) == 0 {
		return nil, input.Position{File: path}.Errorf("no %s in this folder, or in those within it", ResultsName)
	}
	return files, nil
}

func folderResults(dir string) ([]File, error) {
	files, err := readFiles(filepath.Join(dir, ResultsName))
	if err != nil || files[0].Part == nil {
		return files, err
	}
	entries, _ := os.ReadDir(filepath.Join(dir, shardsDir)) // a shard may have been copied without it
	own := files[0].Part
	var paths []string
	for _, e := range entries {
		if path := filepath.Join(dir, shardsDir, e.Name()); strings.HasPrefix(e.Name(), own.Family()) && path != own.Path(dir) {
			paths = append(paths, path)
		}
	}
	siblings, err := readFiles(paths...)
	return append(files, siblings...), err
}

func readFiles(paths ...string) ([]File, error) {
	var files []File
	for _, path := range paths {
		r, err := ReadResults(path)
		if err != nil {
			return nil, err
		}
		files = append(files, File{path, r})
	}
	return files, nil
}
