package trace_test

import (
	"os"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
	"github.com/gcsim-project/gcsim/trace/tracetest"
)

func storedText() string { return string(must(os.ReadFile("testdata/v1.txt"))) }

func TestStoredFilesOpenAndMeanTheSame(t *testing.T) {
	text := read(t, storedText(), trace.Options{})
	binary := must(readBinary(t, string(must(os.ReadFile("testdata/v1.gct")))))
	for _, tr := range []*trace.Trace{text, binary} {
		if got := written(tr.WriteText); got != strings.ReplaceAll(storedText(), "\r", "") {
			t.Errorf("got\n%s", got)
		}
		objects, severed := lives(t, tr)
		var died []int64
		for _, o := range objects {
			died = append(died, o.Died)
		}
		if !reflect.DeepEqual(died, []int64{18, 18, 15, 18, 0}) || severed != 2 || objects[1].Withdrawn != 4 || tr.LiveBytesMax != 4176 {
			t.Errorf("%d severed, peak %d: %+v", severed, tr.LiveBytesMax, objects)
		}
	}
	text.IDs = binary.IDs // how IDs are handed out is no part of the meaning
	if !reflect.DeepEqual(text.Summary, binary.Summary) || !reflect.DeepEqual(text.Audit, binary.Audit) {
		t.Errorf("text has %+v, binary %+v", text.Summary, binary.Summary)
	}
}

func TestTextAsPeopleTypeAndSaveItMeansTheSame(t *testing.T) {
	const clean = `gcsim-trace 1
resource fork 1000 on-empty=deadlock
class Café size=64000000 slots=2 finalizer=2us holds=fork:1 hints=tardy,keystone
new 255 Café é size=1024
set 255.1 null
hint 255 timely,tardy
enter draw no-delay local
work 1500us
leave
collect 1
request generational tenure=2
`
	want := written(read(t, clean, trace.Options{}).WriteText)
	for name, text := range map[string]string{
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"byte-order mark": "\ufeff" + clean,
		"UTF-16":          must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)),
		"no-break spaces": strings.ReplaceAll(clean, " ", "\u00a0"),
		"tabs":            strings.ReplaceAll(clean, " ", " \t"),
		"blanks":          "\n# first\n" + strings.ReplaceAll(clean, "\n", "  # why\n\n  "),
		"no last newline": strings.TrimSpace(clean),
		"spellings": `GCSIM-TRACE 1
Resource fork 1e3 On-Empty=Deadlock
CLASS Café Size=64 MB slots=2 finalizer=2 µs holds=fork hints=Tardy, keystone
New 0xFF Café é size=1kib
SET 2_55.1 NULL
hint 0xff timely tardy
enter draw No-Delay,local
work 1.5 MS
Leave
collect
request generational tenure=2`,
	} {
		if got := written(read(t, text, trace.Options{}).WriteText); got != want {
			t.Errorf("%s: got\n%s", name, got)
		}
	}
}

