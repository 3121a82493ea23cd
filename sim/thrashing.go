package sim

import "github.com/gcsim-project/gcsim/object"

// An overheadLimit decides when a run is thrashing: when, over a stretch of
// pauses, the collector has taken more than ratio times what the program had. It is
// a leaky bucket, as Go's CPU limiter is, so good times earn no credit for later.
type overheadLimit struct {
	ratio float64
	// The stretch since the bucket was last empty.
	pauses        int
	lost, program object.Nanos
}

// A few long collections, or many short ones, are a burst that a healthy program may have.
const (
	thrashingPauses = 5
	thrashingExcess = 500 * object.Millisecond
)

// add takes a pause and the time since the one before, and reports whether the run is thrashing.
func (l *overheadLimit) add(lost, program object.Nanos) bool {
	l.pauses, l.lost, l.program = l.pauses+1, l.lost+lost, l.program+program
	excess := float64(l.lost) - l.ratio*float64(l.program)
	if excess <= 0 {
		*l = overheadLimit{ratio: l.ratio}
	}
	return l.pauses >= thrashingPauses && excess > float64(thrashingExcess)
}
