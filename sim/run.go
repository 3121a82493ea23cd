package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/input"
	"github.com/gcsim-project/gcsim/internal/hostmem"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/trace"
)

// Run replays a whole trace. The error is for refused options, bad input or
// cancellation. A collector that breaks the rules, or panics, gives a Result that is Failed.
func Run(ctx context.Context, t *trace.Trace, c Config) (*Result, error) {
	// Nonsense in a forged file ends the replay or upsets its totals, so only then is it worth a pass to find.
	s, err := start(t, c, t.OpenUnchecked)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	if err = s.Advance(ctx, Stop{}); err != nil || c.Verify || !s.agreesWithSummary() {
		err = cmp.Or(t.Check(ctx), err)
	}
	if err != nil {
		return nil, err
	}
	s.reportUnfreed()
	return s.Result(), nil
}

// Check refuses what Run would refuse before its first event, and costs next to nothing.
func Check(t *trace.Trace, c Config) error {
	_, err := prepare(t, c, 0)
	return err
}

// Start readies a run that the caller will Advance, and must Close.
func Start(t *trace.Trace, c Config) (*Replay, error) { return start(t, c, t.Open) }

func start(t *trace.Trace, c Config, open func() (*trace.Reader, error)) (*Replay, error) {
	s, err := prepare(t, c, unfreedGuess(&t.Summary, c.Heap))
	if err != nil {
		return nil, err
	}
	s.byID = make([]heap.Ref, max(t.IDs, 1))
	if s.reader, err = open(); err == nil {
		s.reader.MarkWork = s.paced
	}
	return s, err
}

func (s *Replay) agreesWithSummary() bool {
	t := s.trace
	return s.status == OK && s.event == t.Events && s.work == t.Work && s.allocatedObjects == t.AllocatedObjects &&
		s.allocatedBytes == t.AllocatedBytes && s.liveBytes() == t.LiveBytesEnd && s.livePeak() == t.LiveBytesMax
}

// Close releases the run's reader.
func (s *Replay) Close() error { return s.reader.Close() }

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

// HostMemory estimates the bytes of real memory that a run needs.
func HostMemory(t *trace.Summary, limit object.Bytes) int64 {
	objects := unfreedGuess(t, limit)
	perObject, perSlot := int64(64), int64(8)
	if t.Finalizes || usesTimely(t) {
		perObject, perSlot = perObject+64, perSlot+24
	}
	return 4<<20 + objects*perObject + slotsGuess(t, objects)*perSlot
}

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
	// Beyond this, a wrong guess would cost more than growing does.
	objects = min(objects, 1<<26)
	s := &Replay{trace: t, config: c, ideal: c.Collector.Definition == ideal, truths: hostmem.Make[truth](1, int(objects)+1)}
	if s.from = cmp.Or(c.From, t.From); c.From == FromStart {
		s.from = ""
	} else if s.from != "" && !slices.Contains(t.Names, s.from) {
		return nil, fmt.Errorf("from: %w", input.Unknown("label", s.from, append([]string{FromStart}, t.Names...)))
	}
	var prices heap.Prices
	if s.ideal {
		s.config.Ignore = object.AllHints
	} else {
		for w, cost := range c.Costs.Costs {
			prices[w] = cost.Time
		}
	}
	s.heap = heap.New(heap.Config{
		Limit: c.Heap, Header: c.Collector.Options.Size("header"), Prices: prices, Cores: cmp.Or(c.Cores, DefaultCores),
		Roots: int(t.Summary.Roots), FreeRoots: t.MadeUpRoots, Hints: t.Hints &^ s.config.Ignore,
		Objects: int(objects), Slots: int(min(slotsGuess(&t.Summary, objects), 1<<28)), Freeing: s.beforeFree, Freed: s.freed,
	})
	s.openBooks()
	err := s.guard(func() (err error) {
		s.runtime, err = collectors.NewRuntime(s.heap, c.Collector, collectors.Program{
			Pragmas:    t.Pragmas &^ object.Pragma(s.config.Ignore),
			Finalizes:  t.Finalizes && !s.ideal,
			Finalizers: slices.ContainsFunc(t.Classes, func(c object.Class) bool { return c.Finalizable() }),
			Stress:     c.Stress, PauseThreshold: s.threshold,
			Now: s.Now, Finalize: s.finalize, Collected: s.collected,
		})
		if err == nil {
			_, s.paced = s.runtime.Collector().(collectors.Stepper)
			s.openStrides()
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("collector %s: %w", c.Collector.Text, err)
	}
	return s, nil
}

// An ending is the panic by which a run stops from deep inside a collector.
type ending struct {
	status Status
	detail string
	err    error // bad input, in place of a status
}

func (s *Replay) end(status Status, format string, args ...any) {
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
		if s.status, s.detail = e.status, fmt.Sprintf("event %d: %s", s.event, e.detail); e.err != nil {
			s.status, err = Failed, fmt.Errorf("event %d: %w", s.event, e.err)
		}
		// The collection that ended the run was a pause all the same.
		if s.status != Failed {
			s.recordPause()
		}
	}()
	return work()
}

// A Stop says where Advance stops, if the run does not end first: after
// whichever comes first of what is set. The zero Stop runs to the end.
type Stop struct {
	Event      int64             // an event that is still ahead
	Label      func(string) bool // a label that it accepts
	Collection bool              // the next event that collects
}

// Advance replays events up to a Stop.
func (s *Replay) Advance(ctx context.Context, stop Stop) error {
	if s.Done() {
		return nil
	}
	if s.stop = stop; stop.Event == 0 {
		s.stop.Event = math.MaxInt64
	}
	return s.guard(func() error { return s.replay(ctx) })
}

// Done reports whether the run has ended.
func (s *Replay) Done() bool { return s.status != "" }
