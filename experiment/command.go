package experiment

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

// Command returns the shell command that makes the grid's runs. It leaves out
// all that cannot change a result.
func (g *Grid) Command() string {
	words := []string{"gcsim", "run"}
	flag := func(name string, values ...string) {
		if len(values) > 0 {
			words = append(words, name, strings.Join(values, ","))
		}
	}
	var dashed []string // these would be taken for flags
	for _, w := range g.Workloads {
		if len(dashed) > 0 || w.Name != Stdin && strings.HasPrefix(w.Name, "-") {
			dashed = append(dashed, w.Name)
		} else {
			words = append(words, w.Name)
		}
	}
	flag("-c", texts(g.Collectors, func(c collectors.Spec) string { return c.Text })...)
	flag("--heap", texts(g.Heaps, Heap.String)...)
	for _, p := range g.Params {
		flag("--set", p.String())
	}
	if g.Seed != nil {
		flag("--seed", strconv.FormatInt(*g.Seed, 10))
	}
	if g.Seeds > 1 {
		flag("--seeds", strconv.Itoa(g.Seeds))
	}
	if g.Hints != nil {
		flag("--hints", g.Hints.Name)
	}
	flag("--flip-hints", texts(g.Flips, shareWord)...)
	flag("--ignore-hints", texts(g.Ignores, ignoreWord)...)
	if name := g.profile().Name; name != sim.DefaultProfile().Name {
		flag("--costs", name)
	}
	if g.Thrashing != 0 {
		flag("--thrashing", strconv.FormatInt(g.Thrashing, 10))
	}
	if g.From != "" {
		flag("--from", g.From)
	}
	if g.Cores != 0 {
		flag("--cores", strconv.Itoa(g.Cores))
	}
	if g.Verify {
		words = append(words, "--verify")
	}
	if dashed != nil {
		words = slices.Concat(words, []string{"--"}, dashed)
	}
	return shellescape.QuoteCommand(words)
}

// Inspect returns the shell command that replays the run in gcsim inspect. It lacks only --at.
func (r *Run) Inspect() string {
	workload := r.Workload
	if workload != Stdin && strings.HasPrefix(workload, "-") { // it would be taken for a flag
		workload = "./" + workload
	}
	words := []string{"gcsim", "inspect", workload, "-c", r.Collector, "--heap", Heap{Bytes: r.HeapBytes}.String(), "--seed", strconv.FormatInt(r.Seed, 10)}
	flag := func(name, value string, given bool) {
		if given {
			words = append(words, name, value)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.Params)) {
		flag("--set", name+"="+r.Params[name], true)
	}
	flag("--hints", r.Hints, r.Hints != "")
	flag("--flip-hints", shareWord(r.Flipped), r.Flipped != 0)
	flag("--ignore-hints", strings.Join(r.Ignored, "+"), len(r.Ignored) > 0)
	flag("--costs", r.Costs, r.Costs != sim.DefaultProfile().Name)
	flag("--thrashing", strconv.FormatInt(r.Thrashing, 10), r.Thrashing != 0)
	flag("--cores", strconv.Itoa(r.Cores), r.Cores != 0)
	return shellescape.QuoteCommand(words)
}

func shareWord(share float64) string { return fmt.Sprintf("%.10g%%", 100*share) }

func ignoreWord(h object.Hints) string {
	if h == object.AllHints {
		return "all"
	}
	return cmp.Or(strings.Join(h.Names(), "+"), "none")
}
