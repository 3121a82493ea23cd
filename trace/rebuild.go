package trace

import (
	"context"
	"errors"

	"github.com/gcsim-project/gcsim/object"
)

// Rebuild runs the program of a trace through a new Builder, to apply Options
// to it. The caller closes both traces.
func Rebuild(t *Trace, opts Options) (*Trace, error) {
	return (&rebuilder{b: NewBuilder(opts), progress: opts.Progress}).run(t)
}

// demote takes immortal off the objects that a Builder's Options took it from.
func demote(ctx context.Context, t *Trace, demotions []demotion) (*Trace, error) {
	r := rebuilder{b: NewBuilder(Options{Context: ctx}), demotions: demotions}
	if demoted, err := r.run(t); !errors.Is(err, ErrUnreachable) {
		return demoted, err
	}
	r = rebuilder{b: NewBuilder(Options{Context: ctx}), demotions: demotions, keepDemoted: true}
	return r.run(t)
}

type rebuilder struct {
	b           *Builder
	progress    func(events int64) // or nil
	demotions   []demotion
	keepDemoted bool
	events      int64
	now         []ID // by ID in the old trace
	was         []ID // by ID in the new one
	doomed      []ID
}

func (r *rebuilder) run(t *Trace) (*Trace, error) {
	defer r.b.Close()
	r.b.Pos.File = t.file
	r.b.redeclare(t)
	r.now = make([]ID, t.IDs)
	err := t.Each(r.b.ctx, func(batch []Event) error {
		for i := range batch {
			if e := &batch[i]; e.Op.IsEvent() {
				r.finalizeDoomed()
				r.events++
				if r.repeat(&t.Tables, e); r.events == t.SnapshotEvents {
					r.b.EndSnapshot()
				}
			} else if e.Op == OpThread {
				r.b.Thread(ThreadID(e.Index))
			} else if e.Op == OpDoom && r.keepDemoted {
				r.doomed = append(r.doomed, e.Object)
			}
		}
		if r.progress != nil {
			r.progress(r.events)
		}
		return r.b.err
	})
	if err != nil {
		return nil, err
	}
	r.finalizeDoomed()
	return r.b.Finish()
}

// finalizeDoomed takes just what a finalize took when immortals still stopped
// it. Each object is listed after one that refers to it, so the last go first.
func (r *rebuilder) finalizeDoomed() {
	if len(r.doomed) > 1 { // the first may hang from one of the others
		r.b.Set(r.b.Root("(finalizing)"), r.id(r.doomed[0]))
	}
	for len(r.doomed) > 0 {
		r.b.Finalize(r.id(pop(&r.doomed)), false)
	}
}

func (r *rebuilder) id(old ID) ID {
	id := r.now[old]
	if old != 0 && r.b.err == nil && r.was[id] != old {
		r.b.fail("an object %w", ErrUnreachable)
	}
	return id
}

func (r *rebuilder) place(p Place) Place { return Place{r.id(p.Holder), p.Slot} }

func (r *rebuilder) repeat(t *Tables, e *Event) {
	b, hints := r.b, e.Hints
	demoted := len(r.demotions) > 0 && r.demotions[0].event == r.events
	if demoted {
		hints, r.demotions = r.demotions[0].hints, r.demotions[1:]
	}
	rooted := false
	switch e.Op {
	case OpNew:
		into := r.place(e.Place)
		if demoted && r.keepDemoted && b.exists(into.Holder) && b.nodes[into.Holder].flags&holdsWeakly != 0 {
			into, rooted = b.Root(""), true // or it might die at birth
		}
		id := b.Alloc(Object{SiteID(e.Index), object.Bytes(e.Amount), e.Slots, hints, ^hints}, into)
		r.was = extend(r.was, int(id)+1)
		r.now[e.Object], r.was[id] = id, e.Object
	case OpSet:
		b.Set(r.place(e.Place), r.id(e.Object))
	case OpGet:
		b.Get(r.place(e.Place))
	case OpHint:
		b.Hint(r.id(e.Object), hints)
	case OpEnter:
		b.Enter(t.Names[e.Index], e.Pragmas())
	case OpArrive:
		b.Arrive(t.Names[e.Index], e.Pragmas(), object.Nanos(e.Amount))
	case OpEpoch:
		b.Epoch()
	case OpSync:
		b.Sync()
	case OpSpin:
		b.Spin(object.Nanos(e.Amount))
	case OpTouch:
		b.Touch(r.id(e.Object))
	case OpLoads:
		b.Loads(e.Amount)
	case OpPin:
		b.Pin(r.id(e.Object))
	case OpUnpin:
		b.Unpin(r.id(e.Object))
	case OpCollectGently:
		b.CollectGently(e.Amount)
	case OpLeave:
		b.Leave()
	case OpWork:
		b.Work(object.Nanos(e.Amount))
	case OpCollect:
		b.Collect(e.Amount)
	case OpCollectGeneration:
		b.CollectGeneration(e.Amount)
	case OpFinalize:
		if !r.keepDemoted {
			b.Finalize(r.id(e.Object), e.Amount == 1)
		}
	case OpRequest:
		b.Request(t.Requests[e.Index].Collector, t.Requests[e.Index].Settings...)
	case OpLabel:
		b.Label(t.Names[e.Index])
	}
	if rooted {
		b.Set(r.place(e.Place), r.id(e.Object))
	} else if demoted && r.keepDemoted {
		b.Set(b.Root(""), r.id(e.Object))
	}
}
