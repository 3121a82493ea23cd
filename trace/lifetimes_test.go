package trace_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
	"github.com/gcsim-project/gcsim/trace/tracetest"
)

func agreesWithTwin(t *testing.T, seed uint64, p *tracetest.Program, tr *trace.Trace) {
	t.Helper()
	objects, severed := lives(t, tr)
	for i, want := range p.Objects {
		if objects[i] != want {
			t.Fatalf("seed %d, object %d:\n got %+v\nwant %+v", seed, i+1, objects[i], want)
		}
	}
	if severed != p.Severed || tr.LiveBytesMax != p.LiveBytesMax || tr.Events != int64(len(p.Events)) {
		t.Fatalf("seed %d: %d severed, peak %d, %d events; want %d, %d, %d",
			seed, severed, tr.LiveBytesMax, tr.Events, p.Severed, p.LiveBytesMax, len(p.Events))
	}
}

func TestDeathsSeversAndWithdrawalsEqualTheTwins(t *testing.T) {
	long := tracetest.Everything()
	long.Events = 20_000 // several windows
	strong := tracetest.Everything()
	strong.Weak = false
	longStrong := strong
	longStrong.Events = 20_000
	for name, c := range map[string]struct {
		tracetest.Features
		seeds uint64
	}{
		"plain":           {tracetest.Features{}, 100},
		"everything":      {tracetest.Everything(), 200},
		"keystones":       {tracetest.Features{Hints: object.Keystone, LateHints: true, FalseKeystones: true, Finalizes: true, Live: 12}, 200},
		"true keystones":  {tracetest.Features{Hints: object.Keystone, LateHints: true}, 30},
		"strong":          {strong, 200},
		"long and strong": {longStrong, 1},
		"long":            {long, 2},
		"long and plain":  {tracetest.Features{Events: 20_000}, 2},
	} {
		t.Run(name, func(t *testing.T) {
			var deaths, withdrawals int
			for seed := range c.seeds {
				p := tracetest.Generate(seed, c.Features)
				agreesWithTwin(t, seed, p, read(t, p.Text(), trace.Options{}))
				for _, o := range p.Objects {
					deaths, withdrawals = deaths+int(min(o.Died, 1)), withdrawals+int(min(o.Withdrawn, 1))
				}
			}
			if deaths < 1000 || (withdrawals > 100) != c.FalseKeystones {
				t.Errorf("the programs have %d deaths and %d false keystones", deaths, withdrawals)
			}
		})
	}
}

func TestAnyUseOfADeadObjectIsRefusedAtItsLine(t *testing.T) {
	for seed := range uint64(300) {
		p, random := tracetest.Generate(seed, tracetest.Features{Events: 150, Finalizes: true}), rand.New(rand.NewPCG(seed, 1))
		n := random.IntN(len(p.Objects))
		o := p.Objects[n]
		if o.Died == 0 {
			continue
		}
		uses := []string{"set other %d", "hint %d immortal", "finalize %d", "get %d.0", "set %d.0 null", "new 9999 Node %d.0"}
		at := min(int(o.Died)+random.IntN(20), len(p.Events))
		p.Events = slices.Insert(p.Events, at, fmt.Sprintf(uses[random.IntN(len(uses))], n+1))
		want := fmt.Sprintf("t.txt:%d: object %d is used after it became unreachable", len(p.Header)+at+1, n+1)
		if got := refusal(t, p.Text()); !strings.HasPrefix(got, want) {
			t.Fatalf("seed %d: got %q, want %q", seed, got, want)
		}
	}
}

