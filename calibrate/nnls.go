package calibrate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// equations are the normal equations of least squares, AᵀA·x = Aᵀb. No column of A is all zeros.
type equations struct {
	left  *mat.SymDense
	right []float64
}

// ridge keeps collinear columns solvable. Their spreads come out huge, not infinite.
const ridge = 1e-11

// factor factorizes the equations with each column scaled to length 1, and returns the lengths that they had.
func (e equations) factor() (*mat.Cholesky, []float64) {
	n := len(e.right)
	lengths, scaled := make([]float64, n), mat.NewSymDense(n, nil)
	for i := range n {
		lengths[i] = math.Sqrt(e.left.At(i, i))
		for j := range i {
			scaled.SetSym(i, j, e.left.At(i, j)/lengths[i]/lengths[j])
		}
	}
	// Over very many samples, rounding may outweigh the first ridge.
	for r := ridge; ; r *= 10 {
		for i := range n {
			scaled.SetSym(i, i, 1+r)
		}
		if c := new(mat.Cholesky); c.Factorize(scaled) {
			return c, lengths
		}
	}
}

// solve returns the plain least-squares solution.
func (e equations) solve() []float64 {
	c, lengths := e.factor()
	x := floats.DivTo(make([]float64, len(lengths)), e.right, lengths)
	v := mat.NewVecDense(len(x), x)
	_ = c.SolveVecTo(v, v) // it only warns of poor conditioning, which spreads reports
	floats.Div(x, lengths)
	return x
}

// spreads returns the standard error of each unknown, if each sample has an error of 1.
func (e equations) spreads() []float64 {
	c, lengths := e.factor()
	var inverse mat.SymDense
	_ = c.InverseTo(&inverse) // as in solve
	for i, length := range lengths {
		lengths[i] = math.Sqrt(inverse.At(i, i)) / length
	}
	return lengths
}

// solveFor solves for the chosen unknowns, with the others at zero.
func (e equations) solveFor(chosen []int) []float64 {
	x := make([]float64, len(e.right))
	if len(chosen) == 0 {
		return x
	}
	part := equations{left: new(mat.SymDense)}
	part.left.SubsetSym(e.left, chosen)
	for _, i := range chosen {
		part.right = append(part.right, e.right[i])
	}
	for k, value := range part.solve() {
		x[chosen[k]] = value
	}
	return x
}

// solveNonNegative is Lawson and Hanson's active-set method.
func (e equations) solveNonNegative() []float64 {
	x := make([]float64, len(e.right))
	var positive []int
	// The method ends long before this bound, unless rounding makes it cycle.
	for range 10 * len(x) {
		next := e.steepest(x, positive)
		if next < 0 {
			break
		}
		positive = append(positive, next)
		// Move towards the unconstrained solution, and drop each unknown that reaches zero on the way.
		for {
			goal, step, blocker := e.solveFor(positive), 1.0, -1
			for k, i := range positive {
				if goal[i] < 0 && x[i]/(x[i]-goal[i]) <= step {
					step, blocker = x[i]/(x[i]-goal[i]), k
				}
			}
			if blocker < 0 {
				x = goal
				break
			}
			for i := range x {
				x[i] = max(x[i]+step*(goal[i]-x[i]), 0)
			}
			x[positive[blocker]] = 0
			positive = slices.Delete(positive, blocker, blocker+1)
		}
	}
	return x
}

// steepest returns the unknown at zero whose growth would cut the error fastest, or -1 if none would.
func (e equations) steepest(x []float64, positive []int) int {
	best, most := -1, 1e-9
	for i := range x {
		slope := (e.right[i] - floats.Dot(mat.Row(nil, i, e.left), x)) / math.Sqrt(e.left.At(i, i))
		if slope > most && !slices.Contains(positive, i) {
			best, most = i, slope
		}
	}
	return best
}
