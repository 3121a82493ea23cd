package calibrate

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func residual(a *mat.Dense, x, b mat.Vector) float64 {
	var r mat.VecDense
	r.MulVec(a, x)
	r.SubVec(&r, b)
	return r.Norm(2)
}

// leastByTryingAll solves by QR for each subset of the columns, and keeps the best solution that is not negative.
func leastByTryingAll(a *mat.Dense, b *mat.VecDense) float64 {
	rows, columns := a.Dims()
	least := b.Norm(2)
	for subset := 1; subset < 1<<columns; subset++ {
		var data []float64
		for j := range columns {
			if subset>>j&1 != 0 {
				data = append(data, mat.Col(nil, j, a)...)
			}
		}
		part := mat.DenseCopyOf(mat.NewDense(len(data)/rows, rows, data).T())
		if x := new(mat.VecDense); x.SolveVec(part, b) == nil && mat.Min(x) >= 0 {
			least = min(least, residual(part, x, b))
		}
	}
	return least
}

func TestNonNegativeSolutionIsTheBestOfAllSubsets(t *testing.T) {
	const rows, columns = 9, 5
	random := rand.New(rand.NewPCG(5, 5))
	for trial := range 200 {
		a, b := mat.NewDense(rows, columns, nil), mat.NewVecDense(rows, nil)
		a.Apply(func(_, j int, _ float64) float64 { return (0.5 + random.NormFloat64()) * math.Pow(100, float64(j)) }, a)
		for i := range rows {
			b.SetVec(i, 0.5+random.NormFloat64())
		}
		left, right := new(mat.SymDense), new(mat.VecDense)
		left.SymOuterK(1, a.T())
		right.MulVec(a.T(), b)
		x := mat.NewVecDense(columns, equations{left, right.RawVector().Data}.solveNonNegative())
		if got, want := residual(a, x, b), leastByTryingAll(a, b); mat.Min(x) < 0 || math.Abs(got-want) > 1e-6 {
			t.Fatalf("trial %d: %v leaves %g, and the best is %g", trial, x.RawVector().Data, got, want)
		}
	}
}
