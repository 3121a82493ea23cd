package heap

import (
	"math"
	"math/bits"

	"github.com/gcsim-project/gcsim/internal/hostmem"
	"github.com/gcsim-project/gcsim/object"
)

// Blocks is a space of size classes: each block is cut into equal cells. It
// never moves an object, and sweeps lazily, a block at a time.
type Blocks struct {
	Ledger
	size, largest object.Bytes
	shift         uint
	classOf       []uint8 // by footprint in words
	classes       []sizeClass
	blocks        []block
	empty         []int32 // blocks that belong to no class, and commit nothing
	unswept       int     // blocks that await sweeping
	turn          int     // the class that SweepSome tries first
	// Allocated less allocatedAt is all recent allocation. Like each class's demand, it is halved at each sweep.
	allocatedAt object.Bytes
}

type sizeClass struct {
	cell    uint32
	open    []int32 // blocks that have a free cell, or had one
	unswept []int32
	// free is in its blocks' free cells. demand is what it has given out, halved at each sweep.
	free, demand object.Bytes
}

// A free cell holds freeCell plus the number of the next free one.
const (
	freeCell Ref = 1 << 31
	noCell       = 1<<31 - 1
)

type block struct {
	cells   []Ref
	free    int32 // the first free cell, or noCell
	live    int32
	cell    uint32
	listed  int32 // its index in its class's open list, plus 1
	class   uint8
	unswept bool
}

// NewBlocks makes the space. Classes are a word apart up to 128 bytes, and an eighth apart above.
func NewBlocks(h *Heap, name string) *Blocks {
	b := &Blocks{size: h.BlockSize()}
	b.largest = b.size/4 - h.header
	b.Exact, b.shift = true, uint(bits.TrailingZeros64(uint64(b.size)))
	for cell := uint32(align); object.Bytes(cell) <= b.size/4; cell += max(align, uint32(1)<<(bits.Len32(cell)-4)) {
		for len(b.classOf) <= int(cell/align) {
			b.classOf = append(b.classOf, uint8(len(b.classes)))
		}
		b.classes = append(b.classes, sizeClass{cell: cell})
	}
	h.Open(b, name, Unbounded, ListAllocations)
	return b
}

// Largest returns the size of the largest object that a cell can take.
func (b *Blocks) Largest() object.Bytes { return b.largest }

// Cell implements Space.
func (b *Blocks) Cell(o *Object) object.Bytes {
	return object.Bytes(b.classes[b.classFor(b.heap.Footprint(o))].cell)
}

func (b *Blocks) classFor(footprint object.Bytes) uint8 { return b.classOf[uint64(footprint)/align] }

// Room implements Space.
func (b *Blocks) Room() (n object.Bytes) {
	for i := range b.classes {
		n += b.classes[i].free
	}
	return n
}

// Headroom estimates how much more the program can allocate, here and elsewhere, if it
// goes on asking for the same sizes. Free cells are of use only to their own class.
func (b *Blocks) Headroom() object.Bytes {
	total, spare := float64(max(b.heap.Allocated()-b.allocatedAt, 1)), float64(b.heap.Uncommitted())
	// Each pass finds the classes whose free cells would not last, and shares out the spare memory among them.
	for bytes := math.Inf(1); ; {
		short, supply := 1.0, spare
		for i := range b.classes {
			c := &b.classes[i]
			if share := float64(c.demand) / total; share*bytes > float64(c.free) {
				supply += float64(c.free)
			} else {
				short -= share
			}
		}
		if next := supply / short; short > 0 && next < bytes {
			bytes = next
		} else {
			return min(object.Bytes(bytes), b.heap.Uncommitted()+b.Room())
		}
	}
}

// Place implements Space, for objects up to Largest.
func (b *Blocks) Place(r Ref) bool {
	o := &b.heap.objects[r]
	class := b.classFor(b.heap.Footprint(o))
	c := &b.classes[class]
	if len(c.open) == 0 && !b.refill(class) {
		return false
	}
	n := c.open[len(c.open)-1]
	k := &b.blocks[n]
	i := k.free
	k.free, k.cells[i] = int32(k.cells[i]&^freeCell), r
	b.took(c, k, 1)
	b.Put(o, object.Bytes(n)<<(b.shift&63)+k.bytes(int(i)), k.bytes(1))
	return true
}

