// Package linalg holds dense products and factorisations on tacit's kernels. Work is cut up by
// shape alone, so a function that takes a pool gives the same bits for every pool, nil included.
package linalg

import (
	"math"

	"github.com/tacit/tacit/internal/kernel"
	"github.com/tacit/tacit/internal/parallel"
)

// Cholesky overwrites the lower triangle of the symmetric matrix A with L, where A = L·Lᵀ. It
// reads nothing above the diagonal, but may write there. It reports whether A is positive definite.
func Cholesky(a kernel.Matrix) bool { return CholeskyOn(nil, a) }

// CholeskyOn is Cholesky on the pool's threads. It halves A recursively (Gustavson 1997),
//
//	L₁₁·L₁₁ᵀ = A₁₁,  L₂₁ = A₂₁·L₁₁⁻ᵀ,  L₂₂·L₂₂ᵀ = A₂₂ − L₂₁·L₂₁ᵀ,
//
// so that nearly all of its n³/3 operations are in matrix products.
func CholeskyOn(pool *parallel.Pool, a kernel.Matrix) bool {
	if a.Rows <= leafSize {
		return choleskyByRows(a)
	}
	a11, a21, a22 := halve(a)
	if !CholeskyOn(pool, a11) {
		return false
	}
	SolveLowerRowsOn(pool, a11, a21)
	AddAAt(pool, a22, -1, a21)
	return CholeskyOn(pool, a22)
}

// leafSize is the order up to which a triangle is not halved.
const leafSize = 8

// halve cuts the lower triangle of A in three, at a multiple of leafSize.
func halve(a kernel.Matrix) (a11, a21, a22 kernel.Matrix) {
	top := (a.Rows/2 + leafSize - 1) / leafSize * leafSize
	rest := a.Rows - top
	return a.Block(0, 0, top, top), a.Block(top, 0, rest, top), a.Block(top, top, rest, rest)
}

func choleskyByRows(a kernel.Matrix) bool {
	for i := range a.Rows {
		row := a.Row(i)
		substitute(a, row[:i])
		pivot := row[i]
		for _, v := range row[:i] {
			pivot -= v * v
		}
		if !(pivot > 0) {
			return false
		}
		row[i] = math.Sqrt(pivot)
	}
	return true
}
