package heap

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
)

func newHeap(limit object.Bytes) *Heap {
	return NewDriver(Config{Limit: limit, Roots: 1, Freed: func([]Ref, object.Bytes) {}}, machine.New(machine.Prices{}, machine.Caches{}, 1)).Heap()
}

func TestSlotCapacitiesFitAndWasteLittle(t *testing.T) {
	capacities := map[uint8]uint32{}
	for slots := uint32(0); slots <= object.MaxSlots; slots += 1 + slots/1000 {
		shape, capacity := shapeOf(slots)
		if known, ok := capacities[shape]; capacity < slots || 2*capacity > 3*slots || shape > 63 || ok && known != capacity {
			t.Fatalf("%d slots get shape %d, of %d", slots, shape, capacity)
		}
		capacities[shape] = capacity
	}
}

// The twin is a flag per word, searched from the bottom.
func TestFirstFitEqualsScanningEveryWord(t *testing.T) {
	const words = 400
	random, h := rand.New(rand.NewPCG(1, 0)), newHeap(words*align)
	space, taken := NewFreeList(h, "test"), make([]bool, words)
	paint := func(r Ref, to bool) {
		for i := range h.Object(r).Size / align {
			taken[space.offset(h.Object(r))/align+i] = to
		}
	}
	var live []Ref
	for step := range 20_000 {
		if i := random.IntN(2*len(live) + 1); i < len(live) && random.IntN(5) > 0 {
			paint(live[i], false)
			h.Release(live[i])
			live = slices.Delete(live, i, i+1)
		} else if step%100 == 0 {
			live = slices.DeleteFunc(live, func(r Ref) bool {
				if random.IntN(2) == 0 {
					h.Object(r).Flags |= Marked
					return false
				}
				paint(r, false)
				return true
			})
			space.Sweep()
		} else {
			n, want := 1+random.IntN(12), 0
			for want+n <= words && slices.Contains(taken[want:want+n], true) {
				want++
			}
			r := (Driver{h}).Create(object.Bytes(n*align), 0, 0, 0)
			fits := space.Place(r)
			if fits != (want+n <= words) || fits && space.offset(h.Object(r)) != object.Bytes(want*align) {
				t.Fatalf("step %d: placed %v at %d, want word %d", step, fits, space.offset(h.Object(r)), want)
			}
			if fits {
				paint(r, true)
				live = append(live, r)
			}
		}
	}
	if err := (Driver{h}).Verify(); err != nil {
		t.Error(err)
	}
}

func TestSizeClassesWasteAtMostAnEighth(t *testing.T) {
	blocks := NewBlocks(newHeap(object.GiB), "test")
	for size := range blocks.Largest() + 1 {
		if cell := blocks.Cell(&Object{Size: size}); cell < size || cell > max(size+align, size+size/8) {
			t.Fatalf("%d bytes get a cell of %d", size, cell)
		}
	}
}

func TestLazySweepingFreesABlockAtATime(t *testing.T) {
	h := newHeap(object.GiB)
	blocks := NewBlocks(h, "test")
	for range 4 * h.BlockSize() / 32 {
		blocks.Place((Driver{h}).Create(32, 0, 0, 0))
	}
	blocks.Sweep()
	if h.Used() != 4*h.BlockSize() || h.Sweeps.Garbage() != h.Used() {
		t.Errorf("before any allocation, %d bytes are used and %d garbage", h.Used(), h.Sweeps.Garbage())
	}
	if blocks.Place((Driver{h}).Create(32, 0, 0, 0)); h.Used() != 3*h.BlockSize()+32 {
		t.Errorf("after one, %d bytes are used", h.Used())
	}
}

func TestCheneyOrderIsBreadthFirst(t *testing.T) {
	h := newHeap(object.MiB)
	halves, tracer := NewSemispaces(h, "test", 0), NewTracer(h, Marked)
	// Node i has the children 2i and 2i+1, and they are born in reverse.
	nodes := make([]Ref, 32)
	for i := 15; i > 0; i-- {
		nodes[i] = (Driver{h}).Create(16, 2, 0, 0)
		halves.Place(nodes[i])
		copy(h.Slots(nodes[i]), nodes[2*i:])
	}
	Driver{h}.Store(Slot{}, nodes[1])
	tracer.Cheney, tracer.Move = true, func(r, _ Ref) { halves.Place(r) }
	from := halves.Flip()
	tracer.Condemn(from, Evacuate)
	tracer.Roots()
	tracer.Drain()
	if !from.Evacuated(tracer) || !slices.Equal(halves.members, nodes[1:16]) || halves.Committed != 2*15*16 {
		t.Errorf("the copies are %v, want %v", halves.members, nodes[1:16])
	}
}
