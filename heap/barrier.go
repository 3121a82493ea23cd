package heap

import "math"

// A Barrier hears of each store, after it is made. It charges for its own work.
type Barrier interface {
	Write(s Slot, old, value Ref)
}

// barriers is who hears of stores. Most barriers act on few of them, so the
// heap makes and charges their first test itself, as compiled code would.
type barriers struct {
	onSlots, onRoots Barrier // of every store; nil for none
	filtered         []filtered
	// heeded is the lowest generation from which a filtered barrier hears.
	heeded int
}

// A filtered barrier hears of stores into objects from a generation up.
type filtered struct {
	write func(s Slot, old, value Ref)
	from  int
}

const noGeneration = math.MaxInt

// A pair is two barriers, in turn.
type pair [2]Barrier

func (p *pair) Write(s Slot, old, value Ref) {
	p[0].Write(s, old, value)
	p[1].Write(s, old, value)
}

func chain(first, second Barrier) Barrier {
	if first == nil {
		return second
	}
	return &pair{first, second}
}

// OnWrite adds a barrier on stores into objects.
func (h *Heap) OnWrite(b Barrier) { h.onSlots = chain(h.onSlots, b) }

// OnRootWrite adds a barrier on stores into roots.
func (h *Heap) OnRootWrite(b Barrier) { h.onRoots = chain(h.onRoots, b) }

// onWriteFrom adds a barrier whose test of each store the heap charges for, and returns its number.
func (b *barriers) onWriteFrom(generation int, write func(s Slot, old, value Ref)) int {
	b.filtered = append(b.filtered, filtered{write: write})
	b.filter(len(b.filtered)-1, generation)
	return len(b.filtered) - 1
}

// filter sets the generation from which a barrier hears.
func (b *barriers) filter(barrier, generation int) {
	b.filtered[barrier].from, b.heeded = generation, noGeneration
	for _, f := range b.filtered {
		b.heeded = min(b.heeded, f.from)
	}
}

// Store writes a slot of an object, through the barriers.
func (h *Heap) Store(s Slot, value Ref) {
	o := &h.objects[s.Holder]
	if s.Index >= o.slots {
		panic(errNoSuchSlot)
	}
	p := &h.slots[o.first+s.Index]
	old := *p
	if *p = value; h.onSlots != nil {
		h.onSlots.Write(s, old, value)
	}
	if h.filtered == nil {
		return
	}
	h.chargeTests(1)
	if g := int(h.traits[o.Space].generation); g >= h.heeded {
		h.tell(g, s, old, value)
	}
}

func (h *Heap) chargeTests(stores int) { h.Count(Barriers, int64(stores*len(h.filtered))) }

var errNoSuchSlot = Faultf("it stored into a slot that the object does not have")

func (b *barriers) tell(generation int, s Slot, old, value Ref) {
	for _, f := range b.filtered {
		if generation >= f.from {
			f.write(s, old, value)
		}
	}
}

// StoreRoot writes a root, through the barriers.
func (h *Heap) StoreRoot(root uint32, value Ref) {
	old := h.roots[root]
	if h.roots[root] = value; h.onRoots != nil {
		h.onRoots.Write(Slot{0, root}, old, value)
	}
}

// AddRoot makes one more root, and returns its number.
func (h *Heap) AddRoot(value Ref) uint32 {
	h.roots = append(h.roots, 0)
	h.StoreRoot(uint32(len(h.roots)-1), value)
	return uint32(len(h.roots) - 1)
}

// Rewrite shows an object's slots to the barriers as if just written, for it has changed its standing.
func (h *Heap) Rewrite(r Ref) {
	for i, value := range h.Slots(r) {
		if value != 0 {
			h.Store(Slot{r, uint32(i)}, value)
		}
	}
}
