package gclog

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime/pprof"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/gcsim-project/gcsim/internal/testenv"
	"github.com/gcsim-project/gcsim/object"
)

func sample(t testing.TB, name string) string {
	t.Helper()
	f, err := os.Open(filepath.Join("testdata", name+".log.gz"))
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	r, err := gzip.NewReader(f)
	if err != nil {
		t.Fatal(err)
	}
	text, err := io.ReadAll(r)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func parse(t *testing.T, text string) *Log {
	t.Helper()
	logs, err := Parse(t.Context(), strings.NewReader(text), "gc.log")
	if err != nil || len(logs) != 1 {
		t.Fatalf("got %d runs, and the error %v", len(logs), err)
	}
	return logs[0]
}

func figures(l *Log) string {
	total, longest := l.PauseTotal()
	return fmt.Sprintf("%s %d %.1f %.3f", l.Collector, len(l.Pauses), float64(total)/1e6, float64(longest)/1e6)
}

func TestUsersLogsGiveTheSumsOfTheirLines(t *testing.T) {
	for name, want := range map[string]string{
		"g1-minimal": "g1 3435 6106.1 134.764", "g1-details": "g1 10 801.1 428.033", "g1-no-uptime": "g1 2 42.1 21.861",
		"parallel-details": "parallel 4666 5864.4 30.954", "serial-details": "serial 17 6187.2 1767.228", "shenandoah": "shenandoah 62 5960.9 5619.337",
	} {
		l, err := ReadOne(t.Context(), testenv.Shared(t, "data/gclogs/"+name+".log.gz"))
		if err != nil {
			t.Fatal(err)
		}
		if got := figures(l); got != want || !l.Timed {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
	if _, err := Read(t.Context(), testenv.Shared(t, "data/gclogs/jdk8-parallel.log.gz")); err == nil || !strings.Contains(err.Error(), "JDK 8") {
		t.Errorf("a log of JDK 8 gave %v", err)
	}
}

// The same program allocates the same under every collector.
func TestEveryCollectorsLogGivesTheAllocationAndTheHeap(t *testing.T) {
	const allocated = 271 * float64(object.MiB)
	for _, collector := range []string{"serial", "parallel", "g1", "shenandoah", "zgc"} {
		for _, jdk := range []string{"-17", "-25"} {
			text, tolerance := sample(t, collector+jdk), 0.01
			if collector == "zgc" {
				tolerance = 0.25 // it counts whole pages, and its own copies
			}
			l := parse(t, text)
			if math.Abs(float64(l.Allocated)/allocated-1) > tolerance || l.Collector != collector || !l.Ended || l.Cores != 2 {
				t.Errorf("%s%s: %s allocated under %s on %d cores", collector, jdk, l.Allocated, l.Collector, l.Cores)
			}
			brief := parse(t, strings.Join(regexp.MustCompile(`(?m)^.*\[gc *\].*$`).FindAllString(text, -1), "\n"))
			for _, l := range []*Log{l, brief} {
				if s := l.Settings(); strings.TrimSuffix(s.Collector, ":warm=false") != collector || differs(s.Heap, 128*object.MiB, 0.02) {
					t.Errorf("%s%s: the settings are %v", collector, jdk, s)
				}
			}
			if len(brief.Collections) != len(l.Collections) {
				t.Errorf("%s%s: -Xlog:gc gives %d collections, and gc* %d", collector, jdk, len(brief.Collections), len(l.Collections))
			}
		}
	}
}

func TestTheSurvivorRatioAllowsForTheJVMsRounding(t *testing.T) {
	for _, c := range []struct {
		heap, eden, survivor int
		want                 string
	}{{12, 3328, 384, "serial"}, {22, 6080, 704, "serial"}, {5, 1408, 128, "serial"}, {12, 2816, 640, "serial:survivor-ratio=4"}} {
		l := parse(t, fmt.Sprintf("Using Serial\nHeap Initial Capacity: %[1]dM\nHeap Max Capacity: %[1]dM\n"+
			"GC(0) DefNew: %[2]dK(9K)->0K(9K) Eden: %[2]dK(%[2]dK)->0K(%[2]dK) From: 0K(%[3]dK)->0K(%[3]dK)\nGC(0) Tenured: 0K(9K)->0K(9K)\n"+
			"GC(0) Pause Young (Allocation Failure) 1M->0M(%[1]dM) 1.0ms\n", c.heap, c.eden, c.survivor))
		if got := l.Settings().Collector; got != c.want {
			t.Errorf("%v: got %s", c, got)
		}
	}
}

func TestASkippedYoungCollectionIsPartOfTheFullOne(t *testing.T) {
	if l := parse(t, sample(t, "serial-17")); l.Count(Young) != 5 || l.Count(Full) != 3 || len(l.Pauses) != 10 || len(l.Stops()) != 8 {
		t.Errorf("%d young, %d full, %d pauses, %d stops", l.Count(Young), l.Count(Full), len(l.Pauses), len(l.Stops()))
	}
	nested := parse(t, `[0.01s][info][gc] Using Serial
[1.000s][info][gc] GC(0) Pause Young (Allocation Failure) 26M->20M(92M) 30.000ms
[2.100s][info][gc] GC(2) Pause Full (Allocation Failure) 46M->9M(92M) 100.000ms
[2.100s][info][gc] GC(1) Pause Young (Allocation Failure) 46M->9M(92M) 100.100ms`)
	if got := figures(nested); got != "serial 3 130.1 100.000" || nested.Count(Young) != 1 || nested.Allocated/object.MiB != 52 {
		t.Errorf("an older JDK's log gives %s, %d young and %s", got, nested.Count(Young), nested.Allocated)
	}
}

func TestGoLogsGiveTheirGOGCAndLimit(t *testing.T) {
	for name, want := range map[string]string{
		"go-50": `^go:gogc=50$`, "go-100": `^go:gogc=100$`, "go-400": `^go:gogc=400$`,
		"go-off": `^go:gogc=off:limit=3\dMiB$`, "go-200-limited": `^go:gogc=200:limit=3\dMiB$`,
	} {
		l := parse(t, sample(t, name))
		if got := l.Settings().Collector; !regexp.MustCompile(want).MatchString(got) || differs(l.Allocated, 555*object.MiB, 0.08) {
			t.Errorf("%s: got %s, and %s allocated", name, got, l.Allocated)
		}
	}
}

func TestGoCyclesWithBrokenLinesAreCounted(t *testing.T) {
	if l := parse(t, strings.Replace(sample(t, "go-100"), "gc 7 @", "gc 7 hello\n@", 1)); l.Missing != 1 || len(l.Collections) != 41 {
		t.Errorf("%d cycles, and %d missing", len(l.Collections), l.Missing)
	}
}

func TestHotSpotsDroppedCollectionsAreCounted(t *testing.T) {
	dropped := regexp.MustCompile(`.*GC\([12]\).*\n`)
	for _, name := range []string{"serial-17", "parallel-17", "g1-17", "shenandoah-17", "shenandoah-25", "zgc-17", "zgc-25"} {
		text := sample(t, name)
		if whole, holed := parse(t, text), parse(t, dropped.ReplaceAllString(text, "")); whole.Missing != 0 || holed.Missing != 2 {
			t.Errorf("%s lacks %d, and without two collections %d", name, whole.Missing, holed.Missing)
		}
	}
}

func TestALogMeansTheSameHoweverItWasSaved(t *testing.T) {
	text := sample(t, "g1-17")
	want := parse(t, text)
	each := func(pattern, with string) string { return regexp.MustCompile(pattern).ReplaceAllString(text, with) }
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	for name, variant := range map[string]string{
		"CRLF": each(`\n`, "\r\n"), "CR": each(`\n`, "\r"), "UTF-16": utf16,
		"decimal commas":        each(`(\d)\.(\d+m?s)`, "$1,$2"),
		"milliseconds":          each(`\[0\.(\d+)s\]`, "[1700000000${1}ms][${1}ms][host][4711]"),
		"dates":                 each(`\[0\.(\d+)s\]`, "[2027-01-04T16:00:00.$1+0100]"),
		"no level or tags":      each(`\[info\]\[[a-z, ]*\]`, ""),
		"the program's output":  each(`(?m)^\[`, "[INFO] step 3 of GC(7)\n"+strings.Repeat("x", 100)+"["),
		"a container's prefix":  each(`(?m)^\[`, "2027-01-04T16:00:00.123Z stdout F ["),
		"colours":               each(`(?m)^.+$`, "\x1b[36mapp |\x1b[0m ${0}\x1b[0m"),
		"a column of a CSV":     each(`(?m)^.+$`, `app,"${0}"`),
		"Docker's JSON":         strings.ReplaceAll(each(`(?m)^.+$`, `{"log":"${0}\n","stream":"stdout"}`), ">", `\u003e`),
		"each line twice":       each(`.+\n`, "${0}${0}"),
		"a very long line":      strings.Repeat("x", 1<<20) + "\n" + text,
		"a last line cut short": text + "[0.9s][info][gc] GC(99) Pause Young (Normal) 80M->1",
	} {
		got := parse(t, variant)
		if got.start = want.start; !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %s, %s in %s; want %s, %s in %s", name, figures(got), got.Allocated, got.Elapsed, figures(want), want.Allocated, want.Elapsed)
		}
	}
	if bare := parse(t, each(`(?m)^(\[[^\]]*\])+ `, "")); figures(bare) != figures(want) || bare.Allocated != want.Allocated || bare.Timed {
		t.Errorf("no decorators: got %s and %s", figures(bare), bare.Allocated)
	}
}

func TestRotatedFilesAreOneRunInAnyOrder(t *testing.T) {
	text := sample(t, "g1-17")
	want, lines := parse(t, text), strings.SplitAfter(text, "\n")
	for _, pieces := range []int{2, 3, 7} {
		var paths []string
		for i := pieces - 1; i >= 0; i-- {
			paths = append(paths, filepath.Join(t.TempDir(), "gc.log"))
			if err := os.WriteFile(paths[len(paths)-1], []byte(strings.Join(lines[i*len(lines)/pieces:(i+1)*len(lines)/pieces], "")), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		got, err := ReadOne(t.Context(), paths...)
		if err != nil {
			t.Fatal(err)
		}
		if figures(got) != figures(want) || got.Allocated != want.Allocated || got.Elapsed != want.Elapsed {
			t.Errorf("%d files: got %s and %s", pieces, figures(got), got.Allocated)
		}
		if last, err := ReadOne(t.Context(), paths[0]); err != nil || last.Whole || last.Collector != "g1" {
			t.Errorf("the last of %d files: %v", pieces, err)
		}
	}
	if logs, err := Parse(t.Context(), strings.NewReader(text+sample(t, "serial-17")+text), "gc.log"); err != nil || len(logs) != 3 {
		t.Errorf("three runs in a file gave %d, and %v", len(logs), err)
	}
}

func TestOtherFilesAreNamed(t *testing.T) {
	var profile bytes.Buffer
	if err := pprof.WriteHeapProfile(&profile); err != nil {
		t.Fatal(err)
	}
	for _, c := range [][2]string{
		{profile.String(), "pprof profile.*gctrace=1"},
		{"FLR\x00\x00\x02\x00\x01", "JFR.*-Xlog:gc"},
		{"0.148: [GC (Allocation Failure)  65536K->57746K(251392K), 0.0264079 secs]\n", "JDK 8.*-Xlog:gc"},
		{strings.ReplaceAll(sample(t, "go-100"), " MB goal", "\r\n MB goal"), "^gc.log:1: .*without wrapping"},
		{"", "no line of this file"},
		{"[0.01s][info][gc] Using G1\n", "no collection"},
		{sample(t, "go-100") + sample(t, "go-50"), "^gc.log:43: .*more than one process"},
	} {
		if _, err := Parse(t.Context(), strings.NewReader(c[0]), "gc.log"); err == nil || !regexp.MustCompile(c[1]).MatchString(err.Error()) {
			t.Errorf("got %v, want %s", err, c[1])
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, name := range []string{"serial-17", "parallel-25", "g1-25", "zgc-17", "shenandoah-17", "go-400"} {
		text := sample(f, name)
		f.Add(strings.Join(regexp.MustCompile(`(?m)^.*(->|Using|Capacity|Reclaimed|used).*$`).FindAllString(text, 30), "\n"))
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = Recognize([]byte(text))
		logs, _ := Parse(t.Context(), strings.NewReader(text), "gc.log")
		for _, l := range logs {
			var clock object.Bytes
			for _, c := range l.Collections {
				if c.Allocated < clock || c.Time < 0 || c.Time > l.Elapsed || c.Before < 0 || c.Born > c.After {
					t.Fatalf("%+v follows %d allocated", c, clock)
				}
				clock = c.Allocated
			}
			if total, longest := l.PauseTotal(); total < longest || l.Allocated < clock || l.Settings().Heap <= 0 {
				t.Fatalf("%+v", l)
			}
		}
	})
}
