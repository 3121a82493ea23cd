package heap

import (
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

// The kinds of work that the stock parts count. A collector adds its own with machine.Register.
var (
	BumpAllocations  = register("bump_allocations", "allocation", "objects placed by moving a pointer")
	ListAllocations  = register("list_allocations", "allocation", "objects placed from a free list")
	TypedAllocations = register("typed_allocations", "allocation", "objects placed from a free list by a call that also records their layout, and accounts for assists and profiling")
	AllocationStalls = register("allocation_stalls", "allocation", "times that an allocation asked to wait for a concurrent collector; the wait is lost time but no pause")
	ZeroedBytes      = register("zeroed_bytes", "allocation", "bytes cleared for new objects")
	Barriers         = register("barriers", "barriers", "stores that a barrier tested")
	RememberedStores = register("remembered_stores", "barriers", "stores that a barrier recorded")
	ResolvedPointers = register("resolved_pointers", "barriers", "pointers that a barrier buffered, and then looked up to find their object and test its mark")
	RegionBarriers   = register("region_barriers", "barriers", "stores tested for being null, within one region, or into a young object")
	Fences           = register("fences", "barriers", "stores that passed those tests, and so waited at a memory fence before reading their card")
	DirtiedCards     = register("dirtied_cards", "barriers", "clean cards that were dirtied and queued for refinement")
	RefinedCards     = register("refined_cards", "barriers", "queued cards that were cleaned and read while the program ran")
	RememberedCards  = register("remembered_cards", "barriers", "cards entered in a region's remembered set")
	LoadBarriers     = register("load_barriers", "barriers", "loads that a barrier tested")
	SlowLoads        = register("slow_loads", "barriers", "loads that failed that test, and called the barrier's slow path")
	ScannedRoots     = register("scanned_roots", "roots", "roots scanned")
	RememberedSlots  = register("remembered_slots", "roots", "slots scanned on dirty cards or from remembered sets")
	ScannedCards     = register("scanned_cards", "roots", "queued or remembered cards that a pause merged and read")
	CardSlots        = register("card_slots", "roots", "slots whose target's region was looked up, to scan or refine a card or to rebuild remembered sets")
	MarkedObjects    = register("marked_objects", "marking", "objects that a trace reached, whether it then copied them or not")
	StackedObjects   = register("stacked_objects", "marking", "of those, the ones that passed through a mark stack, which Cheney's scan does without")
	AtomicMarks      = register("atomic_marks", "marking", "objects marked or claimed beside another thread, which takes an atomic instruction")
	SharedObjects    = register("shared_objects", "marking", "objects that one of several threads evacuated through a work-stealing queue")
	ScannedSlots     = register("scanned_slots", "marking", "slots read in reached objects")
	VisitedTests     = register("visited_tests", "marking", "references tested for having been reached before")
	RuntimeObjects   = register("runtime_objects", "marking", "objects of the runtime's own, which no trace shows, that a concurrent phase or a full collection visited")
	CopiedObjects    = register("copied_objects", "copying", "objects evacuated to another space")
	AgedObjects      = register("aged_objects", "copying", "of those, the ones that a young collection aged or promoted, and tested for references to remember")
	CopiedBytes      = register("copied_bytes", "copying", "bytes moved, by evacuation or by compaction")
	HealedReferences = register("healed_references", "copying", "references given a new address or colour beside the program, which takes an atomic instruction")
	ForwardingProbes = register("forwarding_probes", "copying", "entries put in a forwarding table, or looked up there")
	CompactedObjects = register("compacted_objects", "compacting", "live objects given an address and adjusted by compaction")
	AddressLookups   = register("address_lookups", "compacting", "references whose new address was worked out from the mark bits of the objects before their target")
	SkippedObjects   = register("skipped_objects", "compacting", "dead objects that compaction walked past, for want of a table of mark bits")
	MarkedLines      = register("marked_lines", "sweeping", "live objects whose lines were marked in a mark-region space")
	SweptCells       = register("swept_cells", "sweeping", "cells, lines, objects or words of mark bits examined by a sweep")
	FreeListSteps    = register("free_list_steps", "sweeping", "holes visited to search or to coalesce a first-fit list")
	CountUpdates     = register("count_updates", "counting", "reference counts raised or lowered")
	ReleasedObjects  = register("released_objects", "counting", "objects freed one at a time")
	CycleSteps       = register("cycle_steps", "counting", "objects that a cycle search visited after its first pass")
	WitnessUpdates   = register("witness_updates", "timely", "references entered in, or taken from, the index of referrers")
	WitnessSteps     = register("witness_steps", "timely", "objects visited to repair a timely object's path from a root")
	HandOffs         = register("hand_offs", "fixed", "steps of a pause for which its threads were woken, and then waited for")
	Pauses           = register("pauses", "fixed", "times that the program was stopped for a collection, each at a fixed cost")
)

func register(name, phase, help string) machine.Work {
	return machine.Register(machine.Counter{Name: name, Phase: phase, Help: help})
}

// Count records n units of work. The parts count their own.
func (h *Heap) Count(w machine.Work, n int64) { h.Machine.Count(w, n) }

// Touch charges for the memory that an access to an object's header waits for. The parts do this themselves.
func (h *Heap) Touch(o *Object, how machine.Access) { h.Machine.Touch(o.Address, how) }

// bulkSize is the size from which copying an object is bound by memory, so that more threads do not speed it up.
const bulkSize = 1024

// chargeMove charges for moving an object's bytes from where it was.
func chargeMove(h *Heap, o *Object, was Address) {
	m, bytes := &h.Machine, int64(o.Size)
	if lines := m.Copy(was, o.Address, bytes); bytes < bulkSize {
		m.Count(CopiedBytes, bytes)
		m.Count(machine.StreamedLines, lines)
	} else {
		m.CountSerial(CopiedBytes, bytes)
		m.CountSerial(machine.StreamedLines, lines)
	}
}

// slotAddress lays an object's slots out from its start, 8 bytes apart if there is room and else 4.
func (o *Object) slotAddress(i uint32) Address {
	if o.Size < 8*object.Bytes(o.slots()) {
		return o.Address + min(4*Address(i), Address(o.Size))
	}
	return o.Address + 8*Address(i)
}

// A sideTable has a byte for each 2^shift bytes of the heap's addresses, at addresses of its own.
type sideTable struct {
	base  Address
	shift uint
}

func newSideTable(h *Heap, shift uint) sideTable {
	h.sideTables++
	return sideTable{-h.sideTables << 56, shift}
}

func (t sideTable) entry(a Address) Address { return t.base + a>>(t.shift&63) }

// touch charges for the memory of the entry for an address.
func (t sideTable) touch(h *Heap, a Address) { h.Machine.Touch(t.entry(a), machine.Update) }
