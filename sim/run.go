package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/internal/hostmem"
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

// Run replays a whole trace. The error is for refused options, bad input or
// cancellation. A collector that breaks the rules, or panics, gives a Result that is Failed.
func Run(ctx context.Context, t *trace.Trace, c Config) (*Result, error) {
	r, unnamed, err := run(ctx, t, c)
	if unnamed {
		// A second run names the objects in the failure, unless the collector does not repeat itself.
		c.named, c.Progress = true, nil
		if again, _, err := run(ctx, t, c); err != nil || again.Status == Failed {
			return again, err
		}
	}
	return r, err
}

// run also reports whether it failed over objects that it could not name.
func run(ctx context.Context, t *trace.Trace, c Config) (r *Result, unnamed bool, err error) {
	// Checking a binary file's records takes a pass of its own. Bad records end the replay or
	// upset its totals, so that pass is made only then, to name the cause.
	s, err := start(t, c, t.OpenUnchecked)
	if err != nil {
		return nil, false, err
	}
	defer s.Close()
	if err = s.Advance(ctx, Stop{}); err != nil || c.Verify || !s.agreesWithSummary() {
		err = cmp.Or(t.Check(ctx), err)
	}
	if err != nil {
		return nil, s.oracle.origins.missed, err
	}
	if c.Objects != nil {
		s.Heap().Each(func(r heap.Ref) { s.oracle.report(r, 0) })
	}
	return s.Result(), s.oracle.origins.missed, nil
}

// Check refuses what Run would refuse before its first event, and costs next to nothing.
func Check(t *trace.Trace, c Config) error {
	_, err := prepare(t, c, 0)
	return err
}

// Start readies a run that the caller will Advance, and must Close.
func Start(t *trace.Trace, c Config) (*Replay, error) {
	c.named = true
	return start(t, c, t.Open)
}

func start(t *trace.Trace, c Config, open func() (*trace.Reader, error)) (*Replay, error) {
	s, err := prepare(t, c, unfreedGuess(&t.Summary, c.Heap))
	if err != nil {
		return nil, err
	}
	s.mutator.byID = make([]heap.Ref, max(t.IDs, 1))
	s.reader, err = open()
	return s, err
}

func (s *Replay) agreesWithSummary() bool {
	t, o := s.trace, &s.oracle
	return s.status == OK && s.clock.event == t.Events && s.clock.work == t.Work && o.born == tally{t.AllocatedObjects, t.AllocatedBytes} &&
		o.liveBytes() == t.LiveBytesEnd && o.livePeak() == t.LiveBytesMax
}

// DefaultHeap returns a heap in which the stock collectors can finish: four
// times the peak live bytes, in whole MiB. A tiny object counts as 16 bytes.
func DefaultHeap(t *trace.Summary) object.Bytes {
	live := min(max(t.LiveBytesMax, 16*object.Bytes(t.LiveObjectsMax), 1), heap.MaxLimit/4)
	return (4*live + object.MiB - 1) / object.MiB * object.MiB
}

// unfreedGuess estimates the most objects that will be unfreed at once.
func unfreedGuess(t *trace.Summary, limit object.Bytes) int64 {
	average := max(int64(t.AllocatedBytes)/max(t.AllocatedObjects, 1), 8)
	most := max(int64(limit)/average, t.LiveObjectsMax)
	// Falling just short would cost a copy of every table.
	return min(t.AllocatedObjects, most+most/16+64)
}

func slotsGuess(t *trace.Summary, objects int64) int64 {
	return int64(float64(t.AllocatedSlots) / float64(max(t.AllocatedObjects, 1)) * float64(objects))
}

func usesTimely(t *trace.Summary) bool { return (t.Hints|t.Pragmas.Hints())&object.Timely != 0 }

// prepare makes the heap and the collector, with host tables sized for so many objects.
func prepare(t *trace.Trace, c Config, objects int64) (*Replay, error) {
	if c.Heap <= 0 || c.Heap > heap.MaxLimit {
		return nil, fmt.Errorf("a heap of %d bytes is out of range: the least is 1 byte and the most %s", c.Heap, heap.MaxLimit)
	}
	for _, r := range t.Requests {
		if !c.Collector.Answers(r.Collector) {
			continue
		}
		if _, err := c.Collector.Request(r.Settings); err != nil {
			return nil, r.Origin.Errorf("%w", err)
		}
	}
	if c.Costs == nil {
		c.Costs = DefaultProfile()
	}
	s := &Replay{trace: t, config: c, from: cmp.Or(c.From, t.From), overhead: overheadLimit{ratio: float64(cmp.Or(c.Thrashing, DefaultThrashing))}}
	if c.From == FromStart {
		s.from = ""
	} else if s.from != "" && !slices.Contains(t.Names, s.from) {
		return nil, fmt.Errorf("from: %w", input.Unknown("label", s.from, append([]string{FromStart}, t.Names...)))
	}
	// Beyond this, a wrong guess would cost more than growing does.
	if err := s.guard(func() error { return s.wire(min(objects, 1<<26)) }); err != nil {
		return nil, fmt.Errorf("collector %s: %w", c.Collector.Text, err)
	}
	return s, nil
}

