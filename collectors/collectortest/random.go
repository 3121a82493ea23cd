package collectortest

import (
	"errors"
	"io"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace"
)

// A script is what the promises need to know of a trace, by event and by birth number.
type script struct {
	events []moment
	// timely and doomed mark the objects that must be finalized promptly, and at once.
	timely, doomed []bool
}

// A moment is one event, and what holds for its work: for enter and leave, that of the enclosing scope.
type moment struct {
	op      trace.Op
	pragmas object.Pragma
	// lifts says that no-finalization does not hold once the event is over.
	lifts bool
	// local is the number of the event that entered the innermost local scope.
	local int64
}

func (s *subject) script(t *trace.Trace) script {
	r, err := t.Open()
	if err != nil {
		s.Fatal(err)
	}
	defer r.Close()
	sc := script{events: []moment{{}}, timely: []bool{false}, doomed: []bool{false}}
	scopes, births := []moment{{}}, map[trace.ID]int{}
	for {
		batch, err := r.Next()
		if errors.Is(err, io.EOF) {
			return sc
		} else if err != nil {
			s.Fatal(err)
		}
		for _, e := range batch {
			now := scopes[len(scopes)-1]
			switch e.Op {
			case trace.OpNew:
				births[e.Object] = len(sc.timely)
				sc.timely, sc.doomed = append(sc.timely, e.Hints&object.Timely != 0), append(sc.doomed, false)
			case trace.OpHint, trace.OpDeath:
				if e.Op == trace.OpDeath {
					e.Hints = now.pragmas.Hints()
				}
				sc.timely[births[e.Object]] = sc.timely[births[e.Object]] || e.Hints&object.Timely != 0
			case trace.OpDoom:
				sc.doomed[births[e.Object]] = true
			case trace.OpEnter:
				inner := moment{pragmas: e.Pragmas.Within(now.pragmas), local: now.local}
				if e.Pragmas.On&object.Local != 0 {
					inner.local = int64(len(sc.events))
				}
				scopes = append(scopes, inner)
			case trace.OpLeave:
				scopes = scopes[:len(scopes)-1]
				now = scopes[len(scopes)-1]
			default:
			}
			if e.Op.IsEvent() {
				now.op, now.lifts = e.Op, scopes[len(scopes)-1].pragmas&object.NoFinalization == 0
				sc.events = append(sc.events, now)
			}
		}
	}
}

// checkPromises holds a finished run to what the hints and pragmas promise.
func (o *outcome) checkPromises(sc script, exact bool) {
	s := o.subject
	s.Helper()
	freedInside, freedOuter := map[int64]bool{}, map[int64]bool{}
	for _, h := range o.objects[1:] {
		due := h.Died
		for !sc.doomed[h.Object] && due != 0 && !sc.events[due].lifts {
			due = (due + 1) % int64(len(sc.events))
		}
		prompt := sc.doomed[h.Object] || exact && sc.timely[h.Object]
		// Exhaustion may free, ahead of its turn, a timely object that has no finalizer.
		if early := h.Freed == h.Finalized && h.Freed != 0 && (due == 0 || h.Freed < due); prompt && h.Finalized != due && !early {
			s.Fatalf("object %d died at event %d and was finalized at %d, want %d", h.Object, h.Died, h.Finalized, due)
		}
		if at := sc.events[h.Freed]; h.Freed != 0 && !sc.doomed[h.Object] || h.Freed > h.Finalized {
			if !at.lifts && at.pragmas&object.NoFinalization != 0 {
				freedInside[h.Freed] = true
			}
			if at.pragmas&object.Local != 0 && h.Born < at.local && !sc.timely[h.Object] && at.op != trace.OpEnter && at.op != trace.OpLeave && at.pragmas.Hints()&object.Timely == 0 {
				freedOuter[h.Freed] = true
			}
		}
	}
	for _, id := range o.finalizers {
		if at := o.objects[id].Finalized; !sc.doomed[id] && !sc.events[at].lifts && sc.events[at].pragmas&object.NoFinalization != 0 {
			s.Fatalf("the finalizer of object %d ran inside no-finalization, at event %d", id, at)
		}
	}
	if n := o.metric("finalization_violations"); int64(len(freedInside)) > n {
		s.Fatalf("%d violations are counted, but these events freed inside no-finalization: %v", n, freedInside)
	}
	if n := o.metric("local_violations"); int64(len(freedOuter)) > n {
		s.Fatalf("%d violations are counted, but these events freed outer objects inside local: %v", n, freedOuter)
	}
	o.checkPauses(sc)
	if exact {
		o.wantMetric("timely_lag_max_events", 0)
	}
}

func (o *outcome) checkPauses(sc script) {
	var violations int64
	for _, p := range o.Pauses {
		at := sc.events[p.Event]
		if at.pragmas&object.NoDelay == 0 || p.Cause == "collect" || at.op == trace.OpFinalize {
			continue
		}
		if violations++; p.Cause != "allocation" && p.Cause != "stall" && p.Cause != "timely" {
			o.subject.Fatalf("a pause inside no-delay, at event %d, has the cause %q", p.Event, p.Cause)
		}
	}
	o.wantMetric("delay_violations", violations)
}

var _ = sim.OK

func randomPrograms(*subject) {}
