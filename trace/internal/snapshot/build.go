package snapshot

import (
	"fmt"
	"strings"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

// A builder allocates a Graph.
type builder struct {
	*Graph
	b     *trace.Builder
	ids   []trace.ID // by object
	sites map[siteKey]trace.SiteID
}

type siteKey struct{ class, layout uint32 }

// Build allocates the heap, with a root for each of the Graph's. If into is
// not nil, all of it hangs from that place instead.
func (g *Graph) Build(b *trace.Builder, into *trace.Place) error {
	b.Note("A snapshot has no history: the order of births is made up, by a walk from the roots, and the program takes no time of its own.")
	for _, note := range g.Notes {
		b.Note(note)
	}
	s := &builder{g, b, make([]trace.ID, len(g.Objects)), map[siteKey]trace.SiteID{}}
	first := into
	if first == nil {
		first = new(b.Root(""))
	}
	dead := g.findGarbage()
	for _, note := range dead.notes {
		b.Note(note)
	}
	// Loose garbage comes first, one object at a time, so that it adds nothing to the peak of live bytes.
	for _, n := range dead.loose {
		s.alloc(n, *first)
		b.Set(*first, 0)
	}
	var top trace.ID
	if into != nil && len(g.Roots) != 1 {
		top = b.Alloc(trace.Object{Site: b.Site(s.class("(roots)", Object{}), siteName), Slots: uint32(len(g.Roots))}, *into)
	}
	var weak []link
	g.inBuildOrder(func(l link, born bool) {
		place := *first
		switch {
		case l.holder != Null:
			place = s.place(l)
		case top != 0:
			place = top.Slot(l.slot)
		case l.slot > 0:
			place = b.Root("")
		}
		n := g.target(l)
		if !born {
			b.Set(place, s.ids[n])
			return
		}
		s.alloc(n, place)
		weak = g.appendWeakLinks(weak, n)
		for _, tree := range dead.trees[n] {
			s.hang(tree)
		}
	})
	for _, l := range weak {
		if n := g.target(l); dead.live[n] {
			b.Set(s.place(l), s.ids[n])
		}
	}
	b.EndSnapshot()
	return b.Err()
}

func (s *builder) place(l link) trace.Place { return s.ids[l.holder].Slot(l.slot) }

// hang builds a tree of garbage in a root, stores it into the slot that does not keep it alive, and lets it die.
func (s *builder) hang(tree []link) {
	root, top := s.b.Root("snapshot.referent"), s.target(tree[0])
	s.alloc(top, root)
	for _, l := range tree[1:] {
		s.alloc(s.target(l), s.place(l))
	}
	s.b.Set(s.place(tree[0]), s.ids[top])
	s.b.Set(root, 0)
}

// siteName is that of all sites, so that one rule of a hints file can cover a whole heap.
const siteName = "snapshot"

func (s *builder) alloc(n uint32, into trace.Place) {
	o := s.Objects[n]
	site, ok := s.sites[siteKey{o.Class, o.Layout}]
	if !ok {
		site = s.b.SiteWithLayout(s.class(s.Classes[o.Class], o), siteName, s.layoutOf(n))
		s.sites[siteKey{o.Class, o.Layout}] = site
	}
	s.ids[n] = s.b.Alloc(trace.Object{Site: site, Size: o.Size, Slots: o.Slots}, into)
}

// class declares a class, unless the Builder has one of that name.
func (s *builder) class(name string, like Object) trace.ClassID {
	name = strings.ToValidUTF8(name, "\uFFFD")
	class, ok := s.b.FindClass(name)
	if !ok {
		class = s.b.Class(object.Class{Name: name, Size: like.Size, Slots: like.Slots})
	}
	return class
}

// garbage is what no root reaches.
type garbage struct {
	live []bool // by object
	// trees gives, by live holder, what hangs from its weak slots and keys: the link from that slot, then links among the dead.
	trees map[uint32][][]link
	loose []uint32 // the rest
	notes []string
}

func (g *Graph) findGarbage() garbage {
	walk := NewWalk(g)
	walk.From(g.Roots...)
	live := walk.Reached
	d := garbage{live: append([]bool(nil), walk.Seen...)}
	note := func(objects []uint32, format string) {
		if len(objects) > 0 {
			d.notes = append(d.notes, fmt.Sprintf(format, len(objects), g.Bytes(objects)))
		}
	}
	for n := range uint32(len(g.Objects)) {
		for _, s := range g.layoutOf(n) {
			walk.From(g.slots(n)[s.Index])
		}
	}
	referred := len(walk.Reached)
	for n := range uint32(len(g.Objects)) {
		walk.From(n)
	}
	note(walk.Reached[len(live):referred], "%d objects (%v) hang only from soft, weak, phantom or finalizer references, and count as garbage.")
	note(walk.Reached[referred:], "%d objects (%v) that no root reaches are garbage.")

	liveBytes, placed := g.Bytes(live), append([]bool(nil), d.live...)
	if referred > len(live) {
		d.trees = g.plantTrees(placed, liveBytes, len(live))
	}
	var unlinked, large []uint32
	for i, n := range walk.Reached {
		switch {
		case placed[n]:
		case g.Objects[n].Size > liveBytes: // each object is live at its birth, so it would set the peak all alone
			large = append(large, n)
		case i < referred:
			unlinked = append(unlinked, n)
			fallthrough
		default:
			d.loose = append(d.loose, n)
		}
	}
	note(unlinked, "Of those that hang from such references, %d objects (%v) are not linked to them, so no collector keeps them.")
	note(large, "Of the garbage, %d objects (%v) are left out, as each is larger than the whole live heap.")
	return d
}

// plantTrees chooses the garbage that hangs from weak slots, and marks it as placed. A tree is alive while
// it is built, just after its holder, so it may be as large as the part of the live heap that is yet to come.
func (g *Graph) plantTrees(placed []bool, bytesToCome object.Bytes, objectsToCome int) map[uint32][][]link {
	trees := map[uint32][][]link{}
	g.inBuildOrder(func(l link, born bool) {
		if !born {
			return
		}
		holder := g.target(l)
		bytesToCome, objectsToCome = bytesToCome-g.Objects[holder].Size, objectsToCome-1
		for _, s := range g.layoutOf(holder) {
			var tree []link
			room := bytesToCome
			grow := func(l link) {
				if n := g.target(l); n != Null && !placed[n] && g.Objects[n].Size <= room && len(tree) < objectsToCome {
					placed[n], room, tree = true, room-g.Objects[n].Size, append(tree, l)
				}
			}
			if s.Strength != object.Value {
				grow(link{holder, s.Index})
			}
			for i := 0; i < len(tree); i++ {
				g.eachStrongLink(g.target(tree[i]), grow)
			}
			if tree != nil {
				trees[holder] = append(trees[holder], tree)
			}
		}
	})
	return trees
}

// inBuildOrder visits the links that make the live heap, each after the birth of its holder, and says
// whether its target is born there. An ephemeron's key, and then its value, come once the key is born.
func (g *Graph) inBuildOrder(visit func(l link, born bool)) {
	seen, waiting := make([]bool, len(g.Objects)), map[uint32][]ephemeron{}
	var stack []uint32
	follow := func(l link) {
		if n := g.target(l); n != Null {
			if visit(l, !seen[n]); !seen[n] {
				seen[n], stack = true, append(stack, n)
			}
		}
	}
	for i := range g.Roots {
		for follow(link{Null, uint32(i)}); len(stack) > 0; {
			n := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			g.eachStrongLink(n, follow)
			for _, e := range g.readyEphemerons(n, seen, waiting) {
				follow(e.key)
				follow(e.value)
			}
		}
	}
}
