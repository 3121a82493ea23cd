package calibrate

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace"
)

// A countedPause is a simulated pause and the work in it.
type countedPause struct {
	sim.Pause
	work [works]float64
}

// countPauses finds the work in each pause of the run, and in its final collection if it has one.
//
// A stop-the-world collector does nothing between pauses but allocate and take
// barriers, so one replay will do. Where that leaves some pause's time
// unexplained, a second replay stops just before and after each pause.
func (r *Run) countPauses(ctx context.Context, t *trace.Trace, c sim.Config) (pauses []countedPause, final *countedPause, err error) {
	err = replay(t, c, func(s *sim.Replay) (err error) {
		if pauses, err = countBetweenCollections(ctx, s); err == nil && r.Final != nil && s.Result().Status == sim.OK {
			final, err = countFinal(s)
		}
		return err
	})
	pauses = withInlineAsMeasured(pauses, r.Pauses, t.Events)
	if err != nil || !slices.ContainsFunc(pauses, func(p countedPause) bool { return !p.explained(c.Costs) }) {
		return pauses, final, err
	}
	return pauses, final, replay(t, c, func(s *sim.Replay) error {
		for i := range pauses {
			if err := pauses[i].recount(ctx, s); err != nil {
				return err
			}
		}
		return nil
	})
}

// inline is the kind of a pause that is no collection, but much work within one event.
const inline = "inline"

// withInlineAsMeasured moves the inline pauses to the events of the real ones, if
// those are known. Which events pass the threshold depends on the very prices that are sought.
func withInlineAsMeasured(simulated []countedPause, measured []Pause, events int64) []countedPause {
	var moved []countedPause
	for _, p := range measured {
		if p.Event > 0 && p.Event <= events {
			// The duration is not known: all of the event's work is in the pause.
			moved = append(moved, countedPause{Pause: sim.Pause{Event: p.Event, Kind: inline, Duration: math.MaxInt64}})
		}
	}
	if moved == nil {
		return simulated
	}
	all := append(slices.DeleteFunc(simulated, func(p countedPause) bool { return p.Kind == inline }), moved...)
	slices.SortStableFunc(all, func(a, b countedPause) int { return cmp.Compare(a.Event, b.Event) })
	return slices.CompactFunc(all, func(a, b countedPause) bool { return a.Event == b.Event })
}

func replay(t *trace.Trace, c sim.Config, drive func(*sim.Replay) error) error {
	r, err := sim.Start(t, c)
	if err != nil {
		return err
	}
	defer r.Close()
	if err := drive(r); err != nil || !r.Done() {
		return err
	}
	switch result := r.Result(); result.Status {
	case sim.OK:
		return nil
	case sim.Failed:
		return heap.Faultf("%s", result.Detail)
	default:
		return fmt.Errorf("the simulated run does not finish (%s): %s", result.Status, result.Detail)
	}
}

// ownWork returns the collector's work so far on the program's core. The rest took none of a pause's time.
func ownWork(r *sim.Replay) machine.Counts {
	m := &r.Heap().Machine
	counts := *m.Counts()
	for w, n := range m.Shares().Offloaded {
		counts[w] -= n
	}
	return counts
}

// workSince returns what a run has done since ownWork gave these counts.
func workSince(r *sim.Replay, before machine.Counts) (work [works]float64) {
	for w, n := range ownWork(r) {
		work[w] = float64(n - before[w])
	}
	return work
}

// countBetweenCollections gives each pause all the work since the collection before, but allocation and barriers.
func countBetweenCollections(ctx context.Context, r *sim.Replay) ([]countedPause, error) {
	byEvent := map[int64][works]float64{}
	for !r.Done() {
		before := ownWork(r)
		if err := r.Advance(ctx, sim.Stop{Collection: true}); err != nil {
			return nil, err
		}
		if _, seen := byEvent[r.Event()]; !seen { // the end of the trace may be where it had stopped
			byEvent[r.Event()] = workSince(r, before)
		}
	}
	var pauses []countedPause
	for _, p := range r.Result().Pauses {
		work := byEvent[p.Event]
		for w, info := range machine.Counters() {
			if info.Phase == "allocation" || info.Phase == "barriers" {
				work[w] = 0
			}
		}
		pauses = append(pauses, countedPause{p, work})
	}
	return pauses, nil
}

// countFinal collects all of an ended run's heap. It returns nil if that makes no pause.
func countFinal(r *sim.Replay) (*countedPause, error) {
	before := ownWork(r)
	_, err := r.Do(func(rt *collectors.Runtime) { rt.Collect(collectors.Complete) })
	work, pauses := workSince(r, before), r.Result().Pauses
	if work[heap.Pauses]+work[heap.BriefPauses] == 0 {
		return nil, err
	}
	p := &countedPause{Pause: pauses[len(pauses)-1]}
	p.setWork(work)
	return p, err
}

func (p *countedPause) price(costs *sim.Profile) (nanos float64) {
	for w, cost := range costs.Costs {
		nanos += p.work[w] * cost.Nanos()
	}
	return nanos
}

// explained reports whether the counted work comes to the pause's time, give or take the allocation that caused it.
func (p *countedPause) explained(costs *sim.Profile) bool {
	const tolerance = 0.001
	return math.Abs(p.price(costs)-float64(p.Duration)) <= tolerance*float64(p.Duration)
}

// recount counts the work of the pause's own event, which must be ahead of r.
func (p *countedPause) recount(ctx context.Context, r *sim.Replay) error {
	if r.Event() < p.Event-1 {
		if err := r.Advance(ctx, sim.Stop{Event: p.Event - 1}); err != nil {
			return err
		}
	}
	before := ownWork(r)
	err := r.Advance(ctx, sim.Stop{Event: p.Event})
	p.setWork(workSince(r, before))
	return err
}

// setWork takes the work of the pause's event.
func (p *countedPause) setWork(work [works]float64) {
	p.work = work
	p.work[heap.ZeroedBytes] = 0 // zeroing is never part of a pause
}
