package trace_test

import (
	"bytes"
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
	"github.com/gcsim-project/gcsim/trace/tracetest"
)

// An entry is an object with an ephemeron in slots 0 and 1, and a strong slot 2. Objects are numbered from 1.
type entry struct {
	slots [3]int
	id    trace.ID
	died  int64
}

// sweepEntries finds the dead by brute force, and clears what names them.
func sweepEntries(entries []entry, roots []int, event int64) {
	live := make([]bool, len(entries))
	for changed := true; changed; {
		changed = false
		reach := func(n int) {
			if n != 0 && !live[n] {
				live[n], changed = true, true
			}
		}
		for _, n := range roots {
			reach(n)
		}
		for n, e := range entries {
			if live[n] {
				if reach(e.slots[2]); live[e.slots[0]] {
					reach(e.slots[1])
				}
			}
		}
	}
	for n := range entries {
		e := &entries[n]
		if !live[n] && e.died == 0 {
			e.died = event
		}
		if key := e.slots[0]; key != 0 && !live[key] {
			e.slots[0], e.slots[1] = 0, 0
		} else if !live[e.slots[1]] {
			e.slots[1] = 0
		}
	}
}

// Every object here is an ephemeron, so chains of them, and cycles through their keys and values, are the rule.
func TestTanglesOfEphemeronsDieAndReadAsByBruteForce(t *testing.T) {
	var heldByValue int
	for seed := range uint64(1500) {
		random, b := rand.New(rand.NewPCG(seed, 2)), trace.NewBuilder(trace.Options{})
		if seed%2 == 0 {
			trace.RememberEverySearch(b)
		}
		site := b.Site(b.Class(object.Class{Name: "Entry", Size: 32, Slots: 3, Layout: object.Ephemeron(0, 1)}), "")
		entries, roots := make([]entry, 1), make([]int, 3)
		for range roots {
			b.Root("")
		}
		for range 150 {
			var live []int
			for n, e := range entries[1:] {
				if e.died == 0 {
					live = append(live, n+1)
				}
			}
			into := trace.Place{Slot: uint32(random.IntN(len(roots)))}
			cell, target := &roots[into.Slot], 0
			entries = slices.Grow(entries, 1)
			if len(live) > 0 && random.IntN(12) > 0 {
				holder, slot := &entries[live[random.IntN(len(live))]], random.IntN(3)
				if holder.slots[slot] != 0 && random.IntN(3) > 0 { // favour empty slots
					slot = random.IntN(3)
				}
				if holder.slots[0] == 0 && slot == 1 && random.IntN(4) > 0 {
					slot = 0
				}
				into, cell = holder.id.Slot(uint32(slot)), &holder.slots[slot]
			}
			// A read settles doubts early, so half of the programs make none.
			if seed%4 < 2 && b.Peek(into) != entries[*cell].id {
				t.Fatalf("seed %d, after event %d: %v reads %d, not %d", seed, b.Events(), into, b.Peek(into), entries[*cell].id)
			}
			for _, n := range live { // and a quarter read everything, so that each proof is tried again after each store
				for slot, want := range entries[n].slots {
					if p := entries[n].id.Slot(uint32(slot)); seed%8 < 2 && b.Peek(p) != entries[want].id {
						t.Fatalf("seed %d, after event %d: %v reads %d, not %d", seed, b.Events(), p, b.Peek(p), entries[want].id)
					}
				}
			}
			if len(live) == 0 || (into.Holder == 0 || into.Slot > 0) && random.IntN(3) > 0 {
				*cell = len(entries)
				entries = append(entries, entry{id: b.New(site, into)})
			} else {
				if random.IntN(10) > 0 {
					target = live[random.IntN(len(live))]
				}
				*cell = target
				b.Set(into, entries[target].id)
			}
			if sweepEntries(entries, roots, b.Events()); random.IntN(100) == 0 {
				trace.CloseWindow(b)
			}
		}
		tr, err := b.Finish()
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		objects, _ := lives(t, tr)
		tr.Close()
		for i, o := range objects {
			if e := entries[i+1]; o.Died != e.died {
				t.Fatalf("seed %d: object %d died at event %d, not %d", seed, i+1, o.Died, e.died)
			} else if e.died == 0 && e.slots[0] != 0 && e.slots[1] != 0 {
				heldByValue++
			}
		}
	}
	if heldByValue < 1000 {
		t.Errorf("only %d ephemerons hold a value at the end", heldByValue)
	}
}

func TestALongChainOfEphemeronsDiesWithItsFirstKey(t *testing.T) {
	const n = 100_000
	b := trace.NewBuilder(trace.Options{})
	node := b.Site(b.Class(object.Class{Name: "Node", Size: 16}), "")
	pair := b.Site(b.Class(object.Class{Name: "Entry", Size: 32, Slots: 2, Layout: object.Ephemeron(0, 1)}), "")
	first, cursor := b.Root("first"), b.Root("cursor")
	table := b.Alloc(trace.Object{Site: node, Size: 8 * n, Slots: n}, b.Root("table"))
	key := b.New(node, first)
	for i := range uint32(n) {
		e := b.New(pair, table.Slot(i))
		b.Set(e.Slot(0), key)
		key = b.New(node, e.Slot(1))
		b.Set(cursor, key)
	}
	b.Set(cursor, 0)
	b.Touch(key)
	b.Set(first, 0)
	tr := must(b.Finish())
	defer tr.Close()
	objects, _ := lives(t, tr)
	for i, o := range objects[1:] {
		if (o.Class == "Node") != (o.Died == tr.Events) {
			t.Fatalf("object %d, of class %s, died at event %d of %d", i+2, o.Class, o.Died, tr.Events)
		}
	}
}

