package generational_test

import (
	"slices"
	"testing"

	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
)

func TestFlexibleNurseryRules(t *testing.T) {
	const limit = 64_000
	for _, c := range []struct {
		steps, options string
		nursery        object.Bytes
		fulls          int64
	}{
		{"a=8", "", limit / 2, 0},
		{"a=800; young", "", (limit - 800) / 2, 0},
		{"a=800; young; set a null; full", "", limit / 2, 1},
		{"a=800; young", ":nursery=8000", 8000, 0},
		{"a=800; young", ":old=semispace", (limit - 2*800) / 3, 0},
		// The nursery gives way to an object that needs more than the other half.
		{"a=48000", "", (limit - 48_000) / 2, 1},
	} {
		h := play(t, c.steps, limit, "generational:flexible=true:tenure=0"+c.options).Heap()
		if got := h.Spaces()[slices.IndexFunc(h.Spaces(), isNursery)].Accounts().Committed; got != c.nursery || h.Log.Full != c.fulls {
			t.Errorf("%s%s: a nursery of %d after %d full collections, want %d after %d", c.steps, c.options, got, h.Log.Full, c.nursery, c.fulls)
		}
	}
}

func isNursery(s heap.Space) bool { return s.Accounts().Name == "nursery" }

func TestASqueezedNurseryBringsAFullCollection(t *testing.T) {
	// The nursery starts as 32,000 bytes, and these leave it a little more, or less, than a quarter of that.
	for last, fulls := range map[string]int64{"c=7000": 0, "c=9000": 1} {
		h := play(t, "a=24000; young; b=16000; young; "+last+"; young; collect 1", 64_000, "generational:flexible=true:tenure=0").Heap()
		if h.Log.Full != fulls {
			t.Errorf("%s: %d full collections, want %d", last, h.Log.Full, fulls)
		}
	}
}
