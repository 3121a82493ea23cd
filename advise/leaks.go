package advise

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/inspect"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
	"github.com/gcsim-project/gcsim/trace"
)

// mostPaths bounds the searches of the heap.
const mostPaths = 10

// A Leak is a site whose live objects were still growing in number when the trace ended.
type Leak struct {
	Site
	Objects int64        `json:"live_objects"` // at the end
	Bytes   object.Bytes `json:"live_bytes"`
	// Path outlines how a root reaches one of them. Only the largest leaks have one.
	Path []string `json:"path,omitempty"`
	// Example is that one's number, for gcsim inspect.
	Example int64 `json:"example_object,omitempty"`
}

// leaking tells steady growth from a count that wanders, or that levels off as a cache's does.
func (at *site) leaking() bool {
	live := at.life.LiveObjects[:]
	last := len(live) - 1
	rises := func(steps, stride int) bool {
		for i := last; i > last-steps*stride; i -= stride {
			if live[i] <= live[i-stride] {
				return false
			}
		}
		return true
	}
	if at.life.Deaths == 0 {
		return rises(3, 1) || rises(3, 3) && !at.settled()
	}
	const steps = 6 // that a wandering count rises so often in a row has a chance of 1 in 5,040
	grown, lately := live[last]-live[last-steps], live[last]-live[last-steps/2]
	return rises(steps, 1) && 4*grown >= live[last] && 3*lately >= grown
}

// growth is what a site gains over the last six tenths of the program.
func (at *site) growth() int64 {
	return at.life.LiveObjects[len(at.life.LiveObjects)-1] - at.life.LiveObjects[3]
}

func (s *survey) findLeaks(ctx context.Context, t *trace.Trace) ([]Leak, error) {
	leaks, classGrowth := []Leak{}, map[string]int64{}
	var objects, deaths int64
	for _, at := range s.sites {
		if classGrowth[at.Class] += at.growth(); !at.imported {
			objects, deaths = objects+at.life.Objects, deaths+at.life.Deaths
		}
	}
	// A program that only builds a heap shows nothing of growth over time.
	if t.Work == 0 && 10*deaths < objects {
		return leaks, nil
	}
	// A site is no leak if the other sites of its class lose most of what it gains.
	for _, at := range s.where(func(at *site) bool { return !at.imported && at.leaking() && 2*classGrowth[at.Class] >= at.growth() }) {
		leaks = append(leaks, Leak{Site: at.Site, Objects: at.life.Objects - at.life.Deaths, Bytes: at.life.Bytes - at.life.DeadBytes})
	}
	if len(leaks) == 0 {
		return leaks, nil
	}
	slices.SortStableFunc(leaks, func(a, b Leak) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return leaks, findPaths(ctx, t, leaks[:min(len(leaks), mostPaths)])
}

func findPaths(ctx context.Context, t *trace.Trace, leaks []Leak) error {
	ideal, err := collectors.Registry{sim.Ideal()}.Parse(sim.Ideal().Name)
	if err != nil {
		return err
	}
	in, err := inspect.Start(t, sim.Config{Collector: ideal, Heap: heap.MaxLimit})
	if err != nil {
		return err
	}
	defer in.Close()
	if err := in.Advance(ctx, sim.Stop{}); err != nil {
		return err
	}
	for i := range leaks {
		var numbers []int64
		for o := range in.Instances(func(o inspect.Object) bool { return o.Class == leaks[i].Class && o.Site == leaks[i].Name }) {
			numbers = append(numbers, o.Number)
		}
		if numbers == nil { // the run stopped early, for want of a resource
			continue
		}
		// The newest may still be in use, and the oldest meant to stay.
		slices.Sort(numbers)
		path, err := in.Path(strconv.FormatInt(numbers[len(numbers)/2], 10))
		if err != nil {
			return err
		}
		leaks[i].Path, leaks[i].Example = path.Outline(), path.Target.Number
	}
	return nil
}
