package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/inspect"
	"github.com/gcsim-project/gcsim/internal/study"
	"github.com/gcsim-project/gcsim/internal/texttable"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

// promptRows is how much of a long list a person at the prompt is shown.
const promptRows = 40

func (a *app) inspectCommand() *cobra.Command {
	var at string
	cmd := &cobra.Command{
		Use:   "inspect WORKLOAD [COMMAND...]",
		Short: "Stop at an event or label, and ask about the heap",
		Long: `Stop one run at an event or label, and ask about its heap. The commands are the
arguments, or else the lines of standard input; a terminal gets a prompt. The
default collector is generational.

` + strings.TrimSpace(inspect.Help()),
		Example: `  gcsim inspect server --at warm
  gcsim inspect server -c copying --at 500000 room heap-stats 'path sessions.0'
  gcsim inspect app.trace --format json 'instances class=Node floating'`,
		Args: someArguments("a workload"),
		RunE: func(cmd *cobra.Command, args []string) error {
			commands, err := inspect.Commands(args[1:])
			if err != nil {
				return err
			}
			if args[0] == experiment.Stdin && len(commands) == 0 {
				return errors.New("the trace is on standard input, so give the commands as arguments")
			}
			s, err := a.loadStudy(cmd, study.Request{Workloads: args[:1], Collectors: []string{"generational"}})
			if err != nil {
				return err
			}
			shell, err := a.startShell(cmd.Context(), s, at)
			if err != nil {
				return err
			}
			if len(commands) == 0 {
				return a.converse(cmd.Context(), shell)
			}
			for _, command := range commands {
				if err := obey(cmd.Context(), shell, command); err != nil {
					return unlessEOF(err)
				}
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&at, "at", "end", "stop after this `EVENT|LABEL`, or at the start or end")
	a.addFlags(cmd, study.OneTrace|study.Replays|study.Heaps|study.Machine|study.Printing)
	cmd.Flag("collector").Usage = "the collector, as `NAME[:key=value...]`"
	cmd.Flag("heap").Usage = "a `SIZE` (64MiB), or a multiple of the peak live bytes (3x)"
	cmd.Flag("format").Usage = "what goes to standard output: `table|json`"
	return cmd
}

// startShell replays the study's one run up to a place.
func (a *app) startShell(ctx context.Context, s *study.Study, at string) (*inspect.Shell, error) {
	if s.Format != "table" && s.Format != "json" {
		return nil, errors.New("--format: inspect prints a table or json")
	}
	if runs := s.Runs(); runs != 1 {
		return nil, fmt.Errorf("inspect looks at one run, and this is %.0f: name one collector, one heap, and one value of each setting", runs)
	}
	bench := a.runner(s).NewBench(&s.Grid, s.Recipes()[0])
	a.cleanups = append(a.cleanups, bench.Close)
	t, err := bench.Trace(ctx)
	if err != nil {
		return nil, err
	}
	event, err := inspect.Locate(ctx, t, at)
	if err != nil {
		return nil, fmt.Errorf("--at: %w", err)
	}
	var in *inspect.Inspector
	release := func() {
		if in != nil {
			in.Close()
		}
	}
	a.cleanups = append(a.cleanups, release)
	err = bench.ReplayIn(ctx, cmp.Or(s.Heaps...), event == t.Events, func(ctx context.Context, size object.Bytes) (_ sim.Status, err error) {
		release()
		if in, err = inspect.Start(t, s.Config(s.Collectors[0], size, cmp.Or(s.Ignores...))); err != nil {
			return "", err
		}
		if err := in.Seek(ctx, event); err != nil {
			return "", fmt.Errorf("--at: %w", err)
		}
		return in.Position().Status, nil
	})
	if err != nil {
		return nil, err
	}
	if p := in.Position(); p.Status != "" && p.Status != sim.OK && p.Status != sim.Failed {
		fmt.Fprintln(a.stderr, "gcsim:", texttable.Clean(p.String()))
	}
	return &inspect.Shell{Inspector: in, Out: a.stdout, JSON: s.Format == "json"}, failure(in)
}

// failure returns the error of exit status 3, if the collector broke the rules.
func failure(in *inspect.Inspector) error {
	if p := in.Position(); p.Status == sim.Failed {
		return statusError{exitBadCollector, errors.New(texttable.Clean(p.Detail))}
	}
	return nil
}

func obey(ctx context.Context, shell *inspect.Shell, command string) error {
	if err := shell.Do(ctx, command); err != nil {
		return err
	}
	return failure(shell.Inspector)
}

func unlessEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// converse takes commands from standard input. In a script, the first mistake ends it.
func (a *app) converse(ctx context.Context, shell *inspect.Shell) error {
	if f, ok := a.stdin.(*os.File); ok && term.IsTerminal(int(f.Fd())) && a.terminal() != io.Discard {
		return unlessEOF(a.prompt(ctx, shell, f))
	}
	lines := bufio.NewScanner(input.Text(a.stdin))
	for at := (input.Position{File: experiment.Stdin, Line: 1}); ; at.Line++ {
		line, err := await(ctx, func() (string, error) {
			if !lines.Scan() {
				return "", cmp.Or(lines.Err(), io.EOF)
			}
			return lines.Text(), nil
		})
		if err == nil {
			err = obey(ctx, shell, line)
		}
		if err != nil {
			return unlessEOF(at.Errorf("%w", err))
		}
	}
}

// await lets a signal end the wait for a line.
func await(ctx context.Context, read func() (string, error)) (string, error) {
	var line string
	done := make(chan error, 1)
	go func() {
		var err error
		line, err = read()
		done <- err
	}()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case err := <-done:
		return line, err
	}
}

// prompt talks on standard error, so that standard output holds only the answers.
func (a *app) prompt(ctx context.Context, shell *inspect.Shell, keyboard *os.File) error {
	editor := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{keyboard, a.stderr}, "")
	editor.AutoCompleteCallback = completeWord
	if !shell.JSON {
		shell.Rows = promptRows
	}
	fmt.Fprintf(a.stderr, "%s\nType help for the commands, and quit or Ctrl-D to leave.\n", texttable.Clean(shell.Position().String()))
	for fd := int(keyboard.Fd()); ; {
		if width, height, err := term.GetSize(fd); err == nil && width > 0 {
			_ = editor.SetSize(width, height) // it fails only as the next write will
		}
		editor.SetPrompt(fmt.Sprintf("%s@%d> ", shell.Type(), shell.Position().Event))
		// Raw only while reading, so that Ctrl-C can end a long step.
		cooked, err := term.MakeRaw(fd)
		if err != nil {
			return err
		}
		line, err := await(ctx, editor.ReadLine)
		if err := errors.Join(err, term.Restore(fd, cooked)); err != nil {
			fmt.Fprintln(a.stderr)
			return err
		}
		err = obey(ctx, shell, line)
		if _, fatal := errors.AsType[statusError](err); fatal || errors.Is(err, io.EOF) || ctx.Err() != nil {
			return err
		} else if err != nil {
			fmt.Fprintln(a.stderr, texttable.Clean(err.Error()))
		}
	}
}

// completeWord finishes, at a tab, a command's name that can end in only one way.
func completeWord(line string, _ int, key rune) (string, int, bool) {
	var fits []string
	for _, word := range inspect.Words() {
		if key == '\t' && strings.HasPrefix(word, line) {
			fits = append(fits, word+" ")
		}
	}
	if len(fits) != 1 {
		return "", 0, false
	}
	return fits[0], len(fits[0]), true
}
