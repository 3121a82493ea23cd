package heap

// DeleteSnapshotBarrier makes a new collector's SATB barrier do nothing. It is the one filter that is shut before marking.
func DeleteSnapshotBarrier(h *Heap) {
	for _, f := range h.barriers.filters {
		if f.from == Never {
			f.barrier = BarrierFunc(func(Slot, Ref, Ref) {})
		}
	}
}
