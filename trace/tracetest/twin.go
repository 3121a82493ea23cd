package tracetest

import (
	"slices"
	"strings"

	"github.com/gcsim-project/gcsim/object"
)

// A twin is a heap that finds the truth the slow way: it marks from the roots
// after every event. It shares no code with package trace.
type twin struct {
	roots []int
	live  []cell // in birth order
}

// A cell is a live object. Objects are numbered by birth from 1, and 0 is null.
type cell struct {
	number    int
	slots     []int
	hints     object.Hints
	withdrawn bool
	// kinds has a letter for each of the first slots: Weak, Soft, Key, Value, or - for strong. There is at most one ephemeron.
	kinds string
	// weakly says that a slot which is not strong has referred to it.
	weakly bool
	pins   int
}

func (c *cell) strong(slot int) bool { return slot >= len(c.kinds) || c.kinds[slot] == '-' }

// strongSlots returns the slots, with null for those that are not strong.
func (c *cell) strongSlots() []int {
	slots := slices.Clone(c.slots)
	for i := range slots {
		if !c.strong(i) {
			slots[i] = 0
		}
	}
	return slots
}

// ephemeron returns its key and value, or null if it is none.
func (c *cell) ephemeron() (key, value int) {
	if k := strings.IndexByte(c.kinds, 'K'); k >= 0 {
		return c.slots[k], c.slots[strings.IndexByte(c.kinds, 'V')]
	}
	return 0, 0
}

type place struct{ holder, slot int }

// An outcome is what one event brought about.
type outcome struct {
	dead, doomed, withdrawn []int
	severed                 int
}

func (t twin) clone() twin {
	t.roots, t.live = slices.Clone(t.roots), slices.Clone(t.live)
	for i := range t.live {
		t.live[i].slots = slices.Clone(t.live[i].slots)
	}
	return t
}

func (t *twin) find(number int) *cell {
	i, _ := slices.BinarySearchFunc(t.live, number, func(c cell, n int) int { return c.number - n })
	return &t.live[i]
}

func (t *twin) set(p place, number int) {
	if p.holder == 0 {
		t.roots[p.slot] = number
	} else {
		holder := t.find(p.holder)
		if holder.slots[p.slot] = number; number != 0 && !holder.strong(p.slot) {
			t.find(number).weakly = true
		}
	}
}

// reach returns what the start reaches without going into an object that has a hint of stop.
func (t *twin) reach(start []int, stop object.Hints) map[int]bool {
	seen := map[int]bool{}
	for todo := slices.Clone(start); len(todo) > 0; todo = todo[1:] {
		if n := todo[0]; n != 0 && !seen[n] && t.find(n).hints&stop == 0 {
			seen[n] = true
			todo = append(todo, t.find(n).strongSlots()...)
		}
	}
	return seen
}

func (t *twin) finalize(number int, recursive bool, out *outcome) {
	doomed := t.reach([]int{number}, object.Immortal)
	if !recursive && doomed[number] {
		doomed = map[int]bool{number: true}
	}
	for i, n := range t.roots {
		if doomed[n] {
			t.roots[i] = 0
			out.severed++
		}
	}
	for _, c := range t.live {
		if doomed[c.number] {
			out.doomed = append(out.doomed, c.number)
			continue
		}
		for i, n := range c.slots {
			if doomed[n] && c.strong(i) {
				c.slots[i] = 0
				out.severed++
			}
		}
	}
}

// reachable returns what the start reaches, through ephemerons too, but for the doomed.
func (t *twin) reachable(start, doomed []int) map[int]bool {
	for {
		reached, before := t.reach(start, 0), len(start)
		for _, c := range t.live {
			if key, value := c.ephemeron(); reached[c.number] && reached[key] && value != 0 && !reached[value] && !slices.Contains(doomed, value) {
				start = append(start, value)
			}
		}
		if len(start) == before {
			return reached
		}
	}
}

// clearWeak makes the slots null that name dead objects, and the values of dead keys.
func (c *cell) clearWeak(reached map[int]bool) {
	key, _ := c.ephemeron()
	for i, kind := range c.kinds {
		if !reached[c.slots[i]] || kind == 'V' && key != 0 && !reached[key] {
			c.slots[i] = 0
		}
	}
}

// settle ends an event: it judges the keystones, and takes the dead away.
func (t *twin) settle(out *outcome) {
	start, referrers := slices.Clone(t.roots), map[int]int{}
	for _, c := range t.live {
		if c.hints&object.Immortal != 0 {
			start = append(start, c.number)
		}
		for _, n := range c.strongSlots() {
			referrers[n]++
		}
		if c.weakly {
			referrers[c.number]++
		}
	}
	reached := t.reachable(start, out.doomed)
	for i := range t.live {
		c := &t.live[i]
		breaksClaim := func(member int) bool {
			return member != 0 && (referrers[member] > 1 || reached[member] && !reached[c.number])
		}
		if c.hints&object.Keystone != 0 && !c.withdrawn && slices.ContainsFunc(c.strongSlots(), breaksClaim) {
			c.withdrawn, out.withdrawn = true, append(out.withdrawn, c.number)
		}
		if !reached[c.number] {
			out.dead = append(out.dead, c.number)
		}
		c.clearWeak(reached)
	}
	t.live = slices.DeleteFunc(t.live, func(c cell) bool { return !reached[c.number] })
}
