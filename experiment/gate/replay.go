package gate

// This file makes the runs that the gate needs besides the study's own.

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

// recipes finds the grid's recipes by their subjects' labels.
func (g *Gate) recipes() map[string]experiment.Recipe {
	all := map[string]experiment.Recipe{}
	for _, r := range g.Grid.Recipes() {
		all[r.Subject().Label()] = r
	}
	return all
}

// repin makes each run again whose heap is not its partner's, and puts the new one in its place.
func (g *Gate) repin(ctx context.Context, runs []experiment.Run, partners map[*experiment.Run]*experiment.Run) error {
	var subjects []string
	moved := map[string][]*experiment.Run{}
	for i := range runs {
		if run, before := &runs[i], partners[&runs[i]]; before != nil && before.HeapBytes != run.HeapBytes {
			subject := run.Subject.Label()
			if moved[subject] = append(moved[subject], run); len(moved[subject]) == 1 {
				subjects = append(subjects, subject)
			}
		}
	}
	if subjects == nil {
		return nil
	}
	recipes := g.recipes()
	return g.Runner.Each(ctx, len(subjects), func(ctx context.Context, i int) error {
		grid := g.gridOf(recipes[subjects[i]])
		for _, run := range moved[subjects[i]] {
			if h := (experiment.Heap{Bytes: partners[run].HeapBytes}); !slices.Contains(grid.Heaps, h) {
				grid.Heaps = append(grid.Heaps, h)
			}
		}
		results, err := g.Runner.Run(ctx, grid, experiment.Shard{})
		if err != nil {
			return fmt.Errorf("in the heap that the baseline pins: %w", err)
		}
		for _, run := range moved[subjects[i]] {
			pinned := results.Runs[slices.IndexFunc(results.Runs, func(r experiment.Run) bool {
				return r.Collector == run.Collector && r.HeapBytes == partners[run].HeapBytes && slices.Equal(r.Ignored, run.Ignored)
			})]
			if pinned.Heap = run.Heap; run.Series == nil {
				pinned.Series = nil
			} else if run.Series.HeapMap == nil && pinned.Series != nil {
				pinned.Series.HeapMap = nil
			}
			*run = pinned
		}
		return nil
	})
}

// gridOf narrows the grid to one trace, with no heaps yet.
func (g *Gate) gridOf(r experiment.Recipe) *experiment.Grid {
	grid := *g.Grid
	grid.Workloads, grid.Seed, grid.Seeds, grid.Flips = []*experiment.Workload{r.Workload}, &r.Seed, 1, []float64{r.Flip}
	grid.Params, grid.Heaps = nil, nil
	for name, value := range r.Params {
		grid.Params = append(grid.Params, experiment.Param{Name: name, Values: []string{value}})
	}
	return &grid
}

// A probe asks for a run like one of the study's, in another heap and with a later seed.
type probe struct {
	like *experiment.Run
	draw int
	heap object.Bytes
	into *experiment.Run
}

// replay makes the probes' runs, and builds each trace once.
func (g *Gate) replay(ctx context.Context, probes []probe) error {
	type job struct {
		recipe experiment.Recipe
		probes []probe
	}
	var jobs []*job
	recipes, byTrace, seeded := g.recipes(), map[string]*job{}, map[string]bool{}
	for label, r := range recipes {
		seeded[label] = r.Flip != 0 || r.Workload.Scenario != nil && r.Workload.Scenario.Random(r.Params)
	}
	for _, p := range probes {
		recipe := recipes[p.like.Subject.Label()]
		if seeded[p.like.Subject.Label()] {
			recipe.Seed += int64(p.draw)
		}
		label := recipe.Subject().Label()
		if byTrace[label] == nil {
			byTrace[label] = &job{recipe: recipe}
			jobs = append(jobs, byTrace[label])
		}
		byTrace[label].probes = append(byTrace[label].probes, p)
	}
	var mu sync.Mutex
	done := 0
	err := g.Runner.Each(ctx, len(jobs), func(ctx context.Context, i int) error {
		bench := g.Runner.NewBench(g.Grid, jobs[i].recipe)
		defer bench.Close()
		return g.Runner.Each(ctx, len(jobs[i].probes), func(ctx context.Context, j int) (err error) {
			p := jobs[i].probes[j]
			spec, ignore := g.settingFor(p.like)
			if *p.into, err = bench.Run(ctx, spec, p.heap, ignore); err != nil {
				return fmt.Errorf("%w (with seed %d, as the gate tries the seeds after the study's first)", err, jobs[i].recipe.Seed)
			}
			mu.Lock()
			defer mu.Unlock()
			if done++; g.Progress != nil {
				g.Progress(done, len(probes))
			}
			return nil
		})
	})
	for _, p := range probes {
		if p.into.Status == sim.Failed {
			g.Broken = append(g.Broken, *p.into)
		}
	}
	return err
}

func (g *Gate) settingFor(r *experiment.Run) (spec collectors.Spec, ignore object.Hints) {
	for _, hints := range g.Grid.Ignores {
		if slices.Equal(hints.Names(), r.Ignored) {
			ignore = hints
		}
	}
	return g.Grid.Collectors[slices.IndexFunc(g.Grid.Collectors, func(c collectors.Spec) bool { return c.Text == r.Collector })], ignore
}

// drawBands measures the band of each group that has a finished run.
func (g *Gate) drawBands(ctx context.Context, all []group) ([]*Band, error) {
	all = slices.DeleteFunc(all, func(g group) bool { return !slices.ContainsFunc(g, finished) })
	bands, runs := make([]*Band, len(all)), make([][]experiment.Run, len(all))
	for from, to := 0, firstDraws; to <= mostDraws; from, to = to, 2*to {
		var probes []probe
		var open []int
		for i, group := range all {
			if bands[i] != nil && bands[i].resolution() <= wantedResolution {
				runs[i] = nil
				continue
			}
			open, runs[i] = append(open, i), append(runs[i], make([]experiment.Run, to-from)...)
			for draw := from; draw < to; draw++ {
				probes = append(probes, probe{group[0], draw, nearbyHeap(group.heap(), draw), &runs[i][draw]})
			}
		}
		if err := g.replay(ctx, probes); err != nil {
			return nil, err
		}
		for _, i := range open {
			bands[i] = newBand(all[i], runs[i])
		}
	}
	return bands, nil
}

// runTrials replays each trial's band, and stops with it once its verdict is plain.
func (g *Gate) runTrials(ctx context.Context, trials []*trial) error {
	for from, to := 0, firstDraws; to <= mostDraws && len(trials) > 0; from, to = to, 2*to {
		var probes []probe
		for _, t := range trials {
			for i, draw := range t.band.Draws {
				if from <= draw && draw < to {
					probes = append(probes, probe{t.group[0], draw, t.band.Heaps[i], &t.runs[i]})
				}
			}
		}
		if err := g.replay(ctx, probes); err != nil {
			return err
		}
		trials = slices.DeleteFunc(slices.Clone(trials), (*trial).judge)
	}
	return nil
}

func finished(r *experiment.Run) bool { return r.Status == sim.OK }
