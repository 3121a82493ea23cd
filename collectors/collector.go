// Package collectors defines what a collector is, and holds the hint
// machinery that all collectors share.
//
// A Collector is policy only: where objects go, and what a collection does. The
// Runtime decides when it may collect, and keeps every guarantee of the hints
// and pragmas on its behalf.
package collectors

import (
	"errors"
	"fmt"

	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

// ErrHeapTooSmall marks options that only a larger heap could satisfy.
var ErrHeapTooSmall = errors.New("the heap is too small")

// A Collector is the policy of one run.
type Collector interface {
	// Allocate places a new object in a space, without collecting, or returns
	// false to ask for a collection. With overflow, the program cannot wait for
	// one, or has just had one: any space will do.
	Allocate(r heap.Ref, overflow bool) bool
	// Collect collects now. It starts with Heap.Begin.
	Collect(Depth)
	// Room estimates how many bytes Allocate could place: surely or, with overflow, at best.
	Room(overflow bool) object.Bytes
}

// A Depth says how hard a collection tries.
type Depth int

// The depths, as in the call "collect DEPTH".
const (
	Optional Depth = iota // only if one is nearly due; the Runtime decides, so no Collector sees it
	Usual                 // the collector's routine collection
	Complete              // finds every unreachable object
	Compact               // Complete, and also compacts where it can
)

// A Generational collector can collect its younger generations alone.
type Generational interface {
	Generations() int
	// CollectThrough collects generations 0 to g, which is not the oldest.
	CollectThrough(g heap.Generation)
}

// A Laner offers an allocation buffer, which spares most calls of Allocate and so speeds up the simulator.
// The lane must do just what Allocate would, until the collector is next called.
type Laner interface{ Lane() heap.Lane }

// A Hinter acts on hints that an object gains after birth. By then an immortal has left its space.
type Hinter interface {
	Hinted(r heap.Ref, gained object.Hints)
}

// A Stepper works between collections, and must then keep to Env.Pragmas itself.
type Stepper interface {
	// Step runs at the end of each event that requested a safepoint, and of each work and leave.
	Step()
}

// A Flusher holds Refs that it cannot check later. Flush drops them: the Runtime is about to free dead objects.
type Flusher interface{ Flush() }

// A Reclaimer hears that a local collection has freed objects in its spaces, which it may now want back.
type Reclaimer interface{ Reclaim() }

// A Retuner acts at once when a request has changed Env.Options.
type Retuner interface{ Retune() }

// A Pacer starts its own collections to meet Env.Sizing, so the Runtime starts none for that.
type Pacer interface{ Paces() }

// A Limiter caps its own share of the CPU, once a burst of at most so long is over. That burst is not thrashing.
type Limiter interface{ Burst() object.Nanos }

// A Carder has a card table, of so many bytes.
type Carder interface{ CardBytes() object.Bytes }

// An Env is what a collector works with.
type Env struct {
	Heap *heap.Heap
	// Options are the collector's. A request may change the Live ones at any event.
	Options Options
	// Pragmas are those in force.
	Pragmas object.Pragma
	// Restrained says that some thread has a scope open with no-delay,
	// no-finalization or local. No lazy sweep may then be left unfinished.
	Restrained bool
	// Widenings rises whenever a local scope ends or is lifted. A collector that has put off
	// freeing objects, because MayFree was false, should then try them again.
	Widenings int64
	// Sizing says how much of the heap to use.
	Sizing *Sizing
	// FromJVM says that the workload was taken from a JVM, and so has that runtime's own objects.
	FromJVM bool
	// Now returns the simulated time.
	Now func() object.Nanos
	// PauseThreshold is how much inline work one event may do without making a pause.
	PauseThreshold machine.Picos

	driver heap.Driver
	local  *locality
	notes  map[string]string
	// event is what the current event has made the collector do.
	event Outcome
}

// Note tells the user, in the run's results, that an option cannot apply. A later
// note on the same option replaces it, and an empty one withdraws it.
func (e *Env) Note(option, format string, args ...any) {
	delete(e.notes, option)
	if format != "" {
		e.notes[option] = fmt.Sprintf(format, args...)
	}
}

// MayFree reports whether the pragmas let a collector free an object on its own initiative.
func (e *Env) MayFree(r heap.Ref) bool {
	return e.Pragmas&object.NoFinalization == 0 && (e.Pragmas&object.Local == 0 || e.local.holds(r))
}
