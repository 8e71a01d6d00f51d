package certify

import (
	"math"
	"slices"
)

// pivot is a row that is met by moving the weight of one column.
type pivot struct{ row, column int }

// peel takes rows away for as long as one has a sizeable entry in a column that no other remaining
// row uses. It returns them in that order, and the rows that remain. Most sparse, wide systems
// peel away completely, and so need no factorisation.
func (w *point) peel(scale []float64) (pivots []pivot, rest []int) {
	const sizeable = 0.1
	users, sum := make([]int32, len(scale)), make([]int, len(scale)) // a lone user is its column's sum
	top, taken := make([]float64, w.rows), make([]bool, w.rows)
	for i := range w.rows {
		w.eachScaled(i, scale, func(j int, v float64) {
			users[j], sum[j], top[i] = users[j]+1, sum[j]+i, max(top[i], math.Abs(v))
		})
	}
	var queue []int
	for j, count := range users[:w.cols] {
		if count == 1 {
			queue = append(queue, j)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		column := queue[0]
		row := sum[column]
		if users[column] != 1 || math.Abs(w.entry(row, column)*scale[column]) < sizeable*top[row] {
			continue
		}
		pivots, taken[row] = append(pivots, pivot{row, column}), true
		w.eachScaled(row, scale, func(j int, _ float64) {
			if users[j], sum[j] = users[j]-1, sum[j]-row; users[j] == 1 && j < w.cols {
				queue = append(queue, j)
			}
		})
	}
	for i := range taken {
		if !taken[i] {
			rest = append(rest, i)
		}
	}
	return pivots, rest
}

func (w *point) entry(row, column int) float64 {
	var v [1]float64
	w.X.Segment(v[:], row, column)
	return v[0]
}

// substitute extends a correction of the remaining rows, which leaves the intercept alone, to the
// peeled ones. The last goes first: a pivot's column is only in rows that were peeled before it.
func (w *point) substitute(fix correction, pivots []pivot) {
	for _, p := range slices.Backward(pivots) {
		left, size, doubt, terms := w.residual[p.row], math.Abs(w.residual[p.row]), w.doubt[p.row]+underflow, 2
		w.X.Each(p.row, func(j int, v float64) {
			left -= v * fix.step[j]
			size, doubt, terms = size+math.Abs(v*fix.step[j]), doubt+math.Abs(v)*fix.slack[j], terms+1
		})
		entry := w.entry(p.row, p.column)
		fix.step[p.column], fix.slack[p.column] = left/entry, 1.01*(doubt+sumError(terms)*size)/math.Abs(entry)+underflow
	}
}
