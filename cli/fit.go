package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/gclog"
	"github.com/gcsim-project/gcsim/internal/study"
	"github.com/gcsim-project/gcsim/internal/texttable"
	"github.com/gcsim-project/gcsim/logfit"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/report"
)

func (a *app) fitCommand() *cobra.Command {
	var flags fitFlags
	cmd := &cobra.Command{
		Use:   "fit LOG...",
		Short: "Write a scenario that behaves as the program in a GC log did",
		Long: `Write a scenario with the allocation rate, phases, survival and live size of the
program in a GC log. Replay it with the log's own collector and heap, and show
predicted against logged, what the log could not tell, and predictions for a
tighter and a roomier heap.

A LOG is from java -Xlog:gc*:file=gc.log (JDK 9 or later), or is the standard error
of a Go program under GODEBUG=gctrace=1. Rotated files are joined. Logs of other
runs of the same program narrow the fit, and one from a small heap does most.`,
		Example: `  gcsim fit gc.log -o app.yaml
  gcsim fit gc.log* small-heap.log -o app.yaml
  gcsim run app.yaml --heap 128MiB,256MiB`,
		Args: someArguments("a GC log"),
		RunE: func(cmd *cobra.Command, args []string) error {
			s, err := a.loadStudy(cmd, study.Request{Collectors: []string{}})
			if err != nil {
				return err
			}
			sources, err := a.readSources(cmd.Context(), s, args)
			if err != nil {
				return err
			}
			if err := flags.settle(filepath.Join(outRoot, uniqueName(args[0], strings.Join(args, " "))+"-fit", "scenario.yaml")); err != nil {
				return err
			}
			if ext := strings.ToLower(filepath.Ext(flags.out)); flags.out != toStdout && ext != ".yaml" && ext != ".yml" {
				return fmt.Errorf("--out: gcsim knows a scenario by its name, so end %s with .yaml", flags.out)
			}
			plots := []string{flags.out}
			for i := range sources {
				plots = append(plots, flags.plotOf(i))
			}
			if err := a.claim(plots...); err != nil {
				return err
			}
			return a.fit(cmd.Context(), s, sources, flags)
		},
	}
	flags.add(cmd, "scenario")
	study.AddNamedFlags(cmd.Flags(), "collector", "heap", "cores", "costs", "jobs")
	cmd.Flags().Lookup("collector").Usage = "the collector and options that the program ran with (default: as the log shows)"
	cmd.Flags().Lookup("heap").Usage = "the size of the heap that it ran in (default: as the log shows)"
	cmd.Flags().Lookup("cores").Usage = "the cores that it had (default: as the log shows)"
	return cmd
}

// readSources reads the runs in some logs, each with its own settings under those of the flags.
func (a *app) readSources(ctx context.Context, s *study.Study, paths []string) (sources []logfit.Source, err error) {
	const mostRuns = 20
	a.inputs = append(a.inputs, paths...)
	_, end := experiment.Watch(ctx, "reading the logs", 0)
	defer end()
	logs, err := gclog.Read(ctx, paths...)
	switch {
	case err != nil:
		return nil, err
	case len(logs) > mostRuns:
		return nil, fmt.Errorf("these logs are of %d runs, and the limit is %d", len(logs), mostRuns)
	case len(s.Collectors) > 1 || len(s.Heaps) > 1 || len(s.Heaps) == 1 && s.Heaps[0].Bytes == 0:
		return nil, errors.New("-c and --heap say how the logged program ran: give one collector, and one size such as 256MiB")
	case len(s.Heaps) == 1 && len(logs) > 1:
		return nil, fmt.Errorf("--heap is for the log of one run, and these are of %d", len(logs))
	}
	for _, l := range logs {
		g := s.Grid
		if err := study.FollowLog(&g, l); err != nil {
			return nil, err
		}
		sources = append(sources, logfit.Source{Log: l, Config: g.Config(g.Collectors[0], g.Heaps[0].Bytes, 0)})
	}
	return sources, nil
}

// fitWorkload fits a scenario, and opens it under a name.
func fitWorkload(ctx context.Context, name string, sources []logfit.Source, o logfit.Options) (*logfit.Fitted, *experiment.Workload, error) {
	_, end := experiment.Watch(ctx, "fitting a scenario", 0)
	defer end()
	fitted, err := logfit.Fit(ctx, sources, o)
	if err != nil {
		return nil, nil, err
	}
	w, err := experiment.ParseWorkload(name, fitted.Text)
	return fitted, w, err
}

