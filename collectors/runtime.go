package collectors

import (
	"errors"
	"maps"
	"slices"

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
	laner     Laner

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
	r := &Runtime{Env: Env{Heap: h, Options: spec.Options, Now: p.Now, PauseThreshold: p.PauseThreshold, notes: map[string]string{}}, spec: spec, program: p}
	r.Sizing = &Sizing{env: &r.Env}
	r.setThreads()
	if p.Pragmas&object.Local != 0 {
		r.local = newLocality(h)
	}
	r.startFinalization()
	var err error
	if r.collector, err = spec.Definition.New(&r.Env); err != nil {
		return nil, err
	}
	r.stepper, _ = r.collector.(Stepper)
	r.laner, _ = r.collector.(Laner)
	return r, nil
}

func (r *Runtime) setThreads() {
	h, threads := r.Heap, r.Options.Whole("threads")
	if h.Threads = min(threads, h.Cores); threads > h.Cores {
		r.Note("threads", "Only %d of the %d threads can work at once; --cores gives them more cores.", h.Cores, threads)
	}
}

// Notes lists what was asked of the collector and could not apply.
func (r *Runtime) Notes() []string { return slices.Sorted(maps.Values(r.notes)) }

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
	r.setThreads()
	if c, ok := r.collector.(Retuner); ok && err == nil {
		c.Retune()
	}
	return err
}

// collect runs the collector, whatever the pragmas say, and reports whether it examined the whole heap.
func (r *Runtime) collect(depth Depth) (full bool) {
	return r.collectBy(depth >= Complete, func() { r.collector.Collect(depth) })
}

func (r *Runtime) collectBy(complete bool, collect func()) (full bool) {
	h, pragmas, before := r.Heap, r.Pragmas, r.Heap.FullCollections
	updates := r.Sizing.updates
	r.Pragmas &^= restraints
	collect()
	r.Pragmas = pragmas
	if complete || r.Restrained {
		h.FinishSweeping()
	}
	r.settle()
	if full = h.FullCollections > before; full {
		// A second update of one cycle would see no allocation and no work.
		if r.Sizing.live = r.settled; r.Sizing.updates == updates {
			r.Sizing.Update(r.settled)
		}
		r.scheduleSizing()
	}
	r.program.Collected(complete && len(r.held) == 0)
	return full
}

func (r *Runtime) settle() {
	r.settled, r.roomMade = r.Heap.Occupied(), r.collector.Room(false)+r.Heap.Unswept()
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
