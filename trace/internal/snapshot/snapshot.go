// Package snapshot turns a picture of a heap into a program that builds it.
package snapshot

import (
	"fmt"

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

	layouts       []object.Layout
	layoutNumbers map[string]uint32
}

// An Object has the slots Targets[First:First+Slots].
type Object struct {
	Size         object.Bytes
	Class        uint32
	Layout       uint32 // from AddLayout; 0 if all slots are strong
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

// A link is a slot of an object or, if the holder is Null, one of the roots.
type link struct{ holder, slot uint32 }

func (g *Graph) target(l link) uint32 {
	if l.holder == Null {
		return g.Roots[l.slot]
	}
	return g.Targets[g.Objects[l.holder].First+l.slot]
}

// AddLayout returns the number by which objects can have a layout.
func (g *Graph) AddLayout(l object.Layout) uint32 {
	if len(l) == 0 {
		return 0
	}
	key := l.String()
	if g.layoutNumbers[key] == 0 {
		if g.layouts = append(g.layouts, l); g.layoutNumbers == nil {
			g.layoutNumbers = map[string]uint32{}
		}
		g.layoutNumbers[key] = uint32(len(g.layouts))
	}
	return g.layoutNumbers[key]
}

func (g *Graph) layoutOf(n uint32) object.Layout {
	if number := g.Objects[n].Layout; number > 0 {
		return g.layouts[number-1]
	}
	return nil
}

func (g *Graph) eachStrongLink(n uint32, visit func(link)) {
	others := g.layoutOf(n)
	for slot := range g.Objects[n].Slots {
		if len(others) > 0 && others[0].Index == slot {
			others = others[1:]
		} else {
			visit(link{n, slot})
		}
	}
}

// appendWeakLinks adds an object's weak and soft slots that are not null.
func (g *Graph) appendWeakLinks(links []link, n uint32) []link {
	for _, s := range g.layoutOf(n) {
		if l := (link{n, s.Index}); s.Strength < object.Key && g.target(l) != Null {
			links = append(links, l)
		}
	}
	return links
}

type ephemeron struct{ key, value link }

// readyEphemerons returns those of which a walk has seen both holder and key, now that it has come to n.
// Those of n's own whose key it has not seen wait for that.
func (g *Graph) readyEphemerons(n uint32, seen []bool, waiting map[uint32][]ephemeron) []ephemeron {
	ready := waiting[n]
	for _, s := range g.layoutOf(n) {
		e := ephemeron{link{n, s.Index}, link{n, s.Partner}}
		switch key := g.target(e.key); {
		case s.Strength != object.Key || key == Null:
		case seen[key]:
			ready = append(ready, e)
		default:
			waiting[key] = append(waiting[key], e)
		}
	}
	return ready
}
