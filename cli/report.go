package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/internal/study"
	"github.com/gcsim-project/gcsim/report"
)

func (a *app) reportCommand() *cobra.Command {
	var (
		partial bool
		chosen  report.Selection
		look    report.Options
	)
	cmd := &cobra.Command{
		Use:   "report RESULTS... -o DIR",
		Short: "Merge saved results, and draw them again",
		Long: `Merge result files or folders, and write results.json, report.html and plots/.

The shards of a sweep merge into exactly the results of the whole. A shard that
is missing, or a run that differs between two files, is an error that names it.

Choosing and renaming apply to the report and to what is printed. results.json
keeps every run.`,
		Example: `  gcsim report out0 out1 out2 out3 -o out
  gcsim report out -o paper --plot-format pdf --plot-width 8.5cm --export csv,latex
  gcsim report out -o fig -c immix,g1 --rename g1=G1 --y-range elapsed-by-heap=1x..2x --no-titles
  gcsim report out --format benchstat --no-report`,
		Args: someArguments("a results.json, or a folder that has one"),
		RunE: func(cmd *cobra.Command, args []string) error {
			s, err := a.loadStudy(cmd, study.Request{})
			if err != nil {
				return err
			}
			s.Report.XRanges, s.Report.YRanges, s.Report.NoTitles = look.XRanges, look.YRanges, look.NoTitles
			if err := s.Report.Check(); err != nil {
				return err
			}
			var paths []string
			for _, list := range args {
				paths = append(paths, study.SplitPaths(list, "", nil)...)
			}
			var files []experiment.File
			for _, path := range paths {
				found, err := experiment.FindResults(path)
				if err != nil {
					return err
				}
				files = append(files, found...)
			}
			results, err := experiment.Merge(files)
			switch incomplete := errors.Is(err, experiment.ErrIncomplete); {
			case incomplete && partial:
				fmt.Fprintln(a.stderr, "gcsim:", err)
			case incomplete:
				return fmt.Errorf("%w\n--partial reports on the rest", err)
			case err != nil:
				return err
			}
			shown, err := chosen.Apply(results)
			if err != nil {
				return err
			}
			s.Report.Inputs = report.InputsOf(filepath.Dir(files[0].Path), results)
			f, inPlace, err := a.reportFolder(s, paths[0], files, results)
			if err == nil && f.dir != "" && !inPlace {
				err = results.Save(f.path(experiment.ResultsName))
			}
			if err == nil && f.dir != "" {
				err = f.draw(cmd.Context(), s, shown)
			}
			if err != nil {
				return err
			}
			return a.finish(s, f, shown)
		},
	}
	a.addFlags(cmd, study.Printing|study.Folder|study.Exports)
	flags := cmd.Flags()
	flags.StringSliceVarP(&chosen.Collectors, "collector", "c", nil, "show only the collectors in this `LIST`")
	flags.StringSliceVar(&chosen.Workloads, "workload", nil, "show only the workloads in this `LIST`")
	flags.StringSliceVar(&chosen.Heaps, "heap", nil, "show only the heaps in this `LIST` of sizes, multiples or ranges")
	flags.StringArrayVar(&chosen.Renames, "rename", nil, "show a collector under another name, as `COLLECTOR=NAME`; may be repeated")
	flags.StringArrayVar(&look.XRanges, "x-range", nil, "the ends of each x axis of that unit, as `[FIGURE=]LOW..HIGH`; may be repeated")
	flags.StringArrayVar(&look.YRanges, "y-range", nil, "the same for y axes, as `[FIGURE=]LOW..HIGH`")
	flags.BoolVar(&look.NoTitles, "no-titles", false, "leave the titles out of the files in plots/")
	flags.BoolVar(&partial, "partial", false, "report on the runs that are there, though shards are missing")
	return cmd
}

// reportFolder lets a folder be drawn again in place. Its results.json is then
// left alone or, if it is a shard, replaced: the sweep kept another copy.
func (a *app) reportFolder(s *study.Study, name string, files []experiment.File, results *experiment.Results) (f folder, inPlace bool, err error) {
	if f, err = a.openFolder(s, uniqueName(name, results.Command)); err != nil || f.dir == "" {
		return f, false, err
	}
	i := slices.IndexFunc(files, func(file experiment.File) bool { return sameFile(file.Path, f.path(experiment.ResultsName)) })
	switch {
	case i < 0:
		return f, false, nil
	case len(files[i].Runs) == len(results.Runs) && files[i].Part == nil:
		return f, true, nil
	case files[i].Part != nil:
		if _, err := os.Stat(files[i].Part.Path(f.dir)); err == nil {
			return f, false, nil
		}
	}
	a.inputs = append(a.inputs, files[i].Path)
	return f, false, a.notAnInput(f.path(experiment.ResultsName))
}
