package formats_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
	"github.com/gcsim-project/gcsim/trace/formats"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func file(t testing.TB, content string) string {
	path := filepath.Join(t.TempDir(), "a file")
	return must(path, os.WriteFile(path, []byte(content), 0o600))
}

func asText(tr *trace.Trace) string {
	var text strings.Builder
	return must(&text, tr.WriteText(&text)).String()
}

const (
	textSample      = "# by hand\ngcsim-trace 1\nclass N size=8\nnew 1 N a\n"
	garcosimSample  = "% by hand\na T1 O5 S16 N1 C2\n+ T1 O5\na T1 O3 S8 N0\nw T1 P5 #0 O3\nc C2 O3\n- T1 O5\n"
	heaptrackSample = "v 10400 3\nt 1 0\n+ 10 1 a0\n+ 20 1 b0\n- a0\n- c0\n+ 8 2 b0\n"
)

func v8Sample() string { return string(must(os.ReadFile("testdata/tiny.heapsnapshot"))) }

// hprofSample has 4-byte identifiers, and an instance that comes before its class.
func hprofSample() string {
	type ids = []uint32
	const instance, class, chars, array, root = byte(0x21), byte(0x20), byte(0x23), byte(0x22), byte(0xff)
	return string(pack([]byte("JAVA PROFILE 1.0.2\x00"), uint32(4), uint64(0),
		record(1, uint32(1), []byte("java/lang/ref/Reference")), record(1, uint32(2), []byte("referent")),
		record(1, uint32(3), []byte("app/Weak")), record(2, ids{0, 100, 0, 1}), record(2, ids{0, 101, 0, 3}),
		record(0x1c, instance, ids{10, 0, 101, 16}, uint64(7), ids{11, 12}, root, uint32(10),
			class, ids{101, 0, 100, 0, 0, 0, 0, 0, 16}, []uint16{0, 0, 2}, uint32(9), byte(11), uint32(9), byte(2)),
		record(0x1c, class, ids{100, 0, 0, 0, 0, 0, 0, 0, 4}, []uint16{0, 0, 1}, uint32(2), byte(2),
			array, ids{11, 0, 2, 101, 10, 99}, chars, ids{12, 0, 6}, byte(8), []byte("secret")),
		record(0x2c)))
}

func gzipped(content string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	must(w.Write([]byte(content)))
	return must(&out, w.Close()).String()
}

type sample struct {
	format  formats.Format
	content string
	totals  []int64
}

func samples() []sample {
	return []sample{
		{formats.Text, textSample, []int64{1, 8, 1, 8}},
		{formats.GarCoSim, garcosimSample, []int64{2, 24, 1, 8}},
		{formats.Heaptrack, heaptrackSample, []int64{3, 56, 1, 8}},
		{formats.V8, v8Sample(), []int64{6, 144, 5, 136}},
		{formats.HPROF, hprofSample(), []int64{5, 80, 4, 56}},
		{formats.Binary, string(must(os.ReadFile("../testdata/v1.gct"))), []int64{5, 4200, 1, 24}},
	}
}

func TestEveryFormatIsKnownByContentHoweverItIsSaved(t *testing.T) {
	for _, s := range samples() {
		variants := []string{s.content, gzipped(s.content), string(must(zstd.NewWriter(nil)).EncodeAll([]byte(s.content), nil))}
		if s.format != formats.HPROF && s.format != formats.Binary {
			windows := strings.ReplaceAll(s.content, "\n", " \r\n\r\n")
			variants = append(variants, "\ufeff"+windows, strings.TrimSpace(s.content),
				must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)))
		}
		for i, content := range variants {
			path, what := file(t, content), fmt.Sprint(s.format, " variant ", i)
			if got := must(formats.Detect(path)); got != s.format {
				t.Fatalf("%s is taken for %q", what, got)
			}
			expect(t, what, totals(load(t, path)), s.totals)
			expect(t, what+" on standard input", totals(must(formats.Load(t.Context(), "-", strings.NewReader(content), trace.Options{}))), s.totals)
		}
	}
}

func TestImportsKeepTheirMeaningAsTextAndLeakNoStrings(t *testing.T) {
	for _, s := range samples() {
		tr := load(t, file(t, s.content))
		text := asText(tr)
		again := load(t, file(t, text))
		if asText(again) != text || again.Events != tr.Events || again.MadeUpRoots != tr.MadeUpRoots || strings.Contains(text, "secret") {
			t.Errorf("%s:\n%s", s.format, text)
		}
	}
}

