package inspect_test

import (
	"context"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/collectors/all"
	"github.com/gcsim-project/gcsim/inspect"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace"
	"github.com/gcsim-project/gcsim/trace/tracetest"
)

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func read(text string) *trace.Trace {
	return must(trace.ReadText(context.Background(), strings.NewReader(text), "test", trace.Options{}))
}

func config(collector string) sim.Config {
	return sim.Config{Collector: must(append(all.Collectors(), sim.Ideal()).Parse(collector)), Heap: 256 * object.KiB}
}

func start(t *testing.T, text string, c sim.Config) *inspect.Inspector {
	tr := read(text)
	in := must(inspect.Start(tr, c))
	t.Cleanup(func() { in.Close(); tr.Close() })
	return in
}

const small = `gcsim-trace 1
class Node size=24 slots=2
class Blob size=1000 slots=0
new 1 Node list
new 2 Node 1.0 site=tail
new 3 Blob 2.1 hints=tardy
new 4 Node lost
set 4.0 3
set 4.1 4
set lost null
label built
new 5 Node god hints=immortal
new 6 Blob 5.0
set god null
label built
finalize 1 recursive
collect 2
`

func Example() {
	t := read(small)
	defer t.Close()
	in := must(inspect.Start(t, config("marksweep")))
	defer in.Close()
	check(in.Advance(context.Background(), sim.Stop{Label: func(name string) bool { return name == "built" }}))

	for o := range in.Instances(func(o inspect.Object) bool { return !o.Live }) {
		fmt.Println("object", o.Number, "has been garbage since event", o.Died)
	}
	fmt.Println(must(in.Path("3")).Outline())
	fmt.Println(must(in.GC(0)), "freed")
	// Output:
	// object 4 has been garbage since event 7
	// [list Node (x2) Blob]
	// 24 B freed
}

// everywhere stops random programs with every feature at many events, under each collector.
func everywhere(t *testing.T, collectors []string, look func(*testing.T, *inspect.Inspector, *tracetest.Program), atEnd func(*testing.T, *inspect.Inspector, *sim.Result)) {
	for _, collector := range collectors {
		t.Run(collector, func(t *testing.T) {
			for seed := range uint64(6) {
				features, c := tracetest.Everything(), config(collector)
				features.Events, features.MaxSize, features.Collects = 1200, 1500, seed%3 == 0
				if c.Heap *= 2; seed%2 == 1 {
					c.Ignore = object.AllHints
				}
				p := tracetest.Generate(seed, features)
				in := start(t, p.Text(), c)
				for in.Position().Status == "" {
					look(t, in, p)
					check(in.Advance(t.Context(), sim.Stop{Event: in.Position().Event + 97, Collection: seed == 0}))
				}
				if look(t, in, p); atEnd != nil {
					whole := read(p.Text())
					atEnd(t, in, must(sim.Run(t.Context(), whole, c)))
					whole.Close()
				}
			}
		})
	}
}

