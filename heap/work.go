package heap

import "github.com/gcsim-project/gcsim/machine"

// The kinds of work that the stock parts count. A collector adds its own with machine.Register.
var (
	BumpAllocations  = register("bump_allocations", "allocation", "objects placed by moving a pointer")
	ListAllocations  = register("list_allocations", "allocation", "objects placed from a free list")
	ZeroedBytes      = register("zeroed_bytes", "allocation", "bytes cleared for new objects")
	Barriers         = register("barriers", "barriers", "stores that a barrier tested")
	RememberedStores = register("remembered_stores", "barriers", "stores that a barrier recorded")
	ScannedRoots     = register("scanned_roots", "roots", "roots scanned")
	RememberedSlots  = register("remembered_slots", "roots", "slots scanned on dirty cards or from remembered sets")
	MarkedObjects    = register("marked_objects", "marking", "objects that a trace reached, whether it then copied them or not")
	AtomicMarks      = register("atomic_marks", "marking", "objects marked beside a running program, which takes an atomic instruction")
	ScannedSlots     = register("scanned_slots", "marking", "slots read in reached objects")
	VisitedTests     = register("visited_tests", "marking", "references tested for having been reached before")
	CacheMisses      = register("cache_misses", "marking", "references followed to memory that the simulated cache lacked")
	CopiedObjects    = register("copied_objects", "copying", "objects evacuated to another space")
	CopiedBytes      = register("copied_bytes", "copying", "bytes moved, by evacuation or by compaction")
	CompactedObjects = register("compacted_objects", "compacting", "live objects given an address and adjusted by compaction")
	SkippedObjects   = register("skipped_objects", "compacting", "dead objects that compaction walked past, for want of a table of mark bits")
	SweptCells       = register("swept_cells", "sweeping", "cells, lines, objects or words of mark bits examined by a sweep")
	FreeListSteps    = register("free_list_steps", "sweeping", "holes visited to search or to coalesce a first-fit list")
	CountUpdates     = register("count_updates", "counting", "reference counts raised or lowered")
	ReleasedObjects  = register("released_objects", "counting", "objects freed one at a time")
	CycleSteps       = register("cycle_steps", "counting", "objects that a cycle search visited after its first pass")
	WitnessUpdates   = register("witness_updates", "timely", "references entered in, or taken from, the index of referrers")
	WitnessSteps     = register("witness_steps", "timely", "objects visited to repair a timely object's path from a root")
	Pauses           = register("pauses", "fixed", "times that the program was stopped for a collection, each at a fixed cost")
)

func register(name, phase, help string) machine.Work {
	return machine.Register(machine.Counter{Name: name, Phase: phase, Help: help})
}

// Count records n units of work. The parts count their own.
func (h *Heap) Count(w machine.Work, n int64) { h.Machine.Count(w, n) }

// Touch charges for reading an object's header, if that misses the cache. The Tracer does this itself.
func (h *Heap) Touch(o *Object) {
	if h.Machine.Misses(o.Address) {
		h.Count(CacheMisses, 1)
	}
}
