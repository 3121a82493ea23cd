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
		paused machine.Counts
	}
	loss loss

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
	s.origin.now = s.clock.now() // another thread may be in the midst of long work
	s.observe()
}

// The timeline gets a point at least this often, so that inline work counts where it happens.
const (
	observedEvents = 1024
	observedWork   = 2 * object.Microsecond
)

func (s *statistics) observe() {
	s.timeline.observe(s.clock.now(), s.loss.by(s.clock, s.clock.machine.Delay()))
	s.observeAt = s.clock.work + observedWork
}

// worked follows a work event.
func (s *statistics) worked(amount object.Nanos) {
	if s.clock.work >= s.observeAt {
		s.timeline.observe(s.clock.nowBefore(amount), s.loss.by(s.clock, s.clock.machine.Delay()))
		// Other threads' events may yet overlap it.
		if s.observeAt = s.clock.work + observedWork; !s.clock.threaded() {
			s.observe()
		}
	}
}

// placed follows whatever may have raised the bytes in use, such as the birth of an object.
func (s *statistics) placed(r heap.Ref, size object.Bytes) {
	s.usedMax = max(s.usedMax, s.driver.Heap().Used())
	if s.mapper != nil && size > s.mapper.largeSize {
		s.mapper.born(r)
	}
}

// visited follows the end of a scope, whose own two events are not part of its latency.
func (s *statistics) visited(scope uint32, entered moment) {
	if entered.event > s.origin.event {
		visits := s.latencies.At(scope)
		*visits = append(*visits, s.clock.settle(0)-nanos(s.clock.perEvent)-entered.time)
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
		Event: c.event, Duration: c.serial() - c.at(start), Kind: kind, Cause: cause, Inline: c.at(start) - c.at(s.last.delay),
		Freed: s.oracle.freed.bytes - s.freedBefore, Copied: copied - s.last.copied, Promoted: log.Promoted - s.last.log.Promoted,
	}
	work := p.Duration
	c.settle(work)
	began, lost := c.nowBefore(work), s.loss.by(s.clock, start)
	if p.Start = began; kind != heap.Inline {
		p.Start, p.Duration = c.pause(work)
		p.Phases, s.loss.paused = s.phases(work, p.Duration-work), s.loss.paused+work
	}
	if n := len(s.pauses); n > 0 { // the clocks of two threads may disagree
		p.Start = max(p.Start, s.pauses[n-1].Start)
	}
	s.pauses = append(s.pauses, p)
	s.timeline.observe(began, lost)
	s.timeline.keep()
	s.observe()
	s.timeline.keep()
	if log.Collections > s.last.log.Collections {
		s.tablesMax = max(s.tablesMax, log.TablesBefore)
		s.samples.add(Sample{began, log.UsedBefore, s.oracle.liveBytes(), s.freedBefore})
	}
	s.samples.add(s.sample())
	s.last.delay, s.last.copied, s.last.log = c.machine.Delay(), copied, log
}

// phases splits a pause that stopped all threads. It took some work, and some time for them to reach a safepoint.
func (s *statistics) phases(work, wait object.Nanos) map[string]object.Nanos {
	m, phases := s.clock.machine, map[string]object.Nanos{}
	add := func(phase string, time object.Nanos) {
		if time > 0 {
			phases[phase] += time
		}
	}
	for w, counter := range machine.Counters() {
		time := min(nanos(machine.Picos(m.Shares().Paused[w]-s.last.paused[w])*m.Price(machine.Work(w))), work)
		add(counter.Phase, time)
		work -= time
	}
	// The rest is rounding, and what the event did before it stopped the program.
	add("fixed", work)
	add("safepoint", wait)
	s.last.paused = m.Shares().Paused
	return phases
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
