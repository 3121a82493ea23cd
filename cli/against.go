package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/internal/study"
	"github.com/gcsim-project/gcsim/logfit"
	"github.com/gcsim-project/gcsim/report"
)

// againstName is the file, in a folder of results, that has the comparisons with a log.
const againstName = "against.json"

func comparisons(s *study.Study, results *experiment.Results) (all []logfit.Comparison) {
	for i := 0; s.Against != nil && i < len(results.Runs); i++ {
		all = append(all, logfit.Compare(s.Against, &results.Runs[i]))
	}
	return all
}

// plotFormats lists the formats of the plots that a command draws itself.
func plotFormats(s *study.Study) []string {
	if s.Report.Formats == nil {
		return []string{"svg"}
	}
	return s.Report.Formats
}

// nthFile names the i-th of several files, and leaves the first without a number.
func nthFile(stem string, i int, extension string) string {
	if i > 0 {
		stem = fmt.Sprintf("%s-%d", stem, i+1)
	}
	return stem + extension
}

// saveAgainst writes the comparisons with the study's log, and a plot of each run that has curves.
func (a *app) saveAgainst(s *study.Study, f folder, results *experiment.Results) error {
	all := comparisons(s, results)
	if all == nil || f.dir == "" {
		return nil
	}
	err := a.write(f.path(againstName), func(w io.Writer) error {
		return writeJSON(w, struct {
			Format  string              `json:"format"`
			Against []logfit.Comparison `json:"against"`
		}{"gcsim-against/1", all})
	})
	if err := cmp.Or(err, os.MkdirAll(f.path("plots"), 0o777)); err != nil {
		return err
	}
	for i, c := range all {
		for _, format := range plotFormats(s) {
			if results.Runs[i].Series == nil {
				continue
			}
			if err := c.Plot(f.path(nthFile("plots/against", i, "."+format)), report.Options{Width: s.Report.Width}); err != nil {
				return err
			}
		}
	}
	return nil
}

// printAgainst prints results together with their comparisons. The formats that have no place for those leave them to standard error.
func (a *app) printAgainst(s *study.Study, results *experiment.Results) error {
	all, w := comparisons(s, results), a.stdout
	if a.clearProgress(); all != nil && s.Format == "json" {
		return a.printJSON(struct {
			*experiment.Results
			Against []logfit.Comparison `json:"against"`
		}{results, all})
	} else if s.Format != "table" {
		w = a.stderr
	}
	if err := a.print(s.Format, results); err != nil {
		return err
	}
	for c := range slices.Values(all) {
		fmt.Fprint(w, "\n", c)
	}
	return nil
}
