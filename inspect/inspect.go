// Package inspect stops a run at any event, and answers questions about its heap.
//
// An Inspector has a method for each question; a Shell takes them as the words
// of gcsim inspect. Looking changes no result. Only GC, Collect, Request and
// BeginScan act on the run, as the program's own calls would.
package inspect

import (
	"context"
	"errors"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace"
)

// An Inspector is a stopped run. It is not safe for concurrent use.
type Inspector struct {
	trace  *trace.Trace
	config sim.Config
	replay *sim.Replay

	returned *object.Bytes // by the last event
	labels   []Label       // nil until they are needed
	// progress hears how far the present Advance is.
	progress func(events int64)

	scanning bool
	unseen   []heap.Ref // by the scan
}

// Start returns a run that is stopped before its first event. Close it before the trace.
func Start(t *trace.Trace, c sim.Config) (_ *Inspector, err error) {
	if c.Objects == nil {
		c.Objects = func(sim.History) {} // so that the run keeps each object's event numbers
	}
	in := &Inspector{trace: t, config: c}
	if c.Progress == nil {
		in.config.Progress = func(events int64) { in.progress(events) }
	}
	if in.replay, err = sim.Start(t, in.config); err != nil {
		return nil, err
	}
	return in, nil
}

// Close releases the run.
func (in *Inspector) Close() error { return in.replay.Close() }

// A Position says how far a run has come.
type Position struct {
	Event       int64        `json:"event"` // the last one replayed
	Events      int64        `json:"events"`
	Time        object.Nanos `json:"time_ns"`
	Collections int64        `json:"collections"`
	// Thread is that event's, in a trace that has several.
	Thread string `json:"thread,omitempty"`
	// Returned is what that event gave the program, if it was a collect or a finalize.
	Returned *object.Bytes `json:"returned_bytes,omitempty"`
	// Status is empty until the run has ended.
	Status sim.Status `json:"status,omitempty"`
	Detail string     `json:"detail,omitempty"`
}

// Position says how far the run has come.
func (in *Inspector) Position() Position {
	p := Position{
		Event: in.replay.Event(), Events: in.trace.Events, Time: in.replay.Now(),
		Collections: in.replay.Heap().Log.Collections, Returned: in.returned, Thread: in.replay.Thread(),
	}
	if in.replay.Done() {
		r := in.Result()
		p.Status, p.Detail = r.Status, r.Detail
	}
	return p
}

// Result measures the run so far.
func (in *Inspector) Result() *sim.Result { return in.replay.Result() }

// Advance replays events up to a stop, or to the end of the run.
func (in *Inspector) Advance(ctx context.Context, stop sim.Stop) error {
	if in.scanning {
		return errScanning
	}
	if in.replay.Done() {
		return nil
	}
	var end func()
	in.progress, end = watch(ctx, "replaying the trace", in.trace)
	defer end()
	err := in.replay.Advance(ctx, stop)
	in.returned = nil
	if bytes, ok := in.replay.Returned(); ok {
		in.returned = &bytes
	}
	return err
}

// watch shows the user that a pass over a trace is under way.
func watch(ctx context.Context, what string, t *trace.Trace) (advance func(events int64), end func()) {
	if advance, end = experiment.Watch(ctx, what, t.Events); advance == nil {
		advance = func(int64) {}
	}
	return advance, end
}

// Seek goes to just after an event; 0 is the start. To go back it starts the
// run again, which forgets all that was done to it by hand.
func (in *Inspector) Seek(ctx context.Context, event int64) error {
	switch {
	case in.scanning:
		return errScanning
	case event < 0 || event > in.trace.Events:
		return noEvent(in.trace, event)
	case event < in.replay.Event():
		fresh, err := sim.Start(in.trace, in.config)
		if err != nil {
			return err
		}
		_ = in.replay.Close() // it was only read from
		in.replay, in.returned = fresh, nil
	}
	if event == in.replay.Event() {
		return nil
	}
	return in.Advance(ctx, sim.Stop{Event: event})
}

// A Timing is the simulated time that a stretch of a run took.
type Timing struct {
	From        int64        `json:"from_event"`
	To          int64        `json:"to_event"`
	Run         object.Nanos `json:"run_ns"` // elapsed, with all that the collector took from the program
	GC          object.Nanos `json:"gc_ns"`
	Paused      object.Nanos `json:"pause_ns"`
	Collections int64        `json:"collections"`
}

// Elapsed times the run so far.
func (in *Inspector) Elapsed() Timing {
	m := in.Result().Metrics
	nanos := func(name string) object.Nanos { return object.Nanos(m[name].Int()) }
	return Timing{0, in.replay.Event(), nanos("total_ns"), nanos("gc_total_ns"), nanos("pause_total_ns"), m["collections"].Int()}
}

// GCTime returns the GC time so far: the metric gc_total_ns.
func (in *Inspector) GCTime() object.Nanos { return in.Elapsed().GC }

// Time times what work does to the run, such as a call of Advance or GC.
func (in *Inspector) Time(work func() error) (Timing, error) {
	a, replay := in.Elapsed(), in.replay
	if err := work(); err != nil {
		return Timing{}, err
	}
	if in.replay != replay {
		return Timing{}, errors.New("a stretch to time cannot go backwards")
	}
	b := in.Elapsed()
	return Timing{a.To, b.To, b.Run - a.Run, b.GC - a.GC, b.Paused - a.Paused, b.Collections - a.Collections}, nil
}
