package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/internal/safecsv"
	"github.com/gcsim-project/gcsim/internal/study"
	"github.com/gcsim-project/gcsim/internal/texttable"
	"github.com/gcsim-project/gcsim/sim"
)

func (a *app) minheapCommand() *cobra.Command {
	var precision string
	cmd := &cobra.Command{
		Use:   "minheap WORKLOAD...",
		Short: "Find the smallest heap in which each collector finishes",
		Long: `Find the smallest heap in which gcsim run gives each collector the status ok, and
say what ends the runs below it: memory, or thrashing.

A collector may finish in one heap and fail in a larger one. So the answer of the
bisection is tried against smaller and larger heaps, and the result says whether
it held.`,
		Example: `  gcsim minheap gcbench
  gcsim minheap fragmentation -c marksweep,markcompact,immix --precision 0.1% --format csv`,
		Args: someArguments("a workload"),
		RunE: func(cmd *cobra.Command, args []string) error {
			share, err := experiment.ParseShare(precision)
			if err != nil || share >= 1 {
				return fmt.Errorf("--precision: %q is not a share below 100%% (write 0.5%%, or 0 for the exact byte)", precision)
			}
			s, err := a.loadStudy(cmd, study.Request{Workloads: args})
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
			if err := a.printMinimums(s.Format, found); err != nil {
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

func (a *app) printMinimums(format string, found []experiment.Minimum) error {
	a.clearProgress()
	switch format {
	case "json":
		return a.printJSON(struct {
			Format   string               `json:"format"`
			Minimums []experiment.Minimum `json:"minimums"`
		}{"gcsim-minheap/1", found})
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
			table, notes = nil, nil
		}
	}
	return nil
}
