package heap

import "github.com/gcsim-project/gcsim/machine"

// A finalizerQueue lists the objects that must survive the trace that finds them dead, for their finalizer's sake.
type finalizerQueue struct {
	// The first of refs, up to old, are those that a young collection spares.
	refs     []Ref
	old      int
	position Table[uint32]
	finalize func(Ref)
	// revived counts the objects that have so survived.
	revived int64
}

// Queue says that a new object's finalizer is of the queued kind.
func (d Driver) Queue(r Ref) {
	q := &d.h.queue
	d.h.objects[r].rare |= queued
	*q.position.At(uint32(r)), q.refs = uint32(len(q.refs)), append(q.refs, r)
}

// Revived returns how many dead objects traces have kept for their finalizers.
func (d Driver) Revived() int64 { return d.h.queue.revived }

func (q *finalizerQueue) swap(i, j int) {
	q.refs[i], q.refs[j] = q.refs[j], q.refs[i]
	*q.position.Known(uint32(q.refs[i])), *q.position.Known(uint32(q.refs[j])) = uint32(i), uint32(j)
}

func (q *finalizerQueue) remove(r Ref) {
	i, last := int(*q.position.Known(uint32(r))), len(q.refs)-1
	if i < q.old {
		q.old--
		q.swap(i, q.old)
		i = q.old
	}
	q.swap(i, last)
	q.refs = q.refs[:last]
}

// reviveQueued revives the listed objects that the trace has not reached, and reports whether there were any.
func (t *Tracer) reviveQueued() bool {
	h, q := t.heap, &t.heap.queue
	if len(q.refs) == 0 {
		return false
	}
	start, from := h.Machine.Spent(), 0
	if h.Log.promoting && !t.postpones && !t.entersOld() {
		from = q.old
	}
	var dead []Ref
	for i := from; i < len(q.refs); i++ {
		r := q.refs[i]
		o := &h.objects[r]
		if i >= q.old || t.Condemned(r) {
			h.Count(FinalizerTests, 1)
			h.Touch(o, machine.Independent)
		}
		if traits := &h.traits[o.Space]; !t.reached(r) {
			dead = append(dead, r)
		} else if i >= q.old && (traits.generation > 0 || traits.sticky || t.unseen != 0) {
			q.swap(i, q.old)
			q.old++
		}
	}
	h.Machine.Divide(start, len(q.refs)-from)
	return t.Revive(dead)
}

func (t *Tracer) entersOld() bool {
	for _, id := range t.condemned {
		if t.fates[id] != Spare && t.heap.traits[id].generation > 0 {
			return true
		}
	}
	return false
}

// Revive finalizes those of some dead objects that have a queued finalizer, shades them, and reports whether
// there were any. Drain does this itself, for all that a collector's trace has not reached.
func (t *Tracer) Revive(dead []Ref) bool {
	h, q, before := t.heap, &t.heap.queue, t.heap.queue.revived
	for _, r := range dead {
		o := &h.objects[r]
		if o.rare&queued == 0 || o.Flags&(Due|Finalized) != 0 {
			continue
		}
		q.remove(r)
		q.revived++
		q.finalize(r)
		o.rare, o.Flags = o.rare&^queued, o.Flags|Finalized
		if t.Shade(r); t.Revived != nil {
			t.Revived(r)
		}
	}
	return q.revived > before
}
