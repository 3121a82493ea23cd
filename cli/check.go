package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/experiment/gate"
	"github.com/gcsim-project/gcsim/internal/study"
	"github.com/gcsim-project/gcsim/internal/texttable"
	"github.com/gcsim-project/gcsim/studies"
)

type checkFlags struct {
	details
	baseline, junit, markdown string
	update                    bool
}

func (a *app) checkCommand() *cobra.Command {
	var flags checkFlags
	cmd := &cobra.Command{
		Use:   "check STUDY.yaml --baseline FILE",
		Short: "Compare a study with a pinned baseline, as a CI gate",
		Long: `Run a study, and compare each run with a pinned baseline.

Each run gets the heap, in bytes, that it had in the baseline. While a workload is
the same, runs are compared exactly. Once it is edited, means over nearby heaps
and seeds are compared, and noise is allowed for.

The exit status is 1 if a run is over budget, missing from either side, or newly
fails, or if a budget judges no run. Without budgets in the study, a run is over
if its longest pause, total pause, MMU at 10 ms or throughput is more than 5%
worse, or if it has a new hint violation. The output folder gets junit.xml and
summary.md beside the report.`,
		Example: `  gcsim check study.yaml --baseline baseline.json --update
  gcsim check study.yaml --baseline baseline.json
  gcsim check study.yaml --baseline baseline.json --no-report --junit gc.xml --markdown gc.md`,
		Args:              oneArgument("a study file"),
		ValidArgsFunction: completeStock(studies.Names()),
		RunE: func(cmd *cobra.Command, args []string) error {
			if flags.baseline == "" {
				return errors.New("check needs --baseline FILE; with --update, it writes the first one")
			}
			s, err := a.loadStudy(cmd, study.Request{File: args[0]})
			if err != nil {
				return err
			}
			return a.check(cmd.Context(), s, stem(args[0])+"-check", flags)
		},
	}
	cmd.Flags().StringVar(&flags.baseline, "baseline", "", "the pinned baseline `FILE`")
	cmd.Flags().BoolVar(&flags.update, "update", false, "write the baseline from this run")
	cmd.Flags().StringVar(&flags.junit, "junit", "", "write JUnit XML to `FILE` (default: junit.xml in the output folder)")
	cmd.Flags().StringVar(&flags.markdown, "markdown", "", "write a Markdown summary to `FILE` (default: summary.md in the output folder)")
	a.addFlags(cmd, study.All&^study.Against)
	flags.addFlags(cmd)
	return cmd
}

func (a *app) check(ctx context.Context, s *study.Study, name string, flags checkFlags) (err error) {
	var base *gate.Baseline
	if flags.update {
		err = cmp.Or(a.claim(flags.baseline), gate.CheckOverwrite(flags.baseline))
	} else {
		base, err = gate.ReadBaseline(flags.baseline)
		a.inputs = append(a.inputs, flags.baseline)
	}
	if err != nil {
		return err
	}
	f, err := a.openFolder(s, name)
	if f.dir != "" {
		flags.junit, flags.markdown = cmp.Or(flags.junit, f.path("junit.xml")), cmp.Or(flags.markdown, f.path("summary.md"))
	}
	if err := cmp.Or(err, a.claim(flags.junit, flags.markdown)); err != nil {
		return err
	}
	runner := a.runner(s)
	results, err := a.runGrid(ctx, s, runner, experiment.Shard{}, flags.details)
	if err != nil {
		return err
	}
	g, asked := a.newGate(s), results.Runs[0].HeapBytes
	if flags.update {
		if base, err = pin(ctx, g, results); err != nil {
			return s.Blame(err)
		}
	}
	verdict, err := g.Check(ctx, base, results)
	if err != nil {
		return s.Blame(err)
	}
	broken := brokenCollectors(slices.Concat(results.Runs, g.Broken))
	if pinned := results.Runs[0].HeapBytes; pinned != asked && flags.details != (details{}) {
		// This runner writes the files, which must describe the run that was judged.
		grid := s.Grid
		grid.Heaps, runner.Progress = []experiment.Heap{{Bytes: pinned}}, nil
		if _, err := runner.Run(ctx, &grid, experiment.Shard{}); err != nil {
			return err
		}
	}
	if err := f.save(ctx, s, results); err != nil {
		return err
	}
	if err := cmp.Or(a.write(flags.junit, verdict.WriteJUnit), a.write(flags.markdown, verdict.WriteMarkdown)); err != nil {
		return err
	}
	if flags.update {
		if err := a.write(flags.baseline, base.Write); err != nil {
			return err
		}
	}
	if err := a.printVerdict(s, f, results, base, verdict, flags); err != nil {
		return err
	}
	if broken == nil && !flags.update && !verdict.Passed() {
		return statusError{exitCheckFailed, errors.New("the check failed; if the change is meant, run it again with --update, and raise any max or min that it breaks")}
	}
	return broken
}

func (a *app) newGate(s *study.Study) *gate.Gate {
	runner := a.runner(s)
	runner.Progress = nil
	var report func(done, total int)
	return &gate.Gate{Runner: runner, Grid: &s.Grid, Budgets: s.Budgets, Progress: func(done, total int) {
		if done == 1 { // each round has a total of its own
			report = a.progress("runs in nearby heaps")
		}
		report(done, total)
	}}
}

// pin makes a baseline, unless a collector breaks the rules.
func pin(ctx context.Context, g *gate.Gate, results *experiment.Results) (base *gate.Baseline, err error) {
	broken := brokenCollectors(results.Runs)
	if broken == nil {
		base, err = g.Pin(ctx, results)
		broken = brokenCollectors(slices.Concat(results.Runs, g.Broken))
	}
	if broken != nil {
		return nil, fmt.Errorf("the baseline was not written: %w", broken)
	}
	return base, err
}

func (a *app) printVerdict(s *study.Study, f folder, results *experiment.Results, base *gate.Baseline, verdict *gate.Verdict, flags checkFlags) error {
	a.clearProgress()
	w := a.stdout
	if s.Format != "table" {
		w = a.stderr
		if err := a.print(s.Format, results); err != nil {
			return err
		}
	}
	if flags.update {
		fmt.Fprintf(w, "Pinned %s in %s.\n", english.Plural(len(results.Runs), "run", ""), flags.baseline)
		for _, warning := range base.Warnings() {
			fmt.Fprintln(w, texttable.Clean(warning))
		}
		if verdict.Passed() {
			return nil
		}
		fmt.Fprint(w, "A check against it will fail, on budgets that no baseline changes:\n\n")
	}
	defer a.mention(s, f, "report.html")
	return verdict.WriteText(w)
}
