package leastsq

import (
	"slices"

	"github.com/tacit/tacit/internal/kernel"
	"github.com/tacit/tacit/internal/linalg"
	"github.com/tacit/tacit/internal/parallel"
	"github.com/tacit/tacit/internal/rows"
)

// FactorSparse is Factor for sparse rows, which it leaves as they are. It spreads them out only if
// they are ill-conditioned, and returns nil if they are then too large.
func FactorSparse(pool *parallel.Pool, b rows.Sparse, delta []float64) *LQ {
	n, d := b.Dims()
	even, diagonal := b, slices.Clone(delta)
	even.Value = slices.Clone(b.Value)
	scale := normaliseRows(n, func(i int) []float64 { return even.Value[b.Start[i]:b.Start[i+1]] }, diagonal)
	lower := sparseGram(even)
	for i, v := range diagonal {
		lower.Row(i)[i] += v * v
	}
	if linalg.CholeskyOn(pool, lower) && wellConditioned(lower) {
		return &LQ{rounds: []round{{scale, lower}}, rows: even}
	}
	if n*(n+d) > DenseEntries {
		return nil
	}
	return Factor(pool, rows.Matrix{Store: b}.Gather(upTo(n)), delta)
}

// sparseGram returns the lower triangle of B·Bᵀ. Each entry of B is chained to the one above it in
// its column, so only products that are not zero are formed.
func sparseGram(b rows.Sparse) kernel.Matrix {
	type link struct{ row, above int }
	n, d := b.Dims()
	gram, links, last := kernel.NewMatrix(n, n), make([]link, len(b.Value)), slices.Repeat([]int{-1}, d)
	for i := range n {
		products := gram.Row(i)
		for at := b.Start[i]; at < b.Start[i+1]; at++ {
			links[at], last[b.Index[at]] = link{i, last[b.Index[at]]}, at
			for k := at; k >= 0; k = links[k].above {
				products[links[k].row] += b.Value[at] * b.Value[k]
			}
		}
	}
	return gram
}
