package matrix

import (
	"context"
	"errors"
	"slices"

	"github.com/tacit/tacit/geometry"
	"github.com/tacit/tacit/internal/kernel"
	"github.com/tacit/tacit/internal/limit/euclid"
	"github.com/tacit/tacit/internal/problem"
	"github.com/tacit/tacit/result"
)

// Margin solves p in a geometry.Nuclear or geometry.Spectral norm. With several classes the matrix
// has a row for each class.
//
// The L2 solution decides whether the rows can be separated, and suggests which of them matter.
// Those are solved for, all rows are priced, and the worst join until none is violated.
func Margin(ctx context.Context, p problem.Margin, s problem.Settings) problem.Candidate {
	form, err := shapeOf(p.Norm, p.Data)
	if err != nil {
		return noted(problem.Candidate{}, err)
	}
	euclidean := p
	euclidean.Norm = geometry.Lp(2)
	seed := euclid.Margin(ctx, euclidean, s)
	if seed.Weights == nil || seed.Witness != nil || largest(seed.Weights) == 0 || min(form.rows, form.cols) == 1 {
		return seed // a single row or column has one singular value, its length
	}
	seed.Unique = result.Undecided
	set := newWorkingSet(p, form, seed, s)
	for best := seed; ; {
		sub, err := set.gather()
		if err != nil {
			return noted(best, err)
		}
		found, err := set.solve(ctx, sub, s.Tolerance)
		if found.w == nil {
			return noted(best, err)
		}
		best = sub.candidate(found)
		if err != nil && !errors.Is(err, errStalled) {
			return noted(best, err)
		}
		if !set.grow(best, found.gap) {
			if found.gap <= s.Tolerance {
				err = nil
			}
			return noted(sub.candidate(sub.sparsest(found, s.Tolerance)), err)
		}
	}
}

// solve stops early if rows outside the set are violated, and the point is good enough to show it.
func (w *workingSet) solve(ctx context.Context, sub *subproblem, tolerance float64) (solution, error) {
	const rough, finest = 0.02, 1e-3
	return newInterior(sub.program).run(ctx, func(now solution) bool {
		if !(now.gap < rough) {
			return false
		}
		return now.gap <= finest*tolerance || violated(w.price(sub.candidate(now)), now.gap)
	})
}

// sparsest clears the multipliers of rows off the margin, as far as the lower bound can spare them.
// An interior point leaves each a little above zero.
func (sub *subproblem) sparsest(found solution, tolerance float64) solution {
	bound := func(nu []float64) float64 { return kernel.Dot(sub.c, nu) / sub.norm().Dual(combine(sub.a, nu)) }
	whole, total := bound(found.nu), kernel.Dot(sub.c, found.nu)
	for _, share := range []float64{1, 1e-2, 1e-4, 1e-6} {
		nu, imbalance := slices.Clone(found.nu), 0.0
		for i, slack := range found.slack {
			if nu[i] < share*slack*total/float64(len(nu)) {
				nu[i] = 0
			}
		}
		if sub.f.Rows > 0 { // the certificate restores the balance with rows of its own choice
			imbalance = length(apply(sub.f, nu)) / total * length(sub.a.Data) * length(found.w)
		}
		if bound(nu)/whole-imbalance >= 1-tolerance/4 {
			found.nu = nu
			break
		}
	}
	return found
}
