// Package regional is a collector in the manner of G1 (Detlefs et al., 2004).
//
// Invariant: every slot by which an old object refers into another region is in
// that region's remembered set, so any set of regions that includes the young
// ones can be evacuated alone.
//
//  1. Young: evacuate eden and the survivor regions, before that would take longer than the pause target.
//  2. When old regions fill the heap, a young collection promotes everything and starts concurrent marking.
//  3. Remark, then free the dead old objects. Empty regions are free at once.
//  4. Mixed: each young collection also evacuates the emptiest old regions, as many as the target allows.
//  5. If memory runs out, or an evacuation fails, compact the whole heap.
//
// A humongous object has a run of regions to itself, and never moves. Tardy objects are
// born old. Immortals are never traced. A keystone's members are promoted with it.
package regional

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

// Definition describes the collector.
func Definition() *collectors.Definition {
	return &collectors.Definition{
		Name: "regional", About: "evacuates as many regions as fit a pause target, and marks concurrently", New: create,
		Options: []collectors.Option{
			{Name: "pause", Type: collectors.Time, Default: "10ms", Min: 1, Max: 1e12, Live: true, Try: []string{"500us", "1ms", "2ms", "5ms", "10ms", "50ms"},
				Help: "the pause target"},
			{Name: "region", Type: collectors.Size, Min: 256,
				Help: "the size of a region (default: 1/512 of the heap, and small enough to evacuate well within the target)"},
			{Name: "occupancy", Type: collectors.Number, Default: "0.45", Min: 0.01, Max: 1, Live: true, Try: []string{"0.3", "0.45", "0.6"},
				Help: "the share of the heap that old objects may fill before marking starts"},
			{Name: "tenure", Type: collectors.Whole, Default: "1", Max: 15, Live: true, Try: []string{"0", "1", "3"},
				Help: "the greatest age in a survivor region"},
		},
	}
}

const maxRegions = 1 << 15

type collector struct {
	heap                 *heap.Heap
	pool                 *heap.Regions
	size                 object.Bytes
	env                  *collectors.Env
	eden, survivors, old heap.Role
	humongous            heap.Role
	evacuator            *heap.Tracer
	predictor            predictor

	// edenLimit is the most regions that eden may have, which grows by steps.
	edenLimit int
	// slotLimit is the number of remembered slots at which a young collection is due, however small eden is.
	slotLimit int
	// survivorLimit is the most bytes that the evacuation under way may leave young.
	survivorLimit object.Bytes
	tenure        int
	// candidates are the old regions worth evacuating, best last.
	candidates []*heap.Region
	// thinned are the regions of eden in which a local collection made room.
	thinned []*heap.Region
	marking
}

func create(env *collectors.Env) (collectors.Collector, error) {
	h := env.Heap
	// At a few nanoseconds a byte, such a region takes a small part of the target.
	quick := max(object.Bytes(env.Options.Time("pause")/32), 4*object.KiB)
	least := min(h.BlockSize(), 256)
	size := cmp.Or(env.Options.Size("region")&^7, max(heap.Scaled(h.Limit(), 512, least, quick), heap.Scaled(h.Limit(), maxRegions/2, least, heap.MaxLimit)))
	if size > h.Limit() {
		return nil, fmt.Errorf("%w: a region of %s does not fit in %s", collectors.ErrHeapTooSmall, size, h.Limit())
	}
	if h.Limit()/size > maxRegions {
		return nil, fmt.Errorf("regions of %s are too small: a heap may have at most %d", size, maxRegions)
	}
	c := &collector{
		heap: h, pool: heap.NewRegions(h, size), size: size, env: env, edenLimit: 1, predictor: predictor{survival: 1},
		eden: heap.Role{Name: "eden"}, survivors: heap.Role{Name: "survivor"}, old: heap.Role{Name: "old", Generation: 1},
		humongous: heap.Role{Name: "humongous", Generation: 1}, evacuator: heap.NewTracer(h, heap.Stayed),
	}
	c.Retune()
	c.evacuator.Cheney, c.evacuator.Move, c.evacuator.Scanned = true, c.evacuate, c.pool.Keep
	c.marker, c.slotLimit = heap.NewSnapshot(h), int(c.budget()/2/c.slotPrice())
	return c, nil
}

// Retune implements collectors.Retuner.
func (c *collector) Retune() {
	if c.budget() <= 0 {
		c.env.Note("pause", "The pause target of %s cannot be met: stopping the program takes %s.",
			c.env.Options.Time("pause"), object.Nanos(c.heap.Machine.Price(heap.Pauses)/1000))
	}
}

// Paces implements collectors.Pacer.
func (c *collector) Paces()           {}
func (c *collector) Generations() int { return 2 }

