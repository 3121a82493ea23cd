package trace

import (
	"cmp"

	"github.com/gcsim-project/gcsim/internal/hostmem"
)

// Reference counts settle most deaths as they happen. Dead cycles, and what
// they hold, are found as in Merlin (Hertz et al., TOPLAS 2006):
//
//  1. An object that loses a reference, and is left with others but none from
//     a root, is a suspect. It is stamped with the event.
//  2. From the first suspect on, events are held back. When the window is full,
//     trial deletion from the suspects finds the dead, without looking at the rest of the heap.
//  3. Each died at the latest stamp of any dead object that reaches it. Its
//     death record goes in there, and the window is written out.
//
// The next window is as long as it takes to pay for the search of the live
// objects in step 2, so time is linear, and memory follows the live heap.
type window struct {
	records []Event
	holding bool   // records are held back, as others may yet go among them
	now     uint32 // where the latest event is in records
	room    int    // events until the window closes; none after a mistake
	// eventsAtClose is the events so far, and room.
	eventsAtClose int64
	suspects      []ID
	stack         []ID
	walk          []ID
	piece         []Event
	// A store closes a cycle only if something refers to its holder, and its
	// target leads back. Until one might have, counts are all that is needed.
	mayHaveCycles bool
	longestSearch int      // in steps on live objects
	stamped       []uint64 // dead suspects, each below its stamp
	shielded      []ID
	severed       bool // some record has been a sever
	proofs
}

const (
	shortestWindow = 1 << 13 // fits a core's cache
	stepsPerEvent  = 3       // of searching live objects
	pieceLength    = 1 << 10
)

// opWritten stands, at the start of a window's records, for the latest event that has gone out already.
const opWritten = ^Op(0)

// begin makes room for an event, and reports whether to go on.
func (b *Builder) begin() bool {
	if b.room <= 0 {
		b.closeWindow()
	}
	return b.err == nil
}

// setRoom says how many more events the window takes.
func (w *window) setRoom(room int) {
	w.eventsAtClose += int64(room - w.room)
	w.room = room
}

// holdEvent adds an event, for which the window always has space. Its fields are not cleared, so the caller sets all that the op uses.
func (w *window) holdEvent(op Op) *Event {
	n := len(w.records)
	w.records, w.now = w.records[:n+1], uint32(n)
	e := &w.records[n]
	e.Op, e.idle = op, 0
	return e
}

// holdRecord is holdEvent for the others.
func (w *window) holdRecord(op Op) *Event {
	n := len(w.records)
	if need := n + 2 + max(w.room, 0); need > cap(w.records) {
		w.records = hostmem.Reserve(w.records, need)
	}
	w.records = w.records[:n+1]
	e := &w.records[n]
	e.Op, e.idle = op, 0
	return e
}

// startHolding holds back the records that follow.
func (b *Builder) startHolding() {
	b.holding, b.written = true, b.Events()
	b.holdRecord(opWritten)
}

// orphaned looks at an object that no root holds and that has just lost a
// reference, and reports whether that was its last.
func (b *Builder) orphaned(id ID) bool {
	last := b.nodes[id].count == 0
	if !last && b.mayHaveCycles {
		b.suspectOf(id, b.now)
	}
	return last
}

// suspectOf notes that an object may now be in a dead cycle, which lost its last reference at the stamp or later.
func (b *Builder) suspectOf(id ID, stamp uint32) {
	if !b.holding {
		b.startHolding()
	}
	b.epoch++
	b.marks[id].stamp, b.doubtful = stamp, !b.trusted || b.weak != nil
	if n := &b.nodes[id]; n.flags&suspect == 0 {
		n.flags |= suspect
		b.suspects = append(b.suspects, id)
	}
}

