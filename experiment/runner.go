package experiment

import (
	"cmp"
	"context"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/gcsim-project/gcsim/internal/hostmem"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace"
)

// A Runner makes runs side by side. The zero Runner is ready for use. Nothing
// in it changes a figure.
type Runner struct {
	// Jobs is the most builds and replays at once. 0 is all cores.
	Jobs int
	// Memory bounds the estimates of those at once; one that passes it runs
	// alone. 0 is half of what the machine, or its container, has.
	Memory object.Bytes
	// Store, if set, keeps each finished run, and is asked first.
	Store *Store
	// Curves asks for the Series that a report draws.
	Curves bool
	// Replay, if set, stands in for sim.Run, to see a run whole.
	Replay func(context.Context, *trace.Trace, sim.Config) (*sim.Result, error)
	// Progress, if set, is called as each run of a grid is done, one call at a time.
	Progress func(done, total int)

	once           sync.Once
	cores, memory  *semaphore.Weighted
	jobs           int
	budget         int64
	buildMemory    sync.Map // by workload and parameters: what the last build needed
	replays, loads atomic.Int64
}

// Counts returns how many replays were made, and how many were found in the Store.
func (r *Runner) Counts() (replayed, reused int64) { return r.replays.Load(), r.loads.Load() }

func (r *Runner) start() {
	r.once.Do(func() {
		r.jobs, r.budget = cmp.Or(r.Jobs, runtime.GOMAXPROCS(0)), int64(r.Memory)
		if r.budget == 0 {
			r.budget = math.MaxInt64
			for _, limit := range []memlimit.Provider{memlimit.FromCgroup, memlimit.FromSystem} {
				if total, err := limit(); err == nil {
					r.budget = min(r.budget, int64(total/2))
				}
			}
		}
		r.cores, r.memory = semaphore.NewWeighted(int64(r.jobs)), semaphore.NewWeighted(r.budget)
	})
}

// Work calls do once a core and this much of the memory budget are free.
func (r *Runner) Work(ctx context.Context, memory int64, do func() error) error {
	r.start()
	memory = max(0, min(memory, r.budget))
	if err := r.cores.Acquire(ctx, 1); err != nil {
		return err
	}
	defer r.cores.Release(1)
	if err := r.memory.Acquire(ctx, memory); err != nil {
		return err
	}
	defer r.memory.Release(memory)
	defer hostmem.Reclaim()
	return do()
}

