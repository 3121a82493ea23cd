package trace

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"unicode"

	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/object"
)

// These read the lines of a text trace that neither allocate, store nor load.

func (t *textReader) work(args [][]byte) error {
	// Exact arithmetic on units is slow, and a program has few different times, or prints nanoseconds.
	const remembered = 1 << 12
	compute := t.b.Work
	if last := len(args) - 1; last > 0 && is(args[last], noSafepoint) {
		compute, args = t.b.Spin, args[:last]
	}
	if len(args) == 1 {
		if digits, ok := bytes.CutSuffix(args[0], []byte("ns")); ok {
			if n, ok := decimal(digits); ok {
				compute(object.Nanos(n))
				return nil
			}
		}
	}
	text := joined(args)
	time, ok := t.times[text]
	if !ok {
		var err error
		if time, err = object.ParseNanos(text); err != nil {
			return err
		}
		if len(t.times) < remembered {
			t.times[text] = time
		}
	}
	compute(time)
	return nil
}

// Words that may end a line.
const (
	noSafepoint = "no-safepoint"
	keepSoft    = "keep-soft"
)

func (t *textReader) enter(args [][]byte) error {
	name, rest := string(args[0]), args[1:]
	var at []byte
	if i := slices.IndexFunc(rest, func(f []byte) bool { return len(f) >= 3 && is(f[:3], "at=") }); i >= 0 {
		n := 1
		if _, err := object.ParseNanos(string(rest[i][3:])); err != nil && i+1 < len(rest) { // the unit may stand apart
			n++
		}
		at = bytes.Join(rest[i:i+n], []byte(" "))[3:]
		rest = slices.Delete(rest, i, i+n)
	}
	pragmas, err := object.ParsePragmas(words(rest...)...)
	if err != nil {
		return err
	}
	if at == nil {
		t.b.Enter(name, pragmas)
		return nil
	}
	time, err := object.ParseNanos(string(at))
	if err != nil {
		return fmt.Errorf("at: %w", err)
	}
	t.b.Arrive(name, pragmas, time)
	return nil
}

func (t *textReader) thread(args [][]byte) error {
	t.b.Thread(t.b.DeclareThread(string(args[0])))
	return nil
}

// bare reads an event that is one word.
func bare(act func(*Builder)) func(*textReader, [][]byte) error {
	return func(t *textReader, _ [][]byte) error {
		act(t.b)
		return nil
	}
}

func (t *textReader) loads(args [][]byte) error {
	n, err := quantity(args[0], object.ParseCount)
	if err == nil {
		t.b.Loads(n)
	}
	return err
}

// onObject reads an event that names only an object.
func onObject(act func(*Builder, ID)) func(*textReader, [][]byte) error {
	return func(t *textReader, args [][]byte) error {
		id, err := t.object(args[0])
		if err == nil {
			act(t.b, id)
		}
		return err
	}
}

// noHints stands where an overlay has removed all of a hint event's adjectives.
const noHints = "none"

func (t *textReader) hint(args [][]byte) error {
	id, err := t.object(args[0])
	var hints object.Hints
	if err == nil && (len(args) > 2 || !is(args[1], noHints)) {
		hints, err = parseHints(words(args[1:]...))
	}
	if err == nil {
		t.b.Hint(id, hints)
	}
	return err
}

func (t *textReader) collect(args [][]byte) error {
	call := func(ask func(int64), field []byte) error {
		n, err := quantity(field, object.ParseCount)
		if err == nil {
			ask(n)
		}
		return err
	}
	switch {
	case len(args) == 0:
		t.b.Collect(1)
		return nil
	case len(args) == 1 && is(args[0], keepSoft):
		t.b.CollectGently(1)
		return nil
	case len(args) == 2 && bytes.IndexByte(args[0], '=') >= 0:
		return errors.New("nothing may follow generation=N")
	case len(args) == 2 && !is(args[1], keepSoft):
		return input.Unknown("word", string(args[1]), []string{keepSoft})
	case len(args) == 2:
		return call(t.b.CollectGently, args[0])
	case bytes.IndexByte(args[0], '=') < 0:
		return call(t.b.Collect, args[0])
	}
	return eachOption(args, []string{"generation"}, func(_ string, value []byte) error {
		return call(t.b.CollectGeneration, value)
	})
}

func (t *textReader) finalize(args [][]byte) error {
	if len(args) == 2 && !is(args[1], "recursive") {
		return input.Unknown("word", string(args[1]), []string{"recursive"})
	}
	id, err := t.object(args[0])
	if err == nil {
		t.b.Finalize(id, len(args) == 2)
	}
	return err
}

func (t *textReader) request(args [][]byte) error {
	if bytes.IndexByte(args[0], '=') >= 0 {
		return errors.New("name the collector first (write: request COLLECTOR KEY=VALUE...)")
	}
	var settings []string
	for _, field := range args[1:] {
		if n := len(settings); n > 0 && bytes.IndexFunc(field, func(r rune) bool { return !unicode.IsLetter(r) }) < 0 &&
			settings[n-1][len(settings[n-1])-1]-'0' <= 9 {
			settings[n-1] += " " + string(field) // a unit
		} else if len(field) > 0 {
			settings = append(settings, string(field))
		}
	}
	t.b.Request(string(args[0]), settings...)
	return nil
}

func (t *textReader) label(args [][]byte) error {
	t.b.Label(string(args[0]))
	return nil
}
