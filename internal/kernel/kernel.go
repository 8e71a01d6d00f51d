// Package kernel holds the vector loops that tacit's speed rests on. No kernel allocates, and a
// wrong shape panics.
package kernel

import "math"

// Matrix is a row-major view: row i is Data[i*Stride : i*Stride+Cols].
type Matrix struct {
	Rows, Cols int
	Data       []float64
	Stride     int
}

// NewMatrix allocates a matrix of zeros.
func NewMatrix(rows, cols int) Matrix { return View(rows, cols, make([]float64, rows*cols)) }

// View reads data as a matrix whose rows follow each other without a gap.
func View(rows, cols int, data []float64) Matrix {
	return Matrix{Rows: rows, Cols: cols, Data: data[:rows*cols], Stride: cols}
}

// Row returns row i, not a copy.
func (a Matrix) Row(i int) []float64 { return a.Data[i*a.Stride : i*a.Stride+a.Cols] }

// Block returns the view of the given size whose first entry is (i, j).
func (a Matrix) Block(i, j, rows, cols int) Matrix {
	if rows == 0 || cols == 0 {
		return Matrix{Rows: rows, Cols: cols}
	}
	first := i*a.Stride + j
	return Matrix{Rows: rows, Cols: cols, Data: a.Data[first : first+(rows-1)*a.Stride+cols], Stride: a.Stride}
}

// Dot returns ⟨x, y⟩.
func Dot(x, y []float64) (sum float64) {
	for i, v := range x {
		sum += v * y[i]
	}
	return sum
}

// DotExact returns ⟨x, y⟩ as hi + lo, as if summed in twice the precision (Ogita, Rump and Oishi
// 2005). Barring underflow the error is at most (2nu)²·Σ|xᵢyᵢ|, with u = 2⁻⁵³.
func DotExact(x, y []float64) (hi, lo float64) {
	for i, v := range x {
		product := float64(v * y[i])
		sum := hi + product
		back := sum - hi
		lo += (hi - (sum - back)) + (product - back) + math.FMA(v, y[i], -product)
		hi = sum
	}
	return hi, lo
}

// Axpy adds a·x to y.
func Axpy(a float64, x, y []float64) {
	for i, v := range x {
		y[i] += a * v
	}
}

// AxpyExact adds a·x to hi + lo in twice the precision, with the error bound of DotExact.
func AxpyExact(a float64, x, hi, lo []float64) {
	for i, v := range x {
		product := float64(a * v)
		sum := hi[i] + product
		back := sum - hi[i]
		lo[i] += (hi[i] - (sum - back)) + (product - back) + math.FMA(a, v, -product)
		hi[i] = sum
	}
}

// Scale multiplies x by a.
func Scale(a float64, x []float64) {
	for i := range x {
		x[i] *= a
	}
}

// Rotate replaces (x, y) by (c·x + s·y, c·y − s·x).
func Rotate(x, y []float64, c, s float64) {
	for i, v := range x {
		x[i], y[i] = c*v+s*y[i], c*y[i]-s*v
	}
}

// Exp writes exp(xᵢ) to dst, which may be x.
func Exp(dst, x []float64) {
	for i, v := range x {
		dst[i] = math.Exp(v)
	}
}

// Sigmoid writes yᵢ/(floor + exp(yᵢsᵢ − shift)) to dst, which may be s. For labels y = ±1 and
// scores s this is minus the slope of a loss, times exp(shift): of the logistic loss for
// floor = exp(−shift), and of the exponential loss for floor = 0.
func Sigmoid(dst, s, y []float64, floor, shift float64) {
	for i, v := range s {
		dst[i] = y[i] / (floor + math.Exp(y[i]*v-shift))
	}
}

// MulVec writes A·x to dst.
func MulVec(dst []float64, a Matrix, x []float64) {
	for i := range a.Rows {
		dst[i] = Dot(a.Row(i), x)
	}
}

// MulVecSquares writes A·x to dst and each row's squared length to squares, in one read of A.
func MulVecSquares(dst, squares []float64, a Matrix, x []float64) {
	for i := range a.Rows {
		dst[i], squares[i] = Dot(a.Row(i), x), Dot(a.Row(i), a.Row(i))
	}
}

// AddRows adds Aᵀ·c to dst.
func AddRows(dst []float64, a Matrix, c []float64) {
	for i := range a.Rows {
		Axpy(c[i], a.Row(i), dst)
	}
}

// AddAB adds alpha·A·B to C.
func AddAB(c Matrix, alpha float64, a, b Matrix) {
	for i := range c.Rows {
		for k, v := range a.Row(i) {
			Axpy(alpha*v, b.Row(k), c.Row(i))
		}
	}
}

// AddABt adds alpha·A·Bᵀ to C.
func AddABt(c Matrix, alpha float64, a, b Matrix) {
	for i := range c.Rows {
		for j := range c.Cols {
			c.Row(i)[j] += alpha * Dot(a.Row(i), b.Row(j))
		}
	}
}

// AddAtB adds alpha·Aᵀ·B to C.
func AddAtB(c Matrix, alpha float64, a, b Matrix) {
	for k := range a.Rows {
		for i, v := range a.Row(k) {
			Axpy(alpha*v, b.Row(k), c.Row(i))
		}
	}
}

// AddAAt adds alpha·A·Aᵀ to the lower triangle of C. Entries above the diagonal may change too.
func AddAAt(c Matrix, alpha float64, a Matrix) { AddABt(c, alpha, a, a) }

// AddAtA adds alpha·Aᵀ·A to the lower triangle of C. Entries above the diagonal may change too.
func AddAtA(c Matrix, alpha float64, a Matrix) { AddAtB(c, alpha, a, a) }

// Mirror copies the lower triangle of the square matrix C onto its upper triangle.
func Mirror(c Matrix) {
	for i := range c.Rows {
		for j, v := range c.Row(i)[:i] {
			c.Data[j*c.Stride+i] = v
		}
	}
}
