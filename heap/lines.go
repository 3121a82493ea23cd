package heap

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/gcsim-project/gcsim/internal/hostmem"
	"github.com/gcsim-project/gcsim/object"
)

// Lines is a mark-region space: blocks cut into lines. It allocates by bumping
// through runs of free lines, and gets memory back a line at a time.
type Lines struct {
	Ledger
	size      object.Bytes
	shift     uint
	lineShift uint
	blocks    []lineBlock
	empty     []int32 // blocks that commit nothing
	// recyclable is a stack of blocks that have free lines, lowest on top.
	recyclable []int32
	// touched lists the blocks that have gained objects since the last sweep, and holed those that Remove has taken from.
	touched, holed []int32
	// Objects larger than a line that miss the current hole go to overflow, so the hole is not wasted.
	current, overflow run
	room              object.Bytes
	// Headroom is memory that Place leaves uncommitted, for defragmentation to copy into.
	Headroom object.Bytes
	// counted says that reference counts show which lines are in use, so none is marked.
	counted bool
}

// A run is the free stretch that allocation is in, as offsets in the space.
type run struct{ at, end object.Bytes }

const maxLines = 256

type lineBlock struct {
	members []Ref // 0 is a hole
	// settled counts the first members, which were there when the lines were counted.
	settled int
	lines   [maxLines / 64]uint64 // set if in use
	live    object.Bytes          // when the lines were counted
	free    object.Bytes          // in free lines that allocation has yet to reach
	inUse   bool
	touched bool
	holed   bool
	// condemned says that its survivors are to be evacuated.
	condemned bool
	// opened says that allocation has entered it since the last sweep, and clean that it was empty then.
	opened, clean bool
	// sparse keeps allocation out, as it is to be condemned later.
	sparse bool
}

// NewLines makes the space, with lines of 128 bytes.
func NewLines(h *Heap, name string) *Lines {
	s := &Lines{size: h.BlockSize()}
	s.shift = uint(bits.TrailingZeros64(uint64(s.size)))
	s.lineShift = min(s.shift-3, 7)
	h.Open(s, name, Unbounded, BumpAllocations)
	h.AddTable(func() object.Bytes { return s.Committed >> s.lineShift })
	return s
}

// KeepMarks makes the marks sticky: a sweep leaves them set, so that a marked object is an old one.
func (s *Lines) KeepMarks() { s.heap.traits[s.ID].sticky = true }

// Largest returns the size of the largest object that the space takes.
func (s *Lines) Largest() object.Bytes { return s.size/4 - s.heap.header }

// Cell implements Space.
func (s *Lines) Cell(o *Object) object.Bytes { return s.heap.Footprint(o) }

// Room implements Space.
func (s *Lines) Room() object.Bytes { return s.room + s.current.end - s.current.at }

// Place implements Space, for objects up to Largest.
func (s *Lines) Place(r Ref) bool {
	o := &s.heap.objects[r]
	n, in := s.heap.Footprint(o), &s.current
	if in.at+n > in.end {
		if in = s.findRun(n); in == nil {
			return false
		}
	}
	k := &s.blocks[in.at>>(s.shift&63)]
	k.members = append(k.members, r)
	s.Put(o, in.at, n)
	in.at += n
	return true
}

// Allot implements BulkSpace.
func (s *Lines) Allot(births []Birth, below, room object.Bytes) int {
	n, bytes := s.LayOut(births, below, min(room, s.current.end-s.current.at), s.current.at)
	s.current.at += bytes
	return n
}

// Enrol implements BulkSpace.
func (s *Lines) Enrol(births []Birth, refs []Ref) {
	k := &s.blocks[(births[0].Address-s.Base)>>s.shift]
	k.members = append(hostmem.Reserve(k.members, len(k.members)+len(refs)), refs...)
}

func (s *Lines) findRun(n object.Bytes) *run {
	if n>>s.lineShift > 0 && (s.overflow.at+n <= s.overflow.end || s.current.at < s.current.end && s.takeBlock(&s.overflow)) {
		return &s.overflow
	}
	for s.nextHole() || s.takeBlock(&s.current) {
		if s.current.at+n <= s.current.end {
			return &s.current
		}
	}
	if s.overflow.at+n <= s.overflow.end {
		return &s.overflow
	}
	return nil
}

func (k *lineBlock) used(line int) bool { return k.lines[line/64]&(1<<(line%64)) != 0 }

