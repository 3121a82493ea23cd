package heap

import "slices"

// Foresee has the host fetch what loads and stores of some slots will need, all at once. It changes nothing, and any Slot will do.
func (d Driver) Foresee(slots []Slot) {
	for part := range slices.Chunk(slots, stretch) {
		d.h.foresee(part)
	}
}

func (h *Heap) foresee(slots []Slot) {
	var holders, targets [stretch]Ref
	for i, s := range slots {
		if int(s.Holder) < len(h.objects) {
			holders[i%stretch] = s.Holder
		}
	}
	h.prefetch(holders[:len(slots)])
	for i, s := range slots {
		if all := h.Slots(holders[i%stretch]); int(s.Index) < len(all) {
			targets[i%stretch] = all[s.Index]
		}
	}
	// A barrier looks at what a store overwrites, and at what it stores, which a load has often just given.
	if h.barriers.onSlots != nil || h.barriers.heeded != Never {
		h.prefetch(targets[:len(slots)])
	}
}
