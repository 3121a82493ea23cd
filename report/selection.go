package report

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/input"
)

// A Selection says which runs a report shows, and under which names. An empty list keeps all.
type Selection struct {
	// Collectors are as the runs name them. A plain name that no run has stands for all of its variants.
	Collectors []string
	Workloads  []string
	// Heaps are sizes or multiples, or ranges that keep all that lie within them.
	Heaps []string
	// Renames are each COLLECTOR=NAME.
	Renames []string
}

// Apply returns a copy of the results with only the chosen runs. It refuses an entry that matches none.
func (s Selection) Apply(results *experiment.Results) (*experiment.Results, error) {
	out := *results
	out.Runs = slices.Clone(results.Runs)
	if err := rename(out.Runs, s.Renames); err != nil {
		return nil, err
	}
	for _, by := range []struct {
		what  string
		asked []string
		name  func(experiment.Run) string
		near  func(asked, name string) bool
	}{
		{"collector", s.Collectors, func(r experiment.Run) string { return r.Collector }, isVariant},
		{"workload", s.Workloads, func(r experiment.Run) string { return r.Workload }, strings.EqualFold},
		{"heap", s.Heaps, func(r experiment.Run) string { return r.Heap }, heapWithin},
	} {
		known, kept := distinct(each(results.Runs, by.name)), map[string]bool{}
		for _, asked := range by.asked {
			found, err := match(by.what, asked, known, by.near)
			if err != nil {
				return nil, err
			}
			for _, name := range found {
				kept[name] = true
			}
		}
		out.Runs = slices.DeleteFunc(out.Runs, func(r experiment.Run) bool { return len(kept) > 0 && !kept[by.name(r)] })
	}
	if len(out.Runs) == 0 && len(results.Runs) > 0 {
		return nil, errors.New("no run has the chosen collector, workload and heap together")
	}
	if len(s.Workloads) > 0 {
		left := distinct(each(out.Runs, func(r experiment.Run) string { return r.Workload }))
		out.Traces = slices.DeleteFunc(slices.Clone(out.Traces), func(t experiment.Trace) bool { return !slices.Contains(left, t.Workload) })
	}
	return &out, nil
}

// match finds the name that was asked for, in any letter case, or else those near it.
func match(what, asked string, known []string, near func(asked, name string) bool) ([]string, error) {
	asked = strings.TrimSpace(asked)
	for _, test := range []func(a, b string) bool{func(a, b string) bool { return a == b }, strings.EqualFold, near} {
		if found := keep(known, func(name string) bool { return test(asked, name) }); found != nil {
			return found, nil
		}
	}
	return nil, fmt.Errorf("in these results: %w", input.Unknown(what, asked, known))
}

func isVariant(asked, name string) bool {
	return strings.HasPrefix(strings.ToLower(name), strings.ToLower(asked)+":")
}

func heapWithin(asked, name string) bool {
	ends, err := experiment.ParseHeaps(asked)
	heaps, unknown := experiment.ParseHeaps(name)
	if err != nil || unknown != nil {
		return false
	}
	h, low, high := heaps[0], ends[0], ends[len(ends)-1]
	return h.OfMin == low.OfMin && low.Bytes <= h.Bytes && h.Bytes <= high.Bytes && low.Multiple <= h.Multiple && h.Multiple <= high.Multiple
}

func rename(runs []experiment.Run, renames []string) error {
	known := distinct(each(runs, func(r experiment.Run) string { return r.Collector }))
	aliases := map[string]string{}
	for _, text := range renames {
		// Both sides may hold an equals sign, so the collector is the longest start that is one.
		spec, alias := "", ""
		for _, name := range known {
			if rest := strings.TrimSpace(text); len(name) > len(spec) && len(rest) > len(name) && strings.EqualFold(rest[:len(name)], name) {
				if after, ok := strings.CutPrefix(strings.TrimSpace(rest[len(name):]), "="); ok {
					spec, alias = name, strings.TrimSpace(after)
				}
			}
		}
		if cut := strings.LastIndex(text, "="); spec == "" && cut > 0 {
			return fmt.Errorf("cannot rename: %w", input.Unknown("collector", strings.TrimSpace(text[:cut]), known))
		} else if alias == "" {
			return fmt.Errorf("cannot rename %q: write COLLECTOR=NAME", text)
		}
		aliases[spec] = alias
	}
	shown := map[string]string{}
	for _, spec := range known {
		name, renamed := aliases[spec]
		if !renamed {
			name = spec
		}
		if other, taken := shown[name]; taken {
			return fmt.Errorf("cannot rename: %s and %s would both be called %q", other, spec, name)
		}
		shown[name] = spec
	}
	for i := range runs {
		runs[i].Alias = aliases[runs[i].Collector]
	}
	return nil
}

// distinct keeps the first of each name.
func distinct(names []string) []string {
	seen := map[string]bool{}
	return keep(names, func(name string) bool {
		first := !seen[name]
		seen[name] = true
		return first
	})
}
