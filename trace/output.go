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
	for len(records) > 0 {
		records = records[b.writeCommon(records):]
		if b.encoder.flushIfFull(); len(records) == 0 {
			return
		}
		e := &records[0]
		if e.Op.IsEvent() {
			b.written++
		}
		if e.Op != opWritten {
			b.writeRecord(e, b.written)
		}
		for range e.idle {
			b.written++
			b.encoder.number(OpWork, 0)
		}
		records = records[1:]
	}
}

// writeCommon takes records until one is rare or the block is nearly full, and returns how many.
// Its loop makes next to no calls, so all stays in registers.
func (o *output) writeCommon(records []Event) int {
	c := &o.encoder
	for i := range records {
		switch e := &records[i]; {
		case e.idle > shortIdle || c.nearlyFull():
			return i
		case e.Op == OpSet:
			o.written++
			c.access(OpSet, e.Place, e.Object)
		case e.Op == OpDeath:
			o.ledger.death(e.Object, object.Bytes(e.Amount), e.Hints, o.written)
			c.death(e.Object)
		case e.Op == OpNew && e.Hints == 0:
			o.written++
			o.ledger.birth(object.Bytes(e.Amount), e.Slots)
			c.birth(e.Object, e.Place, e.Index, e.Slots, e.Amount, 0)
		case e.Op == OpGet:
			o.written++
			c.access(OpGet, e.Place, 0)
		default:
			return i
		}
		o.written += int64(records[i].idle)
		c.idle(records[i].idle)
	}
	return len(records)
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
		o.ledger.death(e.Object, size, e.Hints, event)
	}
	o.encoder.record(e)
}
