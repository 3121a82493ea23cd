package gclog

import (
	"slices"

	"github.com/gcsim-project/gcsim/object"
)

// assemble makes a run's entries into pauses and collections. It keeps the clock of allocation, which
// no log has: that is the sum of all that the heap grew by, from one line's end to the next one's start.
func (s *stretch) assemble() *Log {
	log := s.header
	log.start = s.start
	entries := settleAttempts(s.entries, log.Collector)
	if log.Collector == "g1" || log.Collector == "shenandoah" {
		markCycles(entries, log.Collector)
	}
	origin, used, started := s.origin, object.Bytes(0), log.Whole
	if !log.Whole && entries != nil {
		origin = entries[0].time - entries[0].duration
	}
	log.Missing = missing(entries, log.Collector)
	for i, e := range entries {
		grown := object.Bytes(0)
		if e.sized {
			if started {
				grown = max(e.Before-used, 0)
			}
			log.Allocated, used, started = log.Allocated+grown, e.After, true
		}
		log.Elapsed = max(log.Elapsed, e.time-origin)
		if e.pause != "" {
			if i > 0 && grown == 0 && entries[i-1].runsInto(e) {
				log.Pauses[len(log.Pauses)-1].Joined = true
			}
			log.Pauses = append(log.Pauses, Pause{Kind: e.pause, Start: max(log.Elapsed-e.duration, 0), Duration: e.duration, Allocated: log.Allocated})
		}
		if e.Kind != "" {
			e.Time, e.Allocated = log.Elapsed, log.Allocated
			log.Collections = append(log.Collections, e.Collection)
		}
	}
	if log.Ended = s.exit.seen; log.Ended {
		log.Allocated, log.Elapsed = log.Allocated+max(s.exit.used-used, 0), max(log.Elapsed, s.exit.time-origin)
	}
	return &log
}

// missing counts the numbers that no entry has. Under HotSpot's concurrent collectors a lone one is a cycle that was given up.
func missing(entries []entry, collector string) (n int64) {
	ids := make([]int64, len(entries))
	for i, e := range entries {
		ids[i] = e.id
	}
	slices.Sort(ids)
	strict := collector == "go" || collector == "serial" || collector == "parallel"
	for i := 1; i < len(ids); i++ {
		if gap := ids[i] - ids[i-1] - 1; gap > 1 || gap == 1 && strict {
			n += gap
		}
	}
	return n
}

// runsInto reports whether a pause may go straight on to the next, as a collection that makes no room does to a full one.
func (e entry) runsInto(next entry) bool {
	return e.sized && e.pause != "" && next.pause == Full && (e.pause != Full || !next.Requested())
}

// settleAttempts finds the young collections that Serial skipped. JDK 17 logs one before the full
// collection, as freeing nothing in next to no time. Older JDKs log it around the full one.
func settleAttempts(entries []entry, collector string) []entry {
	if collector != "serial" && collector != "" {
		return entries
	}
	for i := 1; i < len(entries); i++ {
		a, b := &entries[i-1], &entries[i]
		if a.pause == Full && b.pause == Young && b.id < a.id {
			b.duration, b.After, b.time, b.Generations = max(b.duration-a.duration, 0), a.Before, a.time-a.duration, nil
			b.Before = min(b.Before, b.After)
			*a, *b = *b, *a
		}
		const briefer = 20 // a promotion that fails takes as long as any young collection
		if a.pause == Young && b.pause == Full && max(a.After-a.Before, a.Before-a.After) < object.MiB && a.duration < max(object.Millisecond/2, b.duration/briefer) {
			a.pause, a.Kind = Skipped, ""
			a.Before, a.After = b.Before, b.Before
		}
	}
	return entries
}

// markCycles picks the line that stands for each concurrent cycle whose marking ended: G1's remark, and
// Shenandoah's last cleanup, by when the cycle has freed all that it will.
func markCycles(entries []entry, collector string) {
	last := -1
	for i := range entries {
		e := &entries[i]
		switch {
		case collector == "g1" && e.pause == Remark && e.sized:
			e.Kind = Concurrent
		case collector == "g1" || !e.sized || e.Kind != "":
		case last >= 0 && entries[last].id == e.id:
			first := &entries[last]
			// What the heap grew by between the cleanups is copies and new objects.
			e.Kind, e.Born = Concurrent, min(first.Born+max(e.Before-first.After, 0)/2, e.After)
			first.Kind, last = "", i
		default:
			e.Kind, last = Concurrent, i
		}
	}
}
