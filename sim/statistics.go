package sim

import (
	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

// statistics listens to a run, and never steers it.
type statistics struct {
	driver heap.Driver
	clock  *clock
	oracle *oracle

	usedMax, floatingMax, tablesMax object.Bytes
	violations                      violations
	samples                         samples
	mapper                          *mapper // nil if no map was asked for

	// freeing is the latest event that freed anything. freedBefore and sweptBefore are the totals before it did.
	freeing                  moment
	freedBefore, sweptBefore object.Bytes
	// last holds the totals at the end of the last pause.
	last struct {
		delay  machine.Picos
		copied object.Bytes
		log    heap.Log
	}

	measured
	// observeAt is the program's work at which the timeline next needs a point.
	observeAt object.Nanos
}

// measured is what starts afresh at the label that a run is measured from.
type measured struct {
	from      string
	origin    totals
	pauses    []Pause
	latencies heap.Table[[]object.Nanos] // by scope
	delays    histogram
	timeline  timelineRecorder
}

type violations struct{ delay, finalization, local, keystones int64 }

func (v *violations) count(overridden object.Pragma) {
	if overridden&object.NoFinalization != 0 {
		v.finalization++
	}
	if overridden&object.Local != 0 {
		v.local++
	}
}

// startMeasuring forgets the times, pauses and latencies before a label.
func (s *statistics) startMeasuring(label string) {
	s.measured, s.last.delay = measured{from: label, origin: s.totals()}, s.clock.machine.Delay()
	s.observe()
}

// The timeline gets a point at least this often, so that inline work counts where it happens.
const (
	observedEvents = 1024
	observedWork   = 2 * object.Microsecond
)

func (s *statistics) observe() {
	s.timeline.observe(s.clock.now(), nanos(s.clock.machine.Delay()))
	s.observeAt = s.clock.work + observedWork
}

// worked follows a work event.
func (s *statistics) worked(amount object.Nanos) {
	if s.clock.work >= s.observeAt {
		s.timeline.observe(s.clock.now()-amount, nanos(s.clock.machine.Delay()))
		s.observe()
	}
}

// placed follows whatever may have raised the bytes in use, such as the birth of an object.
func (s *statistics) placed(r heap.Ref, size object.Bytes) {
	s.usedMax = max(s.usedMax, s.driver.Heap().Used())
	if s.mapper != nil && size > s.mapper.largeSize {
		s.mapper.large[r] = true
	}
}

// visited follows the end of a scope, whose own two events are not part of its latency.
func (s *statistics) visited(scope uint32, entered moment) {
	if entered.event > s.origin.event {
		visits := s.latencies.At(scope)
		*visits = append(*visits, s.clock.now()-nanos(s.clock.perEvent)-entered.time)
	}
}

func (s *statistics) reclaimed(died object.Nanos, objects int64) {
	if s.freeing.event != s.clock.event {
		s.beforeFrees()
	}
	s.delays.add(max(s.freeing.time-died, 0), objects)
}

func (s *statistics) beforeFrees() {
	s.freeing = moment{s.clock.event, s.clock.now()}
	s.freedBefore, s.sweptBefore = s.oracle.freed.bytes, s.driver.Heap().Log.Swept
	s.floatingMax = max(s.floatingMax, s.oracle.floatingBytes())
}

// paused records a pause that has just ended.
func (s *statistics) paused(kind heap.Kind, cause collectors.Cause, length machine.Picos) {
	c, log := s.clock, s.driver.Heap().Log
	if s.freeing.event != c.event {
		s.beforeFrees()
	}
	s.creditSweep(s.sweptBefore)
	start, copied := c.machine.Delay()-length, object.Bytes(c.machine.Counts()[heap.CopiedBytes])
	p := Pause{
		Event: c.event, Start: c.at(start), Duration: c.now() - c.at(start), Kind: kind, Cause: cause, Inline: c.at(start) - c.at(s.last.delay),
		Freed: s.oracle.freed.bytes - s.freedBefore, Copied: copied - s.last.copied, Promoted: log.Promoted - s.last.log.Promoted,
	}
	s.pauses = append(s.pauses, p)
	s.timeline.observe(p.Start, nanos(start))
	s.timeline.keep()
	s.observe()
	s.timeline.keep()
	if log.Collections > s.last.log.Collections {
		s.tablesMax = max(s.tablesMax, log.TablesBefore)
		s.samples.add(Sample{p.Start, log.UsedBefore, s.oracle.liveBytes(), s.freedBefore})
	}
	s.samples.add(s.sample())
	s.last.delay, s.last.copied, s.last.log = c.machine.Delay(), copied, log
}

// creditSweep credits the last pause with what has been swept since.
func (s *statistics) creditSweep(swept object.Bytes) {
	if n := len(s.pauses); n > 0 {
		s.pauses[n-1].Freed += swept - s.last.log.Swept
	}
	s.last.log.Swept = swept
}

func (s *statistics) sample() Sample {
	return Sample{s.clock.now(), s.driver.Heap().Used(), s.oracle.liveBytes(), s.oracle.freed.bytes}
}

// endStretch takes the samples that are due between two stretches of the trace.
func (s *statistics) endStretch() {
	s.samples = samples{kept: append(s.samples.kept, s.samples.closing(s.sample())...)}
	s.tablesMax = max(s.tablesMax, s.driver.TableBytes())
	if s.mapper != nil {
		s.mapper.look()
	}
}
