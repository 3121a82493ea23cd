package heap

// Foresee has the host fetch what loads and stores of some slots will need, all at once. It changes nothing, and any Slot will do.
func (d Driver) Foresee(slots []Slot) {
	h := d.h
	objects, sum := h.objects, uint32(0)
	for _, s := range slots {
		if int(s.Holder) < len(objects) {
			sum += objects[s.Holder].first
		}
	}
	for _, s := range slots {
		if int(s.Holder) < len(objects) {
			if o := &objects[s.Holder]; s.Index < o.slots {
				sum += uint32(h.slots[o.first+s.Index]) + h.Machine.Foresee(o.slotAddress(s.Index))
			}
		}
	}
	h.prefetched += sum
}
