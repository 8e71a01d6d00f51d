package certify

import (
	"math"
	"slices"

	"github.com/tacit/tacit/internal/kernel"
	"github.com/tacit/tacit/internal/linalg"
	"github.com/tacit/tacit/internal/rows"
)

// rowBasis is rows of a group that span the others to rounding, and a triangular T that makes
// them nearly orthonormal. Nothing rests on T's accuracy: solveEnclosed checks T·A.
type rowBasis struct {
	*group
	chosen      []int
	orthonormal kernel.Matrix
	transform   kernel.Matrix
}

// solveOnBasis is solveDirectly for dependent or ill-conditioned rows. It solves T·A·δ = T·r on a
// basis, and asks that this leaves the other rows no more than the rounding of their entries.
// The rows with multipliers go first, so that both bounds are of the same exact system.
func (g *group) solveOnBasis() (step []float64, radius float64, rank int, ok bool) {
	d := len(g.columns)
	most := min(len(g.members), d)
	if most*d > max(groupEntries, g.X.Store.Stored()+g.rows) {
		return nil, 0, 0, false
	}
	basis := rowBasis{group: g, orthonormal: kernel.NewMatrix(most, d), transform: kernel.NewMatrix(most, most)}
	basis.choose(func(row int) bool { return g.supported[row] })
	basis.choose(func(int) bool { return true })
	step, ok = make([]float64, d), true
	if len(basis.chosen) > 0 {
		step, radius, ok = basis.solve()
	}
	return step, radius, len(basis.chosen), ok && basis.meetsOthers(step)
}

// choose runs Gram–Schmidt in sweeps with a falling bar, so that a row is taken only when no other
// is much further from the span. That keeps the other rows' coefficients small.
func (b *rowBasis) choose(eligible func(row int) bool) {
	d := len(b.columns)
	spanned := 64 * (math.Sqrt(float64(d)) + 4) * roundoff
	distance := make([]float64, len(b.members)) // bounds, relative to each row's length
	for k, i := range b.members {
		if eligible(i) {
			distance[k] = 1
		}
	}
	for _, k := range b.chosen {
		distance[k] = 0
	}
	row, along := make([]float64, d), make([]float64, b.orthonormal.Rows)
	for furthest := 1.0; furthest > spanned; furthest = slices.Max(distance) {
		bar := max(furthest/8, spanned)
		for k := range distance {
			if len(b.chosen) == b.orthonormal.Rows {
				return
			}
			if distance[k] <= bar {
				continue
			}
			b.load(row, k)
			length := euclidean(row)
			clear(along)
			if distance[k] = b.project(row, along) / (length + underflow); distance[k] > bar {
				b.take(k, row, along)
				distance[k] = 0
			} else if !(distance[k] >= 0) {
				return
			}
		}
	}
}

// project removes the span from row, adds the coefficients to along, and returns what is left.
func (b *rowBasis) project(row, along []float64) float64 {
	q := b.orthonormal.Block(0, 0, len(b.chosen), len(row))
	part := make([]float64, q.Rows)
	kernel.MulVec(part, q, row)
	kernel.Axpy(1, part, along[:q.Rows])
	kernel.Scale(-1, part)
	kernel.AddRows(row, q, part)
	return euclidean(row)
}

// take adds a row that has been projected once.
func (b *rowBasis) take(k int, row, along []float64) {
	rank, length := len(b.chosen), b.project(row, along)
	kernel.Axpy(1/length, row, b.orthonormal.Row(rank))
	kernel.Scale(-1/length, along[:rank])
	kernel.AddRows(b.transform.Row(rank)[:rank], b.transform.Block(0, 0, rank, rank), along[:rank])
	b.transform.Row(rank)[rank] = 1 / length
	b.chosen = append(b.chosen, k)
}

// solve forms T·A in twice the precision, in place of the orthonormal rows.
func (b *rowBasis) solve() (step []float64, radius float64, ok bool) {
	rank, d := len(b.chosen), len(b.columns)
	a, product := kernel.NewMatrix(rank, d), b.orthonormal.Block(0, 0, rank, d)
	r, doubt := make([]float64, rank), make([]float64, rank)
	for at, k := range b.chosen {
		factor, i := b.load(a.Row(at), k), b.members[k]
		r[at], doubt[at] = factor*b.residual[i], factor*(b.doubt[i]+3*roundoff*math.Abs(b.residual[i]))
		doubt[at] += twofoldError(rank) * math.Abs(r[at])
	}
	target, low := make([]float64, rank), make([]float64, d)
	for at := range rank {
		high, t := product.Row(at), b.transform.Row(at)[:rank]
		clear(high)
		clear(low)
		for k, v := range t[:at+1] {
			kernel.AxpyExact(v, a.Row(k), high, low)
		}
		kernel.Axpy(1, low, high)
		hi, lo := kernel.DotExact(t, r)
		target[at] = hi + lo
	}
	stretch := euclidean(b.transform.Data)
	matrixDoubt := 2*roundoff*euclidean(b.orthonormal.Data) + twofoldError(rank)*stretch*euclidean(a.Data)
	return solveEnclosed(rows.Dense{Matrix: product}, matrixDoubt, target, stretch*euclidean(doubt))
}

// meetsOthers reports whether the step leaves each row outside the basis a residual that rounding
// explains: the rounding of its own terms, or of those of the rows that it is a combination of.
func (b *rowBasis) meetsOthers(step []float64) bool {
	row, inherited := make([]float64, len(step)), 0.0
	chosen := make([]bool, len(b.members))
	for _, k := range b.chosen {
		chosen[k] = true
		inherited = max(inherited, b.load(row, k)*b.size[b.members[k]])
	}
	for k, i := range b.members {
		if chosen[k] {
			continue
		}
		factor := b.load(row, k)
		size := factor * b.size[i]
		if linalg.Largest(row) > 0 {
			size += inherited
		}
		if !(math.Abs(factor*b.residual[i]-kernel.Dot(row, step)) <= 8*sumError(len(b.chosen)+8)*size) {
			return false
		}
	}
	return true
}
