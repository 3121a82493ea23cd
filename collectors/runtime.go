package collectors

import (
	"errors"
	"math"

	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
)

// A Program says which machinery a run needs, and how the Runtime reaches the program.
type Program struct {
	Pragmas    object.Pragma // those that some scope switches on
	Finalizes  bool          // it calls finalize
	Finalizers bool          // some class is finalizable
	// Stress collects at every allocation that allows it.
	Stress         bool
	PauseThreshold heap.Picos
	Now            func() object.Nanos
	// Finalize finalizes an object ahead of its being freed.
	Finalize func(heap.Ref)
	// Collected hears of each collection. After a complete one no garbage may be left.
	Collected func(complete bool)
}

// A Runtime stands between a program and its collector.
type Runtime struct {
	Env
	spec      Spec
	program   Program
	collector Collector
	stepper   Stepper

	// Cause says why the current event made the collector work, if it did.
	Cause string
	// Overridden holds the pragmas that the current event had to override.
	Overridden object.Pragma

	scopes []scope
	// needs holds the most that each scope has allocated on one visit.
	needs heap.Table[object.Bytes]
	// checkAt is the Allocated at which Allocate next consults Sizing.
	checkAt object.Bytes
	// settled and roomMade are what was occupied, and surely free, after the last collection.
	settled, roomMade object.Bytes

	finalization
}

// NewRuntime makes the collector that spec describes, on an empty heap.
func NewRuntime(h *heap.Heap, spec Spec, p Program) (*Runtime, error) {
	if spec.Options.Number("priority") > 0 && spec.Options.Given("growth") {
		return nil, errors.New("priority sets growth: give one of them")
	}
	if spec.Definition.Baseline {
		p.Pragmas &= object.Pragma(object.AllHints)
	}
	r := &Runtime{Env: Env{Heap: h, Options: spec.Options, Now: p.Now, PauseThreshold: p.PauseThreshold}, spec: spec, program: p}
	r.Sizing = &Sizing{env: &r.Env}
	h.Threads = r.Options.Whole("threads")
	if p.Pragmas&object.Local != 0 {
		r.local = newLocality(h)
	}
	r.startFinalization()
	var err error
	if r.collector, err = spec.Definition.New(&r.Env); err != nil {
		return nil, err
	}
	r.stepper, _ = r.collector.(Stepper)
	return r, nil
}

// Collector returns the collector itself.
func (r *Runtime) Collector() Collector { return r.collector }

// Type returns the collector's name.
func (r *Runtime) Type() string { return r.spec.Definition.Name }

// Request changes options, if it is addressed to this collector.
func (r *Runtime) Request(collector string, settings []string) (err error) {
	if !r.spec.Answers(collector) {
		return nil
	}
	r.spec, err = r.spec.Request(settings)
	r.Options, r.checkAt = r.spec.Options, 0
	r.Heap.Threads = r.Options.Whole("threads")
	if c, ok := r.collector.(Retuner); ok && err == nil {
		c.Retune()
	}
	return err
}

// Allocate places a new object, collecting if it must and may. False means out of memory.
func (r *Runtime) Allocate(ref heap.Ref, hints object.Hints) bool {
	h := r.Heap
	if hints&(object.Timely|object.Immortal) == 0 && r.local == nil && h.Allocated() < r.checkAt && r.collector.Allocate(ref, false) {
		h.Born(ref)
		return true
	}
	if h.Object(ref).Size > h.Limit() || !r.allocateSlowly(ref) {
		return false
	}
	h.Born(ref)
	if hints&object.Immortal != 0 {
		r.madeImmortal(ref)
	} else if r.local != nil {
		r.local.born(ref)
	}
	if hints&object.Timely != 0 {
		r.watch(ref)
	}
	return true
}

func (r *Runtime) place(ref heap.Ref, overflow bool) bool {
	if r.Heap.Object(ref).Hints&object.Immortal != 0 {
		return r.Heap.Immortal().Place(ref)
	}
	return r.collector.Allocate(ref, overflow)
}

// restraints are the pragmas that hold a collector back.
const restraints = object.NoDelay | object.NoFinalization | object.Local

