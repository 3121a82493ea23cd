package concurrent

import "github.com/gcsim-project/gcsim/object"

// A limiter holds the collector to half of the CPU time in use, by waiving assists. It is a leaky
// bucket, which the collector's time fills and the program's drains. The zero limiter never limits.
type limiter struct{ fill, capacity object.Nanos }

// newLimiter allows a burst of a second on each core, as Go does.
func newLimiter(cores int) limiter { return limiter{capacity: object.Nanos(cores) * object.Second} }

// add records a stretch of CPU time.
func (l *limiter) add(program, collector object.Nanos) {
	l.fill = min(max(l.fill+collector-program, 0), l.capacity)
}

func (l *limiter) limiting() bool { return l.capacity > 0 && l.fill == l.capacity }
