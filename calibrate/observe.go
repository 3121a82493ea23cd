package calibrate

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace"
)

// observeAll replays the runs side by side, and builds each trace once. Its
// error is that of the first run to have one, however many go at once.
func observeAll(ctx context.Context, runs []*Run, o Options) ([]observation, error) {
	var (
		observations = make([]observation, len(runs))
		failures     = make([]error, len(runs))
		traces       = map[string]*sharedTrace{}
		group        errgroup.Group
		mutex        sync.Mutex
		done         int
	)
	for _, r := range runs {
		if traces[r.traceKey()] == nil {
			traces[r.traceKey()] = &sharedTrace{}
		}
		traces[r.traceKey()].users++
	}
	group.SetLimit(cmp.Or(o.Jobs, runtime.GOMAXPROCS(0)))
	for i, r := range runs {
		group.Go(func() error {
			shared := traces[r.traceKey()]
			defer shared.leave()
			mutex.Lock()
			failure := cmp.Or(failures[:i]...)
			mutex.Unlock()
			if failure == nil {
				observations[i], failure = r.observe(ctx, shared, o.Base)
			}
			mutex.Lock()
			defer mutex.Unlock()
			failures[i] = failure
			if done++; o.Progress != nil {
				o.Progress(done, len(runs))
			}
			return nil
		})
	}
	_ = group.Wait() // the errors are in failures
	return observations, cmp.Or(failures...)
}

func (r *Run) traceKey() string { return fmt.Sprintf("%q %q %d", r.Workload.Name, r.Params, r.Seed) }

// A sharedTrace is built by its first user, and released by its last.
type sharedTrace struct {
	mutex   sync.Mutex
	users   int
	trace   *trace.Trace
	release func()
	err     error
}

func (s *sharedTrace) get(ctx context.Context, r *Run) (*trace.Trace, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.trace == nil && s.err == nil {
		s.trace, s.release, s.err = r.Build(ctx)
	}
	return s.trace, s.err
}

func (s *sharedTrace) leave() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.users--; s.users == 0 && s.release != nil {
		s.release()
	}
}

func (r *Run) observe(ctx context.Context, shared *sharedTrace, base *sim.Profile) (observation, error) {
	t, err := shared.get(ctx, r)
	if err != nil {
		return observation{}, err
	}
	config := sim.Config{Collector: r.Collector, Cores: r.Cores, Costs: base, From: sim.FromStart} // a log has every pause
	if config.Heap, err = r.Heap.Size(t.LiveBytesMax); err != nil {
		return observation{}, r.At.Errorf("heap: %w", err)
	}
	var o observation
	if r.Pauses != nil {
		pauses, final, err := r.countPauses(ctx, t, config)
		if err != nil {
			return o, r.At.Errorf("%w", err)
		}
		if o, err = r.pair(pauses, final); err != nil {
			return o, err
		}
	}
	if r.Elapsed == 0 && r.PauseTotal == 0 {
		return o, nil
	}
	var result *sim.Result
	err = replay(t, config, func(s *sim.Replay) error {
		defer func() { result = s.Result() }()
		return s.Advance(ctx, sim.Stop{})
	})
	if err != nil {
		return o, r.At.Errorf("%w", err)
	}
	return o, o.addTotals(r, t, result)
}
