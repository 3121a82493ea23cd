package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/internal/atomicfile"
	"github.com/gcsim-project/gcsim/internal/safecsv"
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
under the four classic collectors.`,
		Example: `  gcsim run
  gcsim run gcbench -c copying,generational:nursery=4MiB:tenure=2 --heap 3x,64MiB
  gcsim run server --seeds 5 --heap 1.5x..6x -o out
  gcsim run app.yaml --ignore-hints none,all --format csv --no-report
  gcsim run app.trace.zst -c refcount --pauses pauses.csv`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				args = []string{demonstration}
			}
			s, err := a.loadStudy(cmd, study.Request{Workloads: args})
			if err != nil {
				return err
			}
			f, err := a.openFolder(s, uniqueName(args[0], s.Command()))
			if err != nil {
				return err
			}
			results, err := a.runGrid(cmd.Context(), s, a.runner(s), experiment.Shard{}, d)
			if err == nil {
				err = f.save(cmd.Context(), s, results)
			}
			if err != nil {
				return err
			}
			return a.finish(s, f, results)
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
		if filepath.Clean(d.objects) == filepath.Clean(d.pauses) {
			return nil, errors.New("--objects and --pauses name the same file")
		}
		if err := a.mayWrite(d.objects, d.pauses); err != nil {
			return nil, err
		}
		r.Store, r.Replay = nil, d.replay
	}
	return r.Run(ctx, &s.Grid, shard)
}

// details names the CSV files that describe one run in full.
type details struct{ objects, pauses string }

func (d *details) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&d.objects, "objects", "", "for one run, write a CSV `FILE` with a row for each object")
	cmd.Flags().StringVar(&d.pauses, "pauses", "", "for one run, write a CSV `FILE` with a row for each pause")
}

// replay is sim.Run, writing the files as it goes.
func (d details) replay(ctx context.Context, t *trace.Trace, config sim.Config) (result *sim.Result, err error) {
	err = writeCSV(d.pauses, func(pauses *safecsv.Writer) error {
		err := writeCSV(d.objects, func(objects *safecsv.Writer) (err error) {
			if objects != nil {
				objects.Row("object", "class", "bytes", "born", "died", "finalized", "freed")
				config.Objects = func(h sim.History) {
					objects.Row(whole(h.Object), h.Class, whole(h.Bytes), unlessZero(h.Born), unlessZero(h.Died), unlessZero(h.Finalized), unlessZero(h.Freed))
				}
			}
			result, err = sim.Run(ctx, t, config)
			return err
		})
		if err == nil && pauses != nil {
			pauses.Row("event", "start_ns", "duration_ns", "kind", "cause", "freed_bytes", "copied_bytes", "promoted_bytes", "inline_ns")
			for _, p := range result.Pauses {
				pauses.Row(whole(p.Event), whole(p.Start), whole(p.Duration), p.Kind, p.Cause, whole(p.Freed), whole(p.Copied), whole(p.Promoted), whole(p.Inline))
			}
		}
		return err
	})
	return result, err
}

// writeCSV writes a file whole or not at all. Without a path, it gives fill nil.
func writeCSV(path string, fill func(*safecsv.Writer) error) error {
	if path == "" {
		return fill(nil)
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		rows := safecsv.NewWriter(w)
		if err := fill(rows); err != nil {
			return err
		}
		return rows.Flush()
	})
}

func whole[T ~int64](n T) string { return strconv.FormatInt(int64(n), 10) }

// unlessZero leaves the cell empty for never, or none.
func unlessZero(number int64) string {
	if number == 0 {
		return ""
	}
	return whole(number)
}
