package collectortest_test

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/cli"
	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/collectors/collectortest"
	"github.com/gcsim-project/gcsim/collectors/markcompact"
	"github.com/gcsim-project/gcsim/object"
)

// impatient is safe, but pauses inside no-delay.
type impatient struct {
	collectors.Collector
	env *collectors.Env
}

func (c impatient) Step() {
	if c.env.Pragmas&object.NoDelay != 0 {
		c.env.Heap.Stop("whim")
	}
}

var subjects = collectors.Registry{incremental, {Name: "impatient", New: func(env *collectors.Env) (collectors.Collector, error) {
	c, err := markcompact.Definition().New(env)
	return impatient{c, env}, err
}}, lazyMover, unbarred, byHand}

// TestSubject is the child process of suite.
func TestSubject(t *testing.T) {
	text, ok := os.LookupEnv("GCSIM_SUBJECT")
	if !ok {
		t.Skip("the other tests run it")
	}
	spec, err := subjects.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	collectortest.Run(t, spec.Definition, strings.Split(text, ":")[1:]...)
}

// suite runs some cases as a plug-in's author would, in a process of their own, since they may fail.
func suite(t *testing.T, collector, cases string) (out string, passed bool) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run", "TestSubject/"+cases)
	cmd.Env = append(os.Environ(), "GCSIM_SUBJECT="+collector, "TMPDIR="+t.TempDir())
	text, err := cmd.CombinedOutput()
	if !regexp.MustCompile(`--- \w+: TestSubject/\w+/`).Match(text) {
		t.Fatalf("no case ran (%v):\n%s", err, text)
	}
	return string(text), err == nil
}

func TestHidingCasesPassEachSoundBarrierAndFailEachUnsoundOne(t *testing.T) {
	for _, c := range []struct {
		options, move string
		sound         bool
	}{
		{"shade=overwritten", "moves", true},
		{"shade=stored:rescan=true", "moves", true},
		{"shade=stored:rescan=true:black=false", "moves", true},
		{"shade=nothing:rescan=true:start=0.05", "between_objects", false},
		{"shade=nothing:rescan=true:start=0.9", "between_objects", false},
		{"shade=stored", "to_a_root", false},
		{"shade=overwritten:black=false", "born_during", false},
	} {
		if out, passed := suite(t, "incremental:"+c.options, "safety/"+c.move); passed != c.sound {
			t.Errorf("%s is sound: %v, but the suite says:\n%s", c.options, c.sound, out)
		}
	}
}

func TestAFailureSaysWhatToImplementAndSavesAShortTraceThatRepeatsIt(t *testing.T) {
	for _, c := range []struct {
		collector, cases, advice string
		longest                  int
	}{
		{"incremental:roots=false", "safety/dropped_immortal", "Tracer.AllRoots", 15},
		{"incremental:roots=false", "safety/random", "Trace from all roots", 40},
		{"incremental:shade=nothing:rescan=true", "safety/between_objects", "shade the overwritten reference", 1500},
	} {
		out, _ := suite(t, c.collector, c.cases)
		command := regexp.MustCompile(`(?m)^ +gcsim (run .*)\n +That run is failed at (.*)`).FindStringSubmatch(out)
		if command == nil || !strings.Contains(out, "Expected: ") || !strings.Contains(out, c.advice) || !strings.Contains(out, `which is reachable, in the space "only"`) {
			t.Fatalf("%s: the failure does not explain itself:\n%s", c.collector, out)
		}
		args := strings.Fields(command[1])
		if text, err := os.ReadFile(args[1]); err != nil || strings.Count(string(text), "\n") > c.longest {
			t.Errorf("%s: the trace has %d lines, want at most %d (%v)", c.cases, strings.Count(string(text), "\n"), c.longest, err)
		}
		var replay strings.Builder
		if status := cli.Run(t.Context(), args, nil, &replay, &replay, subjects...); status != 3 || !strings.Contains(replay.String(), command[2]) {
			t.Errorf("gcsim %s exits with %d, want 3 and %q:\n%s", command[1], status, command[2], &replay)
		}
	}
}

func TestSafetyCasesLeavePolicyAlone(t *testing.T) {
	collectortest.RunSafety(t, subjects[1])
	out, passed := suite(t, "impatient", "policy/no-delay_allows")
	command := regexp.MustCompile(`(?m)^ +gcsim (run .*)`).FindStringSubmatch(out)
	if passed || command == nil || !strings.Contains(out, "delay_violations is ") {
		t.Fatalf("a pause inside no-delay gives:\n%s", out)
	}
	var replay strings.Builder
	cli.Run(t.Context(), append(strings.Fields(command[1]), "--format", "json"), nil, &replay, &replay, subjects...)
	if !regexp.MustCompile(`"delay_violations": *[1-9]`).MatchString(replay.String()) {
		t.Errorf("gcsim %s does not repeat it:\n%.1000s", command[1], &replay)
	}
}
