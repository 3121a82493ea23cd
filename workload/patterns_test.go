package workload

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"github.com/gcsim-project/gcsim/trace"
)

// measure counts the references between objects at the end, and says whether they have a cycle.
func measure(t *testing.T, tr *trace.Trace) (edges int, cyclic bool) {
	slots, incoming := map[trace.Place]trace.ID{}, map[trace.ID]int{}
	for _, e := range records(t, tr) {
		if e.Op <= trace.OpSet && e.Place.Holder != 0 && e.Object != 0 {
			slots[e.Place] = e.Object
			incoming[e.Object]++
		}
	}
	edges = len(slots)
	for left := -1; left != len(slots); {
		left = len(slots)
		for from, to := range slots {
			if incoming[from.Holder] == 0 {
				incoming[to]--
				delete(slots, from)
			}
		}
	}
	return edges, len(slots) > 0
}

func TestShapes(t *testing.T) {
	type form struct {
		objects int64
		edges   int
		cyclic  bool
	}
	for keys, want := range map[string]form{
		"list, length: 0":                        {0, 0, false},
		"list, length: 9":                        {9, 8, false},
		"list, length: 9, build: down":           {9, 8, false},
		"list, length: 9, links: double":         {9, 16, true},
		"ring, length: 1":                        {1, 1, true},
		"ring, length: 9, build: down":           {9, 9, true},
		"ring, length: 9, links: double":         {9, 18, true},
		"tree, depth: 0":                         {1, 0, false},
		"tree, depth: 3, fanout: 3":              {40, 39, false},
		"tree, depth: 3, fanout: 3, build: down": {40, 39, false},
		"dag, length: 50, fanout: 3":             {50, 147, false},
		"graph, length: 50":                      {50, 99, true},
	} {
		source := "classes: {A: {slots: 3}}\nprogram:\n- new: {class: A, into: a, shape: " + keys + "}\n"
		tr := build(t, source)
		got := form{objects: tr.LiveObjectsEnd}
		if got.edges, got.cyclic = measure(t, tr); got != want || tr.AllocatedObjects != want.objects {
			t.Errorf("%s: got %+v, want %+v", keys, got, want)
		}
		if left := build(t, source+"- drop: a").LiveObjectsEnd; left != 0 {
			t.Errorf("%s: %d objects outlive their variable", keys, left)
		}
	}
}

func TestOldValueLivesUntilItsReplacementIsWhole(t *testing.T) {
	tr := build(t, "classes: {A: {slots: 2}}\nprogram: {new: {class: A, shape: tree, depth: 2, into: a, count: 3}}")
	if tr.LiveObjectsMax != 14 || tr.LiveObjectsEnd != 7 {
		t.Errorf("%d objects at most and %d at the end, want 14 and 7", tr.LiveObjectsMax, tr.LiveObjectsEnd)
	}
}

func TestQueuesAndCollectionsKeepTheNewest(t *testing.T) {
	const items = 1000 * (18 + 19 + 20)
	for step, overhead := range map[string]int{
		"queue: {class: A, size: 1000 * i, into: q, capacity: 3}": 4*32 + 40,
		"new: {class: A, size: 1000 * i, into: c}":                40,
	} {
		tr := build(t, "classes: {A: {}}\ncollections: {c: {capacity: 3}}\nprogram: {for: i, to: 20, do: {"+step+"}}")
		if got := int(tr.LiveBytesEnd); got != items+overhead {
			t.Errorf("%s leaves %d bytes, want %d", step, got, items+overhead)
		}
	}
}

func TestCacheMissesAsTheoryHasIt(t *testing.T) {
	misses := func(keys string) float64 {
		tr := build(t, "classes: {A: {}}\nprogram: {cache: {class: A, into: c, count: 40000, "+keys+"}}")
		return float64(tr.AllocatedObjects-2) / 2 // a table and the ring's end; then a link and an entry
	}
	near(t, "misses with even keys", misses("capacity: 25, keys: 100, skew: 0"), 0.75*40000, 0.02)
	// With room for one, a hit is a repeated key. The two have chances 2/3 and 1/3.
	near(t, "misses with room for one", misses("capacity: 1, keys: 2"), (1-5./9)*40000, 0.02)
	near(t, "misses with room for all", misses("capacity: 50, keys: 10"), 10, 0)
}

