package trace

import (
	"math"
	"slices"
)

// certificates remember which objects were found to be reachable through ephemerons, so that a
// chain of them is not proved again at each use. The forest cannot, as an edge has two parents.
//
// A certified object has a rank. Unless it is in doubt, a root holds it, or an object of lower rank
// refers to it, or it is the value of an edge whose holder and key have lower ranks. So when none is in
// doubt, all are reachable. One that loses a reference is in doubt until it is proved again from lower
// ranks, which mostly takes a step or two. Only if that fails does the doubt pass to what it refers to.
type certificates struct {
	of      []certificate // by ID, as far as any has been asked about
	doubted []ID
	highest int64

	// The search under way.
	goals  []goal
	waits  []wait
	proved []ID    // each after those that prove it
	ready  []int32 // goals that establish has yet to mark
}

type certificate struct {
	rank    int64 // 0 if the object is not certified
	goal    int32 // one more than its index, during a search
	doubted bool
}

// New ranks start high and lie far apart, so that a second proof can put others below and between them.
const (
	firstRank    = 1 << 60
	rankGap      = 1 << 22
	smallRankGap = 1 << 11
)

// A goal is an object that a search has asked about.
type goal struct {
	id      ID
	proved  bool
	waiting int32 // one more than the index of the last wait for it
}

// A wait is listed under one goal. It says that goal is reachable once that one and other both are.
type wait struct {
	goal, other int32
	before      int32 // one more than the index of the previous wait in the list, or 0
}

func (c *certificates) inUse() bool { return c.of != nil }

func (c *certificates) has(id ID) bool { return int(id) < len(c.of) && c.of[id].rank != 0 }

// doubt follows an object's loss of a reference.
func (c *certificates) doubt(id ID) {
	if c.has(id) && !c.of[id].doubted {
		c.of[id].doubted, c.doubted = true, append(c.doubted, id)
	}
}

func (c *certificates) revoke(id ID) {
	if c.has(id) {
		c.of[id].rank = 0
	}
}

// certified reports whether an earlier proof still shows an object to be reachable.
func (b *Builder) certified(id ID) bool {
	if b.weak == nil || !b.weak.certificates.has(id) {
		return false
	}
	b.settleDoubts()
	return b.weak.certificates.has(id)
}

func (b *Builder) settleDoubts() {
	c := &b.weak.certificates
	for len(c.doubted) > 0 {
		id := pop(&c.doubted)
		if c.of[id].doubted = false; !c.has(id) || b.nodes[id].roots > 0 || b.certify(id, c.of[id].rank) {
			continue
		}
		c.revoke(id)
		for _, to := range b.slotsOf(id) {
			c.doubt(to)
		}
		for _, e := range b.edgesOf(id) {
			c.doubt(e.value)
		}
	}
}

// proveAndCertify reports whether an object is reachable, and remembers why.
func (b *Builder) proveAndCertify(id ID) bool {
	b.settleDoubts()
	return b.weak.certificates.has(id) || b.certify(id, math.MaxInt64)
}

// certify proves an object from the roots and the ranks below a limit, and gives the proof's objects ranks
// up to that. It fails if the object is dead, or if no ranks are left between.
func (b *Builder) certify(id ID, limit int64) bool {
	c := &b.weak.certificates
	base, found := b.searchEphemerons(id, limit)
	if !found {
		return false
	}
	length := int64(len(c.proved))
	gap := min(smallRankGap, (limit-base)/length)
	if limit == math.MaxInt64 {
		c.highest = max(c.highest, firstRank) + length*rankGap
		limit, gap = c.highest, rankGap
	}
	if gap == 0 {
		return false
	}
	for _, id := range slices.Backward(c.proved) {
		c.of[id].rank = limit
		limit -= gap
	}
	return true
}

// searchEphemerons goes backwards, breadth first, through references and edges until it has proved an
// object, which is then the last of proved. It returns the highest rank that it took on trust.
func (b *Builder) searchEphemerons(id ID, limit int64) (base int64, found bool) {
	b.indexReferrers(b.Events())
	c := &b.weak.certificates
	c.of, c.goals, c.waits, c.proved = extend(c.of, len(b.nodes)), c.goals[:0], c.waits[:0], c.proved[:0]
	ask := func(id ID) int32 {
		known := &c.of[id]
		if known.goal == 0 {
			trusted := known.rank != 0 && known.rank < limit
			c.goals = append(c.goals, goal{id: id, proved: trusted})
			if known.goal = int32(len(c.goals)); trusted {
				base = max(base, known.rank)
			} else if b.nodes[id].roots > 0 {
				c.establish(known.goal - 1)
			}
		}
		return known.goal - 1
	}
	ask(id)
	for i := int32(0); int(i) < len(c.goals) && !c.goals[0].proved; i++ {
		to := c.goals[i].id
		if c.goals[i].proved || b.nodes[to].flags&lost != 0 {
			continue
		}
		for holder := range b.holdersOf(to) {
			if from := ask(holder); c.claim(i, from, from) {
				break
			}
		}
		if c.goals[i].proved {
			continue
		}
		for _, e := range b.edgesOf(to) {
			if e.keeps(to) && c.claim(i, ask(e.holder), ask(e.key)) {
				break
			}
		}
	}
	for _, g := range c.goals {
		if c.of[g.id].goal = 0; !g.proved && !c.goals[0].proved {
			b.nodes[g.id].flags |= lost
		}
	}
	return base, c.goals[0].proved
}

// claim notes that a goal follows from two, which may be the same, and reports whether it is now proved.
func (c *certificates) claim(goal, one, other int32) bool {
	if c.goals[one].proved && c.goals[other].proved {
		c.establish(goal)
		return true
	}
	if c.await(one, wait{goal: goal, other: other}); other != one {
		c.await(other, wait{goal: goal, other: one})
	}
	return false
}

func (c *certificates) await(goal int32, waiting wait) {
	waiting.before = c.goals[goal].waiting
	c.waits = append(c.waits, waiting)
	c.goals[goal].waiting = int32(len(c.waits))
}

// establish proves a goal, and what follows from it, until the first goal is proved.
func (c *certificates) establish(first int32) {
	for c.ready = append(c.ready[:0], first); len(c.ready) > 0 && !c.goals[0].proved; {
		g := &c.goals[pop(&c.ready)]
		if g.proved {
			continue
		}
		g.proved, c.proved = true, append(c.proved, g.id)
		for at := g.waiting; at != 0; at = c.waits[at-1].before {
			if w := c.waits[at-1]; c.goals[w.other].proved {
				c.ready = append(c.ready, w.goal)
			}
		}
	}
}