// nextHole moves the current run to the next free lines.
func (s *Lines) nextHole() bool {
	for lines := int(s.size >> s.lineShift); len(s.recyclable) > 0; s.recyclable = s.recyclable[:len(s.recyclable)-1] {
		n := s.recyclable[len(s.recyclable)-1]
		k, base, first := &s.blocks[n], object.Bytes(n)<<s.shift, 0
		if k.free == 0 {
			continue
		}
		if base < s.current.end && s.current.end <= base+s.size {
			first = int((s.current.end - base) >> s.lineShift)
		}
		for k.used(first) {
			first++
		}
		end := first
		for end < lines && !k.used(end) {
			end++
		}
		s.heap.Count(FreeListSteps, 1)
		s.current = run{base + object.Bytes(first)<<s.lineShift, base + object.Bytes(end)<<s.lineShift}
		s.setFree(k, k.free-(s.current.end-s.current.at))
		k.opened = true
		s.touch(n)
		return true
	}
	return false
}

func (s *Lines) setFree(k *lineBlock, free object.Bytes) { s.room, k.free = s.room+free-k.free, free }

func (s *Lines) takeBlock(into *run) bool {
	if s.heap.Uncommitted() < s.size+s.Headroom || !s.Commit(s.size) {
		return false
	}
	n := int32(len(s.blocks))
	if last := len(s.empty) - 1; last >= 0 {
		n, s.empty = s.empty[last], s.empty[:last]
	} else {
		s.blocks = append(s.blocks, lineBlock{})
	}
	k := &s.blocks[n]
	k.inUse, k.opened, k.clean = true, true, true
	s.touch(n)
	*into = run{object.Bytes(n) << s.shift, object.Bytes(n+1) << s.shift}
	return true
}

func (s *Lines) touch(n int32) {
	if k := &s.blocks[n]; !k.touched {
		k.touched, s.touched = true, append(s.touched, n)
	}
}

func (s *Lines) blockOf(o *Object) int32 { return int32(s.offset(o) >> s.shift) }

// Remove implements Space.
func (s *Lines) Remove(r Ref) {
	h := s.heap
	o := &h.objects[r]
	k := &s.blocks[s.blockOf(o)]
	if i := *h.positions.At(uint32(r)); int(i) >= len(k.members) || k.members[i] != r {
		for i, member := range k.members {
			*h.positions.At(uint32(member)) = uint32(i)
		}
	}
	k.members[*h.positions.At(uint32(r))] = 0
	s.hole(s.blockOf(o))
	s.Drop(s.Cell(o))
}

func (s *Lines) hole(n int32) {
	s.touch(n)
	if k := &s.blocks[n]; !k.holed {
		k.holed, k.settled, s.holed = true, 0, append(s.holed, n)
	}
}

// Each implements Space.
func (s *Lines) Each(visit func(Ref)) {
	for n := range s.blocks {
		for _, r := range s.blocks[n].members {
			if r != 0 {
				visit(r)
			}
		}
	}
}

// Waste returns the memory that lines in use held, beyond their live objects, when they were last counted.
func (s *Lines) Waste() (n object.Bytes) {
	for i := range s.blocks {
		if k := &s.blocks[i]; k.live > 0 {
			n += s.size - k.live
		}
	}
	return n
}

// Condemn picks the emptiest blocks for evacuation, as many as the free memory
// should hold, of those that were filled to no more than a share when last counted. It returns how many.
func (s *Lines) Condemn(share float64) int {
	sparse := s.emptiest(share)
	s.current, s.overflow = run{}, run{}
	for _, n := range s.touched { // their holes are partly used, and the runs have forgotten how far
		s.setFree(&s.blocks[n], 0)
	}
	budget := s.heap.Uncommitted()&^(s.size-1) + s.room
	for i, n := range sparse {
		k := &s.blocks[n]
		if budget -= k.live + k.free; budget < 0 {
			return i
		}
		s.setFree(k, 0)
		k.condemned = true
	}
	return len(sparse)
}

// emptiest lists the blocks that were filled to no more than a share when last counted, the emptiest first.
func (s *Lines) emptiest(share float64) (blocks []int32) {
	for n := range s.blocks {
		if k := &s.blocks[n]; k.live > 0 && float64(k.live) <= share*float64(s.size) {
			blocks = append(blocks, int32(n))
		}
	}
	slices.SortStableFunc(blocks, func(a, b int32) int { return cmp.Compare(s.blocks[a].live, s.blocks[b].live) })
	return blocks
}

