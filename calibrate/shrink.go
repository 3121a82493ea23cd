package calibrate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gcsim-project/gcsim/machine"
)

const (
	// modelError is how far, as a logarithm, a run is expected to lie from its prediction.
	// Runs much further out count for less, since a real collector has quirks that no price explains.
	modelError = 0.3
	// A cost is determined if the data leaves it less than this share of its doubt.
	mostDoubtLeft = 0.9
)

// A shrinker fits prices that are each believed to lie within a factor of the starting
// ones, once those are scaled to the machine's pace. It is ridge regression on logarithms.
type shrinker struct {
	groups [][]sample
	base   [works]float64
	keep   []machine.Work
	doubt  float64 // the logarithm of that factor
}

// shrink fits all exercised costs, and then again without those of which the data says next to nothing.
func shrink(groups [][]sample, base [works]float64, keep []machine.Work, within float64) *model {
	s, m := shrinker{groups, base, keep, math.Log(within)}, &model{}
	var free []machine.Work
	for _, w := range kinds() {
		exercises := func(group []sample) bool {
			return slices.ContainsFunc(group, func(x sample) bool { return x.work[w] > 0 })
		}
		switch {
		case slices.Contains(keep, w) || base[w] == 0:
			m.verdicts[w].Finding = Kept
		case slices.ContainsFunc(groups, exercises):
			m.verdicts[w].Finding, free = Slight, append(free, w)
		default:
			m.verdicts[w].Finding = Unexercised
		}
	}
	_, doubts := s.solve(free)
	free = slices.DeleteFunc(free, func(w machine.Work) bool { return doubts[w] > mostDoubtLeft*s.doubt })
	m.prices, doubts = s.solve(free)
	for w, price := range m.prices {
		m.prices[w] = float64(picos(price)) / 1000
	}
	for _, w := range free {
		m.verdicts[w] = Verdict{Finding: Determined, Spread: picos(doubts[w] * m.prices[w])}
	}
	return m
}

// solve returns the prices, and the standard errors of the free ones' logarithms, by Gauss-Newton
// steps. The unknowns are the logarithms of each free price's own factor, and last of the pace.
func (s *shrinker) solve(free []machine.Work) (prices, doubts [works]float64) {
	const steps, paceDoubt = 40, 2
	n := len(free)
	x, slope := make([]float64, n+1), make([]float64, n+1)
	for step := 0; ; step++ {
		for w, price := range s.base {
			if prices[w] = price; !slices.Contains(s.keep, machine.Work(w)) {
				prices[w] *= math.Exp(x[n])
			}
		}
		e := equations{left: mat.NewSymDense(n+1, nil), right: make([]float64, n+1)}
		for i := range x {
			weight := 1.0 / (paceDoubt * paceDoubt)
			if i < n {
				prices[free[i]] *= math.Exp(x[i])
				weight = 1 / (s.doubt * s.doubt)
			}
			e.left.SetSym(i, i, weight)
			e.right[i] = -weight * x[i]
		}
		for _, group := range s.groups {
			for _, sample := range group {
				work := floats.Dot(sample.work[:], prices[:])
				predicted := max(work+float64(sample.overhead), 1)
				for i, w := range free {
					slope[i] = sample.work[w] * prices[w] / predicted
				}
				for _, w := range s.keep {
					work -= sample.work[w] * prices[w]
				}
				slope[n] = work / predicted
				residual := math.Log(float64(sample.time) / predicted)
				weight := 1 / (modelError * math.Hypot(modelError, residual) * math.Sqrt(float64(len(group))))
				e.left.SymRankOne(e.left, weight, mat.NewVecDense(n+1, slope))
				floats.AddScaled(e.right, weight*residual, slope)
			}
		}
		if step == steps {
			for i, spread := range e.spreads()[:n] {
				doubts[free[i]] = spread
			}
			return prices, doubts
		}
		move := e.solve()
		floats.AddScaled(x, min(0.7, 1/floats.Norm(move, math.Inf(1))), move)
	}
}
