package heap

import "math"

// A Work is a kind of counted work. A cost profile prices each kind.
type Work uint8

// The kinds of work. Works describes each.
const (
	BumpAllocations Work = iota
	ListAllocations
	ZeroedBytes
	Barriers
	RememberedStores
	ScannedRoots
	RememberedSlots
	MarkedObjects
	AtomicMarks
	ScannedSlots
	VisitedTests
	CacheMisses
	CopiedObjects
	CopiedBytes
	CompactedObjects
	SkippedObjects
	SweptCells
	FreeListSteps
	CountUpdates
	ReleasedObjects
	CycleSteps
	WitnessUpdates
	WitnessSteps
	Pauses

	NumWorks
)

// WorkInfo describes a kind of work.
type WorkInfo struct {
	Name  string // its key in a cost profile, and in the metric work.NAME
	Phase string // the phase of collection that its time is shown under
	Help  string
}

// Works describes each kind of work.
var Works = [NumWorks]WorkInfo{
	BumpAllocations:  {"bump_allocations", "allocation", "objects placed by moving a pointer"},
	ListAllocations:  {"list_allocations", "allocation", "objects placed from a free list"},
	ZeroedBytes:      {"zeroed_bytes", "allocation", "bytes cleared for new objects"},
	Barriers:         {"barriers", "barriers", "stores that a barrier tested"},
	RememberedStores: {"remembered_stores", "barriers", "stores that a barrier recorded"},
	ScannedRoots:     {"scanned_roots", "roots", "roots scanned"},
	RememberedSlots:  {"remembered_slots", "roots", "slots scanned on dirty cards or from remembered sets"},
	MarkedObjects:    {"marked_objects", "marking", "objects that a trace reached, whether it then copied them or not"},
	AtomicMarks:      {"atomic_marks", "marking", "objects marked beside a running program, which takes an atomic instruction"},
	ScannedSlots:     {"scanned_slots", "marking", "slots read in reached objects"},
	VisitedTests:     {"visited_tests", "marking", "references tested for having been reached before"},
	CacheMisses:      {"cache_misses", "marking", "references followed to memory that the simulated cache lacked"},
	CopiedObjects:    {"copied_objects", "copying", "objects evacuated to another space"},
	CopiedBytes:      {"copied_bytes", "copying", "bytes moved, by evacuation or by compaction"},
	CompactedObjects: {"compacted_objects", "compacting", "live objects given an address and adjusted by compaction"},
	SkippedObjects:   {"skipped_objects", "compacting", "dead objects that compaction walked past, for want of a table of mark bits"},
	SweptCells:       {"swept_cells", "sweeping", "cells, lines, objects or words of mark bits examined by a sweep"},
	FreeListSteps:    {"free_list_steps", "sweeping", "holes visited to search or to coalesce a first-fit list"},
	CountUpdates:     {"count_updates", "counting", "reference counts raised or lowered"},
	ReleasedObjects:  {"released_objects", "counting", "objects freed one at a time"},
	CycleSteps:       {"cycle_steps", "counting", "objects that a cycle search visited after its first pass"},
	WitnessUpdates:   {"witness_updates", "timely", "references entered in, or taken from, the index of referrers"},
	WitnessSteps:     {"witness_steps", "timely", "objects visited to mend a timely object's path from a root"},
	Pauses:           {"pauses", "fixed", "times that the program was stopped for a collection, each at a fixed cost"},
}

// Counts holds an amount of each kind of work.
type Counts [NumWorks]int64

// Picos is simulated time in picoseconds, fine enough to price one byte.
type Picos int64

// Forever is longer than any run.
const Forever Picos = math.MaxInt64

// Prices holds the time that one unit of each kind of work takes.
type Prices [NumWorks]Picos
