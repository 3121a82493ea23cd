package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/internal/study"
	"github.com/gcsim-project/gcsim/validate"
)

type validateFlags struct {
	collectors []string
	margins    string
	check      bool
}

func (a *app) validateCommand() *cobra.Command {
	var flags validateFlags
	cmd := &cobra.Command{
		Use:   "validate [WORKLOAD...]",
		Short: "Replay measured runs, and say how far gcsim is from real collectors",
		Long: `Replay the runs that were measured under real collectors, in C, on the JVM and in Go,
and print for each runtime how often gcsim orders two collectors rightly, what its
pick of the fastest costs, and how far its times are off. Write each run's figures
to runs.csv, and draw predicted against real in plots/.

The workloads are the stock scenarios twins/NAME. Each is replayed under prices that
were fitted without it, unless --costs names one profile for all. All the runs take
some minutes; name workloads or collectors for a sample.

With --check the exit status is 1 unless, for each runtime, 85% of the pairs are in
order, regret is at most 1.10, and elapsed times and pauses (but Go's) are off by at
most 1.4 times; and the collections of parallel, g1, shenandoah, zgc and go are off
by at most 15%.`,
		Example: `  gcsim validate
  gcsim validate twins/buffers twins/queue -c serial,parallel,g1 --check
  gcsim validate --costs mine.yaml --format csv --no-report`,
		RunE: func(cmd *cobra.Command, args []string) error {
			s, err := a.loadStudy(cmd, study.Request{})
			if err != nil {
				return err
			}
			if s.Format == "benchstat" {
				return errors.New("--format: validate prints a table, json or csv")
			}
			var workloads []string
			for _, list := range args {
				workloads = append(workloads, strings.Split(list, ",")...)
			}
			rows, err := validate.Select(workloads, flags.collectors)
			if err != nil {
				return err
			}
			f, err := a.openFolder(s, uniqueName("validate", fmt.Sprint(workloads, flags.collectors, s.Command())))
			if err != nil {
				return err
			}
			if err := a.claim(f.file("runs.csv"), flags.margins); err != nil {
				return err
			}
			result, err := validate.Replay(cmd.Context(), a.runner(s), a.collectors, rows, s.Costs)
			if err != nil {
				return err
			}
			return a.finishValidation(s, f, flags, result)
		},
	}
	cmd.Flags().StringSliceVarP(&flags.collectors, "collector", "c", nil, "only this `LIST` of collectors, by their real names (semi, g1) or gcsim's (copying)")
	cmd.Flags().BoolVar(&flags.check, "check", false, "fail if a score is worse than its limit")
	cmd.Flags().StringVar(&flags.margins, "margins", "", "write to `FILE` the errors within which a lead is a tie, as report/margins.json has them")
	shared := pflag.NewFlagSet("", pflag.ContinueOnError)
	study.AddFlags(shared, study.Replays)
	cmd.Flags().AddFlag(shared.Lookup("costs"))
	a.addFlags(cmd, study.Machine|study.Printing|study.Folder)
	cmd.Flags().Lookup("format").Usage = "what goes to standard output: `table|json|csv` (default table)"
	cmd.ValidArgsFunction = completeMeasured
	return cmd
}

// completeMeasured reads the measurements only when it is called, as every command would wait for that.
func completeMeasured(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	var measured []string
	for _, row := range validate.Rows() {
		measured = append(measured, row.Workload)
	}
	return completeStock(slices.Compact(measured))(cmd, args, typed)
}

func (a *app) finishValidation(s *study.Study, f folder, flags validateFlags, result *validate.Result) (err error) {
	if f.dir != "" {
		if err := cmp.Or(a.write(f.file("runs.csv"), result.WriteCSV), result.Plot(f.path("plots"), s.Report)); err != nil {
			return err
		}
	}
	a.clearProgress()
	switch s.Format {
	case "json":
		err = a.printJSON(result)
	case "csv":
		err = result.WriteCSV(a.stdout)
	default:
		fmt.Fprint(a.stdout, result)
	}
	a.mention(s, f, "")
	var runs []experiment.Run
	for _, c := range result.Cases {
		runs = append(runs, experiment.Run{
			Subject: experiment.Subject{Workload: c.Real.Workload}, Collector: c.Real.StandIn, Heap: c.Real.Heap.String(), Status: c.Predicted.Status, Detail: c.Predicted.Detail,
		})
	}
	if err = cmp.Or(err, brokenCollectors(runs)); err != nil {
		return err
	}
	if flags.margins != "" {
		margins, err := result.Margins()
		if err == nil {
			err = a.write(flags.margins, margins.Write)
		}
		if err != nil {
			return err
		}
	}
	if misses := result.Misses(); flags.check && misses != nil {
		return statusError{exitCheckFailed, errors.New("gcsim is further from the real collectors than it is held to:\n  " + strings.Join(misses, "\n  "))}
	}
	return nil
}
