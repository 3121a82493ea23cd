package concurrent

import (
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

// marking is the state of the cycle under way.
type marking struct {
	began object.Nanos
	// billed is the collector's placed, as far as it has been turned into debt.
	billed object.Bytes
	// debt is the work that allocation owes. The background pays it, or builds up credit, which is negative debt.
	debt float64
	// The time that the program's thread and the background have spent on marking.
	assisted, worked machine.Picos
	// accounted is the part of assisted that the limiter has heard of.
	accounted machine.Picos
}

// tick is how far background marking may lag behind the simulated time.
const tick = 5 * object.Microsecond

func nanos(t machine.Picos) object.Nanos { return object.Nanos(t / 1000) }

// start stops the program, and scans the roots.
func (c *collector) start(complete bool) {
	h, t := c.heap, c.marker.Tracer
	c.marker.Stop()
	c.side.Condemn(t, complete)
	t.Condemn(c.blocks, heap.Mark)
	c.side.Roots(t)
	resumed := c.accountPause(false)
	c.marker.Start(resumed)
	c.pacer.start(h.Used(), c.fresh+max(c.marker.RootWork()-c.pacer.roots, 0))
	c.marking, c.sweeping = marking{began: resumed, billed: c.placed}, sweeping{}
	c.fresh, c.stepAt = 0, h.Allocated()+c.quantum
}

// markingIsDue reports whether a step of marking has anything to do at this event.
func (c *collector) markingIsDue(now object.Nanos) bool {
	return now >= c.accountedAt+tick || c.heap.Allocated() >= c.stepAt || c.marking.debt > 0 || !c.marker.Pending()
}

// mark lets the background catch up with the time, and the program pay what it still owes.
func (c *collector) mark(now object.Nanos) {
	m := &c.marking
	from, worked, pending := c.accountedAt, m.worked, c.marker.Pending()
	c.account(now, true)
	c.marker.Run(now, c.schedule.markers, func(budget machine.Picos) bool { return c.scan(budget, &m.worked) })
	if c.marker.Pending() {
		c.assist()
	}
	switch {
	case c.marker.Pending():
		// The program may go a long time without allocating, and no other event reaches a safepoint unasked.
		if c.schedule.markers > 0 || m.debt > 0 {
			c.heap.RequestSafepoint()
		}
	case !c.env.Restrained:
		c.marker.Remark()
		c.finish(c.schedule.sweepers)
		// Within a long event, marking would have ended sooner, and left the rest of the time to the sweep.
		if ended := from + nanos(m.worked-worked); pending && c.schedule.sweepers > 0 && now > ended+tick {
			c.marker.Idle(ended)
			c.sweep(now)
		}
	}
}

func (c *collector) workDone() object.Bytes {
	objects, roots := c.marker.ScanWork()
	return objects + roots
}

// scan marks for about a time, which it adds to a total. The work pays off debt.
func (c *collector) scan(budget machine.Picos, total *machine.Picos) (more bool) {
	before, done := c.heap.Machine.Spent(), c.workDone()
	more = c.marker.Step(budget)
	*total += c.heap.Machine.Spent() - before
	c.marking.debt -= float64(c.workDone() - done)
	return more
}

// assist bills the program for what it has allocated, and makes it mark if it is in debt. It pays in
// instalments that are too short to be pauses, unless it runs up debt faster than those clear it.
func (c *collector) assist() {
	m := &c.marking
	arrears := max(m.debt, 0)
	if bytes := c.placed - m.billed; bytes > 0 {
		// Work that is owed already is not billed again.
		done := c.workDone() + min(object.Bytes(arrears), max(c.pacer.expectedWork()-c.workDone(), 0))
		m.debt += float64(bytes) * c.pacer.assistRatio(c.target(), c.heap.Used()-bytes, done)
		m.billed = c.placed
	}
	if c.env.Pragmas&object.NoDelay != 0 {
		return
	}
	tolerated := max(arrears, float64(c.pacer.worst)/16)
	if arrears == 0 {
		tolerated = m.debt
	}
	before := m.assisted
	for c.marker.Pending() && m.debt > 0 && (m.assisted-before < c.env.PauseThreshold/2 || m.debt > tolerated) {
		if c.limiter.limiting() {
			m.debt = 0
			return
		}
		c.scan(1, &m.assisted)
		c.account(c.env.Now(), true)
	}
}

// finish follows the end of marking, within its pause.
func (c *collector) finish(sweepers int) {
	m, occupied := &c.marking, c.heap.Used()
	cpu := 1000 * float64(max(c.env.Now()-m.began, 1)) * float64(c.schedule.cores)
	scanned, roots := c.marker.ScanWork()
	c.freeUnmarked(sweepers)
	c.pacer.finish(cycle{
		occupied: occupied, marked: c.occupied(), scanned: scanned, roots: roots,
		assists: min(float64(m.assisted)/cpu, 1), workers: min(float64(m.worked)/cpu, 1),
	})
	c.env.Sizing.Update(c.pacer.marked)
	c.paceSweep()
	c.endedAt, c.checkAt, c.stepAt = c.accountPause(true), 0, c.heap.Allocated()+c.quantum
	c.marker.Idle(c.endedAt)
}

// account tells the limiter of the time up to now. As in Go, the background counts as its
// nominal share of the cores, and idle cores count for neither side.
func (c *collector) account(now object.Nanos, marking bool) {
	elapsed := max(now-c.accountedAt, 0)
	program, collector := elapsed*object.Nanos(c.heap.Machine.Busy()), object.Nanos(0)
	if m := &c.marking; marking {
		background, assists := object.Nanos(float64(elapsed)*backgroundShare*float64(c.schedule.cores)), nanos(m.assisted-m.accounted)
		program, collector = min(program, elapsed*object.Nanos(c.schedule.cores)-background)-assists, background+assists
		m.accounted = m.assisted
	}
	c.limiter.add(program, collector)
	c.accountedAt += elapsed
}

// accountPause tells the limiter of a pause, which takes all cores, and returns when it will end.
func (c *collector) accountPause(marking bool) object.Nanos {
	now, length := c.env.Now(), nanos(c.heap.Machine.Price(heap.Pauses))
	c.account(now, marking)
	c.limiter.add(0, length*object.Nanos(c.schedule.cores))
	c.accountedAt = now + length
	return c.accountedAt
}
