// Package cli is the gcsim command: its flags, its printing and its exit status.
//
// A program that brings its own collectors passes them to Main, and gets every command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/collectors/all"
	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/internal/lazy"
	"github.com/gcsim-project/gcsim/sim"
)

// Exit statuses.
const (
	exitCheckFailed  = 1
	exitBadInput     = 2
	exitBadCollector = 3
	// As a shell reports a process that the signal ended.
	exitInterrupted = 128 + 2
	exitClosedPipe  = 128 + 13
)

// Main runs the command line, with the stock collectors and any extra ones, and exits.
func Main(extra ...*collectors.Definition) {
	// A closed pipe must come back as an error, so that spool files are removed.
	signal.Ignore(syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second Ctrl-C ends the process at once.
	context.AfterFunc(ctx, stop)
	postponeFirstGC()
	os.Exit(Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr, extra...))
}

// postponeFirstGC lets Go's own heap grow to 20 MiB, not 4, before it is first
// collected. On few cores, the early collections can take a quarter of a short command.
func postponeFirstGC() {
	if os.Getenv("GOGC") == "" {
		runtime.AddCleanup(new([64]byte), func(usual int) { debug.SetGCPercent(usual) }, debug.SetGCPercent(500))
	}
}

// Run carries out one command line, and returns its exit status.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer, extra ...*collectors.Definition) int {
	out := &watchedWriter{w: stdout}
	a := &app{stdin: stdin, stdout: out, watched: out, stderr: stderr, args: args, collectors: append(all.Collectors(), sim.Ideal())}
	a.files.stdin, _ = stdin.(*os.File)
	a.files.stdout, _ = stdout.(*os.File)
	a.files.stderr, _ = stderr.(*os.File)
	for _, d := range extra {
		if !collectorName().MatchString(d.Name) || slices.Contains(a.collectors.Names(), d.Name) {
			return a.exitStatus(ctx, fmt.Errorf("a collector cannot be called %q: it needs a name of its own, in lower case", d.Name))
		}
		a.collectors = append(slices.Clip(a.collectors), d)
	}
	defer func() {
		for _, cleanup := range slices.Backward(a.cleanups) {
			cleanup()
		}
	}()
	root := a.rootCommand()
	root.SetArgs(append([]string{}, args...)) // given nil, cobra would read os.Args
	a.meter.w, a.meter.terminal = stderr, a.terminal() != io.Discard
	defer a.meter.start()()
	err := root.ExecuteContext(experiment.WithWatcher(ctx, a.meter.watch))
	if a.clearProgress(); out.err != nil {
		err = fmt.Errorf("standard output: %w", out.err)
	}
	return a.exitStatus(ctx, err)
}

var collectorName = lazy.Regexp(`^[^\s\p{Lu}:,|=]+$`)

// An app is what the commands of one command line share.
type app struct {
	stdin io.Reader
	// Commands need not check their writes to stdout: Run reports the first that failed.
	stdout, stderr io.Writer
	watched        *watchedWriter // standard output, even after a claim has moved stdout
	// files holds the streams that are files, and otherwise nil.
	files struct{ stdin, stdout, stderr *os.File }

	args       []string
	collectors collectors.Registry

	inputs   []string // the files that were read, and may not be written
	outputs  []string // the files that were claimed
	cleanups []func()
	meter    meter
}

func init() { cobra.EnableCommandSorting = false }

// commands lists the commands, in the order of the help.
func (a *app) commands() []*cobra.Command {
	return []*cobra.Command{
		a.runCommand(),
		a.sweepCommand(),
		a.reportCommand(),
		a.checkCommand(),
		a.recordCommand(),
		a.traceCommand(),
		a.inspectCommand(),
		a.minheapCommand(),
		a.adviseCommand(),
		a.tuneCommand(),
		a.fitCommand(),
		a.calibrateCommand(),
		a.validateCommand(),
		a.listCommand(),
		a.schemaCommand(),
		a.versionCommand(),
	}
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "gcsim",
		Short: "Replay a program's heap against garbage collectors, and compare them",
		Example: `  gcsim run                    # a first comparison
  gcsim list                   # scenarios, collectors, metrics and cost profiles
  gcsim run gcbench -c copying,generational --heap 2.5x..6x`,
		Version:       experiment.Version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetFlagErrorFunc(suggestFlag)
	root.AddCommand(a.commands()...)
	finishHelp(root)
	return root
}

// A statusError ends the command with a status other than that of bad input.
type statusError struct {
	status int
	error
}

func (a *app) exitStatus(ctx context.Context, err error) int {
	switch {
	case err == nil:
		return 0
	case errors.Is(err, syscall.EPIPE):
		return exitClosedPipe
	case ctx.Err() != nil:
		fmt.Fprintln(a.stderr, "gcsim: interrupted")
		return exitInterrupted
	}
	// Editors look for FILE:LINE: at the start of the line.
	if inFile, ok := errors.AsType[*input.Error](err); ok {
		fmt.Fprintln(a.stderr, inFile)
	} else {
		fmt.Fprintln(a.stderr, "gcsim:", err)
	}
	if s, ok := errors.AsType[statusError](err); ok {
		return s.status
	}
	return exitBadInput
}

// A watchedWriter remembers its first error.
type watchedWriter struct {
	w   io.Writer
	err error
}

func (w *watchedWriter) Write(p []byte) (n int, err error) {
	if w.err == nil {
		n, w.err = w.w.Write(p)
	}
	return n, w.err
}
