// Package calibrate fits a cost profile to the pauses and elapsed times of real runs.
//
//  1. Each run of a Plan is replayed, and the work in it and in each of its pauses is counted.
//  2. Simulated pauses are paired with real ones.
//  3. Prices are fitted by non-negative least squares on relative residuals, and those that the
//     data cannot determine keep their values. With Plan.Within, all are pulled towards those values.
//  4. The fit is repeated with each workload left out, to see how well it predicts.
package calibrate

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gcsim-project/gcsim/experiment"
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
	// Profile calls the fitted costs measured, and all others but the kept ones assumed.
	Profile *sim.Profile
	// Without holds the profile that the other workloads give, by the one left out. It is empty if there is only one.
	Without map[string]*sim.Profile
	// Costs says what the data made of each kind of work.
	Costs [works]Verdict
	Runs  []Outcome
	// Fitted sums up the errors in total pause time on the runs that were fitted, and LeftOut
	// those of each run under a fit without its workload. They are nil where there are none.
	Fitted, LeftOut *Errors
	// ElapsedFitted and ElapsedLeftOut do so for elapsed time.
	ElapsedFitted, ElapsedLeftOut *Errors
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
	Unexercised Finding = "unexercised" // no run does this work
	Kept        Finding = "kept"        // the plan says to keep it
)

// An Outcome compares one run with its prediction.
type Outcome struct {
	*Run
	// Points has one entry for each real pause or, where Pooled says so, for each kind of pause.
	Points []Point
	// Pooled says why some pauses were compared only as a sum.
	Pooled []string
	// Total is the sum of the Points, and Elapsed the whole run. Either may be zero.
	Total, Elapsed Point
}

// A Point is a real time and its predictions, which include the run's Overhead.
type Point struct {
	Measured object.Nanos `json:"measured_ns"`
	Fitted   object.Nanos `json:"fitted_ns"`
	// LeftOut is predicted from the other workloads alone, if there are any.
	LeftOut object.Nanos `json:"left_out_ns,omitempty"`
}

// Error returns the relative error of a prediction of p.
func (p Point) Error(predicted object.Nanos) float64 {
	return float64(predicted-p.Measured) / float64(p.Measured)
}

// Errors sums up the sizes of the relative errors in the runs' times.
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
	// fitWithout returns nil if no run is left.
	fitWithout := func(left *experiment.Workload) *model {
		var groups [][]sample
		for i, o := range observations {
			if plan.Runs[i].Workload != left {
				groups = append(groups, o.groups...)
			}
		}
		if groups == nil {
			return nil
		} else if plan.Within > 1 {
			return shrink(groups, pricesOf(base), plan.Keep, plan.Within)
		}
		return fit(newMoments(groups...), base, plan.Keep)
	}
	whole, folds := fitWithout(nil), map[string]*model{}
	r := &Result{Costs: whole.verdicts, Without: map[string]*sim.Profile{}, Borrowed: map[string][]machine.Work{}}
	var err error
	if r.Profile, err = whole.profile(base, plan.Source); err != nil {
		return nil, plan.At.Errorf("%w", err)
	}
	for i, o := range observations {
		name := plan.Runs[i].Workload.Name
		fold, known := folds[name]
		if !known {
			fold = fitWithout(plan.Runs[i].Workload)
			folds[name] = fold
			r.addFold(name, fold, base, plan.Source)
		}
		out := Outcome{Run: plan.Runs[i], Pooled: o.pooled}
		out.Points, out.Total = predict(o.pauses, whole, fold)
		_, out.Elapsed = predict(o.elapsed, whole, fold)
		r.Runs = append(r.Runs, out)
	}
	r.Fitted, r.LeftOut = summarize(r.Runs, func(o Outcome) Point { return o.Total })
	r.ElapsedFitted, r.ElapsedLeftOut = summarize(r.Runs, func(o Outcome) Point { return o.Elapsed })
	return r, nil
}

func (r *Result) addFold(name string, fold *model, base *sim.Profile, source string) {
	if fold == nil {
		return
	}
	// A price past a profile's limit shows as a wild prediction, which is the thing to report.
	r.Without[name], _ = fold.profile(base, source+", without "+name)
	for _, w := range kinds() {
		if fold.verdicts[w].Finding != Determined && r.Costs[w].Finding == Determined {
			r.Borrowed[name] = append(r.Borrowed[name], w)
		}
	}
}

func predict(samples []sample, whole, fold *model) (points []Point, total Point) {
	for _, s := range samples {
		p := Point{Measured: s.time, Fitted: whole.predict(s)}
		if fold != nil {
			p.LeftOut = fold.predict(s)
		}
		points, total = append(points, p), Point{total.Measured + p.Measured, total.Fitted + p.Fitted, total.LeftOut + p.LeftOut}
	}
	return points, total
}

func summarize(runs []Outcome, point func(Outcome) Point) (fitted, leftOut *Errors) {
	var sizes [2][]float64
	for _, r := range runs {
		for i, predicted := range []object.Nanos{point(r).Fitted, point(r).LeftOut} {
			if point(r).Measured > 0 && (i == 0 || predicted > 0) {
				sizes[i] = append(sizes[i], math.Abs(point(r).Error(predicted)))
			}
		}
	}
	return errorsOf(sizes[0]), errorsOf(sizes[1])
}

func errorsOf(sizes []float64) *Errors {
	n := len(sizes)
	if n == 0 {
		return nil
	}
	slices.Sort(sizes)
	return &Errors{Median: (sizes[(n-1)/2] + sizes[n/2]) / 2, Worst: sizes[n-1]}
}

// profile returns base with the fitted prices.
func (m *model) profile(base *sim.Profile, source string) (*sim.Profile, error) {
	const scaled = "scaled with the fitted costs, from: "
	p := *base
	p.Name = "calibrated"
	for _, w := range kinds() {
		e, price := entry(&p, w), picos(m.prices[w])
		switch finding := m.verdicts[w].Finding; {
		case finding == Kept:
		case m.prices[w] > float64(sim.MaxCost(w)):
			return nil, fmt.Errorf("%s comes to %.3g ns, and the most that a profile takes is %s; is the unit of the times right?", e.Name, m.prices[w], sim.MaxCost(w))
		case finding == Determined:
			*e.Cost = sim.Cost{Time: price, Measured: true, Source: "fitted to " + source}
		case price != picos(e.Nanos()):
			*e.Cost = sim.Cost{Time: price, Source: scaled + strings.TrimPrefix(e.Source, scaled)}
		case e.Measured: // but on another runtime or machine than this one
			e.Measured, e.Source = false, "carried over: "+e.Source
		}
	}
	return &p, nil
}
