package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gcsim-project/gcsim/experiment"
)

// findings says in plain words who wins on what and by how much, and what a reader must know before trusting that.
func (s *study) findings() []string {
	return slices.Concat(s.shardFindings(), s.winnerFindings(), s.caveats(), s.troubleFindings(), s.hintOutcomes())
}

func (s *study) shardFindings() []string {
	if part := s.results.Part; part != nil {
		return []string{fmt.Sprintf("This is only shard %d/%d of a study. Merge the shards before drawing conclusions.", part.Index, part.Count)}
	}
	return nil
}

func (s *study) hintOutcomes() []string {
	return slices.Concat(s.auditFindings(), s.violationFindings(), s.hintFindings())
}

func (s *study) winnerFindings() []string {
	var findings []string
	contested := keep(s.settings, func(at *setting) bool { return len(at.ranked()) > 1 })
	switch {
	case len(s.settings) == 0:
		return append(findings, "There are no runs.")
	case len(contested) == 0:
		findings = append(findings, "No winner is named: that takes two ranked collectors in one setting.")
		for _, at := range keep(s.settings, func(at *setting) bool { return len(s.settings) == 1 && len(at.ranked()) == 1 }) {
			c := at.ranked()[0]
			var figures []string
			for _, m := range keep([]measure{throughput, gcTime, longestPause}, at.variant.shows) {
				figures = append(figures, m.title+" "+c.quote(m))
			}
			findings = append(findings, c.collector.name+" has "+list(figures, "and")+".")
		}
	case len(s.settings) == 1:
		for _, m := range keep(contests, contested[0].variant.shows) {
			findings = append(findings, capital(m.title)+": "+contested[0].verdict(m)+".")
		}
		if at := contested[0]; len(at.scopes()) > 0 && !at.variant.snapshot {
			scope := at.mostDisturbedScope()
			findings = append(findings, "Worst latency of the scope "+scope+": "+at.verdict(scopeMeasure(scope, "max"))+".")
		}
	default:
		summary := tally
		if s.small() {
			summary = roll
		}
		for _, m := range slices.Concat(contests, s.latencyContests()) {
			if settings := contestedOn(m, contested); settings != nil {
				findings = append(findings, capital(m.title)+": "+summary(settings, m)+".")
			}
		}
	}
	return append(findings, flipFindings(contested)...)
}

// caveats say how far the winners hold.
func (s *study) caveats() []string {
	contested := keep(s.settings, func(at *setting) bool { return len(at.ranked()) > 1 })
	findings := append(s.paceFindings(), s.heapFindings()...)
	if len(contested) > 0 {
		findings = append(findings, tieRule())
	}
	if len(contested) > 0 && !seeded(contested) {
		findings = append(findings, "Each of these holds for one trace, and has no interval. For a scenario, --seeds gives more.")
	}
	return append(findings, s.snapshotFindings()...)
}

// mostDisturbedScope is the one whose worst latency, under some collector, is furthest from its median.
func (at *setting) mostDisturbedScope() string {
	disturbance := func(scope string) (most float64) {
		for _, c := range at.ranked() {
			most = max(most, c.estimate(scopeMeasure(scope, "max")).mean/max(c.estimate(scopeMeasure(scope, "p50")).mean, 1))
		}
		return most
	}
	return slices.MaxFunc(firstFew(at.scopes()), func(a, b string) int { return cmp.Compare(disturbance(a), disturbance(b)) })
}

func (c *cell) quote(m measure) string {
	e := c.estimate(m)
	if e.seeds == 0 {
		return "none"
	}
	return strings.TrimSpace(e.format(m.Unit) + " " + e.spread())
}

func (at *setting) verdict(m measure) string {
	r := at.rank(m)
	if best := r.winner(); best != nil {
		next := r.cells[1]
		if best.estimate(m).seeds == 0 {
			return fmt.Sprintf("%s wins, as it has none%s; next is %s with %s", best.collector.name, best.cpuCost(), next.collector.name, next.quote(m))
		}
		return fmt.Sprintf("%s wins with %s%s; next is %s with %s, a lead of %s", best.collector.name, best.quote(m), best.cpuCost(),
			next.collector.name, next.quote(m), factor(r.lead()))
	}
	var leaders []string
	for _, c := range r.leaders {
		leaders = append(leaders, fmt.Sprintf("%s (%s)", c.collector.name, c.quote(m)))
	}
	within := "the measured error of " + factor(margin(m, r.leaders...))
	if len(at.bytes) > 1 {
		within += " or the noise between seeds"
	}
	return "no clear winner; " + list(leaders, "and") + " tie, within " + within
}

