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
