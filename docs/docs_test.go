// Package docs_test keeps the manual true: it runs the examples, follows the
// links, and checks the generated tables.
package docs_test

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/gcsim-project/gcsim/cli"
	"github.com/gcsim-project/gcsim/internal/testenv"
)

var update = flag.Bool("update", false, "rewrite the generated parts of the pages")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"gcsim": func() { cli.Main() }})
}

func eachPage(t *testing.T, check func(t *testing.T, path, text string)) {
	pages, err := filepath.Glob("*.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range append(pages, "../README.md") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			check(t, path, string(text))
		})
	}
}

var (
	fenced   = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	fileName = regexp.MustCompile(`^# (\S+\.\w+)\n`)
)

// A block that starts with a comment naming a file is that file. A block of sh is run.
func TestExamplesRun(t *testing.T) {
	shell := testenv.Program(t, "sh")
	eachPage(t, func(t *testing.T, _, text string) {
		dir := t.TempDir()
		for _, block := range fenced.FindAllStringSubmatch(text, -1) {
			if name := fileName.FindStringSubmatch(block[2]); name != nil {
				if err := os.WriteFile(filepath.Join(dir, name[1]), []byte(block[2][len(name[0]):]), 0o666); err != nil {
					t.Fatal(err)
				}
			} else if block[1] == "sh" {
				cmd := exec.CommandContext(t.Context(), shell, "-ec", block[2])
				cmd.Dir = dir
				if out, err := cmd.CombinedOutput(); err != nil {
					t.Fatalf("%s%v:\n%s", block[2], err, out)
				}
			}
		}
	})
}

var (
	link        = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\w -]`)
)

func TestLinksLeadSomewhere(t *testing.T) {
	eachPage(t, func(t *testing.T, path, text string) {
		for _, m := range link.FindAllStringSubmatch(fenced.ReplaceAllString(text, ""), -1) {
			target := path
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(path), m[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Error(err)
			} else if m[2] != "" && !slices.Contains(anchors(t, target), m[2]) {
				t.Errorf("%s has no heading %q", target, m[2])
			}
		}
	})
}

func anchors(t *testing.T, path string) (names []string) {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, m := range heading.FindAllStringSubmatch(string(text), -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(m[1]), ""), " ", "-"))
	}
	return names
}

var generated = regexp.MustCompile(`(?s)<!-- generated: (\w+) ?([^\n]*) -->\n.*?<!-- end -->`)

func TestGeneratedPartsAreCurrent(t *testing.T) {
	eachPage(t, func(t *testing.T, path, text string) {
		want := generated.ReplaceAllStringFunc(text, func(part string) string {
			m := generated.FindStringSubmatch(part)
			generate, ok := generators[m[1]]
			if !ok {
				t.Fatalf("nothing generates %q", m[1])
			}
			first, _, _ := strings.Cut(part, "\n")
			return first + "\n" + generate(t, m[2]) + "<!-- end -->"
		})
		switch {
		case want == text:
		case !*update:
			t.Error("it is out of date: run go test ./docs -update")
		default:
			if err := os.WriteFile(path, []byte(want), 0o666); err != nil {
				t.Fatal(err)
			}
		}
	})
}
