// Package concurrent is a snapshot-at-the-beginning mark-sweep collector (Yuasa, 1990), whose
// marking interleaves with the program's events. It has two policies: a plain one, and Go's.
//
// Invariant: while marking, an object that was reachable when it began is
// marked, or reachable from one that awaits scanning. New objects are born marked.
//
//  1. When the pacer says so, stop the program to scan the roots.
//  2. Mark on background threads, or in slices on the program's own. If marking
//     falls behind, allocation assists; if memory runs out, the program stops until it is done.
//  3. Stop the program briefly to end marking.
//  4. Sweep in the background, and in proportion to allocation, so as to end before the next cycle.
//
// Tardy objects are kept apart, and taken as live by routine cycles. Immortals
// are never marked or swept. A keystone's members need no mark test.
package concurrent

import (
	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
)

// Definition describes the collector with the plain policy.
func Definition() *collectors.Definition {
	return &collectors.Definition{
		Name: "concurrent", About: "marks and sweeps while the program runs",
		New: func(env *collectors.Env) (collectors.Collector, error) {
			return newCollector(env, plainPolicy{env}), nil
		},
		Options: []collectors.Option{
			{Name: "background", Type: collectors.Whole, Default: "1", Max: 64, Live: true, Try: []string{"0", "1", "2"},
				Help: "threads that mark and sweep beside the program; 0 marks in slices on the program's own thread"},
		},
	}
}

// A policy turns a collector's options into the threads that it has, and the heap that it aims for.
type policy interface {
	schedule() schedule
	target(*pacer) target
}

// A schedule says when the collector's own threads run.
type schedule struct {
	// cores is how many the threads and the program have between them.
	cores, markers, sweepers int
	// duty is how long each thread works for a unit of the program's time.
	duty float64
	// period, if set, is the longest time from one cycle to the next.
	period object.Nanos
}

// plainPolicy has the threads that its option gives, and the goal of Sizing.
type plainPolicy struct{ env *collectors.Env }

func (p plainPolicy) schedule() schedule {
	n := p.env.Options.Whole("background")
	return schedule{cores: min(n+1, p.env.Heap.Machine.Cores()), markers: n, sweepers: n, duty: 1}
}

func (p plainPolicy) target(*pacer) target { return sizingTarget(p.env) }

func sizingTarget(env *collectors.Env) target {
	goal := env.Sizing.Goal()
	return target{goal: goal, hard: scale(goal, 1+env.Options.Number("growth"))}
}

type collector struct {
	env    *collectors.Env
	heap   *heap.Heap
	blocks *heap.Blocks
	side   *heap.Annex // the large and tardy spaces
	marker *heap.Snapshot

	policy   policy
	schedule schedule
	pacer    pacer
	limiter  limiter
	marking  marking
	sweeping sweeping

	// placed sums the cells given out, and fresh the bytes of references in those since the last cycle began.
	placed, fresh object.Bytes
	// hasCells says which sizes of cell, in words, the program has asked for, and classes how many.
	hasCells []bool
	classes  object.Bytes
	// stepAt is the Allocated at which the collector next looks at its progress, and quantum how far apart those are.
	stepAt, quantum object.Bytes
	// checkAt is the Allocated at which the next cycle could first be due.
	checkAt object.Bytes
	// accountedAt is the time up to which the limiter has heard, and endedAt when the last cycle ended, if any has.
	accountedAt, endedAt object.Nanos
	// made is the lane's listener.
	made func([]heap.Ref)
}

func newCollector(env *collectors.Env, p policy) *collector {
	h := env.Heap
	c := &collector{env: env, heap: h, blocks: heap.NewBlocks(h, "small"), marker: heap.NewSnapshot(h), policy: p, quantum: h.BlockSize() / 16}
	c.side = heap.NewAnnex(h, c.blocks.Largest())
	c.hasCells = make([]bool, h.BlockSize()/4/heap.ReferenceSize+1)
	c.made = func(refs []heap.Ref) {
		for _, r := range refs {
			o := h.Object(r)
			c.count(o, c.blocks.Cell(o))
		}
	}
	c.Retune()
	return c
}

// Paces implements collectors.Pacer.
func (c *collector) Paces() {}

