// Package zgc is OpenJDK 17's Z Garbage Collector (Yang and Wrigstad, 2022), which has one generation.
//
// Invariant: the program sees only references of the good colour. A load that finds another colour does the
// collector's work for that reference, and heals the slot, so that the next load is fast. There is no write barrier.
//
//  1. Mark start, a pause: the good colour changes. Marking follows. It also remaps each reference that the
//     last cycle left stale, and a slow load marks its target.
//  2. Mark end, a pause: the last cycle's forwarding tables go, and pages with nothing live are free.
//  3. Relocate start, a pause: the good colour changes again. The sparse pages are evacuated, and each is free as
//     soon as it is empty, since its forwarding table lies outside it. A slow load moves or remaps its target.
//
// If no page is free, relocation compacts one in place. An allocation that finds no page stalls until one
// is free, which is lost time but no pause. So does the call collect: nothing stops the program for the whole heap.
// Package relocating says what the hints do.
package zgc

import (
	"cmp"
	"slices"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/collectors/relocating"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

// Definition describes the collector, with -Xms and -Xmx both the heap.
func Definition() *collectors.Definition {
	return &collectors.Definition{
		Name: "zgc", About: "HotSpot's ZGC: marks and relocates concurrently, behind coloured references that heal when loaded", New: create,
		Options: []collectors.Option{
			{Name: "background", Type: collectors.Whole, Min: 1, Max: 1024, Live: true,
				Help: "ConcGCThreads: the threads that work beside the program (default: a quarter of the cores, rounded up)"},
			{Name: "spike", Type: collectors.Number, Default: "2", Max: 1000, Live: true, Try: []string{"1", "2", "5"},
				Help: "ZAllocationSpikeTolerance: the factor by which the rate of allocation may rise during a cycle"},
			{Name: "fragmentation", Type: collectors.Number, Default: "25", Max: 100, Live: true, Try: []string{"5", "25", "50"},
				Help: "ZFragmentationLimit: the percentage of a page that may be garbage without its being relocated"},
			{Name: "interval", Type: collectors.Time, Default: "0s", Live: true,
				Help: "ZCollectionInterval: the longest time between cycles, or 0s for any"},
			{Name: "proactive", Type: collectors.Switch, Default: "true", Live: true,
				Help: "ZProactive: start a cycle that is not needed, if it takes little of the time"},
		},
	}
}

type phase uint8

const (
	idle phase = iota
	marking
	marked
	moving
)

// The pauses that other collectors lack.
const (
	relocateStart heap.Kind = "relocate"
	stall         heap.Kind = "stall"
)

type collector struct {
	*relocating.Heap
	heap     *heap.Heap
	director director
	phase    phase
	// set is the relocation set. If thorough, it takes every page that has garbage.
	set      []*relocating.Page
	thorough bool
	// cramped says that relocation began with no page free. A stalled program then has no room to move
	// what its roots refer to, and waits for the threads to come to those pages: a relocation stall.
	cramped bool
}

func create(env *collectors.Env) (collectors.Collector, error) {
	h := env.Heap
	l, scale := layout(h.Limit())
	c := &collector{Heap: relocating.New(env, heap.NewLoadMarker(h), l), heap: h}
	c.InPlace, c.Moved, c.References.Storing = true, c.References.Forward, c.keepInvariant
	c.References.OnLoad(c.load)
	c.director = newDirector(c.Heap, scale)
	c.Retune()
	return c, nil
}

// layout is HotSpot's, but for a heap that would have fewer than eight small pages.
func layout(limit object.Bytes) (l relocating.Layout, scale float64) {
	const small = 2 * object.MiB
	size, granule := small, small
	if limit < 8*small {
		size = heap.Scaled(limit, 64, 8, small)
		granule = max(size/8, 8)
	}
	l = relocating.Layout{Classes: []*relocating.Class{{Name: "small", Size: size, Largest: size / 8}}, Large: "large", Granule: granule}
	if medium := heap.Scaled(limit, 32, small, 32*object.MiB); medium > small {
		l.Classes = append(l.Classes, &relocating.Class{Name: "medium", Size: medium, Largest: medium / 8})
	}
	return l, min(float64(limit)/float64(8*small), 1)
}

// Retune implements collectors.Retuner.
func (c *collector) Retune() {
	c.Threads.Count = cmp.Or(c.Env.Options.Whole("background"), (c.heap.Machine.Cores()+3)/4)
}

// load is the load barrier.
func (c *collector) load(s heap.Slot, value heap.Ref) {
	if c.References.Good(s) {
		return
	}
	c.heap.Count(heap.SlowLoads, 1)
	c.keepInvariant(value)
	c.References.Update(s)
}

// keepInvariant does what the phase must have done to an object before the program holds it.
func (c *collector) keepInvariant(r heap.Ref) {
	switch {
	case c.phase == marking && c.heap.Object(r).Flags&heap.Marked == 0:
		c.Marker.Shade(r)
	case c.phase == moving:
		c.Assist(r)
	}
}

// Step implements collectors.Stepper.
func (c *collector) Step() {
	c.Threads.CatchUp(c.work)
	switch {
	case c.pending() || c.Threads.Paused:
	case c.phase == moving:
		c.nextPhase()
	case c.Env.Restrained:
	case c.phase != idle || c.director.wantsCycle():
		c.nextPhase()
	}
	c.Threads.Resume()
	c.Poll(c.phase != idle)
}

func (c *collector) pending() bool {
	return c.phase == marking && c.Marking() || c.phase == moving && c.Evacuating()
}

func (c *collector) work(budget machine.Picos) (more bool) {
	return c.phase == marking && c.Mark(budget) || c.phase == moving && c.Evacuate(budget)
}

// nextPhase follows a phase whose work is done.
func (c *collector) nextPhase() {
	switch c.phase {
	case idle:
		c.markStart(false)
	case marking:
		c.markEnd()
	case marked:
		c.Threads.PauseBriefly(relocateStart)
		c.References.Flip()
		c.phase, c.cramped = moving, c.heap.Uncommitted() < c.Reserve+c.Classes[0].Size
		c.StartEvacuation(c.set)
	case moving:
		c.EndEvacuation()
		c.phase, c.set, c.thorough, c.cramped = idle, nil, false, false
		c.director.ended()
	}
}

func (c *collector) markStart(complete bool) {
	c.Threads.PauseBriefly(heap.InitialMark)
	c.References.Flip()
	c.phase = marking
	c.director.started()
	c.StartMarking(complete)
}

func (c *collector) markEnd() {
	c.Threads.Do(c.Marker.Drain) // pays for what the barrier marked
	c.Threads.PauseBriefly(heap.Remark)
	c.Marker.Remark()
	c.References.DropForwarding()
	candidates, _ := c.EndMarking()
	slices.SortStableFunc(candidates, func(a, b *relocating.Page) int { return cmp.Compare(a.Used, b.Used) })
	c.phase, c.set = marked, nil
	for _, k := range slices.Backward(c.Classes) {
		pages := slices.DeleteFunc(slices.Clone(candidates), func(p *relocating.Page) bool { return p.Class != k || p.Garbage() == 0 })
		if !c.thorough {
			pages = pages[:worthRelocating(pages, k, c.Env.Options.Number("fragmentation")/100)]
		}
		c.set = append(c.set, pages...)
	}
}

// worthRelocating returns how many pages to take, the sparsest first. Each run
// of them must free more than the limit's share of itself, after the pages that it fills.
func worthRelocating(pages []*relocating.Page, k *relocating.Class, limit float64) (taken int) {
	var live object.Bytes
	filled, sure := 0, k.Size-k.Largest
	for i, p := range pages {
		if float64(p.Garbage()) <= limit*float64(k.Size) {
			break
		}
		live += p.Used
		if fills := int((live + sure - 1) / sure); 1-float64(fills-filled)/float64(i+1-taken) > limit {
			taken, filled = i+1, fills
		}
	}
	return taken
}

// Collect makes the program wait: for the page that it could not get, or else for the end of a cycle.
func (c *collector) Collect(depth collectors.Depth) {
	c.Threads.CatchUp(c.work)
	served := func() bool { return depth == collectors.Usual && c.Served() && (!c.cramped || c.PastRoots()) }
	if c.Wanted > 0 {
		c.heap.Count(heap.AllocationStalls, 1)
		c.director.stalled = true
		if c.Env.Restrained { // only a pause counts as breaking no-delay
			c.Threads.PauseBriefly(stall)
		}
	}
	// A cycle under way keeps what has died since it began.
	if depth > collectors.Usual && c.phase == marking {
		c.AbandonMarking()
		c.phase = idle
	}
	underWay := c.phase != idle
	c.await(served)
	if !served() && (depth > collectors.Usual || c.Wanted > 0 || !underWay) {
		c.thorough = depth == collectors.Compact
		c.markStart(depth > collectors.Usual)
		c.await(served)
	}
	c.Poll(c.phase != idle)
}

// await goes on with the cycle while the program waits, until that is served or the cycle is over.
func (c *collector) await(served func() bool) {
	for c.phase != idle && !served() {
		if !c.pending() || !c.Threads.Await(c.work) {
			c.nextPhase()
		}
	}
}
