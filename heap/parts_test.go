package heap

import (
	"slices"
	"testing"

	"github.com/gcsim-project/gcsim/object"
)

// born makes an object in a space.
func born(t *testing.T, in Space, size object.Bytes, slots uint32) Ref {
	t.Helper()
	r := Driver{in.Accounts().heap}.Create(size, slots, 0, 0)
	if !in.Place(r) {
		t.Fatalf("the space %q has no room for %d bytes", in.Accounts().Name, size)
	}
	return r
}

func TestACardGivesTheSlotsOfTheSmallObjectsThatStartOnIt(t *testing.T) {
	h := newHeap(object.MiB)
	space, cards := NewBump(h, "old"), NewCards(h, 512)
	var refs []Ref
	for range 6 { // at 0, 200, 400, 600, 800 and 1000: the third reaches into the second card
		refs = append(refs, born(t, space, 200, 1))
	}
	cards.Remember(Slot{refs[4], 0})
	if got, want := cards.Take(), []Slot{{refs[3], 0}, {refs[4], 0}, {refs[5], 0}}; !slices.Equal(got, want) {
		t.Errorf("the card has the slots %v, want %v", got, want)
	}
}

func TestASlotSetHoldsEachSlotOnceUntilItIsTaken(t *testing.T) {
	h := newHeap(object.MiB)
	set, r := NewSlotSet(h), born(t, NewBump(h, "old"), 16, 2)
	for round := range 2 {
		for _, i := range []uint32{0, 1, 0, 1, 1} {
			set.Remember(Slot{r, i})
		}
		if got := set.Take(); !slices.Equal(got, []Slot{{r, 0}, {r, 1}}) {
			t.Errorf("in round %d the set holds %v", round, got)
		}
	}
}

func TestTheGenerationalBarrierRemembersOnlyOlderToYounger(t *testing.T) {
	h := newHeap(object.MiB)
	set := NewSlotSet(h)
	NewBoundary(h, set, 2)
	var refs []Ref
	for g := range Generation(3) {
		space := NewBump(h, "test")
		space.SetGeneration(g)
		refs = append(refs, born(t, space, 16, 1))
	}
	for from, holder := range refs {
		for to, target := range refs {
			Driver{h}.Store(Slot{holder, 0}, target)
			if remembered := len(set.Take()) > 0; remembered != (from > to) {
				t.Errorf("a reference from generation %d to %d is remembered: %v", from, to, remembered)
			}
		}
	}
}

func TestSemispacesHoldHalfTheHeap(t *testing.T) {
	h := newHeap(1024)
	halves := NewSemispaces(h, "test", 0)
	for halves.Place(Driver{h}.Create(32, 0, 0, 0)) {
	}
	if h.Used() != 512 {
		t.Errorf("they took %d bytes of 1024", h.Used())
	}
}

func TestOnlyAYoungCollectionCountsWhatItMovesUpAsPromoted(t *testing.T) {
	for full, want := range map[bool]object.Bytes{false: 48, true: 0} {
		h := newHeap(object.MiB)
		young, old, tracer := NewBump(h, "young"), NewBump(h, "old"), NewTracer(h, Stayed)
		old.SetGeneration(1)
		Driver{h}.Store(Slot{}, born(t, young, 48, 0))
		tracer.Move = func(r, _ Ref) { old.Place(r) }
		h.Begin("test", full)
		tracer.Condemn(young, Evacuate)
		tracer.Roots()
		if tracer.Drain(); old.Used != 48 || h.Log.Promoted != want {
			t.Errorf("full is %v: %d bytes moved and %d count as promoted, want %d", full, old.Used, h.Log.Promoted, want)
		}
	}
}

func TestAbandonedMarkingLeavesNoMarks(t *testing.T) {
	h := newHeap(object.MiB)
	space, marker := NewBump(h, "test"), NewSnapshot(h)
	r := born(t, space, 16, 1)
	marker.Condemn(space, Mark)
	marker.Start(0)
	if !marker.Shade(r) {
		t.Fatal("the object was not marked")
	}
	if marker.Abandon(); h.Object(r).Flags&Marked != 0 || marker.Active() {
		t.Errorf("its flags are %b, and marking is active: %v", h.Object(r).Flags, marker.Active())
	}
}

func TestARoutineCollectionLooksAtTardyObjectsOnceTheyHaveDoubled(t *testing.T) {
	h := newHeap(object.MiB)
	h.hints = object.Tardy
	annex, tracer := NewAnnex(h, h.LargeSize()), NewTracer(h, Marked)
	collect := func(complete bool) (full bool) {
		before := h.Log.Full
		annex.Begin(tracer, complete)
		annex.Roots(tracer)
		tracer.Drain()
		annex.Sweep()
		return h.Log.Full > before
	}
	grow := func(size object.Bytes) {
		r := Driver{h}.Create(size, 0, object.Tardy, 0)
		annex.Place(r, nil, false)
		Driver{h}.AddRoot(r)
	}
	grow(200 * object.KiB)
	collect(true)
	if grow(150 * object.KiB); collect(false) {
		t.Error("it looked when they had grown from 200 KiB to 350")
	}
	if grow(150 * object.KiB); !collect(false) {
		t.Error("it did not look when they had grown from 200 KiB to 500")
	}
}

func TestARefinedCardIsQueuedAgainByTheNextStore(t *testing.T) {
	h := newHeap(object.MiB)
	d, pool, old, young := Driver{h}, NewRegions(h, 1024), Role{Name: "old", Generation: 1}, Role{Name: "eden"}
	holder, target := d.Create(16, 2, 0, 0), d.Create(16, 0, 0, 0)
	pool.Place(holder, &old)
	pool.Place(target, &young)
	for round := range 2 {
		d.Store(Slot{holder, 0}, target)
		d.Store(Slot{holder, 1}, target)
		if n := pool.Cards.Queued(); n != 1 {
			t.Fatalf("in round %d, two stores on one card queued %d", round, n)
		}
		pool.Cards.Refine(h.Count)
	}
}
