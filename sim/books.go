package sim

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

// books is what a run has measured so far.
type books struct {
	work object.Nanos

	allocatedObjects, deadObjects, freedObjects int64
	allocatedBytes, deadBytes, freedBytes       object.Bytes
	liveMax, usedMax, floatingMax, tablesMax    object.Bytes

	dying, freeing moment
	// freedBefore and sweptBefore are the totals before the first free of the event freeing.
	freedBefore, sweptBefore object.Bytes
	delays                   histogram
	// detailed says that lives is kept.
	detailed bool
	lives    heap.Table[life]
	// noteworthy is the size above which a birth needs noteBirth.
	noteworthy object.Bytes

	pauses []Pause
	// last holds the totals at the end of the last pause.
	last struct {
		delay                   heap.Picos
		swept, copied, promoted object.Bytes
		collections             int64
		time, lost              object.Nanos
	}
	latencies heap.Table[[]object.Nanos]
	overhead  overheadLimit
	timeline  timelineRecorder
	// observeAt is the work at which the timeline next needs a point, and observeEvent the event.
	observeAt    object.Nanos
	observeEvent int64
	// from is the label at which measuring starts, until it is passed. origin holds the totals there.
	from, measuredFrom string
	origin             totals
	freedAtOrigin      int64

	delayViolations, finalizationViolations, localViolations, falseKeystones int64

	samples
}

// maxTime keeps sums of times far from overflow. It is a month in picoseconds, and 70 years in nanoseconds.
const maxTime = 1 << 61

var errTooLong = errors.New("simulated time is past the limit: 26 days of GC work, or 73 years in finalizers")

func (s *Replay) openBooks() {
	t, c := s.trace, &s.config
	s.threshold = heap.Picos(c.Costs.PauseThreshold) * 1000
	s.detailed = c.Objects != nil || usesTimely(&t.Summary)
	s.overhead.ratio = float64(cmp.Or(c.Thrashing, DefaultThrashing))
	s.observe()
	s.openSites()
	s.openSamples()
	if s.noteworthy = s.mapLarge; s.detailed {
		s.noteworthy = -1
		// With a listener, beforeFree too hears of every object, and notes its finalization.
		s.heap.OnFree(func(r heap.Ref) { s.report(r, s.event) })
	}
}

func (s *Replay) mutatorTime() object.Nanos {
	return s.work + object.Nanos(heap.Picos(s.event)*s.config.Costs.Event.Time/1000)
}

// Now returns the simulated time.
func (s *Replay) Now() object.Nanos { return s.timeAt(s.heap.Delay()) }

func (s *Replay) timeAt(delay heap.Picos) object.Nanos {
	return s.mutatorTime() + s.finalizerTime + object.Nanos(delay/1000)
}

func (s *Replay) liveBytes() object.Bytes     { return s.allocatedBytes - s.deadBytes }
func (s *Replay) livePeak() object.Bytes      { return max(s.liveMax, s.liveBytes()) }
func (s *Replay) floatingBytes() object.Bytes { return s.deadBytes - s.freedBytes }

func (s *Replay) beforeFrees() {
	s.freeing = moment{s.event, s.Now()}
	s.freedBefore, s.sweptBefore = s.freedBytes, s.heap.SweptBytes
	s.floatingMax = max(s.floatingMax, s.floatingBytes())
}

// account closes the current event, during which these pragmas held.
func (s *Replay) account(pragmas object.Pragma) {
	rt := s.runtime
	if rt.Overridden != 0 {
		s.countOverrides()
	}
	if s.recordPause() {
		if pragmas&object.NoDelay != 0 && rt.Cause != "collect" && s.op != trace.OpFinalize {
			s.delayViolations++
		}
		s.checkThrashing()
	}
	if len(s.due) > 0 {
		s.observe()
		s.runFinalizers()
		s.observe()
	}
	rt.Cause, s.start = "", s.heap.Spent()
}

func (s *Replay) countOverrides() {
	if s.runtime.Overridden&object.NoFinalization != 0 {
		s.finalizationViolations++
	}
	if s.runtime.Overridden&object.Local != 0 {
		s.localViolations++
	}
	s.runtime.Overridden = 0
}