// wire makes the parts of a run, and joins them.
func (s *Replay) wire(objects int64) (err error) {
	t, c, m := s.trace, &s.config, &s.mutator
	var prices machine.Prices
	if c.Collector.Definition == ideal {
		c.Ignore = object.AllHints
	} else {
		for w, cost := range c.Costs.Costs {
			prices[w] = cost.Time
		}
	}
	d := heap.NewDriver(heap.Config{
		Limit: c.Heap, Header: c.Collector.Options.Size("header"), Roots: int(t.Summary.Roots), FreeRoots: t.MadeUpRoots, Hints: t.Hints &^ c.Ignore,
		Objects: int(objects), Slots: int(min(slotsGuess(&t.Summary, objects), 1<<28)), Freeing: m.freeing, Freed: s.oracle.checkFreed,
		Finalize: m.finalize, Auditor: &s.oracle,
	}, machine.New(prices, c.Costs.Caches, CoresFor(&t.Tables, c.Cores)))
	s.clock = clock{machine: &d.Heap().Machine, perEvent: c.Costs.Event.Time, perAccess: c.Costs.Access.Time}
	if s.clock.start(len(t.Threads), d.Heap().Machine.Cores()); s.clock.threaded() || t.Arrivals {
		d.Heap().Machine.CountBusyBy(s.clock.busy)
	}
	if t.Runtime == trace.JVM && t.SnapshotEvents == 0 {
		d.Heap().Machine.StartCold()
	}
	s.oracle = oracle{
		trace: t, config: c, driver: d, clock: &s.clock, records: hostmem.Make[record](1, int(objects)+1),
		reclaimed: s.stats.reclaimed, detailed: c.Objects != nil || usesTimely(&t.Summary),
	}
	finalizers := slices.ContainsFunc(t.Classes, func(c object.Class) bool { return c.Finalizable() })
	if c.named || c.Objects != nil || finalizers {
		s.oracle.origins = keepOrigins(t, d.ExpectedRefs())
	}
	if c.Verify {
		d.CheckLoads(s.oracle.loadedStale)
	}
	if s.oracle.detailed {
		s.oracle.keepLives()
		// With a listener, Freeing too hears of every object, and notes its finalization.
		d.OnFree(func(r heap.Ref) { s.oracle.report(r, s.clock.event) })
	}
	s.stats.driver, s.stats.clock, s.stats.oracle = d, &s.clock, &s.oracle
	if s.stats.observe(); c.HeapMap {
		s.stats.mapper = newMapper(&s.oracle)
	}
	*m = mutator{
		trace: t, config: c, driver: d, clock: &s.clock, oracle: &s.oracle, stats: &s.stats, finalizers: newFinalizers(t, d),
		threads:  threads{waiting: make([]thread, len(s.clock.threads))},
		labelled: s.labelled, paused: s.paused, threshold: machine.Picos(c.Costs.PauseThreshold) * 1000,
	}
	m.runtime, err = collectors.NewRuntime(d, c.Collector, collectors.Program{
		Pragmas:    t.Pragmas &^ object.Pragma(c.Ignore),
		Finalizes:  t.Finalizes && !m.ideal(),
		Finalizers: finalizers,
		Threads:    len(t.Threads), FromJVM: t.Runtime == trace.JVM,
		Stress: c.Stress, PauseThreshold: m.threshold, Now: s.clock.now, Finalize: m.finalize, Collected: s.collected,
	})
	if err == nil {
		_, m.paced = m.runtime.Collector().(collectors.Stepper)
		if l, ok := m.runtime.Collector().(collectors.Limiter); ok {
			s.overhead.burst = l.Burst()
		}
		s.batcher.open(m)
	}
	return err
}

// An ending is the panic by which a run stops from deep inside a collector.
type ending struct {
	status Status
	detail string
	err    error // bad input, in place of a status
}

func end(status Status, format string, args ...any) {
	panic(ending{status: status, detail: fmt.Sprintf(format, args...)})
}

// guard turns a panic under work into the run's status, or into an error.
func (s *Replay) guard(work func() error) (err error) {
	defer func() {
		var e ending
		switch cause := recover().(type) {
		case nil:
			return
		case ending:
			e = cause
		case error:
			switch {
			case errors.Is(cause, heap.ErrTooMany):
				e.err = cause
			case errors.Is(cause, heap.ErrFault):
				e = ending{status: Failed, detail: cause.Error()}
			default:
				e = ending{status: Failed, detail: "the collector panicked: " + cause.Error()}
			}
		default:
			e = ending{status: Failed, detail: fmt.Sprint("the collector panicked: ", cause)}
		}
		if s.status, s.detail = e.status, fmt.Sprintf("event %d: %s", s.clock.event, e.detail); e.err != nil {
			s.status, err = Failed, fmt.Errorf("event %d: %w", s.clock.event, e.err)
		}
		// The collection that ended the run was a pause all the same.
		if s.status != Failed {
			s.mutator.endPause(s.Runtime().TakeOutcome().Cause)
		}
	}()
	return work()
}
