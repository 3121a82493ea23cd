package trace

import "github.com/gcsim-project/gcsim/object"

// A ledger adds up the Summary and the audit from births and deaths in their exact order.
type ledger struct {
	Summary
	hinted  []hinted               // by ID, as far as any object has had a hint
	tardies []tardyBirth           // likewise, as far as any has been tardy
	rows    [][hintKinds]*AuditRow // by site and hint
	audited []auditKey             // the rows that there are
	// immortals lists them in order of becoming so.
	immortals []ID
}

// hintKinds is how many bits object.Hints has room for.
const hintKinds = 8

type hinted struct {
	hints object.Hints
	site  uint32
}

func (l *ledger) birth(size object.Bytes, slots uint32) {
	l.AllocatedObjects++
	l.AllocatedBytes += size
	l.AllocatedSlots += int64(slots)
	l.LiveObjectsEnd++
	l.LiveBytesEnd += size
	l.LiveObjectsMax = max(l.LiveObjectsMax, l.LiveObjectsEnd)
	l.LiveBytesMax = max(l.LiveBytesMax, l.LiveBytesEnd)
}

func (l *ledger) death(id ID, size object.Bytes, hints object.Hints, event int64) {
	l.LiveObjectsEnd--
	if l.LiveBytesEnd -= size; hints != 0 {
		l.auditDeath(id, size, event)
	}
}
