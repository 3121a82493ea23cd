package sim

import (
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/trace"
)

// foresight speeds up the replay of a program that scatters its loads and stores. The host then
// misses its own cache at each, and waits far less if it is asked for many lines at once.
type foresight struct {
	stalled machine.Picos // when it last looked
	slots   [trace.BatchLength]heap.Slot
}

// scattered is the simulated waiting for memory, in one batch of records, from which looking ahead pays.
const scattered = 200_000

// look fetches what the next records need, if the last ones were scattered.
func (f *foresight) look(m *mutator, records []trace.Event) {
	before := f.stalled
	if f.stalled = m.clock.machine.Stalled(); f.stalled-before < scattered {
		return
	}
	var n uint
	for i := range records {
		e := &records[i]
		f.slots[n%trace.BatchLength] = heap.Slot{Holder: heap.Ref(e.Place.Holder), Index: e.Place.Slot}
		n += oneIf(e.Op <= trace.OpGet) & oneIf(e.Place.Holder != 0)
	}
	for i, s := range f.slots[:n] {
		if int(s.Holder) < len(m.byID) {
			f.slots[i].Holder = m.byID[s.Holder]
		}
	}
	m.driver.Foresee(f.slots[:n])
}

// oneIf compiles to no branch.
func oneIf(is bool) uint {
	if is {
		return 1
	}
	return 0
}
