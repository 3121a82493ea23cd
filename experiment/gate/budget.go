package gate

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/internal/yamlfile"
	"github.com/gcsim-project/gcsim/sim"
)

// A Kind says how a Budget bounds its metric.
type Kind string

// The kinds of budget, as a study file spells them.
const (
	Max     Kind = "max"
	Min     Kind = "min"
	WorseBy Kind = "worse_by" // a share of the baseline's figure
)

// A Budget bounds one metric.
type Budget struct {
	Metric sim.Metric
	Kind   Kind
	Limit  sim.Value
	// Workload and Collector, if set, narrow it. A collector's bare name covers all its options.
	Workload, Collector string
	At                  input.Position
}

// defaultBudgets returns the budgets of a study that gives none.
func defaultBudgets() []Budget {
	var budgets []Budget
	add := func(share float64, names ...string) {
		for _, name := range names {
			m, _ := sim.LookupMetric(name)
			budgets = append(budgets, Budget{Metric: m, Kind: WorseBy, Limit: sim.Fraction(share)})
		}
	}
	add(0.05, "pause_max_ns", "pause_total_ns", "mmu_10ms", "throughput")
	add(0, "delay_violations", "finalization_violations", "local_violations", "false_keystones")
	return budgets
}

// BudgetsType declares the key "budgets" of a study file.
var BudgetsType = yamlfile.Map(yamlfile.List(yamlfile.Record(
	yamlfile.Key{Name: string(Max), Type: yamlfile.Text, Help: "The most that the metric may be, such as 5ms."},
	yamlfile.Key{Name: string(Min), Type: yamlfile.Text, Help: "The least that the metric may be, such as 90%."},
	yamlfile.Key{Name: string(WorseBy), Type: yamlfile.Text, Help: "How much worse than the baseline it may be, such as 5%."},
	yamlfile.Key{Name: "workload", Type: yamlfile.List(yamlfile.Text), Help: "Only for these workloads."},
	yamlfile.Key{Name: "collector", Type: yamlfile.List(yamlfile.Text), Help: "Only for these collectors."},
)))

// ReadBudgets reads a node of BudgetsType.
func ReadBudgets(node *yamlfile.Node) ([]Budget, error) {
	var budgets []Budget
	for _, entry := range node.Items() {
		metric, err := experiment.FindMetric(entry.Key)
		if err != nil {
			return nil, entry.Errorf("%w", err)
		}
		if len(entry.Items()) == 0 {
			return nil, entry.Errorf("%s: give it max, min or worse_by", entry.Key)
		}
		for _, n := range entry.Items() {
			if budgets, err = appendBudgets(budgets, metric, n); err != nil {
				return nil, err
			}
		}
	}
	return budgets, nil
}

const maxBudgets = 1000

func appendBudgets(budgets []Budget, metric sim.Metric, n *yamlfile.Node) ([]Budget, error) {
	narrowed := func(key string) []string {
		if names := n.Get(key).Texts(); names != nil {
			return names
		}
		return []string{""}
	}
	before := len(budgets)
	for _, kind := range []Kind{Max, Min, WorseBy} {
		value := n.Get(string(kind))
		if value == nil {
			continue
		}
		limit, err := experiment.ParseFigure(metric, value.Text())
		if kind == WorseBy {
			limit, err = parseWorseBy(value.Text())
		}
		if err != nil {
			return nil, value.Wrap(err)
		}
		for _, w := range narrowed("workload") {
			for _, c := range narrowed("collector") {
				if budgets = append(budgets, Budget{metric, kind, limit, w, c, n.Position}); len(budgets) > maxBudgets {
					return nil, n.Errorf("there are more budgets than the limit of %d", maxBudgets)
				}
			}
		}
	}
	if len(budgets) == before {
		return nil, n.Errorf("%s: give it max, min or worse_by", metric.Name)
	}
	return budgets, nil
}

