package sim

import (
	"errors"

	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

// A clock tells the simulated time: the program's own, and what the machine has added to it.
// That sums all threads' time; the schedule says where each part of it falls.
type clock struct {
	schedule
	machine             *machine.Machine
	perEvent, perAccess machine.Picos
	accesses            int64 // loads from objects, and stores into them
	event               int64 // the number of the current one
	work, finalizers    object.Nanos
}

// A moment is a time within one event, at which all of its deaths, or all of its frees, count as happening.
type moment struct {
	event int64
	time  object.Nanos
}

// maxTime keeps sums of times far from overflow. It is a month in picoseconds, and 70 years in nanoseconds.
const maxTime = 1 << 61

var errTooLong = errors.New("simulated time is past the limit: 26 days of GC work, or 73 years in finalizers or of waiting")

func nanos(t machine.Picos) object.Nanos { return object.Nanos(t / 1000) }

func (c *clock) program() object.Nanos {
	return c.work + nanos(machine.Picos(c.event)*c.perEvent+machine.Picos(c.accesses)*c.perAccess)
}

// serial returns the time that the program would have taken so far with one thread that never idles.
func (c *clock) serial() object.Nanos { return c.at(c.machine.Delay()) }

// at returns the serial time within the current event at which the machine's Delay was so much.
func (c *clock) at(delay machine.Picos) object.Nanos {
	return c.program() + c.finalizers + nanos(c.machine.Stalled()) + nanos(delay)
}

// own returns the running thread's time, but for any stop that it has not yet caught up with.
func (c *clock) own() object.Nanos { return c.serial() + c.offset }

// now returns the time that the collector and the statistics go by. It never falls, whichever thread runs.
func (c *clock) now() object.Nanos { return c.nowBefore(0) }

// nowBefore is now as it was before the running thread's latest work, of so long.
func (c *clock) nowBefore(work object.Nanos) object.Nanos {
	if c.threaded() {
		return max(c.own()-work, c.floor+nanos(c.machine.Slept())-c.slept)
	}
	return c.own() - work
}
