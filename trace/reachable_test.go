package trace_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

// A plainHeap is the twin of the Builder's searches: it traces from the roots after every change.
type plainHeap struct {
	roots    [2]trace.ID
	slots    map[trace.ID]*[3]trace.ID
	immortal []trace.ID
}

func (h *plainHeap) reachable() (list []trace.ID, set map[trace.ID]bool) {
	set = map[trace.ID]bool{0: true}
	for queue := append(h.roots[:], h.immortal...); len(queue) > 0; queue = queue[1:] {
		if id := queue[0]; !set[id] {
			set[id], list, queue = true, append(list, id), append(queue, h.slots[id][:]...)
		}
	}
	return list, set
}

func TestReachabilityInDeepGraphsEqualsThatOfTracing(t *testing.T) {
	var alive, dead int
	for seed := range uint64(40) {
		random, b := rand.New(rand.NewPCG(seed, 2)), trace.NewBuilder(trace.Options{})
		site := b.Site(b.Class(object.Class{Name: "N", Size: 8, Slots: 3}), "")
		roots := []trace.Place{b.Root("a"), b.Root("b")}
		if seed%3 > 0 {
			trace.RememberEverySearch(b)
		}
		h := &plainHeap{slots: map[trace.ID]*[3]trace.ID{}}
		set := func(holder trace.ID, slot int, id trace.ID) {
			b.Set(holder.Slot(uint32(slot)), id)
			h.slots[holder][slot] = id
		}
		h.roots[0] = b.New(site, roots[0])
		h.slots[h.roots[0]] = new([3]trace.ID)
		born := []trace.ID{h.roots[0]}
		for range 500 {
			live, isLive := h.reachable()
			for range 4 {
				id := born[random.IntN(len(born))]
				if b.Reachable(id) != isLive[id] {
					t.Fatalf("seed %d, event %d: object %d is reachable: %v", seed, b.Events(), id, isLive[id])
				}
				if isLive[id] {
					alive++
				} else {
					dead++
				}
			}
			x, y := live[random.IntN(len(live))], live[random.IntN(len(live))]
			switch choice := random.IntN(100); {
			case len(live) < 150: // a loop, linked one way or both
				at, both := x, random.IntN(3) > 0
				for range 100 {
					id := b.New(site, at.Slot(0))
					h.slots[at][0], h.slots[id], born = id, new([3]trace.ID), append(born, id)
					if both {
						set(id, 1, at)
					}
					at = id
				}
				set(at, 0, x)
			case choice < 60:
				b.Set(roots[choice%2], x)
				h.roots[choice%2] = x
			case choice < 70:
				b.Set(roots[1], 0)
				h.roots[1] = 0
			case choice < 78:
				set(x, random.IntN(3), y)
			case choice < 96:
				set(x, random.IntN(3), 0)
			case choice == 96 && seed%4 == 0:
				b.Hint(x, object.Immortal)
				h.immortal = append(h.immortal, x)
			case x != h.roots[0] && x != h.roots[1] && h.immortal == nil:
				b.Finalize(x, false)
				for _, slots := range h.slots {
					for i := range slots {
						if slots[i] == x {
							slots[i] = 0
						}
					}
				}
			}
		}
		must(b.Finish()).Close()
	}
	if alive < 5000 || dead < 5000 {
		t.Errorf("only %d live and %d dead objects were asked about", alive, dead)
	}
}

// deepPrograms use objects far from any root, after stores that may have left a dead cycle.
var deepPrograms = map[string]func(b *trace.Builder, ids []trace.ID, pick func() int){
	"a passing root": func(b *trace.Builder, ids []trace.ID, _ func() int) {
		b.Set(b.Root("t"), ids[1])
		b.Set(b.Root("t"), 0)
		b.Get(ids[len(ids)-1].Slot(0))
	},
	"the only root jumps": func(b *trace.Builder, ids []trace.ID, pick func() int) {
		b.Set(b.Root("ring"), ids[pick()])
		b.Get(ids[pick()].Slot(0))
	},
	"two roots jump": func(b *trace.Builder, ids []trace.ID, pick func() int) {
		b.Set(b.Root("t"), ids[pick()])
		b.Get(ids[pick()].Slot(0))
		b.Set(b.Root("ring"), ids[pick()])
	},
	"the ring opens anywhere": func(b *trace.Builder, ids []trace.ID, pick func() int) {
		at := pick() % (len(ids) - 1)
		b.Set(b.Root("t"), ids[at+1])
		b.Set(ids[at].Slot(0), 0)
		b.Get(ids[pick()].Slot(0))
		b.Set(ids[at].Slot(0), ids[at+1])
		b.Set(b.Root("t"), 0)
	},
}

// runDeep makes n rounds of a program on a ring of n objects.
func runDeep(name string, n int, oneWay bool) (*trace.Builder, []trace.ID) {
	b, random := trace.NewBuilder(trace.Options{}), rand.New(rand.NewPCG(1, 2))
	ids := ring(b, b.Root("ring"), n)
	for i := 0; oneWay && i < n; i++ {
		b.Set(ids[i].Slot(1), 0)
	}
	for range n {
		deepPrograms[name](b, ids, func() int { return random.IntN(n) })
	}
	return b, ids
}

func TestADeadRingCannotComeBackHoweverManySearchesWentBefore(t *testing.T) {
	for name := range deepPrograms {
		for _, oneWay := range []bool{false, true} {
			b, ids := runDeep(name, 20_000, oneWay)
			b.Set(b.Root("t"), 0)
			if b.Set(b.Root("ring"), 0); b.Err() != nil {
				t.Fatalf("%s: %v", name, b.Err())
			}
			b.Pos.File, b.Pos.Line = "p", 7
			b.Set(b.Root("ring"), ids[len(ids)/2])
			if _, err := b.Finish(); !errors.Is(err, trace.ErrUnreachable) || !strings.HasPrefix(err.Error(), "p:7:") {
				t.Errorf("%s: got %v", name, err)
			}
		}
	}
}

func BenchmarkDeepUses(b *testing.B) {
	for name := range deepPrograms {
		for _, oneWay := range []bool{false, true} {
			for _, n := range []int{10_000, 100_000} {
				b.Run(fmt.Sprintf("%s/one-way=%v/%d", name, oneWay, n), func(b *testing.B) {
					for b.Loop() {
						builder, _ := runDeep(name, n, oneWay)
						must(builder.Finish()).Close()
					}
					b.ReportMetric(float64(b.Elapsed())/float64(b.N*n), "ns/round")
				})
			}
		}
	}
}
