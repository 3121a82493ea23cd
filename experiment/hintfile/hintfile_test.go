package hintfile

import (
	"os"
	"path/filepath"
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
