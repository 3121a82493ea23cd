package concurrent

import "github.com/gcsim-project/gcsim/object"

// A limiter holds the collector to half of the CPU time in use, by waiving assists. It is a leaky
// bucket, which the collector's time fills and the program's drains. The zero limiter never limits.
type limiter struct {
	fill, capacity object.Nanos
	// program and collector are the CPU times since the bucket last changed.
	program, collector object.Nanos
}

// limiterWindow is how much time the bucket takes at once. Any short stretch is all one side's.
const limiterWindow = 10 * object.Millisecond

// newLimiter allows a burst of a second on each core, as Go does.
func newLimiter(cores int) limiter { return limiter{capacity: object.Nanos(cores) * object.Second} }

// add records a stretch of CPU time.
func (l *limiter) add(program, collector object.Nanos) {
	l.program, l.collector = l.program+program, l.collector+collector
	if l.program+l.collector >= limiterWindow {
		// The window that fills the bucket is kept whole. Were it to spill, as Go's does, the cap would be nearer 60%.
		l.fill = min(max(l.fill+l.collector-l.program, 0), l.capacity+2*limiterWindow)
		l.program, l.collector = 0, 0
	}
}

func (l *limiter) limiting() bool { return l.capacity > 0 && l.fill >= l.capacity }
