package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/experiment/gate"
	"github.com/gcsim-project/gcsim/internal/study"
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

The exit status is 1 if a run is over budget, missing from either side, or newly
fails. Without budgets in the study, a run is over if its longest pause, total
pause, MMU at 10 ms or throughput is more than 5% worse, or if it has a new hint
violation. The output folder gets junit.xml and summary.md beside the report.`,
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
	a.addFlags(cmd, study.All)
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
	results, err := a.runGrid(ctx, s, a.runner(s), experiment.Shard{}, flags.details)
	if err != nil {
		return err
	}
	broken := brokenCollectors(results.Runs)
	if flags.update {
		if broken != nil {
			return fmt.Errorf("the baseline was not written: %w", broken)
		}
		base = gate.NewBaseline(results)
	}
	verdict, err := gate.Compare(base, results, s.Budgets)
	if err != nil {
		return err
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
	if err := a.printVerdict(s, f, results, verdict, flags); err != nil {
		return err
	}
	if broken == nil && !flags.update && verdict.Failures() > 0 {
		return statusError{exitCheckFailed, errors.New("the check failed; if the change is meant, run it again with --update")}
	}
	return broken
}

func (a *app) printVerdict(s *study.Study, f folder, results *experiment.Results, verdict *gate.Verdict, flags checkFlags) error {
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
		if verdict.Failures() == 0 {
			return nil
		}
		fmt.Fprint(w, "A check against it will fail, on limits that no baseline changes:\n\n")
	}
	defer a.mention(s, f, "report.html")
	return verdict.WriteText(w)
}