func TestMistakesNameTheirLineAndCause(t *testing.T) {
	for line, want := range map[string]string{
		"nwe 2 N a":                           `unknown keyword "nwe" (did you mean "new"?)`,
		"new 2 n a":                           `unknown class "n"`,
		"new 2 N":                             "wrong number of fields (write: new ID CLASS PLACE",
		"new 1 N a":                           "object 1 is still reachable",
		"new 2 N null":                        `"null" is not a place`,
		"new 2 N a sise=3":                    `did you mean "size"?`,
		"new 2 N a size=3 size=3":             "size= is given twice",
		"new 2 N a size=3M":                   "ambiguous",
		"new 2 N a size=2PiB":                 "outside the limits",
		"new 2 N a slots=1e10":                "more than the limit",
		"new 2 N a hints=immortal,tardy":      "immortal contradicts tardy",
		"new 2 N a hints=local":               `unknown hint "local"`,
		"new 18446744073709551616 N a":        "is not an object's ID",
		"set a 7":                             "object 7 is unknown",
		"set a 0xa":                           "object 0xa is unknown",
		"set 1.2 null":                        "slot 2 is out of range: object 1 of class N has 2 slots",
		"get 1.4294967296":                    "more than the limit",
		"get 1":                               "is not a place",
		"hint 1 tardi":                        `did you mean "tardy"?`,
		"leave":                               "leave without an enter",
		"enter s delay no-delay":              "contradicts",
		"work 5":                              "is not a time",
		"work 9e18ns":                         "more than the limit",
		"collect -1":                          "is not a whole number",
		"finalize 1 recursve":                 `did you mean "recursive"?`,
		"request copying fast":                "is not a setting",
		"request copying a=1 a=2":             "a= is given twice",
		"class N size=1":                      `class "N" is declared twice`,
		"class F size=1 holds=fork":           `unknown resource "fork"`,
		"resource fork 1 on-empty=dedlock":    `did you mean "deadlock"?`,
		"label caf\xe9":                       "not valid UTF-8",
		"label " + strings.Repeat("x", 1<<20): "longer than the limit",
	} {
		if got := refusal(t, start+"new 1 N a\n"+line+"\n"); !strings.HasPrefix(got, "t.txt:4: ") || !strings.Contains(got, want) {
			t.Errorf("%.40s: got %.200q, want %q", line, got, want)
		}
	}
	for text, want := range map[string]string{
		"":                                  "t.txt:1: the trace is empty",
		"gcsim-trace 1\rlabel a\r":          "t.txt:1: lines end in a carriage return alone",
		"class N size=1\n":                  "t.txt:1: a text trace must start",
		"\ngcsim-trace 3\n":                 "t.txt:2: the trace has format version 3, which is newer",
		"gcsim-trace 1\nclass N\nnew 1 N a": "t.txt:3: no size",
	} {
		if got := refusal(t, text); !strings.HasPrefix(got, want) {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

func TestTotalsThatWouldOverflowAreRefused(t *testing.T) {
	b := trace.NewBuilder(trace.Options{})
	site, root := b.Site(b.Class(object.Class{Name: "Huge", Size: object.MaxSize}), ""), b.Root("r")
	for range 10_000 {
		b.New(site, root)
	}
	if _, err := b.Finish(); err == nil || !strings.HasPrefix(err.Error(), "event 4097: the trace allocates more than the limit") {
		t.Errorf("got %v", err)
	}
}

func TestTextToBinaryToTextKeepsEveryLife(t *testing.T) {
	for seed := range uint64(20) {
		p := tracetest.Generate(seed, tracetest.Everything())
		binary := must(readBinary(t, written(read(t, p.Text(), trace.Options{}).WriteBinary)))
		agreesWithTwin(t, seed, p, binary)
		agreesWithTwin(t, seed, p, read(t, written(binary.WriteText), trace.Options{}))
	}
}

func TestAnyNameSurvivesText(t *testing.T) {
	for _, name := range []string{"a b", "#a", "a#b", `"`, `"a"`, `a="b"`, "a=b", "a\nb", "null", "1.0", `\`, "é\u00a0", "r1"} {
		b := trace.NewBuilder(trace.Options{})
		b.Resource(object.Resource{Name: name, Units: 1})
		class := b.Class(object.Class{Name: name, Holds: []object.Hold{{Resource: name, Units: 1}}})
		named, unnamed := b.Root(name), b.Root("")
		b.Set(named, b.New(b.Site(class, name), unnamed))
		b.Label(name)
		b.Request(strings.ReplaceAll(name, "=", ""), "key="+name)
		b.Note(name)
		want := must(b.Finish())
		got := read(t, written(want.WriteText), trace.Options{})
		if !reflect.DeepEqual(got.Summary, want.Summary) || !reflect.DeepEqual(got.Classes, want.Classes) ||
			got.Sites[0].Name != name || got.Names[0] != name || got.Requests[0].Settings[0] != "key="+name {
			t.Errorf("%q: got %+v", name, got.Tables)
		}
	}
}

func FuzzReadText(f *testing.F) {
	f.Add(storedText())
	f.Add(tracetest.Generate(1, tracetest.Features{Events: 30, Hints: object.AllHints, FalseKeystones: true, Finalizes: true}).Text())
	f.Fuzz(func(t *testing.T, text string) {
		tr, err := trace.ReadText(t.Context(), strings.NewReader(text), "t.txt", trace.Options{})
		if err != nil {
			if !strings.HasPrefix(err.Error(), "t.txt:") {
				t.Fatalf("no position in %q", err)
			}
			return
		}
		defer tr.Close()
		want, _ := lives(t, tr)
		got, _ := lives(t, read(t, written(must(readBinary(t, written(tr.WriteBinary))).WriteText), trace.Options{}))
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("converted, it has %+v, not %+v", got, want)
		}
	})
}
