package snapshot

// A Walk finds what objects keep alive.
type Walk struct {
	Seen    []bool   // by object
	Reached []uint32 // in the order of finding
	g       *Graph
	waiting map[uint32][]ephemeron // by key
}

// NewWalk starts a Walk that has seen nothing.
func NewWalk(g *Graph) *Walk {
	return &Walk{Seen: make([]bool, len(g.Objects)), g: g, waiting: map[uint32][]ephemeron{}}
}

// From adds some objects and all that they reach, and reports whether any was new.
func (w *Walk) From(objects ...uint32) bool {
	before := len(w.Reached)
	for _, n := range objects {
		w.add(n)
	}
	for i := before; i < len(w.Reached); i++ {
		w.g.eachStrongLink(w.Reached[i], w.follow)
		for _, e := range w.g.readyEphemerons(w.Reached[i], w.Seen, w.waiting) {
			w.follow(e.value)
		}
	}
	return len(w.Reached) > before
}

func (w *Walk) follow(l link) { w.add(w.g.target(l)) }

func (w *Walk) add(n uint32) {
	if n != Null && !w.Seen[n] {
		w.Seen[n], w.Reached = true, append(w.Reached, n)
	}
}

// Forget goes back to when the Walk had reached so many objects. It is for graphs without ephemerons.
func (w *Walk) Forget(reached int) {
	for _, n := range w.Reached[reached:] {
		w.Seen[n] = false
	}
	w.Reached = w.Reached[:reached]
}
