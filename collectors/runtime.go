package collectors

import (
	"errors"
	"maps"
	"slices"

	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

// A Program says which machinery a run needs, and how the Runtime reaches the program.
type Program struct {
	Pragmas    object.Pragma // those that some scope switches on
	Finalizes  bool          // it calls finalize
	Finalizers bool          // some class is finalizable
	Threads    int           // 0 for one
	FromJVM    bool          // as in Env
	// Stress collects at every allocation that allows it.
	Stress         bool
	PauseThreshold machine.Picos
	Now            func() object.Nanos
	// Finalize finalizes an object ahead of its being freed.
	Finalize func(heap.Ref)
	// Collected hears of each collection. After a complete one no garbage may be left.
	Collected func(complete bool)
}

// A Cause says why an event made the collector work.
type Cause string

// The causes.
const (
	ByAllocation Cause = "allocation"
	BySizing     Cause = "sizing" // the heap reached its goal
	ByStall      Cause = "stall"  // a resource ran out
	ByTimely     Cause = "timely"
	ByCollect    Cause = "collect"
	ByFinalize   Cause = "finalize"
	ByPrepare    Cause = "prepare" // for a scope with a pragma
	ByLeave      Cause = "leave"
	ByStore      Cause = "store"
	ByWork       Cause = "work" // time passed, in which a concurrent collector went on
)

// An Outcome is what the Runtime did for one event.
type Outcome struct {
	// Cause is empty if the Runtime started nothing.
	Cause Cause
	// Overridden holds the pragmas that could not be kept.
	Overridden object.Pragma
}

// A Runtime stands between a program and its collector. The program calls it; a collector sees only the Env.
type Runtime struct {
	Env
	spec         Spec
	program      Program
	scheduler    scheduler
	finalization finalization
	step         func()
	laner        Laner

	threads
	buffers buffers
	// needs holds the most that each scope has allocated on one visit.
	needs heap.Table[object.Bytes]
	// postponed is the deepest collection asked for inside no-finalization.
	postponed request
}

// NewRuntime makes the collector that spec describes, on an empty heap.
func NewRuntime(d heap.Driver, spec Spec, p Program) (*Runtime, error) {
	if spec.Options.Number("priority") > 0 && spec.Options.Given("growth") {
		return nil, errors.New("priority sets growth: give one of them")
	}
	if spec.Definition.Baseline {
		p.Pragmas &= object.Pragma(object.AllHints)
	}
	r := &Runtime{spec: spec, program: p, step: func() {}}
	r.Env = Env{Heap: d.Heap(), Options: spec.Options, FromJVM: p.FromJVM, Now: p.Now, PauseThreshold: p.PauseThreshold, Sizing: &Sizing{env: &r.Env}, driver: d, notes: map[string]string{}}
	r.setThreads()
	d.TableEphemerons(r.Options.Choice("ephemerons") == "table")
	if p.Pragmas&object.Local != 0 {
		r.local = newLocality(d, max(p.Threads, 1))
	}
	r.finalization.start(&r.Env, &r.program)
	c, err := spec.Definition.New(&r.Env)
	if err != nil {
		return nil, err
	}
	r.scheduler = scheduler{env: &r.Env, program: &r.program, collector: c, finalization: &r.finalization}
	if s, ok := c.(Stepper); ok {
		r.step = s.Step
	}
	r.finalization.flusher, _ = c.(Flusher)
	r.laner, _ = c.(Laner)
	r.waiting, r.buffers = make([]thread, max(p.Threads, 1)), newBuffers(p.Threads)
	return r, nil
}

func (r *Runtime) setThreads() {
	m, threads := &r.Heap.Machine, r.Options.Whole("threads")
	m.SetThreads(threads)
	if threads > m.Cores() {
		r.Note("threads", "Only %d of the %d threads can work at once; --cores gives them more cores.", m.Cores(), threads)
	}
}

// Notes lists what was asked of the collector and could not apply.
func (r *Runtime) Notes() []string { return slices.Sorted(maps.Values(r.notes)) }

// Collector returns the collector itself.
func (r *Runtime) Collector() Collector { return r.scheduler.collector }

// Type returns the collector's name.
func (r *Runtime) Type() string { return r.spec.Definition.Name }

// Request changes options, if it is addressed to this collector.
func (r *Runtime) Request(collector string, settings []string) (err error) {
	if !r.spec.Answers(collector) {
		return nil
	}
	r.spec, err = r.spec.Request(settings)
	r.Options, r.scheduler.checkAt = r.spec.Options, 0
	r.setThreads()
	if c, ok := r.Collector().(Retuner); ok && err == nil {
		c.Retune()
	}
	return err
}

// Allocate places a new object, collecting if it must and may. False means out of memory.
func (r *Runtime) Allocate(ref heap.Ref, hints object.Hints) bool {
	h, s := r.Heap, &r.scheduler
	if h.Allocated() >= r.buffers.refillAt {
		r.refill()
	}
	if hints&(object.Timely|object.Immortal) == 0 && r.local == nil && h.Allocated() < s.checkAt && s.collector.Allocate(ref, false) {
		r.driver.Born(ref)
		return true
	}
	if h.Object(ref).Size > h.Limit() || !s.allocate(ref) {
		return false
	}
	r.driver.Born(ref)
	if hints&object.Immortal != 0 {
		r.madeImmortal(ref)
	} else if r.local != nil {
		r.local.born(ref)
	}
	if hints&object.Timely != 0 {
		r.finalization.watch(ref)
	}
	return true
}

// HasLane reports whether the collector has a lane, and no machinery for hints must hear of each birth or store.
func (r *Runtime) HasLane() bool {
	return r.laner != nil && r.local == nil && r.finalization.witness == nil
}

// Lane says where objects without hints go, until the Runtime is next called.
func (r *Runtime) Lane() heap.Lane {
	l := r.laner.Lane()
	l.Until = min(l.Until, r.scheduler.checkAt, r.buffers.refillAt)
	return l
}

// Safepoint does the work that the current event has made due.
func (r *Runtime) Safepoint() {
	if f := &r.finalization; f.witness != nil || len(f.due) > 0 {
		f.finalizeDue()
	}
	r.driver.Safepoint(r.step)
	if r.Heap.Log.Concurrent != r.scheduler.soft.cycles {
		r.scheduler.judgeCycle()
	}
}

// TakeOutcome returns what was done since it was last called.
func (r *Runtime) TakeOutcome() (o Outcome) {
	o, r.event = r.event, Outcome{}
	return o
}
