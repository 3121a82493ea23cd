package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/gcsim-project/gcsim/calibrate"
	"github.com/gcsim-project/gcsim/gclog"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/internal/study"
	"github.com/gcsim-project/gcsim/logfit"
)

func (a *app) calibrateCommand() *cobra.Command {
	var flags fitFlags
	var workload string
	cmd := &cobra.Command{
		Use:   "calibrate CALIBRATION.yaml | LOG...",
		Short: "Fit a cost profile to the pauses and elapsed times of real runs",
		Long: `Fit a cost profile to the pauses and elapsed times of real runs, and say how well it
predicts each workload from the others. Costs that they cannot determine keep their
values from --costs. Give GC logs of one program, or a file that lists the runs:

  runs:
    - workload: app.txt                    # a trace or scenario, with set and seed
      collector: generational:nursery=8MiB
      heap: 64MiB
      pauses: app.csv                      # a row per pause; or a GC log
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
  gcsim calibrate gc.log --workload app.gct -o costs.yaml
  gcsim run server --costs myvm-costs.yaml`,
		Args: someArguments("a calibration file, or GC logs"),
		RunE: func(cmd *cobra.Command, args []string) error {
			s, err := a.loadStudy(cmd, study.Request{Workloads: slices.DeleteFunc([]string{workload}, func(name string) bool { return name == "" })})
			if err != nil {
				return err
			}
			plan, err := a.readPlan(cmd.Context(), s, args)
			if err != nil {
				return err
			}
			defer plan.Close()
			a.inputs = append(a.inputs, plan.Inputs...)
			if err := flags.settle(filepath.Join(outRoot, uniqueName(args[0], args[0])+"-calibrate", "costs.yaml")); err != nil {
				return err
			}
			if err := a.claim(flags.out, flags.plot); err != nil {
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
	flags.add(cmd, "profile")
	cmd.Flags().StringVar(&workload, "workload", "", "with GC logs, the `WORKLOAD` of their program (default: a scenario fitted to them)")
	study.AddNamedFlags(cmd.Flags(), "costs", "jobs")
	return cmd
}

// readPlan reads a calibration file, or makes a plan of GC logs. Without a workload, it fits a scenario to them.
func (a *app) readPlan(ctx context.Context, s *study.Study, args []string) (*calibrate.Plan, error) {
	isLog, err := gclog.RecognizeFile(args[0])
	switch {
	case err != nil:
		return nil, err
	case !isLog && len(args) > 1:
		return nil, fmt.Errorf("calibrate takes one argument, a calibration file, but was also given %q", args[1])
	case !isLog && s.Workloads != nil:
		return nil, errors.New("--workload goes with GC logs; a calibration file names its own")
	case !isLog:
		return calibrate.Read(ctx, args[0], a.collectors)
	}
	s.Collectors = nil // each log has its own
	sources, err := a.readSources(ctx, s, args)
	if err != nil {
		return nil, err
	}
	var logs []*gclog.Log
	for _, source := range sources {
		logs = append(logs, source.Log)
	}
	if s.Workloads != nil {
		return calibrate.NewPlan(s.Workloads[0], logs, 0, a.collectors)
	}
	fitted, w, err := fitWorkload(ctx, "a scenario fitted to the log", sources, logfit.Options{UsualObjects: true})
	if err != nil {
		return nil, err
	}
	return calibrate.NewPlan(w, logs, fitted.Length, a.collectors)
}

func (a *app) finishCalibration(flags fitFlags, result *calibrate.Result) error {
	plot := func() error { return result.Plot(flags.plot) }
	if err := cmp.Or(a.write(flags.out, result.Profile.Write), inFolders(flags.plot, plot)); err != nil {
		return err
	}
	if a.clearProgress(); flags.format == "json" {
		return a.printJSON(result.Document())
	}
	fmt.Fprintf(a.stdout, "%s\nWrote %s and %s\n", result, flags.out, flags.plot)
	return nil
}
