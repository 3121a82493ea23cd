// Package slurm runs the shards of a grid as a Slurm job array, and merges them.
//
// The output folder must be on a file system that the nodes share: a shard
// counts as done when its file is there, whatever Slurm says of its job.
package slurm

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/internal/atomicfile"
	"github.com/gcsim-project/gcsim/internal/lazy"
	"github.com/gcsim-project/gcsim/sim"
)

// An Array is a grid to be run by Slurm.
type Array struct {
	Grid   *experiment.Grid
	Shards int
	Dir    string // the output folder
	// "Program Flag=I/N Args..." runs one shard from the current folder, and
	// saves it at its Part's Path.
	Program, Flag string
	Args          []string
	// Sbatch holds further arguments for sbatch.
	Sbatch []string
	// Log is told what is submitted, and Progress how many shards have ended.
	Log      io.Writer
	Progress func(done, total int)

	name, logs string
	cluster    string         // empty for the local one
	logOf      map[int]string // by shard
	part       *experiment.Part
}

// Run submits the shards that are missing or have a failed run, waits for them,
// and returns the whole grid's results. If an earlier call's jobs are still in
// the queue, it first waits for those. Cancelling ctx cancels the jobs.
func (a *Array) Run(ctx context.Context) (*experiment.Results, error) {
	dir, err := filepath.Abs(a.Dir)
	if err != nil {
		return nil, err
	}
	if a.part, err = a.Grid.Part(experiment.Shard{Count: a.Shards}); err != nil {
		return nil, err
	}
	a.name, a.logs = fmt.Sprintf("gcsim-%.6x", sha256.Sum256([]byte(dir+a.part.Family()))), filepath.Join(dir, "slurm")
	cluster, _ := os.ReadFile(a.clusterFile()) // there is none before the first job
	a.cluster = string(cluster)
	defer func() {
		if ctx.Err() != nil {
			_, _ = call(context.WithoutCancel(ctx), "scancel", append(onCluster(a.cluster), "--name="+a.name)...)
		}
	}()
	if err := a.wait(ctx, 0); err != nil {
		return nil, err
	}
	if _, absent, failed := a.collect(); len(absent)+len(failed) > 0 {
		if err := a.submit(ctx, slices.Sorted(slices.Values(slices.Concat(absent, failed)))); err != nil {
			return nil, err
		}
		if err := a.wait(ctx, queuePatience); err != nil {
			return nil, err
		}
	}
	files, absent, _ := a.collect()
	if len(absent) > 0 {
		return nil, a.unfinished(absent)
	}
	return experiment.Merge(files)
}

// collect reads the shards that are there.
func (a *Array) collect() (files []experiment.File, absent, failed []int) {
	part := *a.part
	for part.Index = range a.Shards {
		r, err := experiment.ReadResults(part.Path(a.Dir))
		if err != nil {
			absent = append(absent, part.Index)
			continue
		}
		files = append(files, experiment.File{Path: part.Path(a.Dir), Results: r})
		if slices.ContainsFunc(r.Runs, func(run experiment.Run) bool { return run.Status == sim.Failed }) {
			failed = append(failed, part.Index)
		}
	}
	return files, absent, failed
}

// remember notes the cluster that has the jobs, as squeue and scancel look only
// at the local one unless they are told. The note outlives this process.
func (a *Array) remember(cluster string) error {
	a.cluster = cluster
	return atomicfile.Write(a.clusterFile(), func(w io.Writer) error {
		_, err := io.WriteString(w, cluster)
		return err
	})
}

func (a *Array) clusterFile() string { return filepath.Join(a.logs, a.name+".cluster") }

func onCluster(name string) []string {
	if name == "" {
		return nil
	}
	return []string{"--clusters=" + name}
}

// With --clusters, squeue prints headings among the jobs.
var jobLine = lazy.Regexp(`(?m)^\s*\d`)

const (
	// A controller is shared, so a long wait asks it seldom.
	firstPoll, slowestPoll = 250 * time.Millisecond, 30 * time.Second
	// queuePatience is how many queries in a row may fail: controllers get restarted.
	queuePatience = 10
)

// wait returns when the queue has none of the array's jobs.
func (a *Array) wait(ctx context.Context, patience int) error {
	failures := 0
	for delay := firstPoll; ; delay = min(delay*5/4, slowestPoll) {
		queue, err := call(ctx, "squeue", append(onCluster(a.cluster), "--noheader", "--array", "--all", "--format=%i", "--name="+a.name)...)
		left := len(jobLine().FindAllString(queue, -1))
		switch {
		case err == nil && left == 0:
			return nil
		case err == nil:
			failures = 0
			a.Progress(max(a.Shards-left, 0), a.Shards)
		case failures == patience:
			return err
		default:
			failures++
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(delay):
		}
	}
}

// unfinished names the shards that left no results, with the end of the first one's log.
func (a *Array) unfinished(shards []int) error {
	path := a.logOf[shards[0]]
	log, _ := os.ReadFile(path) // a job that never started has none
	lines := strings.Split(strings.TrimSpace(string(log)), "\n")
	return fmt.Errorf("of %d shards, these did not finish: %s. The same command runs only them again.\nThe log %s ends:\n  %s",
		a.Shards, ranges(shards), path, strings.Join(lines[max(len(lines)-5, 0):], "\n  "))
}

func call(ctx context.Context, program string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, program, args...)
	if program != "sbatch" {
		// A user's filters, such as SQUEUE_PARTITION, would hide the jobs.
		cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, strings.ToUpper(program)+"_") })
	}
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", fmt.Errorf("%s failed (%w): %s", program, err, bytes.TrimSpace(exit.Stderr))
	} else if err != nil {
		return "", fmt.Errorf("--slurm needs Slurm's commands: %w", err)
	}
	return string(bytes.TrimSpace(out)), nil
}
