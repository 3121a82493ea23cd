package sim

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gcsim-project/gcsim/heap"
)

// staleness is the oracle's check that the references to a moved object are updated. It is made only under Verify.
type staleness struct {
	// exposed lists, by address, the live stale references that had no forwarding entry at the last survey.
	exposed []exposure
	// surveyAt is the event from which a safepoint makes another.
	surveyAt int64
}

type exposure struct {
	slot  heap.Slot
	holds heap.Address
}

func (o *oracle) describeSlot(s heap.Slot) string {
	if s.Holder == 0 {
		return "a root"
	}
	return fmt.Sprintf("slot %d of %s", s.Index, o.describe(s.Holder))
}

func (o *oracle) loadedStale(s heap.Slot) {
	target := o.driver.Heap().Load(s)
	end(Failed, "the program loaded a stale reference from %s: the collector moved %s to the space %q, and neither it nor a load barrier updated that reference",
		o.describeSlot(s), o.describe(target), o.spaceName(target))
}

// survey lists the exposed references, and checks that no object lies where one points.
func (o *oracle) survey() {
	h := o.driver.Heap()
	// A survey reads the whole heap, so this gap keeps its cost in step with the trace.
	o.exposed, o.surveyAt = o.exposed[:0], o.clock.event+int64(o.driver.Refs()/4)
	o.driver.EachExposed(func(s heap.Slot, holds heap.Address) {
		if o.records[h.Load(s)].live() && (s.Holder == 0 || o.records[s.Holder].live()) {
			o.exposed = append(o.exposed, exposure{s, holds})
		}
	})
	if len(o.exposed) == 0 {
		return
	}
	slices.SortStableFunc(o.exposed, func(a, b exposure) int { return cmp.Compare(a.holds, b.holds) })
	h.Each(func(r heap.Ref) {
		if s, found := o.exposedTo(r); found {
			end(Failed, "%s has a stale reference with no forwarding entry: the collector moved %s, and has given its old memory to %s",
				o.describeSlot(s), o.describe(h.Load(s)), o.describe(r))
		}
	})
}

// exposedTo finds an exposed reference that points into an object.
func (o *oracle) exposedTo(r heap.Ref) (s heap.Slot, found bool) {
	h := o.driver.Heap()
	object := h.Object(r)
	i, _ := slices.BinarySearchFunc(o.exposed, object.Address, func(e exposure, a heap.Address) int { return cmp.Compare(e.holds, a) })
	if i == len(o.exposed) || o.exposed[i].holds >= object.Address+heap.Address(h.Footprint(object)) {
		return s, false
	}
	return o.exposed[i].slot, true
}

// checkBirth surveys again if a new object lies where an exposed reference pointed, as that may have been updated since.
func (o *oracle) checkBirth(r heap.Ref) {
	if _, found := o.exposedTo(r); found {
		o.survey()
	}
}
