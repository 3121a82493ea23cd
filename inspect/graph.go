package inspect

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
)

// unnamedRoot and a number name a root that has no name of its own.
const unnamedRoot = "root#"

// Immortal stands for the root that every immortal object is.
const Immortal = "(immortal)"

func (in *Inspector) rootName(i int) string {
	if names := in.trace.Tables.Roots; i < len(names) && names[i] != "" {
		return names[i]
	}
	return unnamedRoot + strconv.Itoa(i)
}

// programRoots leaves out the roots that the runtime has added for itself.
func (in *Inspector) programRoots() []heap.Ref {
	return in.replay.Driver().Roots()[:in.trace.Summary.Roots]
}

// immortals marks the immortal objects, with those that have a root of their
// own because the hint is ignored.
func (in *Inspector) immortals() (marks heap.Table[bool]) {
	h := in.replay.Heap()
	h.Each(func(r heap.Ref) { *marks.At(uint32(r)) = h.Object(r).Hints&object.Immortal != 0 })
	for _, r := range in.replay.Driver().Roots()[in.trace.Summary.Roots:] {
		*marks.At(uint32(r)) = r != 0 && in.replay.Live(r)
	}
	return marks
}

// A Root is one of the program's variables, and the object in it.
type Root struct {
	Name string `json:"root"`
	Object
}

// Roots lists the program's roots that are not null.
func (in *Inspector) Roots() []Root {
	roots := []Root{}
	for i, r := range in.programRoots() {
		if r != 0 {
			roots = append(roots, Root{in.rootName(i), in.object(r)})
		}
	}
	return roots
}

// A Holding is a slot of an object.
type Holding struct {
	Object
	Slot int `json:"slot"`
	// Strength is weak, soft, key or value for a slot that is not strong. Such a slot may name a dead object until a collector clears it.
	Strength string `json:"strength,omitempty"`
}

// Referrers are all that refer to one object.
type Referrers struct {
	Roots   []string  `json:"roots"`
	Holders []Holding `json:"holders"` // in address order; floating garbage too
}

// References returns what refers to the named object.
func (in *Inspector) References(name string) (Referrers, error) {
	wanted, err := in.resolveObject(name)
	if err != nil {
		return Referrers{}, err
	}
	h, found := in.replay.Heap(), Referrers{[]string{}, []Holding{}}
	for i, r := range in.programRoots() {
		if r == wanted {
			found.Roots = append(found.Roots, in.rootName(i))
		}
	}
	for _, holder := range in.byAddress(func(r heap.Ref) bool { return slices.Contains(h.Slots(r), wanted) }) {
		for slot := range h.Slots(holder) {
			if in.target(holder, slot) == wanted {
				found.Holders = append(found.Holders, in.holding(holder, heap.Slot{Holder: holder, Index: uint32(slot)}))
			}
		}
	}
	return found, nil
}

func (in *Inspector) resolveObject(name string) (heap.Ref, error) {
	r, err := in.resolve(name)
	if err == nil && r == 0 {
		err = errors.New(name + " is null, not an object")
	}
	return r, err
}

// A Path says why an object is alive: Root holds the first of Through, whose
// Slot holds the next, and so on to Target.
type Path struct {
	// Root is a root's name, Immortal, or empty if Target is floating garbage.
	Root    string    `json:"root"`
	Through []Holding `json:"through"`
	Target  Object    `json:"target"`
}

// Path returns a shortest path from a root to the named object.
func (in *Inspector) Path(name string) (Path, error) {
	wanted, err := in.resolveObject(name)
	if err != nil {
		return Path{}, err
	}
	path := Path{Through: []Holding{}, Target: in.object(wanted)}
	if !path.Target.Live {
		return path, nil
	}
	arrivals := in.search(wanted)
	at := *arrivals.At(uint32(wanted))
	if !at.reached {
		return path, fmt.Errorf("the trace is wrong: it has object %d alive, but no root reaches it", path.Target.Number)
	}
	for ; at.Holder != 0; at = *arrivals.At(uint32(at.Holder)) {
		path.Through = append(path.Through, in.holding(at.Holder, at.Slot))
	}
	slices.Reverse(path.Through)
	if path.Root = Immortal; !at.immortal {
		path.Root = in.rootName(int(at.Index))
	}
	return path, nil
}

// An arrival says by which slot or root a search first came to an object.
type arrival struct {
	heap.Slot
	reached, immortal bool
}

// search goes breadth first until it finds an object.
func (in *Inspector) search(wanted heap.Ref) (arrivals heap.Table[arrival]) {
	var queue []heap.Ref
	visit := func(r heap.Ref, by arrival) {
		if at := arrivals.At(uint32(r)); r != 0 && !at.reached {
			by.reached = true
			*at, queue = by, append(queue, r)
		}
	}
	for i, r := range in.programRoots() {
		visit(r, arrival{Slot: heap.Slot{Index: uint32(i)}})
	}
	h, immortals := in.replay.Heap(), in.immortals()
	h.Each(func(r heap.Ref) {
		if *immortals.At(uint32(r)) {
			visit(r, arrival{immortal: true})
		}
	})
	for i := 0; i < len(queue) && !arrivals.At(uint32(wanted)).reached; i++ {
		for slot, r := range in.kept(queue[i], true) {
			visit(r, arrival{Slot: heap.Slot{Holder: queue[i], Index: uint32(slot)}})
		}
	}
	return arrivals
}

// Outline names the root and the classes along a path, in a few words however long it is.
func (p Path) Outline() []string {
	words := []string{p.Root}
	steps := append(slices.Clip(p.Through), Holding{Object: p.Target})
	for first := 0; first < len(steps); {
		class, n := steps[first].Class, 1
		for first+n < len(steps) && steps[first+n].Class == class {
			n++
		}
		if first += n; n > 1 {
			class += fmt.Sprintf(" (x%d)", n)
		}
		words = append(words, class)
	}
	const ends = 5
	if len(words) > 2*ends+1 {
		words = slices.Replace(words, ends, len(words)-ends, "...")
	}
	return words
}
