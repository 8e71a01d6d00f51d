package certify

import (
	"math"

	"github.com/tacit/tacit/internal/kernel"
)

// Risk bounds the least value of a loss over the margins mₖ = ⟨aₖ, w⟩ of the listed signed rows:
// Σ exp(−mₖ) if exponential is set, and otherwise Σ ln(1 + Σ exp(−mₖ)), the inner sum being over
// each run of rivals rows of a. The weights α and their slack are those that [Split] accepted.
//
// Upper is the loss at w. Some α′ between (1 − 2·slack)α and α makes the rows cancel exactly, and
// by Fenchel's inequality its entropy is a lower bound. Each term of the entropy is concave, so it
// is least at one end of that range.
func Risk(a kernel.Matrix, list []int, rivals int, exponential bool, w, alpha []float64, slack float64) (lower, upper float64) {
	entropy := func(from, to float64) float64 {
		term := func(p float64) float64 { return -p * math.Log(max(p, underflow)) }
		return min(term(from), term(to))
	}
	shrink := 1 - sumError(rivals) // keeps a run's sum at most 1
	least := max(0, 1-2*slack-2*sumError(rivals))
	for first, end := 0, 0; first < len(list); first = end {
		mass, top, sum := 0.0, 0.0, 0.0 // Σ exp(−mₖ) is sum·exp(top)
		for ; end < len(list) && list[end]/rivals == list[first]/rivals; end++ {
			row, size := a.Row(list[end]), 0.0
			for j, v := range row {
				size += math.Abs(v * w[j])
			}
			high, low := kernel.DotExact(row, w)
			exponent := roundUp(twofoldError(len(w))*size - (high + low))
			if exponent > top {
				sum, top = sum*math.Exp(top-exponent), exponent
			}
			sum += math.Exp(exponent - top)
			mass += alpha[end]
			lower += entropy(least*alpha[end], shrink*alpha[end])
		}
		switch {
		case exponential:
			lower += least * mass
			upper += sum * math.Exp(top)
		case shrink*mass > 1:
			return 0, math.Inf(1)
		default:
			lower += entropy(1-shrink*mass, 1-least*mass)
			upper += top + math.Log1p(sum+math.Expm1(-top))
		}
	}
	rounding := sumError(len(list)+64) * (upper + float64(len(list)))
	return max(0, lower-rounding), upper + rounding
}
