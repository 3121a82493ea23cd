package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"

	"github.com/rogpeppe/go-internal/lockedfile"
	"github.com/spf13/cobra"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/experiment/slurm"
	"github.com/gcsim-project/gcsim/internal/study"
	"github.com/gcsim-project/gcsim/report"
	"github.com/gcsim-project/gcsim/studies"
)

// storeDir is where, within its folder, a sweep keeps each finished run.
const storeDir = "runs"

type sweepFlags struct {
	details
	shard  string
	slurm  bool
	shards int
	sbatch []string
	// task is the shard of a Slurm job, which saves it and does nothing else.
	task string
}

func (a *app) sweepCommand() *cobra.Command {
	var flags sweepFlags
	cmd := &cobra.Command{
		Use:   "sweep STUDY.yaml",
		Short: "Run the grid of a study file, resumably, here or on a cluster",
		Long: `Run the grid of a study file, or of a stock study. Flags override the file.

Each finished run is kept in the output folder, under all that determines it. So
the same command resumes a sweep that was stopped, and after an edit runs only
what changed.`,
		Example: `  gcsim sweep classic
  gcsim sweep study.yaml -o out --seeds 10
  gcsim sweep study.yaml --shard 0/4 -o out0     # then: gcsim report out0 out1 ... -o out
  gcsim sweep study.yaml --slurm --shards 32 --sbatch=--time=2:00:00 -o out`,
		Args:              oneArgument("a study file, or the name of a stock study"),
		ValidArgsFunction: completeStock(studies.Names()),
		RunE: func(cmd *cobra.Command, args []string) error {
			s, err := a.loadStudy(cmd, study.Request{File: args[0]})
			if err != nil {
				return err
			}
			if !flags.slurm && (cmd.Flags().Changed("shards") || flags.sbatch != nil) {
				return errors.New("--shards and --sbatch go with --slurm; to run one shard here, write --shard I/N")
			}
			f, err := a.openFolder(s, stem(args[0]))
			if err != nil {
				return err
			}
			return a.sweep(cmd.Context(), s, f, flags)
		},
	}
	a.addFlags(cmd, study.All)
	flags.addFlags(cmd)
	cmd.Flags().StringVar(&flags.shard, "shard", "", "run only shard `I/N`, with I from 0; gcsim report merges them")
	cmd.Flags().BoolVar(&flags.slurm, "slurm", false, "run the shards as a Slurm job array, wait, and merge them")
	cmd.Flags().IntVar(&flags.shards, "shards", 8, "with --slurm, split the grid into `N` shards")
	cmd.Flags().StringArrayVar(&flags.sbatch, "sbatch", nil, "with --slurm, pass `OPTION` to sbatch; may be repeated")
	cmd.Flags().StringVar(&flags.task, "slurm-task", "", "")
	_ = cmd.Flags().MarkHidden("slurm-task")
	return cmd
}

func (a *app) sweep(ctx context.Context, s *study.Study, f folder, flags sweepFlags) (err error) {
	var results *experiment.Results
	if flags.slurm && flags.task == "" {
		results, err = a.sweepOnSlurm(ctx, s, f, flags)
	} else {
		results, err = a.sweepHere(ctx, s, f, flags)
	}
	if err != nil {
		return err
	}
	if results.Part != nil {
		return a.finishShard(s, f, results, flags.task != "")
	}
	if f.dir != "" {
		// Of two sweeps into one folder, the results and the report must be of the same.
		unlock, err := lockedfile.MutexAt(f.path(storeDir + "/lock")).Lock()
		if err != nil {
			return err
		}
		err = f.save(ctx, s, results)
		if unlock(); err != nil {
			return err
		}
	}
	return a.finishRuns(ctx, s, f, results)
}

func (a *app) sweepHere(ctx context.Context, s *study.Study, f folder, flags sweepFlags) (_ *experiment.Results, err error) {
	var shard experiment.Shard
	if text := cmp.Or(flags.task, flags.shard); text != "" {
		if shard, err = experiment.ParseShard(text); err != nil {
			return nil, err
		}
	}
	r := a.runner(s)
	if flags.task != "" && r.Jobs == 0 {
		// Slurm need not confine a job to the cores that it was given.
		r.Jobs, _ = strconv.Atoi(os.Getenv("SLURM_CPUS_ON_NODE"))
	}
	if f.dir != "" {
		if r.Store, err = experiment.OpenStore(f.path(storeDir)); err != nil {
			return nil, err
		}
	}
	results, err := a.runGrid(ctx, s, r, shard, flags.details)
	if replayed, reused := r.Counts(); err == nil && reused > 0 {
		a.clearProgress()
		fmt.Fprintf(a.terminal(), "Replayed %d runs, and reused %d from %s.\n", replayed, reused, f.path(storeDir))
	}
	return results, err
}

// finishShard draws no report: that is for the merged whole.
func (a *app) finishShard(s *study.Study, f folder, results *experiment.Results, slurmTask bool) error {
	if f.dir != "" {
		if err := results.Save(results.Part.Path(f.dir)); err != nil {
			return err
		}
	}
	if f.dir != "" && !slurmTask {
		if err := results.Save(f.path(experiment.ResultsName)); err != nil {
			return err
		}
		if err := report.RecordInputs(f.dir, s.Report.Inputs); err != nil {
			return err
		}
	}
	if !slurmTask {
		if err := a.print(s.Format, results); err != nil {
			return err
		}
		a.mention(s, f, experiment.ResultsName)
	}
	return brokenCollectors(results.Runs)
}

func (a *app) sweepOnSlurm(ctx context.Context, s *study.Study, f folder, flags sweepFlags) (*experiment.Results, error) {
	switch {
	case flags.shard != "" || flags.details != details{}:
		return nil, errors.New("--slurm does not go with --shard, --objects or --pauses")
	case f.dir == "":
		return nil, errors.New("--slurm needs a folder for the shards, so it does not go with --no-report")
	case flags.shards < 1 || flags.shards > experiment.MaxShards:
		return nil, fmt.Errorf("--shards is from 1 to %d", experiment.MaxShards)
	case slices.ContainsFunc(s.Workloads, func(w *experiment.Workload) bool { return !w.Rereadable() }):
		return nil, errors.New("--slurm cannot hand a pipe to its jobs: save the trace in a file")
	}
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(f.path(storeDir), 0o777); err != nil {
		return nil, err
	}
	array := &slurm.Array{
		Grid: &s.Grid, Shards: min(flags.shards, int(s.Runs())), Dir: f.dir, Sbatch: flags.sbatch,
		Program: program, Flag: "--slurm-task", Args: a.args, Log: a.stderr, Progress: a.progress("shards"),
	}
	return array.Run(ctx)
}
