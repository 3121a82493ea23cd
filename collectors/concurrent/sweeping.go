package concurrent

import (
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

// sweeping is the state of the sweep under way.
type sweeping struct {
	active bool
	// garbage is what it had to free, and placed the collector's total, when it began.
	garbage, placed object.Bytes
	// distance is the allocation within which it should end.
	distance object.Bytes
}

// freeUnmarked frees the dead large objects, on a thread of its own if there is one, and leaves the blocks to be swept.
func (c *collector) freeUnmarked(sweepers int) {
	if sweepers > 0 {
		c.heap.Machine.Background(sweepers, c.side.Sweep)
	} else {
		c.side.Sweep()
	}
	c.blocks.Sweep()
}

// paceSweep plans for the sweep to end a little before the next trigger.
func (c *collector) paceSweep() {
	distance := c.pacer.trigger(c.target()) - c.pacer.marked
	c.sweeping = sweeping{active: true, garbage: c.heap.Sweeps.Garbage(), placed: c.placed, distance: max(distance-sweepDistance, distance/2, 1)}
}

// sweep lets the background catch up with the time. If the sweep is still behind allocation, the program sweeps too.
func (c *collector) sweep(now object.Nanos) {
	h, s := c.heap, &c.sweeping
	if !s.active {
		return
	}
	s.active = c.marker.Run(now, c.schedule.sweepers, func(machine.Picos) bool { return h.Sweeps.Step() })
	left := 1 - float64(c.placed-s.placed)/float64(s.distance)
	for start := h.Machine.Spent(); s.active && (left <= 0 || h.Sweeps.Garbage() > scale(s.garbage, left)); s.active = h.Sweeps.Step() {
		// One more block might make a pause of this event, so the next goes on.
		if h.Machine.Spent()-start > c.env.PauseThreshold/8 {
			h.RequestSafepoint()
			break
		}
	}
	if !s.active {
		// Marking counted the objects' own sizes. Only now is it known what their cells take.
		c.pacer.marked = max(c.pacer.marked, h.Used()-(c.placed-s.placed))
	}
}