func TestScenariosAreNoTraces(t *testing.T) {
	for _, content := range []string{"", "# x\nabout: a b\n", "classes:\n  N: {}\n", "- new: {class: N}\n", `{"snapshot": {"file": "x"}}`, "class : a b\n"} {
		if got := must(formats.Detect(file(t, content))); got != "" {
			t.Errorf("%q is taken for a %s", content, got)
		}
	}
}

func TestACutFileIsRefused(t *testing.T) {
	for _, s := range samples() {
		packed := gzipped(s.content)
		cuts := []string{packed[:len(packed)/2], packed[:len(packed)-1]}
		if s.format == formats.V8 || s.format == formats.HPROF {
			for n := range len(s.content) - 1 {
				cuts = append(cuts, s.content[:n])
			}
		}
		for _, content := range cuts {
			if _, err := formats.Load(t.Context(), "-", strings.NewReader(content), trace.Options{}); err == nil || !strings.HasPrefix(err.Error(), "<stdin>:") {
				t.Fatalf("%s cut at %d: got %v", s.format, len(content), err)
			}
		}
	}
}

func TestMistakesInForeignFilesNameTheirCause(t *testing.T) {
	for content, want := range map[string]string{
		garcosimSample + "w P3 #0 O0\n":                          ":8: slot 0 is out of range: object 3 has 0 slots",
		garcosimSample + "+ O4\n":                                ":8: object 4 is unknown",
		garcosimSample + "a O3 S1 N0\n":                          ":8: object 3 is still reachable",
		garcosimSample + "a O9 N0\n":                             ":8: operation 'a' needs the field S",
		garcosimSample + "a O9 S-1 N0\n":                         `:8: "S-1" is not a field`,
		garcosimSample + "a O9 S1 N99999999999\n":                ":8: the object is larger than the limit",
		garcosimSample + "r T1 O3\x002 F16 S8 V0\n":              `:8: "O3\x002" is not a field`,
		garcosimSample + "r T1 O3 F8 V0 - T1 O3\n":               `:8: "-" looks like a second operation`,
		garcosimSample + "r T1 O3 V0a T1 O7 S8 N0\n":             `:8: "V0a" is not a field`,
		garcosimSample + "+ O3 O3\n":                             ":8: the field O is given twice",
		garcosimSample + "q O3\n":                                `:8: "q O3" is no operation`,
		heaptrackSample + "+ 3\n":                                ":8: this is not a raw recording",
		"v 10400 4\n":                                            ":1: heaptrack's format version 4 is newer",
		"class N size=8\n":                                       ":1: a text trace must start with",
		strings.Replace(v8Sample(), "1,0,15", "1,0,16", 1):       ": the heap snapshot is not valid: an edge leads to offset 16",
		strings.Replace(v8Sample(), `_count":6`, `_count":7`, 1): "does not have the 7 nodes",
		strings.Replace(v8Sample(), `t":6`, `t":60000000000`, 1): "larger than the limit",
		strings.Replace(v8Sample(), `"self_size"`, `"size"`, 1):  `no field "self_size"`,
		strings.Replace(hprofSample(), "1.0.2", "1.0.3", 1):      ": this is Android's variant",
	} {
		path := file(t, content)
		if _, err := formats.Load(t.Context(), path, nil, trace.Options{}); err == nil || !strings.HasPrefix(err.Error(), path) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// liveCounts returns how many objects are live after each event at which that changes.
func liveCounts(t *testing.T, tr *trace.Trace) (counts []int64) {
	for _, s := range must(trace.Describe(t.Context(), tr)).Live {
		counts = append(counts, s.Objects)
	}
	return slices.Compact(counts)
}

func TestGarCoSimRootsAndZombies(t *testing.T) {
	const rooted = "a T1 O1 S8 N1\n+ T1 O1\n"
	for name, c := range map[string]struct {
		rest    string
		live    []int64
		zombies string
	}{
		"roots are a multiset":      {"+ T1 O1\n+ T2 O1\n- T1 O1\n- T2 O1\na O2 S8 N0\n- T1 O1\n", []int64{1, 2, 1}, ""},
		"safe until the next a":     {"a T1 O2 S8 N0\na T2 O3 S8 N0\nr O2\na T1 O4 S8 N0\n", []int64{1, 2, 3}, ""},
		"until its last mention":    {"- O1\na O2 S8 N0\nr O1\nr O1\nr O2\n", []int64{1, 2, 1}, "1 zombies"},
		"in a cycle":                {"w P1 #0 O1\n- O1\na O2 S8 N0\ns P1\n", []int64{1, 2, 1}, "1 zombies"},
		"rooted again with a child": {"a O2 S8 N0\nw P1 #0 O2\n- O1\n+ O1\n", []int64{1, 2}, "1 zombies"},
		"legal within a span":       {"x L1\n- O1\n+ O1\nx L0\n", []int64{1}, ""},
	} {
		tr := load(t, file(t, rooted+c.rest))
		expect(t, name, liveCounts(t, tr), c.live)
		if notes := strings.Join(tr.Notes, ""); !strings.HasPrefix(notes, c.zombies) || c.zombies == "" && notes != "" {
			t.Errorf("%s: notes %q", name, notes)
		}
	}
}

func TestASnapshotHangsFromOnePlace(t *testing.T) {
	for _, content := range []string{v8Sample(), hprofSample()} {
		b := trace.NewBuilder(trace.Options{})
		b.Class(object.Class{Name: "Key"})
		root := b.Root("heap")
		must(0, formats.BuildSnapshot(t.Context(), b, file(t, content), root))
		b.Set(root, 0)
		if tr := must(b.Finish()); tr.LiveObjectsMax < 4 || tr.LiveObjectsEnd != 0 || tr.Summary.Roots > 2 {
			t.Errorf("got %+v", tr.Summary)
		}
	}
}

func TestJVMSizesFollowTheLayout(t *testing.T) {
	tr := must(formats.Loader{JVMHeader: 16, JVMReference: 8}.Load(t.Context(), file(t, hprofSample()), nil, trace.Options{}))
	expect(t, "app.Weak", byClass(t, tr)["app.Weak"], []int64{2, 40 + 40})
}

func fuzz(f *testing.F, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	path := file(f, "")
	f.Fuzz(func(t *testing.T, content string) {
		must(0, os.WriteFile(path, []byte(content), 0o600))
		tr, err := formats.Load(t.Context(), path, nil, trace.Options{})
		if err != nil {
			if !strings.HasPrefix(err.Error(), path+":") {
				t.Fatalf("no position in %q", err)
			}
			return
		}
		defer tr.Close()
		again := must(trace.ReadText(t.Context(), strings.NewReader(asText(tr)), "text", trace.Options{}))
		defer again.Close()
		expect(t, "as text", totals(again), totals(tr))
	})
}

func FuzzGarCoSim(f *testing.F) {
	fuzz(f, garcosimSample, garcosimSample+"x L1\nr O5 F-1\nx L0\ns P5\n")
}
func FuzzHeaptrack(f *testing.F) { fuzz(f, heaptrackSample) }
func FuzzV8(f *testing.F)        { fuzz(f, v8Sample()) }
func FuzzHPROF(f *testing.F)     { fuzz(f, hprofSample()) }

func TestMemoryOutsideV8sHeapIsLeftOut(t *testing.T) {
	tr := load(t, file(t, `{"snapshot":{"meta":{"node_fields":["type","name","id","self_size","edge_count"],
"node_types":[["synthetic","object","native","string","object shape"]],
"edge_fields":["type","name_or_index","to_node"],"edge_types":[["internal"]]},"node_count":7,"edge_count":6},
"nodes":[0,0,1,2048,2, 1,1,3,88,1, 2,2,5,3143680,1, 3,0,7,1048608,1, 3,0,9,4000,1, 4,3,11,72,0, 4,4,13,72,0],
"edges":[0,0,5, 0,0,15, 0,0,10, 0,0,20, 0,0,25, 0,0,30],
"strings":["","ArrayBuffer","system / JSArrayBufferData","system / Map (ExternalTwoByteString)","system / Map (SeqOneByteString)"]}`))
	const inHeap = 88 + 32 + 4000 + 2*72
	expect(t, "totals", totals(tr), []int64{7, inHeap, 7, inHeap})
	if !strings.Contains(strings.Join(tr.Notes, ""), "4.00 MiB outside the collected heap") {
		t.Errorf("notes: %q", tr.Notes)
	}
}

func TestACommandLineMayRunOverManyLinesOfARecording(t *testing.T) {
	const command = "X sh -c true\nvim\n\n- a0\n+ x\nv 1 9\n+ 1\n"
	for _, start := range []string{command, command + "I 1000 3e8\n", "x 5 a\n-b/c\n" + command} {
		tr := load(t, file(t, strings.Replace(heaptrackSample, "t 1 0\n", start, 1)))
		expect(t, start, totals(tr), []int64{3, 56, 1, 8})
	}
}

func TestASnapshotSaysWhereItEnds(t *testing.T) {
	for _, content := range []string{v8Sample(), hprofSample()} {
		if tr := load(t, file(t, content)); tr.SnapshotEvents != tr.Events-1 {
			t.Errorf("%d of %d events are the snapshot's", tr.SnapshotEvents, tr.Events)
		}
	}
}
