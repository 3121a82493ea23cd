package sim

import (
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
)

// A Profile turns counted work into simulated time.
type Profile struct {
	Name string
	// Costs prices one unit of each kind of work, whichever collector does it.
	Costs [heap.NumWorks]Cost
	// Event is the program's own time per event.
	Event Cost
	// PauseThreshold is the inline work within one event beyond which it is a pause.
	PauseThreshold object.Nanos
}

// A Cost is the time that one unit of work takes, and where the figure is from.
type Cost struct {
	Time     heap.Picos
	Measured bool // or else assumed
	Source   string
}

// DefaultProfile returns the profile that runs use unless they are given another.
func DefaultProfile() *Profile {
	p := &Profile{Name: "default", Event: Cost{Time: 5000}, PauseThreshold: 10 * object.Microsecond}
	for w, t := range (heap.Prices{
		heap.BumpAllocations: 1500, heap.ListAllocations: 3000, heap.ZeroedBytes: 160,
		heap.Barriers: 500, heap.RememberedStores: 3000, heap.ScannedRoots: 2000, heap.RememberedSlots: 55000,
		heap.MarkedObjects: 5000, heap.ScannedSlots: 500, heap.VisitedTests: 1500, heap.CacheMisses: 91000,
		heap.CopiedObjects: 4000, heap.CopiedBytes: 240, heap.CompactedObjects: 17000, heap.SkippedObjects: 5900,
		heap.SweptCells: 1500, heap.FreeListSteps: 2000, heap.CountUpdates: 1500, heap.ReleasedObjects: 14000,
		heap.CycleSteps: 14000, heap.WitnessUpdates: 3000, heap.WitnessSteps: 10000, heap.Pauses: 50_000_000,
	}) {
		p.Costs[w].Time = t
	}
	return p
}
