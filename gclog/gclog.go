// Package gclog reads the logs that real collectors write: HotSpot's unified logging, and Go's gctrace.
//
// Reading has three steps. Each line that says something of the heap becomes an entry, and all others
// are skipped, so a log may be mixed with the program's output. Stretches of entries that continue
// one another, as rotated files do, are joined into runs. Each run's entries then become a Log.
package gclog

import (
	"slices"
	"strings"

	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/object"
)

// A Log is what a collector logged of one run of a program.
type Log struct {
	// Files are those that the run was read from, in its order.
	Files []string
	// Collector is gcsim's name for it: serial, parallel, g1, shenandoah, zgc or go. It is
	// empty if the log lacks its start, and its lines could be Serial's or Parallel's.
	Collector string
	// Generational marks the generational mode of Shenandoah or ZGC.
	Generational bool
	// These are 0 where the log does not give them.
	Cores                        int
	InitialHeap, MaxHeap, Region object.Bytes

	// Whole says that the log starts with the program, and Timed that its lines have times.
	Whole, Timed bool
	// Ended says that the log gives the heap at the program's exit. Otherwise the totals end with the last collection.
	Ended bool
	// Missing counts the collections that have no whole line, as when the program wrote into the middle of one, or lines were dropped.
	Missing int64
	// Allocated and Elapsed are the totals. If the log is not Whole, they count from its first collection.
	Allocated object.Bytes
	Elapsed   object.Nanos

	Collections []Collection
	Pauses      []Pause

	start input.Position
}

// A Kind is a kind of collection or of pause. The words are those of gcsim's own pauses.
type Kind string

// The kinds of collection. All but Concurrent are kinds of pause too.
const (
	Young       Kind = "young"
	Mixed       Kind = "mixed"
	Full        Kind = "full"
	Degenerated Kind = "degenerated"
	Concurrent  Kind = "concurrent"
)

// The other kinds of pause.
const (
	Roots       Kind = "roots"
	Remark      Kind = "remark"
	Cleanup     Kind = "cleanup"
	Relocate    Kind = "relocate"
	InitUpdate  Kind = "init-update"
	FinalUpdate Kind = "final-update"
	// Skipped is a young collection that Serial logs, but gives up at once for a full one.
	Skipped Kind = "skipped"
)

// A Pause is a line that ends a stop of the program. Go logs two in a line.
type Pause struct {
	Kind            Kind
	Start, Duration object.Nanos
	// Allocated is what the program had allocated by then.
	Allocated object.Bytes
	// Joined says that the program did not run between this pause and the next.
	Joined bool
}

// A Collection is a pause that collects, or a concurrent cycle.
type Collection struct {
	Kind  Kind
	Cause string
	// Time is when it ended, and Allocated what the program had allocated by then.
	Time      object.Nanos
	Allocated object.Bytes
	// Before and After are the bytes in use. Capacity is what was committed, or 0.
	Before, After, Capacity object.Bytes
	// Marks says that G1 started a cycle in this young collection.
	Marks bool
	// Born is what the program allocated during a concurrent cycle. After includes it.
	Born object.Bytes
	// Goal is the size at which Go meant the cycle to end, and Roots is its stacks and globals.
	Goal, Roots object.Bytes
	// Generations is nil unless the log has the details of -Xlog:gc*.
	Generations *Generations
}

// Generations gives the young and the old generation's parts in a collection. G1's are whole regions.
type Generations struct {
	Survivors, OldBefore, OldAfter object.Bytes
	// These capacities are 0 where the log does not give them.
	Eden, Survivor object.Bytes
}

// Requested reports that the program or a tool asked for the collection.
func (c Collection) Requested() bool {
	return slices.Contains([]string{"System.gc()", "Diagnostic Command", "Heap Inspection Initiated GC", "Heap Dump Initiated GC", "JvmtiEnv ForceGarbageCollection", forced}, c.Cause)
}

// Name names the log by its files.
func (l *Log) Name() string { return strings.Join(l.Files, ", ") }

// Count returns how many collections are of these kinds.
func (l *Log) Count(kinds ...Kind) (n int) {
	for _, c := range l.Collections {
		if slices.Contains(kinds, c.Kind) {
			n++
		}
	}
	return n
}

// PauseTotal returns the sum of the pauses, and the longest.
func (l *Log) PauseTotal() (total, longest object.Nanos) {
	for _, p := range l.Pauses {
		total, longest = total+p.Duration, max(longest, p.Duration)
	}
	return total, longest
}

// Stops returns the pauses as the program felt them, and as gcsim counts them: those with
// nothing between them are one, of the last one's kind.
func (l *Log) Stops() []Pause {
	var stops []Pause
	for _, p := range l.Pauses {
		if last := len(stops) - 1; last >= 0 && stops[last].Joined {
			p.Start, p.Duration = stops[last].Start, stops[last].Duration+p.Duration
			stops = stops[:last]
		}
		stops = append(stops, p)
	}
	return stops
}

// Promoted returns the bytes that young collections moved to the old generation, if the log has
// the details. A mixed collection hides its own, and is taken to promote as the others do.
func (l *Log) Promoted() (total object.Bytes, known bool) {
	seen := 0
	for _, c := range l.Collections {
		if g := c.Generations; c.Kind == Young && g != nil {
			total, seen = total+max(g.OldAfter-g.OldBefore, 0), seen+1
		}
	}
	if seen == 0 {
		return 0, false
	}
	return object.Bytes(float64(total) * float64(l.Count(Young, Mixed)) / float64(seen)), true
}
