package report

import (
	"fmt"
	"maps"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gcsim-project/gcsim/experiment"
)

// A repricing scales some of the costs that were assumed, not measured.
type repricing struct {
	costs  []string
	factor float64
}

func (r repricing) String() string {
	change := "doubled"
	if r.factor < 1 {
		change = "halved"
	}
	if len(r.costs) > 1 {
		return "all assumed costs are " + change
	}
	return "the assumed cost of " + r.costs[0] + " is " + change
}

// repricings halve and double the assumed costs: all together, then each alone.
// The cost of an event is left out, as it adds the same to every collector.
func repricings(profile experiment.Costs) []repricing {
	assumed := keep(slices.Sorted(maps.Keys(profile.Prices)), func(name string) bool { return name != "event" && !profile.Prices[name].Measured })
	all := []repricing{{assumed, 0.5}, {assumed, 2}}
	for i := range assumed {
		all = append(all, repricing{assumed[i : i+1], 0.5}, repricing{assumed[i : i+1], 2})
	}
	if len(assumed) < 2 {
		return all[2:]
	}
	return all
}

// reprice gives a run's GC time, or its throughput, at other prices. For
// throughput, the share of GC time that delays the program is taken to stay.
func (r repricing) reprice(run *experiment.Run, profile experiment.Costs, m measure) float64 {
	was := gcTime.read(run)
	now := was
	for _, name := range r.costs {
		now += (r.factor - 1) * profile.Prices[name].Nanos * run.Metrics["work."+name].Float()
	}
	if m.Name == gcTime.Name {
		return now
	}
	own := programTime(run)
	return own / max(own+(elapsed.read(run)-own)*now/max(was, 1), 1)
}

// A flip is a clear lead that other prices turn round.
type flip struct {
	measure       measure
	ahead, behind *cell
	first         bool // whether ahead was ranked first
	when          repricing
}

// flips finds, for each collector, the first rival that it leads clearly and can fall behind.
func (at *setting) flips(m measure) []flip {
	cells := at.rank(m).cells
	if len(cells) < 2 {
		return nil
	}
	profile := at.variant.profile
	changes := repricings(profile)
	// scores are higher for the better cell, by cell and repricing.
	scores := make([][]float64, len(cells))
	for i, c := range cells {
		for _, r := range changes {
			repriced := c.sample(func(run *experiment.Run) float64 { return r.reprice(run, profile, m) })
			scores[i] = append(scores[i], float64(m.Better)*stat.Mean(repriced, nil))
		}
	}
	var flips []flip
	for i, ahead := range cells {
		for j := i + 1; j < len(cells); j++ {
			n := 0
			for n < len(changes) && scores[j][n] <= scores[i][n] {
				n++
			}
			if n < len(changes) && differ(ahead.values(m), cells[j].values(m)) {
				flips = append(flips, flip{m, ahead, cells[j], i == 0, changes[n]})
				break
			}
		}
	}
	return flips
}

// flips looks at the measures that the work counters determine. They do not say what each pause did.
func (s *study) flips() []flip {
	var flips []flip
	for _, at := range s.settings {
		flips = slices.Concat(flips, at.flips(throughput), at.flips(gcTime))
	}
	return flips
}

func flipsTable(flips []flip) table {
	t := table{title: "Rankings that depend on assumed costs", columns: []column{
		{title: "setting"}, {title: "measure"}, {title: "ahead"}, {title: "falls behind"}, {title: "if"},
	}}
	for _, f := range flips {
		t.rows = append(t.rows, []entry{
			{text: f.ahead.setting.name()}, {text: f.measure.title}, f.ahead.collector.entry(), f.behind.collector.entry(), {text: f.when.String()},
		})
	}
	return t
}

func (s *study) flipFindings(flips []flip) []string {
	if !slices.ContainsFunc(s.settings, func(at *setting) bool { return len(at.ranked()) > 1 && len(repricings(at.variant.profile)) > 0 }) {
		return nil
	}
	if len(flips) == 0 {
		return []string{"No ranking by throughput or GC time flips when the assumed costs are halved or doubled."}
	}
	if len(s.settings) > 1 {
		flipped, first := map[*setting]bool{}, map[*setting]bool{}
		for _, f := range flips {
			if flipped[f.ahead.setting] = true; f.first {
				first[f.ahead.setting] = true
			}
		}
		return []string{fmt.Sprintf("Caution: a ranking by throughput or GC time flips in %d of %d settings when the assumed costs are halved or doubled, and first place in %d. The report has a table of them.",
			len(flipped), len(s.settings), len(first))}
	}
	const most = 3
	var findings []string
	flips = slices.Concat(keep(flips, func(f flip) bool { return f.first }), keep(flips, func(f flip) bool { return !f.first }))
	for i, f := range flips {
		same := func(g flip) bool {
			return g.ahead == f.ahead && g.behind == f.behind && g.when.String() == f.when.String()
		}
		if slices.ContainsFunc(flips[:i], same) {
			continue
		}
		measures := f.measure.title
		if j := slices.IndexFunc(flips[i+1:], same); j >= 0 {
			measures += " and " + flips[i+1+j].measure.title
		}
		findings = append(findings, fmt.Sprintf("Caution: the ranking of %s ahead of %s in %s flips if %s.", f.ahead.collector.name, f.behind.collector.name, measures, f.when))
	}
	if len(findings) > most+1 {
		return append(findings[:most], fmt.Sprintf("%d more rankings flip; the report has a table of them.", len(findings)-most))
	}
	return findings
}
