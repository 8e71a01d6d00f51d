// Package geometry holds the norms, potentials and horizon functions that decide where a
// gradient method ends.
package geometry

// Norm measures weights. A margin is named after the norm on the weights.
//
// A certificate trusts Value and Dual to within the rounding of one sum over the weights. A norm that
// is less accurate must bound its relative error with a further method, Accuracy() float64.
type Norm interface {
	// Name is the norm's name in flags and results: "1", "1.5", "inf", "nuclear" and so on.
	Name() string
	// Value returns ‖w‖.
	Value(w []float64) float64
	// Dual returns the dual norm of g, the largest ⟨g, w⟩ over ‖w‖ ≤ 1.
	Dual(g []float64) float64
	// Align writes to dst a vector of norm 1 with ⟨g, dst⟩ = Dual(g), or zeros if g is zero,
	// and returns Dual(g). dst may be g.
	Align(dst, g []float64) float64
}