// Each calls do with 0 to n-1, enough of them at once to keep the Runner busy,
// and stops at the first error. The Runner's own limits hold however they nest.
func (r *Runner) Each(ctx context.Context, n int, do func(ctx context.Context, i int) error) error {
	r.start()
	group, inner := errgroup.WithContext(ctx)
	group.SetLimit(r.jobs)
	for i := 0; i < n && inner.Err() == nil; i++ {
		group.Go(func() error { return do(inner, i) })
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

// Run makes the runs of a grid, or of one shard of it. A run that fails is a
// result; an error is for bad input, a failed write or cancellation.
func (r *Runner) Run(ctx context.Context, g *Grid, shard Shard) (*Results, error) {
	if err := g.Check(); err != nil {
		return nil, err
	}
	s := &sweep{runner: r, grid: g, recipes: g.Recipes(), settings: g.settings(), tally: tally{report: r.Progress}}
	s.runs, s.traces = make([]*Run, len(s.recipes)*len(s.settings)), make([]*Trace, len(s.recipes))
	s.chooseCurves()
	// Recipes that give the same trace, as the seeds of a recording do, share one build.
	var byTrace [][]task
	index, keys := map[recipeKey]int{}, make([]recipeKey, len(s.recipes))
	for i, r := range s.recipes {
		keys[i] = r.key()
	}
	for _, t := range tasks(s.recipes, s.settings, shard) {
		i, seen := index[keys[t.recipe]]
		if !seen {
			i, byTrace = len(byTrace), append(byTrace, nil)
			index[keys[t.recipe]] = i
		}
		byTrace[i] = append(byTrace[i], t)
		s.total += len(t.settings)
	}
	s.advance(0)
	err := r.Each(ctx, len(byTrace), func(ctx context.Context, i int) error { return s.runTrace(ctx, byTrace[i]) })
	if err != nil {
		return nil, err
	}
	results := g.NewResults()
	results.Traces, results.Runs = present(s.traces), present(s.runs)
	if shard.Count > 0 {
		results.Part, err = g.Part(shard)
	}
	return results, err
}

func present[T any](places []*T) []T {
	values := []T{}
	for _, p := range places {
		if p != nil {
			values = append(values, *p)
		}
	}
	return values
}

// A sweep is one call of Run. Each run has its own place, so the order in
// which they finish leaves no mark.
type sweep struct {
	runner   *Runner
	grid     *Grid
	recipes  []Recipe
	settings []setting
	runs     []*Run
	traces   []*Trace

	curves []curves // for each run
	points int      // of each curve

	tally
}

// A tally counts finished runs for Runner.Progress.
type tally struct {
	report      func(done, total int)
	mu          sync.Mutex
	done, total int
}

func (t *tally) advance(runs int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.done += runs; t.report != nil {
		t.report(t.done, t.total)
	}
}

// curves says how much a run records beside its metrics.
type curves uint8

const (
	noCurves curves = iota
	withSeries
	withHeapMap
)

// A heap map costs a walk of the heap for each frame, and room in the results.
const maxHeapMaps = 48

// chooseCurves looks at the whole grid, so that a shard chooses as the whole
// does. Reports draw curves of the first seed only, and maps at a usual heap.
func (s *sweep) chooseCurves() {
	s.curves = make([]curves, len(s.runs))
	heaps := orZero(s.grid.Heaps)
	usual := heaps[len(heaps)/2]
	if usual.Multiple != 0 {
		usual = slices.MinFunc(heaps, func(a, b Heap) int { return cmp.Compare(math.Abs(a.Multiple-3), math.Abs(b.Multiple-3)) })
	}
	series, maps := 0, 0
	for i, recipe := range s.recipes {
		if !s.runner.Curves || recipe.Seed != s.grid.firstSeed(recipe.Workload) {
			continue
		}
		mapped := maps+len(s.grid.Collectors) <= maxHeapMaps && (i == 0 || s.recipes[i-1].Workload != recipe.Workload)
		for j, setting := range s.settings {
			c := &s.curves[i*len(s.settings)+j]
			*c = withSeries
			series++
			if mapped && setting.Heap == usual && setting.Ignore == s.settings[0].Ignore {
				*c = withHeapMap
				maps++
			}
		}
	}
	s.points = min(max(totalPoints/max(series, 1), fewestPoints), mostPoints)
}

func (s *sweep) runTrace(ctx context.Context, tasks []task) error {
	b := s.runner.NewBench(s.grid, s.recipes[tasks[0].recipe])
	defer b.Close()
	p, err := b.prepare(ctx, s.settings)
	if err != nil {
		return err
	}
	for _, t := range tasks {
		record := p.Trace
		record.Subject = s.recipes[t.recipe].Subject()
		s.traces[t.recipe] = &record
	}
	return s.runner.Each(ctx, len(tasks), func(ctx context.Context, i int) error {
		return s.runTask(ctx, b, tasks[i], p.Heaps[s.settings[tasks[i].settings[0]].Heap.String()])
	})
}

func (s *sweep) runTask(ctx context.Context, b *Bench, t task, first object.Bytes) error {
	var settings []setting
	for _, i := range t.settings {
		settings = append(settings, s.settings[i])
	}
	_, err := b.fit(ctx, settings, first, func(ctx context.Context, i int, size object.Bytes) (Run, error) {
		at := t.recipe*len(s.settings) + t.settings[i]
		run, err := b.run(ctx, settings[i], size, s.curves[at])
		if err != nil {
			return run, err
		}
		run.Subject = s.recipes[t.recipe].Subject()
		if run.Series != nil {
			series := *run.Series
			series.thin(s.points)
			run.Series = &series
		}
		if s.runs[at] = &run; size == first {
			s.advance(1)
		}
		return run, nil
	})
	return err
}
