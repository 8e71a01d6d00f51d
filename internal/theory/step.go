package theory

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tacit/tacit/model"
	"github.com/tacit/tacit/optim"
)

// ScaleFree reports an optimiser whose steps keep their length when the loss is multiplied by a constant.
func (f *Facts) ScaleFree() bool {
	switch o := f.Optimizer.(type) {
	case optim.Steepest:
		return o.Length != optim.Plain
	case optim.Accelerated, optim.AdaGrad, optim.Adam, optim.Boost, optim.Spectral:
		return true
	}
	return false
}

// reduction is the user's step size divided by the step on the summed loss that does the same.
func (f *Facts) reduction() float64 {
	if f.Mean && !f.ScaleFree() {
		return f.rows()
	}
	return 1
}

// step is the step size for the summed loss.
func (f *Facts) step() float64 { return f.StepSize / f.reduction() }

// DefaultSchedule returns the schedule that the optimiser's theorem asks for.
func (f *Facts) DefaultSchedule() optim.Schedule {
	falling := false
	switch o := f.Optimizer.(type) {
	case optim.Steepest:
		falling = o.Length == optim.Unit
	case optim.Spectral:
		falling = o.NewtonSchulz == 0
	case optim.Adam:
		falling = o.Epsilon == 0
	}
	if falling {
		return optim.InverseSqrt
	}
	return optim.Constant
}

// DefaultStep returns a step size that meets the theorem's bound. Where there is none it is a guess,
// which the caller should shrink if the loss rises. beforeFlow says that the flow will take over,
// so that a tiny step costs no time.
func (f *Facts) DefaultStep(beforeFlow bool) (size float64, guess bool) {
	if f.isFlow() {
		return 1, false
	}
	if f.ScaleFree() {
		return f.scaleFreeStep(), false
	}
	if rule := f.declaration().StepSize; rule != nil {
		return rule(f.curvature() / f.reduction()), false
	}
	size, guess = f.descentStep(beforeFlow)
	if m, ok := f.momentum(); ok {
		size *= 1 - m.Beta
	}
	if f.Decay > 0 {
		size = 1 / (1/size + f.Decay*f.reduction())
	}
	return size * f.reduction(), guess
}

// ShorterStep returns the next guess, after that many have proved too large. The cuts grow ever sharper.
// Under a steep potential a far smaller step moves the weights almost as far, so there it is the
// weights' stride that is halved.
func (f *Facts) ShorterStep(failures int) float64 {
	size := f.StepSize / math.Pow(4, float64(max(1, failures-2)))
	if f.Potential != nil {
		if strided := f.mirrorSlope(math.Ldexp(1, -failures)) / f.curvature() * f.reduction(); strided > 0 {
			return min(size, strided)
		}
	}
	return size
}

// curvature bounds the Hessian of a linear model's summed loss, as a batch sees it.
func (f *Facts) curvature() float64 {
	r2 := square(f.Data.LongestRow(l2))
	if !f.smooth() {
		return r2 * f.Data.StartLoss()
	}
	top := square(f.Data.TopSingular())
	if f.BatchSize > 0 {
		top += f.rows() * r2 / float64(f.BatchSize)
	}
	return f.Loss.Traits().Smoothness * top
}

func (f *Facts) descentStep(beforeFlow bool) (size float64, guess bool) {
	if s, ok := f.Optimizer.(optim.Steepest); ok && f.linear() && !f.descent() {
		if f.regression() {
			return 1 / (f.rows() * square(f.dualLength(s.Norm))), true
		}
		return f.steepestBound(s).value / 2, false
	}
	switch _, isNetwork := f.network(); {
	case isNetwork:
		return f.networkStep(), true
	case !f.linear():
		return f.factorStep(beforeFlow), true
	case f.Potential != nil:
		return f.mirrorSlope(1) / f.curvature(), true
	case f.plainDescent() && f.exponentialTail() && f.Dims.Outputs == 1 && (f.decayPower() > 0 || f.inseparable() && !f.Data.Split().Target.Point):
		return min(f.rayBound().value, 1/f.curvature()), false
	}
	return 1 / f.curvature(), false
}

// networkStep is half the largest stable step at the start, less for the noise of small batches.
func (f *Facts) networkStep() float64 {
	size := 1 / f.Data.StartSharpness()
	if f.BatchSize > 0 {
		size *= min(1, math.Sqrt(float64(f.BatchSize)/64))
	}
	if !(size > 0) || math.IsInf(size, 1) {
		return 1 / f.curvature()
	}
	return size
}

// weightScale is the size that weights reach while the loss is still curved.
func (f *Facts) weightScale(p float64) float64 {
	scale := 1 / f.Data.LongestRow(l2)
	if f.regression() {
		if w := f.Data.Fit(Fit{Norm: l2}).Limit.Weights; w != nil && floats.Norm(w, p) > 0 {
			scale = floats.Norm(w, p)
		}
	}
	return scale
}

// factorStep allows for the curvature that factors add: about four times the size of the weights.
func (f *Facts) factorStep(beforeFlow bool) float64 {
	const faithful = 1e-4 // of a stable step, which keeps the steps that near the flow
	size := 1 / (8 * f.curvature() * max(f.weightScale(2), square(floats.Norm(f.Start, math.Inf(1)))))
	if beforeFlow && is[model.Mirrored](f.Model) {
		return faithful * size
	}
	return size
}

// mirrorSlope estimates the potential's least curvature on the way, by two secants from the start.
// Each spans that share of the size that weights reach.
func (f *Facts) mirrorSlope(share float64) float64 {
	stride, least := share*f.weightScale(math.Inf(1)), math.Inf(1)
	w, before, after := slices.Clone(f.Start), make([]float64, len(f.Start)), make([]float64, len(f.Start))
	for range 2 {
		f.Potential.Gradient(before, w)
		floats.AddConst(stride, w)
		f.Potential.Gradient(after, w)
		for j := range w {
			if slope := (after[j] - before[j]) / stride; slope > 0 {
				least = min(least, slope)
			}
		}
	}
	if math.IsInf(least, 1) {
		return 1
	}
	return least
}

// scaleFreeStep sizes a step by how far it may move a margin.
func (f *Facts) scaleFreeStep() float64 {
	unit := 1.0 // the change in a score that counts as large
	if f.regression() {
		unit = math.Sqrt(2*f.Data.StartLoss()/f.rows()) / 10
	}
	if !f.linear() {
		unit /= 10
	}
	switch o := f.Optimizer.(type) {
	case optim.Boost:
		return 1
	case optim.Accelerated:
		return unit * unit * f.unitRowBound().value
	case optim.Adam:
		if o.Epsilon > 0 {
			unit /= 10
		}
		return unit / f.dualLength(lInf)
	case optim.AdaGrad:
		return unit / f.dualLength(lInf)
	case optim.Steepest:
		if o.Length == optim.OverLoss {
			if o.Name() == "normalized" {
				return unit * unit * f.unitRowBound().value
			}
			return unit * unit * f.steepestBound(o).value / 2
		}
		return unit / f.dualLength(o.Norm)
	}
	return unit / f.dualLength(l2)
}
