package sim

import (
	"github.com/gcsim-project/gcsim/object"
)

// An overheadLimit decides when a run is thrashing: when, over a stretch of
// pauses, the collector has taken more than ratio times what the program had. It is
// a leaky bucket, as Go's CPU limiter is, so good times earn no credit for later.
type overheadLimit struct {
	ratio float64
	// burst is what the collector may take before a limit of its own acts.
	burst object.Nanos
	// The stretch since the bucket was last empty.
	pauses        int
	lost, program object.Nanos
	// The time, and all that was lost, at the end of the last pause.
	timeThen, lostThen object.Nanos
}

// A few long collections, or many short ones, are a burst that a healthy program may have.
const (
	thrashingPauses = 5
	thrashingExcess = 500 * object.Millisecond
)

// check follows a pause, and ends a run that is thrashing. Allocating is no lost time, nor is a pause that the program asked for.
func (l *overheadLimit) check(c *clock, asked object.Nanos) {
	// Time in which no thread worked counts for neither side.
	delay, now := c.machine.Delay()-c.machine.Allocating()-c.machine.Idled(), c.serial()-nanos(c.machine.Idled())
	lost := nanos(delay) - l.lostThen
	// A pause stops all the threads, whose own time passes side by side.
	program := (now - l.timeThen - lost) / object.Nanos(max(c.machine.Busy(), 1))
	l.pauses, l.lost, l.program = l.pauses+1, l.lost+lost-asked, l.program+program
	l.timeThen, l.lostThen = now, nanos(delay)
	if excess := float64(l.lost) - l.ratio*float64(l.program); excess <= 0 {
		l.pauses, l.lost, l.program = 0, 0, 0
	} else if l.pauses >= thrashingPauses && excess > float64(thrashingExcess+l.burst) {
		end(Thrashing, "over its last %d pauses, the collector took %s and left the program %s", l.pauses, l.lost, l.program)
	}
}
