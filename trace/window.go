package trace

import "github.com/gcsim-project/gcsim/object"

// Reference counts settle most deaths as they happen. Dead cycles, and what
// they hold, are found as in Merlin (Hertz et al., TOPLAS 2006):
//
//  1. An object that loses a reference, and is left with others but none from
//     a root, is a suspect. It is stamped with the event.
//  2. Events are held back in a window. When it is full, trial deletion from
//     the suspects finds the dead, without looking at the rest of the heap.
//  3. Each died at the latest stamp of any dead object that reaches it. Its
//     death record goes in there, and the window is written out.
//
// The next window is as long as it takes to pay for the search of the live
// objects in step 2, so time is linear, and memory follows the live heap.
type window struct {
	records  []Event
	now      uint32 // where the latest event is in records
	room     int    // events until the window closes
	suspects []ID
	stack    []ID
	walk     []ID
	piece    []Event
	// A store closes a cycle only if something refers to its holder, and its
	// target to something. Until one might have, counts are all that is needed.
	mayHaveCycles bool
	severed       bool // some record has been a sever
	proofs
}

const (
	shortestWindow = 1 << 13 // fits a core's cache
	stepsPerEvent  = 3       // of searching live objects
	pieceLength    = 1 << 10
)

// output takes the exact stream of events and records, in order.
type output struct {
	keystones *keystones // nil until there is one
	ledger    ledger
	encoder   encoder
	spool     spool
}

// begin makes room for an event, and reports whether to go on.
func (b *Builder) begin() bool {
	if b.room <= 0 {
		b.closeWindow()
	}
	return b.err == nil
}

// event adds an event. Its fields are not cleared, so the caller sets all that the op uses.
func (b *Builder) event(op Op) *Event {
	b.now = uint32(len(b.records))
	b.events++
	b.room--
	return b.record(op)
}

func (w *window) record(op Op) *Event {
	n := len(w.records)
	if n == cap(w.records) {
		w.records = append(make([]Event, 0, 2*n+pieceLength), w.records...)
	}
	w.records = w.records[:n+1]
	e := &w.records[n]
	e.Op, e.idle = op, 0
	return e
}

// store writes a place, and buries what that leaves without a reference.
// Null's counts change too, to save a branch; nothing reads them.
func (b *Builder) store(p Place, id ID) {
	var old ID
	nodes := b.nodes
	if p.Holder == 0 {
		old, b.roots[p.Slot] = b.roots[p.Slot], id
		nodes[id].roots++
		nodes[old].roots--
	} else {
		holder, n := &nodes[p.Holder], &nodes[id]
		if holder.flags&holdsWeakly != 0 {
			if s := b.layoutOf(p.Holder).Slot(p.Slot); s.Strength != object.Strong {
				b.storeWeak(p.Holder, s, id)
				return
			}
		}
		cell := &b.cells[holder.first+p.Slot]
		old, *cell = *cell, id
		n.count++
		nodes[old].count--
		if holder.flags |= written; id != 0 && holder.count > 0 && n.flags&written != 0 {
			b.mayHaveCycles = true
		}
	}
	if old == id {
		return
	}
	if b.referrers != nil && id != 0 {
		b.addReferrer(p, id)
	}
	if b.forest != nil {
		b.forest.stored(p.Holder, old, id)
	}
	if old != 0 && nodes[old].roots == 0 && b.orphaned(old) {
		b.bury(old)
	}
}

// orphaned looks at an object that no root holds and that has just lost a
// reference, and reports whether that was its last.
func (b *Builder) orphaned(id ID) bool {
	n := &b.nodes[id]
	if n.count == 0 || !b.mayHaveCycles {
		return n.count == 0
	}
	n.stamp = b.now
	b.suspectOf(id)
	return false
}

// suspectOf notes that an object may now be in a dead cycle.
func (b *Builder) suspectOf(id ID) {
	b.epoch++
	if n := &b.nodes[id]; n.flags&suspect == 0 {
		n.flags |= suspect
		b.suspects = append(b.suspects, id)
	}
}

