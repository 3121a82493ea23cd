package regional_test

import (
	"testing"

	"github.com/gcsim-project/gcsim/sim"
)

func TestTheBarrierFencesOnlyOldStoresAcrossRegionsAndQueuesEachCardOnce(t *testing.T) {
	tr := scenario(t, `
classes: {Array: {size: 4KiB, slots: 512}, A: {size: 32, slots: 1}}
program:
  - new: {class: Array, into: old}
  - collect: 2
  - new: {class: A, into: young}
  - set: {young.0: old}
  - set: {old.0: null}
  - set: {old.0: old}
  - {repeat: 128, as: i, do: {set: {"old[i]": young}}}
  - collect: {generation: 0}`)
	r := finish(t, tr, "g1:tenure=0", sim.Config{Heap: 16 * mib})
	// 128 slots of 8 bytes fill two cards.
	for counter, want := range map[string]int64{
		"region_barriers": 131, "fences": 128, "dirtied_cards": 2, "refined_cards": 0, "scanned_cards": 2, "card_slots": 128, "remembered_slots": 128,
	} {
		if got := r.count("work." + counter); got != want {
			t.Errorf("%s is %d, want %d", counter, got, want)
		}
	}
}

// rewiring stores between old objects on 8192 cards, and now and then stores a young one.
const rewiring = `
classes: {Array: {size: 4MiB, slots: 524288}, A: {size: 32}}
program:
  - new: {class: Array, into: array}
  - new: {class: A, into: old}
  - collect: 2
  - repeat: 200
    do:
      - {repeat: 500, do: [{set: {"array[random(524288)]": old}}, {work: 2us}]}
      - new: {class: A, into: "array[random(524288)]"}
  - collect: {generation: 0}`

func TestRefinementLeavesThePauseOnlyTheCardsThatItHasTimeFor(t *testing.T) {
	tr := scenario(t, rewiring)
	lax, strict := finish(t, tr, "g1", sim.Config{Heap: 32 * mib}), finish(t, tr, "g1:pause=1ms", sim.Config{Heap: 32 * mib, Verify: true})
	if lax.count("work.refined_cards") != 0 || lax.count("work.scanned_cards") < 8000 {
		t.Errorf("with time to spare, it refined %d cards and scanned %d", lax.count("work.refined_cards"), lax.count("work.scanned_cards"))
	}
	// The old object's region is no candidate, so only the cards of the young ones are remembered.
	if n := strict.count("work.scanned_cards"); n > 2500 || strict.count("work.refined_cards") < 50_000 || strict.count("work.remembered_cards") > 4000 {
		t.Errorf("with 1 ms, it refined %d cards, remembered %d and scanned %d", strict.count("work.refined_cards"), strict.count("work.remembered_cards"), n)
	}
	if a, b := lax.count("work.copied_objects"), strict.count("work.copied_objects"); a != b || a < 150 {
		t.Errorf("%d young objects were found through queued cards, and %d through refined ones", a, b)
	}
}
