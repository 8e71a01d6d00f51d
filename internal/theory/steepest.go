package theory

import (
	"github.com/tacit/tacit/geometry"
	"github.com/tacit/tacit/loss"
	"github.com/tacit/tacit/optim"
	"github.com/tacit/tacit/result"
)

const (
	fan2025        = "Fan, Schmidt and Thrampoulidis 2025, arXiv:2502.04664"
	telgarsky2013  = "Telgarsky 2013, arXiv:1303.4172"
	useExponential = "With --loss exponential it applies."
)

// steepest returns the optimiser if it is steepest descent, but not plain gradient descent, on a linear classifier.
func (f *Facts) steepest() (optim.Steepest, bool) {
	s, ok := f.Optimizer.(optim.Steepest)
	return s, ok && f.linearClasses() && !f.descent()
}

func normalizedMargin(f *Facts) *Claim {
	if s, ok := f.steepest(); !ok || s != (optim.Steepest{Norm: l2, Length: optim.OverLoss}) {
		return nil
	}
	c := f.marginClaim("Nacson et al. 2019, arXiv:1803.01905; Ji and Telgarsky 2021, arXiv:1906.04540", l2)
	c.Rates = []Rate{{"margin_gap", "t", f.decayPower() - 1}}
	return c.needs(f.twoClasses()).advise(f.exponentialLoss(), useExponential).
		needs(f.fullBatch(), f.zeroStart(), f.endlessSteps(), f.within(f.unitRowBound()))
}

func acceleratedMargin(f *Facts) *Claim {
	if !f.linearClasses() || !is[optim.Accelerated](f.Optimizer) {
		return nil
	}
	c := f.marginClaim("Ji, Srebro and Telgarsky 2021, arXiv:2107.00595", l2)
	c.Rates = []Rate{{"margin_gap", "t", -2}}
	return c.needs(f.twoClasses()).advise(f.exponentialLoss(), useExponential).
		needs(f.fullBatch(), f.zeroStart(), f.fixedStep(), f.within(f.unitRowBound()))
}

// steepestMargin covers steps whose length follows the gradient's.
func steepestMargin(f *Facts) *Claim {
	s, ok := f.steepest()
	if !ok || s.Length == optim.Unit || s.Name() == "normalized" {
		return nil
	}
	c := f.marginClaim(gunasekar2018, s.Norm).needs(f.twoClasses())
	if s.Norm == geometry.Norm(l1) {
		c.Source = telgarsky2013 + "; " + gunasekar2018
		c.needs(f.tail())
	} else {
		c.advise(f.exponentialLoss(), useExponential)
	}
	return c.needs(f.fullBatch(), f.endlessSteps(), f.small(f.steepestBound(s)))
}

// steepestBound is 1/(B²L), with B the largest dual norm of a row and L already in a step over the loss.
func (f *Facts) steepestBound(s optim.Steepest) bound {
	b := bound{1 / square(f.dualLength(s.Norm)), "1/B²", true}
	if s.Length == optim.Plain {
		b.value, b.formula = b.value/f.Data.StartLoss(), "1/(B²L₀)"
	}
	return b
}

// dualLength returns B for an Lp norm, and R for any other.
func (f *Facts) dualLength(norm geometry.Norm) float64 {
	if p, ok := norm.(geometry.Lp); ok {
		return f.Data.LongestRow(p.Conjugate())
	}
	return f.Data.LongestRow(l2)
}

// unitStepMargin covers sign descent and other steps of unit norm.
func unitStepMargin(f *Facts) *Claim {
	s, ok := f.steepest()
	if !ok || s.Length != optim.Unit {
		return nil
	}
	return f.unitStepClaim(s.Norm)
}

func (f *Facts) unitStepClaim(norm geometry.Norm) *Claim {
	c := f.marginClaim(fan2025, norm)
	c.Rates = []Rate{{"margin_gap", "t", -0.5}}
	return c.needs(f.tail(), f.fullBatch()).advise(f.rootSchedule(), "With --schedule inverse-sqrt it applies.")
}

// boostingMargin: a shrunken line search comes near the L1 margin, and a whole one may miss it.
func boostingMargin(f *Facts) *Claim {
	boost, ok := f.Optimizer.(optim.Boost)
	if !ok || !f.linearClasses() {
		return nil
	}
	c := f.marginClaim(telgarsky2013, l1)
	c.Statement = "The weights grow without end, and their margin comes near the largest L1 margin: the nearer, the smaller the shrinkage."
	return c.needs(f.tail(), f.twoClasses(), f.endlessSteps()).
		advise(plausible(boost.Shrinkage*f.StepSize < 1, "the line search is shrunk by a small factor"), "Try --shrinkage 0.1.")
}

// spectralMargin: exact polar factors give the spectral margin, and a fixed number of Newton–Schulz
// iterations, once the gradient is below ε, the Frobenius one.
func spectralMargin(f *Facts) *Claim {
	s, ok := f.Optimizer.(optim.Spectral)
	if !ok || !f.linearClasses() {
		return nil
	}
	shape, isMatrix := f.weightShape()
	if s.NewtonSchulz == 0 {
		if !isMatrix { // the polar factor of a vector is the vector at length 1
			return f.unitStepClaim(l2).needs(checked(f.Dims.Shape.Rows == 0, "the weights form one matrix"))
		}
		return f.unitStepClaim(geometry.Spectral(shape))
	}
	c := f.marginClaim(`Wu, Mansouri and Zhu, "From Spectral to Frobenius" (preprint)`, l2)
	c.Statement = "The weights grow without end, and turn to the largest Frobenius (L2) margin, but only once the gradient is far below ε."
	if isMatrix {
		c.Beside = f.Limits(geometry.Spectral(shape))
	}
	return c.needs(checked(f.Loss.Traits().Task == loss.TwoClasses, "there are two classes"), f.tail(), f.fullBatch(), f.fixedStep(),
		checked(s.Epsilon > 0, "ε > 0"), smallStep())
}

func smallStep() result.Assumption { return unchecked("the step is small enough (no bound is known)") }
