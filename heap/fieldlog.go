package heap

import (
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

// A FieldLog is the buffer of coalescing reference counting (Levanoni and Petrank, 2001). It
// holds each slot that was written since the counts were last right, once, with what it held then.
//
// Young objects have a header bit, which the collector sets at birth and clears when it first counts their
// slots. Until then they need no log. The bit also shows that the runtime has freed a logged object and reused its Ref.
type FieldLog struct {
	heap  *Heap
	young Flags
	slots *SlotSet
	olds  []Ref
}

// NewFieldLog makes an empty log, for a collector whose young objects have this bit.
func NewFieldLog(h *Heap, young Flags) *FieldLog {
	l := &FieldLog{heap: h, young: young, slots: NewSlotSet(h)}
	h.AddTable(func() object.Bytes { return entryBytes * object.Bytes(len(l.olds)) })
	return l
}

// Record logs a store into an object that is not young, if it is the first to its slot.
func (l *FieldLog) Record(s Slot, old Ref) {
	if l.heap.objects[s.Holder].Flags&l.young != 0 || !l.slots.Add(s) {
		return
	}
	l.heap.Count(RememberedStores, 1)
	l.olds = append(l.olds, old)
}

// Mature ends an object's youth outside a collection. Its references, which no count includes yet, are logged as new.
func (l *FieldLog) Mature(r Ref) {
	o := &l.heap.objects[r]
	if o.Flags&l.young == 0 {
		return
	}
	o.Flags &^= l.young
	for i, target := range l.heap.Slots(r) {
		if target != 0 {
			l.Record(Slot{r, uint32(i)}, 0)
		}
	}
}

// Len returns the number of slots in the log.
func (l *FieldLog) Len() int { return l.slots.Len() }

// Take empties the log. It tells overwritten of each reference that a slot has lost, and
// returns the slots, whose present targets have gained one. They are good until the next Take.
func (l *FieldLog) Take(overwritten func(old, holder Ref)) []Slot {
	slots := l.slots.Take()
	kept := slots[:0]
	for i, s := range slots {
		if l.IsMature(l.olds[i]) {
			overwritten(l.olds[i], s.Holder)
		}
		if l.IsMature(s.Holder) {
			kept = append(kept, s)
		}
	}
	l.olds = l.olds[:0]
	return kept
}

// IsMature reports whether a Ref names an unfreed object that is not young.
func (l *FieldLog) IsMature(r Ref) bool {
	o := &l.heap.objects[r]
	return o.Space != 0 && o.Flags&l.young == 0
}

// Read returns what a logged slot holds now, and charges for reading it.
func (l *FieldLog) Read(s Slot) Ref {
	h := l.heap
	h.Count(ScannedSlots, 1)
	h.Machine.Touch(h.objects[s.Holder].slotAddress(s.Index), machine.Independent)
	return h.Load(s)
}
