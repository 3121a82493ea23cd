package sim

import (
	"fmt"
	"slices"

	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/internal/hostmem"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

// The oracle knows when each object died, and checks the collector against that. No collector can reach it.
type oracle struct {
	trace   *trace.Trace
	config  *Config
	driver  heap.Driver
	clock   *clock
	records []record // by Ref
	origins origins
	// reclaimed hears of objects that died at one time, just before their frees are counted.
	reclaimed func(died object.Nanos, objects int64)

	born, dead, freed tally
	liveMax           object.Bytes
	dying             moment
	// cleared counts the weak slots and ephemerons of live objects that have been cleared.
	cleared int64

	// detailed says that lives is kept.
	detailed bool
	lives    lives
	lag      lagClock
	staleness
}

type tally struct {
	objects int64
	bytes   object.Bytes
}

// A record is the time of an object's death, plus 1. Until then it is minus its size, so that a death need not read the header.
type record int64

func (r record) live() bool { return r <= 0 }

func (o *oracle) liveBytes() object.Bytes     { return o.born.bytes - o.dead.bytes }
func (o *oracle) livePeak() object.Bytes      { return max(o.liveMax, o.liveBytes()) }
func (o *oracle) floatingBytes() object.Bytes { return o.dead.bytes - o.freed.bytes }

// fit makes room for a record of every Ref.
func (o *oracle) fit() { o.records = hostmem.Reserve(o.records, o.driver.Refs())[:o.driver.Refs()] }

// expect records the object that an event makes. It counts as born only once it has a place.
func (o *oracle) expect(r heap.Ref, e *trace.Event) {
	if o.records[r] = record(-e.Amount); o.origins.kept {
		o.origins.set(r, origin{o.born.objects + 1, e.Index})
	}
}

func (o *oracle) count(e *trace.Event) {
	o.born.objects++
	o.born.bytes += object.Bytes(e.Amount)
}

// gone stands for a dead object in the table of IDs. No table has an entry for it, so a trace that uses one cannot go unnoticed.
const gone = ^heap.Ref(0)

// die applies the death records at the start of events, and returns how many there are.
func (o *oracle) die(events []trace.Event, byID []heap.Ref) (n int) {
	if o.dying.event != o.clock.event {
		// Live bytes only fall here, so this is where they peak.
		o.dying, o.liveMax = moment{o.clock.event, o.clock.now()}, o.livePeak()
	}
	records, death, bytes := o.records, record(o.dying.time)+1, o.dead.bytes
	for ; n < len(events) && events[n].Op == trace.OpDeath; n++ {
		r := &byID[events[n].Object]
		if o.detailed {
			o.noteDeath(*r)
		}
		t := &records[*r]
		bytes -= object.Bytes(*t)
		*t, *r = death, gone
	}
	o.dead = tally{o.dead.objects + int64(n), bytes}
	return n
}

// checkFinalized checks that an object may be finalized, and notes that it is.
func (o *oracle) checkFinalized(r heap.Ref) {
	if o.records[r].live() {
		o.blame(r, "finalized")
	}
	if o.detailed {
		o.noteFinalized(r)
	}
}

// checkFreeing checks one free before it happens.
func (o *oracle) checkFreeing(r heap.Ref) {
	if o.driver.Heap().Object(r).Space == 0 {
		end(Failed, "the collector freed %s, which was already freed from the space %q", o.describe(r), o.spaceName(r))
	}
	if o.records[r].live() {
		o.blame(r, "freed")
	}
}

// checkFreed checks and counts some frees.
func (o *oracle) checkFreed(refs []heap.Ref, bytes object.Bytes) {
	// Objects that died together mostly go together.
	for records, i := o.records, 0; i < len(refs); {
		first, t := i, records[refs[i]]
		if t.live() {
			o.blame(refs[i], "freed")
		}
		for i++; i < len(refs) && records[refs[i]] == t; {
			i++
		}
		o.reclaimed(object.Nanos(t-1), int64(i-first))
	}
	o.freed = tally{o.freed.objects + int64(len(refs)), o.freed.bytes + bytes}
}

// checkCollection checks the heap after a collection.
func (o *oracle) checkCollection(complete bool) {
	if left := o.dead.objects - o.freed.objects; complete && left > 0 && !o.config.Collector.Definition.Baseline {
		h, reachable := o.driver.Heap(), o.driver.Reachable()
		h.Each(func(r heap.Ref) {
			switch {
			case o.records[r].live():
			case reachable[r]:
				panic(ending{err: fmt.Errorf("the trace is wrong: it has %s dead, but a root reaches it", o.describe(r))})
			default:
				end(Failed, "a complete collection left %s, which is unreachable, in the space %q, and %d more", o.describe(r), h.SpaceOf(r).Accounts().Name, left-1)
			}
		})
	}
	if o.config.Verify || o.clock.event == o.trace.Events {
		o.checkUntouched()
	}
	if o.config.Verify {
		if err := o.driver.Verify(); err != nil {
			panic(err)
		}
		o.survey()
	}
}

// blame ends the run for what was done to an object that the trace says is alive.
func (o *oracle) blame(r heap.Ref, deed string) {
	reachable := o.driver.Reachable()
	if !reachable[r] {
		panic(ending{err: fmt.Errorf("the trace is wrong: it has %s alive, but no root reaches it", o.describe(r))})
	}
	end(Failed, "the collector %s %s, which is reachable, in the space %q%s", deed, o.describe(r), o.spaceName(r), o.referrer(r, reachable))
}

// spaceName goes by an object's address, which it keeps when it is freed.
func (o *oracle) spaceName(r heap.Ref) (name string) {
	h := o.driver.Heap()
	var base heap.Address
	for _, s := range h.Spaces() {
		if l := s.Accounts(); base <= l.Base && l.Base <= h.Object(r).Address {
			base, name = l.Base, l.Name
		}
	}
	return name
}

// referrer names a reference to r that the collector missed, if one is in a root or an unfreed object.
func (o *oracle) referrer(r heap.Ref, reachable []bool) string {
	if slices.Contains(o.driver.Roots(), r) {
		return "; a root refers to it"
	}
	h := o.driver.Heap()
	for holder := range heap.Ref(len(reachable)) {
		if !reachable[holder] || h.Object(holder).Space == 0 {
			continue
		}
		if i := slices.Index(h.Slots(holder), r); i >= 0 && h.Weak.Counted(heap.Slot{Holder: holder, Index: uint32(i)}) {
			return fmt.Sprintf("; slot %d of %s, in the space %q, refers to it", i, o.describe(holder), o.spaceName(holder))
		}
	}
	return ""
}
