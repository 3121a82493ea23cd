package sim

import (
	"slices"

	"github.com/gcsim-project/gcsim/object"
)

// A schedule lays the program's threads side by side in time.
//
// The trace fixes the order of events, and each thread has its own clock. A stop, which is a pause
// or a wait for memory, goes into one list. Each other thread takes it in once its own clock has
// passed the stop's start, and is delayed by the part that it did not idle through.
type schedule struct {
	threads []threadClock
	running *threadClock
	// offset is the running thread's time, less the serial time.
	offset object.Nanos
	// floor is the latest time at which any thread has been seen to start an event, moved on by the stops since.
	floor object.Nanos
	// epoch is what times of arrival count from.
	epoch object.Nanos

	stops []stop
	// stopped sums them all. slept and preempted are the machine's, as far as the threads have been told.
	stopped, slept, preempted object.Nanos
	// delayed is the time of all threads when not idle, less the serial time.
	delayed object.Nanos
	// cores holds when each is free, in time without stops, ascending. The running thread has the first. It is nil if each thread has its own.
	cores []object.Nanos
	// coreless says that the running thread has yet to wait for a core, which it has wanted since the time wanted, without stops.
	// It waits before it works, so that a request does not queue merely to end.
	coreless bool
	wanted   object.Nanos
	// spinUntil is the latest end of any work without a safepoint.
	spinUntil object.Nanos
	// idling says that the running thread is waiting for an arrival.
	idling bool
}

type stop struct{ start, length object.Nanos }

type threadClock struct {
	at object.Nanos // out of date while the thread runs
	// It has taken in the stops before next, which sum to passed.
	next   int
	passed object.Nanos
	// From freeFrom to freeUntil it idled, or spun without a safepoint. A stop costs it nothing there.
	freeFrom, freeUntil object.Nanos
	spinning            bool
	// busyUntil is the time without stops up to which it counts as wanting a core. late says that it did not wait for its last arrival.
	busyUntil object.Nanos
	late      bool
}

func (s *schedule) start(threads, cores int) {
	s.threads = make([]threadClock, max(threads, 1))
	if s.running = &s.threads[0]; cores < threads {
		s.cores = make([]object.Nanos, cores)
	}
}

func (s *schedule) threaded() bool { return len(s.threads) > 1 }

// catchUp delays a thread by the stops that began before its time, or by all, and returns by how much.
func (t *threadClock) catchUp(stops []stop, all bool) (delay object.Nanos) {
	for ; t.next < len(stops) && (all || stops[t.next].start < t.at); t.next++ {
		s := stops[t.next]
		from := max(s.start, t.freeFrom)
		free := min(max(t.freeUntil-from, 0), s.length)
		if t.spinning && s.start < t.freeFrom { // it had not begun to spin
			free = 0
		}
		t.freeFrom, t.passed = from+free, t.passed+s.length
		t.at, delay = t.at+s.length-free, delay+s.length-free
	}
	return delay
}

// advance delays the running thread.
func (s *schedule) advance(by object.Nanos) { s.offset, s.delayed = s.offset+by, s.delayed+by }

// settle tells the other threads of what has held this one up, and returns its time, up to date.
// The latest pause, if it has just ended, is left out.
func (c *clock) settle(pause object.Nanos) object.Nanos {
	if !c.threaded() {
		return c.own() - pause
	}
	if by := nanos(c.machine.Preempted()) - c.preempted; by > 0 {
		c.preempted += by
		c.eachBusy(func(t *threadClock) { t.at, c.delayed = t.at+by, c.delayed+by })
	}
	// A thread that waits for memory holds up all, as each would stop at its next allocation.
	if length := nanos(c.machine.Slept()) - c.slept; length > 0 {
		c.slept += length
		c.stopAll(length, pause)
	}
	c.running.at = c.own() - pause
	c.advance(c.running.catchUp(c.stops, false))
	return c.running.at
}

// stopAll records a stop that the running thread has been through, some time ago, and returns its start.
func (c *clock) stopAll(length, ago object.Nanos) object.Nanos {
	t := c.running
	t.at = c.own() - ago - length
	c.advance(t.catchUp(c.stops, true))
	start := t.at
	if n := len(c.stops); n > 0 && start < c.stops[n-1].start+c.stops[n-1].length {
		start = c.floor // the thread is too far behind for its own clock to keep the stops in order
	}
	c.stops, c.stopped, c.floor = append(c.stops, stop{start, length}), c.stopped+length, max(c.floor, start)+length
	t.next, t.passed = len(c.stops), c.stopped
	return start
}

