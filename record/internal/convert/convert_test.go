package convert

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gcsim-project/gcsim/trace"
)

// A fakeJVM runs a random program on arrays, and writes what the agent would.
// Its first array is a class's static field, and it knows the truth at each collection.
type fakeJVM struct {
	arrays [][]int // of indexes into arrays; -1 is null
	log    []record
	truth  []map[int][]int
}

const (
	fakeBottom, fakeWords, fakeSlots = 1000, 4, 3
	fakeThread                       = 1 << 4
	// The two class objects come first.
	fakeFirst = fakeBottom + 2*fakeWords
)

func address(n int) uint32 {
	if n < 0 {
		return 0
	}
	return uint32(fakeFirst + n*fakeWords)
}

// reachable returns the slots of all that array 0 reaches.
func reachable(slots func(int) []int) map[int][]int {
	seen := map[int][]int{}
	for list := []int{0}; len(list) > 0; list = list[1:] {
		if n := list[0]; n >= 0 && seen[n] == nil {
			seen[n] = slices.Clone(slots(n))
			list = append(list, seen[n]...)
		}
	}
	return seen
}

func runFakeJVM(seed uint64) *fakeJVM {
	random, j := rand.New(rand.NewPCG(seed, 0)), &fakeJVM{arrays: [][]int{{-1, -1, -1}}}
	live := func() map[int][]int { return reachable(func(n int) []int { return j.arrays[n] }) }
	for range 400 {
		known := slices.Sorted(maps.Keys(live()))
		pick := func() int { return known[random.IntN(len(known))] }
		holder, slot, value := pick(), random.IntN(fakeSlots), pick()
		switch random.IntN(8) {
		case 0:
			j.log, j.truth = append(j.log, record{head: fakeThread | uint32(collect)}), append(j.truth, live())
			continue
		case 1:
			value = -1
		case 2, 3, 4, 5: // a clone, whose first values no record has
			j.arrays, value = append(j.arrays, slices.Clone(j.arrays[value])), len(j.arrays)
		}
		old := j.arrays[holder][slot]
		j.arrays[holder][slot] = value
		if value > holder && value == len(j.arrays)-1 && old == -1 && !j.logged(holder, slot) && !j.mentioned(value) {
			// Native code fills an empty slot with an object that it has just made.
			j.log = append(j.log, record{fakeThread | uint32(hold), 0, address(value), 0, 0})
			continue
		}
		j.log = append(j.log, record{fakeThread | uint32(storeElement), uint32(slot), address(holder), address(old), address(value)})
	}
	return j
}

func (j *fakeJVM) logged(holder, slot int) bool {
	return slices.ContainsFunc(j.log, func(e record) bool {
		return e.kind() == storeElement && e.holder == address(holder) && e.number == uint32(slot)
	})
}

func (j *fakeJVM) mentioned(n int) bool {
	return slices.ContainsFunc(j.log, func(e record) bool { return e.holder == address(n) || e.value == address(n) })
}

func (j *fakeJVM) dump() []byte {
	var out bytes.Buffer
	put := func(words ...uint32) { out.Write(bytesOf(words)) }
	text := func(s string) {
		put(uint32(len(s)))
		out.WriteString(s + "\x00\x00\x00"[:-len(s)&3])
	}
	put(fakeBottom, fakeBottom, address(len(j.arrays)), uint32(len(j.log)))
	out.Write(bytesOf(j.log))
	put(fakeBottom, 0, 0)
	text(mirrorClass)
	put(1)
	text("sroot")
	put(16, fakeBottom+fakeWords, 0, 0)
	text("[LNode;")
	put(0, 0)
	put(0, fakeWords, 1, address(0), 0, fakeWords, 0)
	for _, slots := range j.arrays {
		put(1, fakeWords, fakeSlots, address(slots[0]), address(slots[1]), address(slots[2]))
	}
	put(0, 0, 0, 0)
	return out.Bytes()
}

func TestTheTraceHasTheProgramsGraphAtEachCollection(t *testing.T) {
	for seed := range uint64(30) {
		j := runFakeJVM(seed)
		tr, err := Convert(t.Context(), bytes.NewReader(j.dump()), Options{})
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		// Arrays are numbered by birth, after the two class objects.
		numbers, born, graph, truth := map[trace.ID]int{0: -1}, -2, map[int][]int{}, j.truth
		err = tr.Each(t.Context(), func(events []trace.Event) error {
			for _, e := range events {
				switch e.Op {
				case trace.OpNew:
					numbers[e.Object], graph[born] = born, []int{-1, -1, -1}
					born++
				case trace.OpSet:
					if e.Place.Holder != 0 {
						graph[numbers[e.Place.Holder]][e.Place.Slot] = numbers[e.Object]
					}
				case trace.OpDeath:
					delete(graph, numbers[e.Object])
				case trace.OpCollectGently:
					got := maps.Clone(graph)
					maps.DeleteFunc(got, func(n int, _ []int) bool { return n < 0 })
					if born > 0 && !maps.EqualFunc(got, truth[0], slices.Equal) {
						return fmt.Errorf("the live graph is %v, not %v", got, truth[0])
					}
					truth = truth[1:]
				}
			}
			return nil
		})
		if tr.Close(); err != nil || len(truth) > 0 {
			t.Fatalf("seed %d, with %d collections to go: %v", seed, len(truth), err)
		}
	}
}

func TestADumpThatIsCutShortIsRefused(t *testing.T) {
	dump := runFakeJVM(1).dump()
	for n := 0; n < len(dump); n += 97 {
		if _, err := Convert(t.Context(), bytes.NewReader(dump[:n]), Options{}); err == nil {
			t.Fatalf("%d of %d bytes are taken for a whole dump", n, len(dump))
		}
	}
}
