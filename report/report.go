// Package report turns results into tables, findings, figures, a web page and
// files for other tools. It reads nothing but [experiment.Results], and the
// same results always give the same bytes.
//
// Collectors are compared only within one setting: the same workload,
// parameters, hints, costs, heap size and seeds. A collector that stopped early
// or was unsound on any seed is shown with its reason, and never ranked.
package report

import (
	"bytes"
	"context"
	"io"
	"slices"

	"github.com/gcsim-project/gcsim/experiment"
)

var exports = []struct {
	name, file string
	write      func(io.Writer, *experiment.Results) error
}{
	{"csv", "results.csv", CSV},
	{"benchstat", "results.bench", Benchstat},
}

// Write makes the folder dir, and puts report.html, plots/ and the chosen exports
// in it. It removes what only an earlier report wrote there, and nothing else.
func Write(_ context.Context, dir string, results *experiment.Results, options Options) error {
	chosen, err := options.parse()
	if err != nil {
		return err
	}
	var files []file
	for _, e := range exports {
		if slices.Contains(chosen.exports, e.name) {
			var b bytes.Buffer
			if err := e.write(&b, results); err != nil {
				return err
			}
			files = append(files, file{e.file, b.Bytes()})
		}
	}
	return replace(dir, files)
}
