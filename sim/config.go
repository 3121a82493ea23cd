// Package sim is one run: it replays a trace against a collector, keeps the
// clock, checks every free against the trace's death records, and measures.
package sim

import (
	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/object"
)

// DefaultThrashing is the default of Config.Thrashing.
const DefaultThrashing = 50

// A Config is all that determines a run, apart from its trace.
type Config struct {
	Collector collectors.Spec
	Heap      object.Bytes
	// Ignore lists the adjectives that the collector is not told of.
	Ignore object.Hints
	// Costs prices the work. Nil is the default profile.
	Costs *Profile
	// Thrashing stops a run once the collector has visited this many times the
	// trace's events and slots. 0 is DefaultThrashing.
	Thrashing int64
	// Verify adds the costly checks after each collection.
	Verify bool
	// Stress collects at every allocation that allows it.
	Stress bool
	// HeapMap asks for Result.HeapMap.
	HeapMap bool
	// Objects, if set, gets each object's history: when it is freed, or else at the end.
	Objects func(History)
	// Finalizer, if set, hears of each finalizer as it runs: the object's number, and the event's.
	Finalizer func(object, event int64)
}

// A History is the life of one object. Event numbers are 0 for never.
type History struct {
	Object                       int64 // counts births from 1
	Class                        string
	Bytes                        object.Bytes
	Born, Died, Finalized, Freed int64
}
