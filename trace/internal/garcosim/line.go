package garcosim

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math/bits"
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

// tagBits has the bit of each byte that is a tag.
var tagBits = func() (of [256]uint32) {
	for _, tag := range []byte("#abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ") {
		of[tag] = 1 << tagIndex(tag)
	}
	return of
}()

func blank(c byte) bool { return c == ' ' || c == '\t' || c == '\r' }

// parse leaves op 0 for a blank line or a comment.
func (l *line) parse(text []byte) error {
	for len(text) > 0 && blank(text[0]) {
		text = text[1:]
	}
	if l.op, l.given = 0, 0; len(text) == 0 || text[0] == '%' {
		return nil
	}
	l.op = text[0] | 0x20 // lower case; + and - have that bit
	for at := l.plainFields(text, 1); at < uint(len(text)); {
		// What plainFields stops at is rare, and is looked at slowly.
		rest := bytes.TrimLeft(text[at:], " \t\r")
		if len(rest) == 0 || rest[0] == '%' {
			return nil
		}
		length := bytes.IndexAny(rest, " \t\r")
		if length < 0 {
			length = len(rest)
		}
		if err := l.oddField(rest[0], string(rest[1:length])); err != nil {
			return err
		}
		at = l.plainFields(text, uint(len(text)-len(rest)+length))
	}
	return nil
}

// plainFields takes fields that are one space, a new tag and a few digits, and returns where it stopped.
func (l *line) plainFields(text []byte, at uint) uint {
	end := uint(len(text))
	for at+2 < end && text[at] == ' ' {
		tag, v, i := text[at+1], uint64(0), at+2
		for ; i < end && text[i]-'0' <= 9; i++ {
			v = v*10 + uint64(text[i]-'0')
		}
		bit := tagBits[tag] &^ l.given
		if bit == 0 || i-at-3 >= 19 || i < end && text[i] != ' ' {
			break
		}
		l.given |= bit
		if l.values[bits.TrailingZeros32(bit)%32], at = v, i; tag == 'O' && l.op == 'r' {
			return end // half of all lines are reads, and nothing else in them matters
		}
	}
	return at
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
