// Package record runs an unmodified program on a stock JDK, and makes a trace of it.
//
// The JVM runs without a collector, so its heap ends up as the list of all that the program
// allocated, in order. An agent, compiled from the sources in agent/, hands each class to this
// package to be rewritten, and logs the stores that the rewritten code reports. At the end it
// writes the log and the heap's references to a file, which becomes the trace.
package record

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/gcsim-project/gcsim/internal/hostmem"
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/record/internal/convert"
	"github.com/gcsim-project/gcsim/record/internal/instrument"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace"
)

// MaxLimit is the most that a recorded program can allocate, as its references must stay compressed.
const MaxLimit = 24 * object.GiB

// Options say what to record.
type Options struct {
	// Command is java, and its arguments.
	Command []string
	// These are the program's streams.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Limit is how much the program may allocate before it is stopped. If 0, only memory limits it.
	Limit object.Bytes
	// Loads records each load of a reference, and not just their number.
	Loads bool
	// Progress, if not nil, hears now and then how much the program has allocated.
	Progress func(allocated object.Bytes)
}

// An Ending says why a recording ended.
type Ending int

// The endings.
const (
	Exited Ending = iota
	ReachedLimit
	FilledMemory
	Interrupted
)

// A Recording is a run that is yet to be converted. Close it.
type Recording struct {
	Ending Ending
	// Status is the JVM's exit status.
	Status int
	// Notes say what the user should know of how it was made. The trace has them too.
	Notes []string

	dump    *os.File
	convert convert.Options
}

// An ExitError says that the JVM ended and left no recording.
type ExitError struct {
	Status int
	error
}

// Run runs the program to its end or to a limit. If ctx is cancelled, it ends the program and keeps what there is.
func Run(ctx context.Context, o Options) (*Recording, error) {
	if runtime.GOOS == "windows" {
		return nil, errors.New("recording needs Linux or macOS: on Windows, use WSL")
	}
	if o.Limit < 0 || o.Limit > MaxLimit {
		return nil, fmt.Errorf("a recording can hold up to %v of allocation, not %v", MaxLimit, o.Limit)
	}
	if len(o.Command) < 2 {
		return nil, errors.New("the command to record needs java and a program, as in: java -jar app.jar")
	}
	j, err := findJDK(ctx, o.Command[0])
	if err != nil {
		return nil, err
	}
	line, err := parseCommandLine(o.Command[1:])
	if err != nil {
		return nil, err
	}
	folder, cleanUp, err := agentFolder()
	if err != nil {
		return nil, err
	}
	defer cleanUp()
	jar, err := j.agent(ctx, folder)
	if err != nil {
		return nil, err
	}
	r := &Recording{}
	if r.dump, err = namelessFile(); err != nil {
		return nil, errTemporary(err)
	}
	s := &server{rewriter: instrument.Rewriter{Loads: o.Loads}, progress: o.Progress}
	if err := r.run(ctx, j.command(jar, line, o), s); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	r.describe(line, s)
	origin := fmt.Sprintf("Recorded on JDK %s without its optimizing compiler, which would remove some short-lived objects and some of the time.", j.version)
	r.convert = convert.Options{
		Sites: s.rewriter.Sites, Fields: s.rewriter.Fields, Prices: prices(), NoExplicitGCs: line.noExplicitGCs,
		Archive: j.archive, Notes: append([]string{origin}, r.Notes...),
	}
	return r, nil
}

// agentFolder returns where the compiled agent is kept: the user's cache, if there is one.
func agentFolder() (folder string, cleanUp func(), err error) {
	if cache, err := os.UserCacheDir(); err == nil {
		// The JVM's options give these characters a meaning.
		if folder = filepath.Join(cache, "gcsim"); !strings.ContainsAny(folder, "=:") && os.MkdirAll(folder, 0o777) == nil {
			return folder, func() {}, nil
		}
	}
	if folder, err = os.MkdirTemp("", "gcsim-agent-"); err != nil {
		return "", nil, errTemporary(err)
	}
	return folder, func() { os.RemoveAll(folder) }, nil
}

// namelessFile returns a temporary file that vanishes with the process, however that ends.
func namelessFile() (*os.File, error) {
	f, err := os.CreateTemp("", "gcsim-dump-")
	if err != nil {
		return nil, err
	}
	return f, os.Remove(f.Name())
}

// agentArguments are the heap that the program is told of, its limit, and the memory for the heap and the log.
func agentArguments(line *commandLine, limit object.Bytes) string {
	// Half leaves room for the dump's pages, and for the tables of the conversion.
	memory := object.Bytes(hostmem.Total())
	return fmt.Sprintf("%d,%d,%d", int64(cmp.Or(line.heap, memory/4)), int64(cmp.Or(limit, reservedHeap)), int64(memory/2))
}

func prices() convert.Prices {
	p := sim.DefaultProfile()
	return convert.Prices{Store: p.Event.Nanos() + p.Access.Nanos(), Byte: p.Costs[machine.StreamedLines].Nanos() / 64}
}

func (r *Recording) describe(line *commandLine, s *server) {
	note := func(format string, args ...any) { r.Notes = append(r.Notes, fmt.Sprintf(format, args...)) }
	switch r.Ending {
	case ReachedLimit:
		note("The program was stopped at the limit of allocation, so this is the first part of its run.")
	case FilledMemory:
		note("The program was stopped when the recording had filled half of the machine's memory, so this is the first part of its run.")
	case Interrupted:
		note("The recording was interrupted, so this is the first part of the program's run.")
	}
	if line.setAside != nil {
		note("A recording serves for any heap, so these options were set aside: %s.", strings.Join(line.setAside, " "))
	}
	if skipped := s.rewriter.Skipped; skipped != nil {
		note("%d classes or methods could not be rewritten, so their objects have no sites and their stores no exact times. The first is %s.", len(skipped), skipped[0])
	}
}

// Trace converts the recording. Progress, if not nil, hears how much is done, from 0 to 1. The caller closes the trace.
func (r *Recording) Trace(ctx context.Context, progress func(share float64)) (*trace.Trace, error) {
	o := r.convert
	o.Progress = progress
	return convert.Convert(ctx, r.dump, o)
}

// Close frees the disk space that the recording takes.
func (r *Recording) Close() error { return r.dump.Close() }