func (r *Runtime) allocateSlowly(ref heap.Ref) bool {
	free := r.Pragmas&(object.NoDelay|object.NoFinalization) == 0
	if r.Heap.Allocated() >= r.checkAt {
		r.checkSizing(free)
	}
	if r.place(ref, false) {
		return true
	}
	if r.Pragmas&restraints == 0 {
		return r.collectFor(ref)
	}
	// The collector wants to collect, and is held back: it may be enough to collect locally, or to overflow.
	local := r.Pragmas&object.Local != 0
	tried := local && free && r.local.due()
	if tried {
		r.Cause = "allocation"
		r.collectLocally()
	}
	if r.place(ref, false) || r.place(ref, true) {
		return true
	}
	r.Cause = "allocation"
	r.Overridden |= r.Pragmas & object.NoFinalization
	if local && !tried {
		if r.collectLocally(); r.place(ref, false) || r.place(ref, true) {
			return true
		}
	}
	r.Overridden |= r.Pragmas & object.Local
	if r.Pragmas&object.NoFinalization != 0 {
		// A cycle that is already under way would not see what is now held.
		r.holdDeadFinalizables()
		if r.collect(Complete); r.place(ref, false) || r.place(ref, true) {
			return true
		}
	}
	return r.collectFor(ref)
}

// collectFor collects harder and harder until the object fits.
func (r *Runtime) collectFor(ref heap.Ref) bool {
	r.Cause = "allocation"
	full := r.collect(Usual)
	if r.place(ref, false) {
		return true
	}
	if !full {
		if r.collect(Complete); r.place(ref, false) {
			return true
		}
	}
	if r.place(ref, true) {
		return true
	}
	r.collect(Compact)
	return r.place(ref, false) || r.place(ref, true)
}

// checkSizing collects if the heap has reached its goal, and sets when to look again.
func (r *Runtime) checkSizing(free bool) {
	h, goal := r.Heap, r.Sizing.Goal()
	_, paces := r.collector.(Pacer)
	if !r.program.Stress && (paces || r.Sizing.fixed()) {
		r.checkAt = math.MaxInt64
		return
	}
	if free && (r.program.Stress || h.Occupied() >= goal) {
		if r.Pragmas&object.Local == 0 {
			r.Cause = "sizing"
			// A young collection is enough if it wins back half of the headroom.
			if full := r.collect(Usual); !full && h.Occupied() > (r.Sizing.live+goal)/2 {
				r.collect(Complete)
			}
		} else if r.program.Stress || r.local.due() {
			r.Cause = "sizing"
			r.collectLocally()
		}
	}
	r.scheduleSizing()
}

func (r *Runtime) scheduleSizing() {
	if h := r.Heap; !r.program.Stress && r.checkAt != math.MaxInt64 {
		r.checkAt = h.Allocated() + max(r.Sizing.Goal()-h.Occupied(), h.BlockSize()/8)
	}
}

// collect runs the collector, whatever the pragmas say, and reports whether it examined the whole heap.
func (r *Runtime) collect(depth Depth) (full bool) {
	return r.collectBy(depth >= Complete, func() { r.collector.Collect(depth) })
}

func (r *Runtime) collectBy(complete bool, collect func()) (full bool) {
	h, pragmas, before := r.Heap, r.Pragmas, r.Heap.FullCollections
	r.Pragmas &^= restraints
	collect()
	r.Pragmas = pragmas
	if complete || r.Restrained {
		h.FinishSweeping()
	}
	r.settle()
	if full = h.FullCollections > before; full {
		r.Sizing.Update(r.settled)
		r.scheduleSizing()
	}
	r.program.Collected(complete && len(r.held) == 0)
	return full
}

func (r *Runtime) settle() {
	r.settled, r.roomMade = r.Heap.Occupied(), r.collector.Room(false)+r.Heap.Unswept()
}

