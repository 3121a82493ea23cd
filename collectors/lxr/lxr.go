// Package lxr is LXR (Zhao, Blackburn and McKinley, 2022): reference counting on
// Immix's blocks and lines, in short pauses, with a concurrent trace as its backup.
//
// Invariant: at the end of a pause, an object's count is stuck, or is at least the number
// of references to it. Young objects have no count, and no count includes their slots.
//
// Between pauses a barrier logs the first store to each slot of a mature object. A pause:
//
//  1. Increments what the logged slots and the roots refer to. A young object's first increment
//     promotes it, evacuates it if its block is all young, and increments what it refers to.
//  2. Sweeps the blocks that were allocated in. The young objects left were born dead, and stay so.
//  3. If the backup trace has ended, frees what it did not mark, which is cycles and objects
//     whose counts stuck, and evacuates the sparse blocks that were chosen at its start.
//  4. If too much of the heap may be such garbage, starts the next trace from a snapshot.
//
// Another thread then decrements what the logged slots and the last pause's roots used
// to refer to, frees what that leaves at zero, and goes on to mark. If all that fails to
// make room, a full collection stops the program, traces, and counts afresh.
//
// Weak slots are counted as any other, so it is a trace that clears them: a pause's for young referents, and else the backup.
// Pinned objects are never evacuated.
//
// Tardy objects are born mature in a space of their own, and have no counts; routine traces take them
// as live. Immortals are neither counted nor traced. The backup trace marks a keystone's members untested.
package lxr

import (
	"strconv"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
)

// Definition describes the collector.
func Definition() *collectors.Definition {
	return &collectors.Definition{
		Name: "lxr", About: "counts references on Immix lines in short pauses, with a concurrent trace for cycles", New: create,
		Options: []collectors.Option{
			{Name: "survival", Type: collectors.Size, Min: 1, Live: true, Try: []string{"1/128", "1/32", "1/16", "1/4"},
				Help: "pause when so many young bytes are predicted to survive (default: 1/16 of the heap, at most 128 MiB)"},
			{Name: "wastage", Type: collectors.Number, Default: "0.05", Max: 1, Live: true, Try: []string{"0.01", "0.05", "0.2"},
				Help: "trace when this share of the heap is predicted to be garbage that counting cannot find"},
			{Name: "defrag", Type: collectors.Number, Default: "0.025", Max: 0.5, Live: true, Try: []string{"0", "0.025", "0.1"},
				Help: "the share of the heap that may be copied out of sparse blocks after one trace"},
			{Name: "bits", Type: collectors.Choice, Default: "2", Choices: []string{"2", "4", "8"}, Try: []string{"2", "4", "8"},
				Help: "the width of a count, which sticks at its greatest value"},
			{Name: "lazy", Type: collectors.Switch, Default: "true", Try: []string{"false", "true"},
				Help: "decrement on another thread after each pause, and not within it"},
		},
	}
}

// The collector's header bits.
const (
	// young says that no increment has reached an object. The evacuation of
	// mature objects, at which none is young, uses it for those still to move.
	young    = heap.FirstOwnFlag
	countBit = young << 1
)

type collector struct {
	env    *collectors.Env
	heap   *heap.Heap
	lines  *heap.CountedLines
	side   *heap.Annex // the large and tardy spaces
	counts *heap.StickyCounts
	log    *heap.FieldLog

	// promoter follows increments through young objects, and evacuator moves the mature ones of sparse blocks.
	promoter, evacuator *heap.Tracer
	marker              *heap.Snapshot
	recounter           *heap.Tracer // for full collections

	// youngLarge lists the large objects born since the last pause, and rooted what the roots held then.
	youngLarge, rooted []heap.Ref
	// decrements are those still to apply.
	decrements []heap.Ref
	// remembered holds the slots that refer into the evacuation set.
	remembered *heap.SlotSet

	triggers triggers
	// epoch is the allocation after which a pause is due.
	epoch object.Bytes
	// resumed is when the last pause ended.
	resumed object.Nanos
	// refused is the size of the object that the program is waiting to allocate.
	refused object.Bytes
	// The other thread next catches up at this Allocated, or at this time.
	stepAt   object.Bytes
	stepTime object.Nanos
}

