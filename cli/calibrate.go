package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gcsim-project/gcsim/calibrate"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/internal/study"
	"github.com/gcsim-project/gcsim/report"
)

type calibrateFlags struct{ profile, plot, format string }

func (a *app) calibrateCommand() *cobra.Command {
	var flags calibrateFlags
	cmd := &cobra.Command{
		Use:   "calibrate CALIBRATION.yaml",
		Short: "Fit a cost profile to the pauses and elapsed times of real runs",
		Long: `Fit a cost profile to the pauses and elapsed times of real runs, and say how well it
predicts each workload from the others. Costs that they cannot determine keep their
values from --costs. The file lists the measured runs:

  runs:
    - workload: app.txt                    # a trace or scenario, with set and seed
      collector: generational:nursery=8MiB
      heap: 64MiB
      pauses: app.csv                      # a row per pause, as run --pauses writes
      elapsed: 1.84s                       # the wall time; either will do, or pause_total
  within: 2                                # optional: each cost is within this factor of
                                           # --costs, once that is scaled to the machine

The CSV needs a column such as duration_ns or duration_ms, and may have kind. For
other logs, these keys go in a run or, for all runs, at the top:

  duration: pause_ms                       # the column; unit: ms if its name has none
  where: {config: A}                       # read only these rows
  skip: {kind: warmup}                     # but not these
  join: {kind: [young_skipped]}            # these are part of the next row's pause
  final: {kind: final}                     # a complete collection after the trace's end
  overhead: {full: 1ms}                    # spent on what the trace does not have`,
		Example: `  gcsim calibrate myvm.yaml -o myvm-costs.yaml
  gcsim run server --costs myvm-costs.yaml`,
		Args: oneArgument("a calibration file"),
		RunE: func(cmd *cobra.Command, args []string) error {
			s, err := a.loadStudy(cmd, study.Request{})
			if err != nil {
				return err
			}
			plan, err := calibrate.Read(cmd.Context(), args[0], a.collectors)
			if err != nil {
				return err
			}
			defer plan.Close()
			a.inputs = append(a.inputs, plan.Inputs...)
			if err := flags.settle(args[0]); err != nil {
				return err
			}
			if err := a.claim(flags.profile, flags.plot); err != nil {
				return err
			}
			result, err := calibrate.Calibrate(cmd.Context(), plan, calibrate.Options{Base: s.Costs, Jobs: s.Jobs, Progress: a.progress("runs")})
			if errors.Is(err, heap.ErrFault) {
				return statusError{exitBadCollector, err}
			} else if err != nil {
				return err
			}
			return a.finishCalibration(flags, result)
		},
	}
	cmd.Flags().StringVarP(&flags.profile, "out", "o", "", "the `FILE` for the profile (default: under gcsim-out/)")
	cmd.Flags().StringVar(&flags.plot, "plot", "", "the `FILE` for predicted against measured: .svg, .png or .pdf (default: beside the profile)")
	cmd.Flags().StringVar(&flags.format, "format", "table", "what goes to standard output: `table|json`")
	shared := pflag.NewFlagSet("", pflag.ContinueOnError)
	study.AddFlags(shared, study.Replays|study.Machine)
	cmd.Flags().AddFlag(shared.Lookup("costs"))
	cmd.Flags().AddFlag(shared.Lookup("jobs"))
	return cmd
}

// settle fills in the defaults, and refuses before any run what would fail after.
func (f *calibrateFlags) settle(plan string) error {
	formats := []string{"table", "json"}
	if f.format = strings.ToLower(f.format); !slices.Contains(formats, f.format) {
		return fmt.Errorf("--format: %w", input.Unknown("format", f.format, formats))
	}
	beside := filepath.Join(outRoot, uniqueName(plan, plan)+"-calibrate", "costs.yaml")
	if f.profile = cmp.Or(f.profile, beside); f.profile != toStdout {
		beside = f.profile
	}
	f.plot = cmp.Or(f.plot, strings.TrimSuffix(beside, filepath.Ext(beside))+"-fit.svg")
	if format := strings.ToLower(strings.TrimPrefix(filepath.Ext(f.plot), ".")); !slices.Contains(report.Formats(), format) {
		return fmt.Errorf("--plot: %w", input.Unknown("plot format", format, report.Formats()))
	}
	return nil
}

func (a *app) finishCalibration(flags calibrateFlags, result *calibrate.Result) error {
	if err := os.MkdirAll(filepath.Dir(flags.plot), 0o777); err != nil {
		return err
	}
	if err := cmp.Or(a.write(flags.profile, result.Profile.Write), result.Plot(flags.plot)); err != nil {
		return err
	}
	if a.clearProgress(); flags.format == "json" {
		return a.printJSON(result.Document())
	}
	fmt.Fprintf(a.stdout, "%s\nWrote %s and %s\n", result, flags.profile, flags.plot)
	return nil
}