// Collect is the call "collect DEPTH".
func (r *Runtime) Collect(depth Depth) {
	// A collection is nearly due when three quarters of the room that the last one made are gone.
	if depth == Optional && 3*(r.collector.Room(false)+r.Heap.Unswept()) > r.Heap.Occupied()-r.settled {
		return
	}
	if depth = min(max(depth, Usual), Compact); r.mayCollectWidely(depth) {
		r.collect(depth)
	}
}

// CollectThrough is the call "collect generation=N".
func (r *Runtime) CollectThrough(n int64) {
	if n >= int64(r.Generations()-1) {
		r.Collect(Complete)
	} else if r.mayCollectWidely(Usual) {
		r.collectBy(false, func() { r.collector.(Generational).CollectThrough(heap.Generation(n)) })
	}
}

// mayCollectWidely handles a call that a pragma postpones or narrows.
func (r *Runtime) mayCollectWidely(depth Depth) bool {
	r.Cause = "collect"
	switch {
	case r.Pragmas&object.NoFinalization != 0:
		r.postponed = max(r.postponed, depth)
	case r.Pragmas&object.Local != 0:
		r.collectLocally()
	default:
		return true
	}
	return false
}

// Generations returns how many generations the collector has.
func (r *Runtime) Generations() int {
	if g, ok := r.collector.(Generational); ok {
		return g.Generations()
	}
	return 1
}

// Stall forces a complete collection to get a resource back. It reports false if no finalizer may run.
func (r *Runtime) Stall() bool {
	if r.Pragmas&object.NoFinalization != 0 {
		return false
	}
	r.Cause = "stall"
	r.Overridden |= r.Pragmas & object.Local
	r.collect(Complete)
	return true
}

// Hint gives an object more adjectives.
func (r *Runtime) Hint(ref heap.Ref, hints object.Hints) {
	h := r.Heap
	o := h.Object(ref)
	if o.Flags&heap.Withdrawn != 0 {
		hints &^= object.Keystone
	}
	gained := (o.Hints | hints).Resolve() &^ o.Hints
	if r.Pragmas&object.NoDelay != 0 && r.moveWouldPause(ref) {
		// It stays where it is, and the hints that would move it save nothing.
		if gained&object.Immortal != 0 {
			h.AddRoot(ref)
		}
		gained &^= object.Immortal | object.Tardy
	}
	if gained&object.Immortal != 0 {
		r.madeImmortal(ref)
		if !h.Relocate(ref, h.Immortal()) {
			// With no room to move, a root of its own keeps the guarantee, though it saves nothing.
			h.AddRoot(ref)
			h.Rewrite(ref)
			gained &^= object.Immortal
		}
	}
	o.Hints = (o.Hints | gained).Resolve()
	if gained&object.Timely != 0 {
		r.watch(ref)
	}
	if hinter, ok := r.collector.(Hinter); ok && gained != 0 {
		hinter.Hinted(ref, gained)
	}
}

// moveWouldPause reports whether copying an object, and showing its slots to the barriers, may pass the pause threshold.
func (r *Runtime) moveWouldPause(ref heap.Ref) bool {
	const mostBarriers = 5 // the collector's two, and those of tardy, immortal and local
	h := r.Heap
	perSlot := mostBarriers * (h.Price(heap.Barriers) + h.Price(heap.RememberedStores))
	cost := float64(h.Object(ref).Size)*float64(h.Price(heap.CopiedBytes)) + float64(len(h.Slots(ref)))*float64(perSlot)
	return cost > float64(r.PauseThreshold/2)
}

func (r *Runtime) madeImmortal(ref heap.Ref) {
	if r.local != nil {
		r.local.disown(ref)
	}
	if r.witness != nil {
		r.witness.anchor(ref)
	}
}

// Withdraw ends an object's keystone claim, for good.
func (r *Runtime) Withdraw(ref heap.Ref) {
	o := r.Heap.Object(ref)
	o.Hints &^= object.Keystone
	o.Flags |= heap.Withdrawn
}

// EndEvent does the work that the current event has made due.
func (r *Runtime) EndEvent() {
	if r.witness != nil || len(r.due) > 0 {
		r.finalizeDue()
	}
	r.Heap.Alert = false
	if r.stepper != nil {
		r.stepper.Step()
	}
}
