package cli

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/internal/study"
	"github.com/gcsim-project/gcsim/internal/texttable"
	"github.com/gcsim-project/gcsim/report"
	"github.com/gcsim-project/gcsim/sim"
)

// terminal returns standard error if a person is watching it, and otherwise a writer that discards.
func (a *app) terminal() io.Writer {
	if f, ok := a.stderr.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		return f
	}
	return io.Discard
}

// progress returns a function that shows how far a job is, and the time left.
func (a *app) progress(unit string) func(done, total int) {
	var bar *progressbar.ProgressBar
	a.clearProgress = func() {
		if bar != nil {
			_ = bar.Clear()
			bar = nil
		}
	}
	w := a.terminal()
	return func(done, total int) {
		if w == io.Discard || total == 0 {
			return
		}
		if bar == nil {
			bar = progressbar.NewOptions(total, progressbar.OptionSetWriter(w), progressbar.OptionSetDescription(unit), progressbar.OptionShowCount(),
				progressbar.OptionSetWidth(30), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
		}
		_ = bar.Set(done)
	}
}

// runner returns a Runner within the study's limits, which shows its progress.
func (a *app) runner(s *study.Study) *experiment.Runner {
	return &experiment.Runner{Jobs: s.Jobs, Memory: s.Memory, Curves: !s.NoReport || s.Format == "json", Progress: a.progress("runs")}
}

var unsafeInName = regexp.MustCompile(`[^\pL\pN_-]+`)

// stem makes a folder's name of a file's.
func stem(path string) string {
	name, _, _ := strings.Cut(filepath.Base(path), ".")
	if name = strings.Trim(unsafeInName.ReplaceAllString(name, "-"), "-"); name == "" {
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
		f = folder{filepath.Join("gcsim-out", name), true}
	}
	if info, err := os.Stat(f.dir); err == nil && !info.IsDir() {
		return f, fmt.Errorf("%s is a file; --out takes a folder", f.dir)
	}
	if err := a.mayWrite(f.path(experiment.ResultsName), f.path("report.html")); err != nil || f.chosen {
		return f, err
	}
	return f, os.MkdirAll(f.dir, 0o777)
}

func (f folder) path(name string) string { return filepath.Join(f.dir, name) }

// save writes results.json and the report. It goes before printing, so that a closed pipe loses nothing.
func (f folder) save(ctx context.Context, s *study.Study, results *experiment.Results) error {
	if f.dir == "" {
		return nil
	}
	if err := results.Save(f.path(experiment.ResultsName)); err != nil {
		return err
	}
	return report.Write(ctx, f.dir, results, s.Report)
}

// mention says where a file went. Standard output has that only if it would not
// depend on --out, and would not spoil a format for programs.
func (a *app) mention(s *study.Study, f folder, name string) {
	w := a.terminal()
	if f.chosen && s.Format == "table" {
		w = a.stdout
	}
	if f.dir != "" {
		fmt.Fprintf(w, "\nWrote %s\n", f.path(name))
	}
}

func (a *app) print(format string, results *experiment.Results) error {
	a.clearProgress()
	switch format {
	case "json":
		return results.WriteJSON(a.stdout)
	case "csv":
		return report.CSV(a.stdout, results)
	case "benchstat":
		return report.Benchstat(a.stdout, results)
	}
	return report.Table(a.stdout, results)
}

// finish prints results that have been saved, and gives the command's error.
func (a *app) finish(s *study.Study, f folder, results *experiment.Results) error {
	if err := a.print(s.Format, results); err != nil {
		return err
	}
	a.mention(s, f, "report.html")
	return brokenCollectors(results.Runs)
}

func (a *app) printJSON(document any) error {
	e := json.NewEncoder(a.stdout)
	e.SetIndent("", "  ")
	e.SetEscapeHTML(false)
	return e.Encode(document)
}

// brokenCollectors returns the error of exit status 3, if some run failed.
func brokenCollectors(runs []experiment.Run) error {
	const shown = 5
	failed, lines := 0, ""
	for _, r := range runs {
		if r.Status != sim.Failed {
			continue
		}
		if failed++; failed <= shown {
			lines += "\n  " + texttable.Clean(r.Label()) + ": " + r.Detail
		}
	}
	if failed == 0 {
		return nil
	}
	return statusError{exitBadCollector, fmt.Errorf("a collector broke the rules in %d of %d runs:%s", failed, len(runs), lines)}
}
