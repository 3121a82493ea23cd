package sim

import (
	"cmp"

	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

// A Profile turns counted work into simulated time.
type Profile struct {
	Name string
	// Costs prices one unit of each kind of work, whichever collector does it.
	Costs [machine.MaxWorks]Cost
	// Event is the program's own time per event.
	Event Cost
	// PauseThreshold is the inline work within one event beyond which it is a pause.
	PauseThreshold object.Nanos
}

// A Cost is the time that one unit of work takes, and where the figure is from.
type Cost struct {
	Time     machine.Picos
	Measured bool // or else assumed
	Source   string
}

// DefaultProfile returns the profile that runs use unless they are given another.
// Its HotSpot costs are what gcsim calibrate makes of calibrate/testdata/hotspot.yaml.
func DefaultProfile() *Profile {
	const (
		hotSpot = "fitted to HotSpot Serial (OpenJDK 17, 2.8 GHz Ice Lake Xeon)"
		cPython = "CPython 3.11 on the same Xeon: "
	)
	measured := func(t machine.Picos, source string) Cost { return Cost{t, true, source} }
	assumed := func(t machine.Picos, reason string) Cost { return Cost{t, false, reason} }
	p := &Profile{
		Name: "default", PauseThreshold: 10 * object.Microsecond,
		Event: assumed(5000, "a dozen or so instructions of the program's own"),
	}
	stock := map[machine.Work]Cost{
		heap.Pauses:           measured(82_100_000, hotSpot),
		heap.MarkedObjects:    measured(6780, hotSpot),
		heap.CacheMisses:      measured(72_600, hotSpot),
		heap.CopiedBytes:      measured(252, hotSpot),
		heap.CompactedObjects: measured(13_200, hotSpot),
		heap.SkippedObjects:   measured(9680, hotSpot),

		heap.ZeroedBytes:     measured(160, "Whippet's semispace collector on the same Xeon"),
		heap.ReleasedObjects: measured(14_500, cPython+"17 ns to free a tree's node in cache, less its count and slots"),
		heap.CycleSteps:      measured(22_200, cPython+"36 ns to search a live object in cache, less its mark, slots and counts"),

		heap.BumpAllocations:  assumed(1500, "add, compare, and write a header"),
		heap.ListAllocations:  assumed(4000, "find the size class, and pop its list"),
		heap.Barriers:         assumed(1000, "a compare and a branch"),
		heap.RememberedStores: assumed(3000, "mark a card, or append to a buffer"),
		heap.ScannedRoots:     assumed(2000, "a load, through a frame's map"),
		heap.RememberedSlots:  assumed(8000, "find the slot's object, test it, and remember it again"),
		heap.ScannedSlots:     assumed(500, "a load and a test for null"),
		heap.VisitedTests:     assumed(1000, "test a bit of a header in cache"),
		heap.AtomicMarks:      assumed(7000, "an uncontended locked instruction, about 20 cycles"),
		heap.CopiedObjects:    assumed(2000, "allocate, and leave a forwarding address"),
		heap.SweptCells:       assumed(2000, "test a mark, and link the cell"),
		heap.FreeListSteps:    assumed(2000, "follow a link, and compare sizes"),
		heap.CountUpdates:     assumed(1500, "add to a header in cache, without a lock"),
		heap.WitnessUpdates:   assumed(3000, "link or unlink a list entry"),
		heap.WitnessSteps:     assumed(10_000, "about as much as marking an object"),
	}
	for w, c := range machine.Counters() {
		p.Costs[w] = cmp.Or(stock[machine.Work(w)], assumed(c.Price, "declared with the counter"))
	}
	return p
}

// MaxCost returns the most that a profile may ask for one unit of work.
func MaxCost(w machine.Work) object.Nanos {
	if w == heap.Pauses {
		return maxPauseCost
	}
	return maxUnitCost
}
