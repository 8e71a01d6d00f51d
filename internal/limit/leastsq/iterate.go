package leastsq

import (
	"context"
	"math"
	"slices"

	"github.com/tacit/tacit/internal/kernel"
	"github.com/tacit/tacit/internal/problem"
	"github.com/tacit/tacit/internal/rows"
	"github.com/tacit/tacit/result"
)

// iterations caps one run of conjugate gradients.
const iterations = 5000

// operator is X, or with a free intercept X with its columns centred.
type operator struct {
	x    rows.Matrix
	free bool
}

func (o operator) centre(v []float64) (mean float64) {
	if !o.free {
		return 0
	}
	for _, x := range v {
		mean += x / float64(len(v))
	}
	for i := range v {
		v[i] -= mean
	}
	return mean
}

// leastSquares returns the x of least norm that minimises ‖Xx − r‖₂, and the ν with x = Xᵀν, by
// conjugate gradients on the normal equations (Hestenes and Stiefel 1952). It overwrites r with the
// residual, and reports whether that or its gradient fell by twelve digits.
func (o operator) leastSquares(ctx context.Context, r []float64) (x, dual []float64, converged bool) {
	n, d := o.x.Dims()
	x, dual = make([]float64, d), make([]float64, n)
	gradient, direction := make([]float64, d), make([]float64, d)
	image, preimage := make([]float64, n), make([]float64, n) // direction = Xᵀ·preimage
	start, previous, norm := length(r), math.Inf(1), 0.0
	for range iterations {
		clear(gradient)
		o.x.AddRows(gradient, r, 0)
		steepness := length(gradient)
		if length(r) <= 1e-12*start || steepness <= 1e-12*norm*length(r) {
			return x, dual, true
		}
		if ctx.Err() != nil || math.IsNaN(steepness) {
			break
		}
		carry := (steepness / previous) * (steepness / previous)
		kernel.Scale(carry, direction)
		kernel.Axpy(1, gradient, direction)
		kernel.Scale(carry, preimage)
		kernel.Axpy(1, r, preimage)
		o.x.MulVec(image, direction, 0)
		o.centre(image)
		size := length(image)
		if size == 0 {
			return x, dual, true
		}
		step := (steepness / size) * (steepness / size)
		kernel.Axpy(step, direction, x)
		kernel.Axpy(step, preimage, dual)
		kernel.Axpy(-step, image, r)
		previous, norm = steepness, max(norm, size/length(direction))
	}
	return x, dual, false
}

// fit returns the least-squares solution closest to the start, refined once, with its residual.
func (o operator) fit(ctx context.Context, p problem.Interpolation) (c problem.Candidate, r []float64, converged bool) {
	n, d := o.x.Dims()
	c = problem.Candidate{Weights: make([]float64, d), Support: upTo(n), Dual: make([]float64, n), Unique: result.Unique}
	copy(c.Weights, p.Start)
	r = make([]float64, n)
	for round := 0; ; round++ {
		for i, y := range p.Y {
			r[i] = miss(o.x, i, y, c.Weights)
		}
		if mean := o.centre(r); o.free {
			c.Intercept = []float64{mean}
		}
		if round == 2 || round == 1 && !converged {
			return c, r, converged
		}
		step, dual, ok := o.leastSquares(ctx, r)
		kernel.Axpy(1, step, c.Weights)
		kernel.Axpy(1, dual, c.Dual)
		converged = converged || ok
	}
}

// consistent reports whether a least-squares residual is no more than rounding leaves.
func consistent(p problem.Interpolation, w, r []float64) bool {
	size := 0.0
	for i, y := range p.Y {
		size = max(size, math.Abs(y)+p.X.DotAbs(i, w))
	}
	return max(slices.Max(r), -slices.Min(r)) <= 1e-13*size
}

// iterate is Interpolation for large sparse rows. The witness is the least-squares residual, once
// more cleared of what the columns can fit. It reports false if a factorisation should be tried.
func iterate(ctx context.Context, p problem.Interpolation) (problem.Candidate, bool) {
	o := operator{x: p.X, free: p.Free}
	c, r, converged := o.fit(ctx, p)
	n, d := p.X.Dims()
	switch {
	case !converged:
		c.Note = "conjugate gradients did not converge; the rows may be ill-conditioned"
		return c, min(n, d)*d > DenseEntries || ctx.Err() != nil
	case !consistent(p, c.Weights, r):
		c.Witness = o.cancelling(ctx, r)
	}
	return c, true
}

func (o operator) cancelling(ctx context.Context, r []float64) *result.Witness {
	o.leastSquares(ctx, r)
	lengths := make([]float64, len(r))
	for i := range lengths {
		lengths[i] = math.Sqrt(o.x.Square(i))
	}
	return TrimWitness(upTo(len(r)), r, lengths)
}
