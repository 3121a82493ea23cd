package validate

import (
	"fmt"
	"slices"
)

// A Result is the scores of some cases. It is the JSON of gcsim validate.
type Result struct {
	Format string `json:"format"`
	// Costs names the profile of all the replays. It is empty if each workload had prices fitted without it.
	Costs      string   `json:"costs,omitempty"`
	All        Scores   `json:"all"`
	Runtimes   []Group  `json:"runtimes"`
	Collectors []Group  `json:"collectors"`
	Notes      []string `json:"notes"`
	Cases      []Case   `json:"runs"`
}

// A Group is the scores of one runtime, or of one real collector.
type Group struct {
	Name string `json:"name"`
	Scores
}

// Compare scores the cases together, by runtime, and by collector.
func Compare(cases []Case) *Result {
	by := func(name func(Case) string) (all []Group) {
		for _, part := range groups(cases, name) {
			all = append(all, Group{name(part[0]), Score(part)})
		}
		return all
	}
	return &Result{
		Format: "gcsim-validation/1", All: Score(cases), Cases: cases,
		Runtimes: by(func(c Case) string { return c.Real.Runtime }), Collectors: by(func(c Case) string { return c.Real.Collector }),
	}
}

// The worst scores that pass.
const (
	leastInOrder         = 0.85
	mostRegret           = 1.10
	mostOffBy            = 1.4
	mostCollectionsError = 0.15
)

// modelled names the collectors whose stand-ins follow an adaptive policy of theirs, and are held to its counts.
var modelled = []string{"parallel", "g1", "shenandoah", "zgc", "go"}

// Misses lists the scores that are worse than gcsim is held to.
func (r *Result) Misses() (misses []string) {
	check := func(g Group, what string, missed bool, got, bound string) {
		if missed {
			misses = append(misses, fmt.Sprintf("%s: %s %s, where the limit is %s", g.Name, what, got, bound))
		}
	}
	for _, g := range r.Runtimes {
		check(g, "pairs in order", g.PairsInOrder < leastInOrder, share(g.PairsInOrder), share(leastInOrder))
		check(g, "regret", g.Regret > mostRegret, times(g.Regret), times(mostRegret))
		check(g, "elapsed time off by", g.ElapsedOffBy > mostOffBy, times(g.ElapsedOffBy), times(mostOffBy))
		// Go's pauses are mostly the stopping of threads, not work that a heap shows.
		check(g, "pauses off by", g.Name != "go" && g.PausesOffBy > mostOffBy, times(g.PausesOffBy), times(mostOffBy))
	}
	for _, g := range r.Collectors {
		check(g, "collections off by", slices.Contains(modelled, g.Name) && g.CollectionsError > mostCollectionsError, share(g.CollectionsError), share(mostCollectionsError))
	}
	return misses
}