// roll names the winner in each of a few settings.
func roll(settings []*setting, m measure) string {
	var wins remarks
	for _, at := range settings {
		if r := at.rank(m); r.winner() != nil {
			wins.add(fmt.Sprintf("%s (%s against %s%s)", at.name(), r.cells[0].quote(m), r.cells[1].quote(m), r.winner().cpuCost()), r.winner().collector.name+" wins on ")
		} else {
			wins.add(at.name(), r.leaderNames()+" tie on ")
		}
	}
	var parts []string
	for _, outcome := range wins.order {
		parts = append(parts, outcome+list(wins.names[outcome], "and"))
	}
	return strings.Join(parts, "; ")
}

// tally counts each collector's wins over many settings.
func tally(settings []*setting, m measure) string {
	wins := map[*collector][]ranking{}
	var winners []*collector
	ties := 0
	for _, at := range settings {
		r := at.rank(m)
		if r.winner() == nil {
			ties++
			continue
		}
		by := r.winner().collector
		if wins[by] == nil {
			winners = append(winners, by)
		}
		wins[by] = append(wins[by], r)
	}
	if len(winners) == 0 {
		return "a tie in " + count(ties, "setting")
	}
	slices.SortStableFunc(winners, func(a, b *collector) int { return len(wins[b]) - len(wins[a]) })
	var parts []string
	for i, by := range winners {
		if i == 0 {
			parts = append(parts, fmt.Sprintf("%s wins %d of %s (%s)", by.name, len(wins[by]), count(len(settings), "setting"), margins(wins[by], m, " over the next best")))
		} else {
			parts = append(parts, fmt.Sprintf("%s %d (%s)", by.name, len(wins[by]), margins(wins[by], m, "")))
		}
	}
	if ties > 0 {
		return fmt.Sprintf("%s; there is a tie in %d", list(parts, "and"), ties)
	}
	return list(parts, "and")
}

// margins says by how much one collector won. Having no pause is no share of another's.
func margins(wins []ranking, m measure, over string) string {
	var leads []float64
	for _, r := range keep(wins, func(r ranking) bool { return r.winner().estimate(m).seeds > 0 }) {
		leads = append(leads, r.lead())
	}
	cost := ""
	if dearer := keep(wins, func(r ranking) bool { return r.winner().cheaperRival() != nil }); dearer != nil {
		cost = fmt.Sprintf(", but in %d with more CPU time than a rival", len(dearer))
	}
	if leads == nil {
		return "where it has none" + cost
	}
	text := "by " + factors(leads) + over
	if len(leads) < len(wins) {
		text += fmt.Sprintf(", and in %d it has none", len(wins)-len(leads))
	}
	return text + cost
}

func (s *study) troubleFindings() []string {
	var findings []string
	for _, word := range troubles(s.settings) {
		who := s.whoever(func(c *cell) bool { return c.status() == word })
		findings = append(findings, fmt.Sprintf("Not ranked, %s: %s.", word, who))
	}
	return findings
}

// whoever names the collectors with cells that pass the test, most first, and says where or how often.
func (s *study) whoever(test func(*cell) bool) string {
	found := map[*collector][]*cell{}
	for _, at := range s.settings {
		for _, c := range keep(at.cells, test) {
			found[c.collector] = append(found[c.collector], c)
		}
	}
	collectors := keep(s.collectors, func(by *collector) bool { return found[by] != nil })
	slices.SortStableFunc(collectors, func(a, b *collector) int { return len(found[b]) - len(found[a]) })
	var where remarks
	for _, by := range collectors {
		switch cells := found[by]; {
		case len(s.settings) == 1:
			where.add(by.name, "")
		case len(cells) == 1:
			where.add(by.name, " on "+cells[0].setting.name())
		default:
			where.add(by.name, fmt.Sprintf(" in %d of %d settings", len(cells), len(s.settings)))
		}
	}
	return where.clause()
}

func (s *study) violationFindings() []string {
	var findings []string
	for _, m := range guarantees {
		if !strings.HasSuffix(m.Name, "_violations") {
			continue
		}
		if who := s.whoever(func(c *cell) bool { return c.finished() && c.estimate(m.measure).mean > 0 }); who != "" {
			findings = append(findings, fmt.Sprintf("The pragma %s is violated under %s.", m.title, who))
		}
	}
	return findings
}

func (s *study) auditFindings() []string {
	var wrong []string
	for _, v := range s.variants {
		for _, a := range keep(v.audit(), func(a experiment.Audit) bool { return a.Wrong > 0 && v.flipped == 0 }) {
			wrong = append(wrong, fmt.Sprintf("%s at %s in %s", a.Hint, cmp.Or(a.Site, a.Class), v.label))
		}
	}
	if len(wrong) == 0 {
		return nil
	}
	return []string{"The audit found wrong hints: " + list(wrong, "and") + "."}
}