// recordPause records the current event's work, if it makes a pause.
func (s *Replay) recordPause() bool {
	h := s.heap
	kind := h.EndEvent(s.start, s.threshold)
	if kind == "" {
		return false
	}
	if s.freeing.event != s.event {
		s.beforeFrees()
	}
	s.creditSweep(s.sweptBefore)
	end, copied := h.Delay(), object.Bytes(h.Counts()[heap.CopiedBytes])
	start := end - (h.Spent() - s.start)
	p := Pause{
		Event: s.event, Start: s.timeAt(start), Duration: s.timeAt(end) - s.timeAt(start),
		Kind: kind, Cause: s.cause(), Inline: s.timeAt(start) - s.timeAt(s.last.delay),
		Freed: s.freedBytes - s.freedBefore, Copied: copied - s.last.copied, Promoted: h.PromotedBytes - s.last.promoted,
	}
	s.pauses = append(s.pauses, p)
	s.timeline.observe(p.Start, object.Nanos(start/1000))
	s.timeline.keep()
	s.observe()
	s.timeline.keep()
	if h.Collections > s.last.collections {
		s.tablesMax = max(s.tablesMax, h.TablesBefore)
		s.addSample(Sample{p.Start, h.UsedBefore, s.liveBytes(), s.freedBefore})
	}
	s.sample()
	s.last.delay, s.last.swept, s.last.collections = end, h.SweptBytes, h.Collections
	s.last.copied, s.last.promoted, s.start = copied, h.PromotedBytes, h.Spent()
	return true
}

// creditSweep credits the last pause with what has been swept since.
func (s *Replay) creditSweep(swept object.Bytes) {
	if n := len(s.pauses); n > 0 {
		s.pauses[n-1].Freed += swept - s.last.swept
	}
	s.last.swept = swept
}

func (s *Replay) cause() string {
	switch {
	case s.runtime.Cause != "":
		return s.runtime.Cause
	case s.op == trace.OpNew:
		return "allocation"
	case s.op == trace.OpWork:
		return "work"
	}
	return "store"
}

// The timeline gets a point at least this often, so that inline work counts where it happens.
const (
	observedEvents = 1024
	observedWork   = 2 * object.Microsecond
)

func (s *Replay) observe() {
	s.timeline.observe(s.Now(), object.Nanos(s.heap.Delay()/1000))
	s.observeAt = s.work + observedWork
}

// worked follows a work event that has reached observeAt.
func (s *Replay) worked(amount object.Nanos) {
	s.timeline.observe(s.Now()-amount, object.Nanos(s.heap.Delay()/1000))
	s.observe()
}

// startMeasuring forgets the times, pauses and latencies so far.
func (s *Replay) startMeasuring() {
	s.origin, s.freedAtOrigin, s.measuredFrom, s.from = s.totals(), s.freedObjects, s.from, ""
	s.pauses, s.latencies, s.delays, s.timeline = nil, heap.Table[[]object.Nanos]{}, histogram{}, timelineRecorder{}
	s.last.delay = s.heap.Delay()
	s.observe()
}

// checkThrashing follows a pause. Allocating, and collections that the program asks for, are no lost time.
func (s *Replay) checkThrashing() {
	h, allocating := s.heap, heap.Picos(0)
	if total := h.Total(); total < 0 || total > maxTime {
		panic(ending{err: errTooLong})
	}
	for _, w := range []heap.Work{heap.BumpAllocations, heap.ListAllocations, heap.ZeroedBytes} {
		allocating += heap.Picos(h.Counts()[w]) * h.Price(w)
	}
	now, lostNow := s.Now(), object.Nanos((h.Delay()-allocating)/1000)
	lost, elapsed := lostNow-s.last.lost, now-s.last.time
	s.last.time, s.last.lost = now, lostNow
	program := elapsed - lost
	if s.runtime.Cause == "collect" {
		lost -= s.pauses[len(s.pauses)-1].Duration
	}
	if l := &s.overhead; l.add(lost, program) && !s.config.Stress {
		s.end(Thrashing, "over its last %d pauses, the collector took %s and left the program %s", l.pauses, l.lost, l.program)
	}
}

func (s *Replay) finish() {
	if s.from != "" {
		panic(ending{err: fmt.Errorf("%q is a scope, and measuring can start only at a label", s.from)})
	}
	s.verify()
	if s.sampleOnSchedule(); s.mapper != nil {
		s.mapper.finish()
	}
	s.status = OK
}