func TestACachesRingIsInOrderOfUse(t *testing.T) {
	const capacity = 5
	tr := build(t, "classes: {A: {}}\nprogram: {cache: {class: A, into: c, count: 2000, capacity: 5, keys: 12}}")
	slots := map[trace.Place]trace.ID{}
	var table trace.ID
	var used []trace.ID // entries, the latest last
	for _, e := range records(t, tr) {
		if e.Op <= trace.OpSet {
			slots[e.Place], table = e.Object, cmp.Or(table, e.Object)
		}
		isEntry := e.Op == trace.OpNew && e.Slots == 0
		if i := slices.Index(used, e.Object); e.Op == trace.OpDeath && i > 0 {
			t.Fatalf("an entry died before %d that were used less recently", i)
		} else if i >= 0 && (e.Op == trace.OpDeath || e.Op == trace.OpTouch) {
			used = slices.Delete(used, i, i+1)
		}
		if isEntry || e.Op == trace.OpTouch {
			used = append(used, e.Object)
		}
	}
	var ring []trace.ID
	for link := slots[slots[table.Slot(0)].Slot(linkNewer)]; len(ring) < capacity; link = slots[link.Slot(linkNewer)] {
		if ring = append(ring, slots[link.Slot(linkEntry)]); slots[slots[link.Slot(linkNewer)].Slot(linkOlder)] != link {
			t.Error("a link's neighbour does not refer back to it")
		}
	}
	if !slices.Equal(ring, used) {
		t.Errorf("the ring has %v, and the order of use is %v", ring, used)
	}
}

func TestChurnKeepsItsMeanLifetimeAliveWhateverItMutates(t *testing.T) {
	for _, more := range []string{"", ", mutation: 3", ", hold: heap"} {
		tr := build(t, `
classes: {A: {size: 1000, slots: 2}}
program: {repeat: 40, do: {churn: {class: A, total: 1MB, lifetime: {exponential: {mean: 4MB}}`+more+`}}}`)
		near(t, "live bytes"+more, float64(tr.LiveBytesEnd), 4e6, 0.05)
		near(t, "allocated bytes"+more, float64(tr.AllocatedBytes), 40e6, 0.001)
	}
	if tr := build(t, "classes: {A: {}}\nprogram: {churn: {class: A, count: 500, drain: true}}"); tr.LiveBytesEnd != 0 || tr.AllocatedObjects != 500 {
		t.Errorf("a drained churn made %d objects and left %d bytes", tr.AllocatedObjects, tr.LiveBytesEnd)
	}
}

func TestDecaySurvivalIsExponential(t *testing.T) {
	const live, objects = 1000, 50000
	tr := buildStock(t, "decay", "live=1000*64", "size=64", "total=50000*64")
	born, clock, young := map[trace.ID]int{}, 0, 0.0
	for _, e := range records(t, tr) {
		if e.Op == trace.OpNew {
			clock++
			born[e.Object] = clock
		} else if e.Op == trace.OpDeath && clock-born[e.Object] <= live {
			young++
		}
	}
	near(t, "the share that dies within a mean lifetime", young/(objects-live), 1-1/math.E, 0.02)
	near(t, "live bytes", float64(tr.LiveBytesEnd), live*64, 0)
}

func TestOnlyStoresLengthenACollection(t *testing.T) {
	tr := build(t, `
classes: {A: {}}
collections: {c: {capacity: 9}}
program: [{get: [c.7, pick(c)]}, {collect: len(c)}, {new: {class: A, into: c.2}}, {new: {class: A, into: c}}, {collect: len(c)}, {drop: c}]`)
	if got := amounts(t, tr, trace.OpCollect); got[0] != 0 || got[1] != 4 || tr.LiveObjectsEnd != 1 {
		t.Errorf("the lengths are %v, and %d objects are left", got, tr.LiveObjectsEnd)
	}
}