// bury records the death of an object, and of all that then has no reference.
func (b *Builder) bury(id ID) {
	for stack, nodes := b.stack[:0], b.nodes; ; id = pop(&stack) {
		slots := b.slotsOf(id)
		for i, to := range slots {
			if to == 0 {
				continue
			}
			b.empty(id, &slots[i])
			n := &nodes[to]
			if n.count--; n.roots == 0 && (n.count == 0 || b.orphaned(to)) {
				stack = append(stack, to)
			}
		}
		if b.weak != nil {
			stack = b.endEdges(id, stack)
		}
		if dead := &nodes[id]; b.holding {
			b.holdRecord(OpDeath).setDeath(id, dead)
		} else {
			b.ledger.death(id, dead.size, dead.hints, b.Events())
			b.encoder.death(id)
		}
		if b.free(id); len(stack) == 0 {
			if cap(stack) > cap(b.stack) {
				b.stack = stack
			}
			return
		}
	}
}

// setDeath fills a record in where it lies. Copying one that has just been put together stalls the processor.
func (e *Event) setDeath(id ID, n *node) {
	e.Op, e.idle, e.Object, e.Amount, e.Hints = OpDeath, 0, id, int64(n.size), n.hints
}

func (b *Builder) closeWindow() {
	if b.stop(cmp.Or(b.encoder.err, b.ctx.Err())); b.err != nil {
		return
	}
	shielding := b.shield()
	dead, steps := b.findDead()
	b.unshield()
	b.longestSearch = max(b.longestSearch, steps)
	dead = b.dateDeaths(dead)
	b.release(dead)
	for _, id := range dead {
		slots := b.slotsOf(id)
		for i := range slots {
			b.empty(id, &slots[i])
		}
		b.free(id)
		b.marks[id].stamp = 0
	}
	for _, id := range b.suspects {
		b.nodes[id].flags &^= suspect
		b.marks[id].stamp = 0
	}
	b.suspects, b.records, b.now = b.suspects[:0], b.records[:0], 0
	b.holding, b.doubtful = false, false
	if !b.ledger.Finalizes { // the order of severs follows the index
		b.dropIdleReferrers(b.Events())
	}
	b.setRoom(max(shortestWindow, shielding+steps/stepsPerEvent))
	if b.keystones != nil {
		b.startHolding()
	}
}

// diedBefore reports whether the search found id dead before the record at index i.
func (b *Builder) diedBefore(id ID, i uint32) bool {
	return b.nodes[id].flags&found != 0 && b.marks[id].stamp < i
}

// release writes the window out, with the deaths of dead in their places.
func (b *Builder) release(dead []ID) {
	for records, at := b.records, 0; at < len(records); {
		// A stretch ends where the next deaths go, or at the first event after it is full.
		end := min(at+pieceLength, len(records))
		if len(dead) > 0 {
			end = min(end, int(b.marks[dead[len(dead)-1]].stamp)+1)
		}
		for end < len(records) && !records[end].Op.IsEvent() && records[end].Op != OpThread {
			end++
		}
		// Only its last event gets more records, so the others need no copy.
		last := end - 1
		for last > at && (b.severed || !records[last].Op.IsEvent()) {
			last--
		}
		b.write(records[at:last])
		piece := b.piece[:0]
		piece = append(piece, records[last:end]...)
		if b.severed {
			piece = b.dropDeadSevers(piece, last, end)
		}
		left := len(dead)
		for left > 0 && b.diedBefore(dead[left-1], uint32(end)) {
			left--
		}
		piece, dead = b.addDeaths(piece, dead[left:]), dead[:left]
		b.write(piece)
		b.piece, at = piece, end
	}
}

// addDeaths puts the records of dead, from its last, at the end of piece but before the idle events there.
func (g *graph) addDeaths(piece []Event, dead []ID) []Event {
	if len(dead) == 0 {
		return piece
	}
	n := len(piece)
	piece = extend(piece, n+len(dead))
	for i, id := range dead {
		piece[len(piece)-1-i].setDeath(id, &g.nodes[id])
	}
	piece[n-1].idle, piece[len(piece)-1].idle = 0, piece[n-1].idle
	return piece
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
