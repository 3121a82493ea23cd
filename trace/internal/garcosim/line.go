package garcosim

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/trace/internal/lines"
)

// A line is an operation and its fields, each a tag and a number.
type line struct {
	op     byte
	given  uint32 // a bit for each tag
	values [32]uint64
}

// tagIndex takes letters in either case, and gives '#' a place that no letter has.
func tagIndex(tag byte) uint8 {
	if tag == '#' {
		return 0
	}
	return tag & 31
}

func (l *line) has(tag byte) bool { return l.given&(1<<tagIndex(tag)) != 0 }

// get returns 0 for a field that is not there.
func (l *line) get(tag byte) uint64 {
	if !l.has(tag) {
		return 0
	}
	return l.values[tagIndex(tag)]
}

// required lists the fields that each operation must have.
var required = map[byte]string{'a': "OSN", '+': "O", '-': "O", 'w': "P#O", 'c': "CO", 'x': "L"}

var requiredBits = func() (of [256]uint32) {
	for op, tags := range required {
		for _, tag := range []byte(tags) {
			of[op] |= 1 << tagIndex(tag)
		}
	}
	return of
}()

func (l *line) complete() bool { return requiredBits[l.op]&^l.given == 0 }

// missing names the first field that an incomplete line lacks.
func (l *line) missing() error {
	tags := required[l.op]
	first := strings.IndexFunc(tags, func(tag rune) bool { return !l.has(byte(tag)) })
	return fmt.Errorf("operation %q needs the field %c", l.op, tags[first])
}

const (
	noTag = 32
	// longestField is a space, a tag, and as many digits as cannot overflow.
	longestField = 21
)

// tagIndexes has the tagIndex of each byte that is a tag, and noTag for the others.
var tagIndexes = func() (of [256]uint8) {
	for c := range of {
		if of[c] = noTag; c == '#' || byte(c|0x20)-'a' < 26 {
			of[c] = tagIndex(byte(c))
		}
	}
	return of
}()

func blank(c byte) bool { return c == ' ' || c == '\t' || c == '\r' }

// parse takes the line that starts at an index of text, and returns where the next does.
// It leaves op 0 for a blank line or a comment.
func (l *line) parse(text []byte, at uint) (uint, error) {
	for blank(text[at]) {
		at++
	}
	if l.op, l.given = 0, 0; text[at] == '%' || text[at] == '\n' {
		return nextLine(text, at), nil
	}
	l.op = text[at] | 0x20 // lower case; + and - have that bit
	for at++; ; {
		var enough bool
		if at, enough = l.plainFields(text, at); enough {
			return nextLine(text, at), nil
		}
		if text[at] == '\n' {
			return at + 1, nil
		}
		// What plainFields stops at is rare, and is looked at slowly.
		for blank(text[at]) {
			at++
		}
		if text[at] == '%' || text[at] == '\n' {
			return nextLine(text, at), nil
		}
		end := at + uint(bytes.IndexAny(text[at:], " \t\r\n"))
		if err := l.oddField(text[at], string(text[at+1:end])); err != nil {
			return at, err
		}
		at = end
	}
}

func nextLine(text []byte, at uint) uint { return at + uint(bytes.IndexByte(text[at:], '\n')) + 1 }

// plainFields takes fields that are one space, a new tag and a few digits. It
// returns where it stopped, and whether the rest of the line is of no use.
func (l *line) plainFields(text []byte, at uint) (stop uint, enough bool) {
	// Half of all lines are reads, and nothing after their object matters.
	given, last := uint64(l.given)|1<<noTag, uint8(noTag)
	if l.op == 'r' {
		last = tagIndex('O')
	}
	for c := text[at]; c == ' ' && !enough; {
		index := tagIndexes[text[at+1]]
		if given&(1<<(index%64)) != 0 || text[at+2]-'0' > 9 {
			break
		}
		v, i := uint64(text[at+2]-'0'), at+3
		for c = text[i]; c-'0' <= 9; c = text[i] {
			v = v*10 + uint64(c-'0')
			i++
		}
		if i-at > longestField || c > ' ' {
			break
		}
		given |= 1 << (index % 64)
		l.values[index%32], at, enough = v, i, index == last
	}
	l.given = uint32(given)
	return at, enough
}

// oddField takes a field that is not a tag and a few digits.
func (l *line) oddField(tag byte, number string) error {
	field := string(tag) + number
	letter := (tag|0x20)-'a' < 26
	if _, err := strconv.ParseInt(number, 10, 64); err == nil && letter && !strings.ContainsRune(needed[l.op], rune(tag&^0x20)) {
		return nil // negative or repeated, but of no use here
	}
	v, err := strconv.ParseUint(number, 10, 64)
	switch {
	case err != nil || !letter && tag != '#':
		return fmt.Errorf("%.80q is not a field (a tag and a decimal number, such as O17)", field)
	case l.has(tag):
		return fmt.Errorf("the field %c is given twice", tag)
	}
	l.given |= 1 << tagIndex(tag)
	l.values[tagIndex(tag)] = v
	return nil
}

// needed lists the tags that mean something to each operation.
var needed = map[byte]string{'a': "OSNTC", '+': "OT", '-': "OT", 'w': "PO", 'c': "CFO", 'r': "O", 's': "PO", 'x': "L"}

var classLine = regexp.MustCompile(`(?i)^\s*C(\d{1,18})(?:\s+[I#]\d+)*\s+(\S.*?)\s*$`)

// ReadClassNames reads the .cls file that may come with a trace.
func ReadClassNames(ctx context.Context, r io.Reader, name string) (map[uint64]string, error) {
	names := map[uint64]string{}
	return names, lines.Each(ctx, r, &input.Position{File: name}, func(text []byte) error {
		if m := classLine.FindSubmatch(text); m != nil {
			id, _ := strconv.ParseUint(string(m[1]), 10, 64) // the pattern has checked it
			names[id] = strings.ToValidUTF8(string(m[2]), "\uFFFD")
		} else if text = bytes.TrimSpace(text); len(text) > 0 && text[0] != '%' {
			return fmt.Errorf("%.80q does not name a class (write: C1 I48 #3 NAME)", text)
		}
		return nil
	})
}
