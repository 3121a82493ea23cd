// Package tune searches collectors, their options and the heap size for the
// best value of one metric, within limits on others.
//
// It tries each collector as it comes, then changes the best trials so far one
// option at a time, and gives more of its runs to the leading collectors as it
// goes. The same seed gives the same answer, on any number of cores.
package tune

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/experiment"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace"
)

// A Question is what to search, and for what.
type Question struct {
	// Grid gives the traces and the collectors. An option that a collector is
	// given stays as it is. Without Heaps, a wide range is searched.
	Grid *experiment.Grid
	Goal Goal
	// Runs is the most replays. A trial takes one for each trace.
	Runs int
	Seed uint64
	// MaySettle lets a search of long traces end early, once throughput is near 1 and Patience trials in a row have gained next to nothing.
	MaySettle bool
	// Leader, if set, hears of the best trial so far, between rounds.
	Leader func(*Trial)
}

const (
	// Patience is how many trials a search that may settle makes after its last gain.
	Patience = 24
	// longTrial is the events from which a trial takes about a second, and so a whole search minutes.
	longTrial = 10_000_000
)

// An Answer is every trial that was made, best first.
type Answer struct {
	// Whole says that the workloads are whole runs of real programs, so that no trial is too short.
	Whole bool
	// Settled says that the search ended early, as MaySettle allows.
	Settled bool
	Trials  []*Trial
	Results *experiment.Results
}

// Search answers the question. If it is cancelled, it returns the trials so far with the error.
func Search(ctx context.Context, r *experiment.Runner, q Question) (*Answer, error) {
	l, err := openLab(ctx, r, q)
	defer l.close()
	if err != nil {
		return nil, err
	}
	s := &search{space: &l.space, goal: q.Goal, budget: q.Runs / len(l.benches), random: rand.New(rand.NewPCG(q.Seed, 0)), admit: l.admit}
	var events int64
	for _, t := range l.traces {
		events += t.Events
	}
	if q.MaySettle && events >= longTrial {
		s.patience = Patience
	}
	l.count(0)
	err = s.run(func(round []*Trial) error {
		if q.Leader != nil && len(s.trials) > 0 {
			q.Leader(s.trials[0])
		}
		return l.measure(ctx, round)
	})
	if err == nil && len(s.trials) == 0 {
		err = l.refusal
	}
	return &Answer{Whole: l.Goal.whole, Settled: s.settled, Trials: s.trials, Results: l.results}, err
}

// A lab measures points of a space on real traces.
type lab struct {
	space
	Question
	runner  *experiment.Runner
	ignore  object.Hints
	benches []*experiment.Bench
	traces  []*trace.Trace
	results *experiment.Results

	specs   map[string]collectors.Spec // by text
	seen    map[string]bool
	refusal error // the last

	mu   sync.Mutex
	done int // runs
}

// count tells the Runner's Progress that more runs are done.
func (l *lab) count(runs int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.done += runs; l.runner.Progress != nil {
		l.runner.Progress(l.done, l.Runs)
	}
}

