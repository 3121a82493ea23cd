package cli

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/report"
)

// fitFlags serve fit and calibrate, which each write a file, and a plot of how well it predicts.
type fitFlags struct{ out, plot, format string }

func (f *fitFlags) add(cmd *cobra.Command, product string) {
	cmd.Flags().StringVarP(&f.out, "out", "o", "", "the `FILE` for the "+product+" (default: under gcsim-out/)")
	cmd.Flags().StringVar(&f.plot, "plot", "", "the `FILE` for predicted against measured: .svg, .png or .pdf (default: beside the "+product+")")
	cmd.Flags().StringVar(&f.format, "format", "table", "what goes to standard output: `table|json`")
}

// settle fills in the defaults, and refuses before any run what would fail after.
func (f *fitFlags) settle(usual string) error {
	formats := []string{"table", "json"}
	if f.format = strings.ToLower(f.format); !slices.Contains(formats, f.format) {
		return fmt.Errorf("--format: %w", input.Unknown("format", f.format, formats))
	}
	beside := usual
	if f.out = cmp.Or(f.out, usual); f.out != toStdout {
		beside = f.out
	}
	f.plot = cmp.Or(f.plot, strings.TrimSuffix(beside, filepath.Ext(beside))+"-fit.svg")
	if format := strings.ToLower(strings.TrimPrefix(filepath.Ext(f.plot), ".")); !slices.Contains(report.Formats(), format) {
		return fmt.Errorf("--plot: %w", input.Unknown("plot format", format, report.Formats()))
	}
	return nil
}

// plotOf names the plot of the i-th log.
func (f *fitFlags) plotOf(i int) string {
	extension := filepath.Ext(f.plot)
	return nthFile(strings.TrimSuffix(f.plot, extension), i, extension)
}
