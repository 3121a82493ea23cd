package sim

import (
	"cmp"
	"slices"

	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
)

// A site holds what allocating and finalizing need to know of a class.
type site struct {
	class *object.Class
	flags heap.Flags
	holds []hold
}

type hold struct {
	supply *supply
	units  int64
}

type supply struct {
	*object.Resource
	free int64
}

// finalizers is the program's side of finalization: its time, its resources, and its lag.
type finalizers struct {
	due             []truth
	released        int // how many of due have given their resources back
	finalizerTime   object.Nanos
	finalizersRun   int64
	finalizedByCall object.Bytes
	stalls          int64

	lagMax int64
	// The lag clock counts events, but stands still under no-finalization.
	lagSkipped, lagStoppedAt int64
}

func (s *Replay) openSites() {
	t := s.trace
	supplies := map[string]*supply{}
	for i := range t.Resources {
		supplies[t.Resources[i].Name] = &supply{&t.Resources[i], t.Resources[i].Units}
	}
	s.sites = make([]site, len(t.Sites))
	for i, from := range t.Sites {
		to := &s.sites[i]
		if to.class = &t.Classes[from.Class]; to.class.Finalizable() {
			to.flags = heap.Finalizable
		}
		for _, h := range to.class.Holds {
			to.holds = append(to.holds, hold{supplies[h.Resource], h.Units})
		}
	}
}

// acquire takes the units that a new object holds, collecting for them if it must.
func (s *Replay) acquire(at *site) {
	stalled := false
	for _, h := range at.holds {
		if h.supply.free < h.units && !stalled {
			s.stalls++
			if stalled = true; !h.supply.Deadlocks && s.runtime.Stall() {
				s.releaseResources()
			}
		}
		if h.supply.free < h.units {
			s.end(Deadlock, "an object of class %s needs %d of the resource %s, and %d of %d are free",
				at.class.Name, h.units, h.supply.Name, h.supply.free, h.supply.Units)
		}
		h.supply.free -= h.units
	}
}

// finalize checks a finalization, and queues the finalizer for the end of the event.
func (s *Replay) finalize(r heap.Ref) {
	t := &s.truths[r]
	if t.live() {
		s.blame(r, "finalized")
	}
	if s.detailed {
		l := s.lives.At(uint32(r))
		l.finalized = s.event
		s.noteLag(l)
	}
	if s.sites[t.site()].flags != 0 {
		s.due = append(s.due, *t)
		s.heap.Alert = true
	}
}

func (s *Replay) noteLag(l *life) {
	if l.timely {
		s.lagMax = max(s.lagMax, s.lagClock()-l.lagFrom)
	}
}

// releaseResources gives back at once what the queued finalizers hold, for a stalled allocation.
func (s *Replay) releaseResources() {
	for _, t := range s.due[s.released:] {
		for _, h := range s.sites[t.site()].holds {
			h.supply.free += h.units
		}
	}
	s.released = len(s.due)
}

// runFinalizers runs the event's finalizers, in birth order.
func (s *Replay) runFinalizers() {
	s.releaseResources()
	slices.SortFunc(s.due, func(a, b truth) int { return cmp.Compare(a.birth, b.birth) })
	for _, t := range s.due {
		s.finalizerTime += s.sites[t.site()].class.Finalizer
		if s.finalizerTime < 0 || s.finalizerTime > maxTime {
			panic(ending{err: errTooLong})
		}
		if s.config.Finalizer != nil {
			s.config.Finalizer(t.number(), s.event)
		}
	}
	s.finalizersRun += int64(len(s.due))
	s.due, s.released = s.due[:0], 0
}

func (s *Replay) lagClock() int64 {
	if s.pragmas&object.NoFinalization != 0 {
		return s.lagStoppedAt
	}
	return s.event - s.lagSkipped
}

// setPragmas follows the trace's pragmas. The event that lifts no-finalization adds no lag.
func (s *Replay) setPragmas(p object.Pragma) {
	now := s.lagClock()
	s.pragmas, s.lagStoppedAt, s.lagSkipped = p, now, s.event-now
}
