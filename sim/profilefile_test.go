package sim

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/heap"
)

func profileFrom(t *testing.T, text string) (*Profile, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "c.yaml")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return ReadProfile(path)
}

func TestTheStoredProfileChangesOnlyTheCostsThatItGives(t *testing.T) {
	want := DefaultProfile()
	want.Name, want.PauseThreshold, want.Event = "testdata/costs-1.yaml", 20_000, Cost{}
	want.Costs[heap.CopiedBytes], want.Costs[heap.Barriers] = Cost{Time: 125}, Cost{Time: 250}
	want.Costs[heap.Pauses] = Cost{1_500_000_000, true, "a stopwatch: mine"}
	if got, err := ReadProfile(want.Name); err != nil || *got != *want {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAProfileSurvivesWritingAndReading(t *testing.T) {
	want := DefaultProfile()
	want.Costs[heap.SweptCells] = Cost{1, true, `"µ", {x}`}
	var text strings.Builder
	if err := want.Write(&text); err != nil {
		t.Fatal(err)
	}
	got, err := profileFrom(t, text.String())
	if err != nil {
		t.Fatal(err)
	}
	if got.Name = want.Name; *got != *want {
		t.Errorf("got %+v", got)
	}
}

func TestAnEmptyProfileIsNotTakenForTheDefault(t *testing.T) {
	if _, err := profileFrom(t, ""); err == nil || !strings.Contains(err.Error(), "c.yaml:1: ") {
		t.Errorf("got %v", err)
	}
}

func TestBadCostsAreRefusedAtTheirLine(t *testing.T) {
	for line, want := range map[string]string{
		"barriers: 5":        "not a time",
		"barriers: -1ns":     "not a time",
		"barriers: NaN":      "not a time",
		"barriers: 0.0001ns": "too fine",
		"barriers: 1e30s":    "the most is",
		"barrier: 1ns":       `did you mean "barriers"`,
	} {
		if _, err := profileFrom(t, "costs:\n  "+line); err == nil || !strings.Contains(err.Error(), "c.yaml:2: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}
