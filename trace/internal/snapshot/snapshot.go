// Package snapshot turns a picture of a heap into a program that builds it.
package snapshot

import (
	"fmt"
	"strings"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

// Null is the target of a slot that holds nothing.
const Null = ^uint32(0)

// A Graph is a heap. Objects are numbered by their place in Objects.
type Graph struct {
	Classes []string // a name may come more than once
	Objects []Object
	Targets []uint32 // the slots of all objects
	Roots   []uint32 // distinct objects
	Notes   []string
}

// An Object has the slots Targets[First:First+Slots].
type Object struct {
	Size         object.Bytes
	Class        uint32
	First, Slots uint32
}

// CheckSize refuses a heap that no Builder would take, before it has all been read.
func CheckSize(objects, slots int64) error {
	if objects > trace.MaxLiveObjects || slots > trace.MaxLiveSlots {
		return fmt.Errorf("the heap is larger than the limit of %d objects and %d references", trace.MaxLiveObjects, trace.MaxLiveSlots)
	}
	return nil
}

func (g *Graph) slots(n uint32) []uint32 {
	o := &g.Objects[n]
	return g.Targets[o.First : o.First+o.Slots]
}

// tops returns the roots, and then enough further objects to reach all the rest.
func (g *Graph) tops() (tops []uint32, unrooted int, bytes object.Bytes) {
	seen := make([]bool, len(g.Objects))
	var stack []uint32
	start := func(n uint32) {
		tops, seen[n], stack = append(tops, n), true, append(stack, n)
	}
	walk := func() {
		for len(stack) > 0 {
			n := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			unrooted, bytes = unrooted+1, bytes+g.Objects[n].Size
			for _, to := range g.slots(n) {
				if to != Null && !seen[to] {
					seen[to], stack = true, append(stack, to)
				}
			}
		}
	}
	for _, n := range g.Roots {
		start(n)
	}
	walk()
	unrooted, bytes = 0, 0
	held := make([]bool, len(g.Objects))
	for _, to := range g.Targets {
		if to != Null {
			held[to] = true
		}
	}
	for _, cycles := range []bool{false, true} {
		for n := range uint32(len(g.Objects)) {
			if !seen[n] && held[n] == cycles {
				start(n)
				walk()
			}
		}
	}
	return tops, unrooted, bytes
}

// Build allocates the heap, each top object in a root of its own. If into is
// not nil, all of it hangs from that place instead.
func (g *Graph) Build(b *trace.Builder, into *trace.Place) error {
	tops, unrooted, bytes := g.tops()
	b.Note("A snapshot has no history: the order of births is made up, by a walk from the roots, and the program takes no time of its own.")
	for _, note := range g.Notes {
		b.Note(note)
	}
	if unrooted > 0 {
		b.Note(fmt.Sprintf("%d objects (%v) that no recorded root reaches are kept alive by an extra root.", unrooted, bytes))
	}
	place := func(int) trace.Place { return b.Root("") }
	if into != nil && len(tops) == 1 {
		place = func(int) trace.Place { return *into }
	} else if into != nil {
		holder := b.Alloc(trace.Object{Site: site(b, "(roots)", Object{}), Slots: uint32(len(tops))}, *into)
		place = func(i int) trace.Place { return holder.Slot(uint32(i)) }
	}

	ids := make([]trace.ID, len(g.Objects))
	sites := make([]*trace.SiteID, len(g.Classes))
	var stack []uint32
	store := func(p trace.Place, n uint32) {
		if ids[n] != 0 {
			b.Set(p, ids[n])
			return
		}
		o := g.Objects[n]
		if sites[o.Class] == nil {
			sites[o.Class] = new(site(b, g.Classes[o.Class], o))
		}
		ids[n] = b.Alloc(trace.Object{Site: *sites[o.Class], Size: o.Size, Slots: o.Slots}, p)
		stack = append(stack, n)
	}
	for i, top := range tops {
		for store(place(i), top); len(stack) > 0 && b.Err() == nil; {
			n := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			for slot, to := range g.slots(n) {
				if to != Null {
					store(ids[n].Slot(uint32(slot)), to)
				}
			}
		}
	}
	b.EndSnapshot()
	return b.Err()
}

// site declares a class, unless the Builder has one of that name. All sites
// have one name, so that one rule of a hints file can cover a whole heap.
func site(b *trace.Builder, name string, like Object) trace.SiteID {
	name = strings.ToValidUTF8(name, "\uFFFD")
	class, ok := b.FindClass(name)
	if !ok {
		class = b.Class(object.Class{Name: name, Size: like.Size, Slots: like.Slots})
	}
	return b.Site(class, "snapshot")
}
