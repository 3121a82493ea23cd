package sim

import (
	"context"
	"errors"
	"io"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

// A Replay is a run under way.
type Replay struct {
	trace   *trace.Trace
	config  Config
	heap    *heap.Heap
	runtime *collectors.Runtime
	ideal   bool
	// paced says that the collector works while the program does, so must hear that time has passed.
	paced bool

	reader *trace.Reader
	batch  []trace.Event
	next   int // the first record of batch that is not yet replayed
	byID   []heap.Ref
	stop   Stop
	// breakAt is the event after which the loop next looks up: to finish that event, to take a sample, or to stop.
	breakAt int64

	event int64
	ended int64    // the latest event whose due work is done
	op    trace.Op // of the current event
	// start is what the collector had spent when the current event began, and lastStart when the trace's last did.
	start, lastStart, threshold heap.Picos
	status                      Status
	detail                      string

	truths []truth // by Ref
	sites  []site
	// rooted marks the immortals that have a root of their own, as that hint is ignored.
	rooted heap.Table[bool]
	scopes []scope
	// pragmas are those of the trace, whether or not the collector is told of them.
	pragmas object.Pragma

	books
	finalizers
	strides
}

// gone stands for a dead object in byID. No table has an entry for it, so a trace that uses one cannot go unnoticed.
const gone = ^heap.Ref(0)

type scope struct {
	name    uint32
	outer   object.Pragma
	entered object.Nanos
	event   int64
}

func (s *Replay) replay(ctx context.Context) error {
	s.breakAt = 0
	for !s.replayBatch() {
		var err error
		if s.batch, err = s.reader.Next(); errors.Is(err, io.EOF) {
			// The last event is finished whether or not anything is due, and a pause then takes in all of its work.
			if s.event == s.trace.Events && s.ended != s.event {
				s.start = s.lastStart
			}
			s.endEvent()
			s.finish()
			return nil
		} else if err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if s.config.Progress != nil {
			s.config.Progress(s.event)
		}
		s.next = 0
		s.plan()
	}
	return nil
}

// replayBatch reports whether it reached the stop. An event's work is finished
// only when the next one comes, since its death records lie in between.
func (s *Replay) replayBatch() (stopped bool) {
	for s.next < len(s.batch) {
		if s.batch[s.next].Op.IsEvent() && s.event >= s.breakAt && s.lookUp() {
			return true
		}
		if s.next < s.strideAt || !s.batch[s.next].Op.IsEvent() || !s.stride() {
			s.walk()
		}
	}
	return false
}

// walk replays one record at a time, until the loop has to look up or may stride. It replays at least one.
func (s *Replay) walk() {
	end := int(min(int64(min(len(s.batch), s.strideAt)-s.next), s.breakAt-s.event))
	records := s.batch[s.next : s.next+max(end, 1)]
	for i := range records {
		e := &records[i]
		var value heap.Ref
		switch e.Op {
		case trace.OpSet:
			s.begin(trace.OpSet)
			value = s.byID[e.Object]
		case trace.OpNew:
			s.begin(trace.OpNew)
			value = s.allocate(e)
			s.byID[e.Object] = value
		default:
			s.next += i
			s.next += s.other(e)
			return
		}
		h := s.heap
		if e.Place.Holder == 0 {
			h.StoreRoot(e.Place.Slot, value)
		} else {
			h.Store(heap.Slot{Holder: s.byID[e.Place.Holder], Index: e.Place.Slot}, value)
		}
		if s.unfinished() {
			s.next, s.breakAt = s.next+i+1, 0
			return
		}
		s.start = s.heap.Spent()
	}
	s.next += len(records)
}

func (s *Replay) begin(op trace.Op) { s.event, s.op = s.event+1, op }

// unfinished reports whether the current event has left work due, or makes a pause.
func (s *Replay) unfinished() bool { return s.heap.Alert || s.heap.Spent()-s.start > s.threshold }

// review follows whatever may have made the collector work. If nothing comes of that, the next event starts from here.
func (s *Replay) review() {
	if s.unfinished() {
		s.breakAt = 0
	} else {
		s.start = s.heap.Spent()
	}
}

// lookUp runs between two events. It finishes the first, takes a sample if one is due, and reports whether to stop.
func (s *Replay) lookUp() bool {
	if s.unfinished() {
		s.endEvent()
	}
	if s.event >= s.nextSample {
		s.sampleOnSchedule()
	}
	if s.event >= s.observeEvent {
		s.observe()
		s.observeEvent = s.event + observedEvents
	}
	s.start, s.breakAt = s.heap.Spent(), min(s.stop.Event, s.nextSample, s.observeEvent)
	if last := s.trace.Events - 1; s.event < last {
		s.breakAt = min(s.breakAt, last)
	} else {
		s.lastStart = s.start
	}
	s.review()
	return s.event >= s.stop.Event
}

// stopHere makes the loop look up, and stop, once the current event is over.
func (s *Replay) stopHere() { s.stop.Event, s.heap.Alert = s.event, true }

// endEvent does the work that the current event left due, and accounts for it.
func (s *Replay) endEvent() {
	if s.ended != s.event {
		s.ended = s.event
		s.runtime.EndEvent()
		s.account(s.runtime.Pragmas)
	}
}

// Do runs work on the stopped heap as if the program had asked for it, and returns the bytes that it freed.
func (s *Replay) Do(work func(*collectors.Runtime)) (freed object.Bytes, err error) {
	if s.status != "" && s.status != OK {
		return 0, errors.New("the run has stopped: " + string(s.status))
	}
	before := s.freedBytes
	s.op, s.start, s.freeing.event = trace.OpCollect, s.heap.Spent(), -1
	err = s.guard(func() error {
		work(s.runtime)
		s.runtime.EndEvent()
		s.account(s.runtime.Pragmas)
		return nil
	})
	return s.freedBytes - before, err
}
