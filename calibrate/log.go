package calibrate

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/internal/yamlfile"
	"github.com/gcsim-project/gcsim/object"
)

const (
	maxLogBytes = 64 << 20
	// maxPause keeps the sum of the most rows that a file can hold from overflowing.
	maxPause = 240 * object.Second
)

var timeUnits = []string{"ns", "us", "µs", "ms", "s"}

// A pauseLog is a CSV file of real pauses.
type pauseLog struct {
	path   string
	header row
	rows   []row
	// decimalComma goes with semicolons, as spreadsheets in much of Europe save them.
	decimalComma bool
}

type row struct {
	line  int
	cells []string
}

// fold makes words equal that differ only in case, in surrounding blanks, or in how accents are encoded.
func fold(word string) string { return norm.NFC.String(strings.ToLower(strings.TrimSpace(word))) }

// hashCell matches the start of a row that is no comment: a column called #, or a spreadsheet's #N/A or #DIV/0!.
var hashCell = regexp.MustCompile(`(?m)^#(?:N/A|[A-Z/0]+[!?]|[,;])`)

func readLog(path string) (*pauseLog, error) {
	text, err := input.ReadText(path, maxLogBytes)
	if err != nil {
		return nil, err
	}
	text = []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)))
	text = hashCell.ReplaceAll(text, []byte(" $0"))
	r := csv.NewReader(bytes.NewReader(text))
	r.Comma, r.Comment, r.FieldsPerRecord = separator(text), '#', -1
	r.TrimLeadingSpace = r.Comma != '\t'
	l := &pauseLog{path: path, decimalComma: r.Comma == ';'}
	for {
		cells, err := r.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, l.at(bad.Line).Errorf("%w", bad.Err)
		}
		line, _ := r.FieldPos(0)
		if err := l.add(row{line, cells}); err != nil {
			return nil, err
		}
	}
	if l.rows == nil {
		return nil, l.at(max(l.header.line, 1)).Errorf("expected a header, and then a row for each pause; leave out a run that had none")
	}
	return l, nil
}

// separator returns the first comma, semicolon or tab of the header.
func separator(text []byte) rune {
	for line := range bytes.Lines(text) {
		if len(bytes.TrimSpace(line)) == 0 || line[0] == '#' {
			continue
		}
		line = bytes.TrimSpace(line)
		if i := bytes.IndexAny(line, ",;\t"); i >= 0 {
			return rune(line[i])
		}
		break
	}
	return ','
}

func (l *pauseLog) add(r row) error {
	for i, cell := range r.cells {
		r.cells[i] = fold(cell)
	}
	filled := func(cell string) bool { return cell != "" }
	switch columns := len(l.header.cells); {
	case !slices.ContainsFunc(r.cells, filled):
	case columns == 0:
		l.header = r
	case len(r.cells) < columns || slices.ContainsFunc(r.cells[columns:], filled):
		return l.at(r.line).Errorf("this row has %d cells, and the header %d", len(r.cells), columns)
	default:
		l.rows = append(l.rows, r)
	}
	return nil
}

func (l *pauseLog) at(line int) input.Position { return input.Position{File: l.path, Line: line} }

// column finds the column that n names.
func (l *pauseLog) column(n *yamlfile.Node, name string) (int, error) {
	i := slices.Index(l.header.cells, fold(name))
	switch {
	case i < 0:
		return 0, n.Errorf("%s: %w", l.path, input.Unknown("column", name, l.header.cells))
	case slices.Contains(l.header.cells[i+1:], fold(name)):
		return 0, l.at(l.header.line).Errorf("two columns are called %q", name)
	}
	return i, nil
}

// timeColumn finds the column of pause times, and their unit if anything gives it.
func (l *pauseLog) timeColumn(s settings) (column int, unit string, err error) {
	name := s.get("duration").Text()
	if s.get("duration") == nil {
		likely := slices.DeleteFunc(slices.Clone(l.header.cells), func(name string) bool { return !strings.Contains(name, "duration") })
		if len(likely) != 1 {
			return 0, "", s.run.Errorf("say which column of %s has the pause times, with the key duration; it has %.200q", l.path, strings.Join(l.header.cells, ", "))
		}
		name = likely[0]
	}
	if column, err = l.column(s.get("duration"), name); err != nil || s.get("unit") != nil {
		return column, s.get("unit").Text(), err
	}
	words := strings.FieldsFunc(l.header.cells[column], func(c rune) bool { return !unicode.IsLetter(c) })
	if i := slices.IndexFunc(words, func(word string) bool { return slices.Contains(timeUnits, word) }); i >= 0 {
		unit = words[i]
	}
	return column, unit, nil
}

func (l *pauseLog) time(r row, column int, unit string) (object.Nanos, error) {
	text := r.cells[column]
	if l.decimalComma {
		text = strings.Replace(text, ",", ".", 1)
	}
	if !strings.HasSuffix(text, "s") {
		if unit == "" {
			return 0, l.at(r.line).Errorf("%.40q has no unit: name the column duration_ms, say, or give the run the key unit", r.cells[column])
		}
		text += unit
	}
	t, err := object.ParseNanos(text)
	if err != nil || t > maxPause {
		return 0, l.at(r.line).Errorf("%s: %.40q is not a time from 0 to %s", l.header.cells[column], r.cells[column], maxPause)
	}
	return t, nil
}