func TestRoomHeapStatsAndMetricsAgree(t *testing.T) {
	collectors := append(all.Collectors().Names(), "ideal", "generational:preset=factor", "marksweep:allocator=first-fit")
	everywhere(t, collectors, func(t *testing.T, in *inspect.Inspector, _ *tracetest.Program) {
		room, stats, m := in.Room(), in.HeapStats(), in.Result().Metrics
		var spaces, classes, objects object.Bytes
		for _, s := range room.Spaces {
			if spaces += s.Used; s.Free < 0 || s.Wasted < 0 {
				t.Fatalf("event %d: %+v", in.Position().Event, s)
			}
		}
		for _, c := range stats.Classes {
			classes += c.Bytes
		}
		for o := range in.EachObject() {
			objects += o.Size
		}
		for what, pair := range map[string][2]int64{
			"the heap":         {int64(room.Heap), int64(room.All.Total + room.Spare + room.Unclaimed)},
			"the spaces":       {int64(spaces), int64(stats.All.Used)},
			"used bytes":       {int64(room.All.Used), int64(stats.All.Used)},
			"the classes":      {int64(classes), int64(stats.All.Bytes)},
			"the objects":      {int64(objects), int64(stats.All.Bytes)},
			"unfreed objects":  {stats.All.Objects, m["allocated_objects"].Int() - m["freed_objects"].Int()},
			"unfreed bytes":    {int64(stats.All.Bytes), m["allocated_bytes"].Int() - m["freed_bytes"].Int()},
			"live objects":     {stats.All.Live.Objects, m["live_objects_end"].Int()},
			"live bytes":       {int64(stats.All.Live.Bytes), m["live_bytes_end"].Int()},
			"floating bytes":   {int64(stats.All.Floating.Bytes), m["floating_bytes_end"].Int()},
			"peak use":         {max(int64(room.All.Used), m["heap_used_max"].Int()), m["heap_used_max"].Int()},
			"peak side tables": {max(int64(room.Tables), m["metadata_bytes"].Int()), m["metadata_bytes"].Int()},
		} {
			if pair[0] != pair[1] {
				t.Fatalf("event %d: %s: %d against %d", in.Position().Event, what, pair[0], pair[1])
			}
		}
	}, nil)
}

func TestLookingChangesNoResult(t *testing.T) {
	everywhere(t, all.Classic, func(t *testing.T, in *inspect.Inspector, _ *tracetest.Program) {
		commands := []string{"room", "heap-stats", "each-object", "instances live size>64", "roots", "type", "generations", "gc-time", "time", "metrics", "where", "labels"}
		for _, root := range in.Roots() {
			for _, word := range []string{"show", "address", "size", "references", "path", "finalize"} {
				commands = append(commands, word+" "+root.Name)
			}
		}
		for _, command := range commands {
			check((&inspect.Shell{Inspector: in, Out: io.Discard}).Do(t.Context(), command))
		}
	}, func(t *testing.T, in *inspect.Inspector, want *sim.Result) {
		if got := in.Result(); !reflect.DeepEqual(got, want) {
			t.Errorf("after looking:\n%v\nwithout:\n%v", got.Metrics, want.Metrics)
		}
	})
}

func TestObjectsHaveTheLivesThatTheProgramGaveThem(t *testing.T) {
	everywhere(t, all.Classic, func(t *testing.T, in *inspect.Inspector, p *tracetest.Program) {
		now := in.Position().Event
		for o := range in.EachObject() {
			want := p.Objects[o.Number-1]
			if o.Class != want.Class || o.Size != want.Size || o.Born != want.Born || o.Live != (want.Died == 0 || want.Died > now) {
				t.Fatalf("event %d: %+v, want %+v", now, o, want)
			}
		}
	}, nil)
}

// A path is a shortest one if no referrer's path is two or more steps shorter.
func TestPathsAreRealAndShortest(t *testing.T) {
	everywhere(t, all.Classic[:1], func(t *testing.T, in *inspect.Inspector, _ *tracetest.Program) {
		name := func(o inspect.Object) string { return strconv.FormatInt(o.Number, 10) }
		for o := range in.Instances(func(o inspect.Object) bool { return o.Live }) {
			path, referrers := must(in.Path(name(o))), must(in.References(name(o)))
			route := path.Root
			if route == inspect.Immortal {
				route = name(append(path.Through, inspect.Holding{Object: o})[0].Object)
			}
			for _, h := range path.Through {
				route += "." + strconv.Itoa(h.Slot)
			}
			if must(in.Find(route)).Number != o.Number || len(referrers.Roots) > 0 && len(path.Through) > 0 {
				t.Fatalf("object %d: %s", o.Number, route)
			}
			for _, h := range referrers.Holders {
				if h.Live && h.Strength == "" && len(must(in.Path(name(h.Object))).Through)+1 < len(path.Through) {
					t.Fatalf("object %d: %s is longer than the path through %d", o.Number, route, h.Number)
				}
			}
		}
	}, nil)
}

