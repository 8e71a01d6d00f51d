package limit

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tacit/tacit/geometry"
	"github.com/tacit/tacit/internal/limit/leastsq"
	"github.com/tacit/tacit/internal/problem"
	"github.com/tacit/tacit/internal/rows"
	"github.com/tacit/tacit/result"
)

// Support holds the support rows of a two-class L2 margin, which fix the residual w − ŵ·ln t of
// gradient descent if they span the data (Soudry et al. 2018, arXiv:1710.10345, theorem 4).
type Support struct {
	// Spans says whether they span the data and each row on the margin has a positive multiplier.
	Spans result.Check

	data problem.Data // of the support rows
	dual []float64
}

// NewSupport examines the L2 limit of the data. Where that would take more than about a second, the
// answer is Unchecked.
func NewSupport(ctx context.Context, data problem.Data, l result.Limit, s problem.Settings) Support {
	const mostWork, mostEntries, onMargin = 1e10, 1 << 24, 1 + 1e-9
	n, d := data.X.Dims()
	count := len(l.Support)
	if l.Status != result.Optimal || count*d > mostEntries || float64(count*count)*float64(d) > mostWork {
		return Support{Spans: result.Unchecked}
	}
	scores := make([]float64, n)
	data.X.MulVec(scores, l.Weights, 0)
	floats.Mul(scores, data.Y)
	if floats.Count(func(m float64) bool { return m <= onMargin }, scores) > count || !(slices.Min(l.Dual) > 0) {
		return Support{Spans: result.Violated}
	}
	support := Support{Spans: result.Holds, dual: l.Dual, data: problem.Data{Outputs: 1}}
	support.data.X = rows.Matrix{Store: rows.Dense{Matrix: data.X.Gather(l.Support)}}
	for _, i := range l.Support {
		support.data.Y = append(support.data.Y, data.Y[i])
	}
	if count < min(n, d) && !support.reaches(ctx, data.X, s) {
		return Support{Spans: result.Violated}
	}
	return support
}

// reaches reports whether a random combination of all rows lies in the span of the support rows.
func (support Support) reaches(ctx context.Context, x rows.Matrix, s problem.Settings) bool {
	n, d := x.Dims()
	random, c, g := rand.New(rand.NewPCG(1, 1)), make([]float64, n), make([]float64, d)
	for i := range c {
		c[i] = random.NormFloat64()
	}
	x.AddRows(g, c, 0)
	seen := make([]float64, len(support.dual))
	support.data.X.MulVec(seen, g, 0)
	projected := support.closest(ctx, seen, nil, s)
	return projected != nil && floats.Distance(projected, g, 2) <= 1e-11*floats.Norm(g, 2)
}

// Residual returns the limit w̃ of the residual from a start, at a rate η: it solves
// η·exp(−yᵢ⟨xᵢ, w̃⟩) = αᵢ on each support row. It is nil unless they span the data.
func (support Support) Residual(ctx context.Context, rate float64, start []float64, s problem.Settings) []float64 {
	if support.Spans != result.Holds {
		return nil
	}
	scores := make([]float64, len(support.dual))
	for k, alpha := range support.dual {
		scores[k] = support.data.Y[k] * math.Log(rate/alpha)
	}
	return support.closest(ctx, scores, start, s)
}

// closest returns the point nearest start that gives the support rows those scores, or nil.
func (support Support) closest(ctx context.Context, scores, start []float64, s problem.Settings) []float64 {
	data := support.data
	data.Y = scores
	c := leastsq.Interpolation(ctx, problem.Interpolation{Data: data, Norm: geometry.Lp(2), Start: start}, s)
	if c.Witness != nil {
		return nil
	}
	return c.Weights
}
