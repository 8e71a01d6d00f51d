// Package linalg holds dense factorisations on tacit's kernels.
package linalg

import (
	"math"

	"github.com/tacit/tacit/internal/kernel"
)

// Cholesky overwrites the lower triangle of the symmetric matrix A with L, where A = L·Lᵀ. It
// reads nothing above the diagonal, but may write there. It reports whether A is positive definite.
func Cholesky(a kernel.Matrix) bool {
	for i := range a.Rows {
		row := a.Row(i)
		SolveLower(a.Block(0, 0, i, i), row[:i])
		pivot := row[i] - kernel.Dot(row[:i], row[:i])
		if !(pivot > 0) {
			return false
		}
		row[i] = math.Sqrt(pivot)
	}
	return true
}

// SolveLower overwrites x with L⁻¹x.
func SolveLower(l kernel.Matrix, x []float64) {
	for i := range l.Rows {
		row := l.Row(i)
		x[i] = (x[i] - kernel.Dot(row[:i], x[:i])) / row[i]
	}
}

// SolveUpper overwrites x with L⁻ᵀx.
func SolveUpper(l kernel.Matrix, x []float64) {
	for i := l.Rows - 1; i >= 0; i-- {
		row := l.Row(i)
		x[i] /= row[i]
		kernel.Axpy(-x[i], row[:i], x[:i])
	}
}

// Solve overwrites x with (L·Lᵀ)⁻¹x.
func Solve(l kernel.Matrix, x []float64) {
	SolveLower(l, x)
	SolveUpper(l, x)
}

// SolveLowerRows overwrites each row x of B with L⁻¹x.
func SolveLowerRows(l, b kernel.Matrix) {
	for i := range b.Rows {
		SolveLower(l, b.Row(i))
	}
}
