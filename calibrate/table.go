package calibrate

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/internal/lazy"
)

const maxLogBytes = 64 << 20

// A pauseLog is a CSV file of real pauses. One rule reads it: the header is the
// line that names the column of times, whatever stands above it is a title, and
// each row below it is a pause.
type pauseLog struct {
	path, text string
	// duration is the name by which the header was found, or empty for the default.
	duration string
	header   row
	rows     []row
	// decimalComma goes with semicolons, as spreadsheets in much of Europe save them.
	decimalComma bool
}

type row struct {
	line  int
	cells []string
}

// fold makes words equal that differ only in case, in surrounding blanks, or in how accents are encoded.
func fold(word string) string { return norm.NFC.String(strings.ToLower(strings.TrimSpace(word))) }

var (
	comment = lazy.Regexp(`(?m)^#( .*)?$`)
	aTime   = lazy.Regexp(`^[.,]?\d[\d_.,]*(e[+-]?\d+)?\s*(\pL?s)?$`)
)

func readLog(path string) (*pauseLog, error) {
	text, err := input.ReadText(path, maxLogBytes)
	if err != nil {
		return nil, err
	}
	lines := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))
	return &pauseLog{path: path, text: comment().ReplaceAllString(lines, "")}, nil
}

func (l *pauseLog) at(line int) input.Position { return input.Position{File: l.path, Line: line} }

// isTimes reports whether a cell names the column of times.
func (l *pauseLog) isTimes(cell string) bool {
	if l.duration == "" {
		return strings.Contains(cell, "duration")
	}
	return cell == l.duration
}

func cellReader(text string, separator rune) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.TrimLeadingSpace = separator, -1, separator != '\t'
	return r
}

// split parts a line by the separator that gives the most cells.
func split(line string) (cells []string, separator rune) {
	separator = ','
	for _, each := range ",;\t" {
		if parts, _ := cellReader(line, each).Read(); len(parts) > len(cells) {
			cells, separator = parts, each
		}
	}
	for i := range cells {
		cells[i] = fold(cells[i])
	}
	return cells, separator
}

// maxTitleLines bounds the search for the header.
const maxTitleLines = 1000

// findHeader takes the last line that names the column of times before the first
// time in it, as a title may have the same word. Failing that it takes the widest
// line, whose cells the error then offers.
func (l *pauseLog) findHeader() (offset int, separator rune) {
	l.header, separator = row{line: 1}, ','
	column, number, end := -1, 0, 0
	for line := range strings.Lines(l.text) {
		number, end = number+1, end+len(line)
		cells, parting := split(line)
		named := slices.IndexFunc(cells, l.isTimes)
		switch {
		case number > maxTitleLines, column >= 0 && column < len(cells) && aTime().MatchString(cells[column]):
			return offset, separator
		case named >= 0, column < 0 && len(cells) > len(l.header.cells):
			l.header, column, offset, separator = row{number, cells}, named, end, parting
		}
	}
	return offset, separator
}

// parse finds the header by the name of the column of times, and reads the rows below it.
func (l *pauseLog) parse(duration string) error {
	if l.rows != nil && l.duration == fold(duration) {
		return nil
	}
	l.duration, l.rows = fold(duration), nil
	offset, separator := l.findHeader()
	l.decimalComma = separator == ';'
	r := cellReader(l.text[offset:], separator)
	for {
		cells, err := r.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			return l.at(l.header.line+bad.Line).Errorf("%w", bad.Err)
		}
		line, _ := r.FieldPos(0)
		if err := l.add(row{l.header.line + line, cells}); err != nil {
			return err
		}
	}
	if l.rows == nil {
		return l.at(l.header.line).Errorf("expected a header, and then a row for each pause; leave out a run that had none")
	}
	return nil
}

func (l *pauseLog) add(r row) error {
	for i, cell := range r.cells {
		r.cells[i] = fold(cell)
	}
	filled := func(cell string) bool { return cell != "" }
	switch columns := len(l.header.cells); {
	case !slices.ContainsFunc(r.cells, filled):
	case len(r.cells) < columns || slices.ContainsFunc(r.cells[columns:], filled):
		return l.at(r.line).Errorf("this row has %d cells, and the header on line %d has %d; each row below the header must be a pause", len(r.cells), l.header.line, columns)
	default:
		l.rows = append(l.rows, r)
	}
	return nil
}
