package inspect_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace/tracetest"
)

// Finalizing an object cuts every reference to it, so the Builder then finds what it retained.
func TestAnObjectRetainsWhatWouldDieWithIt(t *testing.T) {
	var shared int
	for seed := range uint64(20) {
		text := tracetest.Generate(seed, tracetest.Features{Events: 200}).Text()
		in := start(t, text, config("marksweep"))
		check(in.Advance(t.Context(), sim.Stop{}))
		all := must(in.Retained("", math.MaxInt))
		if live := in.Result().Metrics["live_bytes_end"].Int(); int64(all.Retained.Bytes) != live {
			t.Errorf("seed %d: the roots retain %d bytes of %d", seed, all.Retained.Bytes, live)
		}
		for o := range in.EachObject() {
			got, want := must(in.Retained(fmt.Sprint(o.Number), math.MaxInt)), object.Bytes(0)
			if o.Live {
				without := read(fmt.Sprintln(text+"finalize", o.Number))
				want = all.Retained.Bytes - without.LiveBytesEnd
				without.Close()
			}
			below := min(o.Size, want)
			for _, r := range got.Retainers {
				below += r.Retained.Bytes
			}
			if got.Retained.Bytes != want || below != want {
				t.Fatalf("seed %d: object %d retains %d bytes, and its parts %d; want %d", seed, o.Number, got.Retained.Bytes, below, want)
			}
			shared += len(got.Retainers)
		}
	}
	if shared < 50 {
		t.Errorf("only %d objects have a dominator", shared)
	}
}

func TestTheHeadOfALongListRetainsAllOfIt(t *testing.T) {
	const n = 200_000
	var text strings.Builder
	text.WriteString("gcsim-trace 1\nclass Node size=16 slots=2\nnew 1 Node head\n")
	for i := 2; i <= n; i++ {
		fmt.Fprintf(&text, "new %d Node %d.0\nset %[1]d.1 %[2]d\n", i, i-1)
	}
	c := config("marksweep")
	c.Heap = 16 * object.MiB
	in := start(t, text.String(), c)
	check(in.Advance(t.Context(), sim.Stop{}))
	if got := must(in.Retained("head", 5)); got.Retained.Objects != n || len(got.Retainers) != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestWeakSlotsAreMarkedAndKeepNothing(t *testing.T) {
	in := start(t, `gcsim-trace 2
class Node size=16 slots=1
class Entry size=32 slots=3 ephemeron=0:1 weak=2
new 1 Entry table
new 2 Node key
new 3 Node 2.0
set 1.0 2
set 1.2 3
new 4 Node 1.1
thread worker
pin 4
thread main
work 1ms
`, config("marksweep"))
	check(in.Seek(t.Context(), 7))
	if got := in.Position().Thread; got != "worker" {
		t.Errorf("event 7 is in the thread %q", got)
	}
	if p := must(in.Path("3")); p.Root != "key" {
		t.Errorf("the path to a weak referent is %+v", p)
	}
	if p := must(in.Path("4")); len(p.Through) != 1 || p.Through[0].Strength != "value" || p.Target.Pins != 1 {
		t.Errorf("the path to an ephemeron's value is %+v", p)
	}
	if holders := must(in.References("3")).Holders; len(holders) != 2 || holders[0].Strength+holders[1].Strength != "weak" {
		t.Errorf("the holders are %+v", holders)
	}
	if retained, taken := must(in.Retained("table", 1)).Retained, must(in.Finalizing("table", true)); retained.Bytes != 48 || taken.Bytes != 32 {
		t.Errorf("the entry retains %v, and finalizing it takes %v", retained, taken)
	}
}
