package sim

import (
	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

// A Status says how a run ended.
type Status string

// Every status but Failed is a result, not an error.
const (
	OK          Status = "ok"
	OutOfMemory Status = "out-of-memory"
	Thrashing   Status = "thrashing"
	Deadlock    Status = "deadlock"
	Failed      Status = "failed" // the collector broke the rules, or panicked
)

// A Result is all that one run measured. For a run that is not OK, it covers
// the events up to where it stopped.
type Result struct {
	Status Status
	Detail string // why it is not OK, naming the event
	// From is the label from which times, pauses and latencies were measured, or empty for the start.
	From string
	// Cores is how many the run had.
	Cores int
	// Notes name what was asked of the collector and could not apply.
	Notes   []string
	Metrics Metrics
	Pauses  []Pause  // all of them, in order
	Samples []Sample // in order; at most about a thousand, however long the run
	// Scopes holds the latency of every finished visit to each named scope, ascending. It has at most MaxScopes.
	Scopes   map[string][]object.Nanos
	Work     Work
	Timeline *Timeline
	HeapMap  *HeapMap // if Config.HeapMap asked for it
}

// Work says what a run's times are made of, so that they can be priced again.
type Work struct {
	Events, Accesses int64
	// Elapsed is what the program's core did, for the program too, or waited for, and Paused the part of that in collections' pauses.
	Elapsed, Paused machine.Counts
}

// A Pause is one stop of the program.
type Pause struct {
	Event    int64            `json:"event"`
	Start    object.Nanos     `json:"start_ns"`
	Duration object.Nanos     `json:"duration_ns"`
	Kind     heap.Kind        `json:"kind"`
	Cause    collectors.Cause `json:"cause"`
	// Phases splits Duration, by the phases of the metrics and "safepoint". An inline pause has none.
	Phases map[string]object.Nanos `json:"phases_ns,omitempty"`
	// Freed includes what a lazy or concurrent sweep frees before the next pause.
	Freed    object.Bytes `json:"freed_bytes"`
	Copied   object.Bytes `json:"copied_bytes"`
	Promoted object.Bytes `json:"promoted_bytes"`
	// Inline is the GC time spent outside pauses since the pause before.
	Inline object.Nanos `json:"inline_ns"`
}

// A Sample is the state of the heap at one time.
type Sample struct {
	Time  object.Nanos `json:"time_ns"`
	Used  object.Bytes `json:"used_bytes"`
	Live  object.Bytes `json:"live_bytes"`
	Freed object.Bytes `json:"freed_bytes"` // since the start
}

// A HeapMap shows what each stretch of addresses held, over time. In a heap of
// more than some thousands of objects, the small ones are a sample.
type HeapMap struct {
	// Bands are the spaces, lowest first. Their bins, one after another, make a frame.
	Bands  []Band  `json:"bands"`
	Frames []Frame `json:"frames"`
}

// A Band is the addresses that the spaces of one name ever used.
type Band struct {
	Space string       `json:"space"`
	Bytes object.Bytes `json:"bytes"`
	Bins  int          `json:"bins"`
}

// A Frame gives, for each bin, the shares of its bytes (0 to 255) that live
// objects and floating garbage hold, on average until the next. The rest is free.
type Frame struct {
	Time     object.Nanos `json:"time_ns"`
	Live     []uint8      `json:"live"`
	Floating []uint8      `json:"floating"`
}

// MaxScopes is the most named scopes that a run reports on: those with the most visits.
const MaxScopes = 100
