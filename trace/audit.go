package trace

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"

	"github.com/gcsim-project/gcsim/object"
)

// An AuditRow says what one hint touched at one site, and whether it was true.
type AuditRow struct {
	Hint    string       `json:"hint"`
	Class   string       `json:"class"`
	Site    string       `json:"site"`
	Objects int64        `json:"objects"`
	Bytes   object.Bytes `json:"bytes"`
	// Wrong counts false keystones, tardy objects that died young, or unreachable immortals.
	Wrong int64 `json:"wrong_objects"`
	// WrongBytes is their size; for immortals, all that only they keep at the end.
	WrongBytes object.Bytes `json:"wrong_bytes"`
	Detail     string       `json:"detail,omitempty"` // the first wrong case
}

type auditKey struct {
	hint object.Hints
	site uint32
}

// A tardyBirth is when an object became tardy.
type tardyBirth struct {
	event     int64
	allocated object.Bytes
}

func (l *ledger) row(hint object.Hints, site uint32) *AuditRow {
	l.rows = extend(l.rows, int(site)+1)
	row := &l.rows[site][bits.TrailingZeros8(uint8(hint))]
	if *row == nil {
		*row, l.audited = &AuditRow{}, append(l.audited, auditKey{hint, site})
	}
	return *row
}

// blame counts a wrong case, and returns the row if it is the first.
func (l *ledger) blame(hint object.Hints, site uint32, bytes object.Bytes) (first *AuditRow) {
	row := l.row(hint, site)
	row.WrongBytes += bytes
	if row.Wrong++; row.Wrong > 1 {
		return nil
	}
	return row
}

func (l *ledger) hint(id ID, hints object.Hints, site uint32, size object.Bytes, event int64) {
	l.hinted = extendByID(l.hinted, int(id)+1)
	o := &l.hinted[id]
	o.site = site
	gained := (o.hints | hints).Resolve() &^ o.hints
	o.hints |= gained
	l.Hints |= hints
	for rest := gained; rest != 0; rest &= rest - 1 {
		row := l.row(rest&-rest, o.site)
		row.Objects++
		row.Bytes += size
	}
	if gained&object.Tardy != 0 {
		l.tardies = extend(l.tardies, int(id)+1)
		l.tardies[id] = tardyBirth{event, l.AllocatedBytes}
	}
	if gained&object.Immortal != 0 {
		l.immortals = append(l.immortals, id)
	}
}

// auditDeath judges a hinted object. A tardy one died young if the program
// has since allocated no more than half of its peak live bytes: even a tight
// heap would hardly have been collected in that time.
func (l *ledger) auditDeath(id ID, size object.Bytes, event int64) {
	o := &l.hinted[id]
	tardy := o.hints&object.Tardy != 0
	if o.hints = 0; !tardy {
		return
	}
	if age := l.AllocatedBytes - l.tardies[id].allocated; age <= l.LiveBytesMax/2 {
		if row := l.blame(object.Tardy, o.site, size); row != nil {
			row.Detail = fmt.Sprintf("tardy from event %d, and dead at event %d, after only %v more were allocated",
				l.tardies[id].event, event, age)
		}
	}
}

// auditImmortals finds, in the final graph, the immortals that no root
// reaches. What several of them keep is charged to the oldest.
func (l *ledger) auditImmortals(g *graph) {
	if len(l.immortals) == 0 {
		return
	}
	var list []ID
	for _, id := range l.immortals {
		g.nodes[id].hints = 0 // so that the walk from the roots goes through them
	}
	starts := slices.Clone(g.roots)
	if g.weak != nil { // an ephemeron's value gets the benefit of the doubt
		for id := range ID(len(g.nodes)) {
			if g.isValue(id) {
				starts = append(starts, id)
			}
		}
	}
	for _, id := range starts {
		if id != 0 && g.nodes[id].flags&visited == 0 {
			list = g.reach(append(list[:0], id))
		}
	}
	lost := slices.DeleteFunc(l.immortals, func(id ID) bool { return g.nodes[id].flags&visited != 0 })
	for _, id := range lost {
		g.nodes[id].flags |= visited
	}
	for _, id := range lost {
		var bytes object.Bytes
		list = g.reach(append(list[:0], id))
		for _, kept := range list {
			bytes += g.nodes[kept].size
		}
		if row := l.blame(object.Immortal, l.hinted[id].site, bytes); row != nil {
			row.Detail = fmt.Sprintf("no root reaches it at the end, yet it keeps %v", bytes)
		}
	}
}

func (l *ledger) audit(t *Tables) []AuditRow {
	var rows []AuditRow
	for _, key := range slices.SortedFunc(slices.Values(l.audited), func(a, b auditKey) int {
		return cmp.Or(cmp.Compare(a.hint, b.hint), cmp.Compare(t.className(a.site), t.className(b.site)),
			cmp.Compare(t.Sites[a.site].Name, t.Sites[b.site].Name))
	}) {
		row := *l.row(key.hint, key.site)
		row.Hint, row.Class, row.Site = key.hint.String(), t.className(key.site), t.Sites[key.site].Name
		rows = append(rows, row)
	}
	return rows
}
