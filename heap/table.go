package heap

import "github.com/gcsim-project/gcsim/internal/hostmem"

// A Table is a side table, mostly with an entry per Ref. It grows on demand.
type Table[T any] struct{ entries []T }

// PerObject makes a table that will have an entry for every Ref, and so need not be copied as it grows.
func PerObject[T any](h *Heap) Table[T] {
	return Table[T]{hostmem.Make[T](0, cap(h.objects)+tableStep)}
}

// A SlotTable is a side table with an entry per slot. It grows on demand.
type SlotTable[T any] struct{ parts [2]Table[T] }

// PerSlot is PerObject for a table that will have an entry for every slot.
func PerSlot[T any](h *Heap) SlotTable[T] {
	inline, others := h.expectedSlots()
	return SlotTable[T]{[2]Table[T]{{hostmem.Make[T](0, inline+tableStep)}, {hostmem.Make[T](0, others+tableStep)}}}
}

// At returns an entry. The pointer is good until the table next grows.
func (t *SlotTable[T]) At(n SlotNumber) *T {
	part, i := n.split()
	return t.parts[part].At(i)
}

// ExpectedRefs returns how many Refs the heap has made room for.
func (d Driver) ExpectedRefs() int { return cap(d.h.objects) }

const tableStep = 64

// At returns an entry. The pointer is good until the table next grows.
func (t *Table[T]) At(i uint32) *T {
	if int(i) >= len(t.entries) {
		t.grow(i)
	}
	return &t.entries[i]
}

// Known is At for an entry that At has reached before, and quicker.
func (t *Table[T]) Known(i uint32) *T { return &t.entries[i] }

func (t *Table[T]) grow(i uint32) {
	t.entries = hostmem.Reserve(t.entries, int(i)+tableStep)[:int(i)+tableStep]
}

// Push is append for a list that may come to hold every object. It spares the host from copying the list as it grows.
func Push(h *Heap, list []Ref, r Ref) []Ref {
	if len(list) == cap(list) {
		list = growList(list, 1, cap(h.objects))
	}
	return append(list, r)
}

// growList makes room for more entries. A long list gets room for the most that it is
// likely to hold, as pages that are never written cost nothing, and each copy would.
func growList[T Ref | Slot](list []T, more, most int) []T {
	const long = 1 << 16
	n := len(list) + more
	if n > long {
		n = max(n, most)
	}
	if n <= cap(list) {
		return list
	}
	// Huge pages would round each list up, and gain little for one that is read in order.
	return append(make([]T, 0, max(n, 2*cap(list))), list...)
}

// Len returns the number of entries so far.
func (t *Table[T]) Len() int { return len(t.entries) }
