// Package report turns results into tables, findings, figures, a web page and
// files for other tools. It reads nothing but [experiment.Results], and the
// same results always give the same bytes.
//
// Collectors are compared only within one setting: the same workload,
// parameters, hints, costs, cores, starting label, heap size and seeds. A collector
// that stopped early, was unsound or never had to collect on any seed is shown
// with its reason, and never ranked.
package report

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/gcsim-project/gcsim/experiment"
)

const pageName = "report.html"

var exports = []struct {
	name, file string
	write      func(io.Writer, *experiment.Results) error
}{
	{"csv", "results.csv", CSV},
	{"latex", "tables.tex", LaTeX},
	{"benchstat", "benchstat.txt", Benchstat},
	{"perfetto", "timeline.perfetto.json", Perfetto},
}

// Write makes the folder dir, and puts report.html, plots/ and the chosen exports
// in it. It removes what only an earlier report wrote there, and nothing else.
// If ctx ends while the figures are drawn, dir stays as it was.
func Write(ctx context.Context, dir string, results *experiment.Results, options Options) error {
	chosen, err := options.parse()
	if err != nil {
		return err
	}
	s := newStudy(results)
	metrics, err := s.plotted(options.Plots)
	if err != nil {
		return err
	}
	drawings := s.drawings(metrics...)
	for _, r := range chosen.ranges {
		if err := r.apply(drawings); err != nil {
			return err
		}
	}
	files, err := render(ctx, keep(drawings, func(d *drawing) bool { return d.filed }), chosen)
	if err != nil {
		return err
	}
	var b bytes.Buffer
	for _, e := range exports {
		if slices.Contains(chosen.exports, e.name) {
			if err := e.write(&b, results); err != nil {
				return err
			}
			files, b = append(files, file{e.file, b.Bytes()}), bytes.Buffer{}
		}
	}
	inputs := seenFrom(dir, options.Inputs)
	page, err := s.page(ctx, drawings, inputs, chosen.jobs)
	if err != nil {
		return err
	}
	return replace(dir, append(files, file{pageName, page}), inputs)
}

// render gives each drawing its SVG for the page, and returns the files of plots/.
func render(ctx context.Context, drawings []*drawing, chosen choices) ([]file, error) {
	files := make([]file, len(drawings)*len(chosen.formats))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(chosen.jobs)
	for i, d := range drawings {
		group.Go(func() (err error) {
			if err = ctx.Err(); err != nil {
				return err
			}
			if d.svg, err = d.figure.Render("svg", d.width); err != nil {
				return err
			}
			figure := *d.figure
			if chosen.noTitles {
				figure.Title, figure.Subtitle, figure.Cut = "", "", ""
			}
			for j, format := range chosen.formats {
				data := d.svg
				if format != "svg" || chosen.width != 0 || chosen.noTitles {
					if data, err = figure.Render(format, cmp.Or(chosen.width, d.width)); err != nil {
						return err
					}
				}
				files[i*len(chosen.formats)+j] = file{"plots/" + d.name + "." + format, data}
			}
			return nil
		})
	}
	return files, group.Wait()
}
