package matrix

import (
	"slices"

	"github.com/tacit/tacit/internal/kernel"
)

// roundoff is the largest relative error of one float64 operation.
const roundoff = 0x1p-53

// plus returns x + a·y.
func plus(x []float64, a float64, y []float64) []float64 {
	sum := slices.Clone(x)
	kernel.Axpy(a, y, sum)
	return sum
}

// scaled returns a·x.
func scaled(a float64, x []float64) []float64 {
	x = slices.Clone(x)
	kernel.Scale(a, x)
	return x
}

// apply returns A·x.
func apply(a kernel.Matrix, x []float64) []float64 {
	image := make([]float64, a.Rows)
	kernel.MulVec(image, a, x)
	return image
}

// combine returns Aᵀ·c.
func combine(a kernel.Matrix, c []float64) []float64 {
	sum := make([]float64, a.Cols)
	kernel.AddRows(sum, a, c)
	return sum
}

func identity(n int) kernel.Matrix { return diagonal(slices.Repeat([]float64{1}, n)) }

func diagonal(values []float64) kernel.Matrix {
	a := kernel.NewMatrix(len(values), len(values))
	for i, v := range values {
		a.Row(i)[i] = v
	}
	return a
}

func cloned(a kernel.Matrix) kernel.Matrix {
	b := kernel.NewMatrix(a.Rows, a.Cols)
	for i := range a.Rows {
		copy(b.Row(i), a.Row(i))
	}
	return b
}

func transposed(a kernel.Matrix) kernel.Matrix {
	t := kernel.NewMatrix(a.Cols, a.Rows)
	for i := range a.Rows {
		for j, v := range a.Row(i) {
			t.Data[j*t.Stride+i] = v
		}
	}
	return t
}

// symmetrise replaces A by (A + Aᵀ)/2.
func symmetrise(a kernel.Matrix) {
	for i := range a.Rows {
		row := a.Row(i)
		for j := range i {
			row[j] = (row[j] + a.Row(j)[i]) / 2
		}
	}
	kernel.Mirror(a)
}

// mul returns A·B.
func mul(a, b kernel.Matrix) kernel.Matrix {
	c := kernel.NewMatrix(a.Rows, b.Cols)
	kernel.AddAB(c, 1, a, b)
	return c
}

// mulABt returns A·Bᵀ.
func mulABt(a, b kernel.Matrix) kernel.Matrix {
	c := kernel.NewMatrix(a.Rows, b.Rows)
	kernel.AddABt(c, 1, a, b)
	return c
}

// mulAtB returns Aᵀ·B.
func mulAtB(a, b kernel.Matrix) kernel.Matrix {
	c := kernel.NewMatrix(a.Cols, b.Cols)
	kernel.AddAtB(c, 1, a, b)
	return c
}

// weighted returns the rows of A whose weight is not zero, and the same rows times their weights.
func weighted(a kernel.Matrix, weights []float64) (kept, times kernel.Matrix) {
	kept.Cols, kept.Stride = a.Cols, a.Cols
	times = kept
	for i, v := range weights {
		if v != 0 {
			kept.Rows++
			kept.Data, times.Data = append(kept.Data, a.Row(i)...), append(times.Data, scaled(v, a.Row(i))...)
		}
	}
	times.Rows = kept.Rows
	return kept, times
}
