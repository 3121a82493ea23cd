package trace_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
	"github.com/gcsim-project/gcsim/trace/tracetest"
)

func removing(hints object.Hints) trace.Options {
	return trace.Options{Overlay: func(_, _ string, _ object.Hints) (add, remove object.Hints) { return 0, hints }}
}

func TestAuditNamesWrongHintsBySite(t *testing.T) {
	tr := read(t, start+`class Doc size=100 slots=2
new 1 Doc a hints=keystone site=doc
new 2 N 1.0
new 3 N b hints=tardy site=kept
set 3.1 2
new 4 N c hints=tardy site=brief
new 5 N c hints=immortal site=lost
new 6 Doc 5.0
set 5.1 3
new 7 N 6.0 hints=immortal site=lost
new 8 N c hints=immortal site=held
`, trace.Options{})
	var got []string
	for _, r := range tr.Audit {
		got = append(got, fmt.Sprintf("%s %s/%s %d %d wrong %d %d: %s", r.Hint, r.Class, r.Site, r.Objects, r.Bytes, r.Wrong, r.WrongBytes, r.Detail))
	}
	want := []string{
		"tardy N/brief 1 16 wrong 1 16: tardy from event 5, and dead at event 6, after only 16 B more were allocated",
		"tardy N/kept 1 16 wrong 0 0: ",
		"immortal N/held 1 16 wrong 0 0: ",
		"immortal N/lost 2 32 wrong 2 132: no root reaches it at the end, yet it keeps 116 B",
		"keystone Doc/doc 1 100 wrong 1 100: Doc is a false keystone at event 4: its member of class N gets a second reference, from slot 1 of one of class N",
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}

func TestAuditCountsEqualTheTwins(t *testing.T) {
	for seed := range uint64(30) {
		p := tracetest.Generate(seed, tracetest.Everything())
		var want, got [3]int64
		for _, o := range p.Objects {
			if want[1] += min(o.Withdrawn, 1); o.Hints&object.Keystone != 0 {
				want[0]++
				want[2] += int64(o.Size)
			}
		}
		for _, r := range read(t, p.Text(), trace.Options{}).Audit {
			if r.Hint == "keystone" {
				got = [3]int64{got[0] + r.Objects, got[1] + r.Wrong, got[2] + int64(r.Bytes)}
			}
		}
		if got != want {
			t.Errorf("seed %d: got %v, want %v", seed, got, want)
		}
	}
}

func TestAFirstKeystoneLateInATraceSeesEarlierReferences(t *testing.T) {
	const shared = "new 1 N a\nnew 2 N 1.0\nnew 3 N b\nset 3.0 2\nset 3.1 3\n"
	for rest, want := range map[string]int64{"hint 1 keystone\n": 6, "set b null\nhint 1 keystone\n": 0} {
		if objects, _ := lives(t, read(t, start+shared+rest, trace.Options{})); objects[0].Withdrawn != want {
			t.Errorf("%q: withdrawn at %d, want %d", rest, objects[0].Withdrawn, want)
		}
	}
}

func TestAnOverlayIsAskedOncePerSiteAndRemovesHintsFromEverySource(t *testing.T) {
	const text = start + `class T size=8 hints=tardy
new 1 T a
new 2 T b
enter - tardy
new 3 N c site=s
leave
hint 3 tardy
`
	asked := 0
	opts := trace.Options{Overlay: func(class, _ string, _ object.Hints) (add, remove object.Hints) {
		if asked++; class == "T" {
			add = object.Timely
		}
		return add, object.Tardy
	}}
	direct := read(t, text, opts)
	if asked != 2 {
		t.Errorf("asked %d times", asked)
	}
	rebuilt := must(trace.Rebuild(read(t, text, trace.Options{}), opts))
	for _, tr := range []*trace.Trace{direct, rebuilt, read(t, written(direct.WriteText), trace.Options{})} {
		objects, _ := lives(t, tr)
		if tr.Events != 6 || tr.Hints != object.Timely || objects[1].Hints != object.Timely || objects[2].Hints != 0 {
			t.Errorf("%d events, hints %v: %+v", tr.Events, tr.Hints, objects)
		}
	}
}

func TestAFormerImmortalDiesUnlessTheProgramStillNeedsIt(t *testing.T) {
	const dropped = start + "new 1 N a hints=immortal\nnew 2 N 1.0\nset a null\n"
	for rest, live := range map[string]int64{"": 0, "get 2.0\n": 2} {
		if tr := read(t, dropped+rest, removing(object.Immortal)); tr.LiveObjectsEnd != live || tr.Hints != 0 {
			t.Errorf("%q: %d live, hints %v", rest, tr.LiveObjectsEnd, tr.Hints)
		}
	}
}

func TestAnyProgramTakesRemovedAndFlippedHints(t *testing.T) {
	features := tracetest.Everything()
	for seed := range uint64(100) {
		features.Finalizes = seed%2 == 0
		p := tracetest.Generate(seed, features)
		bare := read(t, p.Text(), removing(object.AllHints))
		flipped := read(t, p.Text(), trace.Options{Flip: trace.Flip{Share: 0.3, Seed: seed}})
		if n := int64(len(p.Objects)); bare.Hints != 0 || bare.AllocatedObjects != n || flipped.AllocatedObjects != n {
			t.Errorf("seed %d: hints %v; %d and %d objects of %d", seed, bare.Hints, bare.AllocatedObjects, flipped.AllocatedObjects, n)
		}
	}
}

func TestFlipMovesItsShareOfHintsToOtherObjects(t *testing.T) {
	text := start
	for i := range 1000 {
		text += fmt.Sprintf("new %d N a hints=tardy site=right\nnew %d N a site=wrong\n", 2*i, 2*i+1)
	}
	opts := trace.Options{Flip: trace.Flip{Share: 0.2, Seed: 1}}
	audit := read(t, text, opts).Audit
	if moved := audit[1].Objects; audit[0].Objects+moved != 1000 || moved < 160 || moved > 240 {
		t.Errorf("got %+v", audit)
	}
	if again := read(t, text, opts).Audit; !reflect.DeepEqual(audit, again) {
		t.Errorf("the same seed gives %+v, then %+v", audit, again)
	}
}

func TestAnIDMayBeUsedAgainThoughAnOverlayKeepsItsObject(t *testing.T) {
	tr := read(t, start+"new 1 N a\nset a null\nnew 1 N a\n", trace.Options{
		Overlay: func(_, _ string, _ object.Hints) (add, remove object.Hints) { return object.Immortal, 0 },
	})
	if tr.LiveObjectsEnd != 2 {
		t.Errorf("%d live", tr.LiveObjectsEnd)
	}
}
