package generational_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/collectors/generational"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var registry = collectors.Registry{generational.Definition(), generational.Serial()}

func start(t *testing.T, tr *trace.Trace, limit object.Bytes, collector string) *sim.Replay {
	spec, err := registry.Parse(collector)
	check(t, err)
	r, err := sim.Start(tr, sim.Config{Collector: spec, Heap: limit, From: sim.FromStart, Verify: tr.Events < 1000})
	check(t, err)
	t.Cleanup(func() { r.Close() })
	return r
}

// used sums the spaces of a name.
func used(r *sim.Replay, name string) (sum object.Bytes) {
	for _, s := range r.Heap().Spaces() {
		if s.Accounts().Name == name {
			sum += s.Accounts().Used
		}
	}
	return sum
}

// A state is the bytes in each space, and the collections so far.
type state struct {
	nursery, survivor, middle, old object.Bytes
	young, full                    int64
}

// A rule is a small program, and the state that it must end in. Its steps are
// parted by semicolons: "a=800" is a new object of 800 bytes in the root a,
// "young" and "full" are calls, and anything else is a line of a text trace.
type rule struct {
	name, steps string
	want        state
}

// play runs a rule's steps to their end.
func play(t *testing.T, steps string, limit object.Bytes, collector string) *sim.Replay {
	text, id := fromJVM+"class A size=8 slots=1\n", 0
	for step := range strings.SplitSeq(steps, "; ") {
		switch place, size, isNew := strings.Cut(step, "="); {
		case isNew:
			id++
			step = fmt.Sprintf("new %d A %s size=%s", id, place, size)
		case step == "young":
			step = "collect generation=0"
		case step == "middle":
			step = "collect generation=1"
		case step == "full":
			step = "collect 2"
		}
		text += step + "\n"
	}
	tr, err := trace.ReadText(t.Context(), strings.NewReader(text), "steps", trace.Options{})
	check(t, err)
	t.Cleanup(func() { tr.Close() })
	r := start(t, tr, limit, collector)
	check(t, r.Advance(t.Context(), sim.Stop{}))
	if result := r.Result(); result.Status != sim.OK {
		t.Fatal(result.Status, result.Detail)
	}
	return r
}

func (c rule) check(t *testing.T, limit object.Bytes, options string) {
	r := play(t, c.steps, limit, "generational:"+options)
	h := r.Heap()
	got := state{used(r, "nursery"), used(r, "survivor"), used(r, "middle"), used(r, "old"), h.Log.Collections - h.Log.Full, h.Log.Full}
	if got != c.want {
		t.Errorf("\n got %#v\nwant %#v", got, c.want)
	}
}

