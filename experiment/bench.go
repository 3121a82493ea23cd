package experiment

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace"
)

// A Bench replays one trace any number of times, at once, within a Runner's
// limits. It builds the trace when it first needs it. Close it afterwards.
type Bench struct {
	runner *Runner
	grid   *Grid
	recipe Recipe
	// key names all that its runs share, for the Store.
	key func() (string, error)

	once    sync.Once
	trace   *trace.Trace
	release func()
	err     error
	// outcomes holds a func() (*outcome, error) for each replay that was asked for.
	outcomes sync.Map
}

// NewBench returns a Bench that takes its costs and checks from g.
func (r *Runner) NewBench(g *Grid, recipe Recipe) *Bench {
	r.start()
	return &Bench{runner: r, grid: g, recipe: recipe, key: sync.OnceValues(func() (string, error) {
		if r.Store == nil {
			return "", nil
		}
		trace, err := recipe.key().lasting()
		return digest(trace, g.conditions()), err
	})}
}

// Close releases the trace.
func (b *Bench) Close() {
	if b.trace != nil {
		b.release()
	}
}

// Trace returns the trace, which stays the Bench's.
func (b *Bench) Trace(ctx context.Context) (*trace.Trace, error) {
	b.once.Do(func() {
		// What a build needs is known only afterwards, and then serves the other seeds.
		r, kin := b.runner, recipeKey{b.recipe.Workload, digest(b.recipe.Params)}
		memory := r.budget / 4
		if known, ok := r.buildMemory.Load(kin); ok {
			memory = known.(int64)
		}
		b.err = r.Work(ctx, memory, func() (err error) {
			if b.trace, b.release, err = b.recipe.Build(ctx); err == nil {
				r.buildMemory.Store(kin, sim.HostMemory(&b.trace.Summary, sim.DefaultHeap(&b.trace.Summary)))
			}
			return err
		})
		if b.err == nil {
			b.err = b.checkFrom()
		}
	})
	return b.trace, b.err
}

// checkFrom asks with a collector that suits every trace, so that only the label can be at fault.
func (b *Bench) checkFrom() error {
	ideal, err := collectors.Registry{sim.Ideal()}.Parse(sim.Ideal().Name)
	if err != nil || b.grid.From == "" {
		return err
	}
	if err := sim.Check(b.trace, sim.Config{Collector: ideal, Heap: heap.MaxLimit, From: b.grid.From}); err != nil {
		return b.refuse("from", b.grid.From, err)
	}
	return nil
}

// Record describes the trace for results.
func (b *Bench) Record(ctx context.Context) (Trace, error) {
	t, err := b.Trace(ctx)
	if err != nil {
		return Trace{}, err
	}
	record, err := b.recipe.Record(ctx, t)
	record.Notes = slices.Concat(record.Notes, strayRequests(t, b.grid.Registry))
	return record, err
}

// Run makes one run, without curves, in a heap of this size. Options that need
// a larger heap give the status out-of-memory.
func (b *Bench) Run(ctx context.Context, c collectors.Spec, size object.Bytes, ignore object.Hints) (Run, error) {
	return b.run(ctx, setting{c, Heap{Bytes: size}, ignore}, size, noCurves)
}

// An outcome is the part of a Run that takes a replay to learn.
type outcome struct {
	Status   sim.Status
	Detail   string
	From     string
	Cores    int
	Notes    []string
	Metrics  sim.Metrics
	Series   *Series
	Turnover Turnover
}

func (b *Bench) run(ctx context.Context, s setting, size object.Bytes, c curves) (Run, error) {
	shared, err := b.key()
	if err != nil {
		return Run{}, err
	}
	key := digest(shared, s.Collector.Text, size, s.Ignore, c)
	get, _ := b.outcomes.LoadOrStore(key, sync.OnceValues(func() (*outcome, error) {
		if o := load[outcome](b.runner.Store, key); o != nil {
			b.runner.loads.Add(1)
			return o, nil
		}
		o, err := b.replay(ctx, b.grid.Config(s.Collector, size, s.Ignore), c)
		if err != nil || o.Status == sim.Failed { // a failure may be the machine's, so it is tried again
			return o, err
		}
		return o, save(b.runner.Store, key, o)
	}))
	o, err := get.(func() (*outcome, error))()
	if err != nil {
		return Run{}, err
	}
	return Run{
		Subject: b.recipe.Subject(), Collector: s.Collector.Text, Baseline: s.Collector.Definition.Baseline,
		Heap: s.Heap.String(), HeapBytes: size, Ignored: s.Ignore.Names(), Costs: b.grid.profile().Name, Thrashing: b.grid.Thrashing,
		Cores: o.Cores, From: o.From, Notes: o.Notes,
		Status: o.Status, Detail: o.Detail, Metrics: o.Metrics, Series: o.Series, Turnover: o.Turnover,
		Unsound: o.Metrics["false_keystones"].Int() > 0 && s.Ignore&object.Keystone == 0,
	}, nil
}