// bury records the death of an object, and of all that then has no reference.
func (b *Builder) bury(id ID) {
	stack := b.stack[:0]
	stack = append(stack, id)
	for len(stack) > 0 {
		id := pop(&stack)
		slots := b.slotsOf(id)
		for i, to := range slots {
			if to == 0 {
				continue
			}
			b.empty(id, &slots[i])
			n := &b.nodes[to]
			if n.count--; n.roots == 0 && b.orphaned(to) {
				stack = append(stack, to)
			}
		}
		if b.weak != nil {
			stack = b.endEdges(id, stack)
		}
		b.record(OpDeath).Object = id
		b.free(id)
		// With no cycle and no keystone, no record will be inserted among these, so a huge structure's deaths can go out now.
		if len(b.records) > 8*shortestWindow && !b.mayHaveCycles && b.keystones == nil {
			b.write(b.records)
			b.records, b.now = b.records[:0], 0
		}
	}
	b.stack = stack
}

func (b *Builder) closeWindow() {
	if b.err == nil {
		b.err = b.ctx.Err()
	}
	if b.err != nil {
		return
	}
	dead, steps := b.findDead()
	dead = b.dateDeaths(dead)
	b.release(dead)
	for _, id := range dead {
		slots := b.slotsOf(id)
		for i := range slots {
			b.empty(id, &slots[i])
		}
		b.free(id)
	}
	for _, id := range b.suspects {
		b.nodes[id].flags &^= suspect
		b.nodes[id].stamp = 0
	}
	b.suspects, b.records = b.suspects[:0], b.records[:0]
	if b.room = max(shortestWindow, steps/stepsPerEvent); b.room > cap(b.records) {
		b.records = make([]Event, 0, b.room+b.room/2)
	}
}

// diedBefore reports whether the search found id dead before the record at index i.
func (b *Builder) diedBefore(id ID, i uint32) bool {
	return b.nodes[id].flags&found != 0 && b.nodes[id].stamp < i
}

// release writes the window out, with the deaths of dead in their places.
func (b *Builder) release(dead []ID) {
	if len(dead) == 0 && b.keystones == nil {
		b.write(b.records)
		return
	}
	piece, records := b.piece[:0], b.records
	for at := 0; at < len(records); {
		// A stretch ends where the next deaths go, or at the first event after a piece is full.
		end := min(at+pieceLength, len(records))
		if len(dead) > 0 {
			end = min(end, int(b.nodes[dead[len(dead)-1]].stamp)+1)
		}
		for end < len(records) && !records[end].Op.IsEvent() && records[end].Op != OpThread {
			end++
		}
		if piece = append(piece, records[at:end]...); b.severed {
			piece = b.dropDeadSevers(piece, at, end)
		}
		for len(dead) > 0 && b.diedBefore(dead[len(dead)-1], uint32(end)) {
			last := &piece[len(piece)-1]
			death := Event{Op: OpDeath, Object: pop(&dead), idle: last.idle}
			last.idle = 0
			piece = append(piece, death)
		}
		if at = end; len(piece) >= pieceLength || at == len(records) {
			b.write(piece)
			piece = piece[:0]
		}
	}
	b.piece = piece
}

// dropDeadSevers takes from the end of piece, which is the window's records
// from one index to another, the severs of holders that were dead by their event.
func (b *Builder) dropDeadSevers(piece []Event, from, to int) []Event {
	piece, event := piece[:len(piece)-(to-from)], uint32(from)
	for i := from; i < to; i++ {
		e := &b.records[i]
		if e.Op.IsEvent() {
			event = uint32(i)
		}
		if e.Op != OpSever || !b.diedBefore(e.Place.Holder, event) {
			piece = append(piece, *e)
		}
	}
	return piece
}

// write takes whole events, each with all of its records.
func (b *Builder) write(records []Event) {
	if b.keystones != nil {
		records = b.keystones.judge(records, len(b.nodes))
	}
	b.ledger.enter(records, &b.tables, len(b.nodes))
	if b.err == nil {
		b.err = b.encoder.encode(records, &b.spool)
	}
}
