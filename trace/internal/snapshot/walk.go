package snapshot

// A Walk finds what objects reach through their slots.
type Walk struct {
	Seen    []bool   // by object
	Reached []uint32 // in the order of finding
	g       *Graph
}

// NewWalk starts a Walk that has seen nothing.
func NewWalk(g *Graph) *Walk { return &Walk{Seen: make([]bool, len(g.Objects)), g: g} }

// From adds some objects and all that they reach, and reports whether any was new.
func (w *Walk) From(objects ...uint32) bool {
	before := len(w.Reached)
	w.add(objects)
	for i := before; i < len(w.Reached); i++ {
		w.add(w.g.slots(w.Reached[i]))
	}
	return len(w.Reached) > before
}

func (w *Walk) add(objects []uint32) {
	for _, n := range objects {
		if n != Null && !w.Seen[n] {
			w.Seen[n], w.Reached = true, append(w.Reached, n)
		}
	}
}

// Forget goes back to when the Walk had reached so many objects.
func (w *Walk) Forget(reached int) {
	for _, n := range w.Reached[reached:] {
		w.Seen[n] = false
	}
	w.Reached = w.Reached[:reached]
}
