package collectors

import (
	"cmp"
	"math"

	"github.com/gcsim-project/gcsim/object"
)

type scope struct {
	name       uint32
	outer      object.Pragma // in force outside it
	allocated  object.Bytes  // by the whole program, at entry
	local      bool          // it opened a level of locality
	restrained bool          // Env.Restrained outside it
}

// honoured drops the pragmas that this run ignores.
func (r *Runtime) honoured(p object.Pragmas) object.Pragmas {
	p.On &= r.program.Pragmas
	return p
}

// Prepare does the work of entering a scope, which belongs to the scope around it. Enter must follow.
func (r *Runtime) Prepare(name uint32, p object.Pragmas) {
	inner := r.honoured(p).Within(r.Pragmas)
	if inner&restraints == 0 {
		return
	}
	if r.Pragmas&(object.NoDelay|object.NoFinalization) == 0 {
		// A program that allocates only inside such scopes gives the collector no other chance.
		if r.checkAt != math.MaxInt64 {
			r.checkSizing(true)
		}
		r.provide(inner, *r.needs.At(name))
	}
	r.Cause = cmp.Or(r.Cause, "prepare")
	r.Heap.FinishSweeping()
}

// provide collects if a scope that once allocated so much might have to override its pragmas.
func (r *Runtime) provide(inner object.Pragma, need object.Bytes) {
	switch {
	case need == 0:
	case inner&object.NoFinalization != 0 && r.program.Finalizers:
		// Dead objects that await a finalizer cannot be freed inside, so running out there is fatal.
		r.makeRoom(max(need, r.roomMade/4))
	case inner&(object.NoDelay|object.NoFinalization) != 0:
		r.makeRoom(need)
	case r.Pragmas&object.Local == 0:
		// A local scope can reuse its own memory, so it needs only some to start with, and none that is not to be had.
		if r.Heap.Collections > 0 {
			need = min(need, r.roomMade/2)
		}
		r.makeRoom(min(need, r.Heap.Limit()/16))
	}
}

func (r *Runtime) makeRoom(need object.Bytes) {
	need += need / 8 // size classes round objects up
	r.Heap.FinishSweeping()
	switch {
	// Where the last collection could not make sure of the room, another would not either.
	case r.collector.Room(r.Heap.Collections > 0 && r.roomMade < need) >= need:
	case r.Pragmas&object.Local != 0:
		r.collectLocally()
	case !r.collect(Usual) && r.collector.Room(true)+r.Heap.Unswept() < need:
		r.collect(Complete)
	}
}

// Enter puts a scope's pragmas in force.
func (r *Runtime) Enter(name uint32, p object.Pragmas) {
	p = r.honoured(p)
	s := scope{name: name, outer: r.Pragmas, allocated: r.Heap.Allocated(), local: p.On&object.Local != 0}
	r.setPragmas(p.Within(r.Pragmas))
	s.restrained, r.Restrained = r.Restrained, r.Restrained || r.Pragmas&restraints != 0
	r.scopes = append(r.scopes, s)
	if s.local {
		r.local.enter()
	}
	// This work belongs to the scope outside, which may forbid a pause.
	inner := r.Pragmas
	r.Pragmas |= s.outer & object.NoDelay
	r.lift(s.outer)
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
	r.setPragmas(s.outer)
	r.Restrained = s.restrained
	r.Cause = "leave"
	if r.watched != nil {
		r.traceForTimely(inner.Hints()&object.Timely != 0)
	}
	r.lift(inner)
}

func (r *Runtime) setPragmas(p object.Pragma) {
	if r.Pragmas&^p&object.Local != 0 {
		r.Widenings++
		r.Heap.Alert = true
	}
	r.Pragmas = p
	if r.witness != nil {
		r.witness.everything = r.watched == nil && p.Hints()&object.Timely != 0
	}
}
