package trace

import "github.com/gcsim-project/gcsim/object"

// A ledger adds up the Summary and the audit from the exact stream.
type ledger struct {
	Summary
	objects   []entry
	rows      map[auditKey]*AuditRow
	tardies   []tardyBirth // by ID
	immortals []ID         // in order of becoming so
}

type entry struct {
	size  object.Bytes
	site  uint32
	hints object.Hints
}

func (l *ledger) enter(records []Event, t *Tables, ids int) {
	l.objects = extend(l.objects, ids)
	var later int64 // events that need only be counted, as most do
	for i := range records {
		e := &records[i]
		if e.Op == OpSet {
			later += 1 + int64(e.idle)
			continue
		}
		if l.Events, later = l.Events+later, int64(e.idle); e.Op.IsEvent() {
			l.Events++
		}
		switch e.Op {
		case OpNew:
			size := object.Bytes(e.Amount)
			l.objects[e.Object] = entry{size: size, site: e.Index}
			l.AllocatedObjects++
			l.AllocatedBytes += size
			l.AllocatedSlots += int64(e.Slots)
			l.LiveObjectsEnd++
			l.LiveBytesEnd += size
			l.LiveObjectsMax = max(l.LiveObjectsMax, l.LiveObjectsEnd)
			l.LiveBytesMax = max(l.LiveBytesMax, l.LiveBytesEnd)
			if e.Hints != 0 {
				l.hint(e.Object, e.Hints)
			}
		case OpDeath:
			o := &l.objects[e.Object]
			l.LiveObjectsEnd--
			l.LiveBytesEnd -= o.size
			if o.hints&object.Tardy != 0 {
				l.auditTardy(e.Object)
			}
		case OpHint:
			l.hint(e.Object, e.Hints)
		case OpEnter, OpArrive:
			l.Pragmas, l.Arrivals = l.Pragmas|e.Pragmas().On, l.Arrivals || e.Op == OpArrive
		case OpWork, OpSpin:
			l.Work += object.Nanos(e.Amount)
		case OpFinalize:
			l.Finalizes = true
		case OpWithdraw:
			l.auditKeystone(e, t)
		case OpSync:
			l.Arrivals = true
		case OpPin:
			l.Pins = true
		}
	}
	l.Events += later
}