var grouped = regexp.MustCompile(`^[1-9]\d{0,2}\.\d{3}(\D|$)`)

// checkPoints refuses a column whose points could all be grouping thousands, as they do beside decimal commas.
func (l *pauseLog) checkPoints(column int) error {
	pointed := slices.DeleteFunc(slices.Clone(l.rows), func(r row) bool { return !strings.Contains(r.cells[column], ".") })
	if !l.decimalComma || len(pointed) == 0 || slices.ContainsFunc(pointed, func(r row) bool { return !grouped.MatchString(r.cells[column]) }) {
		return nil
	}
	return l.at(pointed[0].line).Errorf("%.40q is ambiguous in a file with semicolons: write a decimal with a comma, and do not group thousands", pointed[0].cells[column])
}

// A condition holds for the rows that have one of some values in a column.
type condition struct {
	column int
	values map[string]bool
}

func (l *pauseLog) conditions(mapping *yamlfile.Node) (all []condition, err error) {
	for _, n := range mapping.Items() {
		c := condition{values: map[string]bool{}}
		if c.column, err = l.column(n, n.Key); err != nil {
			return nil, err
		}
		for _, value := range n.Texts() {
			c.values[fold(value)] = true
		}
		all = append(all, c)
	}
	return all, nil
}

func (r row) meets(c condition) bool { return c.values[r.cells[c.column]] }
func (r row) fails(c condition) bool { return !r.meets(c) }

// A selection says how to read one run's rows.
type selection struct {
	duration, kind, event    int // the last two are -1 if no column has them
	unit                     string
	where, skip, join, final []condition
}

func (l *pauseLog) selection(s settings) (c selection, err error) {
	if c.duration, c.unit, err = l.timeColumn(s); err != nil {
		return c, err
	}
	if err := l.checkPoints(c.duration); err != nil {
		return c, err
	}
	c.kind, c.event = slices.Index(l.header.cells, "kind"), slices.Index(l.header.cells, "event")
	if n := s.get("kind"); n != nil {
		if c.kind, err = l.column(n, n.Text()); err != nil {
			return c, err
		}
	}
	var errs [4]error
	c.where, errs[0] = l.conditions(s.get("where"))
	c.skip, errs[1] = l.conditions(s.get("skip"))
	c.join, errs[2] = l.conditions(s.get("join"))
	c.final, errs[3] = l.conditions(s.get("final"))
	return c, cmp.Or(errs[:]...)
}

func (l *pauseLog) pause(r row, c selection) (p Pause, err error) {
	if c.kind >= 0 {
		p.Kind = r.cells[c.kind]
	}
	if p.Kind == inline && c.event >= 0 {
		if p.Event, err = object.ParseCount(r.cells[c.event]); err != nil {
			return p, l.at(r.line).Errorf("event: %w", err)
		}
	}
	p.Time, err = l.time(r, c.duration, c.unit)
	return p, err
}

// fill gives a run its pauses.
func (l *pauseLog) fill(run *Run, s settings) error {
	c, err := l.selection(s)
	if err != nil {
		return err
	}
	var joined object.Nanos
	var last row
	for _, r := range l.rows {
		if slices.ContainsFunc(c.where, r.fails) || slices.ContainsFunc(c.skip, r.meets) {
			continue
		}
		p, err := l.pause(r, c)
		if err != nil {
			return err
		}
		p.Time, joined = p.Time+joined, 0
		switch {
		case run.Final != nil:
			return l.at(r.line).Errorf("this row comes after the final collection of %s", run.Name)
		case slices.ContainsFunc(c.join, r.meets):
			joined = p.Time
		case slices.ContainsFunc(c.final, r.meets):
			run.Final = new(p)
		default:
			run.Pauses, last = append(run.Pauses, p), r
		}
	}
	switch {
	case joined > 0:
		return s.get("join").Errorf("join: the last row of this run in %s has no next row to join", l.path)
	case run.Pauses == nil:
		return run.At.Errorf("where, skip and final leave this run no row of %s", l.path)
	case !slices.ContainsFunc(run.Pauses, func(p Pause) bool { return p.Time > 0 }):
		return run.At.Errorf("every pause of this run in %s takes no time", l.path)
	case endsWithTotal(run.Pauses):
		return l.at(last.line).Errorf("this row is the sum of those above, not a pause: delete it, or leave it out with skip")
	}
	return nil
}

// endsWithTotal spots the row that a spreadsheet adds. Among a few pauses, such a sum may be chance.
func endsWithTotal(pauses []Pause) bool {
	const few = 4
	var sum object.Nanos
	for _, p := range pauses[:len(pauses)-1] {
		sum += p.Time
	}
	gap := pauses[len(pauses)-1].Time - sum
	return len(pauses) > few && max(gap, -gap) <= sum/1000
}
