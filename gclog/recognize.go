package gclog

import (
	"errors"
	"os"
	"regexp"
	"strings"

	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/internal/lazy"
)

const (
	askJVM = "run java 9 or later with -Xlog:gc*:file=gc.log"
	askGo  = "GODEBUG=gctrace=1, and keep its standard error"
)

// others are the files that are handed in for a GC log, but are none that can be read.
var others = []struct {
	pattern func() *regexp.Regexp
	what    string
}{
	{lazy.Regexp(`^FLR\x00`), "this is a JFR recording, which gcsim does not read; for a GC log, " + askJVM},
	{lazy.Regexp(`(?s)^[\nHZ].*\x32\x0b(alloc_space|nanoseconds)|^heap profile: \d+: \d+ \[`),
		"this is a pprof profile, which has no lifetimes; for a GC log, run the program with " + askGo},
	{lazy.Regexp(`^go 1\.\d+ trace\x00`), "this is a Go execution trace, which gcsim does not read; for a GC log, run the program with " + askGo},
	{lazy.Regexp(`<verbosegc\b`), "this is a log of OpenJ9's collector, and gcsim reads HotSpot's; on HotSpot, " + askJVM},
	{lazy.Regexp(`\[(Full GC|GC)[ -].*\d ?secs\]|CommandLine flags: .*-XX:\+PrintGC`), "this is a GC log of JDK 8 or older, which gcsim does not read; " + askJVM},
}

// unusable names what a file is, by its start, if that is one of the others.
func unusable(head []byte) error {
	text := input.Decoded(head)
	for _, other := range others {
		if other.pattern().Match(text) {
			return errors.New(other.what)
		}
	}
	return nil
}

// Recognize tells by the start of a file, unpacked, whether it is a GC log. The error names one
// that cannot be read, or a profile, and says how to get a log that can.
func Recognize(head []byte) (bool, error) {
	s := &scanner{}
	for line := range strings.Lines(string(input.Decoded(head))) {
		if s.line(strings.TrimSpace(line)) != nil || s.stretches != nil {
			return true, nil
		}
	}
	return false, unusable(head)
}

// RecognizeFile is Recognize for a file. One that cannot be read is no log, and that is for its reader to say.
func RecognizeFile(path string) (bool, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false, nil // a pipe can be read only once
	}
	f, err := os.Open(path)
	if err != nil {
		return false, nil
	}
	defer f.Close()
	r, err := unpacked(f)
	if err != nil {
		return false, nil
	}
	defer r.Close()
	head, _ := r.Peek(headLength)
	isLog, err := Recognize(head)
	if err != nil {
		return false, input.Position{File: path}.Errorf("%w", err)
	}
	return isLog, nil
}
