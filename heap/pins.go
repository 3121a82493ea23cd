package heap

import (
	"maps"
	"slices"
)

// A pin keeps an object from moving. The parts see to that: a Tracer does not offer it to Move,
// Relocate refuses it, and Compact and Tidy leave it where it is.
type pin struct {
	count   int64
	address Address
}

// Pinned reports whether an object must not move.
func (o *Object) Pinned() bool { return o.rare&pinned != 0 }

// Pin pins an object once more.
func (d Driver) Pin(r Ref) {
	h, o := d.h, &d.h.objects[r]
	h.Count(PinUpdates, 1)
	if !o.Pinned() {
		o.rare, h.pins[r] = o.rare|pinned, &pin{address: o.Address}
	}
	h.pins[r].count++
}

// Unpin undoes one Pin.
func (d Driver) Unpin(r Ref) {
	h := d.h
	h.Count(PinUpdates, 1)
	if h.pins[r].count--; h.pins[r].count == 0 {
		h.dropPin(r)
	}
}

// Pins returns how often an object is pinned.
func (d Driver) Pins(r Ref) int64 {
	if p := d.h.pins[r]; p != nil {
		return p.count
	}
	return 0
}

// CheckPins tells the Auditor of each pinned object that has moved. One is also checked when it is unpinned or freed.
func (d Driver) CheckPins() {
	for _, r := range slices.Sorted(maps.Keys(d.h.pins)) {
		d.h.checkPin(r)
	}
}

func (h *Heap) checkPin(r Ref) {
	if was := h.pins[r].address; h.objects[r].Address != was {
		h.auditor.Moved(r, was)
	}
}

func (h *Heap) dropPin(r Ref) {
	h.checkPin(r)
	h.objects[r].rare &^= pinned
	delete(h.pins, r)
}
