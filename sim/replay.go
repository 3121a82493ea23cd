package sim

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

// A Replay is a run under way. It feeds a trace's records to the mutator, and wires that to the oracle and the statistics.
type Replay struct {
	trace     *trace.Trace
	config    Config
	clock     clock
	oracle    oracle
	stats     statistics
	mutator   mutator
	batcher   batcher
	overhead  overheadLimit
	foresight foresight

	reader  *trace.Reader
	records []trace.Event
	next    int // the first of them that is not yet replayed
	stop    Stop
	// The events after which a sample and a point of the timeline are due, and the first at which anything is.
	sampleAt, observeAt, breakAt int64
	// from is the label at which measuring starts, until it is passed.
	from   string
	status Status
	detail string
}

// A Stop says where Advance stops, if the run does not end first: after
// whichever comes first of what is set. The zero Stop runs to the end.
type Stop struct {
	Event      int64             // an event that is still ahead
	Label      func(string) bool // a label that it accepts
	Collection bool              // the next event that collects
}

// Advance replays events up to a Stop.
func (s *Replay) Advance(ctx context.Context, stop Stop) error {
	if s.Done() {
		return nil
	}
	if s.stop, s.breakAt = stop, 0; stop.Event == 0 {
		s.stop.Event = math.MaxInt64
	}
	return s.guard(func() (err error) {
		for !s.replay() {
			if s.records, err = s.reader.Next(); errors.Is(err, io.EOF) {
				return s.finish()
			} else if err != nil || ctx.Err() != nil {
				return errors.Join(err, ctx.Err())
			}
			if s.config.Progress != nil {
				s.config.Progress(s.clock.event)
			}
			s.next = 0
			s.foresight.look(&s.mutator, s.records)
			s.batcher.plan(s.records)
		}
		return nil
	})
}

// replay is the event loop. It reports whether it reached the stop. An event's
// safepoint comes only when the next event does, since its death records lie in between.
func (s *Replay) replay() (stopped bool) {
	for m := &s.mutator; s.next < len(s.records); {
		if s.records[s.next].Op.IsEvent() {
			if m.safepointDue() {
				m.safepoint()
			}
			if s.clock.event >= s.breakAt && s.takeBreak() {
				return true
			}
			if s.next >= s.batcher.retryAt && !m.safepointDue() {
				if n := s.batcher.run(s.next, s.breakAt-s.clock.event); n > 0 {
					s.next += n
					continue
				}
			}
		}
		s.next += m.apply(s.records[s.next:])
	}
	return false
}

// takeBreak does what is scheduled between two events, and reports whether to stop.
func (s *Replay) takeBreak() bool {
	event := s.clock.event
	if event >= s.sampleAt {
		s.stats.endStretch()
		s.sampleAt = event + s.trace.Events/stretches + 1
	}
	if event >= s.observeAt {
		s.stats.observe()
		s.observeAt = event + observedEvents
	}
	// The last event always reaches a safepoint, so no batch may take it.
	s.breakAt = min(s.stop.Event, s.sampleAt, s.observeAt, s.trace.Events-1)
	return event >= s.stop.Event
}

func (s *Replay) stopHere() { s.stop.Event, s.breakAt = s.clock.event, 0 }

func (s *Replay) labelled(name string) {
	if s.from != "" && name == s.from {
		s.stats.startMeasuring(name)
		s.from = ""
	}
	if s.stop.Label != nil && s.stop.Label(name) {
		s.stopHere()
	}
}

func (s *Replay) collected(complete bool) {
	if s.stop.Collection {
		s.stopHere()
	}
	s.oracle.checkCollection(complete)
}

func (s *Replay) paused(asked bool) {
	if total := s.clock.machine.Total(); total < 0 || total > maxTime {
		panic(ending{err: errTooLong})
	}
	var excused object.Nanos
	if asked {
		excused = s.stats.pauses[len(s.stats.pauses)-1].Duration
	}
	if !s.config.Stress {
		s.overhead.check(&s.clock, excused)
	}
}

