package hintfile

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

func parse(t *testing.T, text string) (*File, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "h.yaml")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return Read(path)
}

func TestTheStoredFileMeansTheSame(t *testing.T) {
	f, err := Read("testdata/hints-1.yaml")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		workload, class, site string
		own, want             object.Hints
	}{
		{"w", "Config", "", 0, object.Tardy},
		{"w", "Config", "", object.Immortal, object.Tardy},
		{"w", "Config", "cache", object.Keystone, object.Keystone},
		{"w", "Config", "boot", 0, object.Immortal},
		{"w", "Node", "", object.Timely, object.Timely},
		{"other", "Node", "", object.Timely, 0},
	} {
		add, remove := f.For(c.workload).Change(c.class, c.site)
		if got := (c.own&^remove | add).Resolve(); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestAnyNameSurvivesWritingAndReading(t *testing.T) {
	for _, name := range []string{"[Ljava.lang.String;", "a: b # c", `"q\n`, "null", "é\t\x01\u2028", "*x", "1e3"} {
		rule := Rule{Class: name, Site: name, Add: object.Tardy | object.Keystone, Remove: object.Timely, Why: name}
		var text strings.Builder
		if err := (&File{Rules: []Rule{rule}}).Write(&text); err != nil {
			t.Fatal(err)
		}
		f, err := parse(t, text.String())
		if err != nil {
			t.Fatal(err)
		}
		if rule.At = f.Rules[0].At; f.Rules[0] != rule {
			t.Errorf("got %+v, want %+v", f.Rules[0], rule)
		}
	}
}

func TestBadRulesAreRefusedAtTheirLine(t *testing.T) {
	tables := &trace.Tables{Classes: []object.Class{{Name: "Node"}, {Name: "Leaf"}}, Sites: []trace.Site{{Name: "cache"}}}
	for rule, want := range map[string]string{
		"{class: Node}":                           "does nothing",
		"{class: Node, add: tardi}":               `did you mean "tardy"`,
		"{class: Node, add: [immortal, tardy]}":   "contradicts",
		"{add: tardy, remove: tardy}":             "both adds and removes",
		"{class: Nod, add: tardy}":                `did you mean "Node"`,
		"{site: cach, add: tardy}":                `did you mean "cache"`,
		"{class: Leaf, site: cache, add: timely}": "allocates no Leaf",
	} {
		f, err := parse(t, "hints:\n  - "+rule)
		if err == nil {
			err = f.For("w").Check("w", tables)
		}
		if err == nil || !strings.Contains(err.Error(), "h.yaml:2: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", rule, err, want)
		}
	}
}

func TestAFileOfSeveralMegabytesIsReadWithItsLines(t *testing.T) {
	var written File
	for i := range 3000 {
		written.Rules = append(written.Rules, Rule{Site: strings.Repeat("deep.", 200) + strconv.Itoa(i), Add: object.Tardy})
	}
	var text strings.Builder
	if err := written.Write(&text); err != nil {
		t.Fatal(err)
	}
	for _, end := range []string{"\n", "\r\n"} {
		f, err := parse(t, strings.ReplaceAll(text.String(), "\n", end))
		if err != nil || len(f.Rules) != len(written.Rules) {
			t.Fatalf("got %v", err)
		}
		for i, r := range f.Rules {
			if r.Site != written.Rules[i].Site || r.Add != object.Tardy || r.At.Line != 3+2*i {
				t.Fatalf("rule %d is %+v", i, r)
			}
		}
	}
	if _, err := parse(t, text.String()+"  - add: tardi\n"); err == nil || !strings.Contains(err.Error(), "h.yaml:6003: ") {
		t.Errorf("got %v", err)
	}
}

func BenchmarkChange(b *testing.B) {
	for _, n := range []int{100, 100_000} {
		var f File
		for i := range n {
			f.Rules = append(f.Rules, Rule{Class: "C", Site: strconv.Itoa(i), Add: object.Tardy})
		}
		rules := f.For("")
		b.Run(strconv.Itoa(n), func(b *testing.B) {
			for b.Loop() {
				rules.Change("C", "50")
			}
		})
	}
}
