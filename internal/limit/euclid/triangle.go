package euclid

import (
	"math"

	"github.com/tacit/tacit/internal/kernel"
)

// triangle is the upper triangular R with RᵀR = A·Aᵀ, where A holds the active constraint vectors
// as rows. Adding or removing one costs O(order²).
type triangle struct {
	order int
	r     kernel.Matrix
}

// strip is how many unknowns are found one by one before a kernel deals with the rest.
const strip = 8

// solve overwrites x with R⁻¹x.
func (t *triangle) solve(x []float64) {
	var known [strip]float64
	for end := t.order; end > 0; end -= strip {
		first := max(0, end-strip)
		if end < t.order {
			kernel.MulVec(known[:end-first], t.r.Block(first, end, end-first, t.order-end), x[end:t.order])
		}
		for i := end - 1; i >= first; i-- {
			row := t.r.Row(i)[:end]
			sum := x[i] - known[i-first]
			for j := end - 1; j > i; j-- {
				sum -= row[j] * x[j]
			}
			x[i] = sum * (1 / row[i]) // the division need not wait for the sum
		}
	}
}

// solveTransposed overwrites x with R⁻ᵀx.
func (t *triangle) solveTransposed(x []float64) {
	var negated [strip]float64
	for first := 0; first < t.order; first += strip {
		end := min(first+strip, t.order)
		for i := first; i < end; i++ {
			row := t.r.Row(i)[:end]
			found := x[i] * (1 / row[i])
			x[i], negated[i-first] = found, -found
			for j := i + 1; j < end; j++ {
				x[j] -= row[j] * found
			}
		}
		if end < t.order {
			kernel.AddRows(x[end:t.order], t.r.Block(first, end, strip, t.order-end), negated[:])
		}
	}
}

// push appends a column, and under it the diagonal entry.
func (t *triangle) push(column []float64, diagonal float64) {
	if t.order == t.r.Rows {
		room := max(64, 3*t.order/2)
		t.r = grown(t.r, room, room)
	}
	for i, v := range column {
		t.r.Data[i*t.r.Stride+t.order] = v
	}
	t.r.Row(t.order)[t.order] = diagonal
	t.order++
}

// rotation is a Givens rotation of two neighbouring rows.
type rotation struct{ cos, sin float64 }

// remove deletes a column. It appends to turns the rotations of rows (column, column+1),
// (column+1, column+2) and so on that make R triangular again.
func (t *triangle) remove(column int, turns []rotation) []rotation {
	for i := range t.order {
		row := t.r.Row(i)[max(column, i-1):t.order]
		copy(row, row[1:])
	}
	t.order--
	for i := column; i < t.order; i++ {
		upper, lower := t.r.Row(i)[i:t.order], t.r.Row(i + 1)[i:t.order]
		size := math.Sqrt(upper[0]*upper[0] + lower[0]*lower[0])
		turn := rotation{upper[0] / size, lower[0] / size}
		kernel.Rotate(upper, lower, turn.cos, turn.sin)
		turns = append(turns, turn)
	}
	return turns
}
