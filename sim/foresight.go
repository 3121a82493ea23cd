package sim

import (
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/trace"
)

// foresight speeds up the replay of a program that scatters its loads and stores. The host then
// misses its own cache at each, and waits far less if it is asked for many lines at once.
type foresight struct {
	slots [trace.BatchLength]heap.Slot
	dead  [trace.BatchLength]heap.Ref
	sum   int64 // keeps the compiler from dropping the reads
}

// accesses is 1 for a load from an object or a store into one, and else 0.
func accesses(e *trace.Event) uint { return oneIf(e.Op <= trace.OpGet) & oneIf(e.Place.Holder != 0) }

// scattered reports whether a sample of some records accesses objects whose IDs lie far apart.
func scattered(records []trace.Event) bool {
	const stride, far, enough = 13, 1 << 10, 8
	var last trace.ID
	var leaps uint
	for i := 0; i < len(records); i += stride {
		if e := &records[i]; accesses(e) == 1 {
			leaps, last = leaps+oneIf(e.Place.Holder-last+far > 2*far), e.Place.Holder
		}
	}
	return leaps >= enough
}

// look fetches what some records need, if they are scattered. Each loop is short, so that many of its reads are under way at once.
func (f *foresight) look(m *mutator, records []trace.Event) {
	if !scattered(records) {
		return
	}
	var slots, dead uint
	for i := range records {
		e := &records[i]
		f.slots[slots%trace.BatchLength] = heap.Slot{Holder: heap.Ref(e.Place.Holder), Index: e.Place.Slot}
		f.dead[dead%trace.BatchLength] = heap.Ref(e.Object)
		slots, dead = slots+accesses(e), dead+oneIf(e.Op == trace.OpDeath)
	}
	// So far they hold IDs.
	byID, oracle := m.byID, m.oracle.records
	for i, s := range f.slots[:slots] {
		if int(s.Holder) < len(byID) {
			f.slots[i].Holder = byID[s.Holder]
		}
	}
	for i, id := range f.dead[:dead] {
		if int(id) < len(byID) {
			f.dead[i] = byID[id]
		}
	}
	m.driver.Foresee(f.slots[:slots])
	var sum int64
	for _, r := range f.dead[:dead] {
		if int(r) < len(oracle) {
			sum += int64(oracle[r])
		}
	}
	f.sum = sum
}

// oneIf compiles to no branch.
func oneIf(is bool) uint {
	if is {
		return 1
	}
	return 0
}
