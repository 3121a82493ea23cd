package trace

import "github.com/gcsim-project/gcsim/object"

// output takes the exact stream of events and records, in order. For the ledger, an OpDeath or
// OpHint brings the object's size in Amount; the first has its hints too, and the second its site in Index.
type output struct {
	keystones *keystones // nil until there is one
	ledger    ledger
	written   int64 // the events before the window's records that are yet to go out
	encoder   encoder
}

// emit adds a record, which goes out at once unless the window holds it back. The most common ones have shorter ways.
func (b *Builder) emit(e Event) {
	if e.Op.IsEvent() {
		b.room--
	}
	switch b.ledger.Extended = b.ledger.Extended || e.Op >= OpArrive; {
	case !b.holding:
		b.writeRecord(&e, b.Events())
	case e.Op.IsEvent():
		*b.holdEvent(e.Op) = e
	default:
		*b.holdRecord(e.Op) = e
	}
}

// write takes whole events from the window, each with all of its records.
func (b *Builder) write(records []Event) {
	if b.keystones != nil {
		records = b.keystones.judge(records, len(b.nodes), b.written)
	}
	for i := range records {
		e := &records[i]
		switch {
		case e.Op == OpSet:
			b.written++
			b.encoder.access(OpSet, e.Place, e.Object)
		case e.Op == OpDeath && e.Hints == 0:
			b.ledger.death(object.Bytes(e.Amount))
			b.encoder.death(e.Object)
		case e.Op == OpNew && e.Hints == 0:
			b.written++
			b.ledger.birth(object.Bytes(e.Amount), e.Slots)
			b.encoder.birth(e.Object, e.Place, e.Index, e.Slots, e.Amount, 0)
			b.encoder.flushIfFull()
		case e.Op != opWritten:
			if e.Op.IsEvent() {
				b.written++
			}
			b.writeRecord(e, b.written)
		}
		for range e.idle {
			b.written++
			b.encoder.number(OpWork, 0)
		}
	}
}

// writeRecord takes any record, with the number of events up to and including it.
func (o *output) writeRecord(e *Event, event int64) {
	switch size := object.Bytes(e.Amount); e.Op {
	case OpNew:
		o.ledger.birth(size, e.Slots)
		fallthrough
	case OpHint:
		if e.Hints != 0 {
			o.ledger.hint(e.Object, e.Hints, e.Index, size, event)
		}
	case OpDeath:
		o.ledger.death(size)
		o.ledger.auditDeath(e.Object, size, event)
	}
	o.encoder.record(e)
}
