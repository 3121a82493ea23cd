package cli

import (
	"bytes"
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/text/encoding/unicode"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/internal/testenv"
	"github.com/gcsim-project/gcsim/object"
)

var update = flag.Bool("update", false, "write schemas/ anew")

// TestMain puts gcsim on the tests' PATH, and the programs of two plug-in authors.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"gcsim":    func() { Main() },
		"plugged":  func() { Main(panicky()) },
		"counting": func() { Main(tallying()) },
	})
}

// panicky allocates until the heap is full, and panics when asked to collect.
func panicky() *collectors.Definition {
	return &collectors.Definition{
		Name: "panicky", About: "a broken plug-in",
		Options: []collectors.Option{{Name: "mood", Type: collectors.Choice, Choices: []string{"calm", "wild"}, Default: "calm", Help: "has no effect"}},
		New: func(env *collectors.Env) (collectors.Collector, error) {
			return panicker{heap.NewBump(env.Heap, "heap")}, nil
		},
	}
}

type panicker struct{ space *heap.Bump }

func (p panicker) Allocate(r heap.Ref, _ bool) bool { return p.space.Place(r) }
func (p panicker) Room(bool) object.Bytes           { return p.space.Available() }
func (p panicker) Collect(collectors.Depth)         { panic("lost my marbles") }

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			return os.CopyFS(env.WorkDir, os.DirFS("testdata/inputs"))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "windows": asWindowsSavesIt, "files": countFiles},
	})
}

// exits STATUS PROGRAM ARGS... asks for one exit status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status, err = exit.ExitCode(), nil
	}
	if ts.Check(err); strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// windows FILE... rewrites files as PowerShell does: UTF-16 with a mark, and CRLF.
func asWindowsSavesIt(ts *testscript.TestScript, _ bool, args []string) {
	for _, name := range args {
		text, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(ts.ReadFile(name), "\n", "\r\n"))
		ts.Check(err)
		ts.Check(os.WriteFile(ts.MkAbs(name), []byte(text), 0o666))
	}
}

// files COUNT PATTERN counts the files that match.
func countFiles(ts *testscript.TestScript, _ bool, args []string) {
	found, err := filepath.Glob(ts.MkAbs(args[1]))
	if ts.Check(err); strconv.Itoa(len(found)) != args[0] {
		ts.Fatalf("found %d files, want %s: %v", len(found), args[0], found)
	}
}

// inputs returns a fresh folder with the tests' workloads and studies.
func inputs(t *testing.T, name string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), name)
	if err := os.CopyFS(dir, os.DirFS("testdata/inputs")); err != nil {
		t.Fatal(err)
	}
	return dir
}

func command(dir string, args ...string) *exec.Cmd {
	cmd := exec.Command("gcsim", args...)
	cmd.Dir = dir
	return cmd
}

func succeed(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", cmd.Args, err, out)
	}
	return string(out)
}

// printed returns standard output alone, as a slow machine adds progress to standard error.
func printed(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s", cmd.Args, err, &stderr)
	}
	return string(out)
}

func read(t *testing.T, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestPublishedSchemasAreCurrent(t *testing.T) {
	for kind, schema := range schemas {
		path := filepath.Join(testenv.Root(), "schemas", kind+".schema.json")
		if *update {
			if err := os.WriteFile(path, schema(), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		if !bytes.Equal(read(t, path), schema()) {
			t.Errorf("%s is stale: go test ./cli -run Schemas -update", path)
		}
	}
}

func TestEveryCommandHasExamples(t *testing.T) {
	for _, cmd := range new(app).commands() {
		if !strings.Contains(cmd.Example, "gcsim "+cmd.Name()) {
			t.Errorf("%s --help has no example", cmd.Name())
		}
	}
}

func TestAPlugInCannotTakeAStockName(t *testing.T) {
	d := panicky()
	d.Name = "copying"
	var stderr strings.Builder
	if status := Run(t.Context(), []string{"list"}, nil, &stderr, &stderr, d); status != 2 || !strings.Contains(stderr.String(), "a name of its own") {
		t.Errorf("status %d: %s", status, &stderr)
	}
}
