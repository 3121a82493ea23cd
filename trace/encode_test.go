package trace_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

func TestNumbersOfEveryLengthDecodeAsTheyWere(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	number := func() uint32 { return random.Uint32() >> random.IntN(33) }
	var want []trace.Event
	for range 4000 {
		e := trace.Event{Op: []trace.Op{trace.OpNew, trace.OpSet, trace.OpDeath, trace.OpWork}[random.IntN(4)]}
		switch e.Op {
		case trace.OpNew:
			e.Index, e.Slots, e.Amount = 1, 2, 3
			if random.IntN(2) == 0 {
				e.Index, e.Slots, e.Amount = number(), number(), int64(number())
			}
			fallthrough
		case trace.OpSet:
			e.Place = trace.Place{Holder: trace.ID(number()), Slot: number()}
			fallthrough
		case trace.OpDeath:
			e.Object = trace.ID(number())
		default:
			e.Amount = int64(number())
		}
		want = append(want, e)
	}
	r := must(trace.OfBlock(trace.Encode(want), len(want)).OpenUnchecked())
	for done := 0; done < len(want); {
		batch := must(r.Next())
		for _, got := range batch {
			if w := want[done]; got.Op != w.Op || w.Op != trace.OpWork && got.Object != w.Object || w.Op <= trace.OpSet && got.Place != w.Place ||
				w.Op == trace.OpNew && (got.Index != w.Index || got.Slots != w.Slots) || w.Amount != 0 && got.Amount != w.Amount {
				t.Fatalf("record %d is %+v, want %+v", done, got, w)
			}
			done++
		}
	}
}

// The Builder holds work of no time in a form of its own. Work of 1 ns takes as many bytes, and the usual way.
func TestIdleEventsKeepTheirPlacesAmongDeathsAndBlocks(t *testing.T) {
	outline := func(time object.Nanos) (ops []trace.Op, batches []int, events int64) {
		random, b := rand.New(rand.NewPCG(3, 4)), trace.NewBuilder(trace.Options{})
		site, root := b.Site(b.Class(object.Class{Name: "Node", Size: 16, Slots: 1}), ""), b.Root("a")
		for range 150_000 {
			if id := b.New(site, root); random.IntN(2) == 0 {
				b.Set(id.Slot(0), id)
			}
			for range random.IntN(12) {
				b.Work(time)
			}
		}
		tr := must(b.Finish())
		defer tr.Close()
		if err := tr.Each(t.Context(), func(batch []trace.Event) error {
			for _, e := range batch {
				ops = append(ops, e.Op)
			}
			batches = append(batches, len(batch))
			return nil
		}); err != nil {
			t.Fatal(err)
		}
		return ops, batches, tr.Events
	}
	ops, batches, events := outline(0)
	wantOps, wantBatches, wantEvents := outline(1)
	if !slices.Equal(ops, wantOps) || !slices.Equal(batches, wantBatches) || events != wantEvents {
		t.Errorf("%d events in %d records and %d batches, want %d in %d and %d, in the same order",
			events, len(ops), len(batches), wantEvents, len(wantOps), len(wantBatches))
	}
}
