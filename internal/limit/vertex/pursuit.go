package vertex

import (
	"context"
	"math"
	"slices"

	"github.com/tacit/tacit/internal/kernel"
	"github.com/tacit/tacit/internal/linalg"
	"github.com/tacit/tacit/internal/problem"
	"github.com/tacit/tacit/result"
)

const (
	// pursuitRows is the number of rows from which a greedy search is worth trying.
	pursuitRows = 64
	// maxPanel bounds the entries of a panel.
	maxPanel = 1 << 24
)

// A panel is a few independent columns of A, over all rows, ready for least squares.
type panel struct {
	list            []int
	entries, factor kernel.Matrix // the columns C, and the Cholesky factor of CᵀC
}

// panel returns the listed columns, which rise, or false if they are too many or dependent.
func (a *design) panel(list []int) (panel, bool) {
	if len(list) > a.rows || len(list)*a.rows > maxPanel {
		return panel{}, false
	}
	c := panel{list, kernel.NewMatrix(a.rows, len(list)), kernel.NewMatrix(len(list), len(list))}
	a.gatherRows(c.entries, firstIntegers(a.rows), list)
	kernel.AddAtA(c.factor, 1, c.entries)
	if !linalg.Cholesky(c.factor) {
		return panel{}, false
	}
	// Rounding can carry the factorisation past a dependent column, which would hide a tie.
	for k := range list {
		if row := c.factor.Row(k)[:k+1]; !(row[k]*row[k] > 1e-10*kernel.Dot(row, row)) {
			return panel{}, false
		}
	}
	return c, true
}

// fit returns the x with the least ‖Cx − target‖₂, and its residual.
func (c panel) fit(target []float64) (x, residual []float64, converged bool) {
	residual = make([]float64, len(target))
	solution, converged := refine(len(c.list), func(dst []float64, x wide) {
		for i := range residual {
			hi, lo := x.dot(c.entries.Row(i))
			residual[i] = (target[i] - hi) - lo
		}
		clear(dst)
		kernel.AddRows(dst, c.entries, residual)
		linalg.Solve(c.factor, dst)
	})
	return solution.hi, residual, converged
}

// lift returns the shortest p with Cᵀp + costs = 0.
func (c panel) lift(costs []float64) (p wide, converged bool) {
	return refine(c.entries.Rows, func(dst []float64, p wide) {
		residual := priceResidual(c.entries, p, costs)
		linalg.Solve(c.factor, residual)
		kernel.MulVec(dst, c.entries, residual)
	})
}

// pursue solves basis pursuit when its solution has far fewer entries than there are rows. The
// simplex method is at its worst there, since nearly all of the basis is at zero. A greedy search
// finds such a solution in a few passes, and it is kept only if a dual point proves it the one
// optimum.
func (a *design) pursue(ctx context.Context, c constraint) (found problem.Candidate, ok bool) {
	if a.rows < pursuitRows || a.rows > a.cols {
		return found, false
	}
	all := firstIntegers(a.rows)
	x, ok := a.sparseSolution(ctx, all, c)
	if !ok {
		return found, false
	}
	prices, ok := a.strictDual(ctx, all, x)
	if !ok {
		return found, false
	}
	found.Weights, found.Intercept = a.predictor(x)
	found.Support, found.Dual, found.DualLow = a.multipliers(all, prices, c)
	found.Unique = result.Unique
	return found, true
}

// sparseSolution is orthogonal matching pursuit, with a batch of columns a pass (Donoho, Tsaig,
// Drori and Starck 2012). It gives up when it has half as many columns as rows.
func (a *design) sparseSolution(ctx context.Context, all []int, c constraint) (x []float64, ok bool) {
	x = make([]float64, a.cols)
	list, residual := a.support(x), a.target
	matches, target := make([]float64, a.cols), a.targetSize()
	for 2*len(list) < a.rows && len(list) < a.cols && ctx.Err() == nil {
		a.combine(matches, all, residual)
		list = withLargest(list, matches, 0, 8+len(list)/3)
		columns, ok := a.panel(list)
		if !ok {
			break
		}
		last := kernel.Dot(residual, residual)
		var levels []float64
		if levels, residual, ok = columns.fit(a.target); !ok || !(kernel.Dot(residual, residual) < last) {
			break
		}
		if linalg.Largest(residual) <= negligible*target {
			for k, j := range list {
				if math.Abs(levels[k])*a.size[j] > negligible*target {
					x[j] = levels[k]
				}
			}
			return x, a.refit(x, c)
		}
	}
	return nil, false
}

// support lists the weights of x that are not zero, and the intercept.
func (a *design) support(x []float64) (list []int) {
	for j, level := range x {
		if level != 0 || j >= a.weights {
			list = append(list, j)
		}
	}
	return list
}

// refit replaces x by the least-squares fit on its support, if that meets every equation to within
// the rounding of the data, and reports whether it did.
func (a *design) refit(x []float64, c constraint) bool {
	columns, ok := a.panel(a.support(x))
	if !ok {
		return false
	}
	levels, residual, ok := columns.fit(a.target)
	if !ok || linalg.Largest(residual) > 8*c.rounding(a, x, 1) {
		return false
	}
	for k, j := range columns.list {
		x[j] = levels[k]
	}
	return true
}

// strictDual looks for prices that give each weight of x its sign as its price, and every other
// weight a price inside (−1, 1) (Fuchs 2004). It takes the shortest such prices for the support,
// then ties the columns that reach ±1 to a price inside, frees those that pull inwards, and repeats.
func (a *design) strictDual(ctx context.Context, all []int, x []float64) (prices wide, ok bool) {
	const limit, maxPasses = 1 - 1e-6, 40
	list, colPrices := a.support(x), make([]float64, a.cols)
	copy(colPrices, x[:a.weights])
	for pass := 0; pass < maxPasses && ctx.Err() == nil; pass++ {
		columns, ok := a.panel(slices.Clone(list))
		if !ok {
			break
		}
		// The more columns are tied, the less room is left for the others.
		free := 1 - float64(len(list))/float64(a.rows)
		inside := 0.999 - 0.15*free*free*free
		costs := make([]float64, len(list))
		for k, j := range list {
			if j < a.weights {
				costs[k] = math.Copysign(max(inside, indicator(x[j] != 0)), colPrices[j])
			}
		}
		if prices, ok = columns.lift(costs); !ok {
			break
		}
		a.priceColumns(colPrices, all, prices, func(_ int, price float64) float64 { return limit - math.Abs(price) })
		if list = withLargest(list, colPrices, limit, 8+int(free*float64(a.rows))/6); len(list) == len(costs) {
			return prices, true
		}
		// The prices are −C·(CᵀC)⁻¹·costs, so this gives the multipliers of the ties.
		linalg.Solve(columns.factor, costs)
		list = slices.DeleteFunc(list, func(j int) bool {
			k, tied := slices.BinarySearch(columns.list, j)
			return tied && j < a.weights && x[j] == 0 && costs[k]*colPrices[j] > 0
		})
	}
	return wide{}, false
}

// withLargest adds to a rising list up to count other indices, those at which the scores are
// largest in size and above floor.
func withLargest(list []int, scores []float64, floor float64, count int) []int {
	var ranks []ranked
	rest := list
	for j, score := range scores {
		if len(rest) > 0 && rest[0] == j {
			rest = rest[1:]
		} else if math.Abs(score) > floor {
			ranks = append(ranks, ranked{-math.Abs(score), 1, j})
		}
	}
	list = appendLowest(list, ranks, count)
	slices.Sort(list)
	return list
}
