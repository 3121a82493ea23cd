package sim

import (
	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

// other replays the next record, which is neither a birth nor a store, and returns how many records that took.
func (s *Replay) other(e *trace.Event) int {
	switch {
	case e.Op == trace.OpDeath:
		return s.die(s.batch[s.next:])
	case e.Op == trace.OpGet:
		s.begin(e.Op)
	case e.Op == trace.OpWork:
		s.begin(e.Op)
		if s.work += object.Nanos(e.Amount); s.work >= s.observeAt {
			s.worked(object.Nanos(e.Amount))
		}
		if s.paced {
			s.heap.Alert, s.breakAt = true, 0
		}
	case e.Op.IsEvent():
		s.begin(e.Op)
		s.call(e)
		s.review()
	default:
		s.record(e)
		s.review()
	}
	return 1
}

func (s *Replay) store(into trace.Place, value heap.Ref) {
	if into.Holder == 0 {
		s.heap.StoreRoot(into.Slot, value)
	} else {
		s.heap.Store(heap.Slot{Holder: s.byID[into.Holder], Index: into.Slot}, value)
	}
}

func (s *Replay) allocate(e *trace.Event) heap.Ref {
	h, size, site := s.heap, object.Bytes(e.Amount), &s.sites[e.Index]
	if len(site.holds) > 0 {
		s.acquire(site)
	}
	hints := e.Hints &^ s.config.Ignore
	r := h.Create(size, e.Slots, hints, site.flags)
	if int(r) >= len(s.truths) {
		s.fitTruths()
	}
	s.truths[r] = newTruth(s.allocatedObjects+1, e)
	if !s.runtime.Allocate(r, hints) {
		s.end(OutOfMemory, "no room for an object of class %s, of %d bytes, with %d bytes live in a heap of %d",
			site.class.Name, size, s.liveBytes(), h.Limit())
	}
	s.allocatedObjects++
	s.allocatedBytes += size
	s.usedMax = max(s.usedMax, h.Used())
	if size > s.noteworthy || e.Hints != 0 {
		s.noteBirth(r, size, e.Hints)
	}
	return r
}

// noteBirth does the bookkeeping that most births, in most runs, do not need.
func (s *Replay) noteBirth(r heap.Ref, size object.Bytes, hints object.Hints) {
	if s.detailed {
		*s.lives.At(uint32(r)) = life{born: s.event}
	}
	if size > s.mapLarge {
		s.mapper.large[r] = true
	}
	s.noteHints(r, hints)
}

// noteHints does what the trace's hints need whether or not they are ignored.
func (s *Replay) noteHints(r heap.Ref, hints object.Hints) {
	if hints&object.Timely != 0 {
		s.lives.At(uint32(r)).timely = true
	}
	if hints&s.config.Ignore&object.Immortal != 0 && !*s.rooted.At(uint32(r)) {
		*s.rooted.At(uint32(r)) = true
		s.heap.AddRoot(r)
	}
}

// call replays the rarer events.
func (s *Replay) call(e *trace.Event) {
	rt := s.runtime
	switch e.Op {
	case trace.OpHint:
		s.noteHints(s.byID[e.Object], e.Hints)
		rt.Hint(s.byID[e.Object], e.Hints&^s.config.Ignore)
		s.usedMax = max(s.usedMax, s.heap.Used())
	case trace.OpEnter:
		s.enter(e)
		return
	case trace.OpLeave:
		s.leave()
	case trace.OpCollect:
		rt.Collect(collectors.Depth(min(e.Amount, int64(collectors.Compact))))
	case trace.OpCollectGeneration:
		rt.CollectThrough(e.Amount)
	case trace.OpFinalize:
		s.finalizedByCall = 0
	case trace.OpRequest:
		request := &s.trace.Requests[e.Index]
		if err := rt.Request(request.Collector, request.Settings); err != nil {
			panic(ending{err: request.Origin.Errorf("%w", err)})
		}
	case trace.OpLabel:
		if s.from != "" && s.trace.Names[e.Index] == s.from {
			s.startMeasuring()
		}
		if s.stop.Label != nil && s.stop.Label(s.trace.Names[e.Index]) {
			s.stopHere()
		}
	default:
	}
	s.heap.Alert = true
}

// record applies one of the Builder's records other than a death.
func (s *Replay) record(e *trace.Event) {
	switch {
	case e.Op == trace.OpSever:
		s.store(e.Place, 0)
	case e.Op == trace.OpDoom:
		r := s.byID[e.Object]
		if s.finalizedByCall += s.heap.Object(r).Size; !s.ideal {
			s.runtime.Doom(r)
		}
	case s.config.Ignore&object.Keystone == 0:
		s.falseKeystones++
		s.runtime.Withdraw(s.byID[e.Object])
	}
}

// enter finishes its own event, whose work belongs to the enclosing scope.
func (s *Replay) enter(e *trace.Event) {
	rt, outer := s.runtime, s.runtime.Pragmas
	rt.Prepare(e.Index, e.Pragmas())
	rt.Enter(e.Index, e.Pragmas())
	s.account(outer)
	s.scopes = append(s.scopes, scope{e.Index, s.pragmas, s.Now(), s.event})
	s.setPragmas(e.Pragmas().Within(s.pragmas))
	// Whatever the collector has still to do waits for the first event inside.
	s.ended = s.event
}

func (s *Replay) leave() {
	top := s.scopes[len(s.scopes)-1]
	s.scopes = s.scopes[:len(s.scopes)-1]
	if s.trace.Names[top.name] != trace.Unnamed && top.event > s.origin.event {
		visits := s.latencies.At(top.name)
		*visits = append(*visits, s.Now()-object.Nanos(s.config.Costs.Event.Time/1000)-top.entered)
	}
	s.setPragmas(top.outer)
	s.runtime.Leave()
}
