package experiment

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/gcsim-project/gcsim/sim"
)

// A File is results, and where they were read from.
type File struct {
	Path string
	*Results
}

// ErrIncomplete marks a merge that lacks some shards.
var ErrIncomplete = errors.New("the results are incomplete")

// Merge joins results. The shards of a grid, in any order, give exactly the
// whole grid's results; different grids follow one another. If some shards are
// missing, it returns the rest, with an error that wraps ErrIncomplete.
func Merge(files []File) (*Results, error) {
	var (
		runs      = newUnion(func(r Run) string { return r.Label() }, sameRun)
		traces    = newUnion(func(t Trace) string { return t.Label() }, func(a, b Trace) bool { return a.Digest == b.Digest })
		costs     = newUnion(func(c Costs) string { return "the cost profile " + c.Name }, sameCosts)
		commands  []string
		conflicts []string
	)
	files = slices.Clone(files)
	slices.SortStableFunc(files, func(a, b File) int { return cmp.Compare(a.Command, b.Command) })
	for _, f := range files {
		if f.Version != files[0].Version {
			return nil, fmt.Errorf("the results conflict: %s is from gcsim %s, and %s from %s", files[0].Path, files[0].Version, f.Path, f.Version)
		}
		conflicts = slices.Concat(conflicts, costs.add(f.Path, f.Costs), traces.add(f.Path, f.Traces), runs.add(f.Path, f.Runs))
		for _, c := range f.Costs {
			label := costs.label(c)
			costs.values[label] = costs.values[label].withPlugIns(c)
		}
		commands = append(commands, f.Command)
	}
	conflicts = append(conflicts, mixedConditions(files)...)
	if len(conflicts) > 0 {
		return nil, fmt.Errorf("the results conflict:%s", listed(conflicts))
	}
	var abouts []string
	for _, f := range files {
		if f.About != "" && !slices.Contains(abouts, f.About) {
			abouts = append(abouts, f.About)
		}
	}
	merged := &Results{
		Format: ResultsFormat, Version: files[0].Version, Commit: files[0].Commit, About: strings.Join(abouts, "\n"),
		Command: strings.Join(slices.Compact(commands), "\n"), Traces: []Trace{}, Runs: []Run{},
	}
	for _, name := range slices.Sorted(maps.Keys(costs.values)) {
		merged.Costs = costs.take(merged.Costs, name)
	}
	var missing []string
	planned := map[string]bool{}
	for _, f := range files {
		if f.Part != nil && planned[f.Part.Grid] {
			continue
		}
		var absent []string
		subjects, labels := f.plan()
		for _, subject := range subjects {
			merged.Traces = traces.take(merged.Traces, subject)
		}
		for _, label := range labels {
			if merged.Runs = runs.take(merged.Runs, label); runs.from[label] == "" {
				absent = append(absent, label)
			}
		}
		if f.Part != nil {
			planned[f.Part.Grid] = true
		}
		if len(absent) > 0 {
			missing = append(missing, fmt.Sprintf("the study of %s is missing %s, with %d of its %d runs:%s",
				f.Path, missingShards(files, f.Part), len(absent), len(labels), listed(absent)))
		}
	}
	if len(missing) > 0 {
		return merged, fmt.Errorf("%w: %s", ErrIncomplete, strings.Join(missing, "\n"))
	}
	return merged, nil
}

// mixedConditions finds a trace whose runs were not all measured alike. A report would rank them side by side.
func mixedConditions(files []File) (conflicts []string) {
	type origin struct {
		run  *Run
		path string
	}
	first := map[string]origin{}
	for _, f := range files {
		for i := range f.Runs {
			r := &f.Runs[i]
			if r.Status != sim.OK { // it may have ended before its label
				continue
			}
			trace := r.Subject.Label()
			if o, seen := first[trace]; !seen {
				first[trace] = origin{r, f.Path}
			} else if o.run.From != r.From || o.run.Cores != r.Cores {
				conflicts = append(conflicts, fmt.Sprintf("%s is measured with different --from or --cores in %s and %s", trace, o.path, f.Path))
			}
		}
	}
	return slices.Compact(conflicts)
}

// plan labels, in order, the traces and runs of the whole that r is, or is a shard of.
func (r *Results) plan() (subjects, runs []string) {
	if r.Part != nil {
		for _, subject := range r.Part.Subjects {
			for _, setting := range r.Part.Settings {
				runs = append(runs, subject+", "+setting)
			}
		}
		return r.Part.Subjects, runs
	}
	for _, t := range r.Traces {
		subjects = append(subjects, t.Label())
	}
	for _, run := range r.Runs {
		runs = append(runs, run.Label())
	}
	return subjects, runs
}

func missingShards(files []File, of *Part) string {
	present := map[Shard]bool{}
	for _, f := range files {
		if f.Part != nil && f.Part.Grid == of.Grid {
			present[f.Part.Shard] = true
		}
	}
	var names []string
	for i := range of.Count {
		if s := (Shard{i, of.Count}); !present[s] {
			names = append(names, "shard "+s.String())
		}
	}
	return cmp.Or(strings.Join(names, ", "), "part of a shard")
}

// withPlugIns returns c with the counters of plug-ins that only other has.
func (c Costs) withPlugIns(other Costs) Costs {
	prices := map[string]Price{}
	maps.Copy(prices, other.Prices)
	maps.DeleteFunc(prices, func(_ string, p Price) bool { return !p.PlugIn })
	maps.Copy(prices, c.Prices)
	c.Prices = prices
	return c
}

// sameCosts lets the results of programs with different plug-ins be merged.
func sameCosts(a, b Costs) bool { return reflect.DeepEqual(a.withPlugIns(b), b.withPlugIns(a)) }

// sameRun leaves out the curves, whose detail depends on the size of the grid.
func sameRun(a, b Run) bool {
	a.Series, b.Series = nil, nil
	return digest(a) == digest(b)
}

func listed(lines []string) string {
	const most = 20
	if len(lines) > most {
		lines = append(lines[:most:most], fmt.Sprintf("and %d more", len(lines)-most))
	}
	return "\n  " + strings.Join(lines, "\n  ")
}

// A union holds one value for each label, and the file that it came from.
type union[T any] struct {
	label  func(T) string
	same   func(a, b T) bool
	values map[string]T
	from   map[string]string
}

func newUnion[T any](label func(T) string, same func(a, b T) bool) *union[T] {
	return &union[T]{label, same, map[string]T{}, map[string]string{}}
}

func (u *union[T]) add(path string, values []T) (conflicts []string) {
	for _, v := range values {
		label := u.label(v)
		if first, ok := u.values[label]; !ok {
			u.values[label], u.from[label] = v, path
		} else if !u.same(first, v) {
			conflicts = append(conflicts, fmt.Sprintf("%s differs between %s and %s", label, u.from[label], path))
		}
	}
	return conflicts
}

// take moves a value, if it is still there, to the end of list.
func (u *union[T]) take(list []T, label string) []T {
	v, ok := u.values[label]
	if !ok {
		return list
	}
	delete(u.values, label)
	return append(list, v)
}
