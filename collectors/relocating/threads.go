package relocating

import (
	"math"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

// Work does a phase's work for about so long, and reports whether any is left.
type Work func(budget machine.Picos) (more bool)

// slice is how much work the threads do between two looks at what a waiting program waits for.
const slice machine.Picos = 20_000_000

// Threads are the collector's concurrent ones.
type Threads struct {
	env    *collectors.Env
	marker *heap.Snapshot
	// Count is how many there are.
	Count int
	// Paused says that the current event has stopped the program.
	Paused bool
	// unpaid is the fixed cost of that pause, which the clock does not show until the event ends.
	unpaid machine.Picos
	// stopped says that they do the cycle's work inside that pause.
	stopped bool
}

// Pause stops the program, to set up a phase that starts from the roots or the regions.
func (t *Threads) Pause(kind heap.Kind) {
	t.marker.Stop()
	t.env.Heap.Stop(kind)
	t.Paused, t.unpaid = true, t.env.Heap.Machine.Price(heap.Pauses)
}

// PauseBriefly stops the program only to change what the barriers do.
func (t *Threads) PauseBriefly(kind heap.Kind) {
	t.env.Heap.StopBriefly(kind)
	t.Paused = true
}

// Resume ends a collector's Step. The threads stood still for any pause.
func (t *Threads) Resume() {
	if t.Paused {
		t.marker.Idle(t.env.Now() + object.Nanos(t.unpaid/1000))
	}
	t.Paused, t.unpaid = false, 0
}

// CatchUp lets them use the time that has passed.
func (t *Threads) CatchUp(work Work) {
	if !t.Paused {
		t.marker.Run(t.env.Now(), t.Count, work)
	}
}

// Do has them do a short job at once.
func (t *Threads) Do(job func()) {
	if t.stopped {
		job()
	} else {
		t.marker.Advance(job)
	}
}

// Await has them do a slice of work while the program waits, and reports whether any is left.
func (t *Threads) Await(work Work) (more bool) {
	t.marker.Atomic = true
	t.marker.Await(t.Count, func() { more = work(slice) })
	t.marker.Idle(t.env.Now())
	return more
}

// Stopped runs the rest of a cycle inside the current pause.
func (t *Threads) Stopped(cycle func()) {
	references := heap.TrackReferences(t.env.Heap)
	t.Paused, t.stopped, t.marker.Atomic, references.Concurrent = true, true, false, false
	t.unpaid = t.env.Heap.Machine.Price(heap.Pauses)
	cycle()
	t.stopped, references.Concurrent = false, true
}

// A Series is a decaying average with its deviation, as HotSpot's heuristics keep.
type Series struct {
	// Keep is the weight of the past at each sample.
	Keep              float64
	Samples           int
	Average, variance float64
}

// Add takes a sample.
func (s *Series) Add(x float64) {
	if s.Samples++; s.Samples == 1 {
		s.Average = x
	}
	// The conversions keep a compiler from fusing operations, which would round otherwise.
	s.Average = float64((1-s.Keep)*x) + float64(s.Keep*s.Average)
	s.variance = float64((1-s.Keep)*(x-s.Average)*(x-s.Average)) + float64(s.Keep*s.variance)
}

// Bound returns the average plus so many deviations.
func (s *Series) Bound(deviations float64) float64 {
	return s.Average + float64(deviations*math.Sqrt(s.variance))
}

// A Window holds the latest samples.
type Window struct {
	Length  int
	samples []float64
}

// Add takes a sample.
func (w *Window) Add(x float64) {
	w.samples = append(w.samples[max(len(w.samples)+1-w.Length, 0):], x)
}

// Spread returns their mean and standard deviation, or 0 if there are none.
func (w *Window) Spread() (mean, deviation float64) {
	n := float64(len(w.samples))
	for _, x := range w.samples {
		mean += x / n
	}
	for _, x := range w.samples {
		deviation += (x - mean) * (x - mean) / n
	}
	return mean, math.Sqrt(deviation)
}

// Next extends the straight line that fits the samples best by one more.
func (w *Window) Next() float64 {
	mean, _ := w.Spread()
	middle := float64(len(w.samples)-1) / 2
	var rise, run float64
	for i, x := range w.samples {
		from := float64(i) - middle
		rise, run = rise+float64(from*(x-mean)), run+float64(from*from)
	}
	if run == 0 {
		return mean
	}
	return mean + float64(rise/run*(middle+1))
}
