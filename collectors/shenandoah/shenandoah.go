// Package shenandoah is OpenJDK 17's Shenandoah (Flood et al., 2016), with its load-reference barrier.
//
// Invariant: the program sees only the new copy of an object in the collection set. A load that finds
// the old one evacuates it, if no thread has yet, and heals the slot.
//
//  1. Init mark, a pause. Marking follows, behind a snapshot barrier.
//  2. Final mark, a pause: regions with nothing live are free. If that is nearly all the garbage, the cycle ends.
//     Otherwise the sparsest regions become the collection set, and are evacuated.
//  3. Init update, a pause. A pass over the heap then updates every reference.
//  4. Final update, a pause: the collection set is free. Until now it held the forwarding pointers.
//
// A pacer delays allocation that outruns the cycle, which is lost time but no pause. If memory runs out
// all the same, the cycle degenerates: it is finished in one pause. If that gains too little, or evacuation
// finds no room, a full collection compacts the heap. Package relocating says what the hints do.
package shenandoah

import (
	"cmp"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/collectors/relocating"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

// Definition describes the collector, with -Xms and -Xmx both the heap.
func Definition() *collectors.Definition {
	percent := func(name, value, help string, try ...string) collectors.Option {
		return collectors.Option{Name: name, Type: collectors.Whole, Default: value, Max: 100, Live: true, Help: help, Try: try}
	}
	return &collectors.Definition{
		Name: "shenandoah", About: "HotSpot's Shenandoah: marks, evacuates and updates references concurrently, and paces allocation", New: create,
		Options: []collectors.Option{
			{Name: "background", Type: collectors.Whole, Min: 1, Max: 1024, Live: true,
				Help: "ConcGCThreads: the threads that work beside the program (default: a quarter of the cores)"},
			percent("min-free", "10", "ShenandoahMinFreeThreshold: the percentage of the heap free below which a cycle always starts", "10", "20", "40"),
			percent("init-free", "70", "ShenandoahInitFreeThreshold: the same for the first five cycles, and the five after a degenerated or full one"),
			percent("spike", "5", "ShenandoahAllocSpikeFactor: the percentage of the heap kept for spikes in allocation"),
			percent("garbage", "25", "ShenandoahGarbageThreshold: the percentage of a region that must be garbage for it to be evacuated", "10", "25", "60"),
			percent("immediate", "90", "ShenandoahImmediateThreshold: skip evacuation if empty regions hold more than this percentage of the garbage"),
			percent("reserve", "5", "ShenandoahEvacReserve: the percentage of the heap kept for evacuation", "5", "10", "20"),
			{Name: "pacing", Type: collectors.Switch, Default: "true", Live: true, Try: []string{"true", "false"},
				Help: "ShenandoahPacing: delay allocation that outruns the collector"},
			{Name: "max-delay", Type: collectors.Time, Default: "10ms", Max: 1e12, Live: true,
				Help: "ShenandoahPacingMaxDelay: the longest that the pacer delays one allocation"},
		},
	}
}

type phase uint8

const (
	idle phase = iota
	marking
	evacuating
	updating
)

// The pauses that other collectors lack.
const (
	initUpdate  heap.Kind = "init-update"
	finalUpdate heap.Kind = "final-update"
	degenerated heap.Kind = "degenerated"
)

type collector struct {
	*relocating.Heap
	heap       *heap.Heap
	heuristics heuristics
	pacer      pacer
	phase      phase
	update     relocating.Walk
	// degenerations counts those since the last concurrent or full collection.
	degenerations int
}

func create(env *collectors.Env) (collectors.Collector, error) {
	// HotSpot aims at 2048 regions. They shrink below its least size only where the heap would have fewer than 64.
	const least = 256 * object.KiB
	h := env.Heap
	size := min(heap.Scaled(h.Limit(), 2048, least, 32*object.MiB), heap.Scaled(h.Limit(), 64, 8, heap.MaxLimit))
	size, scale := max(size, heap.Scaled(h.Limit(), 1<<14, 8, heap.MaxLimit)), min(float64(h.Limit())/float64(64*least), 1)
	l := relocating.Layout{Classes: []*relocating.Class{{Name: "regions", Size: size, Largest: size}}, Large: "humongous", Granule: size}
	c := &collector{Heap: relocating.New(env, heap.NewSnapshot(h), l), heap: h}
	c.heuristics, c.pacer = newHeuristics(c.Heap, scale), newPacer(c.Heap, scale)
	c.References.OnLoad(c.load)
	c.References.Storing = c.Assist
	c.Retune()
	return c, nil
}

// Retune implements collectors.Retuner.
func (c *collector) Retune() {
	m, options := &c.heap.Machine, c.Env.Options
	if !options.Given("threads") {
		m.SetThreads(max(m.Cores()/2, 1))
	}
	c.Threads.Count = cmp.Or(options.Whole("background"), max(m.Cores()/4, 1))
	c.Reserve = c.Own + c.heap.Limit()*object.Bytes(options.Whole("reserve"))/100
}

// load is the load-reference barrier.
func (c *collector) load(s heap.Slot, value heap.Ref) {
	if c.phase >= evacuating && (c.Condemned(value) || c.References.Stale(s)) {
		c.heap.Count(heap.SlowLoads, 1)
		c.Assist(value)
		c.heal(s)
	}
}

// Step implements collectors.Stepper.
func (c *collector) Step() {
	c.Threads.CatchUp(c.work)
	if c.pacer.charge(0); c.Env.Restrained {
		c.pacer.wake()
	} else {
		c.control()
		c.pace()
	}
	c.Threads.Resume()
	c.Poll(c.phase != idle || c.pacer.asleep)
}

// control is the control thread's turn. It makes at most one pause in an event.
func (c *collector) control() {
	switch {
	case c.Threads.Paused || c.pending():
	case c.phase != idle:
		c.nextPhase()
	case !c.pacer.controlWakes():
	default:
		if c.pacer.acknowledge(); c.heuristics.wantsCycle() {
			c.nextPhase()
		}
	}
}

// pace keeps the program waiting while it is in debt to the pacer. A pause ends the event, and the wait goes on after the next.
func (c *collector) pace() {
	for !c.Threads.Paused && c.pacer.waits() {
		if c.pending() {
			c.Threads.Await(c.work)
		} else if c.phase == idle {
			c.pacer.sleep()
		}
		c.control()
	}
}

func (c *collector) pending() bool {
	return c.phase == marking && c.Marking() || c.phase == evacuating && c.Evacuating() || c.phase == updating && !c.update.Done()
}

// work does the current phase's work, and credits the pacer with what it got through.
func (c *collector) work(budget machine.Picos) (more bool) {
	traced, walked := c.heap.Log.Traced, c.Evacuated()+c.update.Passed
	switch c.phase {
	case idle:
	case marking:
		more = c.Mark(budget)
	case evacuating:
		more = c.Evacuate(budget)
	case updating:
		more = c.update.Advance(c.heap, budget, c.updateSlots)
	}
	c.pacer.creditMarking(c.heap.Log.Traced - traced)
	c.pacer.credit(c.Evacuated() + c.update.Passed - walked)
	return more
}

// nextPhase makes the pause that follows a phase whose work is done.
func (c *collector) nextPhase() {
	switch {
	case c.Failed:
		c.full()
		return
	case c.phase == marking:
		c.Threads.Do(c.Marker.Drain) // pays for what the barrier marked
		c.Threads.Pause(heap.Remark)
		c.Marker.Remark()
	case c.phase == idle:
		c.Threads.Pause(heap.InitialMark)
	case c.phase == evacuating:
		c.Threads.PauseBriefly(initUpdate)
	default:
		c.Threads.PauseBriefly(finalUpdate)
	}
	if c.advance(); c.phase == idle {
		c.degenerations = 0
		c.heuristics.succeeded()
	}
}

// advance does what a pause does to end the current phase, and to start the next.
func (c *collector) advance() {
	switch c.phase {
	case idle:
		c.heuristics.started()
		c.StartMarking(false)
		c.phase = marking
		c.pacer.startMarking()
	case marking:
		c.pacer.endMarking()
		set := c.heuristics.collectionSet(c.EndMarking())
		if len(set) == 0 {
			c.rest()
			return
		}
		c.phase = evacuating
		c.StartEvacuation(set)
		// Updating must follow, so half the room is kept.
		c.pacer.startPhase(2*object.Bytes(len(set))*c.Granule, 1)
	case evacuating:
		var used object.Bytes
		c.phase = updating
		c.update, used = c.WalkAll()
		c.pacer.startPhase(used, 1)
	case updating:
		c.UpdateRoots()
		c.EndEvacuation()
		c.rest()
	}
}

func (c *collector) rest() {
	c.phase, c.update = idle, relocating.Walk{}
	c.pacer.startIdle()
}

// Collect degenerates if an allocation failed. Otherwise, as for System.gc, the program waits for a concurrent cycle.
func (c *collector) Collect(depth collectors.Depth) {
	// ShenandoahFullGCThreshold.
	const mostDegenerations = 3
	c.Threads.CatchUp(c.work)
	if depth == collectors.Usual && c.Wanted > 0 && c.phase != idle && c.sleepForRoom() {
		return
	}
	switch {
	case depth > collectors.Usual || c.Failed || c.Wanted > 0 && c.degenerations > mostDegenerations:
		c.full()
	case c.Wanted > 0:
		c.degenerate()
	default:
		for done := false; !done; {
			if !c.pending() || !c.Threads.Await(c.work) {
				c.nextPhase()
				done = c.phase == idle
			}
		}
	}
	c.pacer.wake()
	c.Poll(false)
}

// sleepForRoom paces an allocation that has found no room, as HotSpot does before it looks. It reports whether the cycle made some meanwhile.
func (c *collector) sleepForRoom() bool {
	c.pacer.charge(c.Wanted)
	for c.phase != idle && c.pacer.waits() {
		if !c.pending() || !c.Threads.Await(c.work) {
			c.nextPhase()
		}
	}
	return c.Served()
}

// degenerate finishes the cycle, or makes a whole one, in one pause.
func (c *collector) degenerate() {
	h := c.heap
	h.Begin(degenerated, true)
	c.Threads.Stopped(func() {
		for done := false; !done && !c.Failed; done = c.phase == idle {
			if c.phase == marking {
				before := h.Log.Traced
				c.Marker.Finish()
				c.pacer.creditMarking(h.Log.Traced - before)
			}
			start := h.Machine.Spent()
			for c.pending() {
				c.work(machine.Picos(object.Second))
			}
			if h.Machine.Divide(start, int(h.Limit()/c.Granule)); !c.Failed {
				c.advance()
			}
		}
	})
	// ShenandoahCriticalFreeThreshold is 1%.
	if c.degenerations++; c.Failed || c.Room(false) < h.Limit()/100 {
		c.full()
	} else {
		c.heuristics.fellBehind(degeneratedPenalty)
	}
}

func (c *collector) full() {
	c.Threads.Stopped(c.Compact)
	c.degenerations = 0
	c.heuristics.fellBehind(fullPenalty)
	c.rest()
}
