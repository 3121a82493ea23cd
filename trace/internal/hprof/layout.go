package hprof

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/gcsim-project/gcsim/object"
)

// A dump has no sizes. But HotSpot uses addresses as identifiers, and most
// objects end where the next begins, so the gaps tell the layout.

// A Layout gives objects their sizes. A zero field is left to the dump's addresses.
type Layout struct {
	Header    object.Bytes
	Reference object.Bytes
}

type layout struct {
	Layout
	arrayHeader, alignment object.Bytes
}

// layouts are HotSpot's, the usual one first. Headers have 12 bytes with compressed
// class pointers, 16 without, and 8 if they are compact or the JVM is 32-bit.
// After a header of 16, an array's length is padded before JDK 22.
var layouts = []layout{
	{Layout{12, 4}, 16, word}, {Layout{12, 8}, 16, word},
	{Layout{16, 4}, 24, word}, {Layout{16, 8}, 24, word},
	{Layout{16, 4}, 20, word}, {Layout{16, 8}, 20, word},
	{Layout{8, 4}, 12, word}, {Layout{8, 8}, 12, word},
}

const (
	word          = 8
	mostAlignment = 256
	// mostHidden bounds the fields and padding that the JVM adds to an instance.
	mostHidden = 1 << 10
	// fewestNeighbours is how many objects must fit their gaps for that to be no accident.
	fewestNeighbours = 16
)

type bodyKind uint8

const (
	instanceKind bodyKind = iota
	arrayKind
	classKind
	// A stack chunk holds the frames of a parked virtual thread, after its fields.
	chunkKind
)

// A body is what an object holds, whatever the layout.
type body struct {
	bytes      object.Bytes // of plain data
	references uint32       // or the words of a chunk's stack
	kind       bodyKind
}

func roundUp(size, to object.Bytes) object.Bytes { return (size + to - 1) &^ (to - 1) }

// size leaves out what the JVM adds, and any alignment to more than a word.
func (l *layout) size(b body) object.Bytes {
	n := object.Bytes(b.references)
	switch b.kind {
	case arrayKind:
		return roundUp(l.arrayHeader+b.bytes+n*l.Reference, word)
	case classKind: // its static fields
		return roundUp(b.bytes+n*l.Reference, word)
	case chunkKind: // its parent, its stack, and a bit for each place in that where a reference could be
		return roundUp(l.Header+b.bytes+l.Reference, word) + n*word + roundUp(n*word/l.Reference, 64)/8
	}
	return roundUp(l.Header+b.bytes+n*l.Reference, word)
}

// gaps returns the distance from each object to the next in memory, or 0 for the last.
func (h *reader) gaps() []object.Bytes {
	order := make([]uint32, len(h.ids))
	for n := range order {
		order[n] = uint32(n)
	}
	slices.SortFunc(order, func(a, b uint32) int { return cmp.Compare(h.ids[a], h.ids[b]) })
	gaps := make([]object.Bytes, len(order))
	for i := 1; i < len(order); i++ {
		gaps[order[i-1]] = object.Bytes(min(h.ids[order[i]]-h.ids[order[i-1]], math.MaxInt64))
	}
	return gaps
}

// infer returns the layout under which no objects overlap and the most fit their gaps, and how many do.
func (h *reader) infer(gaps []object.Bytes) (best layout, fits int) {
	best, bits := layouts[0], uint64(mostAlignment)
	for _, id := range h.ids {
		bits |= id
	}
	for _, l := range layouts {
		l.alignment = max(word, object.Bytes(bits&-bits))
		n := 0
		for i, b := range h.bodies {
			if size := roundUp(l.size(b), l.alignment); gaps[i] == size {
				n++
			} else if gaps[i] != 0 && gaps[i] < size && b.kind != classKind {
				n = 0
				break
			}
		}
		if n > fits && n >= fewestNeighbours {
			best, fits = l, n
		}
	}
	return best, fits
}

// inOrder reports whether the dump comes from a walk along the heap, which meets no holes between
// objects. ZGC and Shenandoah trace from the roots instead, and pass over garbage.
func (h *reader) inOrder() bool {
	ascents := 0
	for n := 1; n < len(h.ids); n++ {
		if h.ids[n] > h.ids[n-1] {
			ascents++
		}
	}
	return 10*ascents > 9*len(h.ids)
}

// hidden returns, by class, the bytes that the JVM adds: fields of its own, padding against
// false sharing, and all of a class object but its statics. That is the least room that any
// instance has to spare. Among holes, it is sought only where there must be some.
func (h *reader) hidden(l layout, gaps []object.Bytes) []object.Bytes {
	holes, least := !h.inOrder(), slices.Repeat([]object.Bytes{mostHidden}, len(h.g.Classes))
	for n, b := range h.bodies {
		if room := gaps[n] - l.size(b); room >= 0 && (b.kind == classKind || b.kind == chunkKind || b.kind == instanceKind && !holes) {
			class := h.g.Objects[n].Class
			least[class] = min(least[class], room)
		}
	}
	for class, room := range least {
		if room == mostHidden {
			least[class] = 0
		}
	}
	return least
}

// measure gives each object its size.
func (h *reader) measure(given Layout) {
	gaps := h.gaps()
	seen, fits := h.infer(gaps)
	hidden := make([]object.Bytes, len(h.g.Classes))
	source := "these are assumed, as its identifiers do not show the layout"
	if fits > 0 {
		hidden, source = h.hidden(seen, gaps), "these follow from its addresses"
	}
	l := seen
	l.Layout = Layout{cmp.Or(given.Header, seen.Header), cmp.Or(given.Reference, seen.Reference)}
	if l.Header != seen.Header {
		if l.arrayHeader = l.Header + 4; l.Header > word {
			l.arrayHeader = roundUp(l.arrayHeader, word)
		}
	}
	if l != seen {
		source = "these are as given"
		if fits > 0 {
			source += fmt.Sprintf(", though its addresses show a header of %d bytes and references of %d", seen.Header, seen.Reference)
		}
	}
	for n, b := range h.bodies {
		o := &h.g.Objects[n]
		if b.kind != classKind || hidden[o.Class] > 0 {
			o.Size = roundUp(l.size(b)+hidden[o.Class], l.alignment)
		}
	}
	h.note("A heap dump has no sizes, and %s: a header of %d bytes (%d for an array), references of %d, and alignment to %d.",
		source, l.Header, l.arrayHeader, l.Reference, l.alignment)
	if hidden[h.class] == 0 {
		h.note("Class objects are given a size of 0.")
	}
}
