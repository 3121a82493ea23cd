package sim

import (
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
)

// lives is the oracle's table of event numbers, by Ref.
type lives struct{ heap.Table[life] }

// A life holds the event numbers of an object, in runs that need them.
type life struct {
	born, died, finalized int64
	// lagFrom is the lag clock at the death of a timely object.
	lagFrom int64
	timely  bool
}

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

func (o *oracle) noteBirth(r heap.Ref) { *o.lives.At(uint32(r)) = life{born: o.clock.event} }

func (o *oracle) noteTimely(r heap.Ref) { o.lives.At(uint32(r)).timely = true }

func (o *oracle) noteDeath(r heap.Ref) {
	l := o.lives.At(uint32(r))
	l.died, l.lagFrom = o.clock.event, o.lag.at(o.clock.event)
	l.timely = l.timely || o.lag.pragmas.Hints()&object.Timely != 0
}

func (o *oracle) noteFinalized(r heap.Ref) {
	l := o.lives.At(uint32(r))
	if l.finalized = o.clock.event; l.timely {
		o.lag.longest = max(o.lag.longest, o.lag.at(l.finalized)-l.lagFrom)
	}
}

func (o *oracle) history(r heap.Ref) History {
	t, l := &o.records[r], o.lives.At(uint32(r))
	return History{
		Object: t.number(), Class: o.trace.Classes[o.trace.Sites[t.site()].Class].Name, Bytes: o.driver.Heap().Object(r).Size,
		Born: l.born, Died: l.died, Finalized: l.finalized,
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
	if o.detailed {
		o.driver.Heap().Each(func(r heap.Ref) {
			if l := o.lives.At(uint32(r)); l.timely && l.died != 0 && l.finalized == 0 {
				lag = max(lag, o.lag.at(o.clock.event)-l.lagFrom)
			}
		})
	}
	return lag
}
