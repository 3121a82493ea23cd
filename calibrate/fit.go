package calibrate

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gcsim-project/gcsim/machine"
	"github.com/gcsim-project/gcsim/object"
	"github.com/gcsim-project/gcsim/sim"
)

const (
	// presumedNoise is the relative error that one more sample is taken to have,
	// so that a few samples which happen to fit exactly do not pass for certainty.
	presumedNoise = 0.05
	// A cost is determined if its standard error is below this share of it.
	widestSpread = 0.5
	// A cost counts for no more than this many times its expected value in that
	// test. Else rare work could claim a huge price by standing in for something else.
	surprise = 3
)

// A sample is the counted work of a pause, of several, or of a whole run, and the real time.
type sample struct {
	work [works]float64
	// Of time, overhead went on what the trace does not have.
	time, overhead object.Nanos
}

// moments is all that least squares needs to know of some samples.
type moments struct {
	// products is the weighted sum of v·vᵀ, where v is a sample's work and then its net time, all over its time.
	products *mat.SymDense
	samples  int
	weight   float64
}

func newMoments(groups ...[]sample) *moments {
	m := &moments{products: mat.NewSymDense(works+1, nil)}
	for _, samples := range groups {
		m.addGroup(samples)
	}
	return m
}

// addGroup adds one run's pauses of one kind. The model errs much alike on all of
// them, so n are worth more than one measurement but less than n: they weigh √n.
func (m *moments) addGroup(samples []sample) {
	weight := math.Sqrt(float64(len(samples)))
	for _, s := range samples {
		v := append(s.work[:], float64(s.time-s.overhead))
		floats.Scale(1/float64(s.time), v)
		m.products.SymRankOne(m.products, 1/weight, mat.NewVecDense(len(v), v))
	}
	m.samples += len(samples)
	m.weight += weight
}

// squaredError returns the mean of the squared relative residuals at these prices.
func (m *moments) squaredError(prices [works]float64) float64 {
	v := mat.NewVecDense(works+1, append(prices[:], -1))
	return max(mat.Inner(v, m.products, v), 0) / m.weight
}

// pace returns the one factor on all prices that fits best.
func (m *moments) pace(prices [works]float64) float64 {
	v := mat.NewVecDense(works+1, append(prices[:], 0))
	return floats.Dot(prices[:], mat.Row(nil, works, m.products)[:works]) / mat.Inner(v, m.products, v)
}

// equations returns the normal equations for the free prices, with the others as they are.
func (m *moments) equations(free []int, prices [works]float64) equations {
	for _, w := range free {
		prices[w] = 0
	}
	e := equations{left: new(mat.SymDense), right: make([]float64, len(free))}
	e.left.SubsetSym(m.products, free)
	for i, w := range free {
		e.right[i] = m.products.At(w, works) - floats.Dot(mat.Row(nil, w, m.products)[:works], prices[:])
	}
	return e
}

// solve returns prices with the free ones fitted.
func (m *moments) solve(free []int, prices [works]float64) [works]float64 {
	if len(free) > 0 {
		for i, price := range m.equations(free, prices).solveNonNegative() {
			prices[free[i]] = price
		}
	}
	return prices
}

// A model is a price, in nanoseconds, for each kind of work.
type model struct {
	prices   [works]float64
	verdicts [works]Verdict
}

func (m *model) predict(s sample) object.Nanos {
	return s.overhead + object.Nanos(math.Round(floats.Dot(s.work[:], m.prices[:])))
}

// A fitter decides which prices the data determines.
type fitter struct {
	*moments
	// base has the prices to fall back on, and expected the same at the real runtime's pace.
	base, expected [works]float64
	// noise is the typical relative residual.
	noise float64
}

