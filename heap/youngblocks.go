package heap

// YoungBlocks notes the blocks of a space of size classes that hold young objects, so that a sweep can visit only those.
type YoungBlocks struct {
	space  *Blocks
	young  Flags
	blocks []int32
	noted  Table[bool]
}

// NewYoungBlocks starts the notes, for a collector whose young objects have this bit.
func NewYoungBlocks(b *Blocks, young Flags) *YoungBlocks { return &YoungBlocks{space: b, young: young} }

// Note records the block of an object that the space has just placed.
func (y *YoungBlocks) Note(o *Object) {
	n := y.space.offset(o) >> (y.space.shift & 63)
	if noted := y.noted.At(uint32(n)); !*noted {
		*noted, y.blocks = true, append(y.blocks, int32(n))
	}
}

// Sweep frees the objects that are still young, at the price of any sweep of their blocks.
func (y *YoungBlocks) Sweep() {
	b := y.space
	h := b.heap
	defer h.Machine.Divide(h.Machine.Spent(), len(y.blocks))
	for _, n := range y.blocks {
		*y.noted.Known(uint32(n)) = false
		k := &b.blocks[n]
		if len(k.cells) == 0 {
			continue
		}
		for _, r := range k.cells {
			switch {
			case r&freeCell != 0:
			case h.objects[r].Flags&y.young == 0:
				h.objects[r].Flags |= Marked // which the sweep clears
			case h.objects[r].rare&heldWeakly != 0:
				h.Weak.ClearReferrers(r)
			}
		}
		c := &b.classes[k.class]
		y.unlist(c, k)
		c.unswept, b.unswept = append(c.unswept, n), b.unswept+1
		b.sweepNext(c)
	}
	y.blocks = y.blocks[:0]
}

// unlist takes a block from those that its class allocates in.
func (y *YoungBlocks) unlist(c *sizeClass, k *block) {
	if k.listed == 0 {
		return
	}
	last := c.open[len(c.open)-1]
	c.open[k.listed-1], y.space.blocks[last].listed = last, k.listed
	c.open, k.listed = c.open[:len(c.open)-1], 0
}

// ReleaseYoung sweeps a list of large objects: it frees those that still have the young bit, and returns the list emptied.
func ReleaseYoung(h *Heap, large []Ref, young Flags) []Ref {
	h.Count(SweptCells, int64(len(large)))
	for _, r := range large {
		if h.objects[r].Flags&young != 0 {
			h.Release(r)
		}
	}
	return large[:0]
}
