// Package texttable prints aligned tables for a terminal.
package texttable

import (
	"bytes"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
)

// Width is the width of an ordinary terminal.
const Width = 80

const gap = 2

// A Table is rows of cells under a row of titles.
type Table struct {
	titles []string
	right  []bool
	rows   [][]string
}

// New starts a table. A title that starts with ">" heads a column that is
// aligned on the right, as figures are; the mark is not printed.
func New(titles ...string) *Table {
	t := &Table{}
	for _, title := range titles {
		title, right := strings.CutPrefix(title, ">")
		t.titles = append(t.titles, Clean(title))
		t.right = append(t.right, right)
	}
	return t
}

// Add adds a row of at most one cell per column. The last cell of a short row
// runs on under the remaining columns, and widens none of them.
func (t *Table) Add(cells ...string) {
	row := make([]string, len(cells))
	for i, cell := range cells {
		row[i] = Clean(cell)
	}
	t.rows = append(t.rows, row)
}

// String lays the table out. Nothing is ever cut: where that keeps the table
// within Width, a long first cell gets a line of its own.
func (t *Table) String() string {
	rows := append([][]string{t.titles}, t.rows...)
	widths := t.widths(rows)
	var b strings.Builder
	var line []byte
	blanks := func(n int) {
		for range n {
			line = append(line, ' ')
		}
	}
	for _, row := range rows {
		line = line[:0]
		for i, cell := range row {
			switch pad := widths[i] - columns(cell); {
			case t.runsOn(row, i):
				line = append(line, cell...)
			case pad < 0:
				b.WriteString(cell + "\n")
				line = line[:0]
				blanks(widths[i] + gap)
			case t.right[i]:
				blanks(pad)
				line = append(line, cell...)
				blanks(gap)
			default:
				line = append(line, cell...)
				blanks(pad + gap)
			}
		}
		line = append(bytes.TrimRight(line, " "), '\n')
		b.Write(line)
	}
	return b.String()
}

// columns returns the width of clean text on a terminal. Most is ASCII, which a table of a million rows cannot afford to segment.
func columns(s string) int {
	if isPlain(s) {
		return len(s)
	}
	return uniseg.StringWidth(s)
}

// isPlain reports whether text is all printable ASCII.
func isPlain(s string) bool {
	for i := range len(s) {
		if s[i] < ' ' || s[i] > '~' {
			return false
		}
	}
	return true
}

// Write prints the table.
func (t *Table) Write(w io.Writer) error {
	_, err := io.WriteString(w, t.String())
	return err
}

func (t *Table) runsOn(row []string, i int) bool {
	return i == len(row)-1 && len(row) < len(t.titles)
}

func (t *Table) widths(rows [][]string) []int {
	widths := make([]int, len(t.titles))
	for _, row := range rows {
		for i, cell := range row {
			if !t.runsOn(row, i) {
				widths[i] = max(widths[i], columns(cell))
			}
		}
	}
	room := Width
	for i := 1; i < len(widths); i++ {
		room -= gap + widths[i]
	}
	if len(widths) > 1 && room >= columns(t.titles[0]) {
		widths[0] = min(widths[0], room)
	}
	return widths
}

// Clean spells out, as Go would (\n, \x1b), the characters that could move a
// cursor, reorder the text around them, or make an XML file ill-formed.
func Clean(s string) string {
	if isPlain(s) {
		return s
	}
	s = strings.ToValidUTF8(s, string(unicode.ReplacementChar))
	if !strings.ContainsFunc(s, disruptive) {
		return s
	}
	var b strings.Builder
	for _, r := range s {
		if disruptive(r) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func disruptive(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 &&
		unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp, unicode.Noncharacter_Code_Point)
}

// Wrap cleans a paragraph and breaks it at blanks into lines within Width,
// each ended by a newline. Lines after the first start with indent.
func Wrap(text, indent string) string {
	var b strings.Builder
	used := 0
	for i, word := range strings.Split(Clean(text), " ") {
		width := columns(word)
		switch {
		case i == 0:
		case used+1+width > Width && used > len(indent):
			b.WriteString("\n" + indent)
			used = len(indent)
		default:
			b.WriteByte(' ')
			used++
		}
		b.WriteString(word)
		used += width
	}
	return b.String() + "\n"
}