func openLab(ctx context.Context, r *experiment.Runner, q Question) (*lab, error) {
	g := q.Grid
	l := &lab{Question: q, runner: r, specs: map[string]collectors.Spec{}, seen: map[string]bool{}}
	if err := g.Check(); err != nil {
		return l, err
	}
	recipes := g.Recipes()
	switch {
	case len(g.Ignores) > 1:
		return l, errors.New("tune takes one set of hints to ignore, not a comparison")
	case q.Runs < len(recipes) || q.Runs > experiment.MaxRuns:
		return l, fmt.Errorf("the number of runs must be from %d, one for each trace, to %d", len(recipes), experiment.MaxRuns)
	case len(g.Ignores) == 1:
		l.ignore = g.Ignores[0]
	}
	for _, recipe := range recipes {
		l.benches = append(l.benches, r.NewBench(g, recipe))
	}
	l.traces, l.results = make([]*trace.Trace, len(recipes)), g.NewResults()
	l.results.Traces = make([]experiment.Trace, len(recipes))
	err := r.Each(ctx, len(recipes), func(ctx context.Context, i int) (err error) {
		if l.traces[i], err = l.benches[i].Trace(ctx); err == nil {
			l.results.Traces[i], err = l.benches[i].Record(ctx)
		}
		return err
	})
	if err != nil {
		return l, err
	}
	var live, byDefault object.Bytes
	garbage := l.traces[0].AllocatedBytes
	for i, t := range l.traces {
		if record := l.results.Traces[i]; record.Snapshot {
			return l, fmt.Errorf("%s is only a snapshot of a heap, with no program that allocates, so it has no steady state to tune for: "+
				"gcsim run shows what one collection of it costs, and a scenario that starts from it can be tuned", record.Workload)
		}
		live, byDefault = max(live, t.LiveBytesMax), max(byDefault, sim.DefaultHeap(&t.Summary))
		garbage = min(garbage, t.AllocatedBytes-t.LiveBytesEnd)
	}
	if l.Goal.whole = g.From == "" && !slices.ContainsFunc(l.traces, func(t *trace.Trace) bool { return !isWholeRun(t) }); !l.Goal.whole {
		l.steady = live + garbage/(turnovers+1)
	}
	for _, c := range g.Collectors {
		if err := l.check(c, byDefault); err != nil && !errors.Is(err, collectors.ErrHeapTooSmall) {
			return l, err
		}
		l.families = append(l.families, newFamily(c))
	}
	asked, err := l.settleLeastHeaps(ctx, g.Heaps)
	if err != nil {
		return l, err
	}
	if l.heaps, err = heapSizes(asked, q.Goal, live, byDefault); err == nil && g.Heaps == nil {
		l.beyond, err = heapsBeyond(slices.Max(l.heaps), live, byDefault)
	}
	return l, err
}

// settleLeastHeaps gives each multiple of the least heap in bytes: the most that any of the traces asks.
func (l *lab) settleLeastHeaps(ctx context.Context, asked []experiment.Heap) ([]experiment.Heap, error) {
	settled := slices.Clone(asked)
	for i, h := range asked {
		if !h.OfMin {
			continue
		}
		for _, b := range l.benches {
			size, err := b.HeapSize(ctx, h)
			if err != nil {
				return nil, err
			}
			settled[i] = experiment.Heap{Bytes: max(settled[i].Bytes, size)}
		}
	}
	return settled, nil
}

func (l *lab) close() {
	for _, b := range l.benches {
		b.Close()
	}
}

func (l *lab) check(c collectors.Spec, size object.Bytes) error {
	for _, t := range l.traces {
		if err := sim.Check(t, l.Grid.Config(c, size, l.ignore)); err != nil {
			return err
		}
	}
	return nil
}

// admit spends no run on options that do not go together, or do not fit the heap.
func (l *lab) admit(p point) *Trial {
	size := l.heaps[p.heap]
	c, err := l.spec(p)
	if err == nil {
		key := fmt.Sprint(c.Text, " ", int64(size))
		if l.seen[key] {
			return nil
		}
		l.seen[key] = true
		err = l.check(c, size)
	}
	if err != nil {
		l.refusal = err
		return nil
	}
	l.specs[c.Text] = c
	return &Trial{Collector: c.Text, Heap: size, Runs: make([]experiment.Run, len(l.benches))}
}

func (l *lab) measure(ctx context.Context, round []*Trial) error {
	n := len(l.benches)
	err := l.runner.Each(ctx, len(round)*n, func(ctx context.Context, i int) (err error) {
		t := round[i/n]
		t.Runs[i%n], err = l.benches[i%n].Run(ctx, l.specs[t.Collector], t.Heap, l.ignore)
		l.count(1)
		return err
	})
	if err != nil {
		return err
	}
	for _, t := range round {
		l.Goal.score(t)
		l.results.Runs = append(l.results.Runs, t.Runs...)
	}
	// A trial that finished on every trace has seen every scope.
	if i := slices.IndexFunc(round, func(t *Trial) bool { return t.Problem == "" || t.TooShort }); i >= 0 {
		for _, m := range l.Goal.metrics() {
			if err := experiment.CheckScope(m, round[i].Runs); err != nil {
				return err
			}
		}
	}
	return nil
}
