package cli

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/gcsim-project/gcsim/internal/safecsv"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace"
)

// details names the CSV files that describe one run in full.
type details struct{ objects, pauses string }

func (d *details) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&d.objects, "objects", "", "for one run, write a CSV `FILE` with a row for each object")
	cmd.Flags().StringVar(&d.pauses, "pauses", "", "for one run, write a CSV `FILE` with a row for each pause")
}

// replay is sim.Run, writing the files as it goes.
func (a *app) replay(ctx context.Context, t *trace.Trace, config sim.Config, d details) (result *sim.Result, err error) {
	err = a.writeCSV(d.pauses, func(pauses *safecsv.Writer) error {
		var err error
		if d.objects == "" {
			result, err = sim.Run(ctx, t, config)
		} else {
			err = a.write(d.objects, func(w io.Writer) (err error) {
				rows := bufio.NewWriter(w)
				config.Objects = objectRows(rows)
				result, err = sim.Run(ctx, t, config)
				return cmp.Or(err, rows.Flush())
			})
		}
		if err == nil && pauses != nil {
			pauses.Row("event", "start_ns", "duration_ns", "kind", "cause", "freed_bytes", "copied_bytes", "promoted_bytes", "inline_ns")
			for _, p := range result.Pauses {
				pauses.Row(whole(p.Event), whole(p.Start), whole(p.Duration), string(p.Kind), string(p.Cause), whole(p.Freed), whole(p.Copied), whole(p.Promoted), whole(p.Inline))
			}
		}
		return err
	})
	return result, err
}

// objectRows writes a header, and returns a function that writes an object's row. It reuses
// one buffer, as garbage from each row would double the memory of a run. The writer keeps any error.
func objectRows(w *bufio.Writer) func(sim.History) {
	_, _ = w.WriteString("object,class,bytes,born,died,finalized,freed\n")
	classes := map[string]string{}
	var row []byte
	return func(h sim.History) {
		if classes[h.Class] == "" {
			classes[h.Class] = "," + safecsv.Cell(h.Class) + ","
		}
		row = append(strconv.AppendInt(row[:0], h.Object, 10), classes[h.Class]...)
		row = strconv.AppendInt(row, int64(h.Bytes), 10)
		for _, event := range [...]int64{h.Born, h.Died, h.Finalized, h.Freed} {
			if row = append(row, ','); event != 0 {
				row = strconv.AppendInt(row, event, 10)
			}
		}
		row = append(row, '\n')
		_, _ = w.Write(row)
	}
}

// writeCSV writes a file whole or not at all. Without a path, it gives fill nil.
func (a *app) writeCSV(path string, fill func(*safecsv.Writer) error) error {
	if path == "" {
		return fill(nil)
	}
	return a.write(path, func(w io.Writer) error {
		rows := safecsv.NewWriter(w)
		if err := fill(rows); err != nil {
			return err
		}
		return rows.Flush()
	})
}

func whole[T ~int64](n T) string { return strconv.FormatInt(int64(n), 10) }

// unlessZero leaves the cell empty for never, or none.
func unlessZero(number int64) string {
	if number == 0 {
		return ""
	}
	return whole(number)
}
