package heap

// Foresee has the host fetch what loads and stores of some slots will need, all at once. It changes nothing, and any Slot will do.
func (d Driver) Foresee(slots []Slot) {
	h := d.h
	objects, sum := h.objects, uint32(0)
	for _, s := range slots {
		if int(s.Holder) < len(objects) {
			sum += uint32(objects[s.Holder].shape)
		}
	}
	for _, s := range slots {
		if int(s.Holder) < len(objects) && !objects[s.Holder].inline() {
			if at := int(objects[s.Holder].words[0]) + int(s.Index); at < len(h.slots) {
				sum += uint32(h.slots[at])
			}
		}
	}
	h.prefetched += sum
}
