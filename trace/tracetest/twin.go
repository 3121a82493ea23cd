package tracetest

import (
	"slices"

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
		t.find(p.holder).slots[p.slot] = number
	}
}

// reach returns what the start reaches without going into an object that has a hint of stop.
func (t *twin) reach(start []int, stop object.Hints) map[int]bool {
	seen := map[int]bool{}
	for todo := slices.Clone(start); len(todo) > 0; todo = todo[1:] {
		if n := todo[0]; n != 0 && !seen[n] && t.find(n).hints&stop == 0 {
			seen[n] = true
			todo = append(todo, t.find(n).slots...)
		}
	}
	return seen
}

func (t *twin) finalize(number int, recursive bool, out *outcome) {
	doomed := t.reach([]int{number}, object.Immortal)
	if !recursive && doomed[number] {
		doomed = map[int]bool{number: true}
	}
	sever := func(slots []int) {
		for i, n := range slots {
			if doomed[n] {
				slots[i] = 0
				out.severed++
			}
		}
	}
	sever(t.roots)
	for _, c := range t.live {
		if doomed[c.number] {
			out.doomed = append(out.doomed, c.number)
		} else {
			sever(c.slots)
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
		for _, n := range c.slots {
			referrers[n]++
		}
	}
	reached := t.reach(start, 0)
	for i := range t.live {
		c := &t.live[i]
		breaksClaim := func(member int) bool {
			return member != 0 && (referrers[member] > 1 || reached[member] && !reached[c.number])
		}
		if c.hints&object.Keystone != 0 && !c.withdrawn && slices.ContainsFunc(c.slots, breaksClaim) {
			c.withdrawn, out.withdrawn = true, append(out.withdrawn, c.number)
		}
		if !reached[c.number] {
			out.dead = append(out.dead, c.number)
		}
	}
	t.live = slices.DeleteFunc(t.live, func(c cell) bool { return !reached[c.number] })
}
