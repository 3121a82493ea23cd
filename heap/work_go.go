package heap

import "github.com/gcsim-project/gcsim/machine"

// TypedAllocations takes the place of ListAllocations for an allocator such as Go's, which is a call and no inline sequence.
var TypedAllocations = register("typed_allocations", "allocation",
	"objects placed from a free list by a call that also records where their references are, and accounts for assists and profiling")

// SetAllocation changes the work that each birth in the space costs.
func (l *Ledger) SetAllocation(w machine.Work) { l.heap.traits[l.ID].allocation = w }
