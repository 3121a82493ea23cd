package cli

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gcsim-project/gcsim/advise"
	"github.com/gcsim-project/gcsim/internal/study"
	"github.com/gcsim-project/gcsim/internal/texttable"
)

func (a *app) adviseCommand() *cobra.Command {
	var file string
	cmd := &cobra.Command{
		Use:   "advise WORKLOAD",
		Short: "Propose hints, and measure what they gain",
		Long: `Propose hints to add or remove, by allocation site or class. Each proposal is
replayed under every collector, and kept only if it pays. Leaks are reported
with a path from a root.`,
		Example: `  gcsim advise server -o hints.yaml
  gcsim run server --hints hints.yaml
  gcsim advise app.trace -c generational --heap 256MiB --format json`,
		Args: oneArgument("a workload"),
		RunE: func(cmd *cobra.Command, args []string) error {
			s, err := a.loadStudy(cmd, study.Request{Workloads: args})
			if err != nil {
				return err
			}
			if s.Format != "table" && s.Format != "json" {
				return errors.New("--format: advise prints a table or json")
			}
			if err := a.claim(file); err != nil {
				return err
			}
			runner := a.runner(s)
			runner.Progress = a.progress("runs or more")
			advice, err := advise.Workload(cmd.Context(), runner, s.Grid)
			if a.clearProgress(); err != nil {
				return err
			}
			if err := a.printAdvice(advice, s.Format, file); err != nil {
				return err
			}
			return brokenCollectors(advice.Failed)
		},
	}
	a.addFlags(cmd, study.OneTrace|study.ManyTraces|study.Replays|study.Heaps|study.Machine|study.Printing)
	cmd.Flags().StringVarP(&file, "out", "o", "", "write the advice to a `FILE` for --hints, or - for standard output")
	cmd.Flag("seeds").Usage = fmt.Sprintf("`N` seeds: one to learn from, and the others to confirm on (default %d)", advise.DefaultSeeds)
	cmd.Flag("ignore-hints").Usage = "a `LIST` of adjectives to strip from the workload first, or all"
	cmd.Flag("heap").Usage = "a `SIZE` (64MiB), or a multiple of the peak live bytes (3x)"
	cmd.Flag("format").Usage = "what goes to standard output: `table|json`"
	cmd.Flag("flip-hints").Hidden = true
	return cmd
}

// printAdvice prints even if the file cannot be written, as the search may have been long.
func (a *app) printAdvice(advice *advise.Advice, format, file string) error {
	err := a.write(file, advice.Hints.Write)
	if format == "json" {
		return cmp.Or(err, a.printJSON(struct {
			Format string `json:"format"`
			*advise.Advice
		}{"gcsim-advice/1", advice}))
	}
	if fmt.Fprint(a.stdout, advice); file != "" && file != toStdout && err == nil {
		fmt.Fprintf(a.stdout, "\nWrote %s, for --hints.\n", texttable.Clean(file))
	}
	return err
}
