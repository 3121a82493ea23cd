// Package concurrent is a snapshot-at-the-beginning mark-sweep collector
// (Yuasa, 1990), whose marking interleaves with the program's events.
//
// Invariant: while marking, an object that was reachable when it began is
// marked, or reachable from one that awaits scanning. New objects are born marked.
//
//  1. When the pacer says so, stop the program to scan the roots.
//  2. Mark on background threads, or in slices on the program's own. If marking
//     falls behind, allocation assists; if memory runs out, the program stops until it is done.
//  3. Stop the program briefly to end marking.
//  4. Sweep in the background, and as allocation needs it.
//
// Tardy objects are kept apart, and taken as live by routine cycles. Immortals
// are never marked or swept. A keystone's members need no mark test.
package concurrent

import (
	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

// Definition describes the collector.
func Definition() *collectors.Definition {
	return &collectors.Definition{
		Name: "concurrent", About: "marks and sweeps while the program runs", New: create,
		Options: []collectors.Option{
			{Name: "background", Type: collectors.Whole, Default: "1", Max: 64, Live: true, Try: []string{"0", "1", "2"},
				Help: "threads that mark and sweep beside the program; 0 marks in slices on the program's own thread"},
		},
	}
}

type collector struct {
	side   *heap.Annex // the large and tardy spaces
	env    *collectors.Env
	heap   *heap.Heap
	blocks *heap.Blocks
	marker *heap.Snapshot
	pacer  pacer
	// stepAt is the Allocated at which the collector next looks at its progress, and quantum how far apart those are.
	stepAt, quantum object.Bytes
	// checkAt is the Allocated at which the next cycle could first be due.
	checkAt  object.Bytes
	sweeping bool

	// The cycle under way.
	began           object.Nanos
	allocated, room object.Bytes  // at its start
	done, worst     machine.Picos // marking so far, and if all were alive
	traced          object.Bytes  // at its start
	// rate is the marking time per byte traced, as last seen.
	rate float64
}

func create(env *collectors.Env) (collectors.Collector, error) {
	h := env.Heap
	c := &collector{env: env, heap: h, blocks: heap.NewBlocks(h, "small"), marker: heap.NewSnapshot(h), quantum: h.BlockSize() / 16}
	c.side = heap.NewAnnex(h, c.blocks.Largest())
	// Until it is measured, guess objects of 32 bytes with two references.
	c.rate = float64(h.Machine.Price(heap.MarkedObjects)+2*h.Machine.Price(heap.ScannedSlots)+2*h.Machine.Price(heap.VisitedTests)) / 32
	return c, nil
}

// Paces implements collectors.Pacer.
func (c *collector) Paces() {}

// Retune implements collectors.Retuner: the goal may have moved.
func (c *collector) Retune() { c.checkAt = 0 }

func (c *collector) Allocate(r heap.Ref, overflow bool) bool {
	if !c.side.Place(r, c.blocks, overflow) {
		return false
	}
	c.marker.Blacken(r)
	if c.heap.Allocated()+c.heap.Object(r).Size >= c.stepAt {
		c.heap.RequestSafepoint()
	}
	return true
}

func (c *collector) Hinted(r heap.Ref, gained object.Hints) {
	c.side.Hinted(r, gained)
	if c.marker.Active() && gained&object.Tardy != 0 {
		c.marker.Shade(r)
	}
}

func (c *collector) Lane() heap.Lane {
	l := c.side.Lane(c.blocks)
	l.Until = c.stepAt
	return l
}

func (c *collector) Room(overflow bool) object.Bytes { return c.heap.RoomIn(c.blocks, overflow) }

// goal is Sizing's, or less if the heap would run out first. A few blocks are for classes that seldom need one.
func (c *collector) goal() object.Bytes {
	headroom := c.blocks.Headroom()
	return min(c.env.Sizing.Goal(), c.heap.Used()+max(headroom-4*c.heap.BlockSize(), headroom/2))
}

func (c *collector) Step() {
	h, now, threads := c.heap, c.env.Now(), c.env.Options.Whole("background")
	c.stepAt = max(c.stepAt, h.Allocated()+c.quantum)
	switch {
	case c.env.Pragmas&(object.NoFinalization|object.Local) != 0:
		c.marker.Idle(now)
	case c.marker.Active():
		if c.marker.Run(now, threads, c.mark) && c.env.Pragmas&object.NoDelay == 0 {
			c.assist()
		}
		if !c.marker.Pending() && !c.env.Restrained {
			c.finish(c.marker.Remark)
		}
	case c.sweeping && threads > 0:
		c.sweeping = c.marker.Run(now, threads, func(machine.Picos) bool { return h.Sweeps.Step() })
	case c.sweeping:
		c.sweeping = h.Sweeps.Step()
	case !c.env.Restrained && h.Allocated() >= c.checkAt:
		if left := c.pacer.trigger(c.goal()) - h.Used(); left > 0 {
			c.checkAt = h.Allocated() + left/4
			c.stepAt = max(c.stepAt, c.checkAt)
		} else {
			c.start(false)
		}
	}
}

func (c *collector) mark(budget machine.Picos) bool {
	before := c.heap.Machine.Spent()
	more := c.marker.Step(budget)
	c.done += c.heap.Machine.Spent() - before
	return more
}

// assist makes the program do the marking that is overdue.
func (c *collector) assist() {
	// The room goes sooner than planned if the program turns to other sizes.
	share := float64(max(c.heap.Allocated()-c.allocated, c.room-(c.goal()-c.heap.Used()))) / float64(c.room)
	// Work falls due evenly, so a change of plan is not one long pause.
	limit := machine.Picos(4 * float64(c.worst) * float64(c.quantum) / float64(c.room))
	c.mark(min(c.pacer.owed(share, c.done, c.worst)-c.done, max(limit, c.env.PauseThreshold/2)))
}

func (c *collector) start(complete bool) {
	h, t := c.heap, c.marker.Tracer
	c.marker.Stop()
	c.side.Condemn(t, complete)
	c.began, c.allocated, c.traced = c.env.Now(), h.Allocated(), h.Log.Traced
	c.room, c.done, c.worst = max(c.goal()-h.Used(), 1), 0, machine.Picos(c.rate*float64(h.Used()))
	t.Condemn(c.blocks, heap.Mark)
	c.side.Roots(t)
	c.sweeping, c.checkAt, c.stepAt = false, 0, h.Allocated()+c.quantum
	c.marker.Start(c.env.Now())
}

// finish ends marking within a pause, and starts the sweep.
func (c *collector) finish(endMarking func()) {
	h, before := c.heap, c.heap.Machine.Spent()
	endMarking()
	c.done += h.Machine.Spent() - before
	c.sweeping = true
	c.side.Sweep()
	c.blocks.Sweep()

	born := h.Allocated() - c.allocated
	c.pacer = pacer{live: max(h.Used()-h.Sweeps.Garbage()-born, 0), work: max(c.done, 1), runway: c.room}
	if threads, elapsed := c.env.Options.Whole("background"), c.env.Now()-c.began; threads > 0 && born > 0 {
		c.pacer.runway = object.Bytes(min(float64(born)*float64(c.done)/float64(threads)/float64(1000*max(elapsed, 1)), float64(h.Limit())))
	}
	if traced := h.Log.Traced - c.traced; traced > 0 {
		c.rate = float64(c.done) / float64(traced)
	}
	c.env.Sizing.Update(c.pacer.live)
	c.marker.Idle(c.env.Now())
}

// Collect is the full stop: it finishes the cycle under way, or does a whole one.
func (c *collector) Collect(depth collectors.Depth) {
	if depth >= collectors.Complete {
		c.marker.Abandon()
	}
	if !c.marker.Active() {
		c.start(depth >= collectors.Complete)
	}
	c.side.Stop()
	c.finish(c.marker.Finish)
}
