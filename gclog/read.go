package gclog

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/object"
)

const (
	maxBytes   = 8 << 30 // of a file, unpacked
	maxEntries = 4_000_000
	// A longer line is the program's own, and only its end is looked at.
	longestLine = 1 << 16
	// headLength is how much of a file's start says what it is.
	headLength = 1 << 18
)

// Read reads the runs in some files, which may be packed with gzip or zstd. Files that continue one
// another are one run, in whatever order they are named. Each run has at least one collection.
func Read(ctx context.Context, paths ...string) ([]*Log, error) {
	var all []*stretch
	for i, path := range paths {
		if slices.Contains(paths[:i], path) {
			continue
		}
		f, err := input.Open(path)
		if err != nil {
			return nil, err
		}
		stretches, err := scan(ctx, f, path)
		if f.Close(); err != nil {
			return nil, err
		}
		all = append(all, stretches...)
	}
	return assembleAll(all)
}

// ReadOne is Read for files that must hold one run.
func ReadOne(ctx context.Context, paths ...string) (*Log, error) {
	logs, err := Read(ctx, paths...)
	if err != nil {
		return nil, err
	}
	if len(logs) > 1 {
		return nil, logs[1].start.Errorf("this does not continue what starts at %s; give the log of one run, with all of its rotated files", logs[0].start)
	}
	return logs[0], nil
}

// Parse is Read for one stream, which errors call name.
func Parse(ctx context.Context, r io.Reader, name string) ([]*Log, error) {
	stretches, err := scan(ctx, r, name)
	if err != nil {
		return nil, err
	}
	return assembleAll(stretches)
}

// A stretch is the lines of one file that belong to one run.
type stretch struct {
	start input.Position
	// header holds what the lines outside collections say, and the files.
	header  Log
	origin  object.Nanos // the time of the line that names the collector
	entries []entry
	// first and last are the least and the greatest number of a collection.
	first, last int64
	exit        exit
}

// An entry is a line that ends a pause, or says what a concurrent cycle freed.
type entry struct {
	id       int64
	time     object.Nanos
	pause    Kind // or empty
	duration object.Nanos
	// sized says that the line gives Before and After. Kind is empty unless it also ends a collection.
	sized bool
	Collection
}

// An exit is the heap as the JVM prints it at its end.
type exit struct {
	seen bool
	time object.Nanos
	used object.Bytes
}

// A scanner parts a file's lines into stretches.
type scanner struct {
	at        input.Position
	stretches []*stretch
	entries   int
	// details holds what has been said of the collection numbered detailsOf, before the line that ends it.
	details   details
	detailsOf int64
	// said is the last line, less its decorators.
	said string
	// broken is the first line that is only part of one of Go's.
	broken input.Position
}

// repeats reports a line that says what the last one did, as when a JVM logs to both streams and they are saved as one.
func (s *scanner) repeats(message string) bool {
	last := s.said
	s.said = message
	return message == last
}

type source struct {
	*bufio.Reader
	io.Closer
}

func unpacked(r io.Reader) (source, error) {
	raw := bufio.NewReaderSize(r, headLength)
	inner, err := input.Unpack(raw)
	if inner == nil {
		return source{raw, io.NopCloser(nil)}, err
	}
	return source{bufio.NewReaderSize(inner, headLength), inner}, nil
}

func scan(ctx context.Context, r io.Reader, name string) ([]*stretch, error) {
	s := &scanner{at: input.Position{File: name}}
	unreadable := func(err error) error { return input.Position{File: name}.Errorf("cannot be read to its end: %w", err) }
	raw, err := unpacked(r)
	if err != nil {
		return nil, unreadable(err)
	}
	defer raw.Close()
	head, _ := raw.Peek(headLength) // an error comes again with the next read
	unusable := unusable(head)
	limited := &io.LimitedReader{R: input.Text(raw), N: maxBytes}
	lines := bufio.NewScanner(limited)
	lines.Buffer(nil, 2*longestLine)
	lines.Split(splitLines)
	for ctx.Err() == nil && lines.Scan() {
		if bytes.ContainsAny(lines.Bytes(), "\r\n") || len(lines.Bytes()) < longestLine {
			s.at.Line++
		}
		if err := s.line(strings.TrimSpace(lines.Text())); err != nil {
			return nil, err
		}
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case lines.Err() != nil:
		return nil, unreadable(lines.Err())
	case limited.N == 0:
		return nil, s.at.Errorf("the log is longer than the limit of %s", object.Bytes(maxBytes))
	case s.stretches == nil && s.broken.Line > 0:
		return nil, s.broken.Errorf("this is part of a line of Go's gctrace, and the file has no whole one; save it without wrapping or cutting the lines")
	case s.stretches == nil:
		return nil, input.Position{File: name}.Errorf("%w", cmp.Or(unusable, errNoLog))
	}
	return s.stretches, nil
}

