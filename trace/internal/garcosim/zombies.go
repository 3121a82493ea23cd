package garcosim

import (
	"fmt"

	"github.com/gcsim-project/gcsim/trace"
)

// zombies are objects that a trace mentions after they became unreachable.
// One pass finds them, by making each anew for the line that mentions it. The
// next keeps each in a root from its birth to its last mention.
type zombies struct {
	lives map[uint64]*life // by number, while searching
	// lastLine is by line of birth. It also has objects that only came back
	// within an x span, which is legal, so count leaves them out.
	lastLine map[int]*int
	count    int
	pins     map[int][]trace.Place // by the line after which they go
}

type life struct {
	shape      trace.Object
	born, last int
	counted    bool
}

func newZombies() *zombies {
	return &zombies{lives: map[uint64]*life{}, lastLine: map[int]*int{}, pins: map[int][]trace.Place{}}
}

func (z *zombies) searching() bool { return z.lives != nil }
func (z *zombies) stopSearching()  { z.lives = nil }

func (r *reader) born(id trace.ID, shape trace.Object) {
	z, line := r.zombies, r.b.Pos.Line
	if z.searching() {
		z.lives[r.get('O')] = &life{shape: shape, born: line}
	} else if last := z.lastLine[line]; last != nil {
		r.b.Set(r.pin(*last), id)
	}
}

// mention takes the outcome of looking for an object, while searching.
func (r *reader) mention(number uint64, id trace.ID, gone error) (trace.ID, error) {
	z, l := r.zombies, r.zombies.lives[number]
	if l == nil {
		return 0, fmt.Errorf("object %d is unknown: it has not been allocated", number)
	}
	if l.last = r.b.Pos.Line; gone == nil {
		return id, nil
	}
	if z.lastLine[l.born] = &l.last; r.span == 0 && !l.counted {
		l.counted = true
		z.count++
	}
	return r.alloc(number, l.shape, r.pin(l.last)), nil
}

func (r *reader) pin(untilLine int) trace.Place {
	root := r.takeRoot()
	r.zombies.pins[untilLine] = append(r.zombies.pins[untilLine], root)
	return root
}

func (r *reader) endLine() {
	for _, root := range r.zombies.pins[r.b.Pos.Line] {
		r.dropRoot(root)
	}
	delete(r.zombies.pins, r.b.Pos.Line)
}
