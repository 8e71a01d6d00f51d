package separate

import (
	"context"
	"math"

	"github.com/tacit/tacit/internal/kernel"
	"github.com/tacit/tacit/internal/linalg"
	"github.com/tacit/tacit/internal/parallel"
	"github.com/tacit/tacit/internal/problem"
	"github.com/tacit/tacit/loss"
)

// objective is a loss summed over examples. With rivals it is the cross-entropy, whatever margin is.
type objective struct {
	margin loss.Margin
	// counts says how often each example was seen, and is nil for once.
	counts []float64
	pool   *parallel.Pool
}

// fit is the minimiser of a loss over rows that overlap.
type fit struct {
	// weights is zero outside the columns of the basis.
	weights []float64
	// margins, slopes (−∂L/∂m) and roots (the square roots of the curvatures) have an entry per row.
	margins, slopes, roots []float64
	basis                  []problem.Form
	// factor is the Cholesky factor of the Hessian in the basis, from before the last step.
	factor    kernel.Matrix
	converged bool
}

// newton is Newton's method with a line search. It keeps the margins and the weights themselves, so
// it can change the basis whenever the Hessian in the present one is ill-conditioned.
type newton struct {
	table
	objective
	fit
	list []int
	// z holds the listed rows in the basis.
	z kernel.Matrix
}

func (t table) newNewton(o objective, list []int, basis []problem.Form) *newton {
	n := len(list)
	return &newton{table: t, objective: o, list: list, z: t.values(basis, list, 0), fit: fit{
		weights: make([]float64, t.Cols), basis: basis,
		margins: make([]float64, n), slopes: make([]float64, n), roots: make([]float64, n),
	}}
}

// minimise stops when a step moves no margin, so neither units nor outliers can fool it.
func (t table) minimise(ctx context.Context, o objective, list []int, basis []problem.Form) fit {
	const steps, settled = 300, 1e-8
	f := t.newNewton(o, list, basis)
	f.differentiate(f.margins)
	f.converged = len(basis) == 0
	change := make([]float64, len(list))
	for step := 0; step < steps && !f.converged && ctx.Err() == nil && f.factorise(ctx); step++ {
		direction := f.direction(change)
		f.converged = f.movement(change) <= settled
		f.advance(f.search(change, f.differentiate), direction, change)
	}
	return f.fit
}

// direction returns the step H⁻¹Σ slope·z of the weights, and writes that of the margins to change.
func (f *newton) direction(change []float64) []float64 {
	step, direction := make([]float64, f.z.Cols), make([]float64, f.Cols)
	kernel.AddRows(step, f.z, f.slopes)
	linalg.Solve(f.factor, step)
	kernel.MulVec(change, f.z, step)
	addForms(direction, f.basis, step)
	return direction
}

// movement returns the largest change of a margin, relative to the margin if that is large.
func (f *newton) movement(change []float64) (most float64) {
	for k, m := range f.margins {
		most = max(most, math.Abs(change[k])/(1+math.Abs(m)))
	}
	return most
}

func (f *newton) advance(length float64, direction, change []float64) {
	kernel.Axpy(length, change, f.margins)
	kernel.Axpy(length, direction, f.weights)
}

// examples yields, for each example, the range of its rows in the list.
func (f *newton) examples(yield func(first, end int) bool) {
	for first, end := 0, 0; first < len(f.list); first = end {
		for end < len(f.list) && f.list[end]/f.rivals == f.list[first]/f.rivals {
			end++
		}
		if !yield(first, end) {
			return
		}
	}
}

// count returns how often the k-th listed row was seen.
func (f *newton) count(k int) float64 {
	if f.counts == nil {
		return 1
	}
	return f.counts[f.list[k]]
}

// differentiate sets the slopes and roots at the given margins.
func (f *newton) differentiate(margins []float64) {
	if f.rivals == 1 {
		for k, m := range margins {
			log, rate := f.margin.LogSlope(m)
			f.slopes[k] = f.count(k) * math.Exp(log)
			f.roots[k] = math.Sqrt(rate * f.slopes[k])
		}
		return
	}
	for first, end := range f.examples {
		least := 0.0
		for _, m := range margins[first:end] {
			least = min(least, m)
		}
		total := math.Exp(least)
		for _, m := range margins[first:end] {
			total += math.Exp(least - m)
		}
		for k := first; k < end; k++ {
			f.slopes[k] = math.Exp(least-margins[k]) / total
			f.roots[k] = math.Sqrt(f.slopes[k])
		}
	}
}

// factorise factors the Hessian, in a new basis if need be, and reports whether it could.
func (f *newton) factorise(ctx context.Context) bool {
	const clearShare = 1e-7 // of a diagonal entry, left after elimination
	if f.cholesky() > clearShare {
		return true
	}
	f.basis = f.rebase(ctx, f.basis, f.list, f.roots)
	f.z = f.values(f.basis, f.list, 0)
	return f.cholesky() > 0
}

// cholesky factors the Hessian, and returns the least share of a diagonal entry that is left.
func (f *newton) cholesky() float64 {
	f.factor = f.hessian()
	diagonal := make([]float64, f.z.Cols)
	for j := range diagonal {
		diagonal[j] = f.factor.Row(j)[j]
	}
	if !linalg.CholeskyOn(f.pool, f.factor) {
		return 0
	}
	share := 1.0
	for j, before := range diagonal {
		share = min(share, f.factor.Row(j)[j]*f.factor.Row(j)[j]/before)
	}
	return share
}

// hessian returns Σ root²·zzᵀ, less for each example with rivals the square of Σ slope·z.
func (f *newton) hessian() kernel.Matrix {
	const blockRows = 512
	r := f.z.Cols
	h, block, used := kernel.NewMatrix(r, r), kernel.NewMatrix(blockRows, r), 0
	flush := func(sign float64) {
		linalg.AddAtA(f.pool, h, sign, block.Block(0, 0, used, r))
		clear(block.Data)
		used = 0
	}
	add := func(sign float64, first int, c []float64) {
		for k, v := range c {
			kernel.Axpy(v, f.z.Row(first+k), block.Row(used))
		}
		if used++; used == blockRows {
			flush(sign)
		}
	}
	for k := range f.roots {
		add(1, k, f.roots[k:k+1])
	}
	flush(1)
	if f.rivals > 1 {
		for first, end := range f.examples {
			add(-1, first, f.slopes[first:end])
		}
		flush(-1)
	}
	return h
}

// search returns a step length at which the objective along change is nearly flat. descend sets the
// slopes at the margins that it is given, and is last called for that length. The search reads
// slopes only, which keep their digits where the objective has none left to lose.
func (f *newton) search(change []float64, descend func(margins []float64)) float64 {
	const trials, flat = 80, 0.2
	descent := kernel.Dot(f.slopes, change)
	short, long, length := 0.0, math.Inf(1), 1.0
	margins := make([]float64, len(change))
	for trial := 0; ; trial++ {
		copy(margins, f.margins)
		kernel.Axpy(length, change, margins)
		descend(margins)
		left := kernel.Dot(f.slopes, change)
		switch {
		case f.converged || !(descent > 0) || math.Abs(left) <= flat*descent || trial == trials:
			return length
		case left > 0:
			short = length
		default:
			long = length
		}
		length = min(2*length, (short+long)/2)
	}
}
