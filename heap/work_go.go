package heap

import "github.com/gcsim-project/gcsim/machine"

// The kinds of work that Go's runtime does, and the other collectors do not.
var (
	// TypedAllocations takes the place of ListAllocations.
	TypedAllocations = register("typed_allocations", "allocation",
		"objects placed from a free list by a call that also records where their references are, and accounts for assists and profiling")
	ResolvedPointers = register("resolved_pointers", "barriers",
		"pointers that a barrier buffered, and then looked up to find their object and test its mark")
)

// SetAllocation changes the work that each birth in the space costs.
func (l *Ledger) SetAllocation(w machine.Work) { l.heap.traits[l.ID].allocation = w }
