package heap

import (
	"cmp"
	"slices"

	"github.com/gcsim-project/gcsim/internal/hostmem"
	"github.com/gcsim-project/gcsim/object"
)

// Verify makes the costly checks: each object is in exactly one space, no two
// overlap, and the spaces add up. It charges nothing.
func (d Driver) Verify() error {
	h := d.h
	h.listed = hostmem.Reserve(h.listed, cap(h.objects))
	listed := h.listed
	var committed, used object.Bytes
	for _, s := range h.Spaces() {
		l, first := s.Accounts(), len(listed)
		s.Each(func(r Ref) { listed = append(listed, r) })
		var cells object.Bytes
		for _, r := range listed[first:] {
			o := &h.objects[r]
			// A semispace may hold pinned objects at its other half's addresses.
			if o.Space != l.ID || !l.Reserve && (l.offset(o) < 0 || l.offset(o)+s.Cell(o) > l.Extent) {
				return Faultf("the space %q lists an object at %#x that is not in it", l.Name, o.Address)
			}
			cells += s.Cell(o)
		}
		if cells != l.Used || l.Used > l.Committed {
			return Faultf("the space %q holds %d bytes, but counts %d used of %d committed", l.Name, cells, l.Used, l.Committed)
		}
		committed, used = committed+l.Committed, used+l.Used
	}
	if committed != h.committed || used != h.used || committed > h.limit {
		return Faultf("the spaces use %d bytes and commit %d, but the heap counts %d and %d, of %d", used, committed, h.used, h.committed, h.limit)
	}
	unfreed := 0
	h.Each(func(Ref) { unfreed++ })
	if unfreed != len(listed) {
		return Faultf("%d objects are unfreed, but the spaces list %d", unfreed, len(listed))
	}
	slices.SortFunc(listed, func(a, b Ref) int { return cmp.Compare(h.objects[a].Address, h.objects[b].Address) })
	var end Address
	for _, r := range listed {
		o := &h.objects[r]
		if cell := h.spaces[o.Space].Cell(o); cell > 0 {
			if o.Address < end {
				return Faultf("two objects overlap at %#x, in the space %q", o.Address, h.spaces[o.Space].Accounts().Name)
			}
			end = o.Address + Address(cell)
		}
	}
	return nil
}

// Reachable reports, by Ref, which objects the roots and the immortals reach strongly.
// It charges nothing and changes nothing.
func (d Driver) Reachable() []bool {
	h := d.h
	seen := make([]bool, len(h.objects))
	work := slices.Clone(h.roots)
	if h.immortal != nil {
		h.immortal.space.Each(func(r Ref) { work = append(work, r) })
	}
	for len(work) > 0 {
		r := work[len(work)-1]
		work = work[:len(work)-1]
		if r != 0 && !seen[r] {
			seen[r] = true
			work = h.Weak.appendHeld(work, r, seen)
		}
	}
	return seen
}

// appendHeld appends what an object makes strongly reachable, given those seen so far: as a holder, and as a key.
func (w *WeakSlots) appendHeld(work []Ref, r Ref, seen []bool) []Ref {
	h := w.heap
	for i, target := range h.Slots(r) {
		if s := w.Describe(Slot{r, uint32(i)}); s.Strength == object.Strong || s.Strength == object.Value && seen[h.Load(Slot{r, s.Partner})] {
			work = append(work, target)
		}
	}
	for key := range w.Referrers(r) {
		if s := w.Describe(key); s.Strength == object.Key && seen[key.Holder] {
			work = append(work, h.Load(Slot{key.Holder, s.Partner}))
		}
	}
	return work
}
