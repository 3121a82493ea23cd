package sim

import (
	"cmp"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

// The mutator is the program. It does what each event says, and then reaches a safepoint if work is due.
type mutator struct {
	trace      *trace.Trace
	config     *Config
	driver     heap.Driver
	runtime    *collectors.Runtime
	clock      *clock
	oracle     *oracle
	stats      *statistics
	finalizers finalizers
	// labelled hears of each label, and paused of each pause.
	labelled func(name string)
	paused   func(asked bool)

	byID []heap.Ref
	// paced says that the collector works while the program does, so must hear that time has passed.
	paced bool
	// rooted marks the immortals that have a root of their own, as that hint is ignored.
	rooted heap.Table[bool]
	threads

	op trace.Op // of the current event
	// worked is how long the latest work took.
	worked object.Nanos
	// start is what the machine had spent when the current event began. More than threshold since then is a pause.
	start, threshold machine.Picos
	ended            int64 // the latest event whose safepoint is past
	finalizedByCall  object.Bytes
}

// apply replays the first of some records, or a run of deaths, and returns how many it took.
func (m *mutator) apply(records []trace.Event) int {
	e := &records[0]
	if e.Op.IsEvent() {
		m.clock.event++
		m.op, m.start = e.Op, m.clock.machine.Spent()
	}
	switch e.Op {
	case trace.OpNew:
		m.byID[e.Object] = m.allocate(e)
		m.store(e.Place, m.byID[e.Object])
	case trace.OpSet:
		m.store(e.Place, m.byID[e.Object])
	case trace.OpGet:
		m.load(e.Place)
	case trace.OpDeath:
		return m.die(records)
	case trace.OpWork:
		m.work(object.Nanos(e.Amount))
	case trace.OpSpin:
		m.clock.spin(object.Nanos(e.Amount))
		m.work(object.Nanos(e.Amount))
	case trace.OpTouch:
		m.touch(e.Object)
	case trace.OpLoads:
		m.driver.LoadUnseen(e.Amount)
	case trace.OpPin:
		m.driver.Pin(m.byID[e.Object])
	case trace.OpUnpin:
		m.driver.Unpin(m.byID[e.Object])
	case trace.OpThread:
		m.switchTo(e.Index)
	case trace.OpSever:
		m.store(e.Place, 0)
	case trace.OpDoom:
		m.doom(m.byID[e.Object])
	case trace.OpWithdraw:
		if m.config.Ignore&object.Keystone == 0 {
			m.stats.violations.keystones++
			m.runtime.Withdraw(m.byID[e.Object])
		}
	case trace.OpEnter, trace.OpArrive:
		m.enter(e)
	default:
		m.call(e)
		m.runtime.Heap.RequestSafepoint()
	}
	return 1
}

func (m *mutator) work(time object.Nanos) {
	m.clock.acquire()
	m.clock.work, m.worked = m.clock.work+time, time
	m.stats.worked(time)
	if m.paced {
		m.runtime.Heap.RequestSafepoint()
	}
}

func (m *mutator) touch(id trace.ID) {
	m.clock.accesses++
	m.driver.TouchData(m.byID[id])
}

func (m *mutator) load(from trace.Place) {
	if from.Holder != 0 {
		m.clock.accesses++
	}
	if s := (heap.Slot{Holder: m.byID[from.Holder], Index: from.Slot}); m.driver.HoldsWeakly(s.Holder) {
		m.loadFromWeakHolder(s)
	} else {
		m.driver.Load(s)
	}
}

func (m *mutator) store(into trace.Place, value heap.Ref) {
	s := heap.Slot{Holder: m.byID[into.Holder], Index: into.Slot}
	if into.Holder != 0 {
		m.clock.accesses++
		if m.driver.HoldsWeakly(s.Holder) {
			m.prepareEphemeron(s)
		}
	}
	m.driver.Store(s, value)
}

func (m *mutator) allocate(e *trace.Event) heap.Ref {
	o, size, site := m.oracle, object.Bytes(e.Amount), &m.finalizers.sites[e.Index]
	if len(site.holds) > 0 {
		m.finalizers.acquire(site, m.runtime)
	}
	hints := e.Hints &^ m.config.Ignore
	r := m.driver.Create(size, e.Slots, hints, site.flags)
	if int(r) >= len(o.records) {
		o.fit()
	}
	o.expect(r, e)
	if !m.runtime.Allocate(r, hints) {
		end(OutOfMemory, "no room for an object of class %s, of %d bytes, with %d bytes live in a heap of %d", site.class.Name, size, o.liveBytes(), m.config.Heap)
	}
	o.count(e)
	if site.unusual {
		site.equip(m.driver, r)
	}
	if len(o.exposed) > 0 {
		o.checkBirth(r)
	}
	m.stats.placed(r, size)
	if o.detailed {
		o.noteBirth(r, m.clock.event)
	}
	if e.Hints != 0 {
		m.noteHints(r, e.Hints)
	}
	return r
}

// noteHints does what the trace's hints need whether or not they are ignored.
func (m *mutator) noteHints(r heap.Ref, hints object.Hints) {
	if hints&object.Timely != 0 {
		m.oracle.noteTimely(r)
	}
	if hints&m.config.Ignore&object.Immortal != 0 && !*m.rooted.At(uint32(r)) {
		*m.rooted.At(uint32(r)) = true
		m.driver.AddRoot(r)
	}
}

func (m *mutator) ideal() bool { return m.config.Collector.Definition == ideal }

func (m *mutator) die(records []trace.Event) int {
	if !m.ideal() {
		return m.oracle.die(records, m.byID)
	}
	r := m.byID[records[0].Object]
	m.oracle.die(records[:1], m.byID)
	m.runtime.Heap.Release(r)
	return 1
}

func (m *mutator) doom(r heap.Ref) {
	m.finalizedByCall += m.runtime.Heap.Object(r).Size
	if !m.ideal() {
		m.runtime.Doom(r)
	}
}

// call replays the rarer events.
func (m *mutator) call(e *trace.Event) {
	switch rt := m.runtime; e.Op {
	case trace.OpHint:
		m.noteHints(m.byID[e.Object], e.Hints)
		rt.Hint(m.byID[e.Object], e.Hints&^m.config.Ignore)
		m.stats.placed(0, 0)
	case trace.OpLeave:
		m.leave()
	case trace.OpEpoch:
		m.clock.epoch = max(m.clock.settle(0), m.clock.now())
	case trace.OpSync:
		m.clock.sync(func() { m.idle(m.clock.epoch) })
	case trace.OpCollect:
		rt.Collect(collectors.Depth(min(e.Amount, int64(collectors.Compact))))
	case trace.OpCollectGently:
		rt.CollectGently(collectors.Depth(min(e.Amount, int64(collectors.Compact))))
	case trace.OpCollectGeneration:
		rt.CollectThrough(e.Amount)
	case trace.OpFinalize:
		m.finalizedByCall = 0
	case trace.OpRequest:
		request := &m.trace.Requests[e.Index]
		if err := rt.Request(request.Collector, request.Settings); err != nil {
			panic(ending{err: request.Origin.Errorf("%w", err)})
		}
	case trace.OpLabel:
		m.labelled(m.trace.Names[e.Index])
	}
}

// safepointDue reports whether the current event has left work due, or makes a pause.
func (m *mutator) safepointDue() bool {
	return m.driver.SafepointDue() || m.clock.machine.Spent()-m.start > m.threshold
}

// safepoint does the work that the current event left due.
func (m *mutator) safepoint() {
	if m.ended != m.clock.event {
		m.ended = m.clock.event
		m.runtime.Safepoint()
		if m.config.Verify && m.clock.event >= m.oracle.surveyAt {
			m.oracle.survey()
		}
		m.resume(m.runtime.Pragmas)
	}
}

// resume closes the current event, during which these pragmas held.
func (m *mutator) resume(pragmas object.Pragma) {
	outcome := m.runtime.TakeOutcome()
	m.stats.violations.count(outcome.Overridden)
	if asked := outcome.Cause == collectors.ByCollect; m.endPause(outcome.Cause) {
		if pragmas&object.NoDelay != 0 && !asked && m.op != trace.OpFinalize {
			m.stats.violations.delay++
		}
		m.paused(asked)
	}
	if len(m.finalizers.due) > 0 {
		m.stats.observe()
		m.finalizers.run(m.clock, m.config.Finalizer)
		m.stats.observe()
	}
}

// endPause records the current event's work if it makes a pause, and reports whether it did.
func (m *mutator) endPause(cause collectors.Cause) bool {
	kind := m.driver.Resume(m.start, m.threshold, len(m.waiting)-1)
	if kind != "" {
		byEvent := collectors.ByStore
		switch m.op {
		case trace.OpNew:
			byEvent = collectors.ByAllocation
		case trace.OpWork, trace.OpSpin, trace.OpArrive, trace.OpSync:
			byEvent = collectors.ByWork
		}
		m.stats.paused(kind, cmp.Or(cause, byEvent), m.clock.machine.Spent()-m.start)
	}
	m.start = m.clock.machine.Spent()
	return kind != ""
}

// finalize finalizes a dead object. Its finalizer runs at the end of the event.
func (m *mutator) finalize(r heap.Ref) {
	m.oracle.checkFinalized(r)
	if from := m.oracle.origins.of(r); m.finalizers.sites[from.site].flags != 0 {
		m.finalizers.due = append(m.finalizers.due, from)
		m.driver.Heap().RequestSafepoint()
	}
}

// freeing finalizes an object that is about to be freed, if that is still to do.
func (m *mutator) freeing(r heap.Ref) {
	m.oracle.checkFreeing(r)
	if m.driver.Heap().Object(r).Flags&heap.Finalized == 0 {
		m.finalize(r)
	}
}
