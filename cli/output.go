package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"

	"golang.org/x/term"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/internal/study"
	"github.com/gcsim-project/gcsim/internal/texttable"
	"github.com/gcsim-project/gcsim/logfit"
	"github.com/gcsim-project/gcsim/report"
	"github.com/gcsim-project/gcsim/sim"
)

// terminal returns standard error if a person is watching it, and otherwise a writer that discards.
func (a *app) terminal() io.Writer {
	if f := a.files.stderr; f != nil && term.IsTerminal(int(f.Fd())) {
		return f
	}
	return io.Discard
}

// runner returns a Runner within the study's limits, which shows its progress.
func (a *app) runner(s *study.Study) *experiment.Runner {
	return &experiment.Runner{Jobs: s.Jobs, Memory: s.Memory, Curves: !s.NoReport || s.Format == "json", Progress: a.progress("runs")}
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

// finishRuns is finish for a study that has workloads. It adds what bears on the user's own program.
func (a *app) finishRuns(ctx context.Context, s *study.Study, f folder, results *experiment.Results) error {
	if err := cmp.Or(a.saveAgainst(s, f, results), a.printAgainst(s, results)); err != nil {
		return err
	}
	if s.Format == "table" {
		if s.Against == nil {
			if err := a.printRanges(ctx, s, results.Runs); err != nil {
				return err
			}
		}
		a.printRealFlags(s, results.Runs)
	}
	if a.mention(s, f, "report.html"); s.Against != nil {
		a.mention(s, f, "plots/against."+plotFormats(s)[0])
	}
	return brokenCollectors(results.Runs)
}

// printRanges prints how far the runs of fitted scenarios rest on what their logs could not tell.
func (a *app) printRanges(ctx context.Context, s *study.Study, runs []experiment.Run) error {
	ranges, err := logfit.Ranges(ctx, a.runner(s), &s.Grid, runs)
	a.clearProgress()
	fmt.Fprint(a.stdout, logfit.RangesText(ranges))
	return err
}

// printNotes prints each note once.
func (a *app) printNotes(notes []string) {
	seen := map[string]bool{}
	for _, note := range notes {
		if !seen[note] {
			fmt.Fprintln(a.stdout, "Note:", texttable.Clean(note))
		}
		seen[note] = true
	}
}

func (a *app) printJSON(document any) error { return writeJSON(a.stdout, document) }

func writeJSON(w io.Writer, document any) error {
	e := json.NewEncoder(w)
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
