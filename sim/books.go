package sim

import (
	"cmp"
	"errors"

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
		collections, visits     int64
	}
	latencies heap.Table[[]object.Nanos]
	// allowance is how many more visits the collector may make before it is thrashing.
	allowance int64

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
	// The floor lets a small trace collect as often as it likes.
	size := float64(t.Events + t.AllocatedSlots + 400_000)
	s.allowance = int64(min(float64(cmp.Or(c.Thrashing, DefaultThrashing))*size, maxTime))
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
		s.runFinalizers()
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

// checkThrashing stops a run whose collector has done out of all proportion to the trace.
func (s *Replay) checkThrashing() {
	const perPause = 100 // so that countless tiny collections count too
	counts := s.heap.Counts()
	visits := perPause * counts[heap.Pauses]
	for _, w := range []heap.Work{
		heap.ScannedRoots, heap.RememberedSlots, heap.MarkedObjects, heap.ScannedSlots,
		heap.SkippedObjects, heap.SweptCells, heap.CycleSteps, heap.WitnessSteps,
	} {
		visits += counts[w]
	}
	used := visits - s.last.visits
	if s.runtime.Cause == "collect" {
		used /= 16 // the program asked for it
	}
	s.allowance, s.last.visits = s.allowance-used, visits
	if total := s.heap.Total(); total < 0 || total > maxTime {
		panic(ending{err: errTooLong})
	}
	if s.allowance < 0 && !s.config.Stress {
		s.end(Thrashing, "after %d collections, the collector has visited more than %d times the trace's events and slots",
			s.heap.Collections, cmp.Or(s.config.Thrashing, DefaultThrashing))
	}
}

func (s *Replay) finish() {
	s.verify()
	if s.sampleOnSchedule(); s.mapper != nil {
		s.mapper.finish()
	}
	s.status = OK
}