func create(env *collectors.Env) (collectors.Collector, error) {
	h := env.Heap
	width, err := strconv.Atoi(env.Options.Choice("bits"))
	if err != nil {
		return nil, err
	}
	c := &collector{
		env: env, heap: h, lines: heap.NewCountedLines(h, "blocks", young),
		counts: heap.NewStickyCounts(h, countBit, width), log: heap.NewFieldLog(h, young), remembered: heap.NewSlotSet(h),
		promoter: heap.NewClearer(h, young), evacuator: heap.NewClearer(h, young), marker: heap.NewSnapshot(h), recounter: heap.NewTracer(h, heap.Marked),
		triggers: newTriggers(),
	}
	c.side = heap.NewAnnex(h, c.lines.Largest())
	c.promoter.CondemnAll()
	for _, t := range []*heap.Tracer{c.promoter, c.evacuator, c.recounter} {
		t.Condemn(c.lines, heap.Evacuate)
		t.Move = c.lines.Evacuate
	}
	c.promoter.Scanned, c.recounter.Scanned, c.marker.Scanned = c.increment, c.increment, c.remember
	c.evacuator.Weak, c.promoter.Revived = heap.AsStrong, c.holdForAnEpoch
	h.OnWrite(c)
	c.startEpoch()
	return c, nil
}

// Write implements heap.Barrier. LXR has one test for counting and marking both, for which the marker's barrier charges.
func (c *collector) Write(s heap.Slot, old, value heap.Ref) {
	// A store among tardy and immortal objects changes no count.
	if h := c.heap; h.GenerationOf(s.Holder) == 0 || h.GenerationOf(old) == 0 || h.GenerationOf(value) == 0 {
		c.log.Record(s, old)
	}
}

func (c *collector) Allocate(r heap.Ref, overflow bool) bool {
	h := c.heap
	o := h.Object(r)
	if overflow {
		c.lines.Headroom = 0
	}
	if !overflow && c.untilPause() <= 0 || !c.place(r, overflow) {
		c.refused = o.Size
		return false
	}
	c.refused = 0
	if h.Allocated() >= c.stepAt && c.busy() {
		h.RequestSafepoint()
	}
	if h.GenerationOf(r) != 0 {
		c.marker.Blacken(r)
		return true
	}
	o.Flags |= young
	if c.marker.Active() {
		o.Flags |= heap.Marked // at no cost: the trace ignores what has no count
	}
	if o.Space != c.lines.ID {
		c.youngLarge = append(c.youngLarge, r)
	}
	return true
}

func (c *collector) place(r heap.Ref, overflow bool) bool {
	if !c.side.Wants(r) {
		return c.lines.Place(r)
	}
	return c.side.Place(r, c.lines, overflow)
}

func (c *collector) Hinted(r heap.Ref, gained object.Hints) {
	was := c.heap.Object(r).Address
	c.side.Hinted(r, gained)
	if gained&object.Immortal != 0 || c.heap.Object(r).Address != was {
		c.counts.Forget(r)
		c.log.Mature(r)
		c.marker.Blacken(r)
	}
}

func (c *collector) Room(overflow bool) object.Bytes {
	if overflow {
		return c.heap.RoomIn(c.lines, true)
	}
	return max(min(c.heap.RoomIn(c.lines, false)-c.lines.Headroom, c.untilPause()), 0)
}

func (c *collector) Generations() int { return 2 }

func (c *collector) Collect(depth collectors.Depth) {
	switch depth {
	case collectors.Usual:
		c.CollectThrough(0)
	case collectors.Complete:
		c.collectFull(sparseShare)
	default:
		// Each pass frees blocks for the next to copy into.
		for before := c.heap.Limit() + 1; c.lines.Committed < before; {
			before = c.lines.Committed
			c.collectFull(0.9)
		}
	}
}
