package flow

import "math"

// tolerance is the relative error allowed in one step.
const tolerance = 1e-6

// accuracy says how much error each entry of the state (z, w) may take.
type accuracy struct {
	// columns holds the size of each column of the data.
	columns []float64
	// floor is the least scale of w, for a start at the origin. peak is each zⱼ's largest size.
	floor float64
	peak  []float64
	// strictness holds the inverse of the error allowed in each entry.
	strictness []float64
}

// set weighs errors at the mirror's anchor. An error in wⱼ counts against the largest weight, and
// its effect on the margins against that of the weight that moves them most.
//
// Where h′ is flat, zⱼ has to be right too, since a tiny wⱼ may grow later. Where it is steep the
// error is read from zⱼ alone, which is what the formula integrates: for cosh, wⱼ stays smooth
// however wrong the steps are. An error that zⱼ hardly feels is then forgiven: for a power above
// 2, wⱼ crosses 0 with infinite slope, and no step is short enough to follow it.
func (a *accuracy) set(m *mirror) {
	const forgiven = 0.02
	size := len(m.w)
	scale, effect, dual := max(largest(m.w), a.floor), math.SmallestNonzeroFloat64, 0.0
	for j, w := range m.w {
		effect = max(effect, math.Abs(w)*a.columns[j])
		a.peak[j] = max(a.peak[j], math.Abs(m.z[j]))
		dual = max(dual, a.peak[j])
	}
	effect = max(effect, a.floor*largest(a.columns))
	for j, w := range m.w {
		onZ, onW := 0.0, max(1/scale, a.columns[j]/effect)
		if m.steep(j) {
			onZ, onW = min(onW/m.diagonal[j], 1/(forgiven*a.peak[j])), 0
		} else if w != 0 {
			onZ = 1 / dual
		}
		a.strictness[j], a.strictness[size+j] = onZ/tolerance, onW/tolerance
	}
}

// Size measures a change to (z, w) in units of the error allowed.
func (a *accuracy) Size(change []float64) float64 {
	var top uint64
	for j, weight := range a.strictness {
		top = max(top, math.Float64bits(weight*change[j])&^(1<<63))
	}
	return math.Float64frombits(top)
}
