package trace

import "slices"

// A forest remembers the paths by which objects were found to be reachable,
// so that no search has to walk them again. A parent always refers to its
// child. An object is supported, and so reachable, if it or an ancestor
//
//   - is held by a root, or
//   - has a rooted descendant that refers back up to it link by link, as in a
//     doubly linked list.
//
// It is a link-cut tree (Sleator and Tarjan, 1983): each tree is split into
// paths, each path is a splay tree, and every operation takes amortized
// logarithmic time.
type forest struct {
	twigs    []twig // by ID; twig 0 is the empty splay tree
	rerooted []ID   // members whose root references may have changed since the last search
}

type twig struct {
	parent ID
	// In the splay tree, child[0] is the upper part of the path. At its root, up is the parent of the whole path.
	child [2]ID
	up    ID
	// holders counts the paths that hang from this object, and hold it from below.
	holders uint32

	member, rerooted bool
	rooted           bool
	twoWay           bool // it refers to its parent

	// These sum up the part of the path that is in this splay subtree.
	allTwoWay   bool
	anyHeld     bool
	holdsParent bool
}

func newForest(ids int) *forest {
	f := &forest{twigs: make([]twig, ids)}
	f.twigs[0].allTwoWay = true
	return f
}

func (t *twig) held() bool { return t.rooted || t.holders > 0 }

// supported reports whether the forest shows an object to be reachable.
func (f *forest) supported(id ID) bool {
	if f == nil || !f.twigs[id].member {
		return false
	}
	f.expose(id)
	return f.twigs[id].anyHeld
}

// top returns the root of an object's tree.
func (f *forest) top(id ID) ID {
	if f == nil || f.twigs[id].parent == 0 {
		return id
	}
	for f.expose(id); f.twigs[id].child[0] != 0; {
		id = f.twigs[id].child[0]
	}
	f.splay(id)
	return id
}

// graft hangs an object that is not supported from one that refers to it.
func (f *forest) graft(g *graph, id, parent ID) {
	for _, id := range [...]ID{id, parent} {
		if t := &f.twigs[id]; !t.member {
			t.member, t.rooted = true, g.nodes[id].roots > 0
			f.sum(id)
		}
	}
	if f.cut(id); f.top(parent) == id { // the new link would close a cycle
		f.cut(f.support(parent))
	}
	f.expose(id)
	f.expose(parent)
	t, slots := &f.twigs[id], g.slotsOf(id)
	// To miss a link back costs only time, and to look through a long array would cost more.
	t.parent, t.up, t.twoWay = parent, parent, slices.Contains(slots[:min(len(slots), smallSlots)], parent)
	f.sum(id)
}

// support returns the nearest ancestor that is held, or else the object itself.
func (f *forest) support(id ID) ID {
	if !f.supported(id) {
		return id
	}
	for {
		switch t := &f.twigs[id]; {
		case f.twigs[t.child[1]].anyHeld:
			id = t.child[1]
		case t.held():
			return id
		default:
			id = t.child[0]
		}
	}
}

func (f *forest) cut(id ID) {
	if t := &f.twigs[id]; t.parent != 0 {
		f.expose(id)
		f.twigs[t.child[0]].up = 0
		t.parent, t.child[0], t.twoWay = 0, 0, false
		f.sum(id)
	}
}

// stored follows a store into an object, or into a root if holder is 0.
func (f *forest) stored(holder, old, id ID) {
	if holder == 0 {
		f.reroot(old)
		f.reroot(id)
		return
	}
	if f.twigs[old].parent == holder {
		f.cut(old)
	}
	if t := &f.twigs[holder]; t.parent != 0 && (t.parent == old || t.parent == id) {
		f.expose(holder)
		t.twoWay = t.parent == id
		f.sum(holder)
	}
}

// reroot puts off the work of a change of root references, as most are undone before the next search.
func (f *forest) reroot(id ID) {
	if t := &f.twigs[id]; t.member && !t.rerooted {
		t.rerooted, f.rerooted = true, append(f.rerooted, id)
	}
}

func (f *forest) updateRoots(g *graph) {
	for len(f.rerooted) > 0 {
		id := pop(&f.rerooted)
		t := &f.twigs[id]
		if t.rerooted = false; t.member && t.rooted != (g.nodes[id].roots > 0) {
			f.expose(id)
			t.rooted = !t.rooted
			f.sum(id)
		}
	}
}

// remove takes out an object that has no children.
func (f *forest) remove(id ID) {
	f.cut(id)
	f.twigs[id] = twig{rerooted: f.twigs[id].rerooted}
}

// expose makes one path from the top of the tree to an object, with the object at the root of its splay tree.
func (f *forest) expose(id ID) {
	for at, below := id, ID(0); at != 0; at, below = f.twigs[at].up, at {
		f.splay(at)
		t := &f.twigs[at]
		if f.twigs[t.child[1]].holdsParent {
			t.holders++
		}
		if f.twigs[below].holdsParent {
			t.holders--
		}
		t.child[1] = below
		f.sum(at)
	}
	f.splay(id)
}

func (f *forest) sum(id ID) {
	t := &f.twigs[id]
	above, below := &f.twigs[t.child[0]], &f.twigs[t.child[1]]
	t.allTwoWay = above.allTwoWay && t.twoWay && below.allTwoWay
	t.anyHeld = above.anyHeld || t.held() || below.anyHeld
	t.holdsParent = above.holdsParent || above.allTwoWay && t.twoWay && (t.held() || below.holdsParent)
}

// side says which child an object is in its splay tree, or -1 at the root.
func (f *forest) side(id ID) int { return slices.Index(f.twigs[f.twigs[id].up].child[:], id) }

func (f *forest) splay(id ID) {
	for side := f.side(id); side >= 0; side = f.side(id) {
		up := f.twigs[id].up
		if upper := f.side(up); upper == side {
			f.rotate(up)
		} else if upper >= 0 {
			f.rotate(id)
		}
		f.rotate(id)
	}
}

func (f *forest) rotate(id ID) {
	t, side := &f.twigs[id], f.side(id)
	up, inner := t.up, t.child[1-side]
	u := &f.twigs[up]
	if upper := f.side(up); upper >= 0 {
		f.twigs[u.up].child[upper] = id
	}
	if inner != 0 {
		f.twigs[inner].up = up
	}
	t.up, t.child[1-side], u.up, u.child[side] = u.up, up, id, inner
	f.sum(up)
	f.sum(id)
}
