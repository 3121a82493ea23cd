package collectors

import (
	"math"

	"github.com/gcsim-project/gcsim/object"
)

// Sizing sets a goal for the heap, within its hard limit, from what was live
// at the last full collection. It is the same for every collector.
type Sizing struct {
	env  *Env
	live object.Bytes
	// What the square-root rule needs: bytes allocated per nanosecond, and the time of a collection cycle.
	rate, cycle float64
	// How things stood at the last Update.
	time      object.Nanos
	allocated object.Bytes
	work      float64
	updates   int
}

// sqrtPrice is the square-root rule's exchange rate: one more MiB is worth
// having if it saves 5% of the run time. (Kirisame et al., OOPSLA 2022.)
const sqrtPrice = 0.05 / float64(object.MiB)

// Update tells Sizing what a collection of the whole heap left.
func (s *Sizing) Update(live object.Bytes) {
	h, now := s.env.Heap, s.env.Now()
	work := float64(h.Machine.Total()) / 1000
	s.updates++
	s.live, s.cycle = live, work-s.work
	s.rate = float64(h.Allocated()-s.allocated) / max(float64(now-s.time), 1)
	s.time, s.allocated, s.work = now, h.Allocated(), work
}

// fixed reports that the goal is the heap limit. A growth alone asks for proportional sizing.
func (s *Sizing) fixed() bool {
	o := s.env.Options
	return o.Choice("sizing") == "fixed" && o.Number("priority") == 0 && (o.Given("sizing") || !o.Given("growth"))
}

// Goal returns how many bytes may be occupied before a collection is due.
func (s *Sizing) Goal() object.Bytes {
	h, options := s.env.Heap, s.env.Options
	if s.fixed() {
		return h.Limit()
	}
	growth := options.Number("growth")
	if p := options.Number("priority"); p > 0 {
		// From twice the live bytes just above 0, down to a twentieth at 1.
		growth = max(2*(1-p)*(1-p), 0.05)
	}
	headroom := float64(s.live)
	if options.Choice("sizing") == "sqrt" {
		headroom = math.Sqrt(s.rate * s.cycle / sqrtPrice)
	}
	// The floor keeps a nearly empty heap from being collected all the time.
	headroom = max(headroom, float64(min(h.Limit()/8, 4*object.MiB)))
	return min(s.live+object.Bytes(min(growth*headroom, float64(h.Limit()))), h.Limit())
}