func parseWorseBy(text string) (sim.Value, error) {
	share, err := experiment.ParseShare(text)
	if err != nil || share != 0 && !strings.Contains(text, "%") {
		return sim.Value{}, fmt.Errorf("%.40q is not a percentage (write 5%%)", text)
	}
	return sim.Fraction(share), nil
}

// String words the budget: "at most 5.00 ms".
func (b Budget) String() string {
	switch {
	case b.Kind == Max:
		return "at most " + b.Metric.Unit.Format(b.Limit)
	case b.Kind == Min:
		return "at least " + b.Metric.Unit.Format(b.Limit)
	case b.Limit.Float() == 0:
		return "no worse"
	}
	return fmt.Sprintf("at most %.10g%% worse", 100*b.Limit.Float())
}

func (b Budget) covers(r *experiment.Run) bool {
	name, _, _ := strings.Cut(r.Collector, ":")
	return (b.Workload == "" || b.Workload == r.Workload) &&
		(b.Collector == "" || strings.EqualFold(b.Collector, r.Collector) || strings.EqualFold(b.Collector, strings.TrimSpace(name)))
}

// overrides reports that b bounds the same thing as other, for fewer runs. Both cover one run.
func (b Budget) overrides(other Budget) bool {
	byWorkload, byCollector := cmp.Compare(len(b.Workload), len(other.Workload)), cmp.Compare(len(b.Collector), len(other.Collector))
	return b.Metric == other.Metric && b.Kind == other.Kind && byWorkload >= 0 && byCollector >= 0 && byWorkload+byCollector > 0
}

// budgetsFor returns the budgets in force for a run.
func budgetsFor(r *experiment.Run, all []Budget) []Budget {
	covering := slices.DeleteFunc(slices.Clone(all), func(b Budget) bool { return !b.covers(r) })
	return slices.DeleteFunc(slices.Clone(covering), func(b Budget) bool {
		return slices.ContainsFunc(covering, func(narrower Budget) bool { return narrower.overrides(b) })
	})
}

// onHeap reports a budget on the heap that the study asks for, which no pin holds still.
func (b Budget) onHeap() bool { return b.Metric.Name == "heap_bytes" }

const rounding = 1 + 1e-9 // exactly 5% worse is within 5%

// allows judges a figure. Null is the longest of no pauses, so it counts as 0.
func (b Budget) allows(before, now sim.Value) bool {
	switch b.Kind {
	case Max:
		return now.Float() <= b.Limit.Float()
	case Min:
		return now.Float() >= b.Limit.Float()
	}
	appeared := before.IsNull() && !now.IsNull()
	return !appeared && worsening(b.Metric, before, now) <= b.Limit.Float()*math.Abs(before.Float())*rounding
}

// worsening is positive for a move in the bad direction, which is up unless higher is better.
func worsening(m sim.Metric, before, now sim.Value) float64 {
	if m.Better == sim.Higher {
		return before.Float() - now.Float()
	}
	return now.Float() - before.Float()
}

// checkReach refuses a budget that could never fail, as one with a misspelt name.
func (b Budget) checkReach(runs []experiment.Run) error {
	var workloads, collectors []string
	var covered []experiment.Run
	for i, r := range runs {
		workloads, collectors = append(workloads, r.Workload), append(collectors, r.Collector)
		if b.covers(&runs[i]) {
			covered = append(covered, r)
		}
	}
	distinct := func(names []string) []string { slices.Sort(names); return slices.Compact(names) }
	var err error
	switch {
	case covered != nil:
		err = experiment.CheckScope(b.Metric, covered)
	case b.Workload != "" && !slices.Contains(workloads, b.Workload):
		err = input.Unknown("workload", b.Workload, distinct(workloads))
	default:
		err = input.Unknown("collector", b.Collector, distinct(collectors))
	}
	if err != nil {
		return b.At.Errorf("this budget applies to no run: %w", err)
	}
	return nil
}
