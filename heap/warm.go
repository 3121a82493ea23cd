package heap

// These help only the host. A long loop over scattered headers waits for each in
// turn, whereas a short one that merely reads them lets the host fetch many at once.

// stretch is as many objects as stay in the host's nearest cache between two passes.
const stretch = 256

// warm reads some headers.
func (h *Heap) warm(refs []Ref) {
	objects, sum := h.objects, uint32(0)
	for _, r := range refs {
		sum += objects[r].first
	}
	h.warmed = sum
}

// warmTargets is warm for the first and last targets of up to half a stretch of objects.
func (h *Heap) warmTargets(holders []Ref) {
	var targets [stretch]Ref
	n := uint(0)
	for _, r := range holders {
		if o := &h.objects[r]; o.slots > 0 {
			targets[n%stretch], targets[(n+1)%stretch] = h.slots[o.first], h.slots[o.first+o.slots-1]
			n += 2
		}
	}
	h.warm(targets[:n])
}

// warmAhead is warm for a loop over a long list, that is at index i.
func (h *Heap) warmAhead(list []Ref, i int) {
	if i%stretch == 0 {
		h.warm(list[i:min(i+stretch, len(list))])
	}
}
