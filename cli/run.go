package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/internal/study"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace"
)

// demonstration is what gcsim run replays when it is given no workload.
const demonstration = "server"

func (a *app) runCommand() *cobra.Command {
	var d details
	cmd := &cobra.Command{
		Use:   "run [WORKLOAD...]",
		Short: "Replay workloads against collectors, and compare them",
		Long: `Replay workloads against collectors, print a table, and write results.json,
report.html and plots/.

A WORKLOAD is a stock scenario's name, a scenario file (.yaml), a trace in any
supported format, or - for a trace on standard input. The default is ` + demonstration + `,
under the four classic collectors. A workload from a JVM or from Go runs under that
runtime's collectors, and the winner is printed as its flags.`,
		Example: `  gcsim run
  gcsim run gcbench -c copying,generational:nursery=4MiB:tenure=2 --heap 3x,64MiB
  gcsim run server --seeds 5 --heap 1.5x..6x -o out
  gcsim run app.yaml --ignore-hints none,all --format csv --no-report
  gcsim run app.trace.zst -c refcount --pauses pauses.csv
  gcsim run app.yaml --against gc.log`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				args = []string{demonstration}
			}
			s, err := a.loadStudy(cmd, study.Request{Workloads: args, ByRuntime: true})
			if err != nil {
				return err
			}
			f, err := a.openFolder(s, uniqueName(args[0], s.Command()))
			if err != nil {
				return err
			}
			results, err := a.runGrid(cmd.Context(), s, a.runner(s), experiment.Shard{}, d)
			if err != nil {
				return err
			}
			if err := f.save(cmd.Context(), s, results); err != nil {
				// Unlike a sweep's, these runs are kept nowhere else.
				return cmp.Or(err, a.print(s.Format, results))
			}
			return a.finishRuns(cmd.Context(), s, f, results)
		},
	}
	a.addFlags(cmd, study.All)
	d.addFlags(cmd)
	return cmd
}

// runGrid makes the study's runs, with any CSV files of details.
func (a *app) runGrid(ctx context.Context, s *study.Study, r *experiment.Runner, shard experiment.Shard, d details) (*experiment.Results, error) {
	if d != (details{}) {
		if runs := s.Runs(); runs != 1 {
			return nil, fmt.Errorf("--objects and --pauses are for one run, and this is %.0f: name one collector with -c, and one workload, heap and seed", runs)
		}
		if err := a.claim(d.objects, d.pauses); err != nil {
			return nil, err
		}
		r.Store = nil
		r.Replay = func(ctx context.Context, t *trace.Trace, config sim.Config) (*sim.Result, error) {
			return a.replay(ctx, t, config, d)
		}
	}
	results, err := r.Run(ctx, &s.Grid, shard)
	return results, s.Blame(err)
}
