package inspect

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/object"
)

// An Object describes one unfreed object, as it is at one event. The zero Object is null.
type Object struct {
	Number  int64        `json:"object"` // counts births from 1
	Class   string       `json:"class"`
	Site    string       `json:"site"`
	Size    object.Bytes `json:"bytes"`
	Slots   int          `json:"slots"`
	Address heap.Address `json:"address"`
	Space   string       `json:"space"`
	Hints   []string     `json:"hints,omitempty"` // those that the collector is told of
	Pins    int          `json:"pins,omitempty"`  // how often it is pinned
	Born    int64        `json:"born"`
	Age     int64        `json:"age_events"`
	// Live is false for floating garbage, which became unreachable at the event Died.
	Live      bool  `json:"live"`
	Died      int64 `json:"died,omitempty"`
	Finalized int64 `json:"finalized,omitempty"`
}

func (in *Inspector) object(r heap.Ref) Object {
	if r == 0 {
		return Object{}
	}
	h, life := in.replay.Heap(), in.replay.History(r)
	o := h.Object(r)
	return Object{
		Number: life.Object, Class: life.Class, Site: in.trace.Sites[in.replay.Site(r)].Name,
		Size: o.Size, Slots: len(h.Slots(r)), Address: o.Address, Space: h.SpaceOf(r).Accounts().Name, Hints: o.Hints.Names(), Pins: int(in.replay.Driver().Pins(r)),
		Born: life.Born, Age: in.replay.Event() - life.Born, Live: in.replay.Live(r), Died: life.Died, Finalized: life.Finalized,
	}
}

// Find looks an object up by name: its number, the name of a root that holds
// it, or "null". Each ".SLOT" after that follows a reference.
func (in *Inspector) Find(name string) (Object, error) {
	r, err := in.resolve(name)
	return in.object(r), err
}

func (in *Inspector) resolve(name string) (heap.Ref, error) {
	// A root's own name may end in a dot and digits.
	base, slots := name, []int{}
	for !slices.Contains(in.trace.Tables.Roots, base) {
		dot := strings.LastIndex(base, ".")
		slot, err := strconv.ParseUint(base[dot+1:], 10, 31)
		if dot < 1 || err != nil {
			break
		}
		base, slots = base[:dot], append(slots, int(slot))
	}
	r, err := in.resolveBase(base)
	if err != nil {
		return 0, err
	}
	for _, slot := range slices.Backward(slots) {
		if r == 0 {
			return 0, fmt.Errorf("%s is null", base)
		}
		if n := len(in.replay.Heap().Slots(r)); slot >= n {
			return 0, fmt.Errorf("%s has no slot %d: it has %d, counted from 0", base, slot, n)
		}
		r, base = in.target(r, slot), base+"."+strconv.Itoa(slot)
	}
	return r, nil
}

func (in *Inspector) resolveBase(name string) (heap.Ref, error) {
	h, roots := in.replay.Driver(), in.trace.Tables.Roots
	if i := slices.Index(roots, name); i >= 0 && name != "" {
		return h.Roots()[i], nil
	}
	if lower(name) == "null" || name == "f" {
		return 0, nil
	}
	if digits, ok := strings.CutPrefix(name, unnamedRoot); ok {
		if i, err := strconv.ParseUint(digits, 10, 32); err == nil && i < uint64(in.trace.Summary.Roots) {
			return h.Roots()[i], nil
		}
	}
	number, err := object.ParseCount(name)
	if err != nil {
		return 0, input.Unknown("root", name, slices.DeleteFunc(slices.Clone(roots), func(s string) bool { return s == "" }))
	}
	if found := in.byAddress(func(r heap.Ref) bool { return in.replay.History(r).Object == number }); found != nil {
		return found[0], nil
	}
	if born := in.Result().Metrics["allocated_objects"].Int(); number < 1 || number > born {
		return 0, fmt.Errorf("there is no object %d: objects count from 1, and %d have been born", number, born)
	}
	return 0, fmt.Errorf("object %d has been freed", number)
}

// target reads a slot. Garbage may still point at what has been freed, or at a
// newer object that took its place: that is null.
func (in *Inspector) target(holder heap.Ref, slot int) heap.Ref {
	h := in.replay.Heap()
	r := h.Slots(holder)[slot]
	if r != 0 && !in.replay.Live(holder) && (h.Object(r).Space == 0 || in.replay.History(r).Born > in.replay.History(holder).Died) {
		return 0
	}
	return r
}

// holding describes a slot of an object, with that object or with what the slot refers to.
func (in *Inspector) holding(shown heap.Ref, s heap.Slot) Holding {
	h := Holding{Object: in.object(shown), Slot: int(s.Index)}
	if strength := in.replay.Heap().Weak.Describe(s).Strength; strength != object.Strong {
		h.Strength = strength.String()
	}
	return h
}

// kept returns an object's slots, with null for those that keep nothing alive. An ephemeron keeps its value while its key lives.
func (in *Inspector) kept(r heap.Ref, values bool) []heap.Ref {
	h := in.replay.Heap()
	layout, slots := h.Weak.Layout(r), h.Slots(r)
	if layout != nil {
		slots = slices.Clone(slots)
	}
	for _, s := range layout {
		if !values || s.Strength != object.Value || in.replay.Sees(heap.Slot{Holder: r, Index: s.Partner}) == 0 {
			slots[s.Index] = 0
		}
	}
	return slots
}

// Referents returns what each slot of the named object holds.
func (in *Inspector) Referents(name string) ([]Object, error) {
	r, err := in.resolve(name)
	if err != nil {
		return nil, err
	}
	referents := make([]Object, len(in.replay.Heap().Slots(r)))
	for slot := range referents {
		referents[slot] = in.object(in.target(r, slot))
	}
	return referents, nil
}

func (in *Inspector) byAddress(keep func(heap.Ref) bool) (refs []heap.Ref) {
	h := in.replay.Heap()
	h.Each(func(r heap.Ref) {
		if keep(r) {
			refs = heap.Push(h, refs, r)
		}
	})
	// Sorting copies of the addresses spares a visit to two headers for each comparison.
	type placed struct {
		address heap.Address
		ref     heap.Ref
	}
	order := make([]placed, len(refs))
	for i, r := range refs {
		order[i] = placed{h.Object(r).Address, r}
	}
	slices.SortFunc(order, func(a, b placed) int { return cmp.Or(cmp.Compare(a.address, b.address), cmp.Compare(a.ref, b.ref)) })
	for i := range order {
		refs[i] = order[i].ref
	}
	return refs
}

func (in *Inspector) passing(test func(Object) bool) []heap.Ref {
	return in.byAddress(func(r heap.Ref) bool { return test(in.object(r)) })
}

// EachObject yields every unfreed object, in address order. The run must not move meanwhile.
func (in *Inspector) EachObject() iter.Seq[Object] {
	return in.Instances(func(Object) bool { return true })
}

// Instances is EachObject, for the objects that pass a test.
func (in *Inspector) Instances(test func(Object) bool) iter.Seq[Object] {
	return func(yield func(Object) bool) {
		for _, r := range in.passing(test) {
			if !yield(in.object(r)) {
				return
			}
		}
	}
}
