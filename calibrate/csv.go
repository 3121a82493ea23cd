package calibrate

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/internal/lazy"
	"github.com/gcsim-project/gcsim/internal/yamlfile"
	"github.com/gcsim-project/gcsim/object"
)

// maxPause keeps the sum of the most rows that a file can hold from overflowing.
const maxPause = 240 * object.Second

var timeUnits = []string{"ns", "us", "µs", "ms", "s"}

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
		likely := slices.DeleteFunc(slices.Clone(l.header.cells), func(name string) bool { return !l.isTimes(name) })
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
		return 0, l.at(r.line).Errorf("%s: %.40q is not a time from 0 to %s; each row below the header must be a pause, unless skip leaves it out", l.header.cells[column], r.cells[column], maxPause)
	}
	return t, nil
}

var grouped = lazy.Regexp(`^[1-9]\d{0,2}\.\d{3}(\D|$)`)

// checkPoints refuses a column whose points could all be grouping thousands, as they do beside decimal commas.
func (l *pauseLog) checkPoints(column int) error {
	pointed := slices.DeleteFunc(slices.Clone(l.rows), func(r row) bool { return !strings.Contains(r.cells[column], ".") })
	if !l.decimalComma || len(pointed) == 0 || slices.ContainsFunc(pointed, func(r row) bool { return !grouped().MatchString(r.cells[column]) }) {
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
	if err := l.parse(s.get("duration").Text()); err != nil {
		return c, err
	}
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
	if p.Kind == "total" || r.cells[0] == "total" {
		return p, l.at(r.line).Errorf("a total is no pause: delete this row, or leave it out with skip")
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
			run.Pauses = append(run.Pauses, p)
		}
	}
	switch {
	case joined > 0:
		return s.get("join").Errorf("join: the last row of this run in %s has no next row to join", l.path)
	case run.Pauses == nil:
		return run.At.Errorf("where, skip and final leave this run no row of %s", l.path)
	case !slices.ContainsFunc(run.Pauses, func(p Pause) bool { return p.Time > 0 }):
		return run.At.Errorf("every pause of this run in %s takes no time", l.path)
	}
	return nil
}
