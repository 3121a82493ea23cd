package convert

import (
	"slices"
	"strings"

	"github.com/gcsim-project/gcsim/record/internal/instrument"
)

// A resolver finds the slot that a record names.
type resolver struct {
	heap   *heap
	fields []instrument.Field
	known  []place // by field; the holder is that of a static one
	byName map[string][]*class
}

type place struct {
	holder ref
	slot   int32
}

// Slots that are none.
const noSlot, unresolved = -1, -2

// firstElement is the offset of an array's, and referenceBytes the size of each.
const firstElement, referenceBytes = 16, 4

func newResolver(h *heap, fields []instrument.Field) *resolver {
	r := &resolver{heap: h, fields: fields, known: slices.Repeat([]place{{slot: unresolved}}, len(fields)), byName: map[string][]*class{}}
	for _, c := range h.classes {
		r.byName[c.name] = append(r.byName[c.name], c)
	}
	return r
}

// place returns what a load or a store touches, and that slot's cell. The cell is nil if the dump lacks it.
func (r *resolver) place(e *record) (place, *uint32) {
	p := place{r.heap.ref(e.holder), int32(e.number)}
	switch kind := e.kind(); {
	case kind == storeElement || kind == loadElement:
	case kind == storeOffset:
		p.slot = r.atOffset(p.holder, e)
	case int(e.number) >= len(r.known):
		return p, nil
	case kind == storeStatic:
		if r.known[e.number].slot == unresolved {
			r.known[e.number] = r.static(r.fields[e.number])
		}
		p = r.known[e.number]
	case p.holder != 0:
		if r.known[e.number].slot == unresolved {
			r.known[e.number].slot = r.instanceField(p.holder, r.fields[e.number])
		}
		p.slot = r.known[e.number].slot
	}
	if slots := r.heap.slots(p.holder); p.holder != 0 && uint(p.slot) < uint(len(slots)) {
		return p, &slots[p.slot]
	}
	return p, nil
}

func dotted(name string) string { return strings.ReplaceAll(name, "/", ".") }

// instanceField gives the same slot for every holder, as inherited fields come first.
func (r *resolver) instanceField(holder ref, f instrument.Field) int32 {
	if owner := r.heap.classOf(holder).ancestor(dotted(f.Class)); owner != nil {
		return int32(owner.slot(f.Name))
	}
	return noSlot
}

func (r *resolver) static(f instrument.Field) place {
	named := r.byName[dotted(f.Class)]
	if named == nil {
		return place{slot: noSlot}
	}
	// If the loader has no class of that name itself, it had one from another.
	own := slices.IndexFunc(named, func(c *class) bool { return c.loader == f.Loader })
	for c := named[max(own, 0)]; c != nil; c = c.super {
		if i := slices.IndexFunc(c.statics, func(s field) bool { return s.name == f.Name }); i >= 0 {
			mirror := r.heap.ref(c.mirror)
			return place{mirror, int32(len(r.heap.classOf(mirror).fields) + i)}
		}
	}
	return place{slot: noSlot}
}

func (r *resolver) atOffset(holder ref, e *record) int32 {
	c := r.heap.classOf(holder)
	if c.isReferenceArray() {
		return int32((e.number - firstElement) / referenceBytes)
	}
	at := func(f field) bool { return f.offset == e.number }
	if i := slices.IndexFunc(c.fields, at); i >= 0 {
		return int32(i)
	}
	if mirrored := r.heap.mirrored[e.holder]; mirrored != nil {
		if i := slices.IndexFunc(mirrored.statics, at); i >= 0 {
			return int32(len(c.fields) + i)
		}
	}
	return noSlot
}
