package trace

import (
	"fmt"

	"github.com/gcsim-project/gcsim/input"
)

// proofs keeps a program from using an object in a dead cycle that the
// Builder has not found yet.
//
// An object is surely live if a root holds it, if there is no suspect, or if
// it was seen to be reachable after the last suspicious store. For any other,
// a search goes backwards to one that is. No known method does that in linear
// time for all programs, so long searches draw on a budget; a use that the
// budget does not cover is checked when the window closes.
type proofs struct {
	epoch  uint32 // counts the stores that may have left a dead cycle
	spent  int64  // steps beyond the free ones
	claims []claim
	search []searchStep
}

// The budget lets a search run to its end in all but long traces of deep graphs.
const (
	freeSteps           = 64
	budgetSteps         = 1 << 25
	budgetStepsPerEvent = 4
)

// A claim is what a program has implied about an object, to be checked when the window closes.
type claim struct {
	id    ID
	live  bool
	at    uint32 // index in the window of the event that relies on it
	event int64
	pos   input.Position
	name  string
}

type searchStep struct {
	id   ID
	from int32 // the step that led here
}

type verdict int

const (
	unproven verdict = iota
	alive
	unreachable
)

func (b *Builder) surelyLive(id ID) bool {
	n := &b.nodes[id]
	return n.pins > 0 || n.known == b.epoch || len(b.suspects) == 0
}

// Reachable reports whether an object is still live. It cannot tell a dead
// object from a later one that has its ID. In a large dead cycle, it may say
// true for a while; a use of the object is then an error later.
func (b *Builder) Reachable(id ID) bool {
	return b.exists(id) && (b.surelyLive(id) || b.prove(id) != unreachable)
}

// rooted is the commonest reason that use has to pass, small enough to inline.
func (g *graph) rooted(id ID) bool { return int(id) < len(g.nodes) && g.nodes[id].pins > 0 }

func (g *graph) isRoot(p Place) bool { return p.Holder == 0 && int(p.Slot) < len(g.roots) }

// use checks that the program may use an object.
func (b *Builder) use(id ID) bool {
	if b.exists(id) && b.surelyLive(id) {
		return true
	}
	v := unreachable
	if b.exists(id) {
		v = b.prove(id)
	}
	switch {
	case id == 0:
		b.fail("null is used as an object")
	case v == unreachable:
		b.fail("%s %w", b.nameOf(id), ErrUnreachable)
	case v == unproven:
		b.claim(id, true)
	}
	return b.err == nil
}

// useSlot checks a place that is not a declared root.
func (b *Builder) useSlot(p Place) bool {
	if b.rooted(p.Holder) && p.Slot < b.nodes[p.Holder].slots {
		return true
	}
	switch {
	case p == Place{Slot: nullHolder}:
		b.fail("null has no slots")
	case p.Holder == 0:
		b.fail("root %d is not declared", p.Slot)
	case b.use(p.Holder) && p.Slot >= b.nodes[p.Holder].slots:
		n := &b.nodes[p.Holder]
		b.fail("slot %d is out of range: %s of class %s has %d slots, numbered from 0",
			p.Slot, b.nameOf(p.Holder), b.tables.className(uint32(n.site)), n.slots)
	}
	return b.err == nil
}

// prove searches backwards, breadth first, for an object that is surely live.
func (b *Builder) prove(id ID) verdict {
	b.indexReferrers()
	allowed := freeSteps + max(0, budgetSteps+budgetStepsPerEvent*b.events-b.spent)
	v, steps := unreachable, int64(0)
	search := b.search[:0]
	search = append(search, searchStep{id, -1})
	b.nodes[id].flags |= visited
search:
	for i := 0; i < len(search); i++ {
		to := search[i].id
		for _, p := range b.referrers[to] {
			if steps++; steps > allowed {
				v = unproven
				break search
			}
			if !b.holds(p, to) || b.nodes[p.Holder].flags&visited != 0 {
				continue
			}
			if b.surelyLive(p.Holder) {
				for ; i >= 0; i = int(search[i].from) {
					b.nodes[search[i].id].known = b.epoch
				}
				v = alive
				break search
			}
			b.nodes[p.Holder].flags |= visited
			search = append(search, searchStep{p.Holder, int32(i)})
		}
	}
	for _, s := range search {
		b.nodes[s.id].flags &^= visited
	}
	b.search = search
	b.spent += max(0, steps-freeSteps)
	return v
}

func (b *Builder) claim(id ID, live bool) {
	b.claims = append(b.claims, claim{id, live, uint32(len(b.records)), b.events + 1, b.Pos, b.nameOf(id)})
}

// expectDead checks that an object is dead, as the next event takes its name.
func (b *Builder) expectDead(id ID) {
	if !b.exists(id) || b.promoted {
		return
	}
	if b.surelyLive(id) {
		b.fail("%w", stillAlive(b.nameOf(id)))
		return
	}
	b.claim(id, false)
}

func stillAlive(name string) error {
	return fmt.Errorf("%s is still reachable, so its ID cannot be used again", name)
}

func (b *Builder) settleClaims() {
	for _, c := range b.claims {
		if dead := b.diedBefore(c.id, c.at); dead && c.live {
			b.failAt(c.pos, c.event, fmt.Errorf("%s %w", c.name, ErrUnreachable))
		} else if !dead && !c.live {
			b.failAt(c.pos, c.event, stillAlive(c.name))
		}
	}
	b.claims = b.claims[:0]
}
