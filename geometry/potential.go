package geometry

import "gonum.org/v1/gonum/mat"

// Potential is a strictly convex function φ. Mirror descent moves z = ∇φ(w) where gradient
// descent moves w. A potential is also either Separable or Coupled, and is safe for concurrent use.
type Potential interface {
	// Name is the text that selects the potential, such as "p:4" or a formula.
	Name() string
	// Value returns φ(w).
	Value(w []float64) float64
	// Gradient writes ∇φ(w) to dst.
	Gradient(dst, w []float64)
	// Invert solves ∇φ(w) = z. On entry w holds a guess, which it may ignore. Where there is no
	// solution, or none that float64 can hold, it leaves an entry of w that is not finite.
	Invert(w, z []float64)
}

// Separable is a potential φ(w) = Σ h(wⱼ).
type Separable interface {
	Potential
	// Curvature writes h″(wⱼ) to dst. An entry may be 0 or +Inf, as for |x|^p at 0.
	Curvature(dst, w []float64)
}

// Coupled is a potential in a fixed number of variables that is not a sum over them.
type Coupled interface {
	Potential
	// Variables returns the length of w.
	Variables() int
	// Hessian writes ∇²φ(w) to dst.
	Hessian(dst *mat.SymDense, w []float64)
}

// Bregman is a potential that gives its own divergence, free of the cancellation in the definition.
type Bregman interface {
	// Divergence returns φ(w) − φ(from) − ⟨∇φ(from), w − from⟩.
	Divergence(w, from []float64) float64
}

// Restricted is a potential that is not defined everywhere. It serves for regression only.
type Restricted interface {
	// Domain returns the open interval in which every weight must lie. An end may be infinite.
	Domain() (lower, upper float64)
}

// Proven is a potential whose horizon function is known by theorem. To implement it is to promise
// that φ is smooth, strictly convex and finite everywhere, and that its gradient is coercive.
type Proven interface {
	// Horizon returns the norm whose margin mirror flow maximises.
	Horizon() Norm
}

// Divergence returns the Bregman divergence φ(w) − φ(from) − ⟨∇φ(from), w − from⟩. Unless the
// potential is a Bregman, its error is that of the three terms, however small their sum.
func Divergence(potential Potential, w, from []float64) float64 {
	if exact, ok := potential.(Bregman); ok {
		return exact.Divergence(w, from)
	}
	slope := make([]float64, len(from))
	potential.Gradient(slope, from)
	sum := potential.Value(w) - potential.Value(from)
	for j, s := range slope {
		sum -= s * (w[j] - from[j])
	}
	return sum
}
