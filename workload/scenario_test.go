package workload

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/google/jsonschema-go/jsonschema"
	"golang.org/x/text/encoding/unicode"

	"github.com/gcsim-project/gcsim/scenarios"
	"github.com/gcsim-project/gcsim/trace"
)

var update = flag.Bool("update", false, "rewrite testdata/version1.txt")

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func writeFile(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func buildFile(t *testing.T, path string) *trace.Trace {
	t.Helper()
	s, err := Read(path)
	if err != nil {
		t.Fatal(err)
	}
	tr, err := buildParsed(t, s)
	if err != nil {
		t.Fatal(err)
	}
	return tr
}

func TestVersionOneMeansTheSameHoweverItIsSaved(t *testing.T) {
	if *update {
		writeFile(t, "testdata/version1.txt", asText(t, buildFile(t, "testdata/version1.yaml")))
	}
	clean, want := readFile(t, "testdata/version1.yaml"), readFile(t, "testdata/version1.txt")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"clean": clean, "PowerShell": utf16, "byte-order mark": "\ufeff" + strings.TrimSpace(clean),
		"blanks": strings.ReplaceAll(clean, "\n", " \t\n\t\n"),
		"spelling": strings.NewReplacer("program:", "Program:", "new:", "NEW:", "tardy", "Tardy", "tree", "TREE", "true", "Yes",
			"2µs", "2 US", "24B", "24", "4KiB", "4_096", "depth: 1", "depth: 1e0", "rnd", "RND").Replace(clean),
	} {
		if got := asText(t, buildFile(t, writeFile(t, filepath.Join(t.TempDir(), "my scenario.yaml"), text))); got != want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, want)
		}
	}
}

func TestOnlyRandomScenariosDependOnTheSeed(t *testing.T) {
	for step, random := range map[string]bool{
		"new: {class: A, shape: tree, depth: 3}":                       false,
		"churn: {class: A, count: 99, lifetime: 1KiB}":                 false,
		"churn: {class: A, count: 9999}":                               true,
		"churn: {class: A, count: 99, lifetime: 1KiB, mutation: 1}":    true,
		"new: {class: A, shape: dag, length: 99}":                      true,
		"new: {class: A, size: rnd()}":                                 true,
		"cache: {class: A, into: c, capacity: 9, keys: 99, count: 99}": true,
	} {
		s, err := Parse("s.yaml", []byte("classes: {A: {slots: 2}}\nprogram: {"+step+"}"))
		if err != nil {
			t.Fatal(err)
		}
		var texts []string
		for _, s.Seed = range []uint64{1, 1, 2} {
			tr, err := buildParsed(t, s)
			if err != nil {
				t.Fatal(err)
			}
			texts = append(texts, asText(t, tr))
		}
		if texts[0] != texts[1] || (texts[0] != texts[2]) != random || s.Random(nil) != random {
			t.Errorf("%s: repeatable %v, differs by seed %v, Random %v", step, texts[0] == texts[1], texts[0] != texts[2], s.Random(nil))
		}
	}
}

func TestSitesKnowTheirLineButAreNotNamedForIt(t *testing.T) {
	tr := build(t, "classes: {A: {}}\nprogram:\n- new: {class: A}\n- {scope: s, do: {new: {class: A}}}\n- new: {class: A}")
	var got []string
	for _, s := range tr.Sites {
		got = append(got, s.Name+" "+s.Origin.String())
	}
	if want := "A@program s.yaml:3, A@s s.yaml:4, A@program.2 s.yaml:5"; strings.Join(got, ", ") != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestStockScenariosValidateAgainstTheSchema(t *testing.T) {
	var schema jsonschema.Schema
	if err := json.Unmarshal(Schema(), &schema); err != nil {
		t.Fatal(err)
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	validate := func(source []byte) error {
		var value any
		if err := yaml.Unmarshal(source, &value); err != nil {
			return err
		}
		return resolved.Validate(value)
	}
	for _, name := range scenarios.Names() {
		source, _ := scenarios.Source(name)
		if err := validate(source); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		if s, err := Stock(name); err != nil || s.About == "" {
			t.Errorf("%s does not say what it shows, or is wrong: %v", name, err)
		}
	}
	if err := validate([]byte(readFile(t, "testdata/version1.yaml"))); err != nil {
		t.Error(err)
	}
	if validate([]byte("program: [{new: {klass: A}}]")) == nil {
		t.Error("the schema takes an unknown key")
	}
}
