package theory

import (
	"github.com/tacit/tacit/internal/words"
	"github.com/tacit/tacit/model"
)

// mostDrift is the change in a conserved quantity's logarithm up to which steps count as following the flow.
const mostDrift = 0.25

// LargeStep reports that a diagonal network's steps have left its flow: they changed what the flow
// conserves, or are near the edge of stability.
func (f *Facts) LargeStep() bool {
	mirrored, ok := f.Model.(model.Mirrored)
	if !ok || f.After == nil || f.After.Diverged || f.isFlow() || !f.descent() {
		return false
	}
	return mirrored.Drift(f.Start, f.After.Params) > mostDrift || f.step()*f.After.Sharpness > 1
}

// followsFlow is the assumption that a diagonal network's steps are small enough to stand for its flow.
func (f *Facts) followsFlow(c *Claim) *Claim {
	if f.isFlow() {
		return c.needs(checked(true, "training is the gradient flow"))
	}
	text := "the steps are small enough to follow the gradient flow"
	if mirrored := f.Model.(model.Mirrored); f.After != nil && !f.After.Diverged && !is[model.Square](mirrored) {
		text += " (what it conserves moved by " + words.Digits(mirrored.Drift(f.Start, f.After.Params), 2) + ", as a log-ratio)"
	}
	return c.needs(f.fullBatch()).advise(plausible(!f.LargeStep(), "%s", text),
		"Large steps favour sparser weights, by no known formula (Nacson, Ravichandran, Srebro and Soudry 2022).")
}

// FlowFit returns the problem that a diagonal network's flow solves in regression.
func (f *Facts) FlowFit() Fit {
	potential, _ := f.Model.(model.Mirrored).Flow(f.Start)
	return Fit{Potential: potential, Start: f.StartWeights}
}

// diagonalInterpolant: the flow of the factors is a mirror flow of the weights.
func diagonalInterpolant(f *Facts) *Claim {
	if !is[model.Mirrored](f.Model) || !f.squares() || !f.descent() {
		return nil
	}
	fit := f.FlowFit()
	c := f.fitClaim("Woodworth et al. 2020, arXiv:2002.09277",
		"of least hyperbolic potential Q_α, which is the L1 norm from a small start and the L2 norm from a large one", fit)
	if is[model.Square](f.Model) {
		c = f.fitClaim(gunasekar2018+", by a change of variables",
			"of least relative entropy from its start; from a small start that is the non-negative fit of least L1 norm", fit)
	}
	if c.Beside = f.Limits(l1, l2); f.LargeStep() {
		c.Beside = append(c.Beside, c.Target)
	}
	return f.followsFlow(c.needs(f.insideDomain(fit)))
}

// diagonalMargin: the weights outgrow any start, so the end is L1, but a large start delays it.
func diagonalMargin(f *Facts) *Claim {
	if !is[model.Mirrored](f.Model) || is[model.Square](f.Model) || f.regression() || !f.descent() {
		return nil
	}
	c := f.marginClaim("Moroshko et al. 2020, arXiv:2007.06738", l1)
	c.Beside = f.Limits(l1, l2)
	c.Statement += " While they are small beside the start's α² they head for the L2 margin instead."
	return f.followsFlow(c.needs(f.tail(), f.twoClasses(), f.endlessSteps()))
}
