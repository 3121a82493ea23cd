package heap

import "math"

// A Barrier hears of each store, after it is made. It charges for its own work.
type Barrier interface {
	Write(s Slot, old, value Ref)
}

// barriers is who hears of stores. Most barriers act on few of them, so the
// heap makes and charges their first test itself, as compiled code would.
type barriers struct {
	onSlots []filtered
	onRoots []Barrier
	// tests is how many barriers leave their first test to the heap.
	tests int64
	// heeded is the lowest generation into which a store concerns some barrier.
	heeded int
}

// A filtered barrier hears of stores into objects from a generation up.
type filtered struct {
	write func(s Slot, old, value Ref)
	from  int
}

const noGeneration = math.MaxInt

// OnWrite adds a barrier on stores into objects.
func (h *Heap) OnWrite(b Barrier) {
	h.onSlots, h.heeded = append(h.onSlots, filtered{write: b.Write}), 0
}

// OnRootWrite adds a barrier on stores into roots.
func (h *Heap) OnRootWrite(b Barrier) { h.onRoots = append(h.onRoots, b) }

// onWriteFrom adds a barrier whose test of each store the heap charges for, and returns its number.
func (b *barriers) onWriteFrom(generation int, write func(s Slot, old, value Ref)) int {
	b.onSlots = append(b.onSlots, filtered{write: write})
	b.tests++
	b.filter(len(b.onSlots)-1, generation)
	return len(b.onSlots) - 1
}

// filter sets the generation from which a barrier hears.
func (b *barriers) filter(barrier, generation int) {
	b.onSlots[barrier].from, b.heeded = generation, noGeneration
	for _, f := range b.onSlots {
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
	if *p = value; h.onSlots == nil {
		return
	}
	h.Count(Barriers, h.tests)
	if g := int(h.traits[o.Space].generation); g >= h.heeded {
		h.tell(g, s, old, value)
	}
}

var errNoSuchSlot = Faultf("it stored into a slot that the object does not have")

func (b *barriers) tell(generation int, s Slot, old, value Ref) {
	for _, f := range b.onSlots {
		if generation >= f.from {
			f.write(s, old, value)
		}
	}
}

// StoreRoot writes a root, through the barriers.
func (h *Heap) StoreRoot(root uint32, value Ref) {
	if h.onRoots == nil { // apart, so that it is inlined
		h.roots[root] = value
		return
	}
	h.storeRoot(root, value)
}

func (h *Heap) storeRoot(root uint32, value Ref) {
	old := h.roots[root]
	h.roots[root] = value
	for _, b := range h.onRoots {
		b.Write(Slot{0, root}, old, value)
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