// took accounts for cells taken from the block that a class is filling.
func (b *Blocks) took(c *sizeClass, k *block, cells int) {
	k.live += int32(cells)
	c.free, c.demand = c.free-k.bytes(cells), c.demand+k.bytes(cells)
	if k.free == noCell {
		c.open, k.listed = c.open[:len(c.open)-1], 0
	}
}

// Allot implements BulkSpace.
func (b *Blocks) Allot(births []Birth, below, room object.Bytes) (done int) {
	for done < len(births) && births[done].Size < below {
		size := births[done].Size
		footprint := b.heap.footprint(size)
		c := &b.classes[b.classFor(footprint)]
		if len(c.open) == 0 || footprint > room {
			break
		}
		n := c.open[len(c.open)-1]
		k, start, first := &b.blocks[n], object.Bytes(n)<<(b.shift&63), done
		free, highest := k.free, k.free
		for ; done < len(births) && births[done].Size == size && free != noCell && footprint <= room; done++ {
			room -= footprint
			birth := &births[done]
			birth.Cell, birth.Address = uint32(free), b.Base+Address(start+k.bytes(int(free)))
			free, highest = int32(k.cells[free]&^freeCell), max(highest, free)
		}
		k.free = free
		b.took(c, k, done-first)
		b.use(start+k.bytes(int(highest)+1), k.bytes(done-first))
	}
	return done
}

// Enrol implements BulkSpace.
func (b *Blocks) Enrol(births []Birth, refs []Ref) {
	blocks, base, shift := b.blocks, b.Base, b.shift&63
	for i, r := range refs[:len(births)] {
		blocks[(births[i].Address-base)>>shift].cells[births[i].Cell] = r
	}
}

// refill finds the class a block with a free cell: by sweeping its own, or else a new one.
func (b *Blocks) refill(class uint8) bool {
	c := &b.classes[class]
	// A class that took a new block at the first full one would gain a block in each cycle, which one survivor
	// can pin. So it looks as far as Go's allocator does, or until it has emptied a block.
	const patience = 100
	for tried, committed := 1, b.Committed; len(c.unswept) > 0; tried++ {
		b.sweepNext(c)
		if len(c.open) > 0 {
			return true
		}
		if (b.Committed < committed || tried >= patience) && b.heap.Uncommitted() >= b.size {
			break
		}
	}
	if !b.Commit(b.size) {
		return len(c.open) > 0
	}
	n := int32(len(b.blocks))
	if last := len(b.empty) - 1; last >= 0 {
		n, b.empty = b.empty[last], b.empty[:last]
	} else {
		b.blocks = append(b.blocks, block{})
	}
	k := &b.blocks[n]
	count := int(b.size) / int(c.cell)
	cells := hostmem.Reserve(k.cells[:0], count)[:count]
	for i := range cells {
		cells[i] = freeCell | Ref(i+1)
	}
	cells[len(cells)-1] = freeCell | noCell
	*k = block{cells: cells, cell: c.cell, class: class}
	c.free += k.bytes(len(cells))
	b.list(n)
	return true
}

func (k *block) bytes(cells int) object.Bytes { return object.Bytes(cells) * object.Bytes(k.cell) }

func (b *Blocks) list(n int32) {
	k := &b.blocks[n]
	c := &b.classes[k.class]
	c.open = append(c.open, n)
	k.listed = int32(len(c.open))
}

// retire gives an empty block back to the heap.
func (b *Blocks) retire(n int32) {
	k := &b.blocks[n]
	if c := &b.classes[k.class]; k.listed != 0 {
		last := c.open[len(c.open)-1]
		c.open[k.listed-1], b.blocks[last].listed = last, k.listed
		c.open = c.open[:len(c.open)-1]
	}
	b.classes[k.class].free -= k.bytes(len(k.cells))
	*k = block{cells: k.cells[:0]}
	b.empty = append(b.empty, n)
	b.Uncommit(b.size)
}

// Remove implements Space.
func (b *Blocks) Remove(r Ref) {
	offset := b.offset(&b.heap.objects[r])
	n := int32(offset >> (b.shift & 63))
	k := &b.blocks[n]
	i := uint32(offset&(b.size-1)) / k.cell
	k.cells[i], k.free = freeCell|Ref(k.free), int32(i)
	k.live--
	b.classes[k.class].free += k.bytes(1)
	b.Drop(k.bytes(1))
	switch {
	case k.unswept:
	case k.listed == 0:
		b.list(n)
	case k.live == 0 && len(b.classes[k.class].open) > 1:
		// A class keeps its last block, or one object coming and going would cut a block each time.
		b.retire(n)
	}
}

