package dataset

import (
	"math"

	"gonum.org/v1/gonum/mat"
)

// moments returns each column's mean and its standard deviation with divisor n, as scikit-learn's
// StandardScaler has it. A row counts as often as counts says, or once if that is nil. A constant
// column gets the scale 1. Sums are taken in units of half the column's range, from its middle, so
// that neither a large offset nor an extreme unit costs digits.
func moments(x *mat.Dense, counts []float64) (center, scale []float64) {
	n, width := x.Dims()
	middle, radius := mat.Row(nil, 0, x), mat.Row(nil, 0, x)
	for i := range n {
		for j, v := range x.RawRowView(i) {
			middle[j], radius[j] = min(middle[j], v), max(radius[j], v)
		}
	}
	for j, low := range middle {
		half := radius[j]/2 - low/2
		middle[j], radius[j] = low+half, max(half, math.SmallestNonzeroFloat64)
	}
	average := func(f func(j int, v float64) float64) []float64 {
		sums, total := make([]float64, width), 0.0
		for i := range n {
			weight := 1.0
			if counts != nil {
				weight = counts[i]
			}
			total += weight
			for j, v := range x.RawRowView(i) {
				sums[j] += weight * f(j, (v-middle[j])/radius[j])
			}
		}
		for j := range sums {
			sums[j] /= total
		}
		return sums
	}
	center = average(func(_ int, v float64) float64 { return v })
	scale = average(func(j int, v float64) float64 { return (v - center[j]) * (v - center[j]) })
	for j := range center {
		center[j], scale[j] = middle[j]+radius[j]*center[j], radius[j]*math.Sqrt(scale[j])
		if scale[j] == 0 {
			scale[j] = 1
		}
	}
	return center, scale
}

// rescale replaces each entry v of column j by (v − center[j]) / scale[j].
func rescale(x *mat.Dense, center, scale []float64) {
	n, _ := x.Dims()
	for i := range n {
		row := x.RawRowView(i)
		for j, v := range row {
			row[j] = (v - center[j]) / scale[j]
		}
	}
}
