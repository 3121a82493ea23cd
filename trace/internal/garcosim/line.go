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

// missing names the first of tags that the line lacks.
func (l *line) missing(tags string) error {
	for _, tag := range []byte(tags) {
		if !l.has(tag) {
			return fmt.Errorf("operation %q needs the field %c", l.op, tag)
		}
	}
	return nil
}

// parse leaves op 0 for a blank line or a comment.
func (l *line) parse(text []byte) error {
	l.op, l.given = 0, 0
	for i := 0; i < len(text); i++ {
		c := text[i]
		switch {
		case c == ' ' || c == '\t' || c == '\r':
			continue
		case c == '%':
			return nil
		case l.op == 0:
			l.op = c | 0x20 // lower case; + and - have that bit
			continue
		}
		start, v := i, uint64(0)
		for ; i+1 < len(text) && text[i+1]-'0' <= 9; i++ {
			v = v*10 + uint64(text[i+1]-'0')
		}
		bit := uint32(1) << tagIndex(c)
		if uint(i-start-1) >= 19 || (c|0x20)-'a' >= 26 && c != '#' || l.given&bit != 0 || i+1 < len(text) && text[i+1] > ' ' {
			field := bytes.Fields(append([]byte{'.'}, text[start+1:]...))[0]
			if err := l.oddField(c, string(field[1:])); err != nil {
				return err
			}
			i = start + len(field) - 1
			continue
		}
		l.given |= bit
		if l.values[tagIndex(c)] = v; c == 'O' && l.op == 'r' {
			break // half of all lines are reads, and nothing else in them matters
		}
	}
	return nil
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