var errNoLog = errors.New("no line of this file is of a GC log; " + askJVM + ", or a Go program with " + askGo)

// splitLines ends a line at LF, CRLF or CR, and cuts a very long one into pieces.
func splitLines(data []byte, atEOF bool) (int, []byte, error) {
	end := bytes.IndexAny(data, "\r\n") + 1
	switch {
	case end == 0 && len(data) >= longestLine+longestLine/2:
		end = longestLine
	case end == 0 && atEOF && len(data) > 0:
		end = len(data)
	case end == 0, end == len(data) && data[end-1] == '\r' && !atEOF:
		return 0, nil, nil
	case end < len(data) && data[end-1] == '\r' && data[end] == '\n':
		end++
	}
	return end, data[:end], nil
}

func (s *scanner) line(text string) error {
	if s.entries > maxEntries {
		return s.at.Errorf("the log has more than the limit of %d pauses", maxEntries)
	}
	if text = unwrapped(text); strings.Contains(text, " ms clock, ") {
		return s.goLine(text)
	}
	s.hotSpotLine(text)
	return nil
}

// current returns the stretch that the line being read belongs to.
func (s *scanner) current() *stretch {
	if s.stretches == nil {
		return s.open()
	}
	return s.stretches[len(s.stretches)-1]
}

func (s *scanner) open() *stretch {
	s.stretches = append(s.stretches, &stretch{start: s.at, header: Log{Files: []string{s.at.File}}})
	return s.current()
}

func (s *scanner) add(e entry) {
	st := s.current()
	if st.entries == nil {
		st.first = e.id
	}
	st.entries, st.first, st.last = append(st.entries, e), min(st.first, e.id), max(st.last, e.id)
	s.entries++
}

// continues reports whether next takes up where s ends. A cycle may be logged in both, and a
// number may be missing, as not every cycle that starts has a line that ends it.
func (s *stretch) continues(next *stretch) bool {
	a, b := s.header.Collector, next.header.Collector
	switch {
	case next.header.Whole, s.exit.seen, a != "" && b != "" && a != b:
		return false
	case next.entries == nil:
		return next.exit.seen && (s.entries == nil || next.exit.time >= s.entries[len(s.entries)-1].time)
	case s.entries == nil:
		return s.header.Whole && next.first == 0
	}
	return next.entries[0].time >= s.entries[len(s.entries)-1].time && next.last >= s.last && next.first <= s.last+2 && next.first >= s.first && next.first+openCycles >= s.last
}

// openCycles is the most young collections that are taken to fall within one concurrent cycle.
const openCycles = 200

func (s *stretch) join(next *stretch) {
	h := &s.header
	if file := next.header.Files[0]; !slices.Contains(h.Files, file) {
		h.Files = append(h.Files, file)
	}
	h.Collector, h.Cores, h.MaxHeap = cmp.Or(h.Collector, next.header.Collector), max(h.Cores, next.header.Cores), cmp.Or(h.MaxHeap, next.header.MaxHeap)
	h.Generational, h.Timed = h.Generational || next.header.Generational, h.Timed || next.header.Timed
	s.entries, s.last, s.exit = append(s.entries, next.entries...), max(s.last, next.last), next.exit
}

const maxStretches = 10_000

// assembleAll joins the stretches into runs. Runs keep the order in which their starts were read.
func assembleAll(stretches []*stretch) (logs []*Log, err error) {
	if len(stretches) > maxStretches {
		return nil, stretches[maxStretches].start.Errorf("the collections' numbers start again more often than the limit of %d times", maxStretches)
	}
	rank := func(s *stretch) int64 {
		if s.header.Whole {
			return -1
		} else if s.entries == nil {
			return 1 << 62
		}
		return s.last
	}
	var runs []*stretch
	for _, s := range slices.SortedStableFunc(slices.Values(stretches), func(a, b *stretch) int { return cmp.Compare(rank(a), rank(b)) }) {
		if i := slices.IndexFunc(runs, func(run *stretch) bool { return run.continues(s) }); i >= 0 {
			runs[i].join(s)
		} else {
			runs = append(runs, s)
		}
	}
	for _, run := range runs {
		if log := run.assemble(); log.Collections != nil {
			logs = append(logs, log)
		} else if !slices.ContainsFunc(stretches, func(s *stretch) bool { return s != run && s.start.File == run.start.File }) {
			return nil, input.Position{File: run.start.File}.Errorf("%w", errNoCollection)
		}
	}
	if logs == nil {
		return nil, input.Position{File: stretches[0].start.File}.Errorf("%w", errNoCollection)
	}
	return logs, nil
}

var errNoCollection = errors.New("this log has no collection; log a longer run, or one in a smaller heap")
