package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/internal/safecsv"
	"github.com/gcsim-project/gcsim/internal/study"
	"github.com/gcsim-project/gcsim/internal/texttable"
	"github.com/gcsim-project/gcsim/logfit"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

func (a *app) minheapCommand() *cobra.Command {
	var precision string
	cmd := &cobra.Command{
		Use:   "minheap WORKLOAD...",
		Short: "Find the smallest heap in which each collector finishes",
		Long: `Find the smallest heap in which gcsim run gives each collector the status ok, and
say what ends the runs below it: memory, or thrashing.

A collector may finish in one heap and fail in a larger one. So the answer is
tried against smaller and larger heaps, and the result says whether it held.`,
		Example: `  gcsim minheap gcbench
  gcsim minheap fragmentation -c marksweep,markcompact,immix --precision 0.1% --format csv`,
		Args: someArguments("a workload"),
		RunE: func(cmd *cobra.Command, args []string) error {
			share, err := experiment.ParseShare(precision)
			if err != nil || share >= 1 {
				return fmt.Errorf("--precision: %q is not a share below 100%% (write 0.5%%, or 0 for the exact byte)", precision)
			}
			s, err := a.loadStudy(cmd, study.Request{Workloads: args, ByRuntime: true})
			if err != nil {
				return err
			}
			if s.Format == "benchstat" {
				return errors.New("--format: minheap prints a table, json or csv")
			}
			r := a.runner(s)
			r.Progress = a.progress("searches")
			found, err := r.MinHeaps(cmd.Context(), &s.Grid, share)
			if err != nil {
				return err
			}
			if err := a.printMinimums(cmd.Context(), s, found); err != nil {
				return err
			}
			var ends []experiment.Run
			for _, m := range found {
				ends = append(ends, experiment.Run{Subject: m.Subject, Collector: m.Collector, Heap: "search", Ignored: m.Ignored, Status: m.Status, Detail: m.Detail})
			}
			return brokenCollectors(ends)
		},
	}
	a.addFlags(cmd, study.OneTrace|study.ManyTraces|study.Replays|study.Machine|study.Printing)
	cmd.Flags().StringVar(&precision, "precision", fmt.Sprint(100*experiment.DefaultPrecision, "%"), "how near to the smallest heap to come, as a `SHARE`")
	return cmd
}

func (a *app) printMinimums(ctx context.Context, s *study.Study, found []experiment.Minimum) error {
	a.clearProgress()
	switch s.Format {
	case "json":
		type minimum struct {
			experiment.Minimum
			RealFlags string `json:"real_flags,omitempty"`
		}
		var all []minimum
		for _, m := range found {
			all = append(all, minimum{m, minimumFlags(s, m)})
		}
		return a.printJSON(struct {
			Format   string    `json:"format"`
			Minimums []minimum `json:"minimums"`
		}{"gcsim-minheap/1", all})
	case "csv":
		w := safecsv.NewWriter(a.stdout)
		w.Row("workload", "seed", "trace", "collector", "ignored_hints", "status", "live_bytes_max", "heap_bytes", "safe_heap_bytes", "detail", "limited_by", "below_heap_bytes")
		for _, m := range found {
			w.Row(m.Workload, whole(m.Seed), m.Label(), m.Collector, strings.Join(m.Ignored, "+"), string(m.Status),
				whole(m.LiveBytes), unlessZero(int64(m.Heap)), unlessZero(int64(m.Safe)), m.Detail, string(m.LimitedBy), unlessZero(int64(m.Below)))
		}
		return w.Flush()
	}
	var table *texttable.Table
	var notes []string
	first := 0 // of the trace whose table is under way
	for i, m := range found {
		if table == nil {
			fmt.Fprintf(a.stdout, "%s: %s live at most\n", texttable.Clean(m.Label()), m.LiveBytes)
			table = texttable.New("collector", ">smallest heap", ">bytes", ">of live", "limited by", "")
		}
		name := m.Collector
		if len(m.Ignored) > 0 {
			name += " ignoring " + strings.Join(m.Ignored, "+")
		}
		if multiple := float64(m.Heap) / float64(max(m.LiveBytes, 1)); m.Status == sim.OK {
			table.Add(name, m.Heap.String(), whole(m.Heap), strconv.FormatFloat(multiple, 'f', 2, 64)+"x", string(m.LimitedBy), m.Detail)
		} else {
			table.Add(name, "-", "-", "-", "-", m.Detail)
		}
		notes = append(notes, m.Notes...)
		if i+1 == len(found) || found[i+1].Label() != m.Label() {
			fmt.Fprintln(a.stdout, table)
			a.printNotes(notes)
			if err := a.printLeast(ctx, s, found[first:i+1]); err != nil {
				return err
			}
			table, notes, first = nil, nil, i+1
		}
	}
	return nil
}

// minimumFlags gives the heap from which every size that was tried finished, as real flags.
func minimumFlags(s *study.Study, m experiment.Minimum) string {
	if m.Status != sim.OK {
		return ""
	}
	return realFlags(s, m.Collector, max(m.Heap, m.Safe))
}

// printLeast prints the least of one trace's heaps as real flags. For a fitted scenario it adds a range, in proportion to the live bytes.
func (a *app) printLeast(ctx context.Context, s *study.Study, found []experiment.Minimum) error {
	found = slices.DeleteFunc(slices.Clone(found), func(m experiment.Minimum) bool { return minimumFlags(s, m) == "" })
	if len(found) == 0 {
		return nil
	}
	best := slices.MinFunc(found, func(a, b experiment.Minimum) int { return cmp.Compare(max(a.Heap, a.Safe), max(b.Heap, b.Safe)) })
	fmt.Fprintf(a.stdout, "The smallest, as real flags:\n\n  %s\n\n", minimumFlags(s, best))
	recipes := s.Recipes()
	var ends []object.Bytes
	for _, end := range logfit.Ends(recipes[slices.IndexFunc(recipes, func(r experiment.Recipe) bool { return r.Subject().Label() == best.Label() })]) {
		t, release, err := end.Build(ctx)
		if err != nil {
			return err
		}
		ends = append(ends, object.Bytes(float64(max(best.Heap, best.Safe))*float64(t.LiveBytesMax)/float64(max(best.LiveBytes, 1))))
		release()
	}
	if a.clearProgress(); ends != nil {
		fmt.Fprintln(a.stdout, texttable.Wrap(fmt.Sprintf("The scenario's log leaves its live size open, so that heap may be from about %s to %s.", ends[0], ends[1]), ""))
	}
	return nil
}
