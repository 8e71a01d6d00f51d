package certify

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tacit/tacit/geometry"
	"github.com/tacit/tacit/internal/kernel"
)

// singularAbove is valueAbove, or if dual is set dualAbove, for the nuclear and the spectral norm.
// It reports false for any other norm.
func singularAbove(norm geometry.Norm, dual bool, v, slack []float64) (bound float64, ok bool) {
	var shape geometry.Nuclear
	sum := dual
	switch norm := norm.(type) {
	case geometry.Nuclear:
		shape, sum = norm, !dual
	case geometry.Spectral:
		shape = geometry.Nuclear(norm)
	default:
		return 0, false
	}
	if shape.Rows*shape.Cols != len(v) || len(v) == 0 || !allFinite(v) || !allFinite(slack) {
		return math.Inf(1), true
	}
	unit := powerOfTwo(largest(v))
	m := kernel.View(shape.Rows, shape.Cols, slices.Clone(v))
	kernel.Scale(1/unit, m.Data)
	top, total, rest := encloseSingular(m)
	rest += euclidean(slack) / unit
	if sum { // a matrix of rank k has nuclear norm at most √k times its Frobenius norm
		top, rest = total, rest*math.Sqrt(float64(min(m.Rows, m.Cols)))
	}
	return roundUp((top + rest*(1+sumError(len(v)))) * unit), true
}

// encloseSingular writes M = UΣVᵀ + E with a computed decomposition, on whose accuracy nothing rests.
// It bounds the spectral and the nuclear norm of UΣVᵀ, by ‖U‖₂‖V‖₂ times those of Σ, and the
// Frobenius norm of E. The entries of M must be near 1 at most.
func encloseSingular(m kernel.Matrix) (top, total, rest float64) {
	var svd mat.SVD
	if !svd.Factorize(mat.NewDense(m.Rows, m.Cols, m.Data), mat.SVDThin) {
		return math.Inf(1), math.Inf(1), 0
	}
	sigma := svd.Values(nil)
	factor := func(to func(*mat.Dense)) kernel.Matrix {
		var columns mat.Dense
		to(&columns)
		return kernel.View(columns.RawMatrix().Rows, len(sigma), mat.DenseCopyOf(&columns).RawMatrix().Data)
	}
	u, v := factor(svd.UTo), factor(svd.VTo)
	stretch := stretchAbove(u) * stretchAbove(v) * (1 + sumError(len(sigma)))
	for i := range u.Rows {
		for k, s := range sigma {
			u.Row(i)[k] *= s
		}
	}
	top, total = stretch*largest(sigma), stretch*geometry.Lp(1).Value(sigma)
	// The terms' absolute values form |M| + Σ σₖ|uₖ||vₖ|ᵀ, of Frobenius norm at most ‖M‖ + total.
	rounding := sumError(len(sigma)+4) * (euclidean(m.Data) + total)
	kernel.AddABt(m, -1, u, v)
	return top, total, euclidean(m.Data) + rounding + underflow
}

// stretchAbove bounds ‖U‖₂ by √(1 + ‖UᵀU − I‖_F).
func stretchAbove(u kernel.Matrix) float64 {
	gram := kernel.NewMatrix(u.Cols, u.Cols)
	kernel.AddAtB(gram, 1, u, u)
	for k := range u.Cols {
		gram.Row(k)[k]--
	}
	size := euclidean(u.Data)
	defect := (euclidean(gram.Data) + sumError(u.Rows)*size*size) * (1 + sumError(2*len(u.Data)))
	return roundUp(math.Sqrt(1 + defect))
}
