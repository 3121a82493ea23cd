// Package formats loads a trace from a file in any format that gcsim reads:
// its own two, GarCoSim traces, V8 heap snapshots, JVM heap dumps and raw
// heaptrack recordings, each plain or packed with gzip or zstd.
package formats

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
	"github.com/gcsim-project/gcsim/trace/internal/garcosim"
	"github.com/gcsim-project/gcsim/trace/internal/heaptrack"
	"github.com/gcsim-project/gcsim/trace/internal/hprof"
	"github.com/gcsim-project/gcsim/trace/internal/snapshot"
	"github.com/gcsim-project/gcsim/trace/internal/v8"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// A Loader loads traces. The zero value is ready for use.
type Loader struct {
	// JVMHeader and JVMReference are the bytes of an object's header and of a
	// reference, which a heap dump does not record. Zero leaves each to be
	// inferred from the dump's addresses.
	JVMHeader, JVMReference object.Bytes
}

// Load is Loader.Load with the defaults.
func Load(ctx context.Context, path string, stdin io.Reader, opts trace.Options) (*trace.Trace, error) {
	return Loader{}.Load(ctx, path, stdin, opts)
}

// BuildSnapshot is Loader.BuildSnapshot with the defaults.
func BuildSnapshot(ctx context.Context, b *trace.Builder, path string, into trace.Place) error {
	return Loader{}.BuildSnapshot(ctx, b, path, into)
}

// Load reads the trace at path, or from stdin if path is Stdin. A snapshot is
// built and then collected once. The caller closes the trace.
func (l Loader) Load(ctx context.Context, path string, stdin io.Reader, opts trace.Options) (*trace.Trace, error) {
	var s *source
	var err error
	if path == Stdin {
		s, err = open(ctx, &source{name: "<stdin>"}, stdin)
	} else {
		s, err = openFile(ctx, path)
	}
	if err != nil {
		return nil, err
	}
	defer s.close()
	switch s.format {
	case Binary:
		return trace.ReadBinary(ctx, s, s.name, opts)
	case GarCoSim:
		return loadGarCoSim(ctx, s, path, opts)
	case V8, HPROF, Heaptrack:
		opts.Context = ctx
		b := trace.NewBuilder(opts)
		defer b.Close()
		if b.Pos.File = s.name; s.format == Heaptrack {
			err = heaptrack.Read(ctx, b, s)
		} else {
			err = l.build(ctx, b, s, nil)
			b.Collect(2)
		}
		if err != nil {
			return nil, err
		}
		return b.Finish()
	}
	return trace.ReadText(ctx, s, s.name, opts)
}

// BuildSnapshot allocates the heap of a V8 snapshot or a JVM dump in b. All
// of it hangs from into, and it leaves every other root null. Where b has a class of the
// same name already, the snapshot's objects are of that class.
func (l Loader) BuildSnapshot(ctx context.Context, b *trace.Builder, path string, into trace.Place) error {
	s, err := openFile(ctx, path)
	if err != nil {
		return err
	}
	defer s.close()
	return l.build(ctx, b, s, &into)
}

func (l Loader) build(ctx context.Context, b *trace.Builder, s *source, into *trace.Place) (err error) {
	var g *snapshot.Graph
	switch s.format {
	case V8:
		if g, err = v8.Read(input.Text(s)); err == nil {
			_, err = io.Copy(io.Discard, s) // a packed file's checksum comes last
		}
	case HPROF:
		b.SetRuntime(trace.JVM)
		g, err = hprof.Read(s, hprof.Layout{Header: l.JVMHeader, Reference: l.JVMReference})
	default:
		err = fmt.Errorf("this is neither a %s nor a %s", V8, HPROF)
	}
	if err != nil {
		return s.blame(ctx, err)
	}
	return g.Build(b, into)
}

func loadGarCoSim(ctx context.Context, first *source, path string, opts trace.Options) (*trace.Trace, error) {
	src := garcosim.Source{Name: first.name}
	info, err := os.Stat(path)
	isFile := path != Stdin && err == nil && info.Mode().IsRegular()
	if isFile {
		if src.ClassNames, err = classNames(ctx, path); err != nil {
			return nil, err
		}
	}
	unread := first
	src.Open = func() (io.Reader, error) {
		if s := unread; s != nil {
			unread = nil
			return s, nil
		}
		if !isFile {
			return nil, first.blame(ctx, errors.New("the trace mentions unreachable objects (zombies), so it must be read again: give it as a file, not through a pipe"))
		}
		s, err := openFile(ctx, path)
		if err != nil {
			return nil, err
		}
		first.closers = append(first.closers, s.closers...)
		return s, nil
	}
	return garcosim.Read(ctx, src, opts)
}

// classNames reads NAME.cls, if it is beside NAME.trace.
func classNames(ctx context.Context, path string) (map[uint64]string, error) {
	path = classFile(path)
	f, err := input.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer f.Close()
	return garcosim.ReadClassNames(ctx, f, path)
}

// Companions lists the other files that Load may read for a path, whether or not they exist.
func Companions(path string) []string {
	if path == Stdin {
		return nil
	}
	return []string{classFile(path)}
}

func classFile(path string) string {
	path = unpackedName(path)
	return strings.TrimSuffix(path, filepath.Ext(path)) + ".cls"
}
