package advise_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/advise"
)

// importedList is the start of a trace that rebuilds a heap of one long list.
func importedList() string {
	var b strings.Builder
	b.WriteString("gcsim-trace 1\nclass Old size=64 slots=1\nclass New size=64 slots=1\nnew 1 Old heap site=snapshot\n")
	for id := 1; id < 20_000; id++ {
		fmt.Fprintf(&b, "new %d Old %d.0 site=snapshot\n", id+1, id)
	}
	return b.String() + "#gcsim: end-of-snapshot\n"
}

func TestOnlyTheProgramAfterASnapshotShowsLifetimes(t *testing.T) {
	var b strings.Builder
	b.WriteString(importedList() + "new 100000 New table site=table size=1MiB\nnew 200000 Old log site=log\n")
	for i := 1; i <= 300; i++ {
		fmt.Fprintf(&b, "new %d Old %d.0 site=log\nnew %d New temp size=64KiB site=temp\nwork 1us\n", 200_000+i, 200_000+i-1, 300_000+i)
	}
	g := gridOf(recording(t, b.String()))
	g.Collectors = g.Collectors[1:2]
	a := adviceFor(t, g)
	if len(a.Leaks) != 1 || a.Leaks[0].Name != "log" || a.Leaks[0].Objects != 301 {
		t.Error(a)
	}
	tried := slices.Concat(a.Proposals, a.Dropped)
	if !slices.ContainsFunc(tried, func(p advise.Proposal) bool { return p.Hint == "immortal" && p.Sites[0].Name == "table" }) {
		t.Errorf("the program's own table was not tried as an immortal:\n%v", a)
	}
	for _, p := range tried {
		for _, at := range p.Sites {
			if at.Name == "snapshot" {
				t.Errorf("%s was tried on the snapshot", p.Hint)
			}
		}
	}
}

func TestABareSnapshotGetsNoAdvice(t *testing.T) {
	a := adviceFor(t, gridOf(recording(t, importedList()+"collect 2\n")))
	if len(a.Proposals)+len(a.Dropped)+len(a.Leaks)+len(a.Hints.Rules) > 0 || !strings.Contains(a.String(), "no lifetimes") {
		t.Error(a)
	}
}

func TestAScenarioThatStartsFromADumpGetsNoAdviceOnIt(t *testing.T) {
	g := gridOf(javac(t, "48MiB"))
	g.Collectors = g.Collectors[1:2]
	if a := adviceFor(t, g); len(a.Proposals)+len(a.Leaks) > 0 || a.Notes == nil {
		t.Error(a)
	}
}
