package sim

import (
	"fmt"

	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/internal/hostmem"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

// A truth is what the run knows of an object, and the collector may not.
type truth struct {
	// fate is the time of its death, plus 1. Until then it is minus its size, so that a death need not read the header.
	fate  int64
	birth uint64 // its number, above its site
}

func newTruth(number int64, e *trace.Event) truth {
	return truth{fate: -e.Amount, birth: uint64(number)<<siteBits | uint64(e.Index)}
}

func (t *truth) live() bool { return t.fate <= 0 }

const siteBits = 24 // as trace.MaxSites allows

func (t *truth) number() int64 { return int64(t.birth >> siteBits) }
func (t *truth) site() uint32  { return uint32(t.birth % (1 << siteBits)) }

// A life holds the event numbers of an object, in runs that need them.
type life struct {
	born, died, finalized int64
	// lagFrom is the lag clock at the death of a timely object.
	lagFrom int64
	timely  bool
}

// A moment is a time within one event, at which all of its deaths, or all of its frees, count as happening.
type moment struct {
	event int64
	time  object.Nanos
}

// fitTruths gives every Ref a truth.
func (s *Replay) fitTruths() {
	s.truths = hostmem.Reserve(s.truths, s.heap.Refs())[:s.heap.Refs()]
}

// die applies the death records at the start of records, and returns how many there are.
func (s *Replay) die(records []trace.Event) int {
	if s.dying.event != s.event {
		// Live bytes only fall here, so this is where they peak.
		s.dying, s.liveMax = moment{s.event, s.Now()}, s.livePeak()
	}
	if s.detailed || s.ideal {
		r := s.byID[records[0].Object]
		s.markDead(records[:1])
		s.noteDeath(r)
		return 1
	}
	return s.markDead(records)
}

func (s *Replay) markDead(records []trace.Event) (n int) {
	byID, truths, fate, bytes := s.byID, s.truths, int64(s.dying.time)+1, s.deadBytes
	for ; n < len(records) && records[n].Op == trace.OpDeath; n++ {
		r := &byID[records[n].Object]
		t := &truths[*r]
		bytes -= object.Bytes(t.fate)
		t.fate, *r = fate, gone
	}
	s.deadObjects, s.deadBytes = s.deadObjects+int64(n), bytes
	return n
}

// noteDeath does the bookkeeping that most runs do not need.
func (s *Replay) noteDeath(r heap.Ref) {
	if s.detailed {
		l := s.lives.At(uint32(r))
		l.died, l.lagFrom = s.event, s.lagClock()
		l.timely = l.timely || s.pragmas.Hints()&object.Timely != 0
	}
	if s.ideal {
		s.heap.Release(r)
		s.review()
	}
}

// beforeFree checks a free, and finalizes the object if that is still to do.
func (s *Replay) beforeFree(r heap.Ref) {
	o := s.heap.Object(r)
	if o.Space == 0 {
		s.end(Failed, "the collector freed %s, which was already freed", s.describe(r))
	}
	if s.Live(r) {
		s.blame(r, "freed")
	}
	if o.Flags&heap.Finalized == 0 {
		s.finalize(r)
	}
}

// freed checks and counts some frees.
func (s *Replay) freed(refs []heap.Ref, bytes object.Bytes) {
	if s.freeing.event != s.event {
		s.beforeFrees()
	}
	// Objects that died together mostly go together.
	for truths, i := s.truths, 0; i < len(refs); {
		first, t := i, truths[refs[i]]
		if t.live() {
			s.blame(refs[i], "freed")
		}
		for i++; i < len(refs) && truths[refs[i]].fate == t.fate; {
			i++
		}
		s.delays.add(max(s.freeing.time-object.Nanos(t.fate-1), 0), int64(i-first))
	}
	s.freedObjects += int64(len(refs))
	s.freedBytes += bytes
}

func (s *Replay) describe(r heap.Ref) string {
	t := &s.truths[r]
	return fmt.Sprintf("object %d (class %s)", t.number(), s.sites[t.site()].class.Name)
}

// blame ends the run for what was done to an object that the trace says is alive.
func (s *Replay) blame(r heap.Ref, deed string) {
	if !s.heap.Reachable()[r] {
		panic(ending{err: fmt.Errorf("the trace is wrong: it has %s alive, but no root reaches it", s.describe(r))})
	}
	s.end(Failed, "the collector %s %s, which is reachable", deed, s.describe(r))
}

// collected checks the heap after a collection.
func (s *Replay) collected(complete bool) {
	if s.stop.Collection {
		s.stopHere()
	}
	if complete && s.deadObjects > s.freedObjects && !s.config.Collector.Definition.Baseline {
		reachable := s.heap.Reachable()
		s.heap.Each(func(r heap.Ref) {
			if s.Live(r) {
				return
			}
			if reachable[r] {
				panic(ending{err: fmt.Errorf("the trace is wrong: it has %s dead, but a root reaches it", s.describe(r))})
			}
			s.end(Failed, "a complete collection left %s, which is unreachable, and %d more", s.describe(r), s.deadObjects-s.freedObjects-1)
		})
	}
	s.verify()
}

func (s *Replay) verify() {
	if s.config.Verify {
		if err := s.heap.Verify(); err != nil {
			panic(err)
		}
	}
}

func (s *Replay) report(r heap.Ref, freed int64) {
	if s.config.Objects != nil {
		h := s.History(r)
		h.Freed = freed
		s.config.Objects(h)
	}
}

func (s *Replay) reportUnfreed() {
	if s.config.Objects != nil {
		s.heap.Each(func(r heap.Ref) { s.report(r, 0) })
	}
}

// History returns the life so far of an unfreed object. Its event numbers are kept only if Config.Objects is set.
func (s *Replay) History(r heap.Ref) History {
	t, l := &s.truths[r], s.lives.At(uint32(r))
	return History{
		Object: t.number(), Class: s.sites[t.site()].class.Name, Bytes: s.heap.Object(r).Size,
		Born: l.born, Died: l.died, Finalized: l.finalized,
	}
}

// Live reports whether an unfreed object is still reachable.
func (s *Replay) Live(r heap.Ref) bool { return s.truths[r].live() }

// Site returns the index in the trace's Sites of where an unfreed object was allocated.
func (s *Replay) Site(r heap.Ref) uint32 { return s.truths[r].site() }