func (b *Bench) replay(ctx context.Context, config sim.Config, c curves) (*outcome, error) {
	t, err := b.Trace(ctx)
	if err != nil {
		return nil, err
	}
	replay := b.runner.Replay
	if replay == nil {
		replay = sim.Run
	}
	config.HeapMap = c == withHeapMap
	var o *outcome
	err = b.runner.Work(ctx, sim.HostMemory(&t.Summary, config.Heap), func() error {
		var end func()
		config.Progress, end = Watch(ctx, fmt.Sprintf("%s under %s in %s", b.recipe.Workload.Name, config.Collector.Text, config.Heap), t.Events)
		defer end()
		result, err := replay(ctx, t, config)
		if err != nil {
			return err
		}
		b.runner.replays.Add(1)
		if o = (&outcome{Status: result.Status, Detail: result.Detail, From: result.From, Cores: result.Cores, Notes: result.Notes, Metrics: result.Metrics, Turnover: newTurnover(result)}); c != noCurves {
			o.Series = newSeries(result)
		}
		return nil
	})
	if !errors.Is(err, collectors.ErrHeapTooSmall) {
		return o, err
	}
	o = &outcome{Status: sim.OutOfMemory, Detail: "not started: " + err.Error(), Cores: sim.CoresFor(&t.Tables, config.Cores), Metrics: sim.Metrics{}}
	for _, m := range sim.AllMetrics() {
		o.Metrics[m.Name] = sim.Value{}
	}
	return o, nil
}

// prepared is what a sweep must know of a trace to look its runs up in a
// Store. It is stored too, so that a finished trace is not built again.
type prepared struct {
	Trace Trace
	Heaps map[string]object.Bytes // by Heap.String
}

// prepare works out the heaps' sizes, and refuses bad options before any run.
// Options that suit only some of the heaps are kept, so that a grid may cross
// nursery sizes with heap sizes.
func (b *Bench) prepare(ctx context.Context, settings []setting) (*prepared, error) {
	shared, err := b.key()
	if err != nil {
		return nil, err
	}
	key := digest(shared, texts(settings, func(s setting) string { return settingLabel(s.Collector.Text, s.Heap.String(), s.Ignore.Names()) }))
	if p := load[prepared](b.runner.Store, key); p != nil {
		return p, nil
	}
	t, err := b.Trace(ctx)
	if err != nil {
		return nil, err
	}
	p := &prepared{Heaps: map[string]object.Bytes{}}
	if p.Trace, err = b.Record(ctx); err != nil {
		return nil, err
	}
	var largest object.Bytes
	for _, h := range orZero(b.grid.Heaps) {
		var size object.Bytes
		if h.IsDefault() {
			size = b.defaultHeap(t)
		} else if size, err = b.size(ctx, t, h); err != nil {
			return nil, b.refuse("heap", h.String(), err)
		}
		p.Heaps[h.String()], largest = size, max(largest, size)
	}
	if err := b.check(t, largest); err != nil {
		return nil, err
	}
	return p, save(b.runner.Store, key, p)
}

func (b *Bench) check(t *trace.Trace, size object.Bytes) error {
	for _, c := range b.grid.Collectors {
		if err := sim.Check(t, b.grid.Config(c, size, 0)); err != nil {
			return b.refuse("collector", c.Text, err)
		}
	}
	return nil
}

// A SettingError refuses a setting for what only the workload could show.
type SettingError struct {
	Kind string // "collector", "heap", "from" or "set"
	Text string // as in a Run, or a Param's Key
	Err  error
}

func (e *SettingError) Error() string { return e.Err.Error() }
func (e *SettingError) Unwrap() error { return e.Err }

func (b *Bench) refuse(kind, text string, err error) error {
	return &SettingError{kind, text, fmt.Errorf("%s: %w", b.recipe.Workload.Name, err)}
}
