package heap

import (
	"github.com/gcsim-project/gcsim/internal/hostmem"
	"github.com/gcsim-project/gcsim/object"
)

// A Remembered set records where an old object may refer to a younger one.
type Remembered interface {
	Remember(Slot)
	// Take empties the set, and returns the slots to scan. They are good until the next Take.
	Take() []Slot
}

// A SlotSet remembers slots of objects exactly, each once.
type SlotSet struct {
	heap         *Heap
	bits         [2]Table[uint64] // by SlotNumber
	table        sideTable
	slots, taken []Slot
}

// entryBytes is what a remembered slot costs a real runtime: its address.
const entryBytes = 8

// NewSlotSet makes an empty set.
func NewSlotSet(h *Heap) *SlotSet {
	s := &SlotSet{heap: h, table: newSideTable(h, 6)}
	h.AddTable(func() object.Bytes { return entryBytes * object.Bytes(max(len(s.slots), len(s.taken))) })
	return s
}

func (s *SlotSet) bit(slot Slot) (word *uint64, bit uint64) {
	part, i := s.heap.slotNumber(slot).split()
	return s.bits[part].At(i / 64), 1 << (i % 64)
}

// Add adds a slot, and reports whether it is new to the set.
func (s *SlotSet) Add(slot Slot) bool {
	s.table.touch(s.heap, s.heap.objects[slot.Holder].slotAddress(slot.Index))
	word, bit := s.bit(slot)
	if *word&bit != 0 {
		return false
	}
	if *word |= bit; len(s.slots) == cap(s.slots) {
		s.slots = hostmem.Reserve(s.slots, len(s.slots)+1)
	}
	s.slots = append(s.slots, slot)
	return true
}

// Remember implements Remembered.
func (s *SlotSet) Remember(slot Slot) {
	if s.Add(slot) {
		s.heap.Count(RememberedStores, 1)
	}
}

// Len returns the number of slots in the set.
func (s *SlotSet) Len() int { return len(s.slots) }

// Take implements Remembered.
func (s *SlotSet) Take() []Slot {
	s.slots, s.taken = s.taken[:0], s.slots
	for _, slot := range s.taken {
		word, _ := s.bit(slot)
		*word = 0
	}
	return s.taken
}

// A Boundary is the generational barrier. It remembers a store only if
// the target can be collected before the holder.
type Boundary struct {
	heap *Heap
	set  Remembered
	// eternal takes immortals' slots, so that only those written are scanned, even with cards.
	eternal *SlotSet
	oldest  Generation
	// EveryStore remembers any store into an older object, as an unconditional card mark does.
	EveryStore bool
}

// NewBoundary installs the barrier. Give each space its generation with SetGeneration.
// Only full collections, which need no barrier, collect the oldest.
func NewBoundary(h *Heap, set Remembered, oldest Generation) *Boundary {
	b := &Boundary{heap: h, set: set, eternal: NewSlotSet(h), oldest: oldest}
	NewFilter(h, 1, Barriers, BarrierFunc(b.write))
	h.slid = append(h.slid, b.rescan)
	return b
}

func (b *Boundary) write(s Slot, _, value Ref) {
	if b.EveryStore && b.heap.GenerationOf(s.Holder) != Eternal {
		b.set.Remember(s)
	} else {
		b.Keep(s, value)
	}
}

// Keep remembers a slot if it crosses the boundary. Make it the Scanned of a Tracer
// whose survivors may stay young, as an object that it promotes may then refer to one of them.
func (b *Boundary) Keep(s Slot, target Ref) {
	switch g := b.heap.GenerationOf(s.Holder); {
	case min(g, b.oldest) <= b.heap.GenerationOf(target):
	case g == Eternal:
		b.eternal.Remember(s)
	default:
		b.set.Remember(s)
	}
}

// Scan traces the slots by which generations above g may refer to those up to g.
func (b *Boundary) Scan(t *Tracer, g Generation) {
	h := b.heap
	// Both are taken first, as tracing adds to them.
	for _, slots := range [][]Slot{b.set.Take(), b.eternal.Take()} {
		kept := slots[:0]
		for _, s := range slots {
			if h.objects[s.Holder].Space != 0 && h.GenerationOf(s.Holder) > g {
				kept = append(kept, s)
			}
		}
		t.Slots(kept, b.Keep)
	}
}

// Rebuild starts again after a collection that moved old objects.
func (b *Boundary) Rebuild() {
	h := b.heap
	if cards, ok := b.set.(*Cards); ok {
		cards.clean() // their objects have gone, so there is nothing to take
	} else {
		b.set.Take()
	}
	youngest := Eternal
	for _, s := range h.Spaces() {
		if l := s.Accounts(); l.Used > 0 {
			youngest = min(youngest, l.Generation())
		}
	}
	for _, s := range h.Spaces() {
		if g := s.Accounts().Generation(); g > youngest && g != Eternal {
			s.Each(b.rescan)
		}
	}
}

func (b *Boundary) rescan(r Ref) {
	h := b.heap
	g := h.GenerationOf(r)
	if g == 0 {
		return
	}
	slots := h.Slots(r)
	h.Count(ScannedSlots, int64(len(slots)))
	for i, target := range slots {
		if h.GenerationOf(target) < g { // spares most calls
			b.Keep(Slot{r, uint32(i)}, target)
		}
	}
}

// immortals holds the immortal objects. They are never traced: the slots in
// which they hold mortal objects are remembered, and serve as roots.
type immortals struct {
	space *Bump
	slots *SlotSet
}

func newImmortals(h *Heap) *immortals {
	m := &immortals{NewBump(h, "immortal"), NewSlotSet(h)}
	m.space.SetGeneration(Eternal)
	NewFilter(h, int(Eternal), Barriers, m)
	return m
}

// Write implements Barrier.
func (m *immortals) Write(s Slot, _, value Ref) {
	h := m.space.heap
	if h.objects[s.Holder].Space == m.space.ID && h.GenerationOf(value) != Eternal {
		m.slots.Remember(s)
	}
}
