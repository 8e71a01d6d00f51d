package claims

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tacit/tacit"
	"github.com/tacit/tacit/geometry"
	"github.com/tacit/tacit/internal/horizon"
	"github.com/tacit/tacit/internal/report/figure"
	"github.com/tacit/tacit/internal/words"
	"github.com/tacit/tacit/loss"
	"github.com/tacit/tacit/optim"
)

// normalized steps by −η∇L/L.
var normalized = optim.Steepest{Norm: geometry.Lp(2), Length: optim.OverLoss}

func sgdMomentumSame(l *lab) {
	p := l.plant(12, generic)
	const batches = 3 // tacit multiplies a batch's gradient by this, so the step is divided by it
	for _, method := range []struct {
		name string
		tacit.RunOptions
	}{
		{"SGD", tacit.RunOptions{Optimizer: optim.GD{}, StepSize: 2.0 / batches, BatchSize: 12 / batches}},
		{"momentum", tacit.RunOptions{Optimizer: optim.Momentum{Beta: 0.9}, StepSize: 0.2}},
		{"both", tacit.RunOptions{Optimizer: optim.Momentum{Beta: 0.9}, StepSize: 0.2 / batches, BatchSize: 12 / batches}},
	} {
		o := method.RunOptions
		o.StepSize, o.Steps = o.StepSize/p.sigma2, longRun
		l.claim.follow(method.name, growthError(l.run(p.Dataset, o), p.limit))
		o.Optimizer = uneven{o.Optimizer}
		l.control.follow("uneven steps", growthError(l.run(p.Dataset, o), p.limit))
	}
}

func adaptiveDiffer(l *lab) {
	p := l.plant(60, generic)
	grow := func(o tacit.RunOptions) curve {
		o.Steps, o.Log10At = 2e4, []float64{math.Log10(2e3)}
		return growthError(l.run(p.Dataset, o), p.limit)
	}
	l.claim.follow("AdaGrad", grow(tacit.RunOptions{Optimizer: optim.AdaGrad{Epsilon: 1e-10}, StepSize: 0.1}))
	l.claim.follow("Adam", grow(tacit.RunOptions{Optimizer: optim.Adam{Beta1: 0.9, Beta2: 0.99}, StepSize: 0.01, Schedule: optim.InverseSqrt}))
	l.control.follow("gradient descent", grow(descent(p.Dataset)))
}

func boostingL1(l *lab) {
	data := signed(l.uniformRows(10, 40))
	gap := func(method optim.Optimizer) curve {
		r := l.run(data, tacit.RunOptions{Loss: loss.Exponential{}, Optimizer: method, StepSize: 0.1, Steps: 3e4})
		return along(r, ofWeights(l.gap(data, 1)))
	}
	l.claim.follow("one coordinate", gap(optim.Steepest{Norm: geometry.Lp(1), Length: optim.OverLoss}))
	l.control.follow("all coordinates", gap(normalized))
}

// regularisationPath takes the radius B = 100·ln(n)/γ, at which the exact minimiser's gap is at most 0.01.
func regularisationPath(l *lab) {
	data, norms := signed(l.uniformRows(10, 40)), []geometry.Lp{1, 2, 4}
	for _, p := range norms {
		ball := frankWolfe{p, 100 * math.Log(10) / l.limit(data, tacit.LimitOptions{Norm: p}).Margin}
		r := l.run(data, tacit.RunOptions{Loss: loss.Exponential{}, Optimizer: ball, StepSize: 1, Steps: longRun})
		for _, scored := range norms {
			if gap := along(r, ofWeights(l.gap(data, scored))); scored == p {
				l.claim.follow(words.Norm(p.Name()), gap)
			} else {
				l.control.follow("another norm", gap)
			}
		}
	}
}

func horizonConstruction(l *lab) {
	directions := append(l.normalRows(200, 3, 1), []float64{1, 0, 0}, []float64{1, 1, 1})
	profile := func(f func([]float64) float64) (values []float64) {
		for _, d := range directions {
			values = append(values, f(unit(d)))
		}
		return scaled(1/slices.Min(values), values)
	}
	l.axes(figure.Axis{Label: "w₁"}, figure.Axis{Label: "w₂"})
	l.figure.Equal = true
	legend := "formula"
	for _, name := range []string{"hyperbolic", "x^2 + x^4", "cosh"} {
		potential := must(geometry.ParsePotential(name))
		gauge := func(d []float64) float64 { return horizon.LevelGauge(potential, d, 1e100) }
		formula := func(d []float64) float64 { return horizon.Explicit(potential, d, 1e200) }
		want := profile(formula)
		for s, f := range map[*side]func([]float64) float64{&l.claim: gauge, &l.control: geometry.Lp(2).Value} {
			difference := plus(profile(f), -1, want)
			floats.Div(difference, want)
			s.score(0, floats.Norm(difference, math.Inf(1)))
		}
		l.claim.draw(name, unitBall(gauge))
		l.theory(legend, unitBall(formula))
		legend = ""
	}
	l.control.draw("L2", unitBall(geometry.Lp(2).Value))
}

// unitBall outlines a gauge's ball in the plane, scaled to pass through (1, 0).
func unitBall(gauge func([]float64) float64) (c curve) {
	const corners = 120
	for k := range corners + 1 {
		y, x := math.Sincos(2 * math.Pi * float64(k) / corners)
		radius := gauge([]float64{1, 0}) / gauge([]float64{x, y})
		c.add(radius*x, radius*y)
	}
	return c
}

func mirrorHorizonMargin(l *lab) {
	data := signed(l.normalRows(5, 30, 1))
	euclidean := l.limit(data, tacit.LimitOptions{}).Weights
	l.axes(figure.Time(), figure.Axis{Label: "margin gap in the horizon's norm", Scale: figure.Log})
	for k, mirror := range []struct {
		potential geometry.Potential
		norm      geometry.Lp
		until     float64
	}{{geometry.Hyperbolic{A: 1}, 1, 1e6}, {geometry.Power{P: 4}, 4, 100}, {geometry.Cosh{}, geometry.Lp(math.Inf(1)), 100}} {
		r := l.run(data, tacit.RunOptions{Optimizer: optim.Flow{}, Potential: mirror.potential, StepSize: 1, Log10Until: &mirror.until})
		require(r.Prediction.Norm == mirror.norm.Name(), "the horizon of %s was found to be %q", mirror.potential.Name(), r.Prediction.Norm)
		gap := l.gap(data, mirror.norm)
		c, wrong := along(r, ofWeights(gap)).from(0), gap(euclidean)
		l.claim.score(k, c.last())
		l.claim.draw(mirror.potential.Name()+" in "+words.Norm(mirror.norm.Name()), c)
		l.control.score(k, wrong)
		l.control.plot("the L2 limit", figure.Points, point(mirror.until, wrong))
	}
}
