package gclog

import (
	"cmp"
	"strings"

	"github.com/gcsim-project/gcsim/internal/lazy"
	"github.com/gcsim-project/gcsim/object"
)

// details is what lines of -Xlog:gc* say of a collection before the line that ends it.
type details struct {
	Generations
	young, old    [2]object.Bytes // in use before and after, under Serial and Parallel
	parts         int             // how many of the two generations have been seen
	born, reclaim object.Bytes    // under ZGC
}

var (
	numbered = lazy.Regexp(`^GC\((\d{1,12})\) +(?:([YyO]): +)?`)
	change   = amount + `(?:\(\d+%\))?->` + amount + `(?:\(` + amount + `\)|\((\d{1,3})%\))`

	pauseLine   = lazy.Regexp(`^Pause (.*?)(?: ` + change + `)? (` + decimal + `) ?ms$`)
	cycleLine   = lazy.Regexp(`^(Concurrent [a-z].*?|(?:Garbage|Major|Minor) Collection.*?) ` + change)
	causeText   = lazy.Regexp(`\(((?:[^()]|\(\))*)\)`)
	space       = `(\d{1,11})K(?:\(\d+K\))?->(\d{1,11})K\((\d{1,11})K\)`
	spaceLine   = lazy.Regexp(`^(DefNew|PSYoungGen|Tenured|ParOldGen|PSOldGen): ` + space + `(?: Eden: ` + space + ` From: ` + space + `)?`)
	regionsLine = lazy.Regexp(`^(Survivor|Old) regions: (\d{1,7})->(\d{1,7})`)
	zTableLine  = lazy.Regexp(`^(Allocated|Reclaimed): .* (\d{1,8})M \(\d+%\)[ -]*$`)
	workersLine = lazy.Regexp(`^Using \d+ workers of (\d{1,4}) for evacuation`)

	usingLine    = lazy.Regexp(`^Using (Serial|Parallel|G1|Shenandoah|The Z Garbage Collector|Concurrent Mark Sweep|Epsilon)( GC)?$`)
	settingLine  = lazy.Regexp(`^(?:Heap )?(Initial Capacity|Max Capacity|[Rr]egion [Ss]ize|address: 0x\w+, size): ` + amount)
	coresLine    = lazy.Regexp(`^CPUs: \d+ total, (\d{1,4}) available`)
	heapLine     = lazy.Regexp(`^(?:def new generation|tenured generation|DefNew|Tenured|PSYoungGen|ParOldGen|garbage-first heap|ZHeap) .*?used ` + amount + `|^\d+[KMG] max, .* ` + amount + ` used$`)
	decorators   = lazy.Regexp(`(?:\[[^\[\]]*\])+ +`)
	collectorsOf = map[string]string{"Serial": "serial", "Parallel": "parallel", "G1": "g1", "Shenandoah": "shenandoah", "The Z Garbage Collector": "zgc"}
)

// pauseKinds knows each pause by how its name starts, and the collector if only one has that name.
var pauseKinds = []struct {
	name      string
	kind      Kind
	collector string
}{
	{"Young (Mixed)", Mixed, "g1"}, {"Mixed", Mixed, "g1"}, {"Initial Mark", Young, "g1"}, {"Young", Young, ""}, {"Full", Full, ""},
	{"Remark", Remark, "g1"}, {"Cleanup", Cleanup, "g1"},
	{"Init Mark", Roots, "shenandoah"}, {"Final Mark", Remark, "shenandoah"}, {"Init Update Refs", InitUpdate, "shenandoah"},
	{"Final", FinalUpdate, "shenandoah"}, {"Degenerated", Degenerated, "shenandoah"},
	{"Mark Start", Roots, "zgc"}, {"Mark End", Remark, "zgc"}, {"Relocate Start", Relocate, "zgc"},
}

// hotSpotLine reads a line of unified logging, whatever precedes it on its line.
func (s *scanner) hotSpotLine(text string) {
	if i := strings.Index(text, "GC("); i >= 0 {
		if m := numbered().FindStringSubmatch(text[i:]); m != nil {
			if !s.repeats(text[i:]) {
				s.collectionLine(text[:i], number(m[1]), m[2] != "", text[i+len(m[0]):])
			}
			return
		}
	}
	start := 0
	if at := decorators().FindAllStringIndex(text, 4); at != nil {
		// What a container's runtime adds may have brackets too. The decorators are the last before the message.
		for _, span := range at {
			if start == 0 || strings.Contains(text[span[0]:span[1]], "][") {
				start = span[1]
			}
		}
	}
	if !s.repeats(text[start:]) {
		s.headerLine(text[:start], text[start:])
	}
}

// header returns the stretch for a line that a JVM writes as it starts.
func (s *scanner) header() *stretch {
	if st := s.current(); st.entries == nil && !st.exit.seen {
		return st
	}
	return s.open()
}

func (s *scanner) headerLine(prefix, message string) {
	if m := usingLine().FindStringSubmatch(message); m != nil {
		st := s.header()
		st.header.Collector, st.header.Whole = cmp.Or(collectorsOf[m[1]], m[1]), true
		st.origin, _ = decorated(prefix)
	} else if m := settingLine().FindStringSubmatch(message); m != nil {
		h, n := &s.header().header, exactSize(m[2], m[3])
		switch m[1][0] {
		case 'I':
			h.InitialHeap = n
		case 'M', 'a':
			h.MaxHeap = n
		default:
			h.Region = n
		}
	} else if m := coresLine().FindStringSubmatch(message); m != nil {
		s.header().header.Cores = int(number(m[1]))
	} else if message == "Mode: Generational" {
		s.header().header.Generational = true
	} else if m := heapLine().FindStringSubmatch(message); m != nil && (strings.Contains(prefix, "exit") || s.stretches != nil && !strings.Contains(prefix, "gc")) {
		e := &s.current().exit
		e.seen, e.used = true, min(e.used+exactSize(m[1]+m[3], m[2]+m[4]), most)
		e.time, _ = decorated(prefix)
	}
}

