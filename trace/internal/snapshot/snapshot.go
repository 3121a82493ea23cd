// Package snapshot turns a picture of a heap into a program that builds it.
package snapshot

import (
	"fmt"
	"slices"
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
	// Referents are the targets of references that do not keep them alive, and so have no slot.
	Referents []uint32
	Notes     []string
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

// Bytes returns the total size of some objects.
func (g *Graph) Bytes(objects []uint32) (sum object.Bytes) {
	for _, n := range objects {
		sum += g.Objects[n].Size
	}
	return sum
}

// garbage returns the objects to allocate and drop, and notes why they are dead.
func (g *Graph) garbage(b *trace.Builder) []uint32 {
	walk := NewWalk(g)
	walk.From(g.Roots...)
	live := len(walk.Reached)
	walk.From(g.Referents...)
	if weak := walk.Reached[live:]; len(weak) > 0 {
		b.Note(fmt.Sprintf("%d objects (%v) hang only from soft, weak, phantom or finalizer references, and count as garbage.", len(weak), g.Bytes(weak)))
	}
	referred := len(walk.Reached)
	for n := range uint32(len(g.Objects)) {
		walk.From(n)
	}
	if dead := walk.Reached[referred:]; len(dead) > 0 {
		b.Note(fmt.Sprintf("%d objects (%v) that no root reaches are garbage.", len(dead), g.Bytes(dead)))
	}
	// Each object is live at its birth, so one of these would set the peak all alone.
	liveBytes, all := g.Bytes(walk.Reached[:live]), walk.Reached[live:]
	count, bytes := len(all), g.Bytes(all)
	small := slices.DeleteFunc(all, func(n uint32) bool { return g.Objects[n].Size > liveBytes })
	if len(small) < count {
		b.Note(fmt.Sprintf("Of the garbage, %d objects (%v) are left out, as each is larger than the whole live heap.", count-len(small), bytes-g.Bytes(small)))
	}
	return small
}

// Build allocates the heap, with a root for each of the Graph's. If into is
// not nil, all of it hangs from that place instead.
func (g *Graph) Build(b *trace.Builder, into *trace.Place) error {
	b.Note("A snapshot has no history: the order of births is made up, by a walk from the roots, and the program takes no time of its own.")
	for _, note := range g.Notes {
		b.Note(note)
	}
	sites := make([]*trace.SiteID, len(g.Classes))
	alloc := func(n uint32, p trace.Place) trace.ID {
		o := g.Objects[n]
		if sites[o.Class] == nil {
			sites[o.Class] = new(site(b, g.Classes[o.Class], o))
		}
		return b.Alloc(trace.Object{Site: *sites[o.Class], Size: o.Size, Slots: o.Slots}, p)
	}
	first := into
	if first == nil {
		first = new(b.Root(""))
	}
	// Garbage comes first, one object at a time, so that it adds nothing to the peak of live bytes.
	for _, n := range g.garbage(b) {
		alloc(n, *first)
		b.Set(*first, 0)
	}
	var holder trace.ID
	if into != nil && len(g.Roots) != 1 {
		holder = b.Alloc(trace.Object{Site: site(b, "(roots)", Object{}), Slots: uint32(len(g.Roots))}, *into)
	}

	ids := make([]trace.ID, len(g.Objects))
	var stack []uint32
	store := func(p trace.Place, n uint32) {
		if ids[n] != 0 {
			b.Set(p, ids[n])
		} else {
			ids[n], stack = alloc(n, p), append(stack, n)
		}
	}
	for i, root := range g.Roots {
		place := *first
		if holder != 0 {
			place = holder.Slot(uint32(i))
		} else if i > 0 {
			place = b.Root("")
		}
		for store(place, root); len(stack) > 0 && b.Err() == nil; {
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