// readChain builds a chain of n ephemerons in a linked list, and reads a random key after each link.
// Then it cuts the chain in the middle, and returns how many keys can still be read.
func readChain(n int) (left int) {
	b, random := trace.NewBuilder(trace.Options{}), rand.New(rand.NewPCG(1, 2))
	defer b.Close()
	node := b.Site(b.Class(object.Class{Name: "Node", Size: 16}), "")
	pair := b.Site(b.Class(object.Class{Name: "Entry", Size: 32, Slots: 3, Layout: object.Ephemeron(0, 1)}), "")
	list, fresh, cursor := b.Root("list"), b.Root("fresh"), b.Root("cursor")
	key, entries := b.New(node, b.Root("first")), []trace.ID{}
	for range n {
		e := b.New(pair, fresh)
		b.Set(e.Slot(2), b.Peek(list))
		b.Set(list, e)
		b.Set(e.Slot(0), key)
		key, entries = b.New(node, e.Slot(1)), append(entries, e)
		b.Set(cursor, b.Get(entries[random.IntN(len(entries))].Slot(0)))
	}
	b.Set(cursor, 0)
	b.Set(entries[n/2].Slot(1), 0)
	for _, e := range entries {
		if b.Get(e.Slot(0)) != 0 {
			left++
		}
	}
	return left
}

func TestAChainOfEphemeronsReadsAsNullPastACut(t *testing.T) {
	if left := readChain(20_000); left != 10_001 {
		t.Errorf("%d keys are left, not 10001", left)
	}
}

// The time of one link must not grow with the chain.
func BenchmarkReadingAChainOfEphemerons(b *testing.B) { readChain(b.N) }

func TestVersion2SurvivesBothFormats(t *testing.T) {
	f := tracetest.Everything()
	f.Weak, f.Pins, f.Queued, f.Threads = true, true, true, 3
	for seed := range uint64(30) {
		text := tracetest.Generate(seed, f).Text() + "#gcsim: runtime JVM\nnew 9000 Node r0 Weak=1 ephemeron=0:2 slots=3\nenter late AT=1.5 ms no-delay\n"
		var binary, again bytes.Buffer
		first := read(t, text, trace.Options{})
		if err := first.WriteBinary(&binary); err != nil {
			t.Fatal(err)
		}
		second := must(trace.ReadBinary(context.Background(), &binary, "t.gct", trace.Options{}))
		third := must(trace.Rebuild(second, trace.Options{}))
		if err := third.WriteText(&again); err != nil {
			t.Fatal(err)
		}
		second.Close()
		third.Close()
		if got := again.String(); !strings.HasPrefix(got, "gcsim-trace 2\n") || !strings.HasSuffix(got, " weak=1 ephemeron=0:2\nenter late at=1500us no-delay\n") {
			t.Fatalf("seed %d: the text ends %q", seed, got[len(got)-100:])
		}
		if !bytes.Equal(must(first.Digest()), must(read(t, again.String(), trace.Options{}).Digest())) {
			t.Fatalf("seed %d: the trace has changed", seed)
		}
	}
}

func TestMistakesInVersion2AreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"gcsim-trace 1\nthread a":                                                       `t.txt:2: this line needs version 2 of the format`,
		"gcsim-trace 1\nenter a at=1ms":                                                 `t.txt:2: this line needs version 2 of the format`,
		"gcsim-trace 2\nclass A size=8 slots=2 weak=2":                                  `t.txt:2: class "A": weak=2 needs 3 slots`,
		"gcsim-trace 2\nclass A size=8 weak=0\nnew 1 A a":                               `t.txt:3: weak=0 needs 1 slots`,
		"gcsim-trace 2\nclass A size=8 slots=2 weak=0 ephemeron=1:0":                    `slot 0 is given more than one strength`,
		"gcsim-trace 2\nclass A size=8 slots=2 ephemeron=1":                             `"1" has the wrong form`,
		"gcsim-trace 2\nclass A size=8\nnew 1 A a\nunpin 1":                             `t.txt:4: object 1 is not pinned`,
		"gcsim-trace 2\nenter a\nthread b\nleave":                                       `t.txt:4: leave without an enter in the thread b`,
		"gcsim-trace 2\nenter a at=soon":                                                `t.txt:2: at: `,
		"gcsim-trace 2\nclass A size=8 slots=1 weak=0\nnew 1 A a\nnew 2 A 1.0\ntouch 2": `t.txt:5: object 2 is used after it became unreachable`,
	} {
		if got := refusal(t, text+"\n"); !strings.Contains(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
