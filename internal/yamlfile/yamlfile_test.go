package yamlfile

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/gcsim-project/gcsim/internal/yamlfile/schematest"
)

var sample = Format{Kind: "sample", Version: 1, Keys: []Key{
	{Name: "name", Type: Text, Required: true},
	{Name: "heap", Type: List(Size)},
	{Name: "limits", Type: Map(Record(Key{Name: "max", Type: Time}, Key{Name: "share", Type: Number}, Key{Name: "hard", Type: Bool}))},
	{Name: "steps", Type: List(Ref("step"))},
}, Types: map[string]Type{"step": Variants("step",
	[]Key{{Name: "say", Type: Either(Nothing, Enum("word", "hello", "bye"))}},
	[]Key{{Name: "repeat", Type: Count}, {Name: "do", Type: List(Ref("step"))}},
)}}

const clean = `format: gcsim-sample/1 # a comment
name: café
heap: 64 MiB
limits:
  a: &base {max: 2µs, share: 1e-1}
  # another comment
  b: {<<: *base, share: 0.5, hard: true}
steps:
  - do: [{say: hello}]
    repeat: 1_000
`

func TestFilesAsPeopleSaveThemMeanTheSame(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"clean": clean, "crlf": strings.ReplaceAll(clean, "\n", "\r\n"), "bom": "\ufeff" + clean, "utf16": utf16,
		"blanks": strings.TrimSpace(strings.ReplaceAll(clean, "\n", " \t\n")),
		"case":   strings.NewReplacer("heap", "Heap", "share: 0", "SHARE: 0", "hello", "Hello", "MiB", "mib", "true", "Yes").Replace(clean),
	} {
		path := filepath.Join(t.TempDir(), "a file.yaml")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		n, err := sample.Read(path)
		if err != nil {
			t.Fatal(name, err)
		}
		b, step := n.Get("limits").Get("b"), n.Get("steps").Items()[0]
		got := fmt.Sprintln(n.Get("name").Text(), n.Get("heap").Items()[0].Bytes(), b.Get("max").Nanos(), b.Get("share").Float(),
			b.Get("hard").Bool(), step.Items()[0].Int(), step.Items()[0].Line, step.Get("do").Items()[0].Texts())
		if want := "café 64.0 MiB 2.00 µs 0.5 true 1000 10 [hello]\n"; got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestMistakesNameTheirLineAndCause(t *testing.T) {
	bomb := "name: &a0 x\nheap:\n"
	for i := range 30 {
		bomb += fmt.Sprintf("  - &a%d [*a%d, *a%[2]d, *a%[2]d]\n", i+1, i)
	}
	var wide strings.Builder
	for i := range maxKeys + 1 {
		fmt.Fprintf(&wide, "k%d: 1\n", i)
	}
	for text, want := range map[string]string{
		"":                                        `:1: the key "name" is missing`,
		"name: a\nhaep: 1":                        `:2: unknown key "haep" \(did you mean "heap"`,
		"name: a\nname: b":                        `:2: the key "name" is repeated`,
		"name: a\nNAME: b":                        `:2: the key "NAME" is repeated`,
		"name: a\nheap:\n  - 1\n  - lots":         `:4: "lots" is not a size`,
		"name: [a]":                               `:1: name: expected a value, found a list`,
		"new: 1\nformat: gcsim-sample/2":          `:2: format: .* is newer`,
		"format: gcsim-study/1":                   `:1: format: expected gcsim-sample/1`,
		"name: a\nsteps:\n- repaet: 1":            `:3: unknown step "repaet" \(did you mean "repeat"`,
		"name: a\nsteps:\n- repeat: 1\n  say:":    `:4: .*start each with a dash`,
		"name: a\nlimits:\n\ta: {}":               `:3: .*not tabs`,
		"name: a\nlimits: {a: {max: 1,500}}":      `:2: .*holds a comma`,
		"name: a\n---\nname: b":                   `:3: a second YAML document`,
		"name: &a [*a]":                           `:1: the alias \*a has no anchor`,
		"name: a\nheap: caf\xe9":                  `:2: this is not text in UTF-8`,
		bomb:                                      `:1\d: with its aliases written out`,
		wide.String():                             `:10001: .*more keys than the limit`,
		"heap: " + strings.Repeat("[", 1e4):       `:1: this is nested deeper`,
		"heap:\n" + strings.Repeat("- ", 1e4):     `:2: this is nested deeper`,
		strings.Repeat("k", maxKeyBytes+1) + ": ": `:1: this key is longer`,
	} {
		_, err := sample.Parse("f", []byte(text))
		if err == nil || !regexp.MustCompile("^f"+want).MatchString(err.Error()) {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
}

func TestSchemaAgreesWithTheReader(t *testing.T) {
	templates := []string{"heap: 1", "NAME: §"}
	for _, rest := range []string{
		"format: §", "Heap: §", "heap: [1, §]", "limits: §", "limits: {a: {MAX: §}}", "limits: {a: {share: §}}", "limits: {a: {hard: §}}",
		"steps: §", "steps: [{Say: §}]", "steps: {do: [{repeat: §}], Repeat: 1}", "steps: [{do: []}]", "other: 1",
	} {
		templates = append(templates, "name: a\n"+rest)
	}
	values := append(schematest.Values(), "Hello", `" bye "`, "hell", "GCsim-sample/1", "gcsim-sample/2", "1e1")
	schematest.Agree(t, sample.Schema(), func(text string) error { _, err := sample.Parse("f", []byte(text)); return err },
		func(error) bool { return false }, templates, values)
}
