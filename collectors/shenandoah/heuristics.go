package shenandoah

import (
	"cmp"
	"slices"

	"github.com/gcsim-project/gcsim/collectors/relocating"
	"github.com/gcsim-project/gcsim/object"
)

// heuristics are HotSpot's adaptive ones. They start a cycle when the free memory would only just last
// through one, and grow more careful each time that proves too late.
type heuristics struct {
	heap *relocating.Heap
	// cycle is in nanoseconds. learned counts the cycles timed since the last that fell behind.
	cycle     relocating.Series
	learned   int
	startedAt object.Nanos
	// penalty is a percentage of the heap that does not count as free.
	penalty object.Bytes
	// margin widens the estimates, and spike is how unusual a rate must be to count alone. Both are in deviations.
	margin, spike float64
	// trigger is the one of those that started this cycle, if any did.
	trigger   trigger
	available relocating.Window

	// The rate of allocation, in bytes per nanosecond, is sampled once in an interval. means follows its plain mean.
	interval, sampledAt object.Nanos
	taken               object.Bytes
	rates               relocating.Window
	rate, means         relocating.Series
}

type trigger uint8

const (
	byThreshold trigger = iota
	byRate
	bySpike
)

const (
	learningSteps = 5
	// The penalties for falling behind. Each also moves the deviations by a hundredth of itself.
	degeneratedPenalty, fullPenalty = 10, 20
	// guaranteedInterval is the longest time without a cycle.
	guaranteedInterval = 300 * object.Second
	// evacuationWaste allows for the ends of the threads' copying buffers.
	evacuationWaste = 1.2
)

func newHeuristics(h *relocating.Heap, scale float64) heuristics {
	const confidence = 1.8
	decaying := relocating.Series{Keep: 0.5}
	return heuristics{
		heap: h, cycle: decaying, rate: decaying, means: decaying, margin: confidence, spike: confidence,
		available: relocating.Window{Length: 10}, rates: relocating.Window{Length: 100}, interval: scaled(100*object.Millisecond, scale),
	}
}

// scaled shortens a time in a heap with shrunken regions.
func scaled(t object.Nanos, scale float64) object.Nanos {
	return max(object.Nanos(scale*float64(t)), 1)
}

// share returns the part of the heap that an option gives as a percentage.
func (a *heuristics) share(option string) object.Bytes {
	return a.heap.Capacity() * object.Bytes(a.heap.Env.Options.Whole(option)) / 100
}

// sample returns the latest rate of allocation, or 0 if none is due.
func (a *heuristics) sample() (rate float64) {
	now := a.heap.Env.Now()
	if now-a.sampledAt <= a.interval {
		return 0
	}
	rate = float64(a.heap.Taken-a.taken) / float64(now-a.sampledAt)
	a.sampledAt, a.taken = now, a.heap.Taken
	a.rates.Add(rate)
	a.rate.Add(rate)
	mean, _ := a.rates.Spread()
	a.means.Add(mean)
	return rate
}

func (a *heuristics) wantsCycle() bool {
	h, latest := a.heap, a.sample()
	free := h.Available()
	a.trigger = byThreshold
	if free < a.share("min-free") || a.learned < learningSteps && free < a.share("init-free") {
		return true
	}
	headroom := float64(max(free-a.share("spike")-h.Capacity()*a.penalty/100, 0))
	cycle := a.cycle.Bound(a.margin)
	if cycle*(a.rate.Average+a.means.Bound(a.margin)-a.means.Average) > headroom {
		a.trigger = byRate
	} else if cycle*latest > headroom {
		if mean, deviation := a.rates.Spread(); deviation > 0 && (latest-mean)/deviation > a.spike {
			a.trigger = bySpike
		}
	}
	return a.trigger != byThreshold || h.Env.Now()-a.startedAt > guaranteedInterval
}

func (a *heuristics) started() {
	a.startedAt = a.heap.Env.Now()
	a.sampledAt, a.taken = a.startedAt, a.heap.Taken
}

// succeeded follows a concurrent cycle. One that leaves unusually little free makes its trigger keener, and the reverse.
func (a *heuristics) succeeded() {
	a.cycle.Add(float64(a.heap.Env.Now() - a.startedAt))
	a.learned, a.penalty = a.learned+1, max(a.penalty-1, 0)
	free := float64(a.heap.Available())
	a.available.Add(free)
	mean, deviation := a.available.Spread()
	if max(free-mean, mean-free) <= deviation/2 || deviation == 0 {
		return
	}
	switch by := (mean - free) / deviation / 100; a.trigger {
	case byRate:
		a.margin = confident(a.margin + by)
	case bySpike:
		a.spike = confident(a.spike - by)
	case byThreshold:
	}
}

func (a *heuristics) fellBehind(penalty object.Bytes) {
	a.learned, a.penalty = 0, min(a.penalty+penalty, 100)
	a.margin, a.spike = confident(a.margin+float64(penalty)/100), confident(a.spike-float64(penalty)/100)
}

// confident keeps a number of deviations between 25% and 99.9% confidence.
func confident(deviations float64) float64 { return min(max(deviations, 0.319), 3.291) }

// collectionSet takes the regions with most garbage, as far as the reserve holds their live objects. It
// takes one that is below the threshold only if the next cycle would otherwise be due at once.
func (a *heuristics) collectionSet(regions []*relocating.Page, emptied object.Bytes) (set []*relocating.Page) {
	h, garbage := a.heap, emptied
	for _, r := range regions {
		garbage += r.Garbage()
	}
	if garbage == 0 || 100*emptied/garbage > object.Bytes(h.Env.Options.Whole("immediate")) {
		return nil
	}
	slices.SortStableFunc(regions, func(a, b *relocating.Page) int { return cmp.Compare(b.Garbage(), a.Garbage()) })
	room := object.Bytes(float64(a.share("reserve")) / evacuationWaste)
	lacking, threshold := a.share("min-free")+room-h.Available(), h.Granule*object.Bytes(h.Env.Options.Whole("garbage"))/100
	for _, r := range regions {
		room, lacking = room-r.Used, lacking-r.Garbage()
		if room < 0 || r.Garbage() == 0 || lacking <= 0 && r.Garbage() <= threshold {
			break
		}
		set = append(set, r)
	}
	return set
}
