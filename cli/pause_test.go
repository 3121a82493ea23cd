package cli

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/gcsim-project/gcsim/experiment"
)

func TestThePagesInspectCommandStopsJustAfterItsPause(t *testing.T) {
	dir := inputs(t, "work")
	hints := "format: gcsim-hints/1\nhints: [{class: Table, add: [tardy]}]\n"
	if err := os.WriteFile(filepath.Join(dir, "my hints.yaml"), []byte(hints), 0o666); err != nil {
		t.Fatal(err)
	}
	succeed(t, command(dir, "run", "churn.yaml", "-c", "generational:tenure=1", "--heap", "3.3x", "--seed", "7", "--set", "length=30", "--hints", "my hints.yaml",
		"--flip-hints", "10%", "--ignore-hints", "timely,immortal", "--costs", "icelake", "--cores", "3", "--thrashing", "90", "-o", "out"))
	results, err := experiment.ReadResults(filepath.Join(dir, "out", experiment.ResultsName))
	if err != nil {
		t.Fatal(err)
	}
	run := results.Runs[0]
	pauses := run.Series.Pauses
	last := pauses[len(pauses)-1]
	for event, want := range map[int64]int{last.Event - 1: len(pauses) - 1, last.Event: len(pauses)} {
		cmd := exec.Command("sh", "-c", fmt.Sprintf("%s --at %d 'metrics pauses'", run.Inspect(), event))
		cmd.Dir = dir
		if out := printed(t, cmd); !regexp.MustCompile(fmt.Sprintf(`pauses +%d\b`, want)).MatchString(out) {
			t.Errorf("%v: want %d pauses:\n%s", cmd.Args, want, out)
		}
	}
}
