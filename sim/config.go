// Package sim is one run: it replays a trace against a collector, keeps the
// clock, checks every free against the trace's death records, and measures.
package sim

import (
	"cmp"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

// DefaultThrashing is the default of Config.Thrashing. It is 98% of the time, as in HotSpot's overhead limit.
const DefaultThrashing = 50

// DefaultCores is the default of Config.Cores, for a program of no more threads than that.
const DefaultCores = 2

// CoresFor returns the cores that a run of a trace has, if so many were asked for.
func CoresFor(t *trace.Tables, asked int) int {
	return cmp.Or(asked, max(len(t.Threads), DefaultCores))
}

// FromStart is the Config.From that measures the whole run.
const FromStart = "start"

// A Config is all that determines a run, apart from its trace.
type Config struct {
	Collector collectors.Spec
	Heap      object.Bytes
	// Ignore lists the adjectives that the collector is not told of.
	Ignore object.Hints
	// Costs prices the work. Nil is the default profile.
	Costs *Profile
	// Thrashing stops a run once, over a stretch, the collector has taken this
	// many times the program's own time. 0 is DefaultThrashing.
	Thrashing int64
	// From names the label after which times, pauses and latencies are measured.
	// Empty is the trace's own default, and FromStart is the whole run.
	From string
	// Cores is how many the program and the collector share. 0 is the default: see CoresFor.
	Cores int
	// Progress, if set, hears now and then how many events have been replayed.
	Progress func(events int64)
	// Verify adds the costly checks after each collection.
	Verify bool
	// Stress collects at every allocation that allows it.
	Stress bool
	// Unbatched turns the fast path off, which changes no result.
	Unbatched bool
	// HeapMap asks for Result.HeapMap.
	HeapMap bool
	// Objects, if set, gets each object's history: when it is freed, or else at the end.
	Objects func(History)
	// Finalizer, if set, hears of each finalizer as it runs: the object's number, and the event's.
	Finalizer func(object, event int64)

	// named keeps each object's origin, whether or not the run needs it.
	named bool
}

// A History is the life of one object. Event numbers are 0 for never.
type History struct {
	Object                       int64 // counts births from 1
	Class                        string
	Bytes                        object.Bytes
	Born, Died, Finalized, Freed int64
}
