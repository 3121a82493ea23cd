// Package calibrate fits a cost profile to the pauses of a real collector.
//
//  1. Each run of a Plan is replayed, and the work in each of its pauses is counted.
//  2. Simulated pauses are paired with real ones.
//  3. Prices are fitted by non-negative least squares on relative residuals.
//     Those that the data cannot determine keep the values that they had.
//  4. The fit is repeated with each workload left out, to see how well it predicts.
package calibrate

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

// Options say how to calibrate.
type Options struct {
	// Base has the costs to keep where the data cannot say. Nil is the default profile.
	Base *sim.Profile
	// Jobs is how many runs are replayed at once; 0 is one for each core.
	Jobs int
	// Progress, if set, hears of each run that ends.
	Progress func(done, total int)
}

// A Result is a fitted profile, and how far to trust it.
type Result struct {
	// Profile calls the fitted costs measured, and all others assumed.
	Profile *sim.Profile
	// Costs says what the data made of each kind of work.
	Costs [machine.MaxWorks]Verdict
	Runs  []Outcome
	// Fitted sums up the errors of the profile on the runs that it was fitted to.
	Fitted Errors
	// LeftOut does so for each run under a fit without its workload. It is nil if there is only one.
	LeftOut *Errors
	// Borrowed lists, by workload, the costs that only it determines. When it is
	// left out they have their base values, which may have been fitted to it.
	Borrowed map[string][]machine.Work
}

// A Verdict says whether a cost was fitted, or why not.
type Verdict struct {
	Finding Finding
	// Spread is the standard error of a Determined cost.
	Spread machine.Picos
	// With lists the fitted costs that make up for any error in a Collinear one.
	With []machine.Work
}

// A Finding is what the data says of one cost.
type Finding string

// The findings. Only a Determined cost changes.
const (
	Determined  Finding = "determined"
	Collinear   Finding = "collinear"   // its count rises and falls with others
	Slight      Finding = "slight"      // too little of this work to show through the noise
	Unexercised Finding = "unexercised" // no pause does this work
	Kept        Finding = "kept"        // the plan says to keep it
)

// An Outcome compares one run with its prediction.
type Outcome struct {
	*Run
	// Points has one entry for each real pause or, where Pooled says so, for each kind of pause.
	Points []Point
	// Pooled says why some pauses were compared only as a sum.
	Pooled []string
	// Total is the sum of the Points.
	Total Point
}

// A Point is a real time and its predictions, which include the run's Overhead.
type Point struct {
	Measured, Fitted object.Nanos
	// LeftOut is predicted from the other workloads alone, if there are any.
	LeftOut object.Nanos
}

// Error returns the relative error of a prediction of p.
func (p Point) Error(predicted object.Nanos) float64 {
	return float64(predicted-p.Measured) / float64(p.Measured)
}

// Errors sums up the sizes of the relative errors in the runs' total pause times.
type Errors struct {
	Median float64 `json:"median"`
	Worst  float64 `json:"worst"`
}

// Calibrate replays the plan's runs, and fits prices to their real pauses. If a
// collector breaks the rules, the error wraps heap.ErrFault.
func Calibrate(ctx context.Context, plan *Plan, o Options) (*Result, error) {
	if o.Base == nil {
		o.Base = sim.DefaultProfile()
	}
	observations, err := observeAll(ctx, plan.Runs, o)
	if err != nil {
		return nil, err
	}
	return evaluate(plan, observations, o.Base)
}

func evaluate(plan *Plan, observations []observation, base *sim.Profile) (*Result, error) {
	all := newMoments()
	for _, o := range observations {
		all.add(o.moments)
	}
	whole := fit(all, base, plan.Keep)
	r := &Result{Costs: whole.verdicts, Borrowed: map[string][]machine.Work{}}
	var err error
	if r.Profile, err = whole.profile(base, plan.Source); err != nil {
		return nil, plan.At.Errorf("%w", err)
	}
	without := foldsOf(plan, observations, base)
	for i, o := range observations {
		out := Outcome{Run: plan.Runs[i], Pooled: o.pooled}
		for _, s := range o.samples {
			p := Point{Measured: s.time, Fitted: whole.predict(s)}
			if fold := without[out.Workload.Name]; fold != nil {
				p.LeftOut = fold.predict(s)
			}
			out.Points = append(out.Points, p)
			out.Total = Point{out.Total.Measured + p.Measured, out.Total.Fitted + p.Fitted, out.Total.LeftOut + p.LeftOut}
		}
		r.Runs = append(r.Runs, out)
	}
	for name, fold := range without {
		for w, v := range fold.verdicts {
			if v.Finding != Determined && r.Costs[w].Finding == Determined {
				r.Borrowed[name] = append(r.Borrowed[name], machine.Work(w))
			}
		}
	}
	r.Fitted = summarize(r.Runs, func(p Point) object.Nanos { return p.Fitted })
	if len(without) > 0 {
		r.LeftOut = new(summarize(r.Runs, func(p Point) object.Nanos { return p.LeftOut }))
	}
	return r, nil
}

// foldsOf fits, for each workload, the runs of all the others.
func foldsOf(plan *Plan, observations []observation, base *sim.Profile) map[string]*model {
	folds := map[string]*model{}
	for _, left := range plan.Runs {
		if folds[left.Workload.Name] != nil {
			continue
		}
		rest := newMoments()
		for i, o := range observations {
			if plan.Runs[i].Workload.Name != left.Workload.Name {
				rest.add(o.moments)
			}
		}
		if rest.samples > 0 {
			folds[left.Workload.Name] = fit(rest, base, plan.Keep)
		}
	}
	return folds
}

func summarize(runs []Outcome, prediction func(Point) object.Nanos) Errors {
	var sizes []float64
	for _, r := range runs {
		sizes = append(sizes, math.Abs(r.Total.Error(prediction(r.Total))))
	}
	slices.Sort(sizes)
	n := len(sizes)
	return Errors{Median: (sizes[(n-1)/2] + sizes[n/2]) / 2, Worst: sizes[n-1]}
}

// profile returns base with the fitted prices.
func (m *model) profile(base *sim.Profile, source string) (*sim.Profile, error) {
	p := *base
	p.Name = "calibrated"
	for _, e := range p.Entries() {
		if e.Measured { // but on another runtime or machine than this one
			e.Measured, e.Source = false, "carried over: "+e.Source
		}
	}
	for w, v := range m.verdicts {
		if v.Finding != Determined {
			continue
		}
		if limit := sim.MaxCost(machine.Work(w)); m.prices[w] > float64(limit) {
			return nil, fmt.Errorf("%s comes to %.3g ns, and the most that a profile takes is %s; is the unit of the pauses right?", machine.Counters()[w].Name, m.prices[w], limit)
		}
		p.Costs[w] = sim.Cost{Time: picos(m.prices[w]), Measured: true, Source: "fitted to " + source}
	}
	return &p, nil
}
