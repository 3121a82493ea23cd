package heap

import "slices"

// These help only the host. A long loop over scattered headers waits for each in
// turn, whereas a short one that merely reads them lets the host fetch many at once.

// stretch is as many objects as stay in the host's nearest cache between two passes.
const stretch = 256

// prefetch reads some headers.
func (g *graph) prefetch(refs []Ref) {
	objects, sum := g.objects, uint32(0)
	for _, r := range refs {
		sum += uint32(objects[r].shape)
	}
	g.prefetched = sum
}

// prefetchTargets is prefetch for the first and last targets of up to half a stretch of objects.
func (g *graph) prefetchTargets(holders []Ref) {
	if len(holders) < 4 { // as all along a list
		return
	}
	var targets [stretch]Ref
	n := uint(0)
	for _, r := range holders {
		if slots := g.slotsOf(&g.objects[r]); len(slots) > 0 {
			targets[n%stretch], targets[(n+1)%stretch] = slots[0], slots[len(slots)-1]
			n += 2
		}
	}
	g.prefetch(targets[:n])
}

// prefetchAhead is prefetch for a loop over a long list, that is at index i.
func (g *graph) prefetchAhead(list []Ref, i int) {
	if i%stretch == 0 {
		g.prefetch(list[i:min(i+stretch, len(list))])
	}
}

// prefetchSlots is prefetch for the holders and targets of up to a stretch of slots.
func (h *Heap) prefetchSlots(slots []Slot) {
	var targets [stretch]Ref
	for i, s := range slots {
		targets[i%stretch] = h.Load(s)
	}
	h.prefetch(targets[:len(slots)])
}

// prefetch reads the entries of a slot, and so mostly those of its neighbours.
func (p *References) prefetch(s Slot) {
	table, i := p.entry(s)
	p.heap.prefetched = uint32(table.codes.Get(i) + table.epochs.Get(i))
}

// Prefetch has the host fetch what a visit to some objects and their slots will need. It changes nothing, and charges nothing.
func (h *Heap) Prefetch(refs []Ref) {
	for part := range slices.Chunk(refs, stretch/2) {
		h.prefetch(part)
		h.prefetchTargets(part)
		if p := h.barriers.references; p != nil {
			for _, r := range part {
				p.prefetch(Slot{Holder: r})
			}
		}
	}
}