// pause follows one that took so long and stopped all threads. It returns its start, and its length with the time to safepoint.
func (c *clock) pause(work object.Nanos) (start, length object.Nanos) {
	if start = c.settle(work); !c.threaded() {
		return start, work
	}
	var wait object.Nanos
	for i := 0; i < len(c.threads) && c.spinUntil > start; i++ {
		if t := &c.threads[i]; t.spinning && t.freeFrom <= start {
			wait = max(wait, t.freeUntil-start)
		}
	}
	c.advance(wait)
	return c.stopAll(wait+work, 0), wait + work
}

// spin marks the running thread's next work as having no safepoint.
func (c *clock) spin(work object.Nanos) {
	c.acquire()
	t, at := c.running, c.settle(0)
	t.freeFrom, t.freeUntil, t.spinning = at, at+work, true
	c.spinUntil = max(c.spinUntil, t.freeUntil)
}

// lingering is how long a thread that has been switched out counts as busy, unless it has ended a request that did not queue. Only its next event would tell.
const lingering = 100 * object.Microsecond

// switchTo runs another thread. The last event of this one worked for so long, or ended a request.
func (c *clock) switchTo(thread uint32, work object.Nanos, served bool) {
	c.release(served)
	t := c.running
	c.floor = c.nowBefore(work)
	if t.busyUntil = c.floor - c.stopped + work + lingering; served && !t.late {
		t.busyUntil = t.at - t.passed
	}
	c.running = &c.threads[thread]
	c.offset = c.running.at - c.serial()
	c.want()
}

// want says that the running thread needs a core from now on.
func (c *clock) want() {
	at := c.settle(0)
	c.coreless, c.wanted = c.cores != nil, at-c.running.passed
}

// acquire waits for the core that is free first, if that is still to do.
func (c *clock) acquire() {
	if c.coreless {
		c.coreless = false
		c.advance(max(c.cores[0]-c.wanted, 0))
		c.settle(0)
	}
}

// release gives up the running thread's core. One that has only ended a request, or is about to idle, has used one without waiting.
func (c *clock) release(done bool) {
	if !done {
		c.acquire()
	}
	if at := c.settle(0); c.cores != nil {
		free, rest := at-c.running.passed, c.cores[1:]
		if c.coreless {
			free, c.coreless = free+max(c.cores[0]-c.wanted, 0), false
		}
		i, _ := slices.BinarySearch(rest, free)
		c.cores[copy(c.cores, rest[:i])] = free
	}
}

// idleUntil makes the running thread wait. It calls wait, which may move the time on with skipTo.
func (c *clock) idleUntil(until object.Nanos, wait func()) {
	if until > maxTime {
		panic(ending{err: errTooLong})
	}
	c.release(true)
	if c.running.late = c.own() >= until; !c.running.late {
		active := c.active()
		c.idling = true
		wait()
		c.skipTo(until)
		// Whatever it did for the collector meanwhile was idle time too.
		c.idling, c.delayed = false, active-c.serial()+c.own()-until
	}
	c.want()
	c.acquire()
}

// skipTo moves an idle thread's clock on.
func (c *clock) skipTo(until object.Nanos) {
	if t, at := c.running, c.settle(0); at < until {
		t.freeFrom, t.freeUntil, t.spinning = at, until, false
		c.offset += until - at
		c.settle(0)
	}
}

// sync makes all threads wait for the latest.
func (c *clock) sync(wait func()) {
	c.settle(0)
	c.epoch, _ = c.forecast()
	c.idleUntil(c.epoch, wait)
	for i := range c.threads {
		if t := &c.threads[i]; t != c.running {
			c.delayed += t.catchUp(c.stops, false)
			t.freeFrom, t.freeUntil, t.spinning, t.busyUntil = t.at, c.epoch, false, 0
			t.at = max(t.at, c.epoch)
		}
	}
}

// forecast returns the latest time of any thread, and the delays that they have still to take in. It changes nothing.
func (c *clock) forecast() (end, pending object.Nanos) {
	for i, t := range c.threads {
		if &c.threads[i] == c.running {
			t.at = c.own()
		}
		pending += t.catchUp(c.stops, false)
		end = max(end, t.at)
	}
	return max(end, c.now()), pending
}

// active returns the time of all threads when not idle.
func (c *clock) active() object.Nanos { return c.serial() + c.delayed }

// eachBusy visits the busy threads but for the running one.
func (c *clock) eachBusy(visit func(*threadClock)) {
	now := c.now() - c.stopped - (nanos(c.machine.Slept()) - c.slept)
	for i := range c.threads {
		if t := &c.threads[i]; t != c.running && t.busyUntil > now {
			visit(t)
		}
	}
}

// busy returns how many threads want a core.
func (c *clock) busy() (n int) {
	if !c.idling {
		n = 1
	}
	c.eachBusy(func(*threadClock) { n++ })
	return n
}
