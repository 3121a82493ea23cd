package report

// This file makes the page's first table: who wins on what, where, at what cost, and how surely.

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// mostWinners is how many of a contest get a row of their own.
const mostWinners = 3

// An outcome is the rankings by one measure that have the same winner, or none.
type outcome []ranking

// outcomes lists the winners' by their number of wins, and gives the ties apart.
func outcomes(settings []*setting, m measure) (wins []outcome, ties outcome) {
	for _, at := range contestedOn(m, settings) {
		r := at.rank(m)
		if r.winner() == nil {
			ties = append(ties, r)
		} else if i := slices.IndexFunc(wins, func(o outcome) bool { return o.winner() == r.winner().collector }); i >= 0 {
			wins[i] = append(wins[i], r)
		} else {
			wins = append(wins, outcome{r})
		}
	}
	slices.SortStableFunc(wins, func(a, b outcome) int { return len(b) - len(a) })
	return wins, ties
}

func (o outcome) winner() *collector { return o[0].cells[0].collector }

func (o outcome) settings() []*setting {
	return each(o, func(r ranking) *setting { return r.cells[0].setting })
}

func (s *study) answerTable() table {
	t := table{name: "answer", title: "Who wins on what", cards: true, columns: []column{
		{title: "best on"}, {title: "collector", prose: true}, {title: "settings"}, {title: "heaps", prose: true}, {title: "workloads", prose: true},
		{title: "lead", help: "over the next best"},
		{title: "CPU time", help: "over the least of any collector in the same setting"},
		{title: "peak memory", help: "heap in use and side tables, over the least of any collector in the same setting"},
		{title: "how sure"},
	}}
	sizes := byHeapSize(s.settings)
	// What is the same in every row gets no column.
	t.columns[2].extra, t.columns[3].extra, t.columns[4].extra = len(s.settings) == 1, len(sizes) == 1 && len(s.settings) > 1, len(s.variants) == 1
	for _, m := range slices.Concat(contests, s.latencyContests()) {
		wins, ties := outcomes(s.settings, m)
		contested := len(contestedOn(m, s.settings))
		add := func(o outcome, who entry, lead, sure string) {
			t.rows = append(t.rows, []entry{
				{text: m.title}, who, {text: fmt.Sprintf("%d of %d", len(o), contested)},
				{text: heapRanges(sizes, o.settings())}, {text: s.workloadsOf(o.settings())}, {text: lead},
				{text: o.cost(cpuTime.Name)}, {text: o.cost(peakHeap.Name, "metadata_bytes")}, {text: sure},
			})
		}
		for i, o := range wins {
			who := o.winner().entry()
			if i == mostWinners && len(wins) > i+1 {
				o, who = slices.Concat(wins[i:]...), entry{text: fmt.Sprint(len(wins)-i, " others")}
			}
			who.flips = slices.ContainsFunc(o, ranking.flips)
			if add(o, who, o.leads(), o.sureness()); i == mostWinners {
				break
			}
		}
		if ties != nil {
			add(ties, entry{text: ties.leaders()}, "-", ties.doubt())
		}
	}
	return t.narrow()
}

// latencyContests gives the tail of the scope that collectors disturb most in each workload, for the first few.
// Where requests arrive at their own pace, it tells collectors apart as elapsed time cannot.
func (s *study) latencyContests() []measure {
	const most = 2
	var scopes []string
	for _, v := range s.variants {
		if at := mostTypical(v.settings); len(at.varyingScopes()) > 0 {
			scopes = append(scopes, at.mostDisturbedScope())
		}
	}
	scopes = distinct(scopes)
	return each(scopes[:min(len(scopes), most)], func(scope string) measure {
		return measure{scopeMeasure(scope, "p99").Metric, "latency p99 of " + scope}
	})
}

// heapRanges names the sizes of some settings, and joins those that follow one another: "1.5x–3x, 6x".
func heapRanges(sizes []heapSize, settings []*setting) string {
	has := map[string]bool{}
	for _, at := range settings {
		has[at.heap] = true
	}
	var ranges []string
	for first := 0; first < len(sizes); first++ {
		last := first
		if !has[sizes[first][0].heap] {
			continue
		}
		for last+1 < len(sizes) && has[sizes[last+1][0].heap] {
			last++
		}
		ranges, first = append(ranges, strings.Join(slices.Compact([]string{sizes[first].label(), sizes[last].label()}), "–")), last
	}
	return strings.Join(ranges, ", ")
}

