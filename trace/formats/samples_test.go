package formats_test

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/internal/testenv"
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

func TestV8SamplesGiveTheirTrueFigures(t *testing.T) {
	for _, name := range []string{"node20-app-t0.heapsnapshot", "node20-shapes.heapsnapshot"} {
		tr, truth := program(t, name)
		expect(t, name, totals(tr), truth("nodes", "total_self_size", "reach_nonweak_nodes", "reach_nonweak_bytes"))
		e := truth("edges", "edges_weak", "edges_shortcut", "edges_ephemeron")
		if dropped := e[0] - e[1] - e[2] - tr.AllocatedSlots; dropped != e[3]/2 {
			t.Errorf("%s: %d WeakMap edges are dropped, want half of %d", name, dropped, e[3])
		}
		if strings.Contains(strings.Join(tr.Notes, ""), "extra root") {
			t.Errorf("%s: something is out of the roots' reach: %q", name, tr.Notes)
		}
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
	expect(t, "totals", totals(tr), truth("nodes", "total_model_bytes", "nodes", "total_model_bytes"))
	reach := truth("nodes", "reach_strong_nodes")
	if want := strconv.FormatInt(reach[0]-reach[1], 10) + " objects"; !strings.Contains(strings.Join(tr.Notes, ""), want) {
		t.Errorf("the notes do not tell of %s under the extra root: %q", want, tr.Notes)
	}
	classes := byClass(t, tr)
	var sameCount, sameBytes int64
	for _, row := range rows(t, "data/programs/jdk17-javac.histo.txt") {
		if len(row) < 4 {
			continue
		}
		if got, want := classes[row[3]], numbers(t, row[1:3]...); got != nil && got[0] == want[0] {
			if sameCount++; got[1] == want[1] {
				sameBytes++
			}
		}
	}
	expect(t, "classes that agree", []int64{int64(len(classes)), sameCount, sameBytes},
		truth("jcmd_classes", "classes_count_equal_jcmd", "classes_count_and_bytes_equal_jcmd"))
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
