package certify

import (
	"math"

	"github.com/tacit/tacit/internal/problem"
)

// NormalEquations reports whether Xᵀ(y − Xw) is zero to rounding, column by column: whether w is a
// least-squares solution for data whose entries differ from these in their last few digits.
func NormalEquations(data problem.Data, w []float64) bool {
	const rounding = 1e-11
	sum, size := make([]float64, len(w)), make([]float64, len(w))
	for i, y := range data.Y {
		residual, scale := y-data.X.Dot(i, w), math.Abs(y)+data.X.DotAbs(i, w)
		data.X.Each(i, func(j int, x float64) {
			sum[j] += x * residual
			size[j] += math.Abs(x) * scale
		})
	}
	for j := range sum {
		if !(math.Abs(sum[j]) <= rounding*size[j]) {
			return false
		}
	}
	return true
}
