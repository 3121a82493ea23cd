package advise_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/advise"
	"github.com/gcsim-project/gcsim/collectors/all"
	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace/tracetest"
)

const startup = `classes:
  Table: {size: 64, slots: 2}
  Message: {size: 512}
program:
  - new: {class: Table, shape: tree, depth: 11, into: table}
  - new: {class: Message, into: message, count: 10_000}
`

func ExampleWorkload() {
	grid := experiment.Grid{Workloads: []*experiment.Workload{scenario(startup)}}
	grid.Collectors = append(grid.Collectors, must(all.Collectors().Parse("copying")))
	advice := must(advise.Workload(context.Background(), &experiment.Runner{}, grid))
	for _, p := range advice.Proposals {
		fmt.Println(p.Hint, p.Sites, p.Why)
	}
	// Output: immortal [test.yaml:5: Table@program] none ever dies, and their number stops growing
}

func TestTheRulesGiveTheFiguresThatTheAdviceShows(t *testing.T) {
	g := gridOf(scenario(startup))
	a := adviceFor(t, g)
	for i, r := range replay(t, g, a).Runs {
		if got := a.After[i]; int64(got.GC) != r.Metrics["gc_total_ns"].Int() || int64(got.PauseTotal) != r.Metrics["pause_total_ns"].Int() || got == a.Before[i] {
			t.Errorf("the advice shows %+v, and a run gives %v", got, r.Metrics)
		}
	}
}

func TestLightSitesThatPayOnlyBesideAHeavyOneAreAdvised(t *testing.T) {
	g := gridOf(scenario(`classes:
  Const: {size: 64, slots: 2}
  Index: {size: 32, slots: 2}
  Buffer: {size: 1KiB, slots: 2}
  Visit: {size: 512}
program:
  - new: {class: Const, shape: tree, depth: 16, into: constants}
  - repeat: 2
    do:
      - new: {class: Index, shape: tree, depth: 11, into: index}
      - repeat: 8
        do:
          - new: {class: Buffer, shape: tree, depth: 7, into: buffer}
          - new: {class: Visit, into: visit, count: 12_000}
`))
	g.Collectors, g.Seeds = append(g.Collectors[:0], must(all.Collectors().Parse("copying"))), 1
	if a := adviceFor(t, g); !slices.Contains(proposed(a), "+tardy Index") {
		t.Error(a)
	}
}

func TestAdviceDoesNotDependOnJobs(t *testing.T) {
	g := gridOf(stock(t, "keystone"), "count=100", "jobs=300")
	g.Seeds = 2
	with := func(jobs int) string {
		return string(must(json.Marshal(must(advise.Workload(t.Context(), &experiment.Runner{Jobs: jobs}, g)))))
	}
	if one, eight := with(1), with(8); one != eight {
		t.Errorf("one job:\n%s\neight:\n%s", one, eight)
	}
}

func TestItSaysWhenNoHintGainsFivePercent(t *testing.T) {
	for _, w := range []*experiment.Workload{recording(t, "gcsim-trace 1\n"), scenario(`classes: {Atom: {size: 128}, Note: {size: 16}}
collections: {atoms: {capacity: 2000, replace: random, hold: roots}}
program:
  - new: {class: Note, into: note}
  - new: {class: Atom, into: atoms, count: 30_000}
`)} {
		if a := adviceFor(t, gridOf(w)); len(a.Proposals)+len(a.Hints.Rules) > 0 || !strings.Contains(a.String(), "No hint gains 5%") {
			t.Error(a)
		}
	}
}

func TestALeakIsReportedWithItsPathAndIsNotMadeImmortal(t *testing.T) {
	a := adviceFor(t, gridOf(scenario(`classes:
  Registry: {fields: [listeners, log]}
  Listener: {size: 64, fields: [next]}
  Entry: {size: 32, fields: [next]}
  Message: {size: 1KiB}
  Cached: {size: 64}
collections: {cache: {capacity: 500, replace: random}}
program:
  - new: {class: Registry, into: registry}
  - repeat: 3000
    as: i
    do:
      - new: {class: Listener, into: listener}
      - set: {listener.next: registry.listeners, registry.listeners: listener, listener: null}
      - new: {class: Entry, into: entry}
      - if: i % 10 == 0
        then: {set: {entry.next: registry.log, registry.log: entry}}
      - new: {class: Cached, into: cache}
      - new: {class: Message, into: message}
`)))
	if len(a.Leaks) != 2 || a.Leaks[0].Class != "Listener" || a.Leaks[0].Objects != 3000 || a.Leaks[0].Line != 13 || a.Leaks[1].Class != "Entry" {
		t.Fatalf("leaks: %+v", a.Leaks)
	}
	if want := []string{"registry", "Registry", "Listener (x1500)"}; !slices.Equal(a.Leaks[0].Path, want) {
		t.Errorf("the path is %q, want %q", a.Leaks[0].Path, want)
	}
	if slices.Contains(proposed(a), "+immortal Listener") {
		t.Error(a)
	}
}

