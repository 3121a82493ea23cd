package parallel_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/collectors/parallel"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace"
)

// replay runs steps that are parted by semicolons, in a heap of 24 MiB: 16 are old, 6 are eden, and 1 is
// each survivor space, and the JVM keeps none. "a=2MiB" is a new object in the root a, and any other step is a line of a text trace.
func replay(t *testing.T, options, steps string) *sim.Replay {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	lines, objects := []string{"gcsim-trace 2", "#gcsim: runtime jvm", "class A size=8 slots=1"}, 0
	for step := range strings.SplitSeq(steps, "; ") {
		if place, size, ok := strings.Cut(step, "="); ok && !strings.Contains(place, " ") {
			objects++
			step = fmt.Sprintf("new %d A %s size=%s", objects, place, size)
		}
		lines = append(lines, step)
	}
	tr, err := trace.ReadText(t.Context(), strings.NewReader(strings.Join(lines, "\n")), "steps", trace.Options{})
	must(err)
	t.Cleanup(func() { tr.Close() })
	spec, err := collectors.Registry{parallel.Definition()}.Parse("parallel" + options)
	must(err)
	r, err := sim.Start(tr, sim.Config{Collector: spec, Heap: 24 * object.MiB, From: sim.FromStart, Verify: true})
	must(err)
	t.Cleanup(func() { r.Close() })
	must(r.Advance(t.Context(), sim.Stop{}))
	if result := r.Result(); result.Status != sim.OK {
		t.Fatal(result.Status, result.Detail)
	}
	return r
}

func TestRules(t *testing.T) {
	// A state has KiB in eden and the survivor spaces, the KiB that old has taken, and the collections so far.
	type state struct {
		eden, survivors, old object.Bytes
		young, full          int64
	}
	const (
		scavenge = "; collect generation=0"
		// This leaves 8 KiB dead at the bottom of old, 6 MiB live above it, and then 8 MiB dead.
		littered = "a=8KiB; collect 2; b=6MiB; collect 2; c=8MiB; set a null; set c null"
	)
	for _, c := range []struct {
		name, steps string
		want        state
	}{
		{"an object that fits is born in eden, however large", "a=6MiB", state{eden: 6144}},
		{"one of half of eden that does not is born old", "a=4MiB; b=3MiB", state{eden: 4096, old: 3072}},
		{"a smaller one starts a scavenge", "a=4MiB; set a null; b=3071KiB", state{eden: 3071, young: 1}},
		{"a survivor stays young up to the threshold", "a=1KiB" + strings.Repeat(scavenge, 2), state{survivors: 1, young: 2}},
		{"and is then promoted", "a=1KiB" + strings.Repeat(scavenge, 3), state{old: 1, young: 3}},
		{"copying is depth first", "a=8KiB; b=8KiB; 1.0=512KiB; 2.0=8KiB; 4.0=600KiB" + scavenge, state{survivors: 624, old: 512, young: 1}},
		{"no full collection follows a scavenge that succeeds", "a=8MiB; b=5MiB" + scavenge, state{old: 13312, young: 1}},
		{"one replaces the next, if that may not fit", "a=8MiB; b=5MiB" + scavenge + "; c=4MiB; set c null" + scavenge, state{old: 13312, young: 1, full: 1}},
		{"but not if all young objects would", "a=8MiB; b=5MiB" + scavenge + "; c=2MiB; set c null" + scavenge, state{old: 13312, young: 2}},
		{"one follows a failed promotion", "a=14MiB; set a null; b=4MiB" + scavenge, state{old: 4096, young: 1, full: 1}},
		{"what old cannot take stays in eden", "a=14MiB; b=4MiB; c=1KiB; collect 2", state{eden: 4097, old: 14336, full: 1}},
		{"a requested collection leaves no dead wood", "collect 2; " + littered + "; collect 2", state{old: 6144, full: 4}},
		{"others may", "collect 2; " + littered + "; d=4MiB" + scavenge, state{old: 8 + 6144 + 4096, young: 1, full: 4}},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := replay(t, ":adaptive=false:tenure=2:threads=1", c.steps).Heap()
			got := state{young: h.Log.Young, full: h.Log.Full}
			for _, s := range h.Spaces() {
				switch l := s.Accounts(); l.Name {
				case "nursery":
					got.eden = l.Used / object.KiB
				case "survivor":
					got.survivors += l.Used / object.KiB
				case "old":
					got.old = l.Committed / object.KiB
				}
			}
			if got != c.want {
				t.Errorf("\n got %+v\nwant %+v", got, c.want)
			}
		})
	}
}

func TestResizingNeverChangesWhatTheOldGenerationGets(t *testing.T) {
	// The first scavenge cannot shrink eden, as its survivors lie just above it.
	const scavenge = "a=1MiB; b=1MiB; collect generation=0"
	steps := scavenge
	for range 4 {
		steps += "; " + scavenge
		h := replay(t, "", steps).Heap()
		eden, old := h.Spaces()[0].Accounts(), h.Spaces()[4].Accounts()
		if old.Committed+h.Uncommitted() != 16*object.MiB || eden.Committed >= 6*object.MiB {
			t.Fatalf("after %q, %s has %s and %s has %s", steps, old.Name, old.Committed+h.Uncommitted(), eden.Name, eden.Committed)
		}
	}
}

func TestThreadsAreHotSpotsUnlessGiven(t *testing.T) {
	for _, c := range []struct {
		options, steps string
		want           int
	}{
		{"", "a=8", 2}, {":threads=1", "a=8", 1},
		{"", "request parallel growth=2", 2}, {"", "request parallel threads=1", 1},
	} {
		if got := replay(t, c.options, c.steps).Heap().Machine.Threads(); got != c.want {
			t.Errorf("parallel%s has %d threads after %q, want %d", c.options, got, c.steps, c.want)
		}
	}
}

func TestOnlyTargetsAmongGarbageNeedALookup(t *testing.T) {
	// The first collection moves two young targets. In the second, one lies in a full region, and one in the last.
	r := replay(t, "", "a=8; 1.0=1MiB; 2.0=8; collect 2; collect 2")
	if got := r.Result().Metrics["work.address_lookups"].Int(); got != 3 {
		t.Errorf("got %d lookups, want 3", got)
	}
}
