package sim

import (
	"fmt"

	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
)

// A truth is what the run knows of an object, and the collector may not.
type truth struct {
	died  object.Nanos // the time, plus 1; 0 while it is reachable
	birth uint64       // its number, above its site
}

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

// A moment caches the time within one event, as reading the clock for each of a million objects would be slow.
type moment struct {
	event int64
	time  object.Nanos
}

func (s *Replay) die(r heap.Ref) {
	if s.dying.event != s.event {
		// Live bytes only fall here, so this is where they peak.
		s.dying, s.liveMax = moment{s.event, s.Now()}, s.livePeak()
	}
	s.truths[r].died = s.dying.time + 1
	s.deadObjects++
	s.deadBytes += s.heap.Object(r).Size
	if s.detailed {
		l := s.lives.At(uint32(r))
		l.died, l.lagFrom = s.event, s.lagClock()
		l.timely = l.timely || s.pragmas.Hints()&object.Timely != 0
	}
	if s.ideal {
		s.heap.Release(r)
	}
}

// freed checks and counts a free.
func (s *Replay) freed(r heap.Ref, o *heap.Object) {
	died := s.truths[r].died
	if died == 0 || o.Space == 0 {
		s.blame(r, "freed")
	}
	if s.freeing.event != s.event {
		s.beforeFrees()
	}
	s.freedObjects++
	s.freedBytes += o.Size
	s.delays.add(max(s.freeing.time-died+1, 0))
	if s.detailed || o.Flags&heap.Finalizable != 0 {
		if o.Flags&heap.Finalized == 0 {
			s.finalize(r)
		}
		s.report(r, s.event)
	}
}

func (s *Replay) describe(r heap.Ref) string {
	t := &s.truths[r]
	return fmt.Sprintf("object %d (class %s)", t.number(), s.sites[t.site()].class.Name)
}

// blame ends the run for what was done to an object that the trace says is alive, or that was freed already.
func (s *Replay) blame(r heap.Ref, deed string) {
	if s.heap.Object(r).Space == 0 {
		s.end(Failed, "the collector %s %s, which was already freed", deed, s.describe(r))
	}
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
			if s.truths[r].died == 0 {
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
func (s *Replay) Live(r heap.Ref) bool { return s.truths[r].died == 0 }

// Site returns the index in the trace's Sites of where an unfreed object was allocated.
func (s *Replay) Site(r heap.Ref) uint32 { return s.truths[r].site() }