func TestAnIDIsFreeExactlyWhenItsObjectIsDead(t *testing.T) {
	for seed := range uint64(100) {
		p := tracetest.Generate(seed, tracetest.Features{Events: 100})
		n := len(p.Objects) - 1 - int(seed%12)
		got := refusal(t, p.Text()+fmt.Sprintf("new %d Node other\nset r0 null\nbad line\n", n+1))
		want := fmt.Sprintf("t.txt:%d: unknown keyword", len(p.Header)+len(p.Events)+3)
		if p.Objects[n].Died == 0 {
			want = fmt.Sprintf("t.txt:%d: object %d is still reachable", len(p.Header)+len(p.Events)+1, n+1)
		}
		if !strings.HasPrefix(got, want) {
			t.Fatalf("seed %d: got %q, want %q", seed, got, want)
		}
	}
}

// ring builds a doubly linked ring from a root, and returns its nodes.
func ring(b *trace.Builder, root trace.Place, n int) []trace.ID {
	site := b.Site(b.Class(object.Class{Name: "Link", Size: 24, Slots: 2}), "")
	ids := []trace.ID{b.New(site, root)}
	for i := 1; i < n; i++ {
		ids = append(ids, b.New(site, ids[i-1].Slot(0)))
		b.Set(ids[i].Slot(1), ids[i-1])
	}
	b.Set(ids[n-1].Slot(0), ids[0])
	return ids
}

func TestALongRingDiesAtOneEvent(t *testing.T) {
	const n = 300_000
	b := trace.NewBuilder(trace.Options{})
	root := b.Root("ring")
	ring(b, root, n)
	b.Set(root, 0)
	dropped := b.Events()
	b.Work(1)
	tr := must(b.Finish())
	defer tr.Close()
	objects, _ := lives(t, tr)
	if i := slices.IndexFunc(objects, func(o tracetest.Object) bool { return o.Died != dropped }); i >= 0 || len(objects) != n {
		t.Errorf("of %d objects, number %d does not die at event %d", len(objects), i, dropped)
	}
}

func TestIDsStayFewThoughCyclesKeepDying(t *testing.T) {
	b := trace.NewBuilder(trace.Options{})
	site, root := b.Site(b.Class(object.Class{Name: "Loop", Size: 8, Slots: 1}), ""), b.Root("r")
	for range 200_000 {
		id := b.New(site, root)
		b.Set(id.Slot(0), id)
	}
	tr := must(b.Finish())
	defer tr.Close()
	if tr.IDs > 5000 || tr.LiveObjectsMax != 2 {
		t.Errorf("%d IDs for at most %d live objects", tr.IDs, tr.LiveObjectsMax)
	}
}

func TestACancelledBuildStops(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	b := trace.NewBuilder(trace.Options{Context: ctx})
	cancel()
	for range 100_000 {
		b.Work(1)
	}
	if !errors.Is(b.Err(), context.Canceled) || b.Events() == 100_000 {
		t.Errorf("after %d events: %v", b.Events(), b.Err())
	}
}

func TestMistakesInGoCallsNameTheirEvent(t *testing.T) {
	for want, call := range map[string]func(*trace.Builder, trace.ID){
		"null has no slots":      func(b *trace.Builder, id trace.ID) { b.Get(b.Peek(id.Slot(0)).Slot(0)) },
		"null is used":           func(b *trace.Builder, _ trace.ID) { b.Hint(0, object.Tardy) },
		"an object is used":      func(b *trace.Builder, id trace.ID) { b.Set(id.Slot(0), 99) },
		"root 3 is not declared": func(b *trace.Builder, id trace.ID) { b.Set(trace.Place{Slot: 3}, id) },
		"site 5 is not declared": func(b *trace.Builder, id trace.ID) { b.New(5, id.Slot(0)) },
		"the time is negative":   func(b *trace.Builder, _ trace.ID) { b.Work(-1) },
		"a size of -1 bytes":     func(b *trace.Builder, id trace.ID) { b.Alloc(trace.Object{Size: -1}, id.Slot(0)) },
	} {
		b := trace.NewBuilder(trace.Options{})
		call(b, b.New(b.Site(b.Class(object.Class{Name: "N", Slots: 1}), ""), b.Root("r")))
		b.Leave()
		if _, err := b.Finish(); err == nil || !strings.HasPrefix(err.Error(), "event 2: "+want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