func (c *collector) Allocate(r heap.Ref, overflow bool) bool {
	h := c.heap
	switch o := h.Object(r); {
	case h.Footprint(o) > c.size/2:
		if !overflow && c.markingIsDue() || !c.pool.PlaceHumongous(r, &c.humongous) {
			return false
		}
		h.RequestSafepoint()
		return true
	case o.Hints&object.Tardy != 0:
		return c.old.Fill(r) || (overflow || !c.markingIsDue()) && c.pool.Place(r, &c.old)
	case (overflow || c.pool.IntoYoung() < c.slotLimit) && c.eden.Fill(r):
		return true
	}
	for ; len(c.thinned) > 0; c.thinned = c.thinned[1:] {
		if c.thinned[0].Place(r) {
			return true
		}
	}
	h.RequestSafepoint()
	if overflow {
		return c.pool.Place(r, &c.eden) || c.survivors.Fill(r) || c.old.Fill(r)
	}
	return c.edenRoom() > 0 && c.pool.Place(r, &c.eden)
}

// Reclaim implements collectors.Reclaimer.
func (c *collector) Reclaim() {
	c.pool.ReleaseEmpty(&c.eden)
	c.pool.ReleaseEmpty(&c.survivors)
	if !c.marker.Active() { // or a region of the snapshot might be given another role
		c.candidates = slices.DeleteFunc(c.candidates, func(g *heap.Region) bool { return g.Top() == 0 })
		c.pool.ReleaseEmpty(&c.old)
		c.pool.ReleaseEmpty(&c.humongous)
	}
	c.thinned = slices.DeleteFunc(slices.Clone(c.eden.Regions), func(g *heap.Region) bool { return g.Room() < c.size/8 })
}

// budget returns the time that a pause has for work. It keeps a margin for what the predictor cannot foresee.
func (c *collector) budget() machine.Picos {
	return machine.Picos(c.env.Options.Time("pause"))*900 - c.heap.Machine.Price(heap.Pauses)
}

// youngTime predicts the time of a young collection with so many regions of eden.
func (c *collector) youngTime(eden int) machine.Picos {
	return c.predictor.young(object.Bytes(eden)*c.size, c.survivors.Bytes()) + machine.Picos(c.pool.IntoYoung())*c.slotPrice()
}

// slotPrice is the most that a remembered slot costs: its target may miss the cache.
func (c *collector) slotPrice() machine.Picos {
	return max(c.heap.Machine.Price(heap.RememberedSlots)+c.heap.Machine.Price(machine.CacheMisses)+c.heap.Machine.Price(heap.RememberedStores), 1)
}

// edenRoom returns how many more regions eden may take before a collection is due.
func (c *collector) edenRoom() int {
	h, n := c.heap, len(c.eden.Regions)
	if n == 0 {
		return 1
	}
	budget := c.budget()
	if len(c.candidates) > 0 {
		budget = budget * 2 / 5 // the rest is for old regions
	}
	// Each region of eden needs room for its survivors too, and old regions are to be evacuated.
	free := min(h.Uncommitted(), c.env.Sizing.Goal()-h.Used()) - c.survivors.Bytes() - h.Limit()/20
	bySpace := (float64(free/c.size) - c.predictor.survival*float64(n) - 2) / (1 + c.predictor.survival)
	byTime := float64(budget-c.youngTime(n)) / max(float64(c.predictor.young(c.size, 0)), 1)
	c.slotLimit = c.pool.IntoYoung() + int((budget-c.youngTime(n+1))/c.slotPrice())
	return int(min(bySpace, byTime, float64(c.edenLimit-n)))
}

func (c *collector) Lane() heap.Lane {
	n := len(c.eden.Regions)
	if n == 0 || c.eden.Closed {
		return heap.Lane{}
	}
	// An object below this size is not humongous, whatever its header and padding.
	l := heap.NewLane(c.eden.Regions[n-1], c.size/2-c.heap.Footprint(&heap.Object{Size: 8}))
	l.Stores = c.slotLimit - c.pool.IntoYoung() - 1
	return l
}

func (c *collector) Room(overflow bool) object.Bytes {
	room := c.heap.Uncommitted()
	if !overflow {
		room = object.Bytes(max(c.edenRoom(), 0)) * c.size
	}
	if n := len(c.eden.Regions); n > 0 {
		room += c.eden.Regions[n-1].Room()
	}
	return room
}

func (c *collector) Collect(depth collectors.Depth) {
	if depth > collectors.Usual {
		c.collectFull()
		return
	}
	mark := c.markingIsDue()
	c.evacuateRegions(c.chooseOld(), mark)
}

