package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/gcsim-project/gcsim/internal/texttable"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/record"
	"github.com/gcsim-project/gcsim/trace"
)

func (a *app) recordCommand() *cobra.Command {
	var out, limit string
	var o record.Options
	cmd := &cobra.Command{
		Use:   "record -o FILE.gct -- java ARGS...",
		Short: "Run an unmodified JVM program, and write its trace",
		Example: `  gcsim record -o app.gct -- java -jar app.jar
  gcsim record -o server.gct --limit 2GiB -- java -cp server.jar com.example.Main
  gcsim run app.gct --heap 64MiB,128MiB`,
		Args: someArguments("a java command"),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if cmd.Flags().Changed("limit") {
				if o.Limit, err = object.ParseBytes(limit); err != nil {
					return fmt.Errorf("--limit: %w", err)
				} else if o.Limit == 0 {
					return errors.New("--limit must be more than 0")
				}
			}
			o.Command, o.Stdin, o.Stdout, o.Stderr = args, a.stdin, a.stdout, a.stderr
			if a.files.stdout != nil {
				o.Stdout = a.files.stdout // the program may ask whether it is a terminal
			}
			return a.record(cmd.Context(), o, out)
		},
	}
	cmd.Flags().SetInterspersed(false) // what follows java is its own, even without --
	cmd.Flags().StringVarP(&out, "out", "o", "", "write the trace to `FILE`: .gct is binary, .txt text (also .txt.gz, .txt.zst)")
	cmd.Flags().StringVar(&limit, "limit", "", "stop the program once it has allocated `SIZE`, and keep the trace so far (default: what memory allows)")
	cmd.Flags().BoolVar(&o.Loads, "loads", false, "record each load of a reference, for the program's locality, and not just their number")
	return cmd
}

func (a *app) record(ctx context.Context, o record.Options, out string) error {
	write, err := a.claimRecording(out)
	if err != nil {
		return err
	}
	r, err := a.runRecorded(ctx, o)
	if failed, ok := errors.AsType[record.ExitError](err); ok && failed.Status != 0 {
		return statusError{failed.Status, err}
	} else if err != nil {
		return err
	}
	defer r.Close()
	if r.Ending == record.Interrupted {
		// The first Ctrl-C was for the program. A second one ends gcsim.
		ctx = context.WithoutCancel(ctx)
		fmt.Fprintln(a.stderr, "gcsim: converting what was recorded; Ctrl-C again abandons it")
	}
	// Most of the memory is one table without pointers, so collecting often costs little.
	defer debug.SetGCPercent(debug.SetGCPercent(10))
	const steps = 1000
	advance, end := a.meter.watch("converting", steps)
	t, err := r.Trace(ctx, func(share float64) { advance(int64(share * steps)) })
	if end(); err != nil {
		return err
	}
	defer t.Close()
	if err := a.write(out, func(w io.Writer) error { return write(t, interruptible{ctx, w}) }); err != nil {
		return err
	}
	for _, note := range r.Notes {
		fmt.Fprintln(a.stderr, "Note:", texttable.Clean(note))
	}
	fmt.Fprintf(a.stderr, "Wrote %s: %v allocated, at most %v live, %s events\n", out, t.AllocatedBytes, t.LiveBytesMax, humanize.Comma(t.Events))
	if r.Ending == record.Exited && r.Status != 0 {
		return statusError{r.Status, fmt.Errorf("the program ended with exit status %d", r.Status)}
	}
	if r.Ending == record.Interrupted {
		return context.Canceled
	}
	return nil
}

// claimRecording finds out before a long run that its trace could not be written.
func (a *app) claimRecording(out string) (func(*trace.Trace, io.Writer) error, error) {
	if out == "" || out == toStdout {
		return nil, errors.New("record needs a file for the trace, as in: gcsim record -o app.gct -- java -jar app.jar")
	}
	write, err := traceWriter(out)
	if err != nil {
		return nil, err
	}
	if err := a.claim(out); err != nil {
		return nil, err
	}
	// Missing folders are made only with the trace, so that a failed recording leaves none.
	outermost := out
	for _, dir := range missingFolders(out) {
		outermost = dir
	}
	trial, err := os.CreateTemp(filepath.Dir(outermost), ".gcsim-")
	if err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", out, errors.Unwrap(err))
	}
	return write, errors.Join(trial.Close(), os.Remove(trial.Name()))
}

// runRecorded shows progress in whole lines, as a bar would be drawn over the program's output.
func (a *app) runRecorded(ctx context.Context, o record.Options) (*record.Recording, error) {
	began := time.Now()
	shown, gap := began, logEvery
	o.Progress = func(allocated object.Bytes) {
		if now := time.Now(); now.Sub(shown) >= gap {
			shown, gap = now, min(gap+logEvery/2, repeatEvery)
			fmt.Fprintf(o.Stderr, "[%s] recording: %v allocated\n", now.Sub(began).Round(time.Second), allocated)
		}
	}
	return record.Run(ctx, o)
}
