package workload

import (
	"regexp"
	"slices"
	"testing"

	"github.com/gcsim-project/gcsim/scenarios"
	"github.com/gcsim-project/gcsim/trace"
)

func TestFromNamesTheLabelThatEndsTheWarmUp(t *testing.T) {
	const rest = "\nparams: {late: 1}\nsubs: {f: {do: {label: inner}}}\nprogram: [{label: ready}, {call: f}, {if: late, then: {label: late}}]"
	for from, want := range map[string]string{"": "", "from: ready": "ready", "From: inner": "inner", "from: Start": ""} {
		if got := build(t, from+rest).From; got != want {
			t.Errorf("%q measures from %q, want %q", from, got, want)
		}
	}
	if _, err := Parse("s.yaml", []byte("\nfrom: redy"+rest)); err == nil || !regexp.MustCompile(`^s.yaml:2: from: unknown label "redy" \(did you mean "ready"`).MatchString(err.Error()) {
		t.Errorf("a label that no step has: got %v", err)
	}
	if _, err := tryBuild(t, "\nfrom: late"+rest, "late=0"); err == nil || !regexp.MustCompile(`^s.yaml:2: .*"late"`).MatchString(err.Error()) {
		t.Errorf("a label that is never reached: got %v", err)
	}
}

func TestStockScenariosThatWarmUpAreMeasuredFromThere(t *testing.T) {
	for _, name := range scenarios.Names() {
		s, err := Stock(name)
		if err != nil {
			t.Fatal(err)
		}
		walk(s.root.Get("program"), func(step *node) bool {
			if label := step.Get("label").Text(); (label == "warm" || label == "steady") && s.root.Get("from") == nil && name != "bintrees" && name != "gcbench" {
				t.Errorf("%s has the label %s, and no from", name, label)
			}
			return true
		})
	}
}

func TestStockScenariosPassTheirLabelHoweverShortTheyAre(t *testing.T) {
	for name, rounds := range map[string]string{
		"server": "requests", "animation": "frames", "document": "edits", "handles": "files", "keystone": "jobs", "philosophers": "meals", "timely": "requests",
	} {
		for _, n := range []string{"0", "1"} {
			if got := buildStock(t, name, rounds+"="+n).From; got != "steady" {
				t.Errorf("%s with %s=%s is measured from %q", name, rounds, n, got)
			}
		}
	}
}

func TestALongBuildReportsItsProgress(t *testing.T) {
	s, err := Parse("s.yaml", []byte("program: {repeat: 1e6, do: {work: 1ns}}"))
	if err != nil {
		t.Fatal(err)
	}
	var heard []int64
	tr, err := s.Build(t.Context(), 1, nil, trace.Options{Progress: func(events int64) { heard = append(heard, events) }})
	if err != nil {
		t.Fatal(err)
	}
	defer tr.Close()
	if len(heard) < 2 || len(heard) > 100 || !slices.IsSorted(heard) || heard[len(heard)-1] > 1e6 {
		t.Errorf("of a million events, progress was %v", heard)
	}
}
