package cli

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/internal/atomicfile"
	"github.com/gcsim-project/gcsim/internal/lazy"
	"github.com/gcsim-project/gcsim/internal/study"
	"github.com/gcsim-project/gcsim/report"
	"github.com/gcsim-project/gcsim/scenarios"
)

// outRoot holds the folders that gcsim chooses.
const outRoot = "gcsim-out"

var unsafeInName = lazy.Regexp(`[^\pL\pN_-]+`)

// stem makes a folder's name of a file's, or of a stock scenario's whole name.
func stem(path string) string {
	name, _, _ := strings.Cut(filepath.Base(path), ".")
	if _, stock := scenarios.Source(path); stock {
		name = path
	}
	if name = strings.Trim(unsafeInName().ReplaceAllString(name, "-"), "-"); name == "" {
		return "trace"
	}
	return fmt.Sprintf("%.40s", name)
}

// uniqueName names the folder of one command line, so that another does not replace its results.
func uniqueName(name, command string) string {
	return fmt.Sprintf("%s-%.4x", stem(name), sha256.Sum256([]byte(command)))
}

// A folder is where a command's files go.
type folder struct {
	dir    string // empty for --no-report
	chosen bool   // by gcsim, so the user has yet to learn of it
}

// openFolder refuses, before any run, a folder that cannot be made or that has
// an input where the results would go. If gcsim chooses, it calls the folder name.
func (a *app) openFolder(s *study.Study, name string) (folder, error) {
	f := folder{dir: s.Out}
	if s.NoReport {
		return folder{}, nil
	}
	if f.dir == "" {
		f = folder{filepath.Join(outRoot, name), true}
	}
	if info, err := os.Stat(f.dir); err == nil && !info.IsDir() {
		return f, fmt.Errorf("%s is a file; --out takes a folder", f.dir)
	}
	for _, name := range append(s.Report.Files(), experiment.ResultsName, againstName) {
		if err := a.claim(f.path(name)); err != nil {
			return f, err
		}
	}
	for _, inner := range []string{".", storeDir, "plots", "shards", "slurm"} {
		atomicfile.Clear(f.path(inner))
	}
	if f.chosen {
		return f, nil
	}
	return f, os.MkdirAll(f.dir, 0o777)
}

func (f folder) path(name string) string { return filepath.Join(f.dir, name) }

// file is path, but empty for --no-report.
func (f folder) file(name string) string {
	if f.dir == "" {
		return ""
	}
	return f.path(name)
}

// save writes results.json and the report. It goes before printing, so that a closed pipe loses nothing.
func (f folder) save(ctx context.Context, s *study.Study, results *experiment.Results) error {
	if f.dir == "" {
		return nil
	}
	if err := results.Save(f.path(experiment.ResultsName)); err != nil {
		return err
	}
	return f.draw(ctx, s, results)
}

func (f folder) draw(ctx context.Context, s *study.Study, results *experiment.Results) error {
	_, end := experiment.Watch(ctx, "drawing the report", 0)
	defer end()
	return report.Write(ctx, f.dir, results, s.Report)
}