func TestObjectsThatReplaceThoseOfAnotherSiteAreNoLeak(t *testing.T) {
	g := gridOf(scenario(`classes: {Word: {size: 32}}
collections: {words: {capacity: 5000, replace: random}}
program:
  - new: {class: Word, into: words, count: 5000}
  - {repeat: 4000, do: [{new: {class: Word, into: words}}, {work: 1us}]}
`))
	if a := adviceFor(t, g); len(a.Leaks) > 0 {
		t.Error(a)
	}
}

func TestFalseAndCostlyHintsAreRemoved(t *testing.T) {
	for hint, shape := range map[string]string{"keystone": "dag", "tardy": "list", "immortal": "list", "timely": "list"} {
		a := adviceFor(t, gridOf(scenario(fmt.Sprintf(`classes:
  Temp: {size: 128, slots: 2, hints: [%s]}
  Table: {size: 64, slots: 2, hints: [tardy]}
program:
  - new: {class: Table, shape: tree, depth: 11, into: table}
  - new: {class: Temp, shape: %s, length: 10, into: temp, count: 3000}
  - drop: table
`, hint, shape))))
		if got := proposed(a); !slices.Contains(got, "-"+hint+" Temp") || slices.Contains(got, "-tardy Table") || a.After[0].Unsound {
			t.Errorf("%s:\n%v", hint, a)
		}
	}
}

func TestTimelyEndsADeadlockOnTwoResources(t *testing.T) {
	a := adviceFor(t, gridOf(scenario(`resources:
  fork: {units: 3, on-empty: deadlock}
  knife: {units: 3, on-empty: deadlock}
classes:
  Fork: {size: 32, holds: fork}
  Knife: {size: 32, holds: knife}
program:
  - {repeat: 20, do: [{new: {class: Fork, into: left}}, {new: {class: Knife, into: right}}]}
`)))
	if got := proposed(a); !slices.Equal(got, []string{"+timely Fork", "+timely Knife"}) || a.Before[0].Status != sim.Deadlock || a.After[0].Status != sim.OK {
		t.Error(a)
	}
}

func TestAHintThatAnotherSeedRefutesIsNotProposed(t *testing.T) {
	w := scenario(strings.Replace(startup, "  - new: {class: Message", `  - new: {class: Table, shape: tree, depth: 11, into: spare, site: spare}
  - {if: chance(0.5), then: {drop: spare}}
  - new: {class: Message`, 1))
	refuted := 0
	for seed := range int64(4) {
		g := gridOf(w)
		g.Collectors, g.Seed, g.Seeds = g.Collectors[1:2], &seed, 8
		a := adviceFor(t, g)
		refuted += len(a.Refuted)
		if replay(t, g, a); len(a.Proposals) == 0 || len(a.Confirmations) != 7 {
			t.Error(a)
		}
		for _, c := range a.Confirmations {
			if c.Seed == seed || slices.ContainsFunc(a.Refuted, func(r advise.Refutation) bool { return r.Seed == c.Seed }) {
				t.Errorf("seed %d confirms advice that was learnt from it", c.Seed)
			}
		}
	}
	if refuted == 0 {
		t.Error("no seed kept the spare table, so nothing was tested")
	}
}

// manySites has n classes that live for good, each of which a named site also allocates and drops.
func manySites(n int, site string) string {
	var b strings.Builder
	b.WriteString("gcsim-trace 1\n")
	id := 0
	for i := range n {
		fmt.Fprintf(&b, "class C%d size=%d slots=1\n", i, 64+2000/(i+1))
		for range 4 {
			id++
			fmt.Fprintf(&b, "new %d C%d r%[1]d %[3]s\n", id, i, site)
		}
	}
	for i := range 3000 {
		fmt.Fprintf(&b, "new %d C%d temp size=2KiB site=scratch\nget 1.0\nget 1.0\n", id+1+i, i%3)
	}
	return b.String()
}

func TestThousandsOfSitesTakeFewReplaysAndRules(t *testing.T) {
	for site, mostRules := range map[string]int{"": 2003, "site=startup": 1} {
		g := gridOf(recording(t, manySites(2000, site)))
		g.Collectors = g.Collectors[1:2]
		a := adviceFor(t, g)
		if replay(t, g, a); len(a.Proposals) == 0 || a.Replays > 16 || len(a.Hints.Rules) > mostRules {
			t.Errorf("%q: %d replays, %d rules\n%v", site, a.Replays, len(a.Hints.Rules), a)
		}
	}
}

func TestNothingFalseIsProposedForRandomPrograms(t *testing.T) {
	advised := 0
	for seed := range uint64(12) {
		features := tracetest.Everything()
		features.Events = 600
		g := gridOf(recording(t, tracetest.Generate(seed, features).Text()))
		if seed%2 == 0 {
			g.Ignores = []object.Hints{object.AllHints &^ object.Immortal}
		}
		a := adviceFor(t, g)
		advised += len(a.Proposals)
		for i, r := range replay(t, g, a).Runs {
			if r.Unsound || int64(a.After[i].GC) != r.Metrics["gc_total_ns"].Int() {
				t.Errorf("seed %d, %s:\n%v", seed, r.Collector, a)
			}
		}
	}
	if advised == 0 {
		t.Error("nothing was proposed, so nothing was tested")
	}
}