// Evacuate moves an object out of a condemned block, if there is room. It is a Tracer's Move.
func (s *Lines) Evacuate(r, _ Ref) {
	if o := &s.heap.objects[r]; s.blocks[s.blockOf(o)].condemned && s.Place(r) {
		s.Drop(s.Cell(o))
	}
}

// Unmark clears the sticky marks, for a full collection.
func (s *Lines) Unmark() { s.Each(func(r Ref) { s.heap.objects[r].Flags &^= Marked }) }

// Sweep frees the unmarked objects, and finds the free lines: in all blocks, or only in those touched since the last sweep.
func (s *Lines) Sweep(all bool) {
	defer s.heap.Machine.Divide(s.heap.Machine.Spent(), len(s.blocks))
	for n := range s.blocks {
		if k := &s.blocks[n]; all && k.inUse {
			k.settled = 0
			s.touch(int32(n))
		}
	}
	s.recount(s.touched, true)
	s.endSweep()
}

func (s *Lines) endSweep() {
	s.touched = s.touched[:0]
	slices.SortFunc(s.recyclable, highestFirst)
	s.recyclable = slices.Compact(s.recyclable)
}

func highestFirst(a, b int32) int { return cmp.Compare(b, a) }

// Tidy implements Tidier. It moves nothing, and frees the lines that Remove has emptied.
func (s *Lines) Tidy(func(Ref) bool) {
	if len(s.holed) == 0 {
		return
	}
	for _, r := range []run{s.current, s.overflow} {
		if r.end > 0 {
			s.hole(int32((r.end - 1) >> s.shift))
		}
	}
	s.recount(s.holed, false)
}

// recount finds the free lines of some blocks, which must include those that allocation is in.
func (s *Lines) recount(blocks []int32, sweep bool) {
	s.current, s.overflow = run{}, run{}
	slices.SortFunc(blocks, highestFirst)
	for _, n := range blocks {
		k := &s.blocks[n]
		if k.touched, k.holed = !sweep, false; !k.inUse {
			continue
		}
		s.recountBlock(n, sweep)
		if sweep {
			k.opened, k.clean = false, false
		}
		switch {
		case len(k.members) == 0:
			s.setFree(k, 0)
			k.inUse, k.sparse, s.empty = false, false, append(s.empty, n)
			s.Uncommit(s.size)
		case k.sparse:
			s.setFree(k, 0)
		case k.free > 0:
			s.recyclable = append(s.recyclable, n)
		}
		if !sweep {
			k.settled = 0 // the next sweep has still to look at them
		}
	}
	s.holed = s.holed[:0]
}

func (s *Lines) recountBlock(n int32, sweep bool) {
	h, k := s.heap, &s.blocks[n]
	if k.settled == 0 {
		k.lines, k.live = [maxLines / 64]uint64{}, 0
	}
	members := k.members[k.settled:]
	if k.condemned {
		members = slices.DeleteFunc(members, func(r Ref) bool { return r == 0 || s.blockOf(&h.objects[r]) != n })
	}
	if sweep {
		members = h.frees.sweep(members, s.ID, Marked, func(dead []Ref, _ object.Bytes) { s.Drop(h.footprints(dead)) })
	}
	kept := k.members[:k.settled]
	for _, r := range members {
		if r == 0 {
			continue
		}
		o := &h.objects[r]
		if sweep && h.traits[s.ID].sticky {
			o.Flags |= Marked
		}
		cell := s.Cell(o)
		start := s.offset(o) & (s.size - 1)
		for line := start >> s.lineShift; line <= (start+cell-1)>>s.lineShift; line++ {
			k.lines[line/64%(maxLines/64)] |= 1 << (line % 64)
		}
		kept, k.live = append(kept, r), k.live+cell
	}
	if !s.counted {
		h.Count(MarkedLines, int64(len(kept)-k.settled))
	}
	k.members, k.settled, k.condemned = kept, len(kept), false
	free := s.size
	for _, word := range k.lines {
		free -= object.Bytes(bits.OnesCount64(word)) << s.lineShift
	}
	s.setFree(k, free)
	h.Count(SweptCells, int64(s.size>>s.lineShift))
}
