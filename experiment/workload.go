package experiment

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/scenarios"
	"github.com/gcsim-project/gcsim/trace"
	"github.com/gcsim-project/gcsim/trace/formats"
	"github.com/gcsim-project/gcsim/workload"
)

// Stdin is the name of the workload on standard input.
const Stdin = "-"

// A Workload is a source of traces: a scenario, or a recording. Close it afterwards.
type Workload struct {
	Name string // as typed
	Path string // empty for a stock scenario, and for standard input
	// Scenario is nil for a recording.
	Scenario *workload.Scenario

	format formats.Format // of a recording in a file
	// loaded is the trace of a source that can be read only once.
	loaded *trace.Trace
	// meaning names a scenario whatever its layout, or a loaded trace.
	meaning string
	// digest names the exact input. It reads the files, so only what outlasts the process asks for it.
	digest func() (string, error)
	files  map[string]fs.FileInfo
}

// Locate returns where a path is that was written in a file in the folder dir.
func Locate(dir, path string) string {
	if dir == "" || dir == "." || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// SuggestStock rewords the error for a missing file whose name is more likely
// to be that of something stock, misspelt. It passes other errors through.
func SuggestStock(err error, what, name string, stock []string) error {
	if inner, ok := errors.AsType[*input.Error](err); ok && inner.Line > 0 || !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	folder, base := path.Split(strings.ToLower(name))
	if strings.ContainsAny(base, `.\`) || !slices.ContainsFunc(stock, func(s string) bool { return strings.HasPrefix(s, folder) }) {
		return err
	}
	return fmt.Errorf("%w, and no file has that name", input.Unknown(what, name, stock))
}

// OpenWorkload opens a stock scenario, Stdin, or a file from the folder dir: a
// scenario if its name ends .yaml or .yml, and otherwise a trace.
func OpenWorkload(ctx context.Context, name, dir string, stdin io.Reader) (*Workload, error) {
	w := &Workload{Name: name}
	path := Locate(dir, name)
	info, err := os.Stat(path)
	stock := name
	if err != nil {
		stock = strings.ToLower(name)
	}
	switch ext := strings.ToLower(filepath.Ext(name)); {
	case name == Stdin:
		err = w.loadStdin(ctx, stdin)
	case slices.Contains(scenarios.Names(), stock):
		w.Scenario, err = workload.Stock(stock)
	case err != nil:
		_, err = input.Open(path) // for its wording
		return nil, SuggestStock(err, "workload", name, scenarios.Names())
	case info.IsDir():
		err = input.Position{File: path}.Errorf("this is a folder, not a workload")
	case ext == ".yaml" || ext == ".yml":
		w.Path = path
		w.Scenario, err = workload.Read(path)
	case !info.Mode().IsRegular():
		err = w.load(ctx, path, stdin)
	default:
		w.Path = path
		w.format, err = formats.Detect(path)
	}
	if err == nil {
		err = w.identify()
	}
	if err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

// NewWorkload makes a workload of a finished trace, such as one from a Go
// program's calls on a Builder. Closing the workload closes the trace.
func NewWorkload(name string, t *trace.Trace) (*Workload, error) {
	w := &Workload{Name: name, loaded: t}
	return w, w.identify()
}

// ParseWorkload makes a workload of a scenario's text.
func ParseWorkload(name string, text []byte) (_ *Workload, err error) {
	w := &Workload{Name: name}
	if w.Scenario, err = workload.Parse(name, text); err != nil {
		return nil, err
	}
	return w, w.identify()
}

// Runtime returns what the workload's program ran on, if it says. It builds no trace.
func (w *Workload) Runtime(ctx context.Context) trace.Runtime {
	switch {
	case w.Scenario != nil:
		return w.Scenario.Runtime
	case w.loaded != nil:
		return w.loaded.Runtime
	}
	return formats.Runtime(ctx, w.Path)
}

func (w *Workload) load(ctx context.Context, path string, stdin io.Reader) (err error) {
	advance, end := Watch(ctx, "reading "+path, 0)
	defer end()
	w.loaded, err = formats.Load(ctx, path, stdin, trace.Options{Progress: advance})
	return err
}

// loadStdin goes through a pipe, as nothing else ends a read that waits on a terminal.
func (w *Workload) loadStdin(ctx context.Context, stdin io.Reader) error {
	out, in := io.Pipe()
	defer out.Close()
	defer context.AfterFunc(ctx, func() { in.CloseWithError(ctx.Err()) })()
	go func() {
		_, err := io.Copy(in, stdin)
		in.CloseWithError(err)
	}()
	return w.load(ctx, Stdin, out)
}

// Close releases what the workload holds.
func (w *Workload) Close() {
	if w.loaded != nil {
		w.loaded.Close()
	}
}

// Rereadable reports whether another process could open the workload too.
func (w *Workload) Rereadable() bool { return w.loaded == nil }

// Files lists the files that the workload is read from.
func (w *Workload) Files() []string { return slices.Sorted(maps.Keys(w.files)) }

func (w *Workload) identify() (err error) {
	var paths, read []string
	switch {
	case w.loaded != nil:
		w.meaning, err = digestTrace(w.loaded)
	case w.Scenario != nil:
		w.meaning, err = w.Scenario.Digest()
		paths = w.Scenario.Files
	default:
		paths = formats.Companions(w.Path)
	}
	if err != nil {
		return err
	}
	w.files = map[string]fs.FileInfo{}
	for _, path := range append([]string{w.Path}, paths...) {
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() {
			continue // a stock scenario has no file, and a trace need have no companion
		}
		if w.files[path] = info; w.Scenario == nil || path == w.Path { // a scenario's digest covers its other files
			read = append(read, path)
		}
	}
	w.digest = sync.OnceValues(func() (string, error) {
		var sums []string
		for _, path := range read {
			sum, err := digestFile(path)
			if err != nil {
				return "", err
			}
			sums = append(sums, sum)
		}
		return digest(w.meaning, sums), w.unchanged()
	})
	return nil
}

func digestTrace(t *trace.Trace) (string, error) {
	sum, err := t.Digest()
	if err != nil {
		return "", err
	}
	return shortHex(sum), nil
}

// unchanged keeps the runs of an edited file from being stored under its old digest.
func (w *Workload) unchanged() error {
	for path, before := range w.files {
		if now, err := os.Stat(path); err != nil || now.Size() != before.Size() || !now.ModTime().Equal(before.ModTime()) {
			return input.Position{File: path}.Errorf("the file changed while gcsim was running")
		}
	}
	return nil
}

// About describes the workload in a line, if it says what it is.
func (w *Workload) About() string {
	if w.Scenario == nil {
		return ""
	}
	return w.Scenario.About
}

func (w *Workload) paramNames() []string {
	if w.format == formats.HPROF {
		return dumpParams
	}
	if w.Scenario == nil {
		return nil
	}
	return texts(w.Scenario.Params, func(p workload.Param) string { return p.Name })
}

func (w *Workload) check(params map[string]string) error {
	if w.Scenario == nil {
		_, err := dumpLoader(params)
		return err
	}
	return w.Scenario.Check(params)
}

func (w *Workload) seed() int64 {
	if w.Scenario == nil {
		return 1
	}
	return int64(w.Scenario.Seed)
}
