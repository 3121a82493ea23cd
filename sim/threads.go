package sim

import (
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

// threads holds the scopes that each of the program's threads has open.
type threads struct {
	thread  // the one that is running
	running uint32
	waiting []thread
	// previous ran up to the event switchedAt.
	previous   uint32
	switchedAt int64
	// unfinalizing counts the threads that are inside no-finalization.
	unfinalizing int
	// served says that the latest leave ended a scope that arrived.
	served bool
}

type thread struct {
	scopes []scope
	// pragmas are those of the trace, whether or not the collector is told of them.
	pragmas object.Pragma
}

type scope struct {
	name    uint32
	outer   object.Pragma
	entered moment
	arrived bool
}

// switchTo follows a thread record.
func (m *mutator) switchTo(to uint32) {
	var work object.Nanos
	if m.op == trace.OpWork || m.op == trace.OpSpin {
		work = m.worked
	}
	// The safepoint of work comes at the next thread's time, or the collector would run ahead of the events
	// that overlap it. That of any other event, or of work inside local, comes under its own thread's pragmas.
	if work == 0 || m.pragmas&object.Local != 0 {
		if m.safepointDue() {
			m.safepoint()
		}
		m.ended = m.clock.event
	}
	m.clock.switchTo(to, work, m.op == trace.OpLeave && m.served)
	if m.switchedAt != m.clock.event {
		m.previous, m.switchedAt = m.running, m.clock.event
	}
	m.waiting[m.running] = m.thread
	m.thread, m.running, m.worked = m.waiting[to], to, 0
	m.runtime.Switch(int(to))
	m.setPragmas(m.pragmas)
	m.stats.observe()
}

// setPragmas follows the running thread's. No-finalization holds while any thread is inside.
func (m *mutator) setPragmas(p object.Pragma) {
	m.unfinalizing += int(p&object.NoFinalization) - int(m.pragmas&object.NoFinalization)
	if m.pragmas = p; m.unfinalizing > 0 {
		p |= object.NoFinalization
	}
	m.oracle.lag.setPragmas(p, m.clock.event)
}

// enter finishes its own event, whose work belongs to the enclosing scope.
func (m *mutator) enter(e *trace.Event) {
	c, rt := m.clock, m.runtime
	s := scope{name: e.Index, outer: m.pragmas, entered: moment{c.event, c.epoch + object.Nanos(e.Amount)}, arrived: e.Op == trace.OpArrive}
	if s.arrived {
		c.idleUntil(s.entered.time, func() { m.idle(s.entered.time) })
		m.stats.observe()
	}
	outer := rt.Pragmas
	rt.Prepare(e.Index, e.Pragmas())
	rt.Enter(e.Index, e.Pragmas())
	if m.resume(outer); !s.arrived {
		s.entered.time = c.settle(0)
	}
	m.scopes = append(m.scopes, s)
	m.setPragmas(e.Pragmas().Within(m.pragmas))
	// Whatever the collector has still to do waits for the first event inside.
	m.ended = c.event
}

func (m *mutator) leave() {
	top := m.scopes[len(m.scopes)-1]
	m.scopes, m.served = m.scopes[:len(m.scopes)-1], top.arrived
	if m.trace.Names[top.name] != trace.Unnamed {
		m.stats.visited(top.name, top.entered)
	}
	m.setPragmas(top.outer)
	m.runtime.Leave()
}

// idle lets a concurrent collector use the time until the running thread has work again.
// It goes in steps, so that a pause which falls due meanwhile is not put off to the arrival.
func (m *mutator) idle(until object.Nanos) {
	const shortestStep = 20 * object.Microsecond
	c := m.clock
	m.stats.observe()
	for step, longest := shortestStep, max((until-c.now())/4, shortestStep); m.paced && c.now() < until; {
		before := c.machine.Total()
		c.skipTo(min(c.now()+step, until))
		m.stats.observe()
		m.runtime.Heap.RequestSafepoint()
		m.safepoint()
		m.ended, m.stats.freeing.event = -1, -1
		if step = min(step+step/4, longest); c.machine.Total() == before {
			step = longest
		}
	}
}