// A fitReport is what fit prints.
type fitReport struct {
	Format      string              `json:"format"`
	Scenario    string              `json:"scenario"`
	Length      float64             `json:"length"`
	Against     []logfit.Comparison `json:"against"`
	Unknown     []string            `json:"unknown"`
	Predictions []logfit.Range      `json:"predictions"`
}

func (a *app) fit(ctx context.Context, s *study.Study, sources []logfit.Source, flags fitFlags) error {
	fitted, w, err := fitWorkload(ctx, flags.out, sources, logfit.Options{})
	if err != nil {
		return err
	}
	err = a.write(flags.out, func(w io.Writer) error {
		_, err := w.Write(fitted.Text)
		return err
	})
	if err != nil {
		return err
	}
	r, doc := a.runner(s), fitReport{Format: "gcsim-fit/1", Scenario: flags.out, Length: fitted.Length, Unknown: fitted.Unknown}
	r.Curves, r.Progress = true, nil
	for i, source := range sources {
		g := s.Grid
		g.Workloads, g.Cores = []*experiment.Workload{w}, source.Config.Cores
		g.Collectors, g.Heaps = []collectors.Spec{source.Config.Collector}, []experiment.Heap{{Bytes: source.Config.Heap}}
		results, err := r.Run(ctx, &g, experiment.Shard{})
		if err != nil {
			return err
		}
		doc.Against = append(doc.Against, logfit.Compare(source.Log, &results.Runs[0]))
		if err := inFolders(flags.plot, func() error { return doc.Against[i].Plot(flags.plotOf(i), report.Options{}) }); err != nil {
			return err
		}
		if i == fitted.Main {
			if doc.Predictions, err = predictNeighbours(ctx, r, g, fitted.Live); err != nil {
				return err
			}
		}
	}
	if a.clearProgress(); flags.format == "json" {
		return a.printJSON(doc)
	}
	a.printFit(doc, flags, sources[fitted.Main].Config.Cores)
	return nil
}

// predictNeighbours moves a grid's one run to half and twice its headroom, with the collector's default options. Go's headroom is GOGC.
func predictNeighbours(ctx context.Context, r *experiment.Runner, g experiment.Grid, live object.Bytes) ([]logfit.Range, error) {
	own, heap := g.Collectors[0], g.Heaps[0].Bytes
	texts := []string{own.Definition.Name}
	if own.Definition.Name == "go" {
		gogc := max(own.Options.Whole("gogc"), 2)
		if strings.Contains(own.Text, "off") {
			gogc = 100
		}
		texts = []string{"go:gogc=" + strconv.Itoa(gogc/2), "go:gogc=" + strconv.Itoa(2*gogc)}
	} else {
		live = min(live, heap)
		whole := func(size object.Bytes) experiment.Heap {
			return experiment.Heap{Bytes: max(size/object.MiB, 1) * object.MiB}
		}
		g.Heaps = slices.Compact([]experiment.Heap{whole((heap + live) / 2), whole(2*heap - live)})
	}
	g.Collectors = nil
	for _, text := range texts {
		spec, err := g.Registry.Parse(text)
		if err != nil {
			return nil, err
		}
		g.Collectors = append(g.Collectors, spec)
	}
	results, err := r.Run(ctx, &g, experiment.Shard{})
	if err != nil {
		return nil, err
	}
	return logfit.Ranges(ctx, r, &g, results.Runs)
}

func (a *app) printFit(doc fitReport, flags fitFlags, cores int) {
	for _, c := range doc.Against {
		fmt.Fprint(a.stdout, c, "\n")
	}
	fmt.Fprint(a.stdout, "The scenario was fitted to these figures, so they do not test it.\n\nWhat the log could not tell\n")
	for _, sentence := range doc.Unknown {
		fmt.Fprint(a.stdout, texttable.Wrap("- "+sentence, "  "))
	}
	fmt.Fprint(a.stdout, logfit.RangesText(doc.Predictions))
	if doc.Length < 1 {
		fmt.Fprint(a.stdout, texttable.Wrap(fmt.Sprintf("- The scenario plays %g of the logged run, to be quick. --set length=1 plays it all.", doc.Length), "  "))
	}
	fmt.Fprintf(a.stdout, "\nWrote %s and %s\n", flags.out, flags.plot)
	if next := []string{"gcsim", "tune", flags.out}; flags.out != toStdout {
		if cores > 0 {
			next = append(next, "--cores", strconv.Itoa(cores))
		}
		fmt.Fprintf(a.stdout, "To choose flags: %s\n", shellescape.QuoteCommand(next))
	}
}
