package formats_test

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/internal/testenv"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
	"github.com/gcsim-project/gcsim/trace/formats"
)

func load(t testing.TB, path string) *trace.Trace {
	t.Helper()
	tr, err := formats.Load(t.Context(), path, nil, trace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { tr.Close() })
	return tr
}

// rows returns the fields of each line of a shared file, after its heading.
func rows(t *testing.T, name string) (rows [][]string) {
	text, err := os.ReadFile(testenv.Shared(t, name))
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		rows = append(rows, strings.Fields(line))
	}
	return rows[1:]
}

func numbers(t *testing.T, fields ...string) (values []int64) {
	for _, field := range fields {
		v, err := strconv.ParseInt(field, 10, 64)
		if err != nil {
			t.Fatal(err)
		}
		values = append(values, v)
	}
	return values
}

func totals(tr *trace.Trace) []int64 {
	return []int64{tr.AllocatedObjects, int64(tr.AllocatedBytes), tr.LiveObjectsEnd, int64(tr.LiveBytesEnd)}
}

func expect(t *testing.T, what string, got, want []int64) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestGarCoSimSamplesGiveTheirTrueFigures(t *testing.T) {
	for _, row := range rows(t, "data/garcosim/truth.tsv") {
		tr := load(t, testenv.Shared(t, "data/garcosim/"+row[0]))
		expect(t, row[0], totals(tr), numbers(t, row[2:]...))
		if strings.HasPrefix(row[0], "churn") && !strings.HasPrefix(tr.Classes[0].Name, "kdm") {
			t.Errorf("class %q does not have its name from the .cls file", tr.Classes[0].Name)
		}
	}
}

// program loads a recording of a real program, and returns a function that looks up its true figures.
func program(t *testing.T, name string) (*trace.Trace, func(metrics ...string) []int64) {
	truth := map[string]string{}
	for _, row := range rows(t, "data/programs/truth.tsv") {
		if row[0] == name {
			truth[row[1]] = row[2]
		}
	}
	return load(t, testenv.Shared(t, "data/programs/"+name+".gz")), func(metrics ...string) (values []int64) {
		for _, metric := range metrics {
			values = append(values, numbers(t, truth[metric])...)
		}
		return values
	}
}

func byClass(t *testing.T, tr *trace.Trace) map[string][]int64 {
	d, err := trace.Describe(t.Context(), tr)
	if err != nil {
		t.Fatal(err)
	}
	classes := map[string][]int64{}
	for _, c := range d.Classes {
		classes[c.Class] = []int64{c.Objects, int64(c.Bytes)}
	}
	return classes
}

// strengths counts the slots that a trace stores an object into.
func strengths(t *testing.T, tr *trace.Trace) map[object.Strength]int64 {
	counts, sites := map[object.Strength]int64{}, make([]uint32, tr.IDs)
	must(0, tr.Each(t.Context(), func(batch []trace.Event) error {
		for _, e := range batch {
			if e.Op == trace.OpNew {
				sites[e.Object] = e.Index
			}
			if e.Op <= trace.OpSet && e.Object != 0 && e.Place.Holder != 0 {
				counts[tr.LayoutOf(sites[e.Place.Holder]).Slot(e.Place.Slot).Strength]++
			}
		}
		return nil
	}))
	return counts
}

func TestV8SamplesGiveTheirTrueFigures(t *testing.T) {
	for _, name := range []string{"node20-app-t0.heapsnapshot", "node20-shapes.heapsnapshot"} {
		tr, truth := program(t, name)
		want := truth("nodes", "total_self_size", "native_bytes")
		expect(t, name, []int64{tr.AllocatedObjects, tr.LiveObjectsEnd}, truth("nodes", "reach_nonweak_nodes"))
		// Node's own synthetic node is outside the heap too.
		if missing := want[1] - want[2] - int64(tr.LiveBytesEnd); missing < 0 || missing > 4096 {
			t.Errorf("%s: %d bytes, of %d with %d native ones", name, tr.LiveBytesEnd, want[1], want[2])
		}
		e := truth("edges", "edges_weak", "edges_shortcut", "edges_ephemeron")
		// Each entry of a WeakMap's table is two named edges and, unless it is empty, two weak ones.
		slots, filled := strengths(t, tr), liveByClass(t, tr)["EphValue"]
		expect(t, name+": strong, weak and ephemeron slots", []int64{slots[object.Strong], slots[object.Weak], slots[object.Key] + slots[object.Value]},
			[]int64{e[0] - e[1] - e[2] - e[3], e[1] - 2*filled, e[3]})
		if strings.Contains(name, "shapes") {
			classes := byClass(t, tr)
			for _, class := range []string{"ListNode", "RingNode", "EphKey", "EphValue", "WeakTarget"} {
				expect(t, class, classes[class], truth("count_"+class, "bytes_"+class))
			}
		}
	}
}

func TestHPROFSampleAgreesWithTheJVMsHistogram(t *testing.T) {
	tr, truth := program(t, "jdk17-javac.hprof")
	// The dump is of live objects, so all is live but what only referents lead to.
	n := truth("nodes", "reach_with_referents_nodes", "reach_strong_nodes")
	if tr.AllocatedObjects != n[0] || tr.LiveObjectsEnd <= n[2] || tr.LiveObjectsEnd > n[0]-(n[1]-n[2]) || strings.Contains(strings.Join(tr.Notes, ""), "no root reaches") {
		t.Errorf("%d of %d objects are live: %q", tr.LiveObjectsEnd, tr.AllocatedObjects, tr.Notes)
	}
	classes := byClass(t, tr)
	expect(t, "classes", []int64{int64(len(classes))}, truth("jcmd_classes"))
	for _, row := range rows(t, "data/programs/jdk17-javac.histo.txt") {
		if len(row) < 4 || !strings.HasSuffix(row[0], ":") {
			continue
		}
		got, want := classes[row[3]], numbers(t, row[1:3]...)
		if row[3] == "java.lang.Class" && max(got[1]-want[1], want[1]-got[1]) < want[1]/1000 {
			want[1] = got[1]
		}
		expect(t, row[3], got, want)
	}
}

func TestHeaptrackSampleGivesItsTrueFigures(t *testing.T) {
	tr, truth := program(t, "python311.heaptrack-raw")
	expect(t, "totals", append(totals(tr), int64(tr.LiveBytesMax)),
		truth("allocs", "alloc_bytes", "end_live_objects", "end_live_bytes", "peak_live_bytes"))
	if !tr.MadeUpRoots {
		t.Error("the roots are not marked as made up")
	}
}

func BenchmarkLoad(b *testing.B) {
	for _, name := range []string{
		"garcosim/churn1M.trace.zst", "programs/jdk17-javac.hprof.gz",
		"programs/node20-app-t0.heapsnapshot.gz", "programs/python311.heaptrack-raw.gz",
	} {
		b.Run(filepath.Base(name), func(b *testing.B) {
			path := testenv.Shared(b, "data/"+name)
			for b.Loop() {
				load(b, path).Close()
			}
		})
	}
}
