package experiment

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// MaxShards is the most parts that a grid may be split into.
const MaxShards = 10_000

// A Shard is part Index, from 0, of a grid split into Count. The zero Shard is the whole.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

// ParseShard reads I/N.
func ParseShard(text string) (Shard, error) {
	index, count, _ := strings.Cut(text, "/")
	i, errI := strconv.Atoi(strings.TrimSpace(index))
	n, errN := strconv.Atoi(strings.TrimSpace(count))
	if s := (Shard{i, n}); errI == nil && errN == nil && s.valid() {
		return s, nil
	}
	return Shard{}, fmt.Errorf("%q is not a shard: write I/N, with I from 0 to N-1 and N at most %d", text, MaxShards)
}

func (s Shard) valid() bool { return s.Index >= 0 && s.Index < s.Count && s.Count <= MaxShards }

// String gives "I/N".
func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

// A Part says where one shard's runs belong in the whole grid.
type Part struct {
	Shard
	// Grid is the digest of all that determines the whole, and Build that of the program.
	Grid  string `json:"grid"`
	Build string `json:"build"`
	// The whole has a run for each of Subjects with each of Settings, in this order.
	Subjects []string `json:"subjects"`
	Settings []string `json:"settings"`
}

// shardsDir is where, within an output folder, shards are kept side by side.
const shardsDir = "shards"

// Path returns where the shard is kept within the output folder dir.
func (p *Part) Path(dir string) string {
	return filepath.Join(dir, shardsDir, fmt.Sprintf("%s-%d-of-%d.json", p.Family(), p.Index, p.Count))
}

// Family is a short name that the shards of one split, by one build, share.
func (p *Part) Family() string { return digest(p.Grid, p.Build, p.Count)[:12] }

// Part describes a shard of the grid.
func (g *Grid) Part(s Shard) (*Part, error) {
	build, err := buildDigest()
	p := &Part{Shard: s, Build: build}
	var traces []string
	for _, r := range g.Recipes() {
		key, err := r.key().lasting()
		if err != nil {
			return nil, err
		}
		p.Subjects, traces = append(p.Subjects, r.Subject().Label()), append(traces, key)
	}
	for _, s := range g.settings() {
		p.Settings = append(p.Settings, settingLabel(s.Collector.Text, s.Heap.String(), s.Ignore.Names()))
	}
	p.Grid = digest(p.Subjects, p.Settings, traces, g.conditions())
	return p, err
}

// A task is the runs of one trace that must be made together: one run, or all
// at the default heap, whose size depends on how each of them fares.
type task struct {
	recipe   int
	settings []int
}

// tasks returns a shard's work. Shards take consecutive stretches, so that few
// traces are built by two; seed by seed, so that they get a like mix of workloads.
func tasks(recipes []Recipe, settings []setting, s Shard) []task {
	var groups [][]int
	var atDefault []int
	for i, setting := range settings {
		if setting.Heap.IsDefault() {
			atDefault = append(atDefault, i)
		} else {
			groups = append(groups, []int{i})
		}
	}
	if atDefault != nil {
		groups = append(groups, atDefault)
	}
	var all []task
	for r := range recipes {
		for _, group := range groups {
			all = append(all, task{r, group})
		}
	}
	if s.Count == 0 {
		return all
	}
	slices.SortStableFunc(all, func(a, b task) int { return cmp.Compare(recipes[a.recipe].Seed, recipes[b.recipe].Seed) })
	return all[len(all)*s.Index/s.Count : len(all)*(s.Index+1)/s.Count]
}