// Sweep starts to sweep what marking left unmarked. Allocation, SweepSome or FinishSweeping does the work.
func (b *Blocks) Sweep() {
	for i := range b.classes {
		c := &b.classes[i]
		c.open, c.demand = c.open[:0], c.demand/2
	}
	b.allocatedAt += (b.heap.Allocated() - b.allocatedAt) / 2
	// The lists are stacks, so that low addresses are swept, and filled, first.
	for n := len(b.blocks) - 1; n >= 0; n-- {
		if k := &b.blocks[n]; len(k.cells) > 0 {
			k.listed, k.unswept = 0, true
			b.classes[k.class].unswept = append(b.classes[k.class].unswept, int32(n))
			b.unswept++
		}
	}
	b.garbage = max(b.Used-b.heap.traits[b.ID].marked, 0)
}

// SweepSome implements Sweeper. With nothing to sweep, it gives back the empty blocks that classes kept.
func (b *Blocks) SweepSome() bool {
	if b.unswept == 0 {
		return b.retireKept()
	}
	for len(b.classes[b.turn].unswept) == 0 {
		b.turn = (b.turn + 1) % len(b.classes)
	}
	b.sweepNext(&b.classes[b.turn])
	return true
}

func (b *Blocks) retireKept() bool {
	for i := range b.classes {
		if open := b.classes[i].open; len(open) > 0 && b.blocks[open[0]].live == 0 {
			b.retire(open[0])
			return true
		}
	}
	return false
}

func (b *Blocks) sweepNext(c *sizeClass) {
	h, n := b.heap, c.unswept[len(c.unswept)-1]
	c.unswept = c.unswept[:len(c.unswept)-1]
	k := &b.blocks[n]
	h.frees.dead = hostmem.Reserve(h.frees.dead, len(k.cells))
	dead := k.sift(h.objects, h.frees.dead[:len(k.cells)])
	swept := h.frees.freeAll(h.frees.dead[:dead])
	h.Log.Swept += swept
	k.live, k.unswept = k.live-int32(dead), false
	c.free += k.bytes(dead)
	b.Drop(k.bytes(dead))
	b.garbage = max(b.garbage-k.bytes(dead), 0)
	if b.unswept--; b.unswept == 0 {
		b.garbage = 0
	}
	if k.free == noCell {
		h.Count(SweptCells, 1) // the mark bits show at a glance that the block is full
		return
	}
	h.Count(SweptCells, int64(len(k.cells)))
	if k.live == 0 {
		b.retire(n)
	} else {
		h.Machine.Stream(b.Base+Address(n)<<b.shift, int64(b.size)) // to link its free cells
		b.list(n)
	}
}

// sift clears the marks, links the other cells as free, lists the objects that were in those, and returns how many.
func (k *block) sift(objects []Object, dead []Ref) (n int) {
	cells, free := k.cells, Ref(noCell)
	for i := len(cells) - 1; i >= 0; i-- {
		if r := cells[i]; r&freeCell == 0 {
			if o := &objects[r]; o.Flags&Marked != 0 {
				o.Flags &^= Marked
				continue
			}
			dead[n] = r
			n++
		}
		cells[i], free = freeCell|free, Ref(i)
	}
	k.free = int32(free)
	return n
}

// Each implements Space.
func (b *Blocks) Each(visit func(Ref)) {
	for n := range b.blocks {
		visitCells(b.blocks[n].cells, visit)
	}
}

func visitCells(cells []Ref, visit func(Ref)) {
	for _, r := range cells {
		if r&freeCell == 0 {
			visit(r)
		}
	}
}

func (b *Blocks) overlapping(from, to Address, visit func(Ref)) {
	low, high := object.Bytes(max(from-b.Base, 0)), object.Bytes(to-b.Base)
	for n := low >> b.shift; n < object.Bytes(len(b.blocks)) && n<<b.shift < high; n++ {
		if k := &b.blocks[n]; len(k.cells) > 0 {
			start, cell := n<<b.shift, k.bytes(1)
			last := min((high-start+cell-1)/cell, object.Bytes(len(k.cells)))
			visitCells(k.cells[min(max(low-start, 0)/cell, last):last], visit)
		}
	}
}
