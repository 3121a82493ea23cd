package validate

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gcsim-project/gcsim/object"
)

const (
	// Real times that differ by more than this factor have an order.
	clearLead = 1.25
	// Real pauses of less than this in all are too short to compare.
	leastPauses = 5 * object.Millisecond
)

// A Figure is one score. It is NaN where no case bears on it, and infinite
// where it rests on replays that did not finish. In JSON both are null.
type Figure float64

var none = Figure(math.NaN())

func (f Figure) known() bool  { return !math.IsNaN(float64(f)) }
func (f Figure) finite() bool { return f.known() && !math.IsInf(float64(f), 0) }

// MarshalJSON writes a number or null.
func (f Figure) MarshalJSON() ([]byte, error) {
	if !f.finite() {
		return []byte("null"), nil
	}
	return json.Marshal(float64(f))
}

// Scores say how far some predictions are from the real runs. A setting is one
// workload, runtime and heap. To be off by a factor is the larger over the smaller.
type Scores struct {
	Runs       int `json:"runs"`
	Unfinished int `json:"unfinished"`
	// Pairs counts those of collectors in one setting whose real times clearly differ.
	Pairs        int    `json:"pairs"`
	PairsInOrder Figure `json:"pairs_in_order"`
	// Regret is the real time of gcsim's pick over the real best: the geometric mean over settings.
	Regret      Figure `json:"regret"`
	WorstRegret Figure `json:"worst_regret"`
	// The rest are medians.
	ElapsedOffBy Figure `json:"elapsed_off_by"`
	PausesOffBy  Figure `json:"pauses_off_by"`
	// CollectionsError is the difference in collections, as a share of the real count.
	CollectionsError Figure `json:"collections_error"`
	// These are for the ratio between two collectors in one setting, which a comparison rests on.
	ElapsedRatioOffBy Figure `json:"elapsed_ratio_off_by"`
	PauseRatioOffBy   Figure `json:"pause_ratio_off_by"`
}

// Score scores any cases. A replay that did not finish is out of order in every pair, and infinitely far off.
func Score(cases []Case) Scores {
	s := Scores{
		Runs: len(cases), Unfinished: len(filter(cases, Case.unfinished)), PairsInOrder: none, Regret: none, WorstRegret: none,
		ElapsedOffBy: median(cases, Case.elapsedOffBy), PausesOffBy: median(filter(cases, Case.hasPauses), Case.pausesOffBy),
		CollectionsError: median(filter(cases, func(c Case) bool { return c.Real.Collections() > 0 }), Case.collectionsError),
	}
	var all []pair
	var regrets []float64
	for _, at := range settings(cases) {
		all, regrets = append(all, at.pairs()...), append(regrets, at.regret())
	}
	if len(all) > 0 {
		s.Regret, s.WorstRegret = Figure(stat.GeometricMean(regrets, nil)), Figure(slices.Max(regrets))
	}
	ordered := filter(all, pair.hasOrder)
	if s.Pairs = len(ordered); s.Pairs > 0 {
		s.PairsInOrder = Figure(len(filter(ordered, pair.inOrder))) / Figure(s.Pairs)
	}
	s.ElapsedRatioOffBy, s.PauseRatioOffBy = median(all, pair.elapsedOffBy), median(filter(all, pair.hasPauses), pair.pausesOffBy)
	return s
}

func (c Case) unfinished() bool { return c.Predicted.Elapsed == 0 }
func (c Case) hasPauses() bool  { return c.Real.PauseTotal > leastPauses }

// These are predicted over real.
func (c Case) elapsedBias() float64 { return float64(c.Predicted.Elapsed) / float64(c.Real.Elapsed) }
func (c Case) pauseBias() float64 {
	return float64(c.Predicted.PauseTotal) / float64(c.Real.PauseTotal)
}

func (c Case) elapsedOffBy() float64 { return factor(c.elapsedBias(), 1) }
func (c Case) pausesOffBy() float64  { return factor(c.pauseBias(), 1) }

func (c Case) collectionsError() float64 {
	if c.unfinished() {
		return math.Inf(1)
	}
	return math.Abs(float64(c.Predicted.Collections-c.Real.Collections())) / float64(c.Real.Collections())
}

// A setting holds the cases among which a user could choose.
type setting []Case

// settings leaves out Go, whose runs are all of one collector.
func settings(cases []Case) (all []setting) {
	rivals := filter(cases, func(c Case) bool { return c.Real.GOGC == 0 })
	for _, group := range groups(rivals, func(c Case) Row { return Row{Workload: c.Real.Workload, Runtime: c.Real.Runtime, Heap: c.Real.Heap} }) {
		all = append(all, group)
	}
	return all
}

func byRealTime(a, b Case) int { return cmp.Compare(a.Real.Elapsed, b.Real.Elapsed) }

func (at setting) best() Case { return slices.MinFunc(at, byRealTime) }

// pick is the case that gcsim takes for the fastest.
func (at setting) pick() Case {
	return slices.MinFunc(at, func(a, b Case) int {
		return cmp.Compare(cmp.Or(a.Predicted.Elapsed, math.MaxInt64), cmp.Or(b.Predicted.Elapsed, math.MaxInt64))
	})
}

func (at setting) regret() float64 {
	return float64(at.pick().Real.Elapsed) / float64(at.best().Real.Elapsed)
}

// A pair is two cases of a setting, in their real order.
type pair struct{ fast, slow Case }

func (at setting) pairs() (all []pair) {
	sorted := slices.SortedStableFunc(slices.Values(at), byRealTime)
	for i, fast := range sorted {
		for _, slow := range sorted[i+1:] {
			all = append(all, pair{fast, slow})
		}
	}
	return all
}

func (p pair) hasOrder() bool {
	return float64(p.slow.Real.Elapsed) > clearLead*float64(p.fast.Real.Elapsed)
}

func (p pair) inOrder() bool {
	return !p.fast.unfinished() && p.fast.Predicted.Elapsed < p.slow.Predicted.Elapsed
}

func (p pair) hasPauses() bool       { return p.fast.hasPauses() && p.slow.hasPauses() }
func (p pair) elapsedOffBy() float64 { return factor(p.fast.elapsedBias(), p.slow.elapsedBias()) }
func (p pair) pausesOffBy() float64  { return factor(p.fast.pauseBias(), p.slow.pauseBias()) }

// factor is the larger over the smaller.
func factor(a, b float64) float64 {
	if a == 0 || b == 0 {
		return math.Inf(1)
	}
	return max(a/b, b/a)
}

// median takes the mean of the middle two, which gonum's quantiles do not.
func median[T any](all []T, value func(T) float64) Figure {
	if len(all) == 0 {
		return none
	}
	var values []float64
	for _, each := range all {
		values = append(values, value(each))
	}
	slices.Sort(values)
	return Figure(values[(len(values)-1)/2]+values[len(values)/2]) / 2
}
