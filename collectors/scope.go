package collectors

import (
	"cmp"
	"math"

	"github.com/gcsim-project/gcsim/object"
)

type scope struct {
	name       uint32
	outer      object.Pragma // the thread's own, outside it
	allocated  object.Bytes  // by the whole program, at entry
	local      bool          // it opened a level of locality
	restrained bool          // the thread's, outside it
}

// honoured drops the pragmas that this run ignores.
func (r *Runtime) honoured(p object.Pragmas) object.Pragmas {
	p.On &= r.program.Pragmas
	return p
}

// Prepare does the work of entering a scope, which belongs to the scope around it. Enter must follow.
func (r *Runtime) Prepare(name uint32, p object.Pragmas) {
	inner := r.honoured(p).Within(r.own)
	if inner&restraints == 0 {
		return
	}
	if r.Pragmas&(object.NoDelay|object.NoFinalization) == 0 {
		// A program that allocates only inside such scopes gives the collector no other chance.
		if r.scheduler.checkAt != math.MaxInt64 {
			r.scheduler.checkSizing(true)
		}
		r.scheduler.provide(inner, *r.needs.At(name))
	}
	r.event.Cause = cmp.Or(r.event.Cause, ByPrepare)
	r.Heap.FinishSweeping()
}

// Enter puts a scope's pragmas in force.
func (r *Runtime) Enter(name uint32, p object.Pragmas) {
	p = r.honoured(p)
	s, outer := scope{name, r.own, r.Heap.Allocated(), p.On&object.Local != 0, r.restrained}, r.Pragmas
	own := p.Within(r.own)
	r.setPragmas(own, r.restrained || own&restraints != 0)
	r.scopes = append(r.scopes, s)
	if s.local {
		r.local.enter()
	}
	// This work belongs to the scope outside, which may forbid a pause.
	inner := r.Pragmas
	r.Pragmas |= outer & object.NoDelay
	r.lift(outer)
	r.Pragmas = inner
}

// Leave ends the innermost scope.
func (r *Runtime) Leave() {
	s, inner := r.scopes[len(r.scopes)-1], r.Pragmas
	r.scopes = r.scopes[:len(r.scopes)-1]
	need := r.needs.At(s.name)
	*need = max(*need, r.Heap.Allocated()-s.allocated)
	if s.local {
		r.local.leave()
		r.Widenings++
	}
	r.setPragmas(s.outer, s.restrained)
	r.event.Cause = ByLeave
	if r.finalization.watched != nil {
		r.finalization.traceForTimely(inner.Hints()&object.Timely != 0)
	}
	r.lift(inner)
}

// setPragmas puts the running thread's own in force.
func (r *Runtime) setPragmas(own object.Pragma, restrained bool) {
	r.own, r.restrained, r.Restrained = own, restrained, restrained || r.restrainedOthers > 0
	p := r.withOthers(own)
	if r.Pragmas&^p&object.Local != 0 {
		r.Widenings++
		r.Heap.RequestSafepoint()
	}
	r.Pragmas = p
	if f := &r.finalization; f.witness != nil {
		f.witness.everything = f.watched == nil && p.Hints()&object.Timely != 0
	}
}

// lift runs what no-finalization held back, if it was among the pragmas before and is no longer.
func (r *Runtime) lift(before object.Pragma) {
	if before&^r.Pragmas&object.NoFinalization == 0 {
		return
	}
	r.finalization.releaseHeld()
	r.Safepoint()
	if q := r.postponed; q.depth != Optional {
		r.postponed = request{}
		r.collect(q)
	}
}