func (s *scanner) collectionLine(prefix string, id int64, generational bool, message string) {
	if id != s.detailsOf {
		s.details, s.detailsOf = details{}, id
	}
	e, collector, ok := s.ending(message)
	if !ok {
		s.detailLine(message)
		return
	}
	var timed bool
	e.id = id
	e.time, timed = decorated(prefix)
	st := s.current()
	// Threads may log a little out of order.
	if n := len(st.entries); n > 0 && (st.exit.seen || e.time+object.Second < st.entries[n-1].time || id+openCycles < st.last || id > st.last+openCycles ||
		id < st.last && (e.pause == Full || e.pause == Young && st.entries[n-1].pause != Full)) {
		st = s.open()
	}
	h := &st.header
	h.Collector, h.Timed = cmp.Or(h.Collector, collector), h.Timed || timed
	h.Generational = h.Generational || generational || strings.HasPrefix(message, "Minor") || strings.HasPrefix(message, "Major")
	s.add(e)
}

// ending reads a line that ends a pause, or a phase that frees memory.
func (s *scanner) ending(message string) (e entry, collector string, ok bool) {
	var m []string
	if strings.HasPrefix(message, "Pause ") {
		if m = pauseLine().FindStringSubmatch(message); m == nil {
			return e, "", false
		}
		e.pause, e.duration = Kind("other"), min(nanos(m[9], object.Millisecond), most)
		for _, p := range pauseKinds {
			if strings.HasPrefix(m[1], p.name) {
				e.pause, collector = p.kind, p.collector
				break
			}
		}
	} else if !strings.Contains(message, "->") {
		return e, "", false
	} else if m = cycleLine().FindStringSubmatch(message); m == nil {
		return e, "", false
	} else if collector = "shenandoah"; !strings.HasPrefix(message, "Concurrent") {
		collector, e.Kind = "zgc", Concurrent
	}
	e.Marks = strings.Contains(m[1], "Concurrent Start") || strings.HasPrefix(m[1], "Initial Mark")
	for _, cause := range causeText().FindAllStringSubmatch(m[1], -1) {
		if !strings.HasPrefix(cause[1], "Evacuation Failure") {
			e.Cause = cause[1]
		}
	}
	if strings.HasPrefix(e.Cause, "G1 ") {
		collector = "g1"
	} else if e.Cause == "Ergonomics" {
		collector = "parallel"
	}
	if e.sized = m[2] != ""; e.sized {
		s.measure(&e, m)
	}
	return e, collector, true
}

// measure gives an entry the sizes on its line, or the finer ones of the details before it.
func (s *scanner) measure(e *entry, m []string) {
	d := s.details
	e.Before, e.After, e.Capacity = size(m[2], m[3]), size(m[4], m[5]), exactSize(m[6], cmp.Or(m[7], "B"))
	if percent := number(m[8]); percent > 0 {
		e.Capacity = e.After * 100 / object.Bytes(percent)
	}
	switch e.pause {
	case Young, Mixed, Full, Degenerated:
		e.Kind = e.pause
	}
	if e.Kind == "" {
		return
	}
	if s.details = (details{}); d.parts == 2 {
		e.Generations = &d.Generations
	}
	if d.parts == 2 && d.young != [2]object.Bytes{} {
		e.Before, e.After = d.young[0]+d.old[0], d.young[1]+d.old[1]
	}
	if d.reclaim > 0 {
		e.Born, e.Before = min(d.born, e.After), e.After+d.reclaim
	}
}

func (s *scanner) detailLine(message string) {
	d := &s.details
	if m := spaceLine().FindStringSubmatch(message); m != nil {
		used := [2]object.Bytes{exactSize(m[2], "K"), exactSize(m[3], "K")}
		if d.parts++; m[1] == "DefNew" || m[1] == "PSYoungGen" {
			d.young, d.Survivors, d.Eden, d.Survivor = used, used[1], exactSize(m[7], "K"), exactSize(m[10], "K")
		} else {
			d.old, d.OldBefore, d.OldAfter = used, used[0], used[1]
		}
		h := &s.current().header
		h.Collector = cmp.Or(h.Collector, map[byte]string{'D': "serial", 'T': "serial", 'P': "parallel"}[m[1][0]])
	} else if m := regionsLine().FindStringSubmatch(message); m != nil && s.current().header.Region > 0 {
		regions := func(digits string) object.Bytes {
			return min(object.Bytes(number(digits))*min(s.current().header.Region, object.GiB), most)
		}
		if d.parts++; m[1] == "Old" {
			d.OldBefore, d.OldAfter = regions(m[2]), regions(m[3])
		} else {
			d.Survivors = regions(m[3])
		}
	} else if m := zTableLine().FindStringSubmatch(message); m != nil {
		if m[1] == "Allocated" {
			d.born = exactSize(m[2], "M")
		} else {
			d.reclaim = min(d.reclaim+size(m[2], "M"), most) // a major collection has a table for each generation
		}
	} else if m := workersLine().FindStringSubmatch(message); m != nil {
		h := &s.current().header
		h.Cores = cmp.Or(h.Cores, int(number(m[1])))
	}
}