// Burst implements collectors.Limiter. Assists take the program's core, and the background its share of all.
func (c *collector) Burst() object.Nanos {
	return object.Nanos(float64(c.limiter.capacity) / min(1+backgroundShare*float64(c.schedule.cores), float64(c.schedule.cores)))
}

// Retune implements collectors.Retuner: the threads or the goal may have changed.
func (c *collector) Retune() {
	c.schedule, c.checkAt, c.stepAt = c.policy.schedule(), 0, 0
	c.marker.Duty = c.schedule.duty
}

func (c *collector) Allocate(r heap.Ref, overflow bool) bool {
	if !c.side.Place(r, c.blocks, overflow) {
		return false
	}
	h := c.heap
	o := h.Object(r)
	c.count(o, h.SpaceOf(r).Cell(o))
	c.marker.Blacken(r)
	if h.Allocated()+h.Footprint(o) >= c.stepAt {
		h.RequestSafepoint()
	}
	return true
}

func (c *collector) count(o *heap.Object, cell object.Bytes) {
	if i := cell / heap.ReferenceSize; i < object.Bytes(len(c.hasCells)) && !c.hasCells[i] {
		c.hasCells[i] = true
		c.classes++
	}
	c.placed += cell
	c.fresh += object.Bytes(o.Slots()) * heap.ReferenceSize
}

func (c *collector) Hinted(r heap.Ref, gained object.Hints) {
	c.side.Hinted(r, gained)
	if c.marker.Active() && gained&object.Tardy != 0 {
		c.marker.Shade(r)
	}
}

func (c *collector) Lane() heap.Lane {
	l := c.side.Lane(c.blocks)
	l.Until, l.Made = c.stepAt, c.made
	return l
}

func (c *collector) Room(overflow bool) object.Bytes { return c.heap.RoomIn(c.blocks, overflow) }

// occupied returns the bytes in use, less the garbage that only awaits the sweep.
func (c *collector) occupied() object.Bytes { return c.heap.Used() - c.heap.Sweeps.Garbage() }

// target is the policy's, or less if the heap would run out first.
func (c *collector) target() target {
	h, marked, headroom := c.heap, c.pacer.marked, c.blocks.Headroom()
	// Any size class may need a new block at any time, and a block that a busy class has taken may never be
	// empty again. So one is kept back for every two classes, unless that leaves too little to go on with.
	reserve, full := min((c.classes/2+4)*h.BlockSize(), h.Uncommitted()), h.Used()+headroom
	ceiling := max(full-reserve, marked+(full-marked)/4, h.Used()+headroom/16)
	return c.policy.target(&c.pacer).under(ceiling, marked)
}

func (c *collector) Step() {
	h, now := c.heap, c.env.Now()
	switch {
	case c.env.Pragmas&(object.NoFinalization|object.Local) != 0:
		c.marker.Idle(now)
		c.account(now, false)
	case c.marker.Active():
		if !c.markingIsDue(now) {
			h.RequestSafepoint()
			return
		}
		c.mark(now)
	default:
		c.sweep(now)
		c.startIfDue(now)
	}
	c.stepAt = max(c.stepAt, h.Allocated()+c.quantum)
}

// startIfDue starts a cycle at the trigger, or when the schedule's period is over.
func (c *collector) startIfDue(now object.Nanos) {
	h := c.heap
	overdue := c.schedule.period > 0 && c.endedAt > 0 && now-c.endedAt > c.schedule.period
	if c.env.Restrained || h.Allocated() < c.checkAt && !overdue {
		return
	}
	t := c.target()
	switch left := c.pacer.trigger(t) - c.occupied(); {
	case left > 0 && !overdue:
		// The trigger moves as free cells are used up, so look again well before it.
		if c.checkAt = h.Allocated() + left/4; !c.sweeping.active {
			c.stepAt = max(c.stepAt, c.checkAt)
		}
	case c.sweeping.active && -left < min(t.goal/32, (t.ceiling-c.occupied())/8):
		// The sweep must end first. A short wait keeps it out of the pause.
		c.sweeping.distance = 1
		h.RequestSafepoint()
	default:
		c.start(false)
	}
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
	before := c.heap.Machine.Spent()
	c.marker.Finish()
	c.marking.assisted += c.heap.Machine.Spent() - before
	c.finish(0)
}
