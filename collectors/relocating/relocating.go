// Package relocating has what the collectors that move objects beside the program share: a heap of
// pages, marking and evacuation a little at a time, and the threads that do those while the program
// runs or waits. Each collector brings its own barriers, phases and policy.
//
// Objects born during marking count as live. Tardy objects have spaces of their own, which never
// move and which most cycles spare. Immortals are never traced. A keystone's members are marked without a test.
package relocating

import (
	"math"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/collectors/hotspot"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
)

// A Heap is a heap of pages. It implements the allocating half of a collector.
type Heap struct {
	pages
	Env        *collectors.Env
	Marker     *heap.Snapshot
	References *heap.References
	Threads    Threads
	// Reserve is the memory that only evacuation, or an allocation that cannot wait, may take.
	// It starts as Own, which a JVM's own objects would fill.
	Reserve, Own object.Bytes
	// Wanted is the size of the page that the latest allocation could not get, or else 0.
	Wanted object.Bytes
	// Taken sums the pages that the program has taken.
	Taken object.Bytes
	// InPlace lets evacuation compact a page where it lies, when no other is free. Moved, if set, hears of each move.
	InPlace bool
	Moved   func(r heap.Ref, from heap.Address)

	tardy *heap.Annex
	// stepAt is the Allocated at which allocation next requests a safepoint.
	stepAt object.Bytes
	// ownObjects is how many the runtime has beside the program's, and unvisited how many this phase has still to visit.
	ownObjects, unvisited int64
	evacuation
}

// New makes a heap.
func New(env *collectors.Env, marker *heap.Snapshot, l Layout) *Heap {
	h := env.Heap
	c := &Heap{
		pages: pages{Layout: l, heap: h}, Env: env, Marker: marker, References: heap.TrackReferences(h),
		Threads: Threads{env: env, marker: marker}, tardy: heap.NewAnnex(h, object.MaxSize), stepAt: math.MaxInt64, ownObjects: hotspot.OwnIn(env).Objects,
	}
	c.Own = hotspot.OwnIn(env).Bytes
	c.Reserve, c.References.Concurrent = c.Own, true
	return c
}

// Allocate implements collectors.Collector. Taking a page requests a safepoint.
func (c *Heap) Allocate(r heap.Ref, overflow bool) bool {
	h := c.heap
	if h.Allocated() >= c.stepAt {
		h.RequestSafepoint()
	}
	o := h.Object(r)
	k, size := c.classOf(h.Footprint(o))
	if o.Hints&object.Tardy != 0 {
		if c.Wanted = size; !c.tardy.Place(r, nil, false) && (!overflow || !c.place(r, k, size, true)) {
			return false
		}
	} else if k == nil || !k.fill(r) {
		if c.Wanted = size; !c.place(r, k, size, overflow) {
			return false
		}
	}
	// A page that marking began with may have been opened again.
	if c.Wanted = 0; c.Marker.Active() && c.Marker.Condemned(r) {
		c.Marker.Blacken(r)
	}
	return true
}

// place puts an object in a new page or, with overflow, in any that has room.
func (c *Heap) place(r heap.Ref, k *Class, size object.Bytes, overflow bool) bool {
	c.heap.RequestSafepoint()
	reserve := c.Reserve
	if overflow {
		if reserve = 0; k != nil && k.fill(r) {
			return true
		}
	}
	if page := c.take(k, size, reserve); page != nil {
		if c.Taken += size; k != nil {
			k.open = append(k.open[:0], page)
		}
		return page.Place(r)
	}
	if !overflow || k == nil {
		return false
	}
	c.reopen(k, c.heap.Footprint(c.heap.Object(r)))
	return k.fill(r)
}

// Served reports whether the page that is Wanted could now be had.
func (c *Heap) Served() bool { return c.Wanted > 0 && c.heap.Uncommitted() >= c.Wanted+c.Reserve }

// Room implements collectors.Collector.
func (c *Heap) Room(overflow bool) object.Bytes {
	k, room := c.Classes[0], c.heap.Uncommitted()
	if !overflow {
		room = max(room-c.Reserve, 0) / k.Size * k.Size
	}
	if n := len(k.open); n > 0 {
		room += k.open[n-1].Room()
	}
	return room
}

// Capacity returns the size that the heap aims at, which a rule for sizing may put below its limit: SoftMaxHeapSize.
func (c *Heap) Capacity() object.Bytes { return c.Env.Sizing.Goal() }

// Available returns what the program may still allocate within Capacity.
func (c *Heap) Available() object.Bytes {
	return max(min(c.Room(false), c.Capacity()-c.heap.Used()), 0)
}

// Poll says whether a cycle is under way. If so, allocation requests safepoints often, so that a phase ends about when its work does.
func (c *Heap) Poll(cycle bool) {
	if c.stepAt = math.MaxInt64; cycle {
		c.stepAt = c.heap.Allocated() + min(c.Classes[0].Size/4, 16*object.KiB)
	}
}

// Lane implements collectors.Laner. There is none during a cycle, when any load or store may call a barrier's slow path.
func (c *Heap) Lane() heap.Lane {
	k := c.Classes[0]
	if c.stepAt != math.MaxInt64 || len(k.open) == 0 {
		return heap.Lane{}
	}
	return heap.NewLane(k.open[len(k.open)-1].Bump, k.Largest-c.heap.Footprint(&heap.Object{Size: 8}))
}

// Reclaim implements collectors.Reclaimer.
func (c *Heap) Reclaim() {
	c.release(c.Marker.Tracer, func(p *Page) bool { return p.Used == 0 && !p.condemned })
	for _, k := range c.Classes {
		c.reopen(k, k.Size/8)
	}
}

// Hinted implements collectors.Hinter.
func (c *Heap) Hinted(r heap.Ref, gained object.Hints) {
	// A move clears its mark.
	if c.tardy.Hinted(r, gained); c.Marker.Active() {
		c.Marker.Shade(r)
	}
}
