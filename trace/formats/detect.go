package formats

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"

	"al.essio.dev/pkg/shellescape"

	"github.com/gcsim-project/gcsim/gclog"
	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/internal/lazy"
	"github.com/gcsim-project/gcsim/trace"
	"github.com/gcsim-project/gcsim/trace/internal/hprof"
)

// A Format is a kind of trace file. The empty one means that a file is no trace.
type Format string

// The formats.
const (
	Text      Format = "gcsim text trace"
	Binary    Format = "gcsim binary trace"
	GarCoSim  Format = "GarCoSim trace"
	V8        Format = "V8 heap snapshot"
	HPROF     Format = "JVM heap dump"
	Heaptrack Format = "heaptrack recording"
	// Pipe is what Detect says of a pipe or device, which can be read only once. Load takes it.
	Pipe Format = "pipe"
)

// Detect tells a file's format by its content.
func Detect(path string) (Format, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return Pipe, nil
	}
	s, err := openFile(context.Background(), path)
	if err != nil {
		return "", err
	}
	defer s.close()
	return s.format, nil
}

// headLength is how far into a file its first line that is no comment may be.
const headLength = 1 << 18

// A source is an open file, unpacked.
type source struct {
	*bufio.Reader
	name    string
	format  Format
	closers []io.Closer
}

func (s *source) close() {
	for _, c := range s.closers {
		c.Close()
	}
}

func openFile(ctx context.Context, path string) (*source, error) {
	f, err := input.Open(path)
	if err != nil {
		return nil, err
	}
	return open(ctx, &source{name: path, closers: []io.Closer{f}}, f)
}

func open(ctx context.Context, s *source, r io.Reader) (*source, error) {
	s.Reader = bufio.NewReaderSize(cancellable{ctx, r}, headLength)
	var head []byte
	err := s.unpack()
	if err == nil {
		if head, err = s.Peek(headLength); errors.Is(err, io.EOF) {
			err = nil
		}
		s.format = recognise(head, s.name)
	}
	if err != nil {
		err = fmt.Errorf("cannot be read to its end: %w", err)
	} else if s.format == "" {
		err = refuseLog(head, s.name)
	}
	if err != nil {
		s.close()
		return nil, s.blame(ctx, err)
	}
	return s, nil
}

func (s *source) unpack() error {
	unpacked, err := input.Unpack(s.Reader)
	if unpacked != nil {
		s.Reader, s.closers = bufio.NewReaderSize(unpacked, headLength), append(s.closers, unpacked)
	}
	return err
}

// refuseLog names a GC log or a profile as what it is.
func refuseLog(head []byte, name string) error {
	isLog, err := gclog.Recognize(head)
	if isLog {
		return fmt.Errorf("this is a GC log, not a workload; make a scenario of it with: gcsim fit %s -o app.yaml", shellescape.Quote(name))
	}
	return err
}

// blame puts the file's name before an error that has no position.
func (s *source) blame(ctx context.Context, err error) error {
	if _, placed := errors.AsType[*input.Error](err); err == nil || placed {
		return err
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return &input.Error{Position: input.Position{File: s.name}, Err: err}
}

type cancellable struct {
	ctx context.Context
	r   io.Reader
}

func (c cancellable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.r.Read(p)
}

// firstLines knows each text format by its first line. A text trace is known
// without its header too, so that the error can say what is missing.
var firstLines = []struct {
	format  Format
	pattern func() *regexp.Regexp
}{
	{Text, lazy.Regexp(`(?i)^(` + trace.TextMagic + `\b|(class|resource|new)[ \t]+[^:\s]+[ \t]+[^:\s])`)},
	{Heaptrack, lazy.Regexp(`^v[ \t]+[0-9a-f]+[ \t]+[0-9a-f]+\s*$`)},
	{GarCoSim, lazy.Regexp(`(?i)^[-+awcrsx][ \t]+[a-z#]\d+(\s|$)`)},
}

var v8Start = lazy.Regexp(`^\s*\{\s*"snapshot"\s*:\s*\{`)

func recognise(head []byte, name string) Format {
	if bytes.HasPrefix(head, []byte(trace.BinaryMagic[:4])) {
		return Binary
	}
	if bytes.HasPrefix(head, []byte(hprof.Magic)) {
		return HPROF
	}
	text := input.Decoded(head)
	if v8Start().Match(text) && bytes.Contains(text, []byte(`"node_fields"`)) {
		return V8
	}
	for line := range bytes.Lines(text) {
		if line = bytes.TrimSpace(line); len(line) == 0 || line[0] == '#' || line[0] == '%' {
			continue
		}
		for _, first := range firstLines {
			if first.pattern().Match(line) {
				return first.format
			}
		}
		break
	}
	// A file that is spoilt at its very start gets the error of the format that its name promises.
	return map[string]Format{".gct": Binary, ".heapsnapshot": V8, ".hprof": HPROF}[filepath.Ext(unpackedName(name))]
}

var packedEnding = lazy.Regexp(`(?i)\.(gz|zst)$`)

func unpackedName(path string) string { return packedEnding().ReplaceAllString(path, "") }
