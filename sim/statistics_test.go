package sim_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

func TestALazySweepIsCreditedToThePauseThatMarked(t *testing.T) {
	// Object 4 makes it sweep after the first pause. The second pause's garbage goes when object 5 needs a cell.
	tr := read(t, header+"new 1 Node a\nnew 2 Node a\nnew 3 Node a\ncollect\nnew 4 Node a\ncollect\nnew 5 Node b\n")
	for _, collector := range []string{"marksweep:sweep=eager", "marksweep:sweep=lazy"} {
		if p := run(t, tr, config(t, collector, object.MiB)).Pauses; len(p) != 2 || p[0].Freed != 64 || p[1].Freed != 32 {
			t.Errorf("%s: the pauses are %+v, want them to free 64 bytes and 32", collector, p)
		}
	}
}

func TestFloatingGarbagePeaksBeforeTheCollectionThatFreesMost(t *testing.T) {
	text := header
	for i, size := range []int{64, 800, 16} {
		text += fmt.Sprintf("new %d Node a size=%d\nset a null\ncollect 2\n", i+1, size)
	}
	if got := run(t, read(t, text), config(t, "markcompact", object.MiB)).Metrics["floating_bytes_max"].Int(); got != 800 {
		t.Errorf("floating_bytes_max is %d, want 800", got)
	}
}

func TestEachPauseShowsOnlyWhatItPromotedAndCopied(t *testing.T) {
	tr := read(t, header+"new 1 Node a size=64\ncollect generation=0\nnew 2 Node b size=16\ncollect generation=0\n")
	var got []object.Bytes
	for _, p := range run(t, tr, config(t, "generational:tenure=0", object.MiB)).Pauses {
		got = append(got, p.Promoted, p.Copied)
	}
	if want := []object.Bytes{64, 64, 16, 16}; !slices.Equal(got, want) {
		t.Errorf("the pauses promoted and copied %d, want %d", got, want)
	}
}

func TestAVisitThatBeganBeforeTheLabelHasNoLatency(t *testing.T) {
	tr := read(t, header+"enter request\nwork 1s\nlabel warm\nleave\nenter request\nwork 1ms\nleave\n")
	c := config(t, "copying", object.MiB)
	c.From = "warm"
	if got := run(t, tr, c).Scopes["request"]; len(got) != 1 || got[0] >= object.Second {
		t.Errorf("the latencies are %v, want only the second visit's", got)
	}
	c.From = sim.FromStart
	if got := run(t, tr, c).Scopes["request"]; len(got) != 2 {
		t.Errorf("from the start they are %v, want both", got)
	}
}
