package advise

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/experiment/hintfile"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace"
)

// A lab replays the workload with rules laid over it, each set of rules once.
type lab struct {
	runner   *experiment.Runner
	progress func(done, total int)
	grid     experiment.Grid
	recipe   experiment.Recipe // of the workload as it is, on the seed to learn from
	subject  experiment.Subject
	// confirming is how many seeds a confirmation takes, and used how many have been taken.
	confirming, used int64

	mu                sync.Mutex
	trials            map[string]*trial
	replays, expected int
	failed            map[string]experiment.Run // one for each collector and detail
}

// A trial is one trace, replayed under every collector.
type trial struct {
	seed    int64
	figures []Figures
	audit   []experiment.Audit
}

func newLab(r *experiment.Runner, g experiment.Grid) (*lab, error) {
	g.Seeds = cmp.Or(g.Seeds, DefaultSeeds)
	if err := checkGrid(&g); err != nil {
		return nil, err
	}
	l := &lab{
		// Without Progress, which would count each trial apart.
		runner:   &experiment.Runner{Jobs: r.Jobs, Memory: r.Memory, Store: r.Store, Replay: r.Replay},
		progress: r.Progress, trials: map[string]*trial{}, failed: map[string]experiment.Run{},
	}
	l.recipe = g.Recipes()[0]
	l.subject = l.recipe.Subject()
	if w := l.recipe.Workload; w.Scenario != nil && w.Scenario.Random(l.recipe.Params) {
		l.confirming = int64(g.Seeds - 1)
	}
	// An ignored hint is stripped, so that it can be proposed anew.
	rules := g.Hints.For(l.recipe.Workload.Name).List()
	if ignored := cmp.Or(g.Ignores...); ignored != 0 {
		rules = append(rules, hintfile.Rule{Remove: ignored, Why: "the advice started without these"})
	}
	g.Hints, g.Ignores, g.Flips, g.Seeds = &hintfile.File{Name: "advice", Rules: rules}, nil, nil, 1
	l.grid, l.recipe.Hints = g, g.Hints
	return l, nil
}

// over returns the rules that the lab started with, and then these.
func (l *lab) over(rules []hintfile.Rule) *hintfile.File {
	return &hintfile.File{Name: l.grid.Hints.Name, Rules: slices.Concat(l.grid.Hints.Rules, rules)}
}

// freshSeeds returns seeds that nothing has been replayed on.
func (l *lab) freshSeeds() (seeds []int64) {
	for range l.confirming {
		l.used++
		seeds = append(seeds, (l.recipe.Seed+l.used)&math.MaxInt64)
	}
	return seeds
}

// baseline replays the workload as it is.
func (l *lab) baseline(ctx context.Context, seed int64) (*trial, error) {
	g := l.grid
	g.Seed = &seed
	return l.run(ctx, &g)
}

// try replays a baseline's seed with more rules, in a heap of the same bytes.
func (l *lab) try(ctx context.Context, baseline *trial, rules []hintfile.Rule) (*trial, error) {
	g := l.grid
	g.Seed, g.Hints, g.Heaps = &baseline.seed, l.over(rules), []experiment.Heap{{Bytes: baseline.figures[0].Heap}}
	t, err := l.run(ctx, &g)
	if !errors.Is(err, trace.ErrUnreachable) {
		return t, err
	}
	// The program cannot do without an immortal, such as one that stops a recursive finalize.
	t = &trial{seed: baseline.seed}
	for _, f := range baseline.figures {
		t.figures = append(t.figures, Figures{Collector: f.Collector, Heap: f.Heap, Status: sim.Failed})
	}
	return t, nil
}

