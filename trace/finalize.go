package trace

import "github.com/gcsim-project/gcsim/object"

// Finalize finalizes a live object now, and sets every reference to it to
// null. If recursive, it takes all that the object reaches too, short of
// immortals. On an immortal it does nothing.
func (b *Builder) Finalize(id ID, recursive bool) {
	if !b.begin() || !b.use(id) {
		return
	}
	e := Event{Op: OpFinalize, Object: id}
	if b.ledger.Finalizes = true; recursive {
		e.Amount = 1
	}
	b.emit(e)
	if b.nodes[id].hints&object.Immortal != 0 {
		return
	}
	b.indexReferrers(b.Events())
	doomed := b.walk[:0]
	doomed = append(doomed, id)
	if b.nodes[id].flags |= visited; recursive {
		doomed = b.reach(doomed)
	}
	for _, id := range doomed {
		b.sever(id)
	}
	for _, id := range doomed {
		b.emit(Event{Op: OpDoom, Object: id})
	}
	for _, id := range doomed {
		b.bury(id)
	}
	b.walk = doomed
}

// sever clears the references to a doomed object. Those from other doomed
// objects need no record; those from dead cycles lose theirs in release.
// Nor do weak ones, which the death itself clears.
func (b *Builder) sever(id ID) {
	for _, e := range b.edgesOf(id) {
		if e.value == id {
			e.state = ended
		}
	}
	for _, p := range b.referrers[id] {
		if !b.holds(p, id) {
			continue
		}
		if b.empty(p.Holder, b.cell(p)); b.nodes[p.Holder].flags&visited == 0 {
			b.emit(Event{Op: OpSever, Place: p})
			b.severed = true
		}
	}
}
