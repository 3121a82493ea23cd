package concurrent

import (
	"errors"

	"github.com/gcsim-project/gcsim/collectors"
	"github.com/gcsim-project/gcsim/heap"
	"github.com/gcsim-project/gcsim/object"
)

// Go describes the collector with the options, defaults and policy of Go 1.26's.
func Go() *collectors.Definition {
	return &collectors.Definition{
		Name: "go", About: "Go's concurrent mark-sweep, with its pacer, GOGC and soft memory limit", New: createGo,
		Options: []collectors.Option{
			{Name: "gogc", Type: collectors.Whole, Default: "100", Max: gogcOff, Off: true, Live: true, Try: []string{"50", "100", "200", "400", "800"},
				Help: "GOGC: by how many percent the heap may outgrow what the last cycle marked; or off, to collect only for limit or --heap"},
			{Name: "limit", Type: collectors.Size, Live: true,
				Help: "GOMEMLIMIT: a soft limit, which the heap passes if the collector would need over half of the CPU; none by default"},
		},
	}
}

func createGo(env *collectors.Env) (collectors.Collector, error) {
	if env.Options.Given("gogc") && sized(env.Options) {
		return nil, errors.New("gogc sets the heap's goal, as sizing, growth and priority do: give gogc or those")
	}
	c := newCollector(env, goPolicy{env})
	c.limiter, c.marker.Hybrid = newLimiter(env.Heap.Machine.Cores()), true
	c.blocks.SetAllocation(heap.TypedAllocations)
	return c, nil
}

// sized reports whether the options that all collectors have set the goal, in place of GOGC.
func sized(o collectors.Options) bool {
	return o.Given("sizing") || o.Given("growth") || o.Number("priority") > 0
}

type goPolicy struct{ env *collectors.Env }

// Go's constants.
const (
	gogcOff       = 1<<31 - 1       // the highest GOGC, whose goal no heap reaches
	sweepDistance = object.MiB      // the least allocation between cycles, which the sweep is spread over
	leastRunway   = 64 * object.KiB // keeps the assists finite in a cycle that starts late
	forcedPeriod  = 120 * object.Second
	// The goal stays this far under the memory limit, to absorb the pacer's errors.
	limitHeadroom, leastLimitHeadroom = 0.03, object.MiB
)

// schedule gives marking a quarter of the cores and all that are idle. The program has one thread, so with
// two cores or more that is all but one. The sweeper runs only on an idle core.
func (g goPolicy) schedule() schedule {
	cores, o := g.env.Heap.Machine.Cores(), g.env.Options
	s := schedule{cores: cores, markers: cores - 1, sweepers: 1, duty: 1, period: forcedPeriod}
	if cores == 1 {
		s.markers, s.sweepers, s.duty = 1, 0, backgroundShare/(1-backgroundShare)
	}
	if o.Whole("gogc") == gogcOff {
		s.period = 0
	}
	if o.Given("gogc") && sized(o) {
		g.env.Note("gogc", "Once a request had been made, sizing, growth or priority set the heap's goal in place of gogc.")
	}
	return s
}

func (g goPolicy) target(p *pacer) target {
	h, o := g.env.Heap, g.env.Options
	t := percentTarget(p.marked, p.roots, o.Whole("gogc"))
	if sized(o) {
		t = sizingTarget(g.env)
	}
	if o.Given("limit") {
		t = t.limited(limitGoal(o.Size("limit"), h.Limit()-h.Uncommitted(), h.Used(), p.marked))
	}
	return t
}

// percentTarget is what GOGC asks for.
func percentTarget(marked, roots object.Bytes, gogc int) target {
	growth := float64(gogc) / 100
	goal := max(marked+scale(marked+roots, growth), scale(smallHeap, growth), marked+sweepDistance)
	return target{goal: goal, hard: scale(goal, 1+growth), earliest: marked + sweepDistance, runway: leastRunway}
}

// limited lowers the goal to the memory limit's, which comes before the sweep's and the assists' comfort.
func (t target) limited(goal object.Bytes) target {
	if goal >= t.goal {
		return t
	}
	return target{goal: goal, hard: scale(goal, float64(t.hard)/float64(t.goal))}
}

// limitGoal is the goal that keeps the committed memory under a limit. Free cells count
// against the limit, and so does any excess over it once more, to win that back.
func limitGoal(limit, committed, used, marked object.Bytes) object.Bytes {
	goal := limit - (committed - used) - max(committed-limit, 0)
	if goal <= 0 {
		return marked
	}
	headroom := max(scale(goal, limitHeadroom), leastLimitHeadroom)
	return max(goal-headroom, headroom, marked)
}