func (l *lab) run(ctx context.Context, g *experiment.Grid) (*trial, error) {
	key := fmt.Sprintf("%d %#v", *g.Seed, g.Hints.Rules)
	l.mu.Lock()
	t := l.trials[key]
	l.mu.Unlock()
	if t != nil {
		return t, nil
	}
	l.expect(1)
	results, err := l.runner.Run(ctx, g, experiment.Shard{})
	if err != nil {
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	t = &trial{seed: *g.Seed, audit: results.Traces[0].Audit}
	for _, run := range results.Runs {
		if t.figures = append(t.figures, figuresOf(&run)); run.Status == sim.Failed {
			l.failed[run.Label()+run.Detail] = run
		}
	}
	l.trials[key] = t
	l.replays += len(results.Runs)
	l.report()
	return t, nil
}

// expect says that at least so many trials are still to come.
func (l *lab) expect(trials int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.expected = max(l.expected, l.replays+trials*len(l.grid.Collectors))
	l.report()
}

func (l *lab) report() {
	if l.progress != nil {
		l.progress(l.replays, max(l.replays, l.expected))
	}
}

func (l *lab) failures() (runs []experiment.Run) {
	for _, key := range slices.Sorted(maps.Keys(l.failed)) {
		runs = append(runs, l.failed[key])
	}
	return runs
}

// Figures are what one replay measured.
type Figures struct {
	Collector string       `json:"collector"`
	Heap      object.Bytes `json:"heap_bytes"`
	Status    sim.Status   `json:"status"`
	// Unsound marks a run that relied on a false keystone.
	Unsound    bool         `json:"unsound,omitempty"`
	PauseTotal object.Nanos `json:"pause_total_ns"`
	PauseMax   object.Nanos `json:"pause_max_ns"` // 0 if there was none
	GC         object.Nanos `json:"gc_total_ns"`
	Used       object.Bytes `json:"heap_used_max"`
	Live       object.Bytes `json:"live_bytes_max"`
	Stalls     int64        `json:"resource_stalls"`
}

func figuresOf(r *experiment.Run) Figures {
	get := func(metric string) int64 { return r.Metrics[metric].Int() }
	return Figures{
		Collector: r.Collector, Heap: r.HeapBytes, Status: r.Status, Unsound: r.Unsound,
		PauseTotal: object.Nanos(get("pause_total_ns")), PauseMax: object.Nanos(get("pause_max_ns")), GC: object.Nanos(get("gc_total_ns")),
		Used: object.Bytes(get("heap_used_max")), Live: object.Bytes(get("live_bytes_max")), Stalls: get("resource_stalls"),
	}
}

// Costs are logarithms, so that a tenth saved counts the same under any
// collector. These two are above what any saving could make up for.
const (
	unsoundCost    = 1e3
	unfinishedCost = 1e6
	// stallWeight makes it worth a tenth more GC time to have 60% fewer stalls.
	stallWeight = 0.1
)

// cost ranks the runs of one collector: GC time, with pauses counted twice,
// times the live bytes, which only a false immortal raises.
func (f Figures) cost() float64 {
	if f.Status != sim.OK {
		return unfinishedCost
	}
	c := math.Log1p(float64(f.GC+f.PauseTotal)) + math.Log1p(float64(f.Live)) + float64(stallWeight*math.Log1p(float64(f.Stalls)))
	if f.Unsound {
		c += unsoundCost
	}
	return c
}

func cost(all []Figures) (sum float64) {
	for _, f := range all {
		sum += f.cost()
	}
	return sum
}

// gain returns the most that a run saves on another, in pauses, GC time, live
// bytes or stalls, as a share of a third's. It is 0 if the run is no better on
// the whole, and 1 if it mends one that did not finish or was unsound.
func (f Figures) gain(on, of Figures) float64 {
	switch {
	case f.cost() >= on.cost():
		return 0
	case on.Status != sim.OK || on.Unsound && !f.Unsound:
		return 1
	}
	return max(saving(f.PauseTotal, on.PauseTotal, of.PauseTotal), saving(f.GC, on.GC, of.GC),
		saving(f.Live, on.Live, of.Live), saving(f.Stalls, on.Stalls, of.Stalls))
}

func saving[T ~int64](now, on, of T) float64 { return float64(on-now) / float64(max(on, of, 1)) }