func TestGarbageNeverSeemsToReferToANewerObject(t *testing.T) {
	// Object 1 awaits a lazy sweep after the large object 2 is freed, and 3 takes the place of 2.
	in := start(t, "gcsim-trace 1\nclass N size=24 slots=1\nnew 1 N a\nnew 2 N 1.0 size=20KiB\nset a null\ncollect 1\nnew 3 N b size=20KiB\n", config("marksweep"))
	check(in.Advance(t.Context(), sim.Stop{}))
	if must(in.Find("1")).Live || must(in.Find("1.0")).Number != 0 || len(must(in.References("3")).Holders) != 0 {
		t.Errorf("%+v", must(in.Referents("1")))
	}
}

func TestAScanSeesTheLiveObjectsTenuredAndInAddressOrder(t *testing.T) {
	for _, collector := range append(slices.Clone(all.Classic), "generational:preset=factor") {
		in := start(t, small, config(collector))
		check(in.Seek(t.Context(), 8))
		if _, err := in.NextObject(); err == nil || in.EndScan() == nil {
			t.Errorf("%s: a scan went on before it began", collector)
		}
		if freed := must(in.BeginScan()); freed != 24 {
			t.Errorf("%s: it freed %d", collector, freed)
		}
		var seen []inspect.Object
		for o := must(in.NextObject()); o != nil; o = must(in.NextObject()) {
			if seen = append(seen, *o); !o.Live || o.Space == "nursery" || o.Space == "survivor" || o.Address < seen[max(len(seen)-2, 0)].Address {
				t.Errorf("%s: %+v", collector, seen)
			}
		}
		_, collected := in.GC(0)
		if len(seen) != 3 || collected == nil || in.Advance(t.Context(), sim.Stop{}) == nil || in.Seek(t.Context(), 1) == nil {
			t.Errorf("%s: %d objects; or the run moved during the scan", collector, len(seen))
		}
		check(in.EndScan())
		if check(in.Advance(t.Context(), sim.Stop{})); in.Position().Status != sim.OK {
			t.Errorf("%s: %v", collector, in.Position())
		}
	}
}

func TestCollectingByHandKeepsTheRunSound(t *testing.T) {
	everywhere(t, all.Classic, func(t *testing.T, in *inspect.Inspector, _ *tracetest.Program) {
		before := in.HeapStats().All.Bytes
		if freed := must(in.Collect(in.Position().Event % 4)); freed != before-in.HeapStats().All.Bytes || in.Position().Status == sim.Failed {
			t.Fatalf("freed %d of %d: %v", freed, before, in.Position())
		}
	}, nil)
}

func TestAnAddressChangesOnlyWhenTheObjectMoves(t *testing.T) {
	for collector, moves := range map[string]bool{"marksweep": false, "copying": true, "generational": true, "refcount": false} {
		in := start(t, small, config(collector))
		check(in.Seek(t.Context(), 8))
		before := must(in.Find("list")).Address
		if must(in.GC(0)); (must(in.Find("list")).Address != before) != moves {
			t.Errorf("%s: from %#x to %#x", collector, before, must(in.Find("list")).Address)
		}
	}
}

func TestCallsReturnTheirBytes(t *testing.T) {
	for _, collector := range all.Classic {
		in := start(t, small, config(collector))
		check(in.Seek(t.Context(), 12))
		would := must(in.Finalizing("list", true))
		if plain, immortal := must(in.Finalizing("list", false)), must(in.Finalizing("5", true)); would.Bytes != 1048 || plain.Bytes != 24 || immortal.Bytes != 0 {
			t.Errorf("%s: %v, %v, %v", collector, would, plain, immortal)
		}
		if check(in.Seek(t.Context(), 13)); *in.Position().Returned != would.Bytes {
			t.Errorf("%s: finalize: %v", collector, in.Position())
		}
		garbage := in.HeapStats().All.Floating.Bytes
		if check(in.Seek(t.Context(), 14)); *in.Position().Returned != garbage || garbage == 0 && collector != "refcount" {
			t.Errorf("%s: collect, of %d: %v", collector, garbage, in.Position())
		}
	}
}
