package sim

import (
	"math/bits"

	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/internal/hostmem"
	"github.com/gcsim-project/gcsim/object"
)

// lives holds the event numbers of each object, by Ref, in runs that need them.
type lives struct {
	// These are kept for Config.Objects. 0 is never.
	born, died, finalized hostmem.Numbers
	// lagFrom is 0 for an object that need not be finalized promptly. It is waiting
	// while one that must be lives, and then waiting plus the lag clock at its death.
	lagFrom hostmem.Numbers
}

const waiting = 1

// A lagClock counts events, but stands still under no-finalization.
type lagClock struct {
	// pragmas are those of the trace that are in force.
	pragmas                     object.Pragma
	skipped, stoppedAt, longest int64
}

func (l *lagClock) at(event int64) int64 {
	if l.pragmas&object.NoFinalization != 0 {
		return l.stoppedAt
	}
	return event - l.skipped
}

// setPragmas follows the trace's pragmas. The event that lifts no-finalization adds no lag.
func (l *lagClock) setPragmas(p object.Pragma, event int64) {
	now := l.at(event)
	l.pragmas, l.stoppedAt, l.skipped = p, now, event-now
}

// keepLives makes the tables that the run needs.
func (o *oracle) keepLives() {
	table := func() hostmem.Numbers {
		return hostmem.MakeNumbers(o.driver.ExpectedRefs(), bits.Len64(uint64(o.trace.Events+waiting)))
	}
	if o.config.Objects != nil {
		o.lives.born, o.lives.died, o.lives.finalized = table(), table(), table()
	}
	if usesTimely(&o.trace.Summary) {
		o.lives.lagFrom = table()
	}
}

func (o *oracle) noteBirth(r heap.Ref, event int64) {
	l, i := &o.lives, uint32(r)
	if l.lagFrom.Set(i, 0); o.config.Objects != nil {
		l.born.Set(i, uint64(event))
		l.died.Set(i, 0)
		l.finalized.Set(i, 0)
	}
}

func (o *oracle) noteTimely(r heap.Ref) { o.lives.lagFrom.Set(uint32(r), waiting) }

func (o *oracle) noteDeath(r heap.Ref) {
	l, i := &o.lives, uint32(r)
	if o.config.Objects != nil {
		l.died.Set(i, uint64(o.clock.event))
	}
	if l.lagFrom.Get(i) != 0 || o.lag.pragmas.Hints()&object.Timely != 0 {
		l.lagFrom.Set(i, waiting+uint64(o.lag.at(o.clock.event)))
	}
}

func (o *oracle) noteFinalized(r heap.Ref) {
	if o.config.Objects != nil {
		o.lives.finalized.Set(uint32(r), uint64(o.clock.event))
	}
	o.lag.longest = max(o.lag.longest, o.lagOf(r))
	o.lives.lagFrom.Set(uint32(r), 0)
}

// lagOf returns how long a dead timely object has waited to be finalized, and 0 for any other.
func (o *oracle) lagOf(r heap.Ref) int64 {
	from := o.lives.lagFrom.Get(uint32(r))
	if from == 0 || o.records[r].live() {
		return 0
	}
	return o.lag.at(o.clock.event) - int64(from-waiting)
}

func (o *oracle) history(r heap.Ref) History {
	t, l, i := o.origins.of(r), &o.lives, uint32(r)
	return History{
		Object: t.number, Class: o.trace.Classes[o.trace.Sites[t.site].Class].Name, Bytes: o.driver.Heap().Object(r).Size,
		Born: int64(l.born.Get(i)), Died: int64(l.died.Get(i)), Finalized: int64(l.finalized.Get(i)),
	}
}

// report gives Config.Objects the history of an object that was freed at an event, or never.
func (o *oracle) report(r heap.Ref, freed int64) {
	if o.config.Objects != nil {
		h := o.history(r)
		h.Freed = freed
		o.config.Objects(h)
	}
}

// longestLag counts the timely objects that are still waiting too.
func (o *oracle) longestLag() int64 {
	lag := o.lag.longest
	if usesTimely(&o.trace.Summary) {
		o.driver.Heap().Each(func(r heap.Ref) { lag = max(lag, o.lagOf(r)) })
	}
	return lag
}
