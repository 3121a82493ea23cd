package heap

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/gcsim-project/gcsim/object"
)

// Cards is a card table. It remembers only which stretch of addresses was
// written, so every slot on a dirty card is scanned, even in dead objects.
//
// A small object's slots are on the card of its header. Those of one larger
// than a card are spread evenly over it, as an array's are.
type Cards struct {
	heap  *Heap
	shift uint
	table sideTable
	// pages holds the table's bits where there are any, so that a huge heap needs little host memory.
	pages    map[Address]*cardPage
	lastPage *cardPage
	lastKey  Address
	dirty    []card
	slots    []Slot
}

const cardsPerPage = 1 << 15

type cardPage [cardsPerPage / 64]uint64

type card struct {
	number Address
	space  SpaceID
}

// scannable is a space that can find the objects on a stretch of addresses, in address order.
type scannable interface {
	overlapping(from, to Address, visit func(Ref))
}

// NewCards makes a table whose cards cover size bytes, a power of two.
func NewCards(h *Heap, size object.Bytes) *Cards {
	c := &Cards{heap: h, shift: uint(bits.TrailingZeros64(uint64(size))), pages: map[Address]*cardPage{}, lastKey: -1}
	c.table = newSideTable(h, c.shift)
	h.AddTable(c.Bytes)
	return c
}

// Bytes returns the size of the table: a byte per card of the whole heap.
func (c *Cards) Bytes() object.Bytes { return c.heap.limit >> c.shift }

// stride returns the distance between an object's slots: 0 if all count as at its header.
func (c *Cards) stride(o *Object) Address {
	if o.Size>>c.shift == 0 || o.slots() == 0 {
		return 0
	}
	return Address(o.Size) / Address(o.slots())
}

func (c *Cards) word(k card) (word *uint64, bit uint64) {
	// Neighbouring spaces may share a card, and each has its own bit for it.
	n := k.number + Address(k.space)
	if key := n / cardsPerPage; key != c.lastKey {
		if c.lastKey, c.lastPage = key, c.pages[key]; c.lastPage == nil {
			c.lastPage = new(cardPage)
			c.pages[key] = c.lastPage
		}
	}
	return &c.lastPage[n%cardsPerPage/64], 1 << (n % 64)
}

// Remember implements Remembered.
func (c *Cards) Remember(s Slot) {
	o := &c.heap.objects[s.Holder]
	k := card{(o.Address + Address(s.Index)*c.stride(o)) >> c.shift, o.Space}
	c.table.touch(c.heap, k.number<<c.shift)
	if word, bit := c.word(k); *word&bit == 0 {
		*word |= bit
		c.dirty = append(c.dirty, k)
		c.heap.Count(RememberedStores, 1)
	}
}

// RememberAll dirties every card that has a slot of the object.
func (c *Cards) RememberAll(r Ref) {
	for i := range c.heap.objects[r].slots() {
		c.Remember(Slot{r, i})
	}
}

func (c *Cards) clean() {
	for _, k := range c.dirty {
		word, _ := c.word(k)
		*word = 0
	}
	c.dirty = c.dirty[:0]
}

// Take implements Remembered. As in HotSpot, runs of dirty cards come from
// high addresses to low, and the slots within a run ascend.
func (c *Cards) Take() []Slot {
	slices.SortFunc(c.dirty, func(a, b card) int {
		return cmp.Or(cmp.Compare(b.space, a.space), cmp.Compare(b.number, a.number))
	})
	c.slots = c.slots[:0]
	for i := 0; i < len(c.dirty); {
		last, first := c.dirty[i], c.dirty[i]
		for i++; i < len(c.dirty) && c.dirty[i] == (card{first.number - 1, first.space}); i++ {
			first = c.dirty[i]
		}
		c.gather(first.space, first.number<<c.shift, (last.number+1)<<c.shift)
	}
	c.clean()
	return c.slots
}

func (c *Cards) gather(id SpaceID, from, to Address) {
	space, ok := c.heap.spaces[id].(scannable)
	if !ok {
		panic(Faultf("it put cards on the space %q, which cannot scan them", c.heap.spaces[id].Accounts().Name))
	}
	space.overlapping(from, to, func(r Ref) {
		o := &c.heap.objects[r]
		first, end := Address(0), Address(o.slots())
		if stride := c.stride(o); stride > 0 {
			first = (max(from-o.Address, 0) + stride - 1) / stride
			end = min(end, (to-o.Address+stride-1)/stride)
		} else if o.Address < from {
			return
		}
		if more := int(end - first); len(c.slots)+more > cap(c.slots) {
			c.slots = growList(c.slots, more, inlineSlots*cap(c.heap.objects)+cap(c.heap.slots))
		}
		for i := first; i < end; i++ {
			c.slots = append(c.slots, Slot{r, uint32(i)})
		}
	})
}