// fit finds the prices twice: with those that the data cannot determine at their base values, as for another
// collector on the same machine, and with them scaled to the data's pace, as for another machine. The better fit wins.
func fit(data *moments, base *sim.Profile, keep []machine.Work) *model {
	// Scaling has to explain the data clearly better, since it changes prices that nothing has measured.
	const clearly = 0.5
	prices := pricesOf(base)
	scaled, pace := prices, math.Abs(data.pace(prices))
	for w := range scaled {
		if !slices.Contains(keep, machine.Work(w)) && pace > 0 {
			scaled[w] = float64(picos(pace*scaled[w])) / 1000
		}
	}
	plain, paced := fitAround(data, prices, keep), fitAround(data, scaled, keep)
	if data.squaredError(paced.prices) < clearly*data.squaredError(plain.prices)-1e-9 {
		return paced
	}
	return plain
}

// fitAround starts with every price free that some sample depends on. While any is in
// doubt, it puts the most doubtful back to its base value, and fits the rest again.
func fitAround(data *moments, base [works]float64, keep []machine.Work) *model {
	f, m := fitter{moments: data, base: base}, &model{}
	var free []int
	for w, stock := range pricesOf(sim.DefaultProfile()) {
		f.expected[w] = cmp.Or(f.base[w], stock)
		switch {
		case slices.Contains(keep, machine.Work(w)):
			m.verdicts[w].Finding = Kept
		case data.products.At(w, w) == 0:
			m.verdicts[w].Finding = Unexercised
		default:
			free = append(free, w)
		}
	}
	floats.Scale(math.Abs(data.pace(f.expected)), f.expected[:])
	m.prices = data.solve(free, f.base)
	squares := float64(data.samples)*data.squaredError(m.prices) + presumedNoise*presumedNoise
	f.noise = math.Sqrt(squares / float64(max(data.samples-len(free), 0)+1))

	var held []int
	for len(free) > 0 {
		spreads := data.equations(free, f.base).spreads()
		floats.Scale(f.noise, spreads)
		worst := f.mostDoubtful(free, spreads, m.prices)
		if worst < 0 {
			for i, w := range free {
				m.verdicts[w], m.prices[w] = Verdict{Finding: Determined, Spread: picos(spreads[i])}, float64(picos(m.prices[w]))/1000
			}
			break
		}
		held, free = append(held, free[worst]), slices.Delete(free, worst, worst+1)
		m.prices = data.solve(free, f.base)
	}
	for _, w := range held {
		m.verdicts[w] = f.explain(w, free)
	}
	return m
}

// mostDoubtful returns an index in free, or -1 if all those prices are determined.
func (f *fitter) mostDoubtful(free []int, spreads []float64, prices [works]float64) int {
	worst, most := -1, 0.0
	for i, w := range free {
		// A price near zero is determined if it is surely far below what was expected.
		size := max(min(prices[w], surprise*f.expected[w]), min(f.base[w], f.expected[w]))
		if doubt := spreads[i] / f.expected[w]; spreads[i] > widestSpread*size && doubt > most {
			worst, most = i, doubt
		}
	}
	return worst
}

// explain says why a price had to be held.
func (f *fitter) explain(held int, free []int) Verdict {
	size := math.Sqrt(f.products.At(held, held))
	if len(free) == 0 || f.noise/size > widestSpread*f.expected[held] {
		return Verdict{Finding: Slight}
	}
	// Express its count by the fitted ones, and name those that carry much of it.
	const much = 0.2
	e := f.equations(free, f.base)
	for i, w := range free {
		e.right[i] = f.products.At(w, held)
	}
	v := Verdict{Finding: Collinear}
	for i, weight := range e.solve() {
		if w := free[i]; math.Abs(weight)*math.Sqrt(f.products.At(w, w)) > much*size {
			v.With = append(v.With, machine.Work(w))
		}
	}
	if v.With == nil {
		v.Finding = Slight
	}
	return v
}

// picos rounds to three digits. No measurement gives more, and the last bits of a float differ between machines.
func picos(nanos float64) machine.Picos {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(1000*nanos, 'e', 2, 64), 64)
	return machine.Picos(math.Round(min(rounded, math.MaxInt64/2)))
}