func (s *Replay) finish() error {
	s.mutator.safepoint()
	if s.from != "" {
		return fmt.Errorf("from: %q is a scope, and measuring can start only at a label", s.from)
	}
	s.oracle.checkCollection(false)
	s.stats.endStretch()
	if s.stats.mapper != nil {
		s.stats.mapper.finish()
	}
	s.status = OK
	return nil
}

// Do runs work on the stopped heap as if the program had asked for it, and returns the bytes that it freed.
func (s *Replay) Do(work func(*collectors.Runtime)) (freed object.Bytes, err error) {
	if s.status != "" && s.status != OK {
		return 0, errors.New("the run has stopped: " + string(s.status))
	}
	m, before := &s.mutator, s.oracle.freed.bytes
	m.op, m.start, m.ended, s.stats.freeing.event = trace.OpCollect, s.clock.machine.Spent(), -1, -1
	err = s.guard(func() error {
		work(m.runtime)
		m.safepoint()
		return nil
	})
	return s.oracle.freed.bytes - before, err
}

// Done reports whether the run has ended.
func (s *Replay) Done() bool { return s.status != "" }

// Close releases the run's reader.
func (s *Replay) Close() error { return s.reader.Close() }

// Heap returns the run's heap, to look at.
func (s *Replay) Heap() *heap.Heap { return s.mutator.driver.Heap() }

// Driver returns the program's side of the heap, to look at.
func (s *Replay) Driver() heap.Driver { return s.mutator.driver }

// Runtime returns the run's runtime, to look at. To make it work, use Do.
func (s *Replay) Runtime() *collectors.Runtime { return s.mutator.runtime }

// Event returns the number of the last event replayed.
func (s *Replay) Event() int64 { return s.clock.event }

// Thread returns the name of the last event's thread, or "" if the trace has only one.
func (s *Replay) Thread() string {
	m := &s.mutator
	switch {
	case len(s.trace.Threads) == 0:
		return ""
	case m.switchedAt == s.clock.event: // the next event's is known already
		return s.trace.Threads[m.previous]
	}
	return s.trace.Threads[m.running]
}

// Now returns the simulated time.
func (s *Replay) Now() object.Nanos { return s.clock.now() }

// History returns the life so far of an unfreed object. Its event numbers are kept only if Config.Objects is set.
func (s *Replay) History(r heap.Ref) History { return s.oracle.history(r) }

// Live reports whether an unfreed object is still reachable.
func (s *Replay) Live(r heap.Ref) bool { return s.oracle.records[r].live() }

// Site returns the index in the trace's Sites of where an unfreed object was allocated.
func (s *Replay) Site(r heap.Ref) uint32 { return s.oracle.origins.of(r).site }

// Returned gives what the last event returned to the program: the bytes that a
// collect freed, or that a finalize finalized. It reports false for other events.
func (s *Replay) Returned() (object.Bytes, bool) {
	switch op := s.mutator.op; {
	case op == trace.OpFinalize:
		return s.mutator.finalizedByCall, true
	case op != trace.OpCollect && op != trace.OpCollectGently && op != trace.OpCollectGeneration:
		return 0, false
	case s.stats.freeing.event != s.clock.event:
		return 0, true
	}
	return s.oracle.freed.bytes - s.stats.freedBefore, true
}

// Result measures the run so far, and changes nothing that a later Result would show.
func (s *Replay) Result() *Result {
	r := s.stats.result(s.trace.Names, s.mutator.ideal())
	if r.Status, r.Detail = s.status, s.detail; s.Runtime() != nil { // a collector may fail as it is made
		r.Notes = append(s.Runtime().Notes(), r.Notes...)
	}
	r.Metrics["finalizers_run"], r.Metrics["resource_stalls"] = Whole(s.mutator.finalizers.done), Whole(s.mutator.finalizers.stalls)
	return r
}
