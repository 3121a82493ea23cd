package gclog

import (
	"cmp"
	"strconv"

	"github.com/gcsim-project/gcsim/internal/lazy"
	"github.com/gcsim-project/gcsim/object"
)

// forced is the cause of a cycle that runtime.GC asked for.
const forced = "forced"

// Go 1.6 and later write this line. The stacks and globals came with 1.18.
var goCycle = lazy.Regexp(`gc (\d{1,12}) @(` + decimal + `)s \d+%[^:]*: (` + decimal + `)\+(` + decimal + `)\+(` + decimal + `) ms clock, \S+ ms cpu, ` +
	`(\d{1,8})->(\d{1,8})->(\d{1,8}) MB, (\d+) MB goal, (?:(\d{1,8}) MB stacks, (\d{1,8}) MB globals, )?(\d{1,4}) P( \(forced\))?`)

func (s *scanner) goLine(text string) error {
	m := goCycle().FindStringSubmatch(text)
	if m == nil {
		s.broken = cmp.Or(s.broken, s.at)
		return nil
	} else if s.repeats(m[0]) {
		return nil
	}
	id, start := number(m[1]), nanos(m[2], object.Second)
	st := s.current()
	if st.entries != nil && (id <= st.last || st.header.Collector != "go") {
		return s.at.Errorf("cycle %d follows cycle %d, so this is the trace of more than one process; under go run or go test, build the program first, and set GODEBUG for it alone", id, st.last)
	}
	st.header.Collector, st.header.Timed, st.header.Cores = "go", true, int(number(m[12]))
	st.header.Whole = st.header.Whole || id == 1

	first, marking, last := nanos(m[3], object.Millisecond), nanos(m[4], object.Millisecond), nanos(m[5], object.Millisecond)
	triggered := size(m[6], "M")
	c := Collection{Kind: Concurrent, Before: size(m[7], "M"), After: size(m[8], "M"), Roots: object.Bytes(number(m[10])+number(m[11])) * object.MiB}
	c.Born = min(max(c.Before-triggered, 0), c.After)
	if goal, err := strconv.ParseUint(m[9], 10, 28); err == nil { // with GOGC=off it is astronomical
		c.Goal = object.Bytes(goal) * object.MiB
	}
	if m[13] != "" {
		c.Cause = forced
	}
	s.add(entry{id: id, time: start + first, pause: Roots, duration: first, sized: true, Collection: Collection{Before: triggered, After: triggered}})
	s.add(entry{id: id, time: start + first + marking + last, pause: Remark, duration: last, sized: true, Collection: c})
	return nil
}
