package trace_test

import (
	"errors"
	"testing"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

// The index of referrers is dropped while it is idle, and the graph changes meanwhile.
func TestUsesAreStillCheckedAfterALongTimeWithoutASearch(t *testing.T) {
	b := trace.NewBuilder(trace.Options{})
	defer b.Close()
	site, kept, other := b.Site(b.Class(object.Class{Name: "Node", Size: 24, Slots: 2}), ""), b.Root("kept"), b.Root("other")
	top := b.New(site, kept)
	for round := range 3 {
		// A cycle hangs from top, and has just lost its root.
		first := b.New(site, other)
		second := b.New(site, first.Slot(0))
		b.Set(second.Slot(0), first)
		b.Set(top.Slot(0), first)
		b.Set(other, 0)
		if b.Touch(second); b.Err() != nil {
			t.Fatalf("round %d: %v", round, b.Err())
		}
		for range 30_000 {
			b.New(site, top.Slot(1))
		}
	}
	dead := b.Peek(top.Slot(0))
	b.Set(top.Slot(0), 0)
	if b.Touch(dead); !errors.Is(b.Err(), trace.ErrUnreachable) {
		t.Errorf("a use of a dead cycle gives %v", b.Err())
	}
}
