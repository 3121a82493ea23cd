package garcosim

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math/bits"
	"strconv"
	"strings"

	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/internal/lazy"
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

var endsField = [256]bool{' ': true, '\t': true, '\r': true, '\n': true}

func blank(c byte) bool { return c == ' ' || c == '\t' || c == '\r' }

// parse takes the line that starts at an index of text, and returns where the next does.
// It leaves op 0 for a blank line or a comment.
func (l *line) parse(text []byte, at uint) (uint, error) {
	if end := l.opening(text, at); end != 0 {
		if text[end] == '\n' {
			return end + 1, nil
		}
		at = end
	} else {
		for blank(text[at]) {
			at++
		}
		if l.op, l.given = 0, 0; text[at] == '%' || text[at] == '\n' {
			return nextLine(text, at), nil
		}
		l.op = lower(text[at])
		at++
	}
	for {
		if at = l.plainFields(text, at); text[at] == '\n' {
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

// lower leaves + and - as they are.
func lower(op byte) byte { return op | 0x20 }

// opening takes the start that nearly all lines have, without a loop: an operation, a thread of one digit,
// and a field of up to seven. It returns where that ends, or 0 for any other line.
func (l *line) opening(text []byte, at uint) uint {
	const each = 0x0101010101010101
	if uint(len(text)) < at+14 {
		return 0
	}
	b := (*[14]byte)(text[at : at+14])
	word := binary.LittleEndian.Uint64(b[6:]) ^ '0'*each
	digits := uint(bits.TrailingZeros64((word|(word+6*each))&(0xf0*each))) / 8
	thread, index := tagIndex('T'), tagIndexes[b[5]]
	if b[0] < '+' || b[1] != ' ' || b[2] != 'T' || b[3]-'0' > 9 || b[4] != ' ' || index == noTag || index == thread || digits-1 > 6 || !endsField[b[6+digits]] {
		return 0
	}
	// Neighbouring digits are joined: into pairs, then fours, then all.
	word <<= (64 - 8*digits) % 64
	word = word * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	word = word * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	l.op, l.given = lower(b[0]), 1<<thread|1<<(index%32)
	l.values[thread], l.values[index%32] = uint64(b[3]-'0'), word*(10000<<32+1)>>32
	return at + 6 + digits
}

// plainFields takes fields that are one space, a new tag and a few digits, and returns where it stopped.
func (l *line) plainFields(text []byte, at uint) uint {
	given := uint64(l.given) | 1<<noTag
	for c := text[at]; c == ' '; {
		index := tagIndexes[text[at+1]]
		if given&(1<<(index%64)) != 0 || text[at+2]-'0' > 9 {
			break
		}
		v, i := uint64(text[at+2]-'0'), at+3
		for c = text[i]; c-'0' <= 9; c = text[i] {
			v = v*10 + uint64(c-'0')
			i++
		}
		if i-at > longestField || !endsField[c] {
			break
		}
		given |= 1 << (index % 64)
		l.values[index%32], at = v, i
	}
	l.given = uint32(given)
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
	case number == "" && needed[lower(tag)] != "":
		return fmt.Errorf("%q looks like a second operation: each needs a line of its own", field)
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

var classLine = lazy.Regexp(`(?i)^\s*C(\d{1,18})(?:\s+[I#]\d+)*\s+(\S.*?)\s*$`)

// ReadClassNames reads the .cls file that may come with a trace.
func ReadClassNames(ctx context.Context, r io.Reader, name string) (map[uint64]string, error) {
	names := map[uint64]string{}
	return names, lines.Each(ctx, r, &input.Position{File: name}, func(text []byte) error {
		if m := classLine().FindSubmatch(text); m != nil {
			id, _ := strconv.ParseUint(string(m[1]), 10, 64) // the pattern has checked it
			names[id] = strings.ToValidUTF8(string(m[2]), "\uFFFD")
		} else if text = bytes.TrimSpace(text); len(text) > 0 && text[0] != '%' {
			return fmt.Errorf("%.80q does not name a class (write: C1 I48 #3 NAME)", text)
		}
		return nil
	})
}