// workloadsOf names a few of the settings' variants, and counts many.
func (s *study) workloadsOf(settings []*setting) string {
	names := slices.Compact(each(settings, func(at *setting) string { return at.variant.brief }))
	switch text := strings.Join(names, "; "); {
	case len(names) == len(s.variants):
		return "all"
	case len(names) == 1 || len(text) <= 45:
		return text
	}
	return fmt.Sprintf("%d of %d", len(names), len(s.variants))
}

func (o outcome) leads() string {
	leads := keep(each(o, ranking.lead), func(lead float64) bool { return !math.IsInf(lead, 0) })
	switch {
	case leads == nil:
		return noPause
	case len(leads) < len(o):
		return factor(slices.Min(leads)) + " or more"
	}
	return factors(leads)
}

// cost sets the leaders' sum of some metrics against the least in their settings.
func (o outcome) cost(metrics ...string) string {
	sum := func(c *cell) (sum float64) {
		for _, metric := range metrics {
			sum += c.mean(metric)
		}
		return sum
	}
	var ratios []float64
	for _, r := range o {
		if least := slices.Min(each(r.cells, sum)); least > 0 && !r.cells[0].setting.variant.snapshot {
			ratios = append(ratios, each(r.leaders, func(c *cell) float64 { return sum(c) / least })...)
		}
	}
	switch {
	case ratios == nil:
		return "-"
	case slices.Max(ratios) < 1.005:
		return "the least"
	case slices.Min(ratios) < 1.005:
		return "up to " + factor(slices.Max(ratios))
	}
	return factors(ratios)
}

func (o outcome) sureness() string {
	all := each(o, ranking.sureness)
	var parts []string
	for _, word := range sureness {
		if n := len(keep(all, func(w string) bool { return w == word })); n == len(o) {
			return word
		} else if n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", word))
		}
	}
	return strings.Join(parts, ", ")
}

// leaders names those that are in every one of the ties.
func (o outcome) leaders() string {
	ties := map[*collector]int{}
	for _, r := range o {
		for _, c := range r.leaders {
			ties[c.collector]++
		}
	}
	always := keep(o[0].leaders, func(c *cell) bool { return ties[c.collector] == len(o) })
	names := each(always, func(c *cell) string { return c.collector.name })
	switch {
	case len(always) == 0:
		return "a tie"
	case len(always) < len(ties):
		names = append(names[:min(len(names), 3)], "others")
	}
	return "tie: " + list(names, "and")
}

// doubt says what keeps the ties from being wins.
func (o outcome) doubt() string {
	for _, r := range o {
		for _, c := range r.leaders[1:] {
			if r.cells[0].leadOver(c, r.by) >= margin(r.by, r.leaders...) {
				return "within error or noise"
			}
		}
	}
	return "within the error"
}

// heapFindings names, for each contest, a workload whose winner depends on the heap.
func (s *study) heapFindings() []string {
	var clauses []string
	for _, m := range contests {
		var changing []string
		for _, v := range s.variants {
			if wins, _ := outcomes(v.settings, m); len(wins) > 1 {
				slices.SortFunc(wins, func(a, b outcome) int {
					return slices.Index(v.settings, a.settings()[0]) - slices.Index(v.settings, b.settings()[0])
				})
				where := each(wins, func(o outcome) string {
					return o.winner().name + " at " + heapRanges(byHeapSize(v.settings), o.settings())
				})
				changing = append(changing, v.brief+" ("+strings.Join(where, ", then ")+")")
			}
		}
		if len(changing) > 1 {
			changing = []string{changing[0], count(len(changing)-1, "other workload")}
		}
		if changing != nil {
			clauses = append(clauses, m.title+" on "+list(changing, "and"))
		}
	}
	if clauses == nil {
		return nil
	}
	return []string{"The winner changes with the heap, for " + strings.Join(clauses, "; for ") + "."}
}