func TestSerialRules(t *testing.T) {
	const eden, survivor, old = 8000, 2000, 40_000
	for _, c := range []rule{
		{"an exact fit causes no collection", "a=4000; b=4000", state{nursery: 8000}},
		{"a word more does", "a=4000; set a null; b=4008", state{nursery: 4008, young: 1}},
		{"an object as large as eden is born there", "a=8000", state{nursery: 8000}},
		{"a larger one is born old", "a=8008", state{old: 8008}},
		{"a survivor stays young up to the greatest age", "a=800; young; young; young", state{survivor: 800, young: 3}},
		{"and is then promoted", "a=800; young; young; young; young", state{old: 800, young: 4}},
		{"overflow is decided per object", "a=1200; b=1200; c=400; young", state{survivor: 1600, old: 1200, young: 1}},
		{"half a survivor space leaves the threshold alone", "a=1000; young; young", state{survivor: 1000, young: 2}},
		{"more than half lowers it", "a=1008; young; young", state{old: 1008, young: 2}},
		{"copying is breadth-first", "a=800; 1.0=1000; b=1200; young", state{survivor: 2000, old: 1000, young: 1}},
		{"cards are scanned before roots", "a=8008; b=1600; 1.0=1200; young", state{survivor: 1200, old: 9608, young: 1}},
		{"higher cards are scanned first", "a=8008; b=8008; 1.0=1600; 2.0=1200; young", state{survivor: 1200, old: 17616, young: 1}},
		{"a dead old object keeps a young one", "a=8008; 1.0=800; set a null; young", state{survivor: 800, old: 8008, young: 1}},
		{"a full collection moves all survivors to old", "a=800; young; b=400; full", state{old: 1200, young: 1, full: 1}},
		{"under 10000 bytes free, a full collection follows", "a=30008; b=8000; set b null; c=8", state{nursery: 8, old: 30008, young: 1, full: 1}},
		{"with 10000, none does", "a=30000; b=8000; set b null; c=8", state{nursery: 8, old: 30000, young: 1}},
		// After one promotion of 8000 the padded average is 8000, and 7992 are free.
		{"a young collection that may not fit is skipped and not counted", "a=8000; young; b=24008; c=8000; set c null; d=8",
			state{nursery: 8, old: 32008, young: 1, full: 1}},
		{"one that fits on average is tried", "a=8000; young; b=24000; c=8000; set c null; d=8", state{nursery: 8, old: 32000, young: 2, full: 1}},
		{"a failed promotion is followed by a full collection", "a=36000; set a null; b=4000; c=4000; d=8", state{nursery: 8, old: 8000, young: 1, full: 1}},
		{"compaction never returns to a filled old generation", "a=36000; b=5000; c=800; full", state{nursery: 5800, old: 36000, full: 1}},
		{"tight mode spills to the survivor space, then old", "a=8000; young; b=28000; c=8000; full; d=2000; e=800",
			state{nursery: 8000, survivor: 2000, old: 36800, young: 1, full: 1}},
		{"and then collects fully", "a=8000; young; b=28000; c=8000; full; set b null; d=5000", state{nursery: 5000, old: 16000, young: 1, full: 2}},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.check(t, eden+2*survivor+old, fmt.Sprintf("preset=serial:nursery=%d:survivor=%d:tenure=3", eden, survivor))
		})
	}
}

func TestFactorRules(t *testing.T) {
	const nursery, middle, semispace = 8000, 4000, 40_000
	// Objects of more than a quarter of the nursery are born old.
	garbage := func(n, size int) string { return strings.Repeat(fmt.Sprintf("z=%d; ", size), n) + "set z null; " }
	for _, c := range []rule{
		{"no collection starts below three quarters", "a=2000; a=2000; a=1992; a=2000", state{nursery: 7992}},
		{"one starts at three quarters", "a=2000; a=2000; a=2000; b=8", state{nursery: 8, middle: 2000, young: 1}},
		{"there are no ages", "a=800; young; young; young", state{middle: 800, young: 3}},
		{"all survivors of 0 to n go to n+1", "a=800; young; b=400; middle", state{old: 1200, young: 2}},
		{"a generation under three quarters is left", "a=2000; b=992; young; c=2000; c=2000; c=2000; set c null; d=8", state{nursery: 8, middle: 2992, young: 2}},
		{"one at three quarters is taken in", "a=2000; b=1000; young; c=2000; c=2000; c=2000; set c null; d=8", state{nursery: 8, old: 3000, young: 2}},
		{"tenured space is taken in likewise", garbage(10, 3000) + "a=2000; b=1000; young; c=2000; c=2000; c=2000; set c null; d=8",
			state{nursery: 8, old: 3000, young: 1, full: 1}},
		{"an overflow starts again one higher", "a=2000; b=2000; c=1000; young", state{old: 5000, young: 2}},
		{"and again", garbage(9, 4000) + "a=2000; b=2000; c=1000; young", state{old: 5000, young: 2, full: 1}},
		{"a semispace holds half of tenured space", garbage(10, 4000) + "b=2008", state{old: 2008, young: 1, full: 1}},
	} {
		t.Run(c.name, func(t *testing.T) {
			options := fmt.Sprintf("preset=factor:nursery=%d:generations=3:middle=%d", nursery, middle)
			c.check(t, nursery+middle+2*semispace, options)
		})
	}
}

func TestPresetsHaveTheirCardsAndGenerations(t *testing.T) {
	for preset, card := range map[string]object.Bytes{"factor": 128, "serial": 512} {
		rt := start(t, emptyTrace(t), object.MiB, "generational:preset="+preset).Runtime()
		if got := object.MiB / rt.Collector().(collectors.Carder).CardBytes(); got != card || rt.Generations() != 2 {
			t.Errorf("%s has cards of %d bytes and %d generations, want %d and 2", preset, got, rt.Generations(), card)
		}
	}
}