// CollectThrough is a young collection.
func (c *collector) CollectThrough(heap.Generation) { c.evacuateRegions(nil, false) }

// chooseOld takes as many candidates as the pause target and the free memory allow.
func (c *collector) chooseOld() (chosen []*heap.Region) {
	time := c.budget() - c.youngTime(len(c.eden.Regions))
	space := c.heap.Uncommitted() - c.survivors.Bytes() - object.Bytes(c.predictor.survival*float64(c.eden.Bytes())) - 2*c.size
	for len(c.candidates) > 0 {
		g := c.candidates[len(c.candidates)-1]
		if time, space = time-c.oldTime(g), space-g.Used; time < 0 || space < 0 {
			if len(chosen) == 0 { // it would block the others for good
				c.candidates = c.candidates[:len(c.candidates)-1]
			}
			break
		}
		chosen, c.candidates = append(chosen, g), c.candidates[:len(c.candidates)-1]
	}
	return chosen
}

func (c *collector) oldTime(g *heap.Region) machine.Picos {
	return c.predictor.copying(g.Used) + machine.Picos(g.Incoming())*c.slotPrice()
}

// evacuateRegions evacuates the young regions and these old ones. To mark, it leaves nothing young.
func (c *collector) evacuateRegions(old []*heap.Region, mark bool) {
	h, t := c.heap, c.evacuator
	kind := heap.Young
	if len(old) > 0 {
		kind = heap.Mixed
	}
	c.catchUp()
	h.Begin(kind, false)
	spent, traced, slots, young := h.Machine.Spent(), h.Log.Traced, h.Machine.Counts()[heap.RememberedSlots], c.eden.Bytes()+c.survivors.Bytes()
	if c.tenure = c.env.Options.Whole("tenure"); mark {
		c.tenure = 0
	}
	// Survivors are copied again, so they may take only a part of the next pause.
	c.survivorLimit = object.Bytes(min(float64(c.budget()/6)/max(c.predictor.perByte, 1), float64(h.Limit()/16)))
	condemned := slices.Concat(c.eden.Regions, c.survivors.Regions, old)
	c.edenLimit = max(c.edenLimit, len(c.eden.Regions)+len(c.eden.Regions)/2+1)
	c.eden.Regions, c.survivors.Regions, c.thinned = c.eden.Regions[:0], c.survivors.Regions[:0], nil
	t.Reset()
	for _, g := range condemned {
		t.Condemn(g, heap.Evacuate)
	}
	for _, g := range old {
		young += g.Used
	}
	c.old.Remove(old)
	c.pool.Scan(t, old)
	t.Roots()
	t.Drain()
	remembered := machine.Picos(h.Machine.Counts()[heap.RememberedSlots]-slots) * h.Machine.Price(heap.RememberedSlots)
	c.predictor.learn(h.Machine.Elapsed(h.Machine.Spent()-spent-remembered), h.Log.Traced-traced, young)

	failed := false
	for _, g := range condemned {
		if g.Evacuated(t) {
			c.pool.Release(g)
		} else {
			failed = true
			c.old.Adopt(g)
		}
	}
	c.slotLimit = int(c.budget() / 2 / c.slotPrice())
	if failed {
		c.collectFull()
		return
	}
	if mark {
		c.startMarking()
	}
	c.resume(c.budget() - h.Machine.Elapsed(h.Machine.Spent()-spent))
}

func (c *collector) evacuate(r, holder heap.Ref) {
	h := c.heap
	o, k := h.Object(r), h.Object(holder)
	young := h.GenerationOf(r) == 0 && int(o.Age) < c.tenure && o.Hints&object.Tardy == 0 && o.Size <= c.survivorLimit
	if k.Hints&object.Keystone != 0 && h.GenerationOf(holder) > 0 {
		young = false
	}
	if young && c.pool.Place(r, &c.survivors) {
		o.Age++
		c.survivorLimit -= h.Footprint(o)
	} else {
		c.pool.Place(r, &c.old)
	}
}

// collectFull is the last resort: it marks the whole heap, and slides it into as few regions as it can.
func (c *collector) collectFull() {
	h, t := c.heap, c.marker.Tracer
	c.abandonMarking()
	h.Begin(heap.Full, true)
	t.Reset()
	t.CondemnAll()
	t.AllRoots()
	t.Drain()
	for _, g := range c.humongous.Regions {
		g.Evacuated(t)
	}
	c.pool.ReleaseEmpty(&c.humongous)
	c.old.Adopt(slices.Concat(c.survivors.Regions, c.eden.Regions)...)
	c.eden.Regions, c.survivors.Regions, c.thinned, c.candidates = nil, nil, nil, nil
	c.pool.Compact(&c.old)
	c.marked = c.oldBytes()
}
