package zgc

import (
	"github.com/gcsim-project/gcsim/collectors/relocating"
	"github.com/gcsim-project/gcsim/object"
)

// The director decides, at each tick of its clock, whether to start a cycle. A stalled allocation starts one without it.
type director struct {
	heap *relocating.Heap
	tick object.Nanos
	// It last looked at lookedAt, when the program had taken so much.
	lookedAt object.Nanos
	taken    object.Bytes
	// rate is in bytes per nanosecond, and cycle in nanoseconds.
	rate             relocating.Window
	cycle            relocating.Series
	startedAt, endAt object.Nanos
	usedAtEnd        object.Bytes
	// warmUps counts the cycles that the rule of that name has started.
	warmUps int
	// stalled says that an allocation has stalled since the last cycle began.
	stalled bool
}

const (
	// warmCycles is how many cycles the director starts only to time them.
	warmCycles = 3
	// oneInAThousand is how many deviations a sample exceeds so seldom.
	oneInAThousand = 3.290527
)

// newDirector ticks ten times a second, or more often in a heap with shrunken pages.
func newDirector(h *relocating.Heap, scale float64) director {
	return director{heap: h, tick: max(object.Nanos(scale*float64(100*object.Millisecond)), 1), rate: relocating.Window{Length: 10}, cycle: relocating.Series{Keep: 0.7}}
}

func (d *director) started() { d.startedAt, d.stalled = d.heap.Env.Now(), false }

func (d *director) ended() {
	d.endAt, d.usedAtEnd = d.heap.Env.Now(), d.heap.Capacity()-d.heap.Available()
	d.cycle.Add(float64(d.endAt - d.startedAt))
}

// wantsCycle applies the rules, if a tick has passed. One that passed during the last cycle only gives a sample.
func (d *director) wantsCycle() bool {
	h, now := d.heap, d.heap.Env.Now()
	if now/d.tick == d.lookedAt/d.tick {
		return false
	}
	d.rate.Add(float64(h.Taken-d.taken) / float64(now-d.lookedAt))
	if d.lookedAt, d.taken = now, h.Taken; now/d.tick == d.endAt/d.tick {
		return false
	}
	capacity, used := h.Capacity(), h.Capacity()-h.Available()
	free, interval := max(h.Available()-d.headroom(), 0), h.Env.Options.Time("interval")
	if d.stalled {
		return true
	}
	if d.warmUps < warmCycles && used >= capacity/10*object.Bytes(d.warmUps+1) {
		d.warmUps++
		return true
	}
	timer, highUsage := interval > 0 && now-d.endAt >= interval, free <= capacity/20
	return timer || d.runsOut(free) || highUsage || d.proactive(now-d.endAt, used >= d.usedAtEnd+capacity/10)
}

// headroom is what relocation needs so as not to work in place: a small page for each thread, and a medium one.
func (d *director) headroom() object.Bytes {
	classes := d.heap.Classes
	room := object.Bytes(d.heap.Threads.Count) * classes[0].Size
	for _, medium := range classes[1:] {
		room += medium.Size
	}
	return room
}

// runsOut reports whether a slow cycle that began at the next tick would be too late for a spike in allocation.
func (d *director) runsOut(free object.Bytes) bool {
	mean, deviation := d.rate.Spread()
	if d.warmUps == 0 || mean == 0 {
		return false
	}
	rate := float64(max(mean, d.rate.Next())*d.heap.Env.Options.Number("spike")) + float64(deviation*oneInAThousand)
	return float64(free)/(1+deviation/mean) <= rate*(d.cycle.Bound(oneInAThousand)+float64(d.tick))
}

// proactive accepts a loss of 1% of throughput, supposing that a cycle halves it.
func (d *director) proactive(since object.Nanos, grown bool) bool {
	const patience, gap = 300 * object.Second, 0.5/0.01 - 1
	return d.heap.Env.Options.Switch("proactive") && d.warmUps >= warmCycles &&
		(grown || since >= patience) && float64(since) >= gap*d.cycle.Bound(oneInAThousand)
}
